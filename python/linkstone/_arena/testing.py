"""A job of a teacher's pytest file, as its host sees it. Its process is `pytest_player`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager

from .._bots.faults import BotError
from .._submissions.replies import text_in
from .jobs import TestResult
from .process_seat import ProcessSeat

MAIN_MODULE = "submission"  # What a test calls the student's main file, whatever its name.
MAX_TESTS = 1000
MAX_DETAILS_LENGTH = 1500


def run_tests(
    start: Callable[[], AbstractContextManager[ProcessSeat]], seconds: float
) -> list[TestResult]:
    """Run each test within `seconds`. One that costs its process fails, and a new process goes on.

    A `BotError` means that the tests cannot be collected, or that the code did what is forbidden.
    """
    results: list[TestResult] = []
    count = None
    while count is None or len(results) < count:
        with start() as process:
            if count is None:
                count = process.request({"count": True}, seconds).get("count")
                if type(count) is not int or not 0 <= count <= MAX_TESTS:
                    raise BotError("load", f"gave more than {MAX_TESTS:,} tests")
            for number in range(len(results), count):
                name = f"Test {number + 1}"
                try:
                    name = text_in(process.request({"name": number}, seconds).get("name"))
                    reply = process.request({"run": number}, seconds)
                except BotError as error:
                    if error.kind == "forbidden":
                        raise
                    results.append(_result(name, False, error.message, error.traceback))
                    break
                message = process.explained(text_in(reply.get("message")))
                details = text_in(reply.get("details"), MAX_DETAILS_LENGTH)
                results.append(_result(name, reply.get("passed") is True, message, details))
    return results


def _result(name: str, passed: bool, message: str, details: str) -> TestResult:
    return TestResult(name=name, passed=passed, message=message, details=details)
