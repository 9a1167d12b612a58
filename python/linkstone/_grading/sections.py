"""The kinds of part: the jobs that each sets a submission, and how it judges their outcomes."""

from __future__ import annotations

import abc
import copy
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from .._arena.arena import Arena
from .._arena.jobs import Entry, Job, Outcome, Probe, Program
from .._games.move_codes import decode_moves, encode_moves
from .._games.states import move_name, position_code
from .._records.record import Record
from .._referee.schedule import Fixture
from .puzzles import Moves, Puzzle

# No file has this name, and the seeds then do not depend on what a student calls theirs.
SUBMISSION = "/submission"

_EXAMPLES_SHOWN = 3

# By task. One that was never finished has `None`.
Outcomes = Sequence[Outcome | None]


@dataclass(frozen=True)
class Candidate:
    """A submission: its name in the arena, and for each check its program or why it has none."""

    name: str
    checked: dict[str, Program | str]  # By the name of the part.


@dataclass
class Section(abc.ABC):
    """A part of a rubric, ready to be set. Its arena has the part's own seed and limits."""

    name: str
    points: float
    hidden: bool
    arena: Arena

    needs_bot: ClassVar[bool] = True
    noun: ClassVar[str] = "positions"

    @abc.abstractmethod
    def __len__(self) -> int:
        """Count its tasks, which are worth the same."""

    @abc.abstractmethod
    def job(self, candidate: Candidate, task: int) -> Job:
        """Return the job of a task."""

    @abc.abstractmethod
    def judge(self, candidate: Candidate, outcomes: Outcomes) -> tuple[float, str]:
        """Return how many of the tasks were done right, and the feedback."""

    def seat(self, task: int) -> int:
        """Return the submission's player number in a task."""
        return 1

    def is_forfeited(self, task: int, outcome: Outcome) -> bool:
        """Tell whether the submission, and not its opponent, forfeited a task."""
        return "forfeit" in outcome and outcome["forfeit"]["player"] == self.seat(task)


@dataclass
class Games(Section):
    """Games against opponents. A draw counts half."""

    fixtures: list[Fixture]

    noun = "games"

    def __len__(self) -> int:
        return len(self.fixtures)

    def seat(self, task: int) -> int:
        return self.fixtures[task].players.index(SUBMISSION) + 1

    def opponent(self, task: int) -> str:
        return self.fixtures[task].players[2 - self.seat(task)]

    def job(self, candidate: Candidate, task: int) -> Job:
        fixture = self.fixtures[task]
        players = tuple(candidate.name if name == SUBMISSION else name for name in fixture.players)
        return self.arena.game(fixture._replace(players=players))

    def records(self, outcomes: Outcomes) -> Iterator[tuple[int, Record[Any]]]:
        """Yield the finished games, each after the number of its task."""
        for task, outcome in enumerate(outcomes):
            if outcome is not None:
                yield task, self.arena.record(self.fixtures[task], outcome)

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> tuple[float, str]:
        results = {self.opponent(task): [0, 0, 0] for task in range(len(self))}
        forfeits = [
            outcome
            for task, outcome in enumerate(outcomes)
            if outcome and self.is_forfeited(task, outcome)
        ]
        for task, record in self.records(outcomes):
            seat = self.seat(task)
            results[self.opponent(task)][{seat: 0, None: 1}.get(record.won_by, 2)] += 1
        wins, draws, losses = map(sum, zip(*results.values(), strict=True))
        text = f"Won {wins}, drew {draws}, lost {losses}."
        if len(results) > 1:
            for name, (won, drew, lost) in results.items():
                text += f"\nAgainst {name}: won {won}, drew {drew}, lost {lost}."
        if forfeits:
            first = explain_forfeit(self.arena.start, forfeits[0])
            text += "\n" if len(results) > 1 else " "
            text += f"Forfeited {len(forfeits)}. The first time:\n{first}"
        return wins + draws / 2, text


