"""`compare`, its statistics, its words and its command."""

import math
import pickle
import random
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from linkstone import AlphaBetaBot, Connect4, GameBoard, HexState, compare, load_all, show, solve
from linkstone._cli import app
from linkstone._records.sequential import PairTest
from python_games import Nim, first, last
from typer.testing import CliRunner

WIDE = {"bounds": (0, 100), "workers": 1}


def run(bounds, elo, draws, rng):
    score = 1 / (1 + 10 ** (-elo / 400))
    weights = [1 - score - draws / 2, draws, score - draws / 2]
    test = PairTest(bounds)
    while not test.verdict():
        test.add(sum(rng.choices([0, 1, 2], weights, k=2)))
    return test


def check_error_rate(bounds, elo, draws, runs, most):
    rng = random.Random(0)
    tests = [run(bounds, elo, draws, rng) for _ in range(runs)]
    right = "better" if elo == bounds[1] else "not better"
    assert sum(test.verdict() not in (right, "undecided") for test in tests) <= most * runs
    assert sum(test.verdict() == right for test in tests) >= 0.85 * runs
    intervals = [test.interval() for test in tests]
    assert sum(low < elo < high for low, high in intervals) >= 0.95 * runs


@pytest.mark.parametrize(("elo", "draws"), [(0, 0), (120, 0.4)])
def test_the_verdict_is_seldom_wrong(elo, draws):
    check_error_rate((0, 120), elo, draws, 100, 0.1)


@pytest.mark.slow
@pytest.mark.parametrize("draws", [0, 0.8])
@pytest.mark.parametrize("elo", [0, 50])
def test_the_error_rates_hold_in_2000_runs(elo, draws):
    check_error_rate((0, 50), elo, draws, 2000, 0.065)


def test_with_two_scores_the_evidence_is_walds_ratio():
    test = PairTest((0, 50))
    test.counts = [40, 0, 0, 0, 60]
    chance = 1 / (1 + 10 ** (-50 / 400))
    ratio = 60 * math.log(chance / 0.5) + 40 * math.log((1 - chance) / 0.5)
    assert test.evidence() == pytest.approx(ratio / math.log(19))


def test_the_interval_is_wider_than_a_fixed_one_but_not_twice():
    test = PairTest((0, 20))
    test.counts = [250, 0, 500, 0, 250]
    low, high = test.interval()
    fixed = 1.96 * math.sqrt(0.125 / 1000) * 1600 / math.log(10)
    assert fixed < high < 2 * fixed
    assert low == pytest.approx(-high)


def test_a_stronger_bot_is_better_and_a_weaker_one_is_not():
    better = compare(Connect4(), AlphaBetaBot(4), "easy", **WIDE)
    assert (better.verdict, better.low < better.elo < better.high) == ("better", True)
    assert str(better).startswith("AlphaBetaBot(depth=4) is better than easy.")
    records = better.results.records
    assert len(records) < 200
    for one, other in zip(records[::2], records[1::2], strict=True):
        opening = one.moves[: one.info["opening_plies"]]
        assert (other.moves[: len(opening)], other.players) == (opening, one.players[::-1])
        assert solve(Connect4().after_moves(opening)).won_by is None
    worse = compare(Connect4(), "random", AlphaBetaBot(4), **WIDE)
    assert (worse.verdict, worse.elo < 0) == ("not better", True)


@pytest.mark.parametrize("bounds", [(0, 20), (-20, 0), (-10, 10)])
def test_identical_bots_are_undecided_and_soon(bounds):
    same = compare(Connect4(), first, first, bounds=bounds, games=2000, workers=1)
    assert (same.verdict, same.elo) == ("undecided", 0)
    assert len(same.results.records) <= 1000
    assert "first (new)" in str(same)
    assert "ended level" in str(same)


