"""Any of our games against any bot, as Gymnasium's environments."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
import numpy.typing as npt
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from .._bots.limit import checked_limit
from .._bots.seats import FunctionSeat
from .._bots.sources import BotSource
from .._errors import InputError, InputTypeError
from .._games import GAME_OF_CLASS
from .._native import (
    BaseState,
    Connect4,
    Episodes,
    as_int,
    checked_int,
    observe_all,
    require_own_rules,
)
from .._protocol import State
from .._submissions.loader import make_seat
from ._opponent import PythonOpponent
from ._registry import GENERAL_ID, register
from ._rendering import METADATA, Frame, checked_mode, render

Observations = npt.NDArray[np.int8]
Flags = npt.NDArray[np.bool_]
Info = dict[str, Any]


class GymEnv(gymnasium.Env[Observations, Any]):
    """What `gym_env` returns. Its `info` holds `action_mask`, `player` and `illegal_move`."""

    metadata = METADATA
    _opponent: PythonOpponent | None = None  # Pickles of version 1 lack it.

    def __init__(
        self,
        start: State,
        opponent: BotSource = "random",
        player: SupportsIndex | None = 1,
        render_mode: str | None = None,
        *,
        clock: float | None = None,
        swap_plane: bool | None = None,
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._episodes, repeats, self._opponent = _episodes(
            start, opponent, 1, player, clock, swap_plane
        )
        self._start, self._swap_plane = start.copy(), swap_plane
        self._is_playing = False
        self.observation_space, self.action_space = _spaces(start, swap_plane)
        settings = {"start": self._start, "opponent": opponent, "player": player, "clock": clock}
        settings["swap_plane"] = swap_plane
        maker = functools.partial(GymEnv, **settings)  # type: ignore[arg-type]
        is_plain = isinstance(opponent, str) and type(start) in GAME_OF_CLASS and not start.ply
        self.spec = EnvSpec(
            register(maker, not repeats, repr(settings) if is_plain else None),
            maker,
            nondeterministic=not repeats,
            kwargs={"render_mode": render_mode},
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_swap_plane" not in state and self.spec:  # It was stored with the tokens' planes alone.
            self._swap_plane = self.spec.kwargs["swap_plane"] = False

    @property
    def position(self) -> BaseState:
        """A copy of the game's state, to look at or to hand to a bot."""
        return self._episodes.states()[0]

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Start a new game, and let the opponent move until it is your turn.

        `seed` repeats the seats and a built-in opponent's moves, whatever seed that has.
        """
        super().reset(seed=_checked_seed(seed))
        chosen = np.ones(1, np.bool_)
        _leave(self._opponent, self._episodes, chosen)
        self._episodes.reset(chosen, _draw_seed(self.np_random))
        self._is_playing = True
        return self._report(illegal=False)

    def step(self, action: SupportsIndex) -> tuple[Observations, float, bool, bool, Info]:
        """Make your move and the replies. A move that does not exist raises `InvalidMoveError`."""
        if not self._is_playing:
            raise gymnasium.error.ResetNeeded("no game is in progress: call reset()")
        move = as_int("action", action)
        self._start.move_name(move)  # Its error does not speak of a batch.
        rewards, ended, illegal = self._episodes.step([move], _draw_seed(self.np_random))
        self._is_playing = not ended[0]
        _leave(self._opponent, self._episodes, ended)
        observation, info = self._report(illegal=bool(illegal[0]))
        return observation, float(rewards[0]), not self._is_playing, False, info

    def action_masks(self) -> Flags:
        """Return which moves are legal: none, once the game has ended."""
        mask: Flags = self._episodes.masks()[0] & self._is_playing
        return mask

    def render(self) -> Any:
        """Return the board as text or pixels, or print it, as `render_mode` says."""
        return render(self.position, self.render_mode)

    def _report(self, illegal: bool) -> tuple[Observations, Info]:
        if self.render_mode == "human":
            self.render()
        return self._episodes.observations()[0], {
            "action_mask": self.action_masks().view(np.int8),
            "player": int(self._episodes.players()[0]),
            "illegal_move": illegal,
        }


class VectorEnv(gymnasium.vector.VectorEnv[Observations, Any, npt.NDArray[Any]]):
    """What `vector_env` returns. Its `info` is that of `gym_env`, in arrays."""

    _opponent: PythonOpponent | None = None  # Pickles of version 1 lack it.

    def __init__(
        self,
        start: State,
        opponent: BotSource,
        size: SupportsIndex,
        player: SupportsIndex | None = 1,
        render_mode: str | None = None,
        *,
        clock: float | None = None,
        swap_plane: bool | None = None,
    ) -> None:
        self.metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}
        self.render_mode = checked_mode(render_mode)
        self._episodes, _, self._opponent = _episodes(
            start, opponent, size, player, clock, swap_plane
        )
        self._has_reset = False
        self.num_envs = len(self._episodes)
        self.single_observation_space, self.single_action_space = _spaces(start, swap_plane)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def positions(self) -> list[BaseState]:
        """A copy of each game's state, to look at or to hand to a bot."""
        return self._episodes.states()

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Start new games: all, or those marked in `options["reset_mask"]`.

        `seed` repeats the seats and a built-in opponent's moves, whatever seed that has. It may be
        a list with a seed for each game: together they seed the generator that the games share.
        """
        if not isinstance(options, dict | None):
            raise InputTypeError(f"options must be a dict, not {options!r}")
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise InputError(
                f"reset_mask must be bool ({self.num_envs},), not {chosen.dtype} {chosen.shape}"
            )
        super().reset(seed=_shared_seed(seed, self.num_envs))
        _leave(self._opponent, self._episodes, chosen)
        self._episodes.reset(chosen, _draw_seed(self.np_random))
        self._has_reset = True
        return self._report(np.zeros(self.num_envs, np.bool_))

    def step(
        self, actions: npt.ArrayLike
    ) -> tuple[Observations, npt.NDArray[np.float32], Flags, Flags, Info]:
        """Make a move and its replies in each game. After an error, none has been stepped."""
        if not self._has_reset:
            raise gymnasium.error.ResetNeeded("no game is in progress: call reset()")
        rewards, ended, illegal = self._episodes.step(actions, _draw_seed(self.np_random))
        _leave(self._opponent, self._episodes, ended)
        observations, info = self._report(illegal)
        return observations, rewards, ended, np.zeros_like(ended), info

    def action_masks(self) -> Flags:
        """Return which moves are legal. Where the next action is ignored, every move is marked."""
        return self._episodes.masks()

    def render(self) -> tuple[Any, ...] | None:
        """Return each board as text or pixels, or print them, as `render_mode` says."""
        frames: list[Frame] = [render(state, self.render_mode) for state in self.positions]
        return None if frames[0] is None else tuple(frames)

    def _report(self, illegal: Flags) -> tuple[Observations, Info]:
        if self.render_mode == "human":
            self.render()
        info = {
            "action_mask": self.action_masks().view(np.int8),
            "player": self._episodes.players(),
            "illegal_move": illegal,
        }
        # Gymnasium's convention: `_key` marks the games that have the entry `key`.
        present = {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}
        return self._episodes.observations(), {**info, **present}


_PythonOpponent = PythonOpponent  # Its name in pickles of version 1.


def _episodes(
    start: State,
    opponent: BotSource,
    size: SupportsIndex,
    player: SupportsIndex | None,
    clock: float | None,
    swap_plane: bool | None,
) -> tuple[Episodes, bool, PythonOpponent | None]:
    """Return the games, whether a seed repeats them, and the opponent if it follows them."""
    limit, seat = checked_limit(None, clock), make_seat(opponent)
    if isinstance(seat, FunctionSeat) and clock is None:
        repeats = Episodes.repeats_in_rust(seat.bot)
        if repeats is not None:
            return Episodes(start, seat.bot, size, player, swap_plane), repeats, None
    start = require_own_rules(start, "an environment").copy()
    bot = PythonOpponent(start, opponent, seat, limit, as_int("size", size))
    return Episodes(start, bot, size, player, swap_plane), False, bot if bot.follows_games else None


def _leave(opponent: PythonOpponent | None, episodes: Episodes, games: Flags) -> None:
    if opponent and games.any():
        opponent.leave(np.flatnonzero(games).tolist(), episodes.states())


def _spaces(start: State, swap_plane: bool | None) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    shape = observe_all([start], None, swap_plane).shape[1:]
    return spaces.Box(0, 1, shape, np.int8), spaces.Discrete(start.num_moves)


def _checked_seed(seed: SupportsIndex | None) -> int | None:
    return None if seed is None else checked_int("seed", seed, 0, 2**127 - 1)


def _shared_seed(seed: Any, games: int) -> int | None:
    if not isinstance(seed, list | tuple | range) and not getattr(seed, "ndim", 0):
        return _checked_seed(seed)
    if len(seed) != games:
        raise InputError(f"seed must have an item for each of the {games} games, not {len(seed)}")
    given = [number for number in map(_checked_seed, seed) if number is not None]
    return _draw_seed(np.random.default_rng(given)) if given else None


def _draw_seed(generator: np.random.Generator) -> int:
    return generator.bit_generator.random_raw()


gymnasium.register(GENERAL_ID, functools.partial(GymEnv, start=Connect4()))
