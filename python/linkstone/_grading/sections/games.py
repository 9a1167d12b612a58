"""A part of games."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ..._arena.jobs import Job
from ..._records.record import Record
from ..._referee.schedule import Fixture
from ..margins import variance_of_mean
from .base import SUBMISSION, Candidate, Judgement, Moves, Outcomes, Section, forfeit_exhibit


@dataclass
class Games(Section):
    """Games against opponents. A draw counts half."""

    fixtures: list[Fixture]
    is_drawn: bool = True  # Whether another seed of the marking gives other games.

    noun = "games"

    def __len__(self) -> int:
        return len(self.fixtures)

    def starts(self) -> list[Moves]:
        """Return the opening of each game."""
        return [fixture.opening for fixture in self.fixtures]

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

    def judge(self, candidate: Candidate, outcomes: Outcomes) -> Judgement:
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
            text += "\n" if len(results) > 1 else " "
            text += f"Forfeited {len(forfeits)}. The first time:"
        exhibits = tuple(forfeit_exhibit(self.arena.start, first) for first in forfeits[:1])
        variance = self._variance(results.values()) if self.is_drawn else 0.0
        return Judgement((wins + draws / 2) / len(self), text, exhibits, variance)

    def _variance(self, results: Collection[list[int]]) -> float:
        """Take each opponent's games by themselves, since no seed changes who the opponents are."""
        games = len(self) // len(results)
        scores = (
            [1.0] * won + [0.5] * drew + [0.0] * (games - won - drew) for won, drew, _ in results
        )
        return sum(map(variance_of_mean, scores)) / len(results) ** 2
