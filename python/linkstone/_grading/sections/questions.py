"""The parts that ask for one move at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..._arena.jobs import Job, Outcome
from ..._games.move_codes import decode_moves, encode_moves
from ..._games.states import move_name, position_code
from ..._records.record import Record
from ..margins import variance_of_mean
from ..puzzles import Puzzle
from .base import Candidate, Exhibit, Judgement, Moves, Outcomes, Section

_EXAMPLES_SHOWN = 3


@dataclass
class Questions(Section):
    """Positions in each of which a fresh process is asked for one move."""

    puzzles: list[Puzzle]
    is_drawn: bool = True  # Whether another seed of the marking asks other positions.

    def __post_init__(self) -> None:
        start = self.arena.start
        self._seats = [Record(start, puzzle.moves).final.to_move for puzzle in self.puzzles]

    def __len__(self) -> int:
        return len(self.puzzles)

    def starts(self) -> list[Moves]:
        """Return the moves that lead to each position."""
        return [puzzle.moves for puzzle in self.puzzles]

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

    def _judgement(self, right: int, summary: str, misses: tuple[Exhibit, ...]) -> Judgement:
        scores = [1.0] * right + [0.0] * (len(self) - right)
        variance = variance_of_mean(scores) if self.is_drawn else 0.0
        return Judgement(right / len(self), summary, misses, variance)

    def _miss(self, puzzle: Puzzle, outcome: Outcome, answer: Moves) -> Exhibit:
        start = self.arena.start
        if answer:
            deed = f"played {move_name(start, answer[0])}."
        else:
            deed = f"{outcome['forfeit']['message']}." if "forfeit" in outcome else "resigned."
        if puzzle.right:
            deed += f" Right: {' or '.join(move_name(start, move) for move in puzzle.right)}."
        text = f"In {position_code(start, puzzle.moves)} it {deed}"
        return Exhibit(text, f"Your bot {deed}", puzzle.moves, answer, puzzle.right)


class Positions(Questions):
    """Positions whose right moves are known."""

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> Judgement:
        answers = list(self._answers(outcomes))
        wrong = [each for each in answers if not (each[2] and each[2][0] in each[0].right)]
        solved = len(answers) - len(wrong)
        misses = tuple(self._miss(*each) for each in wrong[:_EXAMPLES_SHOWN])
        return self._judgement(solved, f"Right in {solved} of {len(self)}.", misses)


class Speed(Questions):
    """Positions in which any legal move is right, if it comes within the part's time."""

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> Judgement:
        answers = list(self._answers(outcomes))
        slow = [each for each in answers if not each[2]]
        quick = len(answers) - len(slow)
        summary = f"Moved within {self.arena.limits.seconds:g} s in {quick} of {len(self)}."
        misses = tuple(self._miss(*each) for each in slow[:_EXAMPLES_SHOWN])
        return self._judgement(quick, summary, misses)
