"""What a teacher should know of a marked class. The summary and the overview both show this."""

from __future__ import annotations

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .._arena.sandbox.policy import ADVICE, REFUSAL
from .._bots.faults import CAUSES
from .._system.terminal import counted
from .board_keepers import board_keepers_advice
from .decisions import FILE_NAME as DECISIONS
from .exam import Exam
from .marks_folder import FEEDBACK_ZIP
from .papers import MarkedClass, Paper

_NOTES_SHOWN = 3  # For each student. Their page has them all.

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Finding:
    """A sentence: the words `before`, the names of some students, and the words `after`."""

    before: str
    papers: Sequence[Paper] = ()
    after: str = ""
    part: str | None = None  # The one in which each of them needs a score.

    def __str__(self) -> str:
        return self.before + "; ".join(paper.name for paper in self.papers) + self.after


@dataclass(frozen=True)
class Topic:
    """Findings of one kind."""

    heading: str
    findings: list[Finding]


@dataclass(frozen=True)
class Findings:
    """All of them. No topic is empty."""

    reading: list[str]
    headline: str
    to_settle: list[Topic]
    on_the_class: list[Topic]
    to_upload: list[Topic]
    notes: list[Topic]


_Lines = Mapping[str, Iterable[Finding | str]]  # By their heading.


def findings_of(marked: MarkedClass) -> Findings:
    """Go through the papers."""
    exam, papers = marked.exam, marked.papers
    noted = (Finding("", [each], f": {each.roster_note}") for each in papers if each.roster_note)
    to_settle: _Lines = {
        f"What needs a decision, in {DECISIONS}": [*_decisions(papers), *marked.deciding],
        "Marks to check in the roster": [*noted, *marked.unentered],
        "Marks that were lost to a fault": _faults(exam, papers, marked.gifts),
    }
    on_the_class: _Lines = {
        "Forfeits by cause": _forfeits(papers),
        "Copies, the same but for names, comments and layout": _copies(papers),
        "Conduct": _conduct(exam, papers),
        "Since the last run": _changes(papers, marked.earlier),
    }
    to_upload: _Lines = {
        "The roster": marked.uploading,
        "Handing the pages back": [*marked.returning, *_unreturned(papers)],
    }
    notes: _Lines = {"What linkstone chose or noted": _choices(papers)}
    groups = map(_topics, (to_settle, on_the_class, to_upload, notes))
    return Findings(marked.reading, _headline(exam, papers), *groups)


def _topics(lines: _Lines) -> list[Topic]:
    topics = (
        Topic(heading, [Finding(each) if isinstance(each, str) else each for each in found])
        for heading, found in lines.items()
    )
    return [topic for topic in topics if topic.findings]


def _headline(exam: Exam, papers: Sequence[Paper]) -> str:
    sentences = [f"Marked {counted(len(papers), 'submission')}."]
    if scores := [paper.score for paper in papers if not paper.is_excused]:
        sentences.append(
            f"Out of {exam.points:g} points, the lowest has {min(scores):g}, the median is "
            f"{round(statistics.median(scores), 2):g}, and the highest has {max(scores):g}."
        )
    if excused := len(papers) - len(scores):
        sentences.append(f"That leaves out {counted(excused, 'excused student')}.")
    if waiting := sum(bool(paper.undecided) for paper in papers):
        sentences.append(
            f"{counted(waiting, 'mark')} {'are' if waiting > 1 else 'is'} provisional."
        )
    return " ".join(sentences)


def _grouped(
    papers: Sequence[Paper], keys: Callable[[Paper], Iterable[Key]]
) -> list[tuple[Key, list[Paper]]]:
    """Return each key with the papers that have it, the commonest first."""
    groups = defaultdict(list)
    for paper in papers:
        for key in keys(paper):
            groups[key].append(paper)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), str(group[0])))


def _decisions(papers: Sequence[Paper]) -> Iterator[Finding]:
    for (part, why), group in _grouped(papers, lambda paper: paper.undecided.items()):
        words = f"{part} needs a score, because {why}. Until then, the roster gets no mark for: "
        yield Finding(words, group, part=part)
    for part, group in _grouped(papers, lambda paper: paper.passed_over):
        words = f"{part} has no score, but a row with no part sets the whole mark of: "
        yield Finding(words, group, ". If it was meant for that part, name the part in it.")
    for paper in papers:
        for decision in paper.outdated:
            words = (
                f"'s work has changed since row {decision.row}, which still counts. "
                "Delete that row, or edit its reason to confirm it."
            )
            yield Finding("", [paper], words)


