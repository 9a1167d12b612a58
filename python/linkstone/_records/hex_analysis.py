"""What the Hex engine knows about a position before it searches."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._errors import InputTypeError
from .._native import HexState, checked_int, hex_inferior_cells, hex_links, require_own_rules
from .._system.pickles import Versioned, public
from .views import Shown

_EDGES = {1: ("bottom", "top"), 2: ("left", "right")}

End = int | str
Connection = tuple[End, End, tuple[int, ...]]


class Links(NamedTuple):
    """What one search for a player's connections finds."""

    stones: dict[End, list[int]]  # Of each chain, and those chained to each edge.
    connections: tuple[Connection, ...]
    threat: list[int] | None  # Where the opponent can stop the player's win, if one looms.
    resistance: float


@public
class HexAnalysis(Shown, Versioned):
    """What can be proved about a `HexState` without playing a move. A notebook draws it.

    Cells are given as moves, in ascending order. All that it reports is true, but it does not find
    all that is true. It describes the stones as they stand, which a swap may still change.

    >>> analysis = HexAnalysis(HexState(7).after("d2"))
    >>> [analysis.state.move_name(cell) for cell in analysis.captured(1)]
    ['c1', 'd1']
    """

    __slots__ = ("_captured", "_dead", "_found", "_state")

    def __init__(self, state: HexState) -> None:
        if not isinstance(state, HexState):
            raise InputTypeError(f"HexAnalysis needs a HexState, not {state!r}")
        require_own_rules(state, "HexAnalysis")
        self._state = HexState(state)
        self._dead, *self._captured = map(tuple, hex_inferior_cells(self._state))
        self._found: dict[int, Links] = {}

    @property
    def state(self) -> HexState:
        """A copy of the position."""
        return HexState(self._state)

    @property
    def dead(self) -> tuple[int, ...]:
        """The empty cells whose colour cannot change the winner, however the rest is filled."""
        return self._dead

    def captured(self, player: int) -> tuple[int, ...]:
        """Return the empty cells that are as good as `player`'s own.

        Whenever the opponent plays on one, `player` has an answer among them that makes it useless.
        """
        return self._captured[_checked(player) - 1]

    @property
    def mustplay(self) -> tuple[int, ...]:
        """The legal moves that may save the player to move. Every other move loses.

        They are all the legal moves if no threat is found, and none if the game is found to be
        lost. The swap is among them whenever it is legal.
        """
        legal = self._state.legal_moves()
        threat = self._links(3 - self._state.to_move).threat if legal else None
        if threat is None:
            return legal
        swap = self._state.size**2
        saving = {*threat, swap}.difference(self._dead)
        return tuple(move for move in legal if move in saving)

    def connections(self, player: int) -> tuple[Connection, ...]:
        """Return `(start, end, carrier)` for what `player` can join even if the opponent starts.

        Each end is a chain of stones, given as its lowest cell, or one of the edges `"bottom"`,
        `"top"`, `"left"` and `"right"`. Stones that touch an edge count as part of it. The carrier
        is the empty cells that the player needs for it. The smallest carriers come first.
        """
        return self._links(player).connections

    def resistance(self, player: int) -> float:
        """Return how hard it is for `player` to join its edges: an estimate, and lower is better.

        It is 0 once they have a connection, and infinite once the opponent has won.
        """
        return self._links(player).resistance

    def _links(self, player: int) -> Links:
        player = _checked(player)
        if player not in self._found:
            points, connections, threat, resistance = hex_links(self._state, player)
            names: dict[int, End] = dict(enumerate(_EDGES[player], self._state.size**2))
            self._found[player] = Links(
                {names.get(point, point): stones for point, stones in points},
                tuple((names.get(x, x), names.get(y, y), tuple(via)) for x, y, via in connections),
                threat,
                resistance,
            )
        return self._found[player]

    def __eq__(self, other: object) -> bool:
        return self._state == other._state if isinstance(other, HexAnalysis) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._state.key)

    def _parts(self) -> tuple[Any, ...]:
        return (self._state,)

    def _restore(self, parts: tuple[Any, ...]) -> None:
        HexAnalysis.__init__(self, *parts)

    def __repr__(self) -> str:
        dead, first, second = map(len, (self._dead, *self._captured))
        return (
            f"<HexAnalysis: {dead} dead, {first} captured by player 1 and {second} by player 2, "
            f"mustplay {len(self.mustplay)} of {len(self._state.legal_moves())} moves>"
        )


def _checked(player: object) -> int:
    return checked_int("player", player, 1, 2)
