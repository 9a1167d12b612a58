"""Marking a whole class, into a folder of sheets and pages."""

from __future__ import annotations

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path

from .._arena.pool import open_runner
from .._classroom.copies import find_copies, shape_of
from .._classroom.download import Class, read_class
from .._classroom.layouts import LAYOUTS
from .._classroom.roster import Roster
from .._errors import InputError
from .._submissions.files import listed
from .._system.terminal import printable, tell
from . import adjusting
from .decisions import FILE_NAME as DECISIONS
from .decisions import Decision, begin_decisions, misplaced_decisions, read_decisions
from .exam import Exam, Script
from .feedback import page_of, review_losses
from .marks import gradescope_results
from .marks_folder import MARKS, PAGES, RESULTS, SUMMARY, UPLOAD, MarksFolder
from .options import ClassOptions
from .papers import MarkedClass, Paper
from .settings import Settings
from .sitting import sit
from .store import FILE_NAME as OUTCOMES
from .store import Store, open_store
from .summary import summary


def grade_class(
    exam: Exam, path: Path, out: Path, settings: Settings, executor: Executor | None = None
) -> str:
    """Mark each student of a download, and return the summary. What `out` has is not run again."""
    _check_usage(path, out, options := settings.options())
    arena = exam.arena
    with closing(arena.store):
        whole, private = bool(arena.adapter), arena.confinement.private
        found = read_class(path, arena.store, options.layout, whole=whole, private=private)
        if not found.students:
            raise InputError("\n".join([f"there are no submissions in {path}", *found.account()]))
        authors = {student.id: student.authors for student in found.students}
        roster = (
            Roster(options.roster, authors, found.layout, options.column)
            if options.roster
            else None
        )
        papers, folder = _papers(exam, found, roster), MarksFolder(out)
        absent = _read_decisions(exam, papers, roster, folder)
        tell(f"Marking {len(found.students):,} from {LAYOUTS[found.layout]}.")
        with open_store(out, arena) as store:
            scripts = [paper.script for paper in papers]
            with open_runner(exam.workers, executor, arena.store) as run:
                arena.prove_sandbox(run, is_required=True)
                exam.prepare(scripts, run, store)
                if settings.is_unproven:
                    _require_same_settings(exam, scripts, store, out)
                settings.save()
                sit(exam, scripts, store, run)
            review_losses(exam, scripts, store)
            folder.begin()
            begin_decisions(out)
            gifts = _draft_papers(exam, papers, store, folder, options.late_penalty)
            uploading = _draft_upload(
                folder, roster, papers, absent, exam.points, options.overwrite
            )
            reading = [*found.account(), *exam.introduction.splitlines(), *settings.account()]
            reading += filter(None, [arena.confinement.line])
            deciding = [*misplaced_decisions(out), *_on_absent(absent, roster)]
            if options.late_penalty and all(paper.late is None for paper in papers):
                deciding.append(
                    f"Nothing says who was late, so nobody loses {options.late_penalty:g}%: give "
                    f"them the status late in {DECISIONS}."
                )
            marked = MarkedClass(
                exam, found, papers, reading, folder.earlier, gifts, deciding, uploading
            )
            text = "\n".join(map(printable, summary(marked)))
            folder.draft(SUMMARY, text + "\n")
            folder.publish(papers, [section.name for section in exam.sections])
    return text


def _read_decisions(
    exam: Exam, papers: Sequence[Paper], roster: Roster | None, folder: MarksFolder
) -> dict[str, list[Decision]]:
    """Give the papers their decisions, and return those on students who have no paper."""

    def is_absent(id: str) -> bool:
        return bool(roster and roster.admit_absent(id)) or folder.knows(id)

    parts = {section.name: round(section.points, 2) for section in exam.sections}
    decisions = read_decisions(folder.path, {paper.id for paper in papers}, is_absent, parts)
    for paper in papers:
        paper.decisions = decisions.pop(paper.id, [])
        paper.outdated = folder.outdated_decisions(paper)
    for id in decisions:
        folder.note_absent(id)
    return decisions


