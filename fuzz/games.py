"""Valid games to start from, and what must hold for any state or record that a parser returns."""

from __future__ import annotations

import os
import pickle
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from linkstone import Connect4, GameBoard, GameBoardMem, HexState, Record, load

from .choices import Choices

DROP_GAMES = (
    Connect4(),
    GameBoard(3, 3, 3),
    GameBoard(4, 9, 3, "ab●"),
    GameBoard(3, 10, 4),
    GameBoardMem(5, 12, 5),
)
HEX_GAMES = tuple(HexState(size, swap) for size in (3, 1, 2, 5, 11, 26) for swap in (True, False))
SCRATCH = Path(tempfile.gettempdir()) / f"linkstone-fuzz-{os.getpid()}"

_NAMES = ("Ada", "Zoë", "a];B[c1]\\", "SO[littlegolem", "{x}", "https://a.invalid", "(;")
_LONGEST_MESSAGE = 1000


def random_moves(choices: Choices, state: Any) -> list[int]:
    """Return the first moves of a random game."""
    rng, moves = random.Random(choices.take(2)), []
    for _ in range(choices.below(choices.pick((4, 12, 43)))):
        if state.is_over:
            break
        legal = state.legal_moves()
        moves.append(legal[-1] if rng.random() < 0.2 else rng.choice(legal))  # Swaps often.
        state = state.after(moves[-1])
    return moves


def random_record(choices: Choices, games: Sequence[Any]) -> Record[Any]:
    """Return a game, which may start from a set-up position and end early."""
    start = choices.pick(games)
    if choices.one_in(4):
        start = start.after_moves(random_moves(choices, start))
    moves = random_moves(choices, start)
    names = [choices.pick(_NAMES) for _ in range(start.num_players)]
    if start.after_moves(moves).is_over or choices.one_in(3):
        return Record(start, moves, names, info={"seconds": [0.5] * len(moves)})
    reason: Any = choices.pick(("resignation", "forfeit"))
    return Record(start, moves, names, won_by=1 + choices.below(2), reason=reason)


def check_message(error: Exception, beginning: str = "") -> None:
    """A refusal is short, whatever the input's length, and can be printed."""
    assert 0 < len(str(error).encode()) <= _LONGEST_MESSAGE, f"{error!s:.300}"
    assert str(error).startswith(beginning), error


def check_state(state: Any) -> None:
    """A state survives pickling, and can be played to its end."""
    assert pickle.loads(pickle.dumps(state)) == state
    assert state.is_over == (not state.legal_moves())
    assert state.playout(0).is_over


def load_bytes(content: bytes, suffix: str) -> Record[Any] | None:
    """Return the record in a file with this content, or `None` if it is properly refused."""
    path = SCRATCH.with_suffix(suffix)
    path.write_bytes(content)
    try:
        return load(path)
    except ValueError as error:
        check_message(error, f"{path}: ")
        return None
    finally:
        path.unlink()


def saved(record: Record[Any], suffix: str) -> bytes:
    """Return the file that the record is saved as."""
    path = SCRATCH.with_suffix(suffix)
    record.save(path)
    content = path.read_bytes()
    path.unlink()
    return content


def check_record(record: Record[Any], suffix: str) -> None:
    """A record follows the rules, prints, and survives saving."""
    assert record.final == record.start.after_moves(record.moves)
    check_state(record.final)
    str(record).encode()
    record.info.clear()  # It may hold NaN, which Python reads but JSON cannot hold.
    assert load_bytes(saved(record, suffix), suffix) == record, repr(record)
