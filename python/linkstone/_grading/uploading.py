"""`upload.csv`: the marks that are settled, entered in the teacher's roster."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._classroom.roster import Roster
from . import adjusting
from .decisions import Decision
from .marks_folder import UPLOAD, MarksFolder
from .papers import Paper


def draft_upload(
    folder: MarksFolder,
    roster: Roster | None,
    papers: Sequence[Paper],
    absent: Mapping[str, list[Decision]],
    points: float,
    overwrite: bool,
) -> tuple[list[str], list[str]]:
    """Fill in the roster. Return its notes on absent students' marks, and its other remarks."""
    earlier = folder.path / UPLOAD
    if roster is None:
        removed = (
            f"{UPLOAD} had an earlier run's marks, and is removed: give --roster for a new one."
        )
        return [], [removed] * earlier.exists()
    memory = folder.roster_memory
    if memory is None:
        memory = roster.memory_of(earlier, folder.earlier)
    decided = (paper for paper in papers if not paper.undecided)
    scores = {paper.id: None if paper.is_excused else paper.score for paper in decided}
    for id, decisions in absent.items():
        if id in roster.names and adjusting.settles_all(decisions):
            scores[id] = adjusting.score_without_work(decisions)
    upload = roster.upload(scores, points, memory, overwrite=overwrite)
    folder.draft(UPLOAD, upload.content)
    folder.roster_memory = upload.memory
    for paper in papers:
        paper.roster_note = upload.notes.get(paper.id, "")
    others = [f"{roster.names[id]}: {upload.notes[id]}" for id in absent if id in upload.notes]
    return others, upload.remarks