def _on_absent(absent: Mapping[str, list[Decision]], roster: Roster | None) -> Iterator[str]:
    for id, decisions in absent.items():
        name, rows = roster.names.get(id) if roster else None, [str(each.row) for each in decisions]
        if not name or not adjusting.settles_all(decisions):
            yield (
                f"{name or id} is not in this download, so row {listed(rows)} of {DECISIONS} has "
                "no effect. With --roster, such a student can be excused or given a total score."
            )


def _draft_papers(
    exam: Exam, papers: Sequence[Paper], store: Store, folder: MarksFolder, late_penalty: float
) -> dict[str, list[str]]:
    """Conclude each paper and write its files. Return the causes of each opponent's forfeits."""
    gifts = defaultdict(list)
    for paper in papers:
        results = exam.results(paper.script, store)
        grade, judgements = paper.conclude(exam, results, late_penalty)
        for opponent, cause in exam.forfeits_of_opponents(results):
            gifts[opponent].append(cause)
        told = dataclasses.replace(grade, feedback="\n".join([grade.feedback, *paper.adjustments]))
        text = json.dumps(gradescope_results(told), indent=2)
        folder.draft(f"{RESULTS}/{paper.id}.json", text + "\n")
        page = page_of(exam, paper, results, judgements, told, store)
        folder.draft(f"{PAGES}/{paper.id}.html", page)
    return gifts


def _check_usage(path: Path, out: Path, options: ClassOptions) -> None:
    roster = options.roster
    if not 0 <= options.late_penalty <= 100:
        raise InputError(f"late_penalty is a per cent from 0 to 100, not {options.late_penalty}")
    if 0 < options.late_penalty < 1:
        found = options.late_penalty
        raise InputError(
            f"late_penalty is a per cent, not a share: for {found:g}, write {100 * found:g}"
        )
    if roster is None and (options.column is not None or options.overwrite):
        flag = "--overwrite" if options.overwrite else "--column"
        raise InputError(f"{flag} is about the roster: give --roster too")
    if roster and roster.resolve() in (out.resolve() / MARKS, out.resolve() / UPLOAD):
        raise InputError(f"{roster} would be overwritten: move the roster out of {out}")
    if out.resolve() == path.resolve():
        raise InputError(f"{out} is the class itself: choose another folder for --out")


def _require_same_settings(exam: Exam, scripts: Sequence[Script], store: Store, out: Path) -> None:
    if not any(exam.has_old_outcome(script, store) for script in scripts):
        raise InputError(
            f"{out} has marks but does not say how they were made, and none of its games fits "
            "these options: give the --seed, rubric and other options of its first run. To mark "
            f"afresh, move {out / OUTCOMES} elsewhere"
        )


def _papers(exam: Exam, found: Class, roster: Roster | None) -> list[Paper]:
    scripts = exam.enter({student.id: student.submission for student in found.students})
    names, late = (roster.names, roster.late) if roster else ({}, {})
    papers = {
        student.id: Paper(
            student, script, names.get(student.id, student.name), late.get(student.id, student.late)
        )
        for student, script in zip(found.students, scripts, strict=True)
    }
    for group in find_copies({each.id: shape_of(each.submission) for each in found.students}):
        for id in group:
            papers[id].copies = group
    return list(papers.values())


def _draft_upload(
    folder: MarksFolder,
    roster: Roster | None,
    papers: Sequence[Paper],
    absent: Mapping[str, list[Decision]],
    points: float,
    overwrite: bool,
) -> list[str]:
    """Fill in the roster, and return what the teacher should know of it."""
    earlier = folder.path / UPLOAD
    if roster is None:
        removed = (
            f"{UPLOAD} had an earlier run's marks, and is removed: give --roster for a new one."
        )
        return [removed] * earlier.exists()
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
    return [*others, *upload.remarks]
