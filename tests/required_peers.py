"""With `REQUIRE_PEERS=1`, as in `.ci/run`, a skip is a failure. `conftest.py` loads this plugin.

It lists the skips that are allowed and not the peers, so that a new peer is required at once.
"""

import os

import pytest
from platform_skips import MARKERS

NO_SHARED_DATA = "the public test files are not in ../shared/data"

# How the reasons begin that no installing can remove.
ALLOWED = (
    NO_SHARED_DATA,
    *(reason for _, reason in MARKERS.values()),
    "only Linux's root can",
    "the sample was written by Python",
    "the linkstone on this machine",  # Is not built for the machines of Kaggle.
)


def fail_if_skipped(report):
    if os.environ.get("REQUIRE_PEERS") == "1" and report.skipped:
        if hasattr(report, "wasxfail"):
            return report
        reason = report.longrepr[-1].removeprefix("Skipped: ")
        if not reason.startswith(ALLOWED):
            report.outcome, report.longrepr = "failed", f"REQUIRE_PEERS forbids this skip: {reason}"
    return report


# Both come first so that they end last, and see the skips that other plugins make.
@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))
