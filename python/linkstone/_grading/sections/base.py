"""What every kind of part has in common."""

from __future__ import annotations

import abc
import copy
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ..._arena.arena import Arena
from ..._arena.jobs import Job, Outcome, Program
from ..._arena.notebook_runs import Wanted
from ..._games.move_codes import decode_moves
from ..._games.states import position_code
from ..._submissions.submission import Submission

# No file has this name, and the seeds then do not depend on what a student calls theirs.
SUBMISSION = "/submission"

Moves = tuple[Any, ...]
# By task. One that was never finished has `None`.
Outcomes = Sequence[Outcome | None]


@dataclass(frozen=True)
class Candidate:
    """A submission: its name in the arena, and for each `CodeSection` its program or why none."""

    name: str
    checked: dict[str, Program | str]  # By the name of the part.


@dataclass(frozen=True)
class Exhibit:
    """An example of what went wrong. A terminal shows its `text`, and a page draws it."""

    text: str
    caption: str  # What a page says beside the picture.
    moves: Moves | None = None  # They lead to the position to draw.
    played: Moves = ()  # The bot's move there, if it gave one.
    right: Moves = ()
    svg: str = ""  # In place of a position. It comes from the student's process.
    details: str = ""  # Lines of code or output, to show as they are.


@dataclass(frozen=True)
class Judgement:
    """How a submission did in one part."""

    share: float  # Of the part's points, from 0 to 1.
    summary: str
    exhibits: tuple[Exhibit, ...] = ()
    variance: float = 0.0  # Of the share, over seeds.
    undecided: str = ""  # Why the teacher has to give the score, in words that follow "because".
    trouble: str = ""  # Why nothing could be judged, so that it scores 0, in such words too.

    @property
    def text(self) -> str:
        """The feedback, with no picture."""
        return "\n".join(filter(None, [self.summary, *(each.text for each in self.exhibits)]))


@dataclass
class Section(abc.ABC):
    """A part of a rubric, ready to be set. Its arena has the part's own seed and limits."""

    name: str
    points: float
    hidden: bool
    arena: Arena
    full_at: float = dataclasses.field(default=1.0, kw_only=True)  # The share that earns all.

    needs_bot: ClassVar[bool] = True
    noun: ClassVar[str] = "positions"

    @abc.abstractmethod
    def __len__(self) -> int:
        """Count its tasks."""

    @abc.abstractmethod
    def job(self, candidate: Candidate, task: int) -> Job:
        """Return the job of a task."""

    @abc.abstractmethod
    def judge(self, candidate: Candidate, outcomes: Outcomes) -> Judgement:
        """Return the share that was done right, before `full_at`. A missing outcome earns none."""

    def seat(self, task: int) -> int:
        """Return the submission's player number in a task."""
        return 1

    def is_forfeited(self, task: int, outcome: Outcome) -> bool:
        """Tell whether the submission, and not its opponent, forfeited a task."""
        return "forfeit" in outcome and outcome["forfeit"]["player"] == self.seat(task)


@dataclass
class CodeSection(Section):
    """A part that is about a submission's code, in one job, and needs no working bot."""

    needs_bot = False
    subject: ClassVar[str] = "it"  # What a student is told has failed.

    def __len__(self) -> int:
        return 1

    @abc.abstractmethod
    def wanted_of(self, submission: Submission) -> Wanted:
        """Return what it needs of the submission's notebooks."""

    @abc.abstractmethod
    def program_for(self, program: Program, submission: Submission | None) -> Program | str:
        """Return what its job runs, once the notebooks have, or else why nothing can run."""

    def unjudged(
        self, candidate: Candidate, outcome: Outcome | None, opening: str
    ) -> Judgement | None:
        """Return the judgement of a job that did not run to its end, which follows `opening`."""
        if isinstance(reason := candidate.checked.get(self.name), str):
            return Judgement(0, f"{opening}: {reason}.", trouble=reason)
        if outcome is None:
            return Judgement(0, "")
        if forfeit := outcome.get("forfeit"):
            text = f"{opening}: {self.subject} {forfeit['message']}\n{details_of(outcome)}".rstrip()
            return Judgement(0, text, trouble=f"the code {forfeit['message']}")
        return None


def with_rules(arena: Arena, seed: int, seconds: float | None) -> Arena:
    """Return the same arena and bots under another seed, and any `seconds` in place of a clock."""
    changed = copy.copy(arena)
    changed.seed = seed
    if seconds is not None:
        changed.limits = dataclasses.replace(arena.limits, seconds=seconds, clock=None)
    return changed


def forfeit_exhibit(start: Any, outcome: Outcome) -> Exhibit:
    """Return why a bot forfeited, with the position, the traceback and what it printed."""
    forfeit, moves = outcome["forfeit"], tuple(decode_moves(start, outcome["moves"]))
    details = details_of(outcome)
    lines = [
        f"In {position_code(start, moves)} it {forfeit['message']}",
        forfeit["position"],
        details,
    ]
    text = "\n".join(line.rstrip() for line in lines if line)
    return Exhibit(text, f"Your bot {forfeit['message']}", moves, details=details)


def details_of(outcome: Outcome) -> str:
    """Return a forfeit's traceback, and what the bot had printed."""
    forfeit = outcome["forfeit"]
    printed = outcome.get("output", ["", ""])[forfeit["player"] - 1]
    pieces = [forfeit["traceback"], *[f"It printed:\n{printed}"] * bool(printed)]
    return "\n".join(piece.rstrip() for piece in pieces if piece)
