"""Four in a row for two to four people, as three plain classes to read and to subclass."""

from __future__ import annotations

import copy
import unicodedata
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeVar

from .._errors import ColumnFullError, GameOverError, InputError, InputTypeError, InvalidMoveError
from .._native import GameBoard, as_int, checked_int, mirror_spellings
from .._system.pickles import public
from .._system.terminal import ask, printable

MIN_PLAYERS, MAX_PLAYERS = 2, 4
MIN_SIDE, MAX_SIDE = 4, 10
NUM_TO_WIN = 4
TOKENS = ("1", "2", "3", "4")
EMPTY = "-"

_Board = TypeVar("_Board", bound="Board")
_Game = TypeVar("_Game", bound="Game")


@public
class Player:
    """A person with a name, and the number, 1 to 4, that marks their tokens.

    Override `makeMove` to make a player that chooses by itself.

    >>> print(Player("Ada", 1))
    Player 1 is Ada
    """

    name: str
    """What the player is called."""

    def __init__(
        self,
        name: str,
        player_number: SupportsIndex | None = None,
        *,
        playerNumber: SupportsIndex | None = None,
    ) -> None:
        if (player_number is None) == (playerNumber is None):
            raise InputTypeError(
                "give the player's number once, as player_number or as playerNumber"
            )
        player_number = playerNumber if player_number is None else player_number
        if not isinstance(name, str):
            raise InputTypeError(f"name must be a str, not {name!r}")
        if not name.strip():
            raise InputError("A name cannot be blank.")
        self._number = checked_int("player_number", player_number, 1, MAX_PLAYERS)
        self.name = name

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        mirror_spellings(
            cls, ["playerNumber", "getName", "getNumber", "getPlayerNumber", "makeMove", "toString"]
        )

    @property
    def playerNumber(self) -> int:
        """The number that marks this player's tokens."""
        return self._number

    @playerNumber.setter
    def playerNumber(self, number: int) -> None:
        self._number = checked_int("player_number", number, 1, MAX_PLAYERS)

    def getName(self) -> str:
        """Return the player's name."""
        return self.name

    def getPlayerNumber(self) -> int:
        """Return the player's number."""
        return self.playerNumber

    def getNumber(self) -> int:
        """Return the player's number, as `getPlayerNumber` does."""
        return self.getPlayerNumber()

    def makeMove(self) -> int:
        """Ask for a column until the answer is a whole number. The board judges that number."""
        name = printable(self.getName())
        return ask(f"{name} ({self.getNumber()}), choose a column: ", _whole_number)

    def toString(self) -> str:
        """Return the same as `str()`, such as "Player 1 is Ada"."""
        return f"Player {self.getNumber()} is {self.getName()}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {self.playerNumber})"

    __str__ = to_string = toString
    player_number = playerNumber
    get_name = getName
    get_player_number = getPlayerNumber
    get_number = getNumber
    make_move = makeMove


