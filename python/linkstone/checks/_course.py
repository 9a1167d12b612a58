"""The check that the course's notebooks call."""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from typing import Any

from .._errors import InputError, InputTypeError
from ._check import Check
from ._guard import require_function, seeded_and_silent


def check_exercise(name: str, answer: Callable[..., Any]) -> Check:
    """Test the answer to the exercise of that name in the course's notebooks.

    >>> from linkstone.checks import check_exercise
    >>> check_exercise("wins", lambda state: []).passed
    False
    """
    # The exercises need most of the package, and the other checks start quicker without them.
    from .._course.exercises import EXERCISES
    from .._course.exercises.answer import Answer, WrongAnswerError

    if not isinstance(name, str):
        raise InputTypeError(f"name must be text, such as 'wins', not {reprlib.repr(name)}")
    if name not in EXERCISES:
        raise InputError(f"there is no exercise {reprlib.repr(name)}: use {', '.join(EXERCISES)}")
    require_function("answer", answer)
    tried = Answer(name, answer)
    try:
        with seeded_and_silent():
            return Check(True, f"{tried.subject} {EXERCISES[name](tried)}.")
    except WrongAnswerError as wrong:
        return wrong.check
