"""The sentence and the picture for a search to a fixed depth that has failed."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from .._display.tree_diagram import Diagram, Node
from ._cases import open_cases
from ._check import Check, failure
from ._guard import described
from ._trees import Path, Position, as_move
from ._trial import MINIMAX, Choice, Rule, Trial, backed_up
from ._visits import Visit

# How a search may combine the values of a position's moves, rightly or by a slip.
_RULES: dict[Rule, str] = {
    max: "the highest value",
    min: "the lowest value",
    fmean: "the mean of the values",
    sum: "the sum of the values",
    lambda values: values[0]: "the first move's value",
    lambda values: values[-1]: "the last move's value",
}
_TOO_LATE = "cuts too late (does it test α > β, where it needs α ≥ β?)"


def explain_answer(trial: Trial) -> Check:
    """Say why the search did not return the right value."""
    if trial.outcome.error:
        # What an unfinished call has not reached, it has not skipped.
        return failure(
            trial.outcome.error, _diagram(trial, shows_skips=False), lacks=trial.outcome.lacks
        )
    if trial.number is None:
        found = described(trial.value)
        message = f"Your search returned {found}, but it must return the value, or (value, move)."
        return failure(message, _diagram(trial))
    value = trial.values[()]
    right = {math.inf: "a win, 1 or more", -math.inf: "a loss, −1 or less"}.get(value)
    result = f"it returned {_number(trial.number)} where the value is {right or _number(value)}"
    cause, marked = _habit(trial), None
    if not cause:
        cause, marked = _special_case(trial)
    if not cause and (cuts := trial.wrong_cuts()):
        cut = cuts[0]
        cause = f"skips move {cut.move} {_where(cut.path)}"
        if trial.algorithm is MINIMAX:
            cause += f", although α = {_number(cut.alpha)} is below β = {_number(cut.beta)}"
            return failure(f"Your search {cause}: {result}.", _diagram(trial, cut=cut))
        marked = cut.path
    cause = cause or f"combines the moves' values wrongly{_hint(trial)}"
    return failure(f"Your search {cause}: {result}.", _diagram(trial, marked=marked))


def explain_move(trial: Trial) -> Check:
    """Say why the move that came with the right value is not a best one."""
    given = trial.wrong_moves()[0]
    opening, move = "Your search returns the right value, but", as_move(given)
    legal, best = list(trial.case.root.children), trial.values[()]
    if move is None or move not in legal:
        found = "None" if given is None else described(given)
        hint = " (does it choose a move when every move loses?)" * (best == -math.inf)
        message = f"{opening} its move is {found}, and not one of the legal moves {legal}{hint}."
        return failure(message, _diagram(trial))
    right = trial.best_moves()[0]
    below = trial.watch.root.children.get(move)
    positions = sum(path[:1] == (move,) for path, _ in trial.case.walk())
    is_cut = below is not None and sum(visit.seen_at > 0 for visit in below.walk()) < positions
    hint = " (a move that was cut off has only a bound: does it take that for a tie?)" * is_cut
    return failure(
        f"{opening} plays move {move}, which is worth {_number(trial.values[move,])}, where move "
        f"{right} is worth {_number(best)}{hint}.",
        _diagram(trial, marked=(move,)),
    )


def _hint(trial: Trial) -> str:
    return " (does the best so far start at 0?)" if trial.number == 0 else ""


def _habit(trial: Trial) -> str | None:
    """Name a slip that accounts for the search's answers on many trees, and so is no accident."""
    case, algorithm = trial.case, trial.algorithm
    if trial.watch.deepest() > case.depth:
        return f"looks {_moves(trial.watch.deepest())} ahead when depth is {case.depth}"
    others = [trial, *map(trial.on, open_cases()[:60:4])]
    if all(other.number in other.case.root.children for other in others):
        return "returns a move, not its value"
    if all(other.watch.deepest() < other.case.depth for other in others):
        return f"looks {_moves(trial.watch.deepest())} ahead when depth is {case.depth}"
    if all(other.gave(-other.values[()]) for other in others):
        return "returns the value for the opponent, not for `player`"

    def explains(own: Rule, opponent: Rule, other: Trial, sign: int = 1) -> bool:
        # Scoring the leaves for the opponent is the opponent's search with each rule reversed.
        if sign < 0:
            own, opponent = opponent, own
        seen_as = replace(
            other.case, player=other.case.player if sign > 0 else 3 - other.case.player
        )
        return other.gave(backed_up(seen_as, own, opponent, algorithm.win)[()])

    for own, opponent in itertools.product(_RULES, repeat=2):
        if all(explains(own, opponent, other) for other in others):
            if own is not max:
                return f"takes {_RULES[own]} on `player`'s turns, not {_RULES[max]}"
            wanted = _RULES[algorithm.opponent]
            return f"takes {_RULES[opponent]} on the opponent's turns, not {wanted}"
    for whom, signs in (
        ("the opponent", (-1, -1)),
        ("the player to move there", (1, -1)),
        ("the player who has just moved", (-1, 1)),
    ):
        views = ((o, signs[o.case.mover(o.case.depth) != o.case.player]) for o in others)
        if all(explains(max, algorithm.opponent, other, sign) for other, sign in views):
            return f"scores the leaves for {whom}, not for `player`"
    return None


