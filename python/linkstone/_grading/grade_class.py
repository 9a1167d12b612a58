"""Marking a whole class, into a folder of sheets and pages."""

from __future__ import annotations

import dataclasses
import json
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path

from .._arena.pool import open_runner
from .._classroom.download import read_class
from .._classroom.layouts import LAYOUTS
from .._classroom.returning import return_addresses
from .._classroom.roster import Roster
from .._errors import InputError
from .._system.terminal import tell
from .deciding import attach_decisions, without_effect
from .decisions import begin_decisions
from .exam import Exam, Script
from .feedback import page_of
from .feedback_zip import draft_feedback_zip
from .findings import findings_of
from .losses import review_losses
from .marks import gradescope_results
from .marks_folder import (
    FEEDBACK_ZIP,
    MARKS,
    OVERVIEW,
    RESULTS,
    SUMMARY,
    UPLOAD,
    MarksFolder,
    page_name,
)
from .options import ClassOptions
from .overview import overview
from .papers import MarkedClass, Paper, papers_of
from .settings import Settings
from .sitting import sit
from .store import FILE_NAME as OUTCOMES
from .store import Store, open_store
from .summary import summary
from .uploading import draft_upload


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
        papers, folder = papers_of(exam, found, roster), MarksFolder(out)
        addresses = return_addresses(found, options.roster)
        absent = attach_decisions(exam, papers, roster, folder)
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
            unentered, uploading = draft_upload(
                folder, roster, papers, absent, exam.points, options.overwrite
            )
            reading = [*found.account(), *exam.introduction.splitlines(), *settings.account()]
            marked = MarkedClass(
                exam=exam,
                download=found,
                papers=papers,
                reading=[*reading, *filter(None, [arena.confinement.line])],
                earlier=folder.earlier,
                gifts=gifts,
                deciding=list(without_effect(out, papers, absent, roster, options.late_penalty)),
                unentered=unentered,
                uploading=uploading,
                returning=draft_feedback_zip(folder, found.layout, addresses, papers),
            )
            findings = findings_of(marked)
            text = summary(findings)
            folder.draft(SUMMARY, text + "\n")
            folder.draft(OVERVIEW, overview(marked, findings))
            folder.publish(papers, [section.name for section in exam.sections])
    return text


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
        page = page_of(exam, paper, results, judgements, grade, store)
        folder.draft(page_name(paper), page)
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
    if path.resolve() == out.resolve() / FEEDBACK_ZIP:
        raise InputError(f"{path} would be overwritten: move the class out of {out}")
    if out.resolve() == path.resolve():
        raise InputError(f"{out} is the class itself: choose another folder for --out")


def _require_same_settings(exam: Exam, scripts: Sequence[Script], store: Store, out: Path) -> None:
    if not any(exam.has_old_outcome(script, store) for script in scripts):
        raise InputError(
            f"{out} has marks but does not say how they were made, and none of its games fits "
            "these options: give the --seed, rubric and other options of its first run. To mark "
            f"afresh, move {out / OUTCOMES} elsewhere"
        )