@dataclass
class _Questions(Section):
    """Positions in each of which a fresh process is asked for one move."""

    puzzles: list[Puzzle]

    def __post_init__(self) -> None:
        start = self.arena.start
        self._seats = [Record(start, puzzle.moves).final.to_move for puzzle in self.puzzles]

    def __len__(self) -> int:
        return len(self.puzzles)

    def seat(self, task: int) -> int:
        return int(self._seats[task])

    def job(self, candidate: Candidate, task: int) -> Job:
        moves, seats = self.puzzles[task].moves, {self.seat(task): candidate.name}
        salt = encode_moves(self.arena.start, moves)
        return self.arena.job("a position", seats, moves, plies=1, salt=salt)

    def _answers(self, outcomes: Outcomes) -> Iterator[tuple[Puzzle, Outcome, Moves]]:
        """Yield the finished tasks, each with the move that was given, if one was."""
        for puzzle, outcome in zip(self.puzzles, outcomes, strict=True):
            if outcome is not None:
                moves = decode_moves(self.arena.start, outcome["moves"])
                yield puzzle, outcome, tuple(moves[len(puzzle.moves) :])

    def _deed(self, puzzle: Puzzle, outcome: Outcome, answer: Moves) -> str:
        if answer:
            deed = f"played {move_name(self.arena.start, answer[0])}"
        else:
            deed = outcome["forfeit"]["message"] if "forfeit" in outcome else "resigned"
        return f"In {position_code(self.arena.start, puzzle.moves)} it {deed}."


class Positions(_Questions):
    """Positions whose right moves are known."""

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> tuple[float, str]:
        solved = 0
        misses: list[str] = []
        for puzzle, outcome, answer in self._answers(outcomes):
            if answer and answer[0] in puzzle.right:
                solved += 1
            elif len(misses) < _EXAMPLES_SHOWN:
                right = " or ".join(move_name(self.arena.start, move) for move in puzzle.right)
                misses.append(f"{self._deed(puzzle, outcome, answer)} Right: {right}.")
        return solved, "\n".join([f"Right in {solved} of {len(self)}.", *misses])


class Speed(_Questions):
    """Positions in which any legal move is right, if it comes within the part's time."""

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> tuple[float, str]:
        quick = 0
        misses: list[str] = []
        for puzzle, outcome, answer in self._answers(outcomes):
            quick += bool(answer)
            if not answer and len(misses) < _EXAMPLES_SHOWN:
                misses.append(self._deed(puzzle, outcome, answer))
        summary = f"Moved within {self.arena.limits.seconds:g} s in {quick} of {len(self)}."
        return quick, "\n".join([summary, *misses])


@dataclass
class SearchCheck(Section):
    """One of `linkstone.checks`, on a function that is in `file` or in any of the files."""

    probe: Probe
    file: str | None

    needs_bot = False
    noun = "checks"

    def __len__(self) -> int:
        return 1

    def job(self, candidate: Candidate, task: int) -> Job:
        program = candidate.checked[self.name]
        assert isinstance(program, Program)
        job = self.arena.job(f"the check of {self.probe.function}", {1: candidate.name})
        entry = Entry(program, job.entries[1].seed, job.entries[1].forbid, self.probe)
        return dataclasses.replace(job, entries={1: entry})

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> tuple[float, str]:
        [outcome], program = outcomes, candidate.checked.get(self.name)
        if isinstance(program, str):
            return 0, f"Your {self.probe.function} cannot be checked: {program}."
        if outcome is None:
            return 0, ""
        if forfeit := outcome.get("forfeit"):
            opening = f"Your {self.probe.function} cannot be checked: it {forfeit['message']}"
            return 0, _with_details(opening, outcome)
        return outcome["verdict"]["passed"], outcome["verdict"]["text"]


def with_rules(arena: Arena, seed: int, seconds: float | None) -> Arena:
    """Return the same arena and bots under another seed, and any `seconds` in place of a clock."""
    changed = copy.copy(arena)
    changed.seed = seed
    if seconds is not None:
        changed.limits = dataclasses.replace(arena.limits, seconds=seconds, clock=None)
    return changed


def explain_forfeit(start: Any, outcome: Outcome) -> str:
    """Return why a bot forfeited, with the position, the traceback and what it printed."""
    forfeit, moves = outcome["forfeit"], tuple(decode_moves(start, outcome["moves"]))
    return _with_details(f"In {position_code(start, moves)} it {forfeit['message']}", outcome)


def _with_details(opening: str, outcome: Outcome) -> str:
    forfeit = outcome["forfeit"]
    printed = outcome.get("output", ["", ""])[forfeit["player"] - 1]
    pieces = [opening, forfeit["position"], forfeit["traceback"]]
    pieces += [f"It printed:\n{printed}"] * bool(printed)
    return "\n".join(piece.rstrip() for piece in pieces if piece)
