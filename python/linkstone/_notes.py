"""Telling users where their own code failed, without hiding its exception."""

from __future__ import annotations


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