@public
class Board:
    """A board of 4 to 10 rows and columns. Without a size, it waits for `boardSetUp`.

    A token is a player's number, as an `int` or a `str`. Columns count from 0.

    >>> board = Board(4, 5)
    >>> board.addToken(2, 1)
    True
    >>> board.printBoard()
    0 1 2 3 4
    - - - - -
    - - - - -
    - - - - -
    - - 1 - -
    """

    _game_board: GameBoard | None = None

    def __init__(
        self, rows: SupportsIndex | None = None, columns: SupportsIndex | None = None
    ) -> None:
        if rows is not None and columns is not None:
            self._game_board = empty_game_board(rows, columns)
        elif rows is not None or columns is not None:
            raise InputTypeError("give both rows and columns, or neither")

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        actions = ["boardSetUp", "printBoard", "addToken", "columnFull", "boardFull"]
        lines = ["checkVertical", "checkHorizontal", "checkRightDiagonal", "checkLeftDiagonal"]
        mirror_spellings(cls, [*actions, *lines, "checkIfPlayerIsTheWinner"])

    @property
    def board(self) -> tuple[tuple[str, ...], ...]:
        """The rows, top first. A cell is "-" or a token, "1" to "4"."""
        symbols = (EMPTY, *TOKENS)
        rows = reversed(self._sized().grid())
        return tuple(tuple(symbols[number] for number in row) for row in rows)

    def boardSetUp(self) -> None:
        """Ask for the rows and the columns, and start an empty board of that size."""
        rows = _ask_how_many("rows", MIN_SIDE, MAX_SIDE)
        columns = _ask_how_many("columns", MIN_SIDE, MAX_SIDE)
        self._game_board = empty_game_board(rows, columns)

    def printBoard(self) -> None:
        """Print the board under the numbers of its columns."""
        rows = self.board
        print(*range(len(rows[0])))
        for row in rows:
            print(*row)

    def columnFull(self, column: SupportsIndex) -> bool:
        """Tell whether the column's top cell is taken. A missing column is an `IndexError`."""
        return not self._sized().checkIfFree(column)

    def boardFull(self) -> bool:
        """Tell whether every column is full."""
        return all(self.columnFull(column) for column in range(self._sized().getNumColumns()))

    def addToken(self, column: SupportsIndex, token: SupportsIndex | str) -> bool:
        """Drop a token into a column and return `True`.

        A missing column raises `InvalidMoveError`, and a full one `ColumnFullError`.
        """
        game_board, symbol = self._sized(), _symbol(token)
        column, last = as_int("column", column), game_board.getNumColumns() - 1
        if not 0 <= column <= last:
            raise InvalidMoveError(f"There is no column {column}: choose from 0 to {last}.")
        if self.columnFull(column):
            raise ColumnFullError(f"Column {column} is full.")
        game_board.placeToken(symbol, column)
        return True

    def checkIfPlayerIsTheWinner(self, token: SupportsIndex | str) -> bool:
        """Tell whether the token has four in a line, in any direction."""
        return (
            self.checkVertical(token)
            or self.checkHorizontal(token)
            or self.checkRightDiagonal(token)
            or self.checkLeftDiagonal(token)
        )

    def checkVertical(self, token: SupportsIndex | str) -> bool:
        """Tell whether the token has four in a column."""
        return self._has_line(token, down=1, right=0)

    def checkHorizontal(self, token: SupportsIndex | str) -> bool:
        """Tell whether the token has four in a row."""
        return self._has_line(token, down=0, right=1)

    def checkRightDiagonal(self, token: SupportsIndex | str) -> bool:
        """Tell whether the token has four in a line that runs down to the right."""
        return self._has_line(token, down=1, right=1)

    def checkLeftDiagonal(self, token: SupportsIndex | str) -> bool:
        """Tell whether the token has four in a line that runs down to the left."""
        return self._has_line(token, down=1, right=-1)

    def _has_line(self, token: SupportsIndex | str, down: int, right: int) -> bool:
        symbol = _symbol(token)
        cells = {
            (row, column)
            for row, symbols in enumerate(self.board)
            for column, found in enumerate(symbols)
            if found == symbol
        }
        return any(
            all((row + step * down, column + step * right) in cells for step in range(NUM_TO_WIN))
            for row, column in cells
        )

    def _sized(self) -> GameBoard:
        if self._game_board is None:
            raise InputError(
                "the board has no size yet: call boardSetUp(), or make it as Board(rows, columns)"
            )
        return self._game_board

    def __copy__(self: _Board) -> _Board:
        return copy.deepcopy(self)  # A copy that shared the tokens would be of no use.

    board_set_up = boardSetUp
    print_board = printBoard
    column_full = columnFull
    board_full = boardFull
    add_token = addToken
    check_if_player_is_the_winner = checkIfPlayerIsTheWinner
    check_vertical = checkVertical
    check_horizontal = checkHorizontal
    check_right_diagonal = checkRightDiagonal
    check_left_diagonal = checkLeftDiagonal


