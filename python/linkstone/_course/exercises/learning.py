"""The exercises of "Learning by self-play".

Each imports numpy itself, so that the other exercises work in a browser that cannot fetch it.
"""

from __future__ import annotations

from typing import Any

from ..._native import Connect4
from ...checks._guard import described
from .answer import Answer
from .positions import drawn_game, open_positions, random_game

_GAMES = 8
_SEED_OF_A_WIN_ON_THE_LAST_CELL = 1584


def _array(answer: Answer, found: Any, shape: tuple[int, ...], wanted: str) -> Any:
    """Return an array or nested lists of numbers as an array, which must have this shape."""
    import numpy as np

    try:
        array = np.asarray(found)
    except (TypeError, ValueError):
        answer.fail(f"must return {wanted}, but its rows are not numbers, or differ in length")
    if array.ndim == 0:
        answer.fail(f"must return {wanted}, but returned {described(found)}")
    if array.dtype.kind not in "biuf":
        answer.fail(f"must return {wanted}, but not all that it returned are numbers")
    if array.shape != shape:
        size = f"{len(array)} numbers" if array.ndim == 1 else f"the shape {array.shape}"
        answer.fail(f"must return {wanted}, but its answer has {size}")
    return array


def encode(answer: Answer) -> str:
    """The observation of a position."""
    import numpy as np

    from ...rl import observe

    states = open_positions()
    for state, right in zip(states, observe(states), strict=True):
        found = _array(answer, answer.ask(state=state), (6, 7, 2), "an array of shape (6, 7, 2)")
        if (found == right).all():
            continue
        if (found == right[:, :, ::-1]).all():
            answer.fail(f"swaps the planes: plane 0 is for player {state.to_move}, who is to move")
        if (found == right[::-1]).all():
            answer.fail("has the board upside down: the top row comes first")
        if (found == right[:, ::-1]).all():
            answer.fail("has left and right exchanged: column 0 comes first")
        row, column, plane = np.argwhere(found != right)[0]
        answer.fail(
            f"has {found[row, column, plane]:g} at [{row}, {column}, {plane}], where "
            f"{right[row, column, plane]} belongs when player {state.to_move} is to move"
        )
    return f"shows {len(states)} positions as the player to move sees them"


def outcomes(answer: Answer) -> str:
    """The result of a game for the player to move in each of its positions."""
    seeds = *range(_GAMES), _SEED_OF_A_WIN_ON_THE_LAST_CELL
    for states in [*(random_game(Connect4(), seed) for seed in seeds), drawn_game()]:
        *earlier, final = states
        answer.shown = final
        wanted = f"a list of {len(earlier)} numbers, one for each state but the last"
        found = _array(answer, answer.ask(states=states), (len(earlier),), wanted)
        for state, value in zip(earlier, found, strict=True):
            right = 0 if final.won_by is None else 1 if final.won_by == state.to_move else -1
            if value != right:
                result = {1: "went on to win", 0: "went on to draw", -1: "went on to lose"}[right]
                answer.fail(
                    f"gives {value:g} for states[{state.ply}], but player {state.to_move} "
                    f"was to move there, and {result}"
                )
    return "gives each result for the player to move"


def favourite(answer: Answer) -> str:
    """The legal move with the highest prior."""
    import numpy as np

    rng = np.random.default_rng(0)
    for state in open_positions():
        priors, legal = rng.dirichlet(np.ones(7)), state.legal_moves()
        best, full_columns = legal[priors[list(legal)].argmax()], sorted(set(range(7)) - set(legal))
        priors[full_columns] += 1
        priors /= priors.sum()
        move = answer.move(answer.ask(state=state, priors=priors.copy()))
        if move != best:
            answer.fail(
                f"returned {move}, whose prior is {priors[move]:.3f}, "
                f"but {best} has {priors[best]:.3f}",
                {move: "yours", best: "best"},
            )
        for full in full_columns:
            found = answer.ask(state=state, priors=np.eye(7)[full])
            answer.move(found, "when every legal move has a prior of 0")
    return "picks the legal move with the highest prior"


EXERCISES = encode, outcomes, favourite
