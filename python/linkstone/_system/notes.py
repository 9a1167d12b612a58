"""Telling users where their own code failed, without hiding its exception."""

from __future__ import annotations

import os
from types import TracebackType

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep


def add_note(error: BaseException, note: str) -> None:
    """Add lines to the error's message. It keeps its type and its traceback."""
    args = error.args
    if all(isinstance(arg, str) for arg in args) and len(args) <= 1:
        error.args = ("\n".join([*args, note]),)
        if note in str(error):
            return
        error.args = args
    # Its message is made of more than its argument, as a KeyError's is.
    vars(error).setdefault("__notes__", []).append(note)


def users_traceback(error: BaseException) -> TracebackType | None:
    """Return the error's traceback from the first frame that is not linkstone's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
        frames = frames.tb_next
    return frames