def _special_case(trial: Trial) -> tuple[str | None, Path | None]:
    """Name what sets this tree apart from the plain ones, which are tried first."""
    case = trial.case
    endings = [(position.end, path) for path, position in case.walk() if position.end]
    if endings:
        end, path = min(endings)  # A draw comes first: it is the one most often forgotten.
        how = "drawn" if end == "draw" else f"won by player {case.mover(len(path) - 1)}"
        return f"mishandles a finished game, here {how} {_where(path)}", path
    if lines := case.transposition():
        first, second = (" ".join(map(str, line)) for line in lines)
        return (
            f"goes wrong when the moves {first} and {second} lead to one position (does a table "
            "keep a bound as if it were an exact value?)"
        ), lines[1]
    if case.first != case.player:
        return f"goes wrong when `player` is {case.player} but player {case.first} is to move", ()
    if case.player == 2 and not trial.on(replace(case, first=1, player=1)).fault:
        return "works for player 1 but not for player 2", ()
    return None, None


def explain_missed_cut(trial: Trial, others: Sequence[Trial]) -> Check:
    """Say where the search went on in vain, and what all its missed cuts have in common."""
    return _missed_cut(trial, _pattern(others))


def explain_missed_tie(trial: Trial) -> Check:
    """Say where a search that makes all the other cuts went on although α was equal to β."""
    return _missed_cut(trial, _TOO_LATE)


def _missed_cut(trial: Trial, habit: str) -> Check:
    cut = trial.missed_cuts()[0]
    message = (
        f"Your search {habit}: {_where(cut.path)}, α = {_number(cut.alpha)} is at least "
        f"β = {_number(cut.beta)}, yet it went on to search move {cut.move}."
    )
    return failure(message, _diagram(trial, cut=cut))


def _pattern(trials: Sequence[Trial]) -> str:
    if all(cut.is_searched for trial in trials for cut in trial.cuts()):
        return _TOO_LATE if any(map(Trial.prunes, trials)) else "never prunes"
    missed = [(trial.case, cut) for trial in trials for cut in trial.missed_cuts()]
    if all(min(cut.levels) == 0 for _, cut in missed):
        return "does not pass on the best value that the root has found"
    turns = {case.mover(len(cut.path)) == case.player for case, cut in missed}
    if len(turns) == 1:
        return f"misses cuts on {'MAX' if turns.pop() else 'MIN'}'s turns"
    if all(len(cut.path) - min(cut.levels) > 1 for _, cut in missed):
        return "passes α and β down one level only"
    return "misses a cut"


def _moves(count: int) -> str:
    return f"{count} move{'s' * (count != 1)}"


def _where(path: Path) -> str:
    return (
        f"after move{'s' * (len(path) > 1)} {' '.join(map(str, path))}" if path else "at the root"
    )


def _number(value: float) -> str:
    return f"{value or 0:.6g}".replace("inf", "∞").replace("-", "−")


def _diagram(
    trial: Trial, *, cut: Choice | None = None, marked: Path | None = None, shows_skips: bool = True
) -> Diagram:
    """Draw the whole tree with its true values, and its moves in the order that they were taken."""
    case = trial.case
    marked = cut.path if cut else marked

    def node(path: Path, position: Position, visit: Visit | None) -> Node:
        children = []
        if len(path) < case.depth:
            searched = trial.searched(position, visit) if visit else []
            for move in dict.fromkeys([*searched, *position.children]):
                below = visit.children[move] if visit and move in searched else None
                children.append(node((*path, move), position.children[move], below))
        value = trial.values[path]
        label = _number(round(value, 2))
        if position.end or math.isinf(value):
            label = "win" if value > 0 else "loss" if value < 0 else "draw"
        lines = [label]
        if cut and path == cut.path:
            lines += [f"α = {_number(round(cut.alpha, 2))}", f"β = {_number(round(cut.beta, 2))}"]
        return Node(
            move=path[-1] if path else None,
            player=case.mover(len(path) - 1) if path else case.player,
            value=value,
            nodes=1 + sum(child.nodes for child in children),
            children=tuple(children),
            label=tuple(lines),
            is_skipped=shows_skips and visit is None,
            is_marked=path == marked,
        )

    root = node((), case.root, trial.watch.root)
    key = [f"Each box holds its true value for player {case.player}; moves are in your order."]
    if trial.algorithm is not MINIMAX:
        key.append("The opponent moves at random.")
    return Diagram(
        f"search(state, depth={case.depth}, player={case.player}, evaluate)",
        root,
        key=tuple(key),
        line=(*cut.path, cut.move) if cut else marked or (),
        opponent="MIN" if trial.algorithm is MINIMAX else "MEAN",
    )
