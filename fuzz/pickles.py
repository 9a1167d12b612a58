"""The data that our classes restore themselves from. Pickle's own opcodes are not ours."""

from __future__ import annotations

import pickle
import sys
from typing import Any

import numpy as np
from linkstone import (
    AlphaBetaBot,
    BoardPosition,
    ExpertBot,
    GtpBot,
    HexState,
    MctsBot,
    RandomBot,
    Record,
    Results,
    Solver,
)
from linkstone._native import BaseBot, BaseState, Episodes, Solution

from .choices import Choices
from .games import DROP_GAMES, HEX_GAMES, check_state, random_moves, random_record

_GAMES = (*DROP_GAMES, *HEX_GAMES)
_SMALL = HexState(2)
_OTHERS = (
    RandomBot(7),
    AlphaBetaBot(3, 2.5, prune=False),
    MctsBot(50, exploration=0.5, seed=1),
    ExpertBot(0.5, seed=1),
    Solver(1),
    Solver(1).solve(_SMALL),
    AlphaBetaBot(2).search(_SMALL, tree=True),
    MctsBot(5, seed=1).search(_SMALL, tree=True).tree,
    BoardPosition(3, 5),
    GtpBot([sys.executable], 1, setup=["level 1"]),  # It is never called, so nothing is started.
)
_VALUES = (*_GAMES, RandomBot(1), b"X", (), (1, 2), np.int8(1), np.zeros((2, 2)))


def check(choices: Choices) -> bool:
    """Damaged data is refused with a plain error, or gives an object that works."""
    make, arguments, *rest = _original(choices).__reduce_ex__(4)
    try:
        if rest and rest[0] is not None:
            value = make(*arguments)
            value.__setstate__(choices.damage_data(rest[0], _VALUES))
        else:
            value = make(*choices.damage_data(arguments, _VALUES))
    except (TypeError, ValueError, FileNotFoundError):
        return False
    repr(pickle.loads(pickle.dumps(value)))
    try:
        _use(value)
    except ValueError as error:  # A board may hold a token of no player, and then says so.
        if "tokens=" not in str(error):
            raise
    return True


def _original(choices: Choices) -> Any:
    start: Any = choices.pick(_GAMES)
    match choices.below(5):
        case 0:
            return start.after_moves(random_moves(choices, start))
        case 1:
            record = random_record(choices, _GAMES)
            return Results([record], ["Cy"]) if choices.one_in(4) else record
        case 2:
            episodes = Episodes(start, RandomBot(1), 2, choices.pick((1, None)), None)
            episodes.reset(np.ones(2, np.bool_), 0)
            for seed in range(choices.below(4)):
                episodes.step([0, 0], seed)
            return episodes
        case _:
            return choices.pick(_OTHERS)


def _use(value: Any) -> None:
    if isinstance(value, BaseState):
        check_state(value)
    elif isinstance(value, Record):
        assert value.final == value.start.after_moves(value.moves)
    elif isinstance(value, BaseBot) and not isinstance(value, ExpertBot):
        assert value(_SMALL, seconds=0.01) in _SMALL.legal_moves()
    elif isinstance(value, Solution):
        value._repr_svg_()
    elif isinstance(value, Episodes):
        for seed in range(3):
            assert len(value.observations()) == len(value.players()) == len(value.states())
            value.step(value.masks().argmax(axis=1), seed)
