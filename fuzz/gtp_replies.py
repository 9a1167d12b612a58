"""The replies that `GtpBot` reads from an engine."""

from __future__ import annotations

import io
import queue
from collections import deque
from types import SimpleNamespace
from typing import Any, cast

from linkstone import InvalidMoveError
from linkstone._bots.gtp_bot import _Session
from linkstone._bots.gtp_engine import Engine
from linkstone._bots.gtp_lines import read_lines

from .choices import Choices, as_bytes
from .games import HEX_GAMES, check_message, random_moves

_WORDS = (*"=?\n \t1", "\n\n", "resign", "swap", "swap-pieces", "pass", "a1", "Z26", "Hello\n")


class _Recording(Engine):
    """An engine with no process. It agrees to everything, and answers `genmove` with `output`."""

    def __init__(self, output: bytes) -> None:
        self._name, self._log = "recording", deque()
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._child = cast(Any, SimpleNamespace(receive=lambda _: self._lines.get_nowait()))
        self._output = output

    def _send(self, command: str) -> None:
        is_last = command.startswith("genmove")
        for line in read_lines(io.BytesIO(self._output if is_last else b"=\n\n")):
            self._lines.put(line)
        if is_last:
            self._lines.put(None)

    def _death(self) -> str:
        return "ended"


def check(choices: Choices) -> bool:
    """An intact reply gives its move, and any other a legal move or a documented error."""
    start = choices.pick(HEX_GAMES)
    *moves, move = random_moves(choices, start)[:6] or [0]
    state = start.after_moves(moves)
    name = state.move_name(move)
    cell = "swap-pieces" if name == "swap" else f"{name[0]}{state.size + 1 - int(name[1:])}"
    intact = choices.pick(("= {}\n\n", "Hello\r\n\r\n= {} \r\n\r\n", "={}\n\n")).format(cell)
    output = choices.damage_text(intact, _WORDS)
    try:
        answer = _Session(_Recording(as_bytes(output))).choose(state, None, timeout=1)
    except (RuntimeError, InvalidMoveError) as error:
        check_message(error)
        assert output != intact
        return False
    assert answer in (None, *state.legal_moves())
    assert answer == move or output != intact
    assert state == start.after_moves(moves)
    return True
