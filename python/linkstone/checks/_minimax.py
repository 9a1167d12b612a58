"""The checks of searches to a fixed depth."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from ._cases import Case, all_cases, large_cases, move_cases, open_cases, shrink, tied_cases
from ._check import Check, failure, scored
from ._explain import explain_answer, explain_missed_cut, explain_missed_tie, explain_move
from ._guard import require_function, seeded_and_silent, signature_fault
from ._trees import as_move
from ._trial import EXPECTIMAX, MINIMAX, Algorithm, Trial

Search = Callable[[Any, int, int, Callable[[Any, int], float]], Any]

PARAMETERS = "state", "depth", "player", "evaluate"

# What a search earns, by the first thing that it gets wrong. A wrong value on a plain tree, with
# player 1 to move, earns nothing.
_WRONG_FOR_A_PLAYER = 0.2
_WRONG_IN_A_SPECIAL_CASE = 0.4  # A finished game, a transposition or a tie.
_HALF_RIGHT = 0.5  # It has only the values or only the moves, or should prune and never does.
_MISSES_CUTS = 0.8

# Of the positions that minimax expands on the last level of the large trees, alpha-beta expands
# about two fifths. A search that goes over them again may expand this share.
_MOST_EXPANDED = 0.75


def check_minimax(search: Search) -> Check:
    """Test `search(state, depth, player, evaluate)`, which returns the minimax value for `player`.

    It looks `depth` moves ahead, and scores what it finds there with `evaluate(state, player)`.
    A win is worth 1 or more, a loss −1 or less, and a draw 0. Either player may be to move.

    It may return `(value, move)` or `(move, value)`. Then it is called only when `player` is to
    move, and the move must be a best one.

    The score is 0 for a wrong value on a plain tree, or 0.2 if that depends on who `player` is.
    It is 0.4 if only finished games, transpositions or ties go wrong, and 0.5 if only the move
    is wrong, or if it returns best moves and no values.

    `depth` is at least 1, and the game is not over at the start. `evaluate(state, 1)` is always
    `-evaluate(state, 2)`, so negamax works. It is strictly between −1 and 1 while the game goes
    on, and 1, −1 or 0 when it is over. In some trees two lines lead to one position, where a table
    that keeps a bound as an exact value fails. No `key` recurs in another call, so a table may be
    kept between calls.

    >>> from linkstone.checks import check_minimax
    >>> def minimax(state, depth, player, evaluate):
    ...     if depth == 0 or state.is_over:
    ...         return evaluate(state, player)
    ...     best = max if state.to_move == player else min
    ...     children = map(state.after, state.legal_moves())
    ...     return best(minimax(child, depth - 1, player, evaluate) for child in children)
    >>> check_minimax(minimax).passed
    True
    """
    return _check(search, MINIMAX, must_prune=False)


def check_alpha_beta(search: Search) -> Check:
    """Test a search as `check_minimax` does, and also that it makes every cut.

    It may take the moves in any order. One that searches a position more than once, as iterative
    deepening does, must instead save a good part of minimax's work.

    The check follows the search's own order of moves, and works out α and β as it goes. After a
    cut the search may still make and `evaluate` the remaining states, as it would to sort them,
    but may not call `after` on them. Negamax passes, and so do fail-soft and fail-hard searches.
    A fail-soft search that cuts only when α > β passes too, and the message says what it missed.

    With the right values, one that misses cuts scores 0.8, and one that never prunes 0.5.
    """
    return _check(search, MINIMAX, must_prune=True)


def check_every_cut(search: Search) -> Check:
    """Test as `check_alpha_beta` does, and require the cuts at α = β that the course teaches."""
    return _check(search, MINIMAX, must_prune=True, must_cut_ties=True)


def check_expectimax(search: Search) -> Check:
    """Test a search as `check_minimax` does, but against an opponent who moves at random.

    On the opponent's turns the value is the mean over the legal moves. `evaluate` scores
    finished games too.
    """
    return _check(search, EXPECTIMAX, must_prune=False)


def _check(
    search: Search, algorithm: Algorithm, *, must_prune: bool, must_cut_ties: bool = False
) -> Check:
    require_function("search", search)
    if fault := signature_fault(search, *PARAMETERS):
        return failure(fault)
    with seeded_and_silent():
        first = Trial(search, algorithm, all_cases()[0])
        cases = [*all_cases()[1:], *(large_cases() + tied_cases() if must_prune else ())]
        # Only the player to move has a move to choose.
        own_turns = [case for case in cases + move_cases() if case.first == case.player]
        tried = itertools.chain([first], map(first.on, own_turns))
        if all(as_move(trial.outcome.answer) in trial.best_moves() for trial in tried):
            doubt = "the search returns a best move on every tree, but no value"
            return scored(_wrong_answer(first), _HALF_RIGHT, doubt)
        trials = []
        for trial in itertools.chain([first], map(first.on, own_turns if first.moves else cases)):
            if trial.fault:
                return scored(_wrong_answer(trial), _score_of_wrong(trial.case))
            trials.append(trial)
        if wrong := next(filter(_only_moves_wrongly, trials), None):
            return scored(explain_move(_smallest(wrong, _only_moves_wrongly)), _HALF_RIGHT)
        what = "value and a best move" if first.moves else "value"
        right = f"Your search returned the {algorithm.name} {what} of all {len(trials)} trees"
        if not must_prune:
            return Check(True, f"{right}.")
        check = _judge_pruning(trials, right, must_cut_ties)
        prunes = any(map(Trial.prunes, _among(trials, large_cases())))
        return check or scored(check, _MISSES_CUTS if prunes else _HALF_RIGHT)


def _wrong_answer(trial: Trial) -> Check:
    # Each further try of an endless search would take the whole allowance of work.
    if trial.fault != "endless" and not trial.outcome.lacks:
        trial = _smallest(
            trial, lambda other: other.fault == trial.fault and not other.outcome.lacks
        )
    return explain_answer(trial)


def _score_of_wrong(case: Case) -> float:
    if case in open_cases():
        return 0 if case.first == case.player == 1 else _WRONG_FOR_A_PLAYER
    return _WRONG_IN_A_SPECIAL_CASE


def _among(trials: list[Trial], cases: list[Case]) -> list[Trial]:
    wanted = set(cases)
    return [trial for trial in trials if trial.case in wanted]


def _judge_pruning(trials: list[Trial], right: str, must_cut_ties: bool) -> Check:
    if any(trial.watch.revisits for trial in trials):
        share = _share_expanded(_among(trials, large_cases()))
        if share <= _MOST_EXPANDED:
            return Check(True, f"{right}, and skipped {1 - share:.0%} of minimax's positions.")
        return failure(
            f"Your search returns the right values but prunes too little: it expanded {share:.0%} "
            f"of the positions that minimax does, where {_MOST_EXPANDED:.0%} is the most allowed."
        )
    judged = _among(trials, open_cases())
    for trial in judged:
        if trial.missed_cuts():
            return explain_missed_cut(_smallest(trial, _only_misses_cuts), judged)
    for trial in _among(trials, tied_cases()):
        if trial.missed_cuts():
            if must_cut_ties:
                return explain_missed_tie(_smallest(trial, _only_misses_cuts))
            return Check(True, f"{right}, and made the cuts where α > β, though not where α = β.")
    return Check(True, f"{right}, and made every cut.")


def _only_moves_wrongly(trial: Trial) -> bool:
    return not trial.fault and bool(trial.wrong_moves())


def _only_misses_cuts(trial: Trial) -> bool:
    return not trial.fault and bool(trial.missed_cuts())


def _share_expanded(trials: list[Trial]) -> float:
    """Count on the last inner level, which a deepening search expands only in its last round."""
    expanded = total = 0
    for trial in trials:
        level = trial.case.depth - 1
        expanded += sum(v.level == level and v.expanded_at > 0 for v in trial.watch.root.walk())
        total += sum(len(path) == level for path, _ in trial.case.walk())
    return expanded / total


def _smallest(trial: Trial, shows_it: Callable[[Trial], bool]) -> Trial:
    """Shrink the tree, and keep the very call that failed, since a search may be random."""
    failed, gave_up = trial, False

    def fails(case: Any) -> bool:
        nonlocal failed, gave_up
        if gave_up:
            return False
        other = trial.on(case)
        gave_up = other.outcome.is_endless
        if shows_it(other):
            failed = other
        return failed is other

    shrink(trial.case, fails)
    return failed
