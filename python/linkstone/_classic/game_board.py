"""The interface and the abstract class of the `GameBoard` API, for students to implement."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar, SupportsIndex

from .._native import BaseGameBoard, BoardDefaults, BoardPosition, mirror_spellings
from .._system.pickles import public

_Position = BoardPosition | tuple[SupportsIndex, SupportsIndex]


@public
class IGameBoard(ABC):
    """A ConnectX board. Row 0 is the bottom.

    Define `getNumRows`, `getNumColumns`, `getNumToWin`, `placeToken` and `whatsAtPos`, in either
    spelling, and the checks come with it. They ask only those methods and each other.
    """

    __slots__ = ()

    MIN_ROWS: ClassVar[int] = BaseGameBoard.MIN_ROWS
    MIN_COLUMNS: ClassVar[int] = BaseGameBoard.MIN_COLUMNS
    MIN_NUM_TO_WIN: ClassVar[int] = BaseGameBoard.MIN_NUM_TO_WIN
    MAX_ROWS: ClassVar[int] = BaseGameBoard.MAX_ROWS
    MAX_COLUMNS: ClassVar[int] = BaseGameBoard.MAX_COLUMNS
    MAX_NUM_TO_WIN: ClassVar[int] = BaseGameBoard.MAX_NUM_TO_WIN

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        camel_case = [name for name in vars(IGameBoard) if name.isalpha() and not name.islower()]
        mirror_spellings(cls, camel_case)

    @abstractmethod
    def get_num_rows(self) -> int:
        """How many rows the board has."""

    @abstractmethod
    def get_num_columns(self) -> int:
        """How many columns the board has."""

    @abstractmethod
    def get_num_to_win(self) -> int:
        """How many tokens in a line win."""

    @abstractmethod
    def place_token(self, p: str, c: int) -> None:
        """Drops the character `p` into column `c`."""

    @abstractmethod
    def whats_at_pos(self, pos: BoardPosition) -> str:
        """The token at `pos`, or a space."""

    def is_player_at_pos(self, pos: _Position, player: str) -> bool:
        """Whether the token `player` is at `pos`."""
        return BoardDefaults.is_player_at_pos(self, pos, player)

    def check_if_free(self, c: SupportsIndex) -> bool:
        """Whether column `c` has room for a token."""
        return BoardDefaults.check_if_free(self, c)

    def check_tie(self) -> bool:
        """Whether the board is full. Ask `check_for_win` first: the last token may have won."""
        return BoardDefaults.check_tie(self)

    def check_for_win(self, c: SupportsIndex) -> bool:
        """Whether the top token of column `c` is part of a winning line."""
        return BoardDefaults.check_for_win(self, c)

    def check_horiz_win(self, pos: _Position, p: str) -> bool:
        """Whether a horizontal winning line of the token `p` passes through `pos`."""
        return BoardDefaults.check_horiz_win(self, pos, p)

    def check_vert_win(self, pos: _Position, p: str) -> bool:
        """Whether a vertical winning line of the token `p` passes through `pos`."""
        return BoardDefaults.check_vert_win(self, pos, p)

    def check_diag_win(self, pos: _Position, p: str) -> bool:
        """Whether a winning line of the token `p` passes through `pos` on either diagonal."""
        return BoardDefaults.check_diag_win(self, pos, p)

    getNumRows = get_num_rows
    getNumColumns = get_num_columns
    getNumToWin = get_num_to_win
    placeToken = place_token
    whatsAtPos = whats_at_pos
    isPlayerAtPos = is_player_at_pos
    checkIfFree = check_if_free
    checkTie = check_tie
    checkForWin = check_for_win
    checkHorizWin = check_horiz_win
    checkVertWin = check_vert_win
    checkDiagWin = check_diag_win


@public
class AbsGameBoard(IGameBoard):
    """An `IGameBoard` that also prints itself."""

    __slots__ = ()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        mirror_spellings(cls, ["toString"])

    def to_string(self) -> str:
        """The board as text, the same as `str()`: column numbers, then the rows from the top."""
        return BoardDefaults.draw(self)

    toString = to_string
    __str__ = to_string


AbsGameBoard.register(BaseGameBoard)
