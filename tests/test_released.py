"""What the first release stored still opens, and its seeds still give the same games."""

import json
import pickle
import shutil
from pathlib import Path

import linkstone
import pytest
import released
from arena_helpers import write
from linkstone import Connect4, tournament

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def stored(monkeypatch):
    monkeypatch.setattr(shutil, "which", str)  # The engine need not be installed.
    return pickle.loads((FIXTURES / "classes-1.pickle").read_bytes()), released.values()


def test_pickled_values_open(stored):
    old, new = stored
    assert list(map(type, old.values())) == list(map(type, new.values()))
    assert old["Review"] == new["Review"]
    # A picture keeps the drawing of its day, in which the letters stood elsewhere.
    assert old["Picture"].svg.split("<text")[0] == new["Picture"].svg.split("<text")[0]
    assert old["Picture"].svg.count("<") == new["Picture"].svg.count("<")
    assert vars(old["Standing"]) == pytest.approx(vars(new["Standing"]))
    for name in "GtpBot", "Player", "error", "Examples":
        assert repr(old[name]) == repr(new[name])
    assert old["Board"].board == new["Board"].board
    assert old["Game"].board is old["Board"]
    assert repr(old["Game"].players) == repr(new["Game"].players)
    for name in "agent", "PuctBot":
        assert old[name](Connect4()) == new[name](Connect4())


def test_pickled_environments_play_on(stored):
    for values in stored:
        values["aec_env"].step(4)
        values["gym_env"].step(4)
        values["vector_env"].step([5, 6])
        assert values["aec_env"].position == Connect4().after_moves("3 4")
        assert values["gym_env"].position == Connect4().after_moves("3 0 4 0")
        expected = [Connect4().after_moves(moves) for moves in ("3 0 5 0", "4 0 6 0")]
        assert values["vector_env"].positions == expected


def test_a_pickled_opponent_keeps_its_clock():
    env = pickle.loads((FIXTURES / "opponent-2.pickle").read_bytes())
    assert env.position == Connect4().after_moves("3 0")
    assert 599 < env._opponent._guests[0].session.clocks[1] < 600
    env.step(4)
    assert env.position == Connect4().after_moves("3 0 4 0")


def test_a_pickled_agent_from_a_file_opens(tmp_path, in_an_empty_folder):
    write(tmp_path, released.FILES)
    data = b"cfunctools\npartial\n(clinkstone._bots\nload_bot_file\nVeli.py\nI01\ntR(tR."
    assert pickle.loads(data)(Connect4()) == 0


def test_public_classes_pickle_under_their_public_names():
    classes = [getattr(linkstone, name) for name in linkstone.__all__]
    stored = [
        k for k in classes if isinstance(k, type) and k.__name__ not in ("GameState", "State")
    ]
    assert {kind.__module__ for kind in stored} == {"linkstone"}


@pytest.mark.parametrize("kind", ["files", "functions"])
def test_a_log_resumes_with_no_game_replayed(kind, tmp_path):
    if kind == "functions" and not released.HAS_SAME_BYTECODE:
        pytest.skip("the sample was written by Python 3.11, and a digest hashes bytecode")
    log = (FIXTURES / f"games-v1-{kind}.jsonl").read_bytes()
    write(tmp_path, {**released.FILES, "out/games.jsonl": log})
    bots = released.entrants(tmp_path) if kind == "files" else released.functions()
    results = tournament(Connect4(), bots, games=1, seconds=5, out=tmp_path / "out")
    assert (tmp_path / "out" / "games.jsonl").read_bytes() == log
    assert len(results.records) == len(log.splitlines())


def test_seeded_matches_give_the_same_games():
    assert released.seeded_games() == json.loads((FIXTURES / "seeded-games-1.json").read_bytes())