def test_running_out_of_games_or_openings_is_undecided():
    short = compare(Connect4(), "easy", "random", games=7, workers=1)
    assert (short.verdict, len(short.results.records)) == ("undecided", 6)
    assert "allow more" in str(short)
    for start in Nim(9), HexState(1):
        spent = compare(start, "easy", "random", workers=1)
        assert spent.verdict == "undecided"
        assert "no more balanced openings" in str(spent)
        ElementTree.fromstring(show(spent).svg)


@pytest.mark.needs_processes("for workers")
def test_the_answer_follows_from_the_seed_whatever_the_workers():
    def once(seed, workers):
        return compare(
            Connect4(), "easy", last, bounds=(0, 50), games=400, seed=seed, workers=workers
        )

    assert once(1, 1) == once(1, 3) != once(2, 1)


def test_a_bot_that_cannot_travel_plays_here():
    lock, asked = threading.Lock(), []

    def locked(state):
        with lock:
            asked.append(state)
            return state.legal_moves()[0]

    compare(Connect4(), locked, "random", games=2)
    assert asked


def test_a_comparison_pickles_and_draws_names_as_text():
    def bot(state):
        return state.legal_moves()[0]

    bot.name = "<b>&\x1b"
    comparison = compare(Connect4(), "easy", bot, games=100, **WIDE)
    assert pickle.loads(pickle.dumps(comparison)) == comparison
    assert "\x1b" not in str(comparison)
    words = "".join(ElementTree.fromstring(comparison._repr_svg_()).itertext())
    assert "easy is better than <b>&" in words


def test_the_first_format_of_its_pickle_opens():
    stored = pickle.loads((Path(__file__).parents[1] / "fixtures/comparison-1.pickle").read_bytes())
    assert (stored.verdict, stored.results.standings[0].name) == ("better", "medium")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        *(
            ({"bounds": bad}, ValueError)
            for bad in [(20, 0), (5, 5), (0,), (0, 1, 2), (0, math.nan)]
        ),
        *(({"bounds": bad}, TypeError) for bad in [20, "0 20", (False, True)]),
        ({"games": 1}, ValueError),
        ({"workers": 0}, ValueError),
    ],
)
def test_bad_settings_are_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        compare(Connect4(), first, last, **options)


def test_it_needs_a_game_for_two():
    with pytest.raises(ValueError, match="2 players, not 3"):
        compare(GameBoard(tokens="XOY"), first, last)


def command(*arguments):
    return CliRunner().invoke(app, ["compare", *map(str, arguments), "--games", "100"])


def test_the_command_prints_the_verdict_and_saves_the_games(tmp_path):
    out = tmp_path / "games.jsonl"
    result = command("medium", "random", "--bounds", -50, 100, "--workers", 1, "--out", out)
    assert result.exit_code == 0
    assert result.stdout.startswith("medium is better than random, or less than 50 Elo worse.")
    assert f"In {len(load_all(out))} games" in result.stdout


@pytest.mark.needs_processes("for workers")
@pytest.mark.parametrize("workers", [1, 2])
def test_the_command_shows_the_line_where_a_bot_failed(tmp_path, workers):
    (tmp_path / "mine.py").write_text("def bot(state):\n    return 1 // 0\n")
    result = command(tmp_path / "mine.py", "easy", "--workers", workers)
    assert result.exit_code == 1
    assert 'mine.py", line 2' in result.stderr
    assert "Bot 'mine'" in result.stderr


@pytest.mark.parametrize(
    "arguments", [["hardd"], ["easy", "--bounds", 9, 1], ["easy", "--out", "games.sgf"]]
)
def test_bad_usage_is_refused_before_any_game(arguments):
    result = command("easy", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")


def test_ctrl_c_before_any_game_keeps_the_file(tmp_path):
    bot, out = tmp_path / "stopped.py", tmp_path / "games.jsonl"
    bot.write_text("def bot(state): raise KeyboardInterrupt")
    out.write_text("earlier games")
    arguments = ["compare", str(bot), "random", "--workers", "1", "--out", str(out)]
    assert "Stopped by Ctrl-C" in CliRunner().invoke(app, arguments).output
    assert out.read_text() == "earlier games"
