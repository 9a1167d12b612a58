"""Each exercise of the course accepts right answers in any style, and explains wrong ones."""

import pickle
import re
import sys

import pytest
from course_answers import OTHER_STYLES, SLIPS
from course_helpers import definitions, verdict
from linkstone import Connect4, solve
from linkstone._course.exercises import EXERCISES, positions, time_and_memory
from linkstone.checks import check_exercise

WITHOUT_A_POSITION = {"bound"}


def edited(name, edits):
    source = definitions(True)[name][0]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def each(answers):
    return [
        pytest.param(name, answer, id=f"{name}-{number}")
        for name in answers
        for number, answer in enumerate(answers[name])
    ]


def assert_explained(name, check, words):
    assert not check.passed
    assert words in check.message
    line, *picture = str(check).splitlines()
    assert line == f"✗ {check.message}"
    assert len(line) < 300
    assert bool(picture) == ("<img" in check._repr_html_()) == (name not in WITHOUT_A_POSITION)


def test_every_exercise_has_its_answers():
    assert list(EXERCISES) == list(definitions(True)) == list(OTHER_STYLES) == list(SLIPS)
    assert min(map(len, SLIPS.values())) >= 3


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes(name):
    check = verdict(name)
    assert check, check.message


@pytest.mark.parametrize(("name", "answer"), each(OTHER_STYLES))
def test_another_style_passes(name, answer):
    check = verdict(name, answer)
    assert check, check.message


@pytest.mark.parametrize(("name", "slip"), each(SLIPS))
def test_a_slip_gets_one_line_and_a_picture(name, slip):
    words, *edits = slip
    assert_explained(name, verdict(name, edited(name, edits)), words)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_blank_is_not_written_yet(name):
    assert re.fullmatch(r"✗ Your \w+\(\) is not written yet\.", str(verdict(name, solutions=False)))


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pass", "returned None (is a `return` missing?)"),
        ("return 'three'", "returned 'three'"),
        ("return [[]][1]", "raised IndexError (list index out of range) at line"),
        ("raise SystemExit", "raised SystemExit"),
    ],
)
def test_nothing_and_errors_get_one_line(name, body, words):
    blank = definitions(False)[name][0].replace("raise NotImplementedError", body)
    assert_explained(name, verdict(name, blank), words)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("def wins(state):\n  while True: pass", "does not finish"),
        ("def wins(state): return wins(state)", "calls itself without end"),
        ("def wins(state): return (1 / 0 for _ in 'x')", "raised ZeroDivisionError"),
        ("def wins(state): return range(10**12)", "but player 1 has no winning move"),
        ("def wins(state): return [False] * 7", "its list holds False"),
    ],
)
def test_odd_answers_get_one_line(answer, words):
    assert_explained("wins", verdict("wins", answer), words)


def test_a_wrong_signature_and_an_unwritten_helper_are_named():
    assert "must take (state)" in verdict("wins", "def wins(state, player): ...").message
    unwritten = "def wins(state): raise NotImplementedError"
    assert verdict("safe_moves", unwritten).message == "Your wins() is not written yet."


def test_the_board_of_a_failure_shows_why_and_survives_pickle():
    check = check_exercise("wins", lambda state: [])
    state = next(state for state in positions.open_positions() if positions.wins_at_once(state))
    assert str(check).endswith(f"\n\n{state}")
    assert ">wins<" in check._repr_svg_()
    copy = pickle.loads(pickle.dumps(check))
    assert (copy, str(copy), copy._repr_html_()) == (check, str(check), check._repr_html_())


def test_a_pass_and_a_failure_differ_in_colour():
    passed, failed = (verdict("bound", solutions=done)._repr_html_() for done in (True, False))
    assert re.findall("background-color:(#\\w+)", passed + failed) == ["#d9f5e4", "#fde3e4"]


def test_the_checks_need_no_numpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    monkeypatch.delitem(sys.modules, "numpy.random", raising=False)
    assert verdict("careful")
    assert verdict("flat")


def test_bad_arguments_are_the_callers_error():
    with pytest.raises(ValueError, match="no exercise 'win': use wins, safe_moves"):
        check_exercise("win", len)
    with pytest.raises(TypeError, match="name must be text"):
        check_exercise(len, "wins")
    with pytest.raises(TypeError, match="answer must be a function, not 3"):
        check_exercise("wins", 3)


def test_the_positions_are_what_the_checks_take_them_for():
    final = positions.drawn_game()[-1]
    assert (final.ply, final.won_by) == (42, None)
    crowded = [Connect4().after_moves(moves) for moves in time_and_memory._CROWDED]
    assert not set(crowded[0].legal_moves()) & set(crowded[1].legal_moves())
    assert {Connect4().after_moves(moves).to_move for moves in time_and_memory._THREATS} == {1, 2}
    # A search of any greater depth must still find a defence worth playing.
    assert all(solve(Connect4().after_moves(m)).score >= 0 for m in time_and_memory._THREATS)
