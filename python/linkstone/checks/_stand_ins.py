"""Telling work that a check cannot call from no work at all. A person has to mark the first."""

from __future__ import annotations

import difflib
import inspect
import os
import re
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from . import _mcts, _minimax
from ._answers import as_number, is_pair
from ._check import Check
from ._guard import MAX_LINES, call, seeded_and_silent, signature_fault

# What the name or the variables of an attempt at each search are likely to hold.
SEARCH_WORDS = {
    "check_minimax": re.compile(r"(?i)mini?_?max|negamax|max_?val"),
    "check_alpha_beta": re.compile(r"(?i)beta|prun"),
    "check_expectimax": re.compile(r"(?i)expecti|chance"),
    "check_mcts": re.compile(r"(?i)mcts|monte|(?<![a-z])uc[tb]|backprop|simulations"),
}
_MOST_TRIED = 8


def other_form(search: Callable[..., Any], check: str) -> str:
    """Say so if a search has been written, but takes other parameters than the check gives."""
    parameters = _parameters(check)
    if not signature_fault(search, *parameters) or _is_unwritten(search):
        return ""
    taken = ", ".join(inspect.signature(search, follow_wrapped=False).parameters)
    return f"the search takes ({taken}), and the check gives ({', '.join(parameters)})"


def needs_a_board(search: Callable[..., Any], check: str, member: str, start: Any) -> str:
    """Say so if a search that wanted a member of the check's states does work on the real game."""
    arguments = (10,) if check == "check_mcts" else (1, start.to_move, lambda state, player: 0.0)
    with seeded_and_silent():
        answer = call(search, start, *arguments, lines=10 * MAX_LINES).answer
    if as_number(answer) is None and not is_pair(answer):
        return ""
    return f"the search uses state.{member}, which the real game has and the check's games have not"


def other_name(module: ModuleType, wanted: str, check: str, run: Callable[[Any], Check]) -> str:
    """Say which function of a module may be the one that it lacks, if any may."""
    written = {name: each for name, each in _functions(module) if not _is_unwritten(each)}
    alike = difflib.get_close_matches(wanted, written, cutoff=0.8)
    alike += (
        name
        for name, each in written.items()
        if SEARCH_WORDS[check].search(" ".join([name, *each.__code__.co_varnames]))
    )
    fitting = [
        name
        for name in dict.fromkeys([*alike, *written])
        if "." not in name and not signature_fault(written[name], *_parameters(check))
    ]
    for name in fitting[:_MOST_TRIED]:
        # A plain minimax scores half as an alpha-beta, and is no attempt at one.
        if (score := run(written[name]).score) > 0.5 or alike[:1] == [name]:
            return f"its {name} would earn {score:.0%}"
    return f"its {alike[0]} may be that search" if alike else ""


def _parameters(check: str) -> tuple[str, ...]:
    return _mcts.PARAMETERS if check == "check_mcts" else _minimax.PARAMETERS


def _functions(module: ModuleType) -> Iterator[tuple[str, FunctionType]]:
    """Yield the student's own functions that it has, and those of its classes and modules."""
    home = os.path.dirname(module.__file__ or "") + os.sep

    def members(prefix: str, holder: Any) -> Iterator[tuple[str, Any]]:
        for name, value in list(vars(holder).items()):
            yield prefix + name, value
            is_own = type(value) is ModuleType and str(vars(value).get("__file__")).startswith(home)
            if isinstance(holder, ModuleType) and (
                isinstance(value, type) or (is_own and not prefix)
            ):
                yield from members(f"{prefix}{name}.", value)

    for label, member in members("", module):
        function = inspect.unwrap(member) if callable(member) else member
        if isinstance(function, FunctionType) and (
            function.__module__ == module.__name__ or function.__code__.co_filename.startswith(home)
        ):
            yield label, function


def _is_unwritten(function: Callable[..., Any]) -> bool:
    """Tell a body such as `pass`, `return 0` or `raise NotImplementedError`: it calls nothing."""
    code = getattr(function, "__code__", None)
    if code is None or code.co_freevars or any(map(inspect.iscode, code.co_consts)):
        return False
    return all(name.endswith(("Error", "Exception")) for name in code.co_names)
