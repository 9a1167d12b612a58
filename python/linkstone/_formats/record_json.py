"""Our own format: a record as plain, versioned JSON data."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._errors import InputError, InputTypeError
from .._games import state_from_data, state_to_data
from .._games.description import json_field
from .._games.move_codes import decode_moves, encode_moves
from .._native import has_own_rules, require_own_rules
from .._records.record import Record

FORMAT = "linkstone-record"
VERSION = 1

_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def write(record: Record[Any]) -> bytes:
    """Return the file's content, with a line for each field."""
    lines = [f'  "{name}": {_dumps(value)}' for name, value in to_data(record).items()]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def write_line(record: Record[Any]) -> bytes:
    """Return the record as a line of a `.jsonl` file."""
    return _dumps(to_data(record), (",", ":")).encode() + b"\n"


def _dumps(value: object, separators: tuple[str, str] | None = None) -> str:
    try:
        return json.dumps(value, allow_nan=False, separators=separators)
    except (TypeError, ValueError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        raise kind(f"the record's info must be plain JSON data: {error}") from None


def parse(data: bytes) -> Any:
    """Return the JSON value in a file's content."""
    with _naming_the_place():
        return json.loads(data)


def parse_all(data: bytes) -> Iterator[tuple[int, Any]]:
    """Yield each JSON value in a file's content, after the number of its first line."""
    with _naming_the_place():
        text, decoder = data.decode(json.detect_encoding(data)), json.JSONDecoder()
        line, counted, end = 1, 0, 0
        while found := _NOT_SPACE.search(text, end):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            value, end = decoder.raw_decode(text, found.start())
            yield line, value


@contextmanager
def _naming_the_place() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InputError("the JSON is nested too deeply to be a record") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        found = error.doc[error.pos : error.pos + 20]
        raise InputError(
            f"not valid JSON at {found!r} ({place}): {error.msg.removesuffix(' at')}"
        ) from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def to_data(record: Record[Any], start_data: dict[str, Any] | None = None) -> dict[str, Any]:
    """Return the record as dicts, lists, strings and numbers.

    A game written in Python needs `start_data`, by which its reader will know the start.
    """
    start = record.start
    return {
        "format": FORMAT,
        "version": VERSION,
        "start": start_data or state_to_data(require_own_rules(start, "saving a record")),
        "players": list(record.players),
        "moves": encode_moves(start, record.moves),
        "won_by": record.won_by,
        "reason": record.reason,
        "info": record.info,
    }


def from_data(data: Any, start: Any = None) -> Record[Any]:
    """Invert `to_data`, from `start` if that is known. Every fault is an `InputError`."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'not a game record: it lacks "format": "{FORMAT}"')
    if (version := json_field(data, "version", int)) != VERSION:
        advice = ": upgrade linkstone" if version > VERSION else ""
        raise InputError(
            f"the record has version {version}, and this linkstone reads version {VERSION}{advice}"
        )
    try:
        if start is None:
            start = state_from_data(json_field(data, "start", dict))
        moves = json_field(data, "moves", list)
        return Record(
            start,
            moves if has_own_rules(start) else decode_moves(start, moves),
            json_field(data, "players", list),
            won_by=data.get("won_by"),
            reason=data.get("reason"),
            info=data.get("info"),
        )
    except (InputTypeError, UnicodeError) as error:  # JSON can spell half of a character.
        raise InputError(str(error)) from None
