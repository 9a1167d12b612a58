"""The findings as text, for the terminal and `summary.txt`."""

from __future__ import annotations

from .._system.terminal import printable
from .findings import Findings


def summary(findings: Findings) -> str:
    """Return them in the order in which to act on them."""
    lines = [*findings.reading, findings.headline]
    for topic in findings.to_settle + findings.on_the_class + findings.to_upload + findings.notes:
        lines += ["", f"{topic.heading}:", *(f"  {finding}" for finding in topic.findings)]
    return "\n".join(map(printable, lines))
