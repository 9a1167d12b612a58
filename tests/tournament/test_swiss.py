"""Swiss tournaments, and the anonymous report."""

import itertools
import random
from collections import Counter

import pytest
from arena_helpers import AMPLE, logged, write
from hypothesis import given, settings
from hypothesis import strategies as st
from linkstone import Connect4, tournament
from linkstone._tournament import tournament as module
from linkstone._tournament.swiss import Swiss
from python_games import first, last

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def swiss_of(count, rounds, games=1, seed=0):
    names = [f"bot {number}" for number in range(count)]
    return names, Swiss(names, rounds, games, itertools.repeat(()), seed)


@settings(max_examples=200)
@given(st.integers(2, 25), st.floats(0, 1), st.booleans(), st.integers(0, 99))
def test_nobody_meets_twice_or_has_two_byes(count, length, ratings_change, seed):
    rounds = max(1, round(length * (count - 1 + count % 2)))
    (names, swiss), rng = swiss_of(count, rounds, seed=seed), random.Random(seed)
    pairs, byes = [], []
    for _ in range(rounds):
        ratings = {name: rng.random() if ratings_change else i for i, name in enumerate(names)}
        tables = [fixture.players for fixture in swiss.next_round(ratings)]
        seated = [name for table in tables for name in table]
        assert len(set(seated)) == len(seated) == count - count % 2
        pairs += map(frozenset, tables)
        byes += set(names) - set(seated)
    assert (len(set(pairs)), len(set(byes))) == (len(pairs), len(byes))


def test_neighbours_meet_the_lowest_sits_out_and_first_moves_are_shared():
    names, swiss = swiss_of(41, 10)
    ratings = {name: -number for number, name in enumerate(names)}
    rounds = [[fixture.players for fixture in swiss.next_round(ratings)] for _ in range(10)]
    assert list(map(set, rounds[0])) == [set(names[i : i + 2]) for i in range(0, 40, 2)]
    first_seats = Counter(table[0] for tables in rounds for table in tables)
    assert {first_seats[name] for name in names} <= {3, 4, 5, 6, 7}


def classmates(count):
    source = (
        "def bot(s):\n    return s.legal_moves()[({0} * s.ply + {0} // 3) % len(s.legal_moves())]"
    )
    return {f"class/bot{number}.py": source.format(number) for number in range(count)}


def run(**options):
    return tournament(Connect4(), "class", seconds=AMPLE, **{"rounds": 3, "out": "out", **options})


def test_a_run_that_is_cut_short_resumes_to_the_same_games(tmp_path):
    write(tmp_path, classmates(7))
    whole = run()
    assert (len(whole.records), Counter(s.games for s in whole.standings)) == (18, {6: 4, 4: 3})
    log = tmp_path / "out" / "games.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:9]))
    for _ in range(2):
        assert run().records == whole.records
        assert len(logged(tmp_path / "out")) == 18
    with pytest.raises(ValueError, match="rounds=3 and not None"):
        run(rounds=None)


def test_a_changed_or_late_bot_costs_few_games(tmp_path):
    write(tmp_path, classmates(8))
    run(games=1)
    write(tmp_path, {"class/bot0.py": "def bot(state): return state.legal_moves()[-1]"})
    pairs = {frozenset(game["players"]) for game in logged(tmp_path / "out")}
    assert {frozenset(record.players) for record in run(games=1).records} == pairs
    assert len(logged(tmp_path / "out")) == 12 + 3
    write(tmp_path, {"class/late.py": "def bot(state): return state.legal_moves()[0]"})
    results = run(games=1)
    assert {standing.name: standing.games for standing in results.standings}["late"] == 2
    lines = len(logged(tmp_path / "out"))
    assert lines <= 15 + 4
    assert (run(games=1).records, len(logged(tmp_path / "out"))) == (results.records, lines)


def test_the_report_is_rewritten_as_rounds_end(tmp_path, monkeypatch):
    pages, original = [], module.write_report

    def spy(*arguments):
        original(*arguments)
        pages.append((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))

    monkeypatch.setattr(module, "write_report", spy)
    write(tmp_path, classmates(4))
    run(rounds=2)
    assert "4 games after round 1 of 2" in pages[0]
    assert "8 games after round 2 of 2" in pages[1]


@pytest.mark.parametrize(
    ("rounds", "error"), [(0, ValueError), (2, ValueError), (1.0, TypeError), (True, TypeError)]
)
def test_impossible_rounds(rounds, error):
    with pytest.raises(error, match="rounds"):
        tournament(Connect4(), [first, last], rounds=rounds)


def test_an_anonymous_report_has_no_name_and_no_code(tmp_path):
    files = {
        "class/lovelace.py": "def bot(state):\n print('Lovelace')\n raise KeyError('Lovelace')",
        "class/hopper.py": "import hopper_secret",
        "class/noether.py": "def bot(state): return state.legal_moves()[0]",
        "class/turing.pdf": "",
    }
    write(tmp_path, files)
    results = run(rounds=None, anonymous=True, yardsticks=["medium"])
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert [n for n in ("lovelace", "hopper", "noether", "turing") if n in page.lower()] == []
    assert [standing.name for standing in results.standings[:2]] == ["medium", "noether"]
    assert page.count('title="medium"') == 1
    assert "raised an exception" in page
    assert "lovelace" in (tmp_path / "out" / "standings.csv").read_text()


def test_the_seats_of_a_round_do_not_follow_the_class_list():
    swiss = Swiss([f"bot {n:02}" for n in range(40)], 1, 1, itertools.repeat(()), seed=0)
    in_order = [fixture.players[0] < fixture.players[1] for fixture in swiss.next_round({})]
    assert 5 <= sum(in_order) <= 15


def test_bots_that_cannot_load_lose_their_games_and_resume(tmp_path):
    bots = {f"class/{name}.py": "import missing" for name in ("cleo", "dan", "eve")}
    write(tmp_path, bots)
    results = run(rounds=4, yardsticks=["random", "easy"])
    lines = logged(tmp_path / "out")
    assert [s.wins for s in results.standings if f"class/{s.name}.py" in bots] == [0, 0, 0]
    assert run(rounds=4, yardsticks=["random", "easy"]).records == results.records
    assert logged(tmp_path / "out") == lines
