"""Rubrics and submissions for the tests of marking."""

import csv
import json
import textwrap
from pathlib import Path

from arena_helpers import AMPLE
from linkstone._cli import app
from typer.testing import CliRunner

LEFTMOST = "def bot(state):\n    return state.legal_moves()[0]\n"
CAREFUL = """
def bot(state):
    urgent = state.winning_moves(state.to_move) + state.winning_moves(3 - state.to_move)
    return (urgent or state.legal_moves())[-1]
"""
MINIMAX = """
def search(state, depth, player, evaluate):
    if depth == 0 or state.is_over:
        return evaluate(state, player)
    best = max if state.to_move == player else min
    return best(search(state.after(m), depth - 1, player, evaluate) for m in state.legal_moves())
"""

# The player to move wins in column 0, and must block in column 6.
WIN_AT_0, BLOCK_AT_6 = "0 6 0 6 0 5", "6 0 6 1 6"
TWO_POSITIONS = {
    "kind": "positions",
    "positions": [{"moves": WIN_AT_0, "right": 0}, {"moves": BLOCK_AT_6, "right": "6"}],
}
CHECK = {"kind": "check", "check": "minimax", "function": "search"}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def rubric(*parts, path="rubric.toml", **options):
    """Write a rubric. Its parts are called A, B and so on, and are worth 10."""
    options = {"version": 1, "seconds": AMPLE, **options}
    lines = [f"{key} = {toml(value)}" for key, value in options.items() if value is not None]
    for name, part in zip("ABCDEFGH", parts, strict=False):
        table = {"name": name, "points": 10, **part}
        lines += ["[[part]]", *(f"{key} = {toml(value)}" for key, value in table.items())]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def command(line, status=0):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def scores(grade):
    return [part.score for part in grade.parts]


def counting(source, log):
    """Return a bot's file that adds a byte to `log` whenever it is loaded."""
    return f"open({str(log)!r}, 'a').write('.')\n{textwrap.dedent(source)}"


def run(options="", where="class", status=0):
    return command(f"grade-class {where} --rubric rubric.toml --out out {options}", status)


def marks():
    with open("out/marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def page(student):
    return Path("out", "feedback", f"{student}.html").read_text(encoding="utf-8")
