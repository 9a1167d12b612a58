"""The commands that `linkstone gtp` reads."""

from __future__ import annotations

import io
import re

from linkstone import HexState
from linkstone._bots.gtp_lines import read_lines
from linkstone._formats.gtp_server import GtpServer
from linkstone._submissions.loader import make_seat

from .choices import Choices, as_bytes

_COMMANDS = (
    *(f"play {colour} {move}" for colour in "bw" for move in ("a1", "a2", "b1", "B2", "c3")),
    *("play white swap-pieces", "play b swap-pieces", "play w resign", "play w swap-sides"),
    *("genmove b", "7 genmove white", "undo", "clear_board", "showboard", "final_score"),
    *("boardsize 1", "boardsize 2 2", "boardsize 26", "param_game", "param_game allow_swap 1"),
    *("time_settings 0 5 1", "time_left b 3 1", "known_command play", "list_commands", "# a"),
)
_WORDS = (*" \t#012bw", "nan", "inf", "1e-999", "-1", "1_0", "z26", "pass", "play ", "undo ")
_REPLY = re.compile(r"[=?][0-9]* .*(\n.+)*\n\n")
_LONGEST_REPLY = 3000  # The largest board, drawn.


def check(choices: Choices) -> bool:
    """A command gets one well-formed reply, and one that is refused leaves the board as it was."""
    server = GtpServer(make_seat(lambda state, clock: state.legal_moves()[-1]), HexState(3))
    accepted = True
    for _ in range(1 + choices.below(12)):
        line = choices.pick(_COMMANDS)
        if choices.one_in(4):
            [line, *_] = read_lines(io.BytesIO(as_bytes(choices.damage_text(line, _WORDS) + "\n")))
        before, *replies, after = server.replies(["showboard", line, "showboard"])
        assert len(replies) == 1 or not re.match("[a-z0-9]", line), line
        for reply in replies:
            assert _REPLY.fullmatch(reply), (line, reply)
            assert len(reply) < _LONGEST_REPLY, line[:100]
            assert "the bot failed" not in reply, (line, reply)
            if reply.startswith("?"):
                assert after == before, line
                accepted = False
    return accepted
