"""Bots that are Python objects, packed for another process."""

from __future__ import annotations

import os
import sys

from .._submissions.files import SubmissionError
from .._system.by_value import dumps_by_value
from .._system.fingerprint import Fingerprint
from .jobs import Program


def pack_callable(bot: object) -> Program:
    """Return a function or object as a program, with the state that it has now."""
    fingerprint = Fingerprint()
    try:
        digest = fingerprint.of(bot).hex()[:16]
        pickled = dumps_by_value(bot, fingerprint.modules)
    except Exception as error:
        raise SubmissionError(
            f"it cannot be sent to a process of its own ({type(error).__name__}: {error}): "
            "put it in a file"
        ) from None
    import_path = tuple(map(os.path.abspath, sys.path))
    return Program(digest, pickled=pickled, import_path=import_path, is_trusted=True)
