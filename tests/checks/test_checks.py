"""The checks, against a bank of right searches and one of wrong searches."""

import pickle
import random
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import right_searches as right
import wrong_searches as wrong
from linkstone import AlphaBetaBot, MctsBot, checks, show
from linkstone.checks._mcts import check_mcts_with_draws

FIXTURES = Path(__file__).parents[1] / "fixtures"
CHECKS = {
    "MINIMAX": checks.check_minimax,
    "ALPHA_BETA": checks.check_alpha_beta,
    "EXPECTIMAX": checks.check_expectimax,
    "MCTS": checks.check_mcts,
}
# These checks take about a second each, so the quick run has only one search of each sort.
QUICK = {
    "ALPHA_BETA": {
        *("fail-hard", "two functions that cut strictly", "negamax, best_first_made_twice"),
        *("a table", "aspiration", "no deep cuts", "a full window at the root"),
        *("cuts one move late", "cuts when nearly equal", "alpha and beta swapped"),
        *("a table of bounds as values", "deepening without pruning", "a bound for a tie"),
    },
    "MCTS": {"signs, by hand", "one point of view", "no exploration", "flat", "returns the node"},
}


def bank(module):
    return [
        pytest.param(
            check,
            entry,
            id=f"{kind.lower()}: {name}",
            marks=[pytest.mark.slow] * (kind in QUICK and name not in QUICK[kind]),
        )
        for kind, check in CHECKS.items()
        for name, entry in getattr(module, kind).items()
    ]


@pytest.mark.parametrize(("check", "search"), bank(right))
def test_a_right_search_passes(check, search):
    result = check(search)
    assert (result.passed, result.score) == (True, 1), result.message


@pytest.mark.parametrize(("check", "entry"), bank(wrong))
def test_a_wrong_search_fails_with_one_sentence_on_why(check, entry):
    search, words = entry
    result = check(search)
    assert not result
    misses_cuts = entry in map(wrong.ALPHA_BETA.get, wrong.MISSING_CUTS)
    assert result.score == 0.8 if misses_cuts else 0 <= result.score <= 0.5
    assert words in result.message
    assert "\n" not in result.message
    assert str(result).startswith(f"✗ {result.message}")
    ElementTree.fromstring(result._repr_svg_())


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("always maximises", 0),
        ("scores for player 1", 0.2),
        ("forgets draws", 0.4),
        ("returns the move", 0.5),
    ],
)
def test_a_wrong_search_earns_more_the_more_it_gets_right(name, score):
    assert checks.check_minimax(wrong.MINIMAX[name][0]).score == score


@pytest.mark.slow
def test_a_search_that_knows_no_draws_is_told_and_the_course_refuses_it():
    search = right.MCTS["for Hex, where a draw is no loss"]
    assert "goes wrong where a game can be drawn" in checks.check_mcts(search).message
    assert "a draw from a win" in check_mcts_with_draws(search).message


def test_a_stopped_search_still_cleans_up():
    lock, tracer = threading.Lock(), sys.gettrace()

    def search(state, depth, player, evaluate):
        with lock:
            while True:
                depth += 1

    assert "does not finish" in checks.check_minimax(search).message
    assert (lock.locked(), sys.gettrace(), sys.exc_info()[1]) == (False, tracer, None)


def test_a_search_that_does_not_cut_at_a_tie_passes_and_is_told():
    check = checks.check_alpha_beta(right.two_functions_that_cut_strictly)
    assert check
    assert check.message.endswith("made the cuts where α > β, though not where α = β.")
    assert checks.check_alpha_beta(right.alpha_beta).message.endswith("made every cut.")


@pytest.mark.slow
def test_our_own_monte_carlo_search_passes():
    assert checks.check_mcts(lambda state, simulations: MctsBot(simulations)(state))


@pytest.fixture(scope="module")
def missed_cut():
    return checks.check_alpha_beta(right.minimax)


def test_a_failure_shrinks_to_the_smallest_tree_and_marks_the_window(missed_cut, tmp_path):
    # One line sets α, one brings β below it, and one is searched in vain.
    rows = [row for row in str(missed_cut).splitlines() if "─ move" in row]
    assert len(rows) == 8
    assert [row for row in rows if "<-- here" in row and "α = 0.3  β = −0.2" in row]
    show(missed_cut).save(tmp_path / "tree.svg")
    assert {"α = 0.3", "β = −0.2"} < set(
        ElementTree.parse(tmp_path / "tree.svg").getroot().itertext()
    )


def test_a_check_pickles_with_its_tree(missed_cut):
    copy = pickle.loads(pickle.dumps(missed_cut))
    assert (copy, copy.score) == (missed_cut, 0.5)
    assert copy._repr_html_() == missed_cut._repr_html_()


def test_version_1_opens():
    check, trace = pickle.loads((FIXTURES / "checks-1.pickle").read_bytes())
    assert (check.score, check.message[:24]) == (0, "Your search never prunes")
    assert "α = 0.3" in check._repr_svg_()
    ours = AlphaBetaBot(2, evaluate=lambda state, player: 0).search(trace.state)
    assert (trace.value, trace.nodes) == (ours.value, ours.nodes)


def test_a_students_words_stay_text():
    def search(state, depth, player, evaluate):
        raise ValueError("<script>\x00\n&")

    result = checks.check_minimax(search)
    assert "<script>" in result.message
    assert "<script>" not in result._repr_html_()
    ElementTree.fromstring(result._repr_svg_())


def test_a_check_repeats_and_leaves_the_process_as_it_was(capsys):
    def noisy(state, depth, player, evaluate):
        print("thinking")
        return random.random() + np.random.random()

    def surroundings():
        return random.getstate(), np.random.get_state()[1].tolist(), sys.gettrace(), sys.stdout

    before, first = surroundings(), checks.check_minimax(noisy)
    assert surroundings() == before
    random.random(), np.random.random()
    assert checks.check_minimax(noisy) == first
    assert capsys.readouterr().out == ""


def test_no_key_recurs_between_calls():
    keys = []
    for _ in range(2):
        checks.check_minimax(lambda state, *rest: keys.append(state.key))
    assert len(set(keys)) == len(keys) > 2


def test_ctrl_c_stops_a_check():
    def interrupted(state, simulations):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        checks.check_mcts(interrupted)


@pytest.mark.parametrize("check", CHECKS.values())
def test_what_is_no_function_is_refused(check):
    with pytest.raises(TypeError, match="search must be a function, not 3"):
        check(3)