def _faults(
    exam: Exam, papers: Sequence[Paper], gifts: Mapping[str, list[str]]
) -> Iterator[Finding | str]:
    classmates = {paper.id for paper in papers}
    for module, group in _grouped(papers, lambda paper: paper.missing):
        advice = "If it is a package that you allow, install it and mark again"
        if module in classmates:
            advice = "That is another student's work, which these import"
        yield Finding(f"There is no module {module}. {advice}: ", group)
    for problem, group in _grouped([p for p in papers if p.problem], lambda paper: [paper.problem]):
        yield Finding("", group, f" cannot load: {problem}")
    losers = [p for p in papers if 2 * p.forfeits.total() > p.tasks and p.main_cause != p.problem]
    for cause, group in _grouped(losers, lambda paper: [paper.main_cause]):
        yield Finding("", group, f" forfeited most or all of the work: the bot {cause}")
    loading = [paper for paper in papers if not paper.problem]
    for (part, why), group in _grouped(loading, lambda paper: paper.troubles.items()):
        yield Finding("", group, f" scored 0 in {part}, because {why.removesuffix('.')}.")
    yield from board_keepers_advice([paper.script for paper in papers])
    if any(REFUSAL in paper.main_cause + paper.problem for paper in papers):
        yield ADVICE
    if any("NumPy 2" in paper.main_cause + paper.problem for paper in papers):
        yield 'For code that was written for NumPy 1, pip install "numpy<2" and mark again.'
    for place, group in _grouped(papers, lambda paper: paper.adapter_faults):
        yield Finding(f"Your adapter raised {place}, which counts as a forfeit by: ", group)
    if group := [paper for paper in papers if paper.is_cut_short]:
        yield Finding(f"The total time of {exam.total_seconds:g} s ran out for: ", group)
    for opponent, causes in gifts.items():
        yield (
            f"Your opponent {opponent} forfeited {len(causes):,} of its games, which count as the "
            f"students' wins. In one it {causes[0]}"
        )


def _forfeits(papers: Sequence[Paper]) -> Iterator[Finding]:
    counts = Counter(kind for paper in papers for kind, _ in paper.forfeits.elements())
    for kind, group in _grouped(papers, lambda paper: {each for each, _ in paper.forfeits}):
        cause, forfeits = CAUSES.get(kind, kind), counted(counts[kind], "forfeit")
        yield Finding(f"{cause[:1].upper()}{cause[1:]}, {forfeits}: ", group)


def _copies(papers: Sequence[Paper]) -> Iterator[Finding]:
    by_id = {paper.id: paper for paper in papers}
    for paper in papers:
        if paper.copies[:1] == [paper.id]:
            yield Finding("", [by_id[id] for id in paper.copies])


def _conduct(exam: Exam, papers: Sequence[Paper]) -> Iterator[Finding]:
    if late := [paper for paper in papers if paper.penalty]:
        yield Finding(f"Lost {late[0].penalty:g}% for late work: ", late)
    for word, group in _grouped(papers, lambda paper: paper.used):
        yield Finding(f"Used linkstone's {word}: ", group)
    for word, group in _grouped(papers, lambda paper: paper.student.submission.trial_uses):
        if word in exam.arena.limits.forbid:
            words = f"Used linkstone's {word} in a notebook's cells, as a trial match may: "
            yield Finding(words, group)


def _changes(
    papers: Sequence[Paper], earlier: Mapping[str, tuple[str, float]]
) -> Iterator[Finding | str]:
    if earlier and (new := [paper for paper in papers if paper.id not in earlier]):
        yield Finding("New: ", new)
    present = {paper.id for paper in papers}
    if gone := [
        f"{name} ({score:g})" for id, (name, score) in earlier.items() if id not in present
    ]:
        yield (
            "Not in this download, so their rows and pages are removed until you mark one that has "
            f"them: {'; '.join(gone)}"
        )
    changed = [p for p in papers if p.id in earlier and earlier[p.id][1] != p.score]
    for paper in sorted(changed, key=lambda p: p.score - earlier[p.id][1]):  # The worst fall first.
        now = "is excused" if paper.is_excused else f"now has {paper.score:g}"
        yield Finding("", [paper], f" had {earlier[paper.id][1]:g}, and {now}.")


def _unreturned(papers: Sequence[Paper]) -> Iterator[Finding]:
    left_out = [paper for paper in papers if paper.unreturned]
    for why, group in _grouped(left_out, lambda paper: [paper.unreturned]):
        yield Finding(f"Left out of {FEEDBACK_ZIP}, because {why}: ", group)


def _choices(papers: Sequence[Paper]) -> Iterator[Finding]:
    for module, group in _grouped(papers, lambda paper: paper.student.submission.missing):
        words = (
            f"Notebooks ran without the module {module}. If their bots are built or trained with "
            "it, install it and mark again: "
        )
        yield Finding(words, group)
    for paper in papers:
        submission = paper.student.submission
        sentences = list(submission.choices())
        if (more := len(submission.notes) - _NOTES_SHOWN) > 1:
            sentences[-more:] = [f"Their page has {more} more notes."]
        yield from (Finding("", [paper], f": {sentence}") for sentence in sentences)
