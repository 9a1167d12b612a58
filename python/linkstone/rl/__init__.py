"""Reinforcement learning: environments, batches of games, and self-play with a network.

`Batch`, `SelfPlay`, `PuctBot` and `observe` need numpy alone. The environments also need
`pip install gymnasium pettingzoo`.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, SupportsIndex

from .._native import Batch, PuctBot, observe_all
from .._system.arguments import require_ordered
from .._system.extras import needing_extra
from ._self_play import Examples, SelfPlay

if TYPE_CHECKING:
    from collections.abc import Iterable

    import numpy as np
    import numpy.typing as npt

    from .._bots.sources import BotSource
    from .._protocol import State
    from ._gymnasium import GymEnv, VectorEnv
    from ._pettingzoo import AecEnv

__all__ = [
    "Batch",
    "Examples",
    "PuctBot",
    "SelfPlay",
    "aec_env",
    "gym_env",
    "observe",
    "vector_env",
]

if sys.modules.get("gymnasium"):  # Whoever uses it may ask it for "linkstone/Game-v0".
    from . import _gymnasium  # noqa: F401


def observe(
    states: Iterable[State], *, orient: bool | None = None, swap_plane: bool | None = None
) -> npt.NDArray[np.int8]:
    """Return what a network sees of any positions of one game, each for its player to move.

    The array is `int8 (n, rows, columns, planes)`, top row first. Plane 0 marks the tokens of the
    player to move, and the next planes those of the players who follow. Under the swap rule two
    more planes tell what the stones do not: the first is 1 while the swap is on offer, and the
    second is 1 for player 2, who joins the left and the right.

    Giving `orient` or `swap_plane`, as `True` or `False`, replaces those two planes with a layout
    of your own. `swap_plane=True` appends only the plane of the swap. `orient=True` transposes Hex
    for player 2, so that the player to move always joins the top and the bottom. Priors and
    policies then follow the board: that player's move at `(row, col)` has the index
    `(size - 1 - col) * size + (size - 1 - row)`.

    >>> observations = observe([Connect4(), Connect4().after(3)])
    >>> observations.shape, observations[1, 5, 3].tolist()
    ((2, 6, 7, 2), [0, 1])
    """
    require_ordered("states", states, "states")
    return observe_all(states, orient, swap_plane)


def aec_env(
    start: State, render_mode: str | None = None, *, swap_plane: bool | None = None
) -> AecEnv:
    """Return a PettingZoo environment in which `player_0`, `player_1`, ... play from `start`.

    From `Connect4()` it behaves as `connect_four_v3` does, step for step. `render_mode` is
    "ansi" for text, "human" to print that at each step, or "rgb_array" for a `uint8` picture.
    `swap_plane` is as in `observe`. The environment's `position` is a state for bots.

    >>> env = aec_env(Connect4())
    >>> env.reset()
    >>> env.step(3)
    >>> env.agent_selection, env.last()[0]["observation"][5, 3].tolist()
    ('player_1', [0, 1])
    """
    with needing_extra("rl", "linkstone.rl.aec_env"):
        from ._pettingzoo import AecEnv
    return AecEnv(start, render_mode, swap_plane=swap_plane)


def gym_env(
    start: State,
    opponent: BotSource = "random",
    player: SupportsIndex | None = 1,
    render_mode: str | None = None,
    *,
    clock: float | None = None,
    swap_plane: bool | None = None,
) -> GymEnv:
    """Return a Gymnasium environment in which you are `player`, and `opponent` plays the rest.

    `player=None` draws a seat for each game. A win gives 1; a loss, or a move for which the board
    has no room, gives -1. `action_masks()` tells the legal moves. `clock` is the opponent's bank
    of seconds for a game; if it runs out, or the opponent resigns, you win. If the opponent ends
    the game before your first move, your first step reports the result. `render_mode` and
    `swap_plane` are as in `aec_env`.

    `reset(seed=...)` seeds the seats and a built-in opponent, though one with a time limit may
    still vary. Other bots keep their own randomness.

    `env.spec.id` makes the same environment again in this process. For an empty board and an
    opponent given by name that id stays; otherwise it lasts as long as the environment or its
    `spec`. Any process knows "linkstone.rl:linkstone/Game-v0", which takes these arguments.

    >>> env = gym_env(Connect4(), "easy", player=2)
    >>> observation, info = env.reset(seed=0)
    >>> observation.sum(axis=(0, 1)).tolist()  # Your tokens, and the opponent's.
    [0, 1]
    """
    with needing_extra("rl", "linkstone.rl.gym_env"):
        from ._gymnasium import GymEnv
    return GymEnv(start, opponent, player, render_mode, clock=clock, swap_plane=swap_plane)


def vector_env(
    start: State,
    opponent: BotSource,
    size: SupportsIndex,
    player: SupportsIndex | None = 1,
    render_mode: str | None = None,
    *,
    clock: float | None = None,
    swap_plane: bool | None = None,
) -> VectorEnv:
    """Return `size` games of `gym_env` as one Gymnasium `VectorEnv`.

    The step after a game's end ignores its action and starts a new game. Against a built-in bot
    a step stays in Rust, without the GIL. Give a `Bot` as its class, so that each game has its own
    object. The other arguments are those of `gym_env`.

    >>> envs = vector_env(HexState(5), "random", 64)
    >>> observations, info = envs.reset(seed=0)
    >>> observations.shape, envs.action_masks().shape
    ((64, 5, 5, 2), (64, 25))
    """
    with needing_extra("rl", "linkstone.rl.vector_env"):
        from ._gymnasium import VectorEnv
    return VectorEnv(start, opponent, size, player, render_mode, clock=clock, swap_plane=swap_plane)


def __dir__() -> list[str]:
    return __all__
