"""`games.jsonl`, from which a tournament resumes."""

from __future__ import annotations

import io
import json
import shutil

from linkstone import Record
from linkstone._formats.tournament_log import GameKey
from linkstone._system.journal import Journal
from linkstone._tournament.log import FILE_NAME, GameLog, open_log

from .choices import Choices, as_bytes
from .games import DROP_GAMES, HEX_GAMES, SCRATCH, check_message, random_moves

_RULES = {"seconds": 1.0, "seed": 0}
_WORDS = (*'{}[]:,"\n\r', "null", "\n\n", "[" * 2000)


def check(choices: Choices) -> bool:
    """A refused log stays as it was, and an accepted one gives the same games a second time."""
    start = choices.pick((DROP_GAMES[0], HEX_GAMES[0]))
    file = io.BytesIO()
    written = GameLog(start, _RULES, Journal(SCRATCH, file))
    for number in range(1 + choices.below(3)):
        moves = random_moves(choices, start)
        record = Record(start, moves, ["a", "b"], info={"output": ["", "hello"]})
        if not record.final.is_over:
            record = Record(start, moves, ["a", "b"], won_by=1, reason="resignation")
        written.add(GameKey(("a", "b"), ("0", "1"), number), record)
    lines = [json.loads(line) for line in file.getvalue().splitlines()]
    intact = "".join(f"{json.dumps(line)}\n" for line in lines)
    at = choices.below(len(lines))
    lines[at] = choices.damage_data(lines[at])
    text = "".join(f"{json.dumps(line)}\n" for line in lines)
    if choices.one_in(2):
        text = choices.damage_text(text, _WORDS)

    SCRATCH.mkdir(exist_ok=True)
    path = SCRATCH / FILE_NAME
    path.write_bytes(as_bytes(text))
    try:
        with open_log(SCRATCH, start, _RULES) as log:
            games = log.games
    except ValueError as error:
        check_message(error)
        assert text != intact
        assert path.read_bytes() == as_bytes(text)
        return False
    else:
        assert games == written.games or text != intact
        with open_log(SCRATCH, start, _RULES) as again:
            assert list(again.games.values()) == list(games.values())
        return True
    finally:
        shutil.rmtree(SCRATCH)
