"""What holds of any class, in every layout. Each test draws its classes from its seed."""

import csv
import random
from pathlib import Path

import pytest
from arena_helpers import write
from class_helpers import STORE, notebook, plays, tarred, zipped
from generated_classes import LAYOUTS, Pupil, download, roster
from grading_helpers import CAREFUL, CHECK, MINIMAX, TWO_POSITIONS, command, marks, rubric, run
from linkstone._classroom.download import read_class

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

FIRST = ["Max", "Ada", "Zoë", "Kim", "Bo", "Eli", "Ina", "Udo", "Pia", "Olaf"]
LAST = ["Voss", "Lenz", "Kim", "Moll"]
DICE = "import random\ndef bot(state):\n    return random.choice(state.legal_moves())\n"
BROKEN = [
    {"bot.py": "def bot(state)\n    return 0"},
    {"bot.py": ""},
    {"bot.py": b"\xff\xfe\0"},
    {"work.ipynb": "{"},
    {"work.zip": b"PK\3\4"},
    {"essay.pdf": "%PDF"},
    {"bot.py": "import os\nos._exit(1)"},
    {"work.zip": zipped({"../../up.py": ""})},
]


def some_work(chance, logins):
    """A submission that works, and that may well reach for a classmate's."""
    other = chance.choice(logins)
    reach = f"WORDS = {other!r}, '{other}.py', '{other}/bot.py'\n"
    reach += f"try:\n    from {other} import bot as theirs, search\nexcept ImportError:\n    pass\n"
    code = reach + chance.choice([CAREFUL, DICE, plays(0), plays(-1) + MINIMAX])
    return chance.choice(
        [
            {"bot.py": code},
            {"mine.py": code},
            {"work.ipynb": notebook(code)},
            {"work.zip": zipped({"x/bot.py": code})},
            {"work.tar.gz": tarred({"main.py": code})},
            {"bot.py": "from helper import bot", "helper.py": code, "notes.pdf": ""},
        ]
    )


def some_class(chance, size, broken=0.3):
    names = zip(chance.sample(FIRST, size), chance.choices(LAST, k=size), strict=True)
    pupils = [Pupil(101 + number, *name, {}) for number, name in enumerate(names)]
    for pupil in pupils:
        is_broken = chance.random() < broken
        logins = [each.login for each in pupils]
        pupil.files.update(chance.choice(BROKEN) if is_broken else some_work(chance, logins))
    return pupils


def saved(chance, files, name):
    if chance.random() < 0.5:
        return write(Path(name), files)
    return write(Path(), {f"{name}.zip": zipped(files)}) / f"{name}.zip"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_entry_ends_as_a_row_or_a_line(layout):
    for seed in range(25):
        chance = random.Random(f"{layout} {seed}")
        pupils = some_class(chance, chance.randrange(4, 10))
        files = download(layout, pupils)
        files |= dict.fromkeys(chance.sample(["notes.txt", "brief.pdf", "data/x.csv"], 1), "")
        found = read_class(saved(chance, files, f"class{seed}"), STORE)
        assert found.layout == layout
        rows = [entry for student in found.students for entry in student.entries]
        entries = {path.partition("/")[0] for path in files} - {"submission_metadata.yml"}
        assert sorted([*rows, *found.skipped]) == sorted(entries)
        lines = "\n".join(found.account())
        assert all(f"Skipping {name}: " in lines for name in found.skipped)
        owners = [p for p in pupils if layout != "plain" or "essay.pdf" not in p.files]
        assert {student.id for student in found.students} - {"data"} == {
            p.id(layout) for p in owners
        }


