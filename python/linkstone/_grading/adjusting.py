"""Applying the teacher's decisions and the penalty for late work to a student's marks."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from .decisions import EXCUSED, LATE, ON_TIME, Decision
from .marks import Grade
from .sections.base import Judgement, Section


def is_late(by_download: bool | None, decisions: Sequence[Decision]) -> bool | None:
    """Tell whether work counts as late, or return `None` if nothing says."""
    statuses = {decision.status for decision in decisions}
    return LATE in statuses if statuses & {LATE, ON_TIME} else by_download


def is_excused(decisions: Sequence[Decision]) -> bool:
    """Tell whether the teacher has let a student off the assignment."""
    return any(decision.status == EXCUSED for decision in decisions)


def decided_parts(
    sections: Sequence[Section], judgements: Sequence[Judgement], decisions: Sequence[Decision]
) -> list[Judgement]:
    """Return the judgements under the decisions on their parts. A change may pass the points."""
    parts = []
    for section, judgement in zip(sections, judgements, strict=True):
        own = [decision for decision in decisions if decision.part == section.name]
        if own and section.points:
            share = _decided(judgement.share * section.points, own) / section.points
            judgement = dataclasses.replace(judgement, share=share)
        if _has_score(own) or not section.points:
            judgement = dataclasses.replace(judgement, variance=0.0, undecided="", trouble="")
        parts.append(judgement)
    return parts


def decided_total(grade: Grade, penalty: float, decisions: Sequence[Decision]) -> Grade:
    """Take `penalty` per cent off a grade, and then apply the decisions on the total."""
    own, kept = _on_total(decisions), 1 - penalty / 100
    margin = 0.0 if _has_score(own) else round((grade.margin or 0.0) * kept, 2)
    score = round(_decided(grade.score * kept, own), 2)
    return dataclasses.replace(grade, score=score, margin=margin)


def settles_all(decisions: Sequence[Decision]) -> bool:
    """Tell whether the mark stands whatever its parts come to."""
    return _has_score(_on_total(decisions)) or is_excused(decisions)


def score_without_work(decisions: Sequence[Decision]) -> float | None:
    """Return the mark of a student who handed nothing in, or `None` if they are excused."""
    return None if is_excused(decisions) else _decided(0.0, _on_total(decisions))


def sentences(decisions: Sequence[Decision], penalty: float, before: float) -> list[str]:
    """Return what to tell a student whose parts come to `before`, in the order of applying."""
    late = (
        f"Late work loses {penalty:g}% of its mark, which is {before * penalty / 100:.4g} points."
    )
    on_parts = [_told(decision) for decision in decisions if decision.part]
    on_total = sorted(_on_total(decisions), key=lambda d: d.score is None)
    return [*on_parts, *[late] * bool(penalty), *map(_told, on_total)]


def _told(decision: Decision) -> str:
    what, deeds = decision.part or "your mark", []
    if decision.status:
        excuses = decision.status == EXCUSED
        deeds.append("excused you" if excuses else f"counts your work as {decision.status}")
    if decision.score is not None:
        deeds.append(f"set {what} to {decision.score:g}")
    if decision.change:
        points = f"{abs(decision.change):g} point{'s' * (abs(decision.change) != 1)}"
        deeds.append(
            f"added {points} to {what}" if decision.change > 0 else f"took {points} off {what}"
        )
    deed = " and ".join(deeds) or f"notes on {what}"
    return f"Your teacher {deed}: {decision.reason}" if decision.reason else f"Your teacher {deed}."


def _on_total(decisions: Sequence[Decision]) -> list[Decision]:
    return [decision for decision in decisions if not decision.part]


def _has_score(decisions: Sequence[Decision]) -> bool:
    return any(decision.score is not None for decision in decisions)


def _decided(score: float, decisions: Sequence[Decision]) -> float:
    score = next((each.score for each in decisions if each.score is not None), score)
    return max(0.0, score + sum(each.change for each in decisions))
