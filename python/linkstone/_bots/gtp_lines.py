"""The lines of a GTP stream, in either direction."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import IO

from .._system.terminal import printable

_MAX_LINE_BYTES = 10_000
_logger = logging.getLogger("linkstone.gtp")


def log_line(direction: str, line: str) -> None:
    """Show a line to whoever watches the protocol. The blank ones that end replies say nothing."""
    if line and _logger.isEnabledFor(logging.DEBUG):
        _logger.debug("%s: %s", printable(direction), printable(line))


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """Yield each line, stripped. Of one that is too long, the rest is passed over."""
    begins_line = True
    while piece := stream.readline(_MAX_LINE_BYTES):
        if begins_line:
            yield piece.decode("utf-8-sig", errors="replace").strip()
        begins_line = piece.endswith(b"\n")
