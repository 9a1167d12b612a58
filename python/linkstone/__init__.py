"""Connect Four, ConnectX and Hex: fast states, strong opponents and tools for teaching.

A bot is any function from a state to a move:

>>> import linkstone
>>> def leftmost(state):
...     return state.legal_moves()[0]
>>> leftmost(linkstone.Connect4())
0
"""

from ._native import (
    AlphaBetaBot,
    BoardPosition,
    ColumnFullError,
    Connect4,
    GameBoard,
    GameBoardMem,
    GameOverError,
    HexState,
    InvalidMoveError,
    MctsBot,
    RandomBot,
    Search,
    SearchNode,
)
from ._native import __version__ as __version__

# Importing `typing` for this constant would take longer than all the rest of `import linkstone`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._game_board import AbsGameBoard, IGameBoard
    from ._protocol import GameState, State

# The names written in Python, each imported from its module on first use.
_LAZY = {
    "AbsGameBoard": "_game_board",
    "GameState": "_protocol",
    "IGameBoard": "_game_board",
    "State": "_protocol",
}

__all__ = [
    "AbsGameBoard",
    "AlphaBetaBot",
    "BoardPosition",
    "ColumnFullError",
    "Connect4",
    "GameBoard",
    "GameBoardMem",
    "GameOverError",
    "GameState",
    "HexState",
    "IGameBoard",
    "InvalidMoveError",
    "MctsBot",
    "RandomBot",
    "Search",
    "SearchNode",
    "State",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'linkstone' has no attribute {name!r}")
        from importlib import import_module

        globals()[name] = value = getattr(import_module(f".{_LAZY[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


del TYPE_CHECKING
