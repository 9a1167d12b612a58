"""The types of the bot protocol."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Protocol, SupportsIndex, TypeVar, runtime_checkable

_Game = TypeVar("_Game", bound="GameState")
_State = TypeVar("_State", bound="State")


@runtime_checkable
class GameState(Protocol):
    """The five members that make a game of your own work with the bots, `play` and `match`."""

    @property
    def to_move(self) -> int:
        """The number of the player whose turn it is, from 1."""

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""

    @property
    def won_by(self) -> int | None:
        """The winner's number, or `None`."""

    def legal_moves(self) -> Sequence[Any]:
        """The moves that `after` takes: at least one, until the game is over."""

    def after(self: _Game, move: Any, /) -> _Game:
        """The state after `move`. This one must not change."""


@runtime_checkable
class State(GameState, Protocol):
    """What `Connect4`, `GameBoard`, `GameBoardMem` and `HexState` all offer to a bot."""

    @property
    def num_players(self) -> int:
        """How many players take turns."""

    @property
    def shape(self) -> tuple[int, int]:
        """`(rows, columns)`."""

    @property
    def num_moves(self) -> int:
        """One more than the highest move number."""

    @property
    def ply(self) -> int:
        """How many tokens are on the board."""

    @property
    def key(self) -> Hashable:
        """Within one game, equal exactly when stones, turn and the right to swap are."""

    def __getitem__(self, position: tuple[SupportsIndex, SupportsIndex], /) -> int: ...

    def legal_moves(self) -> tuple[int, ...]:
        """The legal moves in ascending order, none once the game is over."""

    def after(self: _State, move: SupportsIndex) -> _State:
        """The state after a legal move. This one does not change."""

    def after_moves(
        self: _State,
        moves: str | Iterable[SupportsIndex],
        first_column: SupportsIndex | None = None,
    ) -> _State:
        """The state after a sequence of moves, or a text of them."""

    def winning_moves(self, player: SupportsIndex) -> tuple[int, ...]:
        """The moves that would win at once if it were `player`'s turn."""

    def winning_cells(self) -> tuple[tuple[int, int], ...]:
        """The `(row, col)` cells of the winner's line or path."""

    def move_name(self, move: SupportsIndex) -> str:
        """What people call a move."""

    def playout(self: _State, seed: SupportsIndex | None = None) -> _State:
        """The final state of a uniformly random game from here."""

    def grid(self) -> list[list[int]]:
        """The players' numbers by `[row][col]`, bottom row first."""

    def copy(self: _State) -> _State:
        """An equal state that shares no board with this one."""
