"""Training data from games in which a network plays itself."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
import numpy.typing as npt

from .._errors import InputTypeError
from .._native import SelfPlayGames, checked_int, require_own_rules, symmetry
from .._protocol import State
from .._system.arguments import MAX_GAMES

Network = Callable[[npt.NDArray[np.int8]], tuple[Any, Any]]


class Examples(NamedTuple):
    """Training arrays, with a row for each position.

    `observations` is `int8 (n, rows, columns, planes)`. `policies` is `float32 (n, num_moves)`,
    each move's share of the simulations. `values` is `float32 (n,)`: 1, 0 or -1, as the game
    ended for the player to move.
    """

    observations: npt.NDArray[np.int8]
    policies: npt.NDArray[np.float32]
    values: npt.NDArray[np.float32]


class SelfPlay:
    """`size` games at once, each move chosen by AlphaZero's search with `simulations` simulations.

    `network(observations) -> (priors, values)` always gets `size` observations, one leaf from each
    game. It returns probabilities `(size, num_moves)`, and values `(size,)` from -1 to 1 for the
    players to move. Iterating yields `play()` without end.

    Each move starts a new tree. `exploration` is `c` in
    `value + c * prior * sqrt(parent's visits) / (1 + visits)`, where an untried move has its
    parent's value. `noise` is the share of Dirichlet noise in the priors of each root, with an
    alpha of `min(1, 10 / legal moves)`. For `sampled_plies` plies a move is drawn in proportion to
    its visits; then the most visited is played. `symmetries` adds each position's mirror image, or
    in Hex its half turn. `orient` and `swap_plane` choose another layout of the observations, as
    in `observe`. `seed` repeats the games, if the network's answers repeat.

    >>> import numpy as np
    >>> def ignorant(observations):
    ...     return np.ones((len(observations), 7)), np.zeros(len(observations))
    >>> observations, policies, values = next(SelfPlay(Connect4(), ignorant, size=8, seed=0))
    >>> observations.shape[1:], policies.shape[1:], len(values) == len(policies)
    ((6, 7, 2), (7,), True)
    """

    def __init__(
        self,
        start: State,
        network: Network,
        size: SupportsIndex = 256,
        simulations: SupportsIndex = 100,
        *,
        exploration: float = 1.5,
        noise: float = 0.25,
        sampled_plies: SupportsIndex = 10,
        symmetries: bool = True,
        orient: bool | None = None,
        swap_plane: bool | None = None,
        seed: SupportsIndex | None = None,
    ) -> None:
        if not isinstance(symmetries, bool | np.bool_):
            raise InputTypeError(f"symmetries must be True or False, not {symmetries!r}")
        self.network = network
        self._games = SelfPlayGames(
            start, size, simulations, exploration, noise, sampled_plies, orient, swap_plane, seed
        )
        self._symmetry = symmetry(require_own_rules(start, "self-play")) if symmetries else None
        self._games_played = 0

    def __setattr__(self, name: str, value: object) -> None:
        if name in _FIXED_SETTINGS:
            raise AttributeError(
                f"{name} is fixed once the games have begun: make a new SelfPlay with {name}=..."
            )
        super().__setattr__(name, value)

    @property
    def network(self) -> Network:
        """The network. Set it to play on with another."""
        return self._network

    @network.setter
    def network(self, network: Network) -> None:
        SelfPlayGames.check_network(network)
        self._network = network

    @property
    def games_played(self) -> int:
        """How many games `play` has returned."""
        return self._games_played

    @property
    def simulations_run(self) -> int:
        """How many simulations there have been in all games."""
        return self._games.simulations

    def play(self, games: SupportsIndex | None = None) -> Examples:
        """Play until at least `games` more games have ended, by default `size`, and return them.

        The positions are in the order of play, and their mirror images follow them all. Unfinished
        games go on in the next call, also after an error or Ctrl-C.
        """
        wanted = len(self._games) if games is None else checked_int("games", games, 1, MAX_GAMES)
        while self._games.finished < wanted:
            self._games.advance(self._network)
        self._games_played += self._games.finished
        examples = Examples(*self._games.take())
        if self._symmetry is None:
            return examples
        pairs: Iterable[Any] = zip(examples, _reflected(examples, *self._symmetry), strict=True)
        return Examples(*(np.concatenate(pair) for pair in pairs))

    def __iter__(self) -> SelfPlay:
        return self

    def __next__(self) -> Examples:
        return self.play()


def _reflected(examples: Examples, cells: list[int], moves: list[int]) -> Examples:
    """Apply a symmetry, given as a permutation of the cells and one of the moves."""
    observations, policies, values = examples
    count, rows, columns, planes = observations.shape
    # Observations have the top row first, and cells are numbered from the bottom.
    place = np.arange(rows * columns).reshape(rows, columns)[::-1].ravel()
    flat = observations.reshape(count, rows * columns, planes)[:, place[cells][place]]
    return Examples(flat.reshape(observations.shape), policies[:, moves], values)


_FIXED_SETTINGS = inspect.signature(SelfPlay).parameters.keys() - {"network"}