@public
class Game:
    """A game between 2 to 4 `players` on a `board`. `Game().play()` asks for everything."""

    players: list[Player]
    """The players, in turn order."""
    board: Board
    """The board that they play on."""

    def __init__(self, players: Iterable[Player] | None = None, board: Board | None = None) -> None:
        if board is not None and not isinstance(board, Board):
            raise InputTypeError(f"board must be a Board, not {board!r}")
        self.players = [] if players is None else _checked_players(players)
        self.board = Board() if board is None else board

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        mirror_spellings(cls, ["setUpGame", "playerTurn", "printWinner"])

    def setUpGame(self) -> None:
        """Ask for the number of players, their names, the rows and the columns.

        A game that has only its players, or only its board, keeps them and asks for the rest.
        One that has both starts afresh.
        """
        afresh = self._is_set_up()
        players = _ask_players() if afresh or not self.players else self.players
        if afresh or self.board._game_board is None:
            self.board.boardSetUp()
        self.players = players

    def playerTurn(self, player: Player) -> None:
        """Ask the player for a column until the board takes their token, saying why it did not."""
        if not isinstance(player, Player):
            raise InputTypeError(f"player must be a Player, not {player!r}")
        if self.board.boardFull():
            raise GameOverError("The board is full.")
        while True:
            try:
                self.board.addToken(player.makeMove(), player.getNumber())
                return
            except InvalidMoveError as error:  # ColumnFullError is one too.
                print(error)

    def printWinner(self, player: Player) -> None:
        """Announce that the player has won."""
        if not isinstance(player, Player):
            raise InputTypeError(f"player must be a Player, not {player!r}")
        print(f"{printable(player.getName())} wins!")

    def play(self) -> Player | None:
        """Set up if need be, play to the end, and return the winner, or `None` on a draw."""
        if not self._is_set_up():
            self.setUpGame()
        for player in self.players:
            print(printable(str(player)))
        turn = sum(cell != EMPTY for row in self.board.board for cell in row)
        while True:
            print()
            self.board.printBoard()
            for player in self.players:
                if self.board.checkIfPlayerIsTheWinner(player.getNumber()):
                    self.printWinner(player)
                    return player
            if self.board.boardFull():
                print("The board is full: it is a draw.")
                return None
            self.playerTurn(self.players[turn % len(self.players)])
            turn += 1

    def _is_set_up(self) -> bool:
        return bool(self.players) and self.board._game_board is not None

    def __copy__(self: _Game) -> _Game:
        return copy.deepcopy(self)

    set_up_game = setUpGame
    player_turn = playerTurn
    print_winner = printWinner


def empty_game_board(
    rows: SupportsIndex, columns: SupportsIndex, players: int = MAX_PLAYERS
) -> GameBoard:
    """Make the `GameBoard` that has this game's rules and tokens."""
    return GameBoard(
        checked_int("rows", rows, MIN_SIDE, MAX_SIDE),
        checked_int("columns", columns, MIN_SIDE, MAX_SIDE),
        NUM_TO_WIN,
        "".join(TOKENS[:players]),
    )


def _symbol(token: SupportsIndex | str) -> str:
    if not isinstance(token, str):
        return str(checked_int("token", token, 1, MAX_PLAYERS))
    if token not in TOKENS:
        raise InputError(f"token must be a player's number, 1 to {MAX_PLAYERS}, not {token!r}")
    return token


def _whole_number(answer: str) -> int:
    try:
        return int(answer)
    except ValueError:
        raise InputError(f"{answer!r} is not a whole number.") from None


def _ask_how_many(what: str, low: int, high: int) -> int:
    def within_limits(answer: str) -> int:
        number = _whole_number(answer)
        if not low <= number <= high:
            raise InputError(f"The number of {what} must be from {low} to {high}, not {number}.")
        return number

    return ask(f"How many {what} ({low} to {high})? ", within_limits)


def _ask_players() -> list[Player]:
    players: list[Player] = []

    def newcomer(name: str) -> Player:
        return _checked_newcomer(Player(name, len(players) + 1), players)

    for number in range(1, _ask_how_many("players", MIN_PLAYERS, MAX_PLAYERS) + 1):
        players.append(ask(f"Name of player {number}: ", newcomer))
    return players


def _checked_players(players: Iterable[Player]) -> list[Player]:
    if not isinstance(players, Iterable):
        raise InputTypeError(f"players must be a list of Player objects, not {players!r}")
    checked: list[Player] = []
    for player in players:
        if not isinstance(player, Player):
            raise InputTypeError(f"players must be Player objects, not {player!r}")
        checked.append(_checked_newcomer(player, checked))
    checked_int("the number of players", len(checked), MIN_PLAYERS, MAX_PLAYERS)
    return checked


def _checked_newcomer(newcomer: Player, others: list[Player]) -> Player:
    def plain_name(player: Player) -> str:
        return "".join(unicodedata.normalize("NFKC", player.getName()).casefold().split())

    for other in others:
        if plain_name(other) == plain_name(newcomer):
            raise InputError(f"The name {other.getName()!r} is already taken.")
        if other.getNumber() == newcomer.getNumber():
            raise InputError(f"The number {other.getNumber()} is already taken.")
    return newcomer
