"""No check of an exercise passes a small mutation of its solution, unless that is right too."""

import pytest
from course_helpers import definitions, verdict
from course_mutants import ALSO_RIGHT
from linkstone._course.exercises import EXERCISES, answer
from linkstone.checks import Check, _cases, _guard, _minimax
from mutations import mutants

MOST_LINES = 60_000
# The assignment's time is for `grade` to judge. Here it is up at once, on any machine.
NO_TIME = "import itertools; perf_counter = itertools.count().__next__\n"


@pytest.fixture(autouse=True)
def _quick_verdicts(monkeypatch):
    """Try fewer trees, which makes no check stricter. Explain nothing, and end loops early."""
    plain = _cases.open_cases()[::7]
    others = _cases.all_cases()[len(_cases.open_cases()) :: 5]
    monkeypatch.setattr(_minimax, "open_cases", lambda: plain)
    monkeypatch.setattr(_minimax, "all_cases", lambda: plain + others)
    monkeypatch.setattr(_minimax, "large_cases", list)
    monkeypatch.setattr(_minimax, "_smallest", lambda trial, shows_it: trial)
    monkeypatch.setattr(_minimax, "explain_answer", lambda trial: Check(False, trial.fault))

    def call(*arguments, lines, subject):
        return _guard.call(*arguments, lines=MOST_LINES, subject=subject)

    monkeypatch.setattr(answer, "call", call)


@pytest.mark.parametrize("name", EXERCISES)
def test_every_wrong_mutant_fails(name):
    solution = definitions(True)[name][0]
    changed = list(mutants(solution))
    right = {line for lines in ALSO_RIGHT.get(name, {}).values() for line in lines}
    assert right <= {line for line, _ in changed}
    wrong = [(line, source) for line, source in changed if line not in right]
    assert len(wrong) >= 5
    if name != "simulate":  # That takes seconds, and each call is far within the lines.
        assert verdict(name, NO_TIME + solution)
    assert [line for line, source in wrong if verdict(name, NO_TIME + source)] == []
