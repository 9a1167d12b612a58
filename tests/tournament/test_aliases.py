"""Each student keeps an alias, and nothing else in an anonymous report tells who they are."""

import csv
import re
from pathlib import Path

import pytest
from arena_helpers import AMPLE, write
from linkstone import Connect4, Record, Results, tournament
from linkstone._display.report import write_report
from linkstone._tournament.aliases import Aliases
from linkstone._tournament.anonymity import anonymised

pytestmark = [
    pytest.mark.needs_processes("aliases are for tournaments"),
    pytest.mark.usefixtures("in_an_empty_folder"),
]

BOT = "def bot(state):\n    return state.legal_moves()[0]"
FILE = Path("aliases.csv")
IDS = {"Zoë": "007", "=Ada": "123456789012345", "Bo": "bo"}


def aliases(ids=IDS, public=()):
    return Aliases(Path()).of(ids, public)


def test_aliases_last_when_late_work_comes():
    def run(**options):
        tournament(Connect4(), "class", seconds=AMPLE, out=".", yardsticks=["random"], **options)
        with FILE.open(encoding="utf-8") as file:
            return {row["name"]: row["alias"] for row in csv.DictReader(file)}

    write(Path("class"), {"quentin.py": BOT, "zelda.py": BOT})
    before = run(anonymous=True, sandbox=False)
    write(Path("class"), {"abel.py": BOT})
    after = run(sandbox=False)
    assert before.items() < after.items()
    page = Path("report.html").read_text(encoding="utf-8")
    assert {*re.findall(r'data-bot="\d" title="(.*?)"', page)} == {*after.values(), "random"}


def test_the_draw_follows_from_nothing_and_never_runs_out():
    ids = {str(n): str(n) for n in range(1200)}
    first = aliases(ids)
    FILE.unlink()
    assert len({*first.values()}) == 1200
    assert aliases(ids) != first


def test_the_page_is_the_same_whatever_the_bots_are_called():
    def page(names):
        pairs = [(a, b) for a in sorted(names) for b in sorted(names) if a != b]
        tied = [Record(Connect4(), [], pair, won_by=1, reason="resignation") for pair in pairs]
        hidden = dict(zip(names, ["Teal Owl", "Ruby Fox", "Jade Newt"], strict=True))
        write_report(anonymised(Results(tied, sorted(names)), hidden), Path("a.html"))
        return Path("a.html").read_bytes()

    assert page("abc") == page("cab") == page("cba")


def test_a_file_that_a_spreadsheet_has_saved():
    rows = ["Class list;;;", "Alias;Email;ID;Name", "Owl;z@x;7;Zoë", "Fox;;1,23457E+14;=Ada"]
    FILE.write_bytes("\r\n".join([*rows, "Elk;;gone;Gone", ";;;", ""]).encode("cp1252"))
    found = aliases()
    assert (found["Zoë"], found["=Ada"]) == ("Owl", "Fox")
    assert aliases() == found
    assert all(kept in FILE.read_text("utf-8-sig") for kept in ("z@x", "Elk", "'=Ada"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("id,name,alias\n007,,Owl\nbo,,owl", "row 3: the alias 'owl' is taken by row 2"),
        ("id,name,alias\nbo,,Easy", "row 2: .* plays under its own name"),
        ("id,name,alias\nbo,,Owl\nbo,,Fox", "rows 2 and 3 are both for Bo"),
        ("bo,Bo,Owl", "needs a row with the headings"),
    ],
)
def test_a_bad_file_is_named_and_left(rows, message):
    FILE.write_text(rows)
    with pytest.raises(ValueError, match=message):
        aliases(public=["easy"])
    assert FILE.read_text() == rows
