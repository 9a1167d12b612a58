"""Taking text out of a reply, which comes from the same process as a student's code."""

from __future__ import annotations

_MAX_LENGTH = 300
_MAX_TEXTS = 20


def text_in(value: object, length: int = _MAX_LENGTH) -> str:
    """Return a string or a whole number as short, valid text, and anything else as none."""
    text = str(value) if isinstance(value, str | int) else ""
    return text[:length].encode(errors="backslashreplace").decode()


def texts_in(value: object) -> list[str]:
    """Return the first few texts of a list."""
    return list(map(text_in, value[:_MAX_TEXTS])) if isinstance(value, list) else []
