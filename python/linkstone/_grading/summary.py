"""What a teacher reads after a class is marked, in the order in which to act on it."""

from __future__ import annotations

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from .._arena.sandbox.policy import ADVICE, REFUSAL
from .decisions import FILE_NAME as DECISIONS
from .exam import Exam
from .papers import MarkedClass, Paper

_NOTES_SHOWN = 3  # For each student. Their page has them all.


def summary(marked: MarkedClass) -> Iterator[str]:
    """Yield its lines."""
    exam, papers = marked.exam, marked.papers
    scores = [paper.score for paper in papers]
    yield from marked.reading
    yield (
        f"Marked {len(scores):,} submission{'s' * (len(scores) != 1)}. Out of {exam.points:g} "
        f"points, the lowest has {min(scores):g}, the median is {statistics.median(scores):g}, "
        f"and the highest has {max(scores):g}."
    )
    for heading, lines in {
        f"What needs a decision, in {DECISIONS}:": [*_decisions(papers), *marked.deciding],
        "Marks that were lost to a fault:": _faults(exam, papers, marked.gifts),
        "What linkstone chose or noted:": _choices(papers),
        "Conduct:": _conduct(exam, papers),
        "Since the last run:": _changes(papers, marked.earlier),
        "The roster:": [
            *(f"{paper.name}: {paper.roster_note}" for paper in papers if paper.roster_note),
            *marked.uploading,
        ],
    }.items():
        if found := [f"  {line}" for line in lines]:
            yield from ("", heading, *found)


def _grouped(papers: Sequence[Paper], keys: Callable[[Paper], Iterable[str]]) -> dict[str, str]:
    """Return for each key the names of the students who have it, the commonest first."""
    groups = defaultdict(list)
    for paper in papers:
        for key in keys(paper):
            groups[key].append(paper.name)
    ordered = sorted(groups, key=lambda key: (-len(groups[key]), key))
    return {key: "; ".join(groups[key]) for key in ordered}


def _decisions(papers: Sequence[Paper]) -> Iterator[str]:
    def waits(paper: Paper) -> Iterator[str]:
        return (f"{part} needs a score, because {why}" for part, why in paper.undecided.items())

    for cause, names in _grouped(papers, waits).items():
        yield f"{cause}. Until then, the roster gets no mark for: {names}"
    for paper in papers:
        for decision in paper.outdated:
            yield (
                f"{paper.name}'s work has changed since row {decision.row}, which still counts. "
                "Delete that row, or edit its reason to confirm it."
            )


def _faults(exam: Exam, papers: Sequence[Paper], gifts: Mapping[str, list[str]]) -> Iterator[str]:
    classmates = {paper.id for paper in papers}
    for module, names in _grouped(papers, lambda paper: paper.missing).items():
        advice = "If it is a package that you allow, install it and mark again"
        if module in classmates:
            advice = "That is another student's work, which these import"
        yield f"There is no module {module}. {advice}: {names}"
    for problem, names in _grouped(papers, lambda paper: filter(None, [paper.problem])).items():
        yield f"{names} cannot load: {problem}"
    losers = [paper for paper in papers if 2 * paper.forfeits > paper.tasks]
    for cause, names in _grouped(losers, lambda paper: [paper.main_cause]).items():
        yield f"{names} forfeited most or all of the work: the bot {cause}"
    if any(REFUSAL in paper.main_cause + paper.problem for paper in papers):
        yield ADVICE
    if any("NumPy 2" in paper.main_cause + paper.problem for paper in papers):
        yield 'For code that was written for NumPy 1, pip install "numpy<2" and mark again.'
    for place, names in _grouped(papers, lambda paper: paper.adapter_faults).items():
        yield f"Your adapter raised {place}, which counts as a forfeit by: {names}"
    if names := "; ".join(paper.name for paper in papers if paper.is_cut_short):
        yield f"The total time of {exam.total_seconds:g} s ran out for: {names}"
    for opponent, causes in gifts.items():
        yield (
            f"Your opponent {opponent} forfeited {len(causes):,} of its games, which count as the "
            f"students' wins. In one it {causes[0]}"
        )


def _choices(papers: Sequence[Paper]) -> Iterator[str]:
    for module, names in _grouped(papers, lambda paper: paper.student.submission.missing).items():
        yield (
            f"Notebooks ran without the module {module}. If their bots are built or trained with "
            f"it, install it and mark again: {names}"
        )
    for paper in papers:
        submission = paper.student.submission
        sentences = list(submission.choices())
        if (more := len(submission.notes) - _NOTES_SHOWN) > 1:
            sentences[-more:] = [f"Their page has {more} more notes."]
        yield from (f"{paper.name}: {sentence}" for sentence in sentences)


def _conduct(exam: Exam, papers: Sequence[Paper]) -> Iterator[str]:
    for word, names in _grouped(papers, lambda paper: paper.used).items():
        yield f"Used linkstone's {word}: {names}"
    for word, names in _grouped(papers, lambda paper: paper.student.submission.trial_uses).items():
        if word in exam.arena.limits.forbid:
            yield f"Used linkstone's {word} in a notebook's cells, as a trial match may: {names}"
    name_of = {paper.id: paper.name for paper in papers}
    for paper in papers:
        if paper.copies[:1] == [paper.id]:
            names = "; ".join(map(name_of.__getitem__, paper.copies))
            yield f"The same but for names, comments and layout: {names}"


def _changes(papers: Sequence[Paper], earlier: Mapping[str, tuple[str, float]]) -> Iterator[str]:
    for paper in papers:
        if paper.id in earlier and earlier[paper.id][1] != paper.score:
            yield f"{paper.name} had {earlier[paper.id][1]:g}, and now has {paper.score:g}."
    if earlier and (new := [paper.name for paper in papers if paper.id not in earlier]):
        yield f"New: {'; '.join(new)}"
    present = {paper.id for paper in papers}
    if gone := [
        f"{name} ({score:g})" for id, (name, score) in earlier.items() if id not in present
    ]:
        yield (
            "Not in this download, so their rows and pages are removed until you mark one that has "
            f"them: {'; '.join(gone)}"
        )
