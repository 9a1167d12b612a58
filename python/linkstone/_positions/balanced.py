"""Openings after which neither side is clearly ahead."""

from __future__ import annotations

import itertools
import math
import random
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any, SupportsIndex

from .._errors import InputError
from .._games import swap_move, title_of
from .._games.states import require_game_for_two
from .._native import checked_int
from .._protocol import GameState
from .._system.arguments import MAX_POSITIONS, MAX_SEED
from .identity import identifier
from .judges import Judge, judges_of, random_game

Opening = tuple[Any, ...]

_LONGEST = 40
_SAMPLE = 100  # At most this many positions of a length are judged to see how many are even,
_SAMPLE_HITS = 10  # and no more once this many are.
_BARREN_LENGTHS = 5  # After so many lengths with no even position, longer ones are not tried.
_FEW_OPENINGS = 10  # A judge that passes fewer in the whole game gives way to a milder one.
_GREATEST_LEAD = 2  # Where the winners are known, each player gets as many, give or take this.
_REPEATS_IN_A_ROW = 300  # Then a length has hardly any new position left,
_REFUSALS_IN_A_ROW = 500  # or hardly any even one.


def balanced_openings(
    start: GameState, count: SupportsIndex, *, seed: SupportsIndex = 0
) -> list[tuple[Any, ...]]:
    """Return `count` sequences of moves after which neither side is clearly ahead.

    No two lead to the same position or to its mirror image, and they are as long as it takes to
    find so many. A seed gives the same ones on any machine. A game that has too few raises
    `InputError`. An opening counts as balanced when:

    - on 7×6, and in drop games with up to 30 empty cells, the solver proves a draw;
    - in other drop games, and in Hex from 7×7, a short search values it between -0.1 and 0.1;
    - in a variant or a game written in Python, a search of every move proves a draw, or where that
      takes over 3,000 positions, 40 random games come out nearly even.

    In games so small that a search sees a winner after almost any opening, such as Nim or Hex up
    to 6×6, the random games decide, and each player is the winner of half of the openings. Under
    the swap rule the list begins with every first move, the most even first, so that the bots
    decide on the swap.

    Mirror images may both occur in a variant, whose positions are told apart by the board, and in
    a game written in Python, which goes by its `key`, else by `==` and `hash`, else by pickles.

    >>> from linkstone import Connect4, solve
    >>> openings = balanced_openings(Connect4(), 20)
    >>> {solve(Connect4().after_moves(opening)).won_by for opening in openings}
    {None}
    """
    require_game_for_two(start, "balanced_openings")
    count = checked_int("count", count, 0, MAX_POSITIONS)
    seed = checked_int("seed", seed, 0, MAX_SEED)
    openings = list(itertools.islice(draw_balanced(start, count, seed), count))
    if len(openings) < count:
        raise InputError(
            f"only {len(openings):,} balanced openings were found in {title_of(start)}, "
            f"not {count:,}: ask for fewer"
        )
    return openings


def draw_balanced(start: Any, count: int, seed: int) -> Iterator[Opening]:
    """Yield openings of a length that has about `count`, and then of others until none is left.

    One length is best: a game from a short opening may pass through a longer one, and repeat.
    """
    judges = judges_of(start)
    before_swap = _before_the_swap(start, judges[0], seed)
    yield from before_swap
    for judge in judges:
        source = _Source(start, judge, seed, shortest=1 + max(map(len, before_swap), default=0))
        lengths, supply = source.survey(max(count - len(before_swap), _FEW_OPENINGS))
        if supply >= _FEW_OPENINGS or judge is judges[-1]:
            for length in lengths:
                yield from source.openings(length)
            return


def _before_the_swap(start: Any, judge: Judge, seed: int) -> list[Opening]:
    """Return all the openings that leave the swap to the bots, the even ones first."""
    if (swap := swap_move(start)) is None:
        return []
    if start.ply:
        return [()]
    identify, moves = identifier(start), list(start.legal_moves())
    random.Random(seed).shuffle(moves)
    states = {identify(state := start.after(move), [move]): (move, state) for move in moves}
    uneven = {
        move: swap not in state.legal_moves() or judge(state.after(swap)) is None
        for move, state in states.values()
        if not state.is_over
    }
    return [(move,) for move in sorted(uneven, key=uneven.__getitem__)]


class _Source:
    """Random openings of one game, each position judged once and given out once."""

    def __init__(self, start: Any, judge: Judge, seed: int, shortest: int) -> None:
        self._start, self._judge, self._shortest = start, judge, shortest
        self._rng, self._identify = random.Random(seed), identifier(start)
        self._verdicts: dict[Hashable, int | None] = {}
        self._lead = 0  # How many more of those given out player 1 wins than player 2.
        self._seen: set[Hashable] = set()

    def survey(self, count: int) -> tuple[list[int], float]:
        """Return the lengths in the order to use them, and about how many openings it saw."""
        # An opening must leave something to play for, so it is shorter than most random games.
        games = sorted(random_game(self._start, self._rng, _LONGEST)[1] for _ in range(15))
        lengths = list(range(self._shortest, max(games[len(games) // 2] - 1, self._shortest + 1)))
        total, barren = 0.0, 0
        for place, length in enumerate(lengths):
            supply = self._supply(length, count)
            total, barren = total + supply, 0 if supply else barren + 1
            if supply >= count:
                return lengths[place:] + lengths[:place][::-1], total
            if barren == _BARREN_LENGTHS:
                return lengths[: place + 1], total
        return lengths, total

    def openings(self, length: int) -> Iterator[Opening]:
        """Yield even openings of this length until they grow hard to find."""
        repeats = refusals = 0
        while repeats < _REPEATS_IN_A_ROW and refusals < _REFUSALS_IN_A_ROW:
            key, opening, state = self._walk(length)
            if key in self._seen:
                repeats += 1
                continue
            self._seen.add(key)
            repeats, refusals = 0, refusals + 1
            if (winner := self._verdict(key, state)) is None:
                continue
            if abs(lead := self._lead + (winner == 1) - (winner == 2)) <= _GREATEST_LEAD:
                refusals, self._lead = 0, lead
                yield opening

    def _supply(self, length: int, count: int) -> float:
        """Estimate how many even openings have this length.

        As with birthdays, the more positions there are, the less often two random walks meet.
        """
        walks = [self._walk(length) for _ in range(_SAMPLE + 20 * math.isqrt(count))]
        states = {key: state for key, _, state in walks if not state.is_over}
        visits = Counter(key for key, _, _ in walks if key in states)
        meetings = sum(math.comb(times, 2) for times in visits.values())
        positions = max(len(states), math.comb(visits.total(), 2) / (meetings + 1))
        verdicts: Counter[int | None] = Counter()
        hits = 0
        for key, state in itertools.islice(states.items(), _SAMPLE):
            verdicts[self._verdict(key, state)] += 1
            hits = verdicts[0] + 2 * min(verdicts[1], verdicts[2])
            if hits >= _SAMPLE_HITS:
                break
        return positions * hits / max(verdicts.total(), 1)

    def _verdict(self, key: Hashable, state: Any) -> int | None:
        if key not in self._verdicts:
            self._verdicts[key] = None if state.is_over else self._judge(state)
        return self._verdicts[key]

    def _walk(self, length: int) -> tuple[Hashable, Opening, Any]:
        state, moves, choose = self._start, [], self._rng.choice
        for _ in range(length):
            if state.is_over:
                break
            moves.append(choose(tuple(state.legal_moves())))
            state = state.after(moves[-1])
        return self._identify(state, moves), tuple(moves), state
