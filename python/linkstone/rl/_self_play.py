"""Training data from games in which a network plays itself."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np
import numpy.typing as npt

from .._errors import InputTypeError
from .._games.states import copy_of
from .._native import SelfPlayGames, checked_int
from .._protocol import State
from .._system.arguments import MAX_GAMES
from .._system.pickles import Versioned

Network = Callable[[npt.NDArray[np.int8]], tuple[Any, Any]]


class Examples(NamedTuple):
    """Training arrays, with a row for each position.

    `observations` is `int8 (n, rows, columns, planes)`. `policies` is `float32 (n, num_moves)`,
    each move's share of the simulations, or in Gumbel search the improved policy. `values` is
    `float32 (n,)`: 1, 0 or -1, as the game ended for the player to move.
    """

    observations: npt.NDArray[np.int8]
    policies: npt.NDArray[np.float32]
    values: npt.NDArray[np.float32]


class SelfPlay(Versioned):
    """Many games at once, each move chosen by a search with `simulations` simulations.

    `network(observations) -> (priors, values)` always gets `size` observations, each a leaf from
    another game. It returns probabilities `(size, num_moves)`, and values `(size,)` from -1 to 1
    for the players to move. Iterating yields `play()` without end.

    Each move starts a new tree. `search="puct"` is AlphaZero's search. `exploration` is `c` in
    `value + c * prior * sqrt(parent's visits) / (1 + visits)`, where an untried move has its
    parent's value. `noise` is the share of Dirichlet noise in the priors of each root, with an
    alpha of `min(1, 10 / legal moves)`. For `sampled_plies` plies a move is drawn in proportion to
    its visits; then the best is played.

    `search="gumbel"` learns from fewer simulations. It draws `sqrt(2 * simulations)` moves from
    the root's priors, of which the share `noise` is spread evenly. It halves them again and again
    by their values, and the last one left is the best. For `sampled_plies` plies it may play any
    of them that looks about as good. Below the root it searches by PUCT.

    From a `size` of 512, twice as many games are under way, and up to `threads` threads search one
    half while the network judges the other. By default there is one for each core. The network is
    always called from your own thread.

    `symmetries` adds each position's mirror image, or in Hex its half turn. `orient` and
    `swap_plane` choose another layout of the observations, as in `observe`. `seed` repeats the
    games on any number of threads, if the network's answers repeat. A `SelfPlay` pickles if its
    network does, and the copy goes on with the very same games.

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
        search: Literal["puct", "gumbel"] = "puct",
        threads: SupportsIndex | None = None,
    ) -> None:
        if not isinstance(symmetries, bool | np.bool_):
            raise InputTypeError(f"symmetries must be True or False, not {symmetries!r}")
        self.network = network
        search_settings = simulations, exploration, noise, sampled_plies
        self._games = SelfPlayGames(
            start, size, *search_settings, orient, swap_plane, seed, search, threads
        )
        self._start, self._games_played = copy_of(start), 0
        self._settings: dict[str, Any] = {
            "size": size,
            "simulations": simulations,
            "exploration": exploration,
            "noise": noise,
            "sampled_plies": sampled_plies,
            "symmetries": bool(symmetries),
            "orient": orient,
            "swap_plane": swap_plane,
            "search": search,
            "threads": threads,
        }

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
        count, arrays = self._games.play(self._ask, wanted, self._settings["symmetries"])
        self._games_played += count
        return Examples(*arrays)

    def _ask(self, observations: npt.NDArray[np.int8]) -> tuple[Any, Any]:
        return self._network(observations)  # Another thread may set it while the games go on.

    def _parts(self) -> tuple[Any, ...]:
        added = {name: value for name, value in vars(self).items() if name not in _OWN_ATTRIBUTES}
        games = self._games.save()
        return self._start, self._network, self._settings, games, self._games_played, added

    def _restore(self, parts: tuple[Any, ...]) -> None:
        start, network, settings, games, games_played, added = parts
        SelfPlay.__init__(self, start, network, **settings)
        self._games.restore(games)
        vars(self).update(added, _games_played=games_played)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.items())
        return f"<SelfPlay from {self._start!r} with {settings}>"

    def __iter__(self) -> SelfPlay:
        return self

    def __next__(self) -> Examples:
        try:
            return self.play()
        except StopIteration as error:  # It would end the training loop with no word.
            raise RuntimeError("the network raised StopIteration") from error


_FIXED_SETTINGS = inspect.signature(SelfPlay).parameters.keys() - {"network"}
_OWN_ATTRIBUTES = {"_games", "_games_played", "_network", "_settings", "_start"}
SelfPlay.__module__ = Examples.__module__ = "linkstone.rl"  # For pickles, as `public` does.
