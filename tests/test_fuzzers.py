"""Each fuzzer in fuzz/, for a few seeded inputs and without Atheris."""

import importlib
import random
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent))

from fuzz import TARGETS
from fuzz.choices import MAX_BYTES, Choices


@pytest.mark.parametrize("target", TARGETS)
def test_a_fuzzer_reaches_both_outcomes_and_finds_nothing(target):
    check, rng = importlib.import_module(f"fuzz.{target}").check, random.Random(0)
    assert {check(Choices(rng.randbytes(MAX_BYTES))) for _ in range(300)} == {True, False}
