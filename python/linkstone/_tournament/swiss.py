"""Swiss pairings: in each round a bot meets one of about its strength that it has not met."""

from __future__ import annotations

import itertools
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from .._errors import InputError
from .._native import checked_int
from .._referee.schedule import Fixture, Opening
from .._system.arguments import MAX_GAMES

# `None` stands for the bye, so that a second bye is a repeated pairing like any other.
_Entrant = str | None
_Pair = frozenset[_Entrant]


def checked_rounds(rounds: object, bots: int, games: int) -> int:
    """Return a user's `rounds`, if that many can be played with no pairing repeated."""
    count, most = checked_int("rounds", rounds, 1, MAX_GAMES), bots - 1 + bots % 2
    if count > most:
        raise InputError(f"{bots} bots can play at most {most} rounds with no repeat, not {count}")
    if (total := count * (bots // 2) * games) > MAX_GAMES:
        raise InputError(f"that would be {total:,} games; the most is {MAX_GAMES:,}")
    return count


class Swiss:
    """Pairs one round after another, each of `games` games for a pairing."""

    def __init__(
        self, names: Sequence[str], rounds: int, games: int, openings: Iterator[Opening], seed: int
    ) -> None:
        self._rounds, self._games, self._round = rounds, games, 0
        self._openings = list(itertools.islice(openings, rounds * ((games + 1) // 2)))
        self._draw = sorted(names)  # It breaks ties, and so pairs the first round.
        random.Random(seed).shuffle(self._draw)
        self._bye: list[_Entrant] = [None] * (len(names) % 2)
        self._met: set[_Pair] = set()
        self._first_seats: Counter[str] = Counter()
        # For ties between seats. The alphabet would tell who is who in an anonymous report, and
        # the draw changes when a bot enters late.
        self._lots = {name: random.Random(f"{seed} {name!a}").random() for name in names}
        # Past half of a round robin, free pairing can leave a later round with no solution.
        is_long = 2 * rounds > len(names) + len(self._bye)
        self._fixed_rounds = _circle([*self._draw, *self._bye]) if is_long else None

    def round_of(self, opening: int) -> int:
        """Return the round, from 0, in which the opening with this number is played."""
        return opening % self._rounds

    def next_round(
        self, ratings: Mapping[str, float], begun: Sequence[Sequence[str]] = ()
    ) -> list[Fixture]:
        """Return the round's games. It keeps what it can of the pairs in `begun`, in order."""
        ranked = sorted(self._draw, key=lambda name: -round(ratings.get(name, 0), 6))
        order = [*ranked, *self._bye]
        kept = self._still_possible(begun)
        if self._fixed_rounds is not None:
            pairs = _closest(self._fixed_rounds, order, kept)
            self._fixed_rounds.remove(pairs)
        else:
            pairs = self._pair(order, [])
            if not set(kept) <= set(pairs):  # The field has changed since the log was written.
                pairs = self._pair(order, kept)
        self._met.update(pairs)
        place = {name: rank for rank, name in enumerate(ranked)}
        tables = [
            sorted(map(str, pair), key=place.__getitem__) for pair in pairs if None not in pair
        ]
        tables.sort(key=lambda table: place[table[0]])
        fixtures = [fixture for table in tables for fixture in self._fixtures(*table)]
        self._round += 1
        return fixtures

    def _still_possible(self, begun: Sequence[Sequence[str]]) -> list[_Pair]:
        free: set[_Entrant] = {*self._draw}
        kept = []
        for pair in map(_Pair, begun):
            if len(pair) == 2 and pair <= free and pair not in self._met:
                kept.append(pair)
                free -= pair
        return kept

    def _pair(self, order: list[_Entrant], kept: list[_Pair]) -> list[_Pair]:
        """Pair from the top down. Two who are left over, and have met, split the lowest pair."""
        pairs, taken = kept.copy(), set().union(*kept)
        waiting = [entrant for entrant in order if entrant not in taken]
        while waiting:
            top = waiting.pop(0)
            place = next((i for i, other in enumerate(waiting) if self._is_new(top, other)), None)
            if place is not None:
                pairs.append(frozenset([top, waiting.pop(place)]))
                continue
            other = waiting.pop(0)
            # Each has met fewer than half of the field, so there is always such a pair.
            split, a, b = next(
                (pair, a, b)
                for pair in reversed(pairs)
                for a, b in itertools.permutations(sorted(pair, key=order.index))
                if self._is_new(top, a) and self._is_new(other, b)
            )
            pairs.remove(split)
            pairs += [frozenset([top, a]), frozenset([other, b])]
        return pairs

    def _is_new(self, first: _Entrant, second: _Entrant) -> bool:
        return frozenset([first, second]) not in self._met

    def _fixtures(self, first: str, second: str) -> Iterator[Fixture]:
        """Yield a pairing's games. An odd one is begun by whoever has begun fewer."""
        players = sorted([first, second], key=lambda n: (self._first_seats[n], self._lots[n]))
        self._first_seats[players[0]] += self._games % 2
        for game in range(self._games):
            opening = game // 2 * self._rounds + self._round
            seats = tuple(reversed(players) if game % 2 else players)
            yield Fixture(seats, self._openings[opening], 2 * opening + game % 2)


def _circle(entrants: list[_Entrant]) -> list[list[_Pair]]:
    """Return the rounds of a round robin: one entrant stays, and the others move round."""
    rounds = []
    for shift in range(1, len(entrants)):
        ring = [entrants[0], *entrants[shift:], *entrants[1:shift]]
        rounds.append([frozenset([ring[i], ring[-1 - i]]) for i in range(len(ring) // 2)])
    return rounds


def _closest(rounds: list[list[_Pair]], order: list[_Entrant], kept: list[_Pair]) -> list[_Pair]:
    """Return the round that has the most of `kept`, and then the nearest opponents."""
    rank = {entrant: place for place, entrant in enumerate(order)}

    def cost(pairs: list[_Pair]) -> tuple[int, int]:
        return -len({*kept} & {*pairs}), sum((rank[a] - rank[b]) ** 2 for a, b in pairs)

    return min(rounds, key=cost)