def marked(chance, layout, pupils, everyone, name):
    """Each student's row, page and cell, from a marking that knows nothing of any other."""
    source = saved(chance, download(layout, pupils), name)
    write(Path(), {"roster.csv": roster(layout, everyone).encode()})
    command(f"grade-class {source} --rubric rubric.toml --roster roster.csv --seed 5 --out out")
    with open("out/upload.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[-len(everyone) :]
    cells = {pupil.number: row[-2] for pupil, row in zip(everyone, rows, strict=True)}
    views = {
        id: ({**row, "same_as": ""}, Path(f"out/feedback/{id}.html").read_bytes())
        for id, row in marks().items()
    }
    Path("out").rename(f"out-{name}")
    return views, cells


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_classmates_do_changes_nobody_else_s_mark_page_or_cell(layout):
    chance = random.Random(layout)
    rubric(TWO_POSITIONS, CHECK | {"points": 5}, {"kind": "games", "opponents": "easy", "games": 1})
    everyone = some_class(chance, 8, broken=0)
    added, removed, renamed, broken, *others = chance.sample(everyone, 8)
    before, cells = marked(chance, layout, [p for p in everyone if p != added], everyone, "a")
    changed = [added, renamed._replace(last="Neu"), broken._replace(files=chance.choice(BROKEN))]
    after, later_cells = marked(chance, layout, [*changed, *others], everyone, "b")
    for pupil in others:
        assert after[pupil.id(layout)] == before[pupil.id(layout)]
    for views, filled, absent in (before, cells, added), (after, later_cells, removed):
        assert filled[absent.number] == ""
        for pupil in others:  # A cell has its own student's mark.
            score = float(views[pupil.id(layout)][0]["score"])
            assert float(filled[pupil.number]) == pytest.approx(score * 20 / 25)


# Each is a cell. They leave in `WEIGHTS` how much the bot likes each column.
STEPS = [
    "for column in range(7):\n    WEIGHTS[column] += {n} * column % 5",
    "random.seed({n})\nrandom.shuffle(WEIGHTS)",
    "WEIGHTS[random.randrange(7)] += 9",
    "WEIGHTS[:] = np.random.permutation(WEIGHTS).tolist()",
    "alias = WEIGHTS\nalias.reverse()",
    "@functools.cache\ndef bonus(n):\n    return n and bonus(n - 1) + 1\nWEIGHTS[{n}] += bonus(9)",
    "def train():\n    global WEIGHTS\n    WEIGHTS = [w * w % 11 + 1 for w in WEIGHTS]\ntrain()",
    "play(Connect4(), [lambda s: random.choice(s.legal_moves())] * 2)",
    "open('kept', 'w').write('{n}')\nWEIGHTS[int(open('kept').read())] += 7",
]
BOTS = [
    "def bot(state):\n    return max(state.legal_moves(), key=WEIGHTS.__getitem__)",
    "def mine(state):\n    moves = state.legal_moves()\n"
    "    return random.choices(moves, [WEIGHTS[m] for m in moves])[0]\ndef mean(xs): ...",
    "def my_agent(obs, config):\n    WEIGHTS.append(WEIGHTS.pop(0))\n"
    "    return max((c for c in range(7) if not obs.board[c]), key=WEIGHTS.__getitem__)",
    "class Mine(Bot):\n    def choose(self, state):\n"
    "        return max(state.legal_moves(), key=lambda m: WEIGHTS[m] * np.random.rand())",
]


def test_the_same_code_earns_the_same_as_a_script_a_notebook_and_a_zip():
    chance, files = random.Random(0), {}
    for number in range(8):
        cells = ["import functools, random\nimport numpy as np\nfrom linkstone import *"]
        cells += ["WEIGHTS = [1, 2, 3, 4, 5, 6, 7]"]
        cells += [step.format(n=chance.randrange(7)) for step in chance.sample(STEPS, 4)]
        script = "\n".join(cells := [*cells, BOTS[number % len(BOTS)]])
        files[f"{number}a.py"], files[f"{number}b.ipynb"] = script, notebook(*cells)
        files[f"{number}c.zip"] = zipped({"work/mine.py": script})
    write(Path("class"), files)
    rubric({"kind": "games", "opponents": "random", "games": 3}, TWO_POSITIONS)
    assert "forfeited" not in run()

    def work(id):  # All that follows the name of the file, the games' moves included.
        page = Path(f"out/feedback/{id}.html").read_text(encoding="utf-8")
        return page[page.index("<table>") :]

    assert len({work(f"{number}a") for number in range(8)}) > 4
    for number in range(8):
        assert work(f"{number}a") == work(f"{number}b") == work(f"{number}c")
