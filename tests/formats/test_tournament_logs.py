"""`load_all` of a tournament's log gives the games that count."""

import json
import shutil

import pytest
from linkstone import Connect4, InputError, Record, load_all, tournament
from linkstone._formats import record_json

LEFT = "def bot(state):\n    return state.legal_moves()[0]\n"
RIGHT = "def bot(state):\n    return state.legal_moves()[-1]\n"
BROKEN = "def bot(state):\n    return 99\n"


def same_games(records, results):
    return sorted(map(repr, records)) == sorted(map(repr, results.records))


@pytest.fixture
def run(tmp_path):
    def run(games=2, rounds=None, **sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
        bots = [tmp_path / f"{name}.py" for name in sources]
        return tournament(Connect4(), bots, games, seconds=60, rounds=rounds, out=tmp_path / "out")

    return run


def test_the_log_alone_tells_which_games_a_changed_bot_has_replayed(run, tmp_path):
    run(ada=LEFT, bo=BROKEN, cy=RIGHT)
    results = run(ada=LEFT, bo=RIGHT, cy=RIGHT)
    assert same_games(load_all(shutil.copy(tmp_path / "out" / "games.jsonl", tmp_path)), results)


@pytest.mark.parametrize("rounds", [None, 1])
def test_every_run_leaves_a_log_that_gives_its_results(run, tmp_path, rounds):
    for settings in (
        {"ada": LEFT, "bo": BROKEN, "cy": RIGHT},
        {"ada": LEFT, "bo": RIGHT, "cy": RIGHT},
        {"ada": LEFT, "bo": BROKEN, "cy": RIGHT},  # Back to earlier code.
        {"ada": LEFT, "bo": BROKEN},
        {"ada": LEFT, "bo": BROKEN, "games": 1},
        {"ada": LEFT, "bo": BROKEN, "cy": RIGHT},
    ):
        results = run(rounds=rounds, **settings)
        assert same_games(load_all(tmp_path / "out" / "games.jsonl"), results), settings


def line(moves, **details):
    details = {"version": 1, "round": 0, "digests": ["a", "b"], "seed": 0} | details
    data = record_json.to_data(Record(Connect4(), moves, ["Ada", "Bo"]))
    return json.dumps(data | {"tournament": details}) + "\n"


@pytest.mark.parametrize(
    ("details", "moves"),
    [
        ({}, [2]),  # A game that was tried again.
        ({"digests": ["a", "c"], "round": 1}, [2]),
        ({"round": 1}, [1, 2]),
        ({"digests": ["a", "c"], "seed": 1}, [1, 2]),  # Another tournament's.
        ({"digests": [["a"], 3]}, [1, 2]),
        ({"digests": None, "round": {}}, [1, 2]),
    ],
)
def test_which_line_replaces_an_earlier_one(tmp_path, details, moves):
    (tmp_path / "games.jsonl").write_text(line([1]) + line([2], **details))
    assert [record.moves[0] for record in load_all(tmp_path / "games.jsonl")] == moves


@pytest.mark.parametrize(
    "text", ["", "[]", '{"version": 2, "games": []}', '{"version": 1, "games": [[1, 2, 3], 4]}']
)
def test_a_damaged_list_of_uncounted_games_is_refused(tmp_path, text):
    (tmp_path / "games.jsonl").write_text(line([1]))
    (tmp_path / "games.uncounted.json").write_text(text)
    with pytest.raises(InputError, match=r"games\.uncounted\.json is damaged"):
        load_all(tmp_path / "games.jsonl")
