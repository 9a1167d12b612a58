"""Which of the names that a file or a notebook has defined is its bot."""

from __future__ import annotations

import dis
import functools
import inspect
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._bots.bot import Bot, is_bot_class
from .._bots.kaggle import is_observation, names_an_observation
from .._bots.limit import TIME_PARAMETERS, parameters_of
from .._bots.sources import is_agent
from .._errors import InputError
from .._system.fingerprint import names_in

BOT_NAMES = ("bot", "agent")

# As a second parameter these mark an evaluation. A Kaggle agent's is a configuration.
_PLAYER_PARAMETERS = ("player", "piece", "mark", "me", "side", "color", "colour")
_POSITION = re.compile(r"(?i).*(state|board|pos|game|obs).*|[a-z_]|gs|st")


class Choice(NamedTuple):
    """The name that plays, and the others that its author may have meant."""

    name: str
    passed_over: tuple[str, ...] = ()


def choose_bot(members: Mapping[str, Any], where: str, kaggle: bool = False) -> Choice:
    """Choose `bot`, else `agent`, else the `Bot` subclass, else the last function that can play.

    With `kaggle`, the code is known to hold a Kaggle agent. `where` names it in an error.
    """
    own = {name: value for name, value in members.items() if _is_own(value, members)}
    functions = {name: value for name, value in own.items() if not isinstance(value, type)}
    named = [name for name in BOT_NAMES[kaggle:] if name in members]
    # This runs for every game of a tournament, and the search for another player is slow.
    is_settled = named[:1] == ["bot"] and callable(members["bot"])
    last = None if is_settled else _last_player(functions)
    if last:  # As after `for bot in ["easy", "hard"]`.
        named = [name for name in named if not isinstance(members[name], str)]
    if named == ["agent"] and last and _serves(members["agent"], own[last]):
        named = []
    if named:
        later = list(members)[list(members).index(named[0]) + 1 :]
        rivals = [name for name in later if name in functions and re.search("bot|agent", name)]
        bot = members[named[0]]
        rivals = [n for n in rivals if own[n] is not bot and not _uses(bot, n, own[n])]
        return Choice(named[0], tuple(name for name in rivals if _can_play(own[name])))
    # A class that it only imports plays if there is nothing of its own.
    if heirs := [] if kaggle else _last_heirs(own) or ([] if last else _last_heirs(members)):
        if len(heirs) > 1:
            raise InputError(
                f"{where} has several bots, {' and '.join(heirs)}: "
                f"choose one with a line such as bot = {heirs[-1]}"
            )
        return Choice(heirs[0])
    if not last:
        needed = "agent(obs, config)" if kaggle else "bot(state), or a class that extends Bot"
        raise InputError(f"{where} defines no bot: it needs a function {needed}")
    earlier = list(functions)[: list(functions).index(last)]
    users = functions.values() if re.search("bot|agent", last) else ()
    helpers = {name for name in earlier for user in users if _uses(user, name, functions[name])}
    others = [
        n for n in functions if n not in earlier or (_can_play(functions[n]) and n not in helpers)
    ]
    return Choice(last, tuple(name for name in reversed(others) if name != last))


def could_play(parameters: Sequence[str], required: Sequence[str]) -> bool:
    """Tell whether a function's positional parameters are those of a bot or a Kaggle agent."""
    required = [name for name in required if name not in TIME_PARAMETERS]
    if len(required) == 2:
        return is_observation(required[0]) or required[1] not in _PLAYER_PARAMETERS
    return bool(parameters) and len(required) < 2


def _is_own(value: Any, members: Mapping[str, Any]) -> bool:
    if isinstance(value, functools.partial):
        return True
    return callable(value) and getattr(value, "__module__", None) == members.get("__name__")


def _last_player(functions: Mapping[str, Any]) -> str | None:
    """Return the last function that could play, and that is not plainly a helper or a trial."""
    players = {name: function for name, function in functions.items() if _can_play(function)}

    def takes_position(function: Any) -> bool:
        first = next(iter(parameters_of(function)), "")
        return is_observation(first) if is_agent(function) else bool(_POSITION.fullmatch(first))

    likely = {name: function for name, function in players.items() if takes_position(function)}
    # `choose(current)` may be built on `score(state)`, but a `test(n)` of a bot is no bot.
    if not any(re.search("bot|agent", name) for name in likely):
        likely |= {
            name: function
            for name, function in players.items()
            if not likely
            or (not is_agent(function) and any(_uses(function, *i) for i in likely.items()))
        }
    leading = [
        name
        for name in players
        if name in likely
        and not any(_uses(likely[other], name, likely[name]) for other in likely if other != name)
    ]
    # A random player that comes last is there to be played against.
    leading = [name for name in leading if "random" not in name.lower()] or leading
    return next(reversed(leading or list(likely) or list(functions)), None)


def _can_play(function: Any) -> bool:
    found = parameters_of(function).values()
    positional = [p for p in found if p.kind <= p.VAR_POSITIONAL]
    required = [p.name for p in positional if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    return could_play([p.name for p in positional], required) and not _returns_nothing(function)


def _returns_nothing(function: Any) -> bool:
    """Tell a function such as `show(state)`, which ends with `None` on every path."""
    if not inspect.isfunction(function):
        return False
    steps = list(dis.get_instructions(function))
    results = [
        step if step.opname == "RETURN_CONST" else before
        for before, step in itertools.pairwise(steps)
        if step.opname in ("RETURN_CONST", "RETURN_VALUE")
    ]
    is_joined = any(step.opname == "RETURN_VALUE" and step.is_jump_target for step in steps)
    is_none = (step.opname.endswith("_CONST") and step.argval is None for step in results)
    return bool(results) and all(is_none) and not is_joined


def _uses(function: Any, name: str, value: Any) -> bool:
    if isinstance(function, functools.partial):
        return function.func is value
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code is not None and name in names_in(code)


def _last_heirs(members: Mapping[str, Any]) -> list[str]:
    """Return the names of the subclasses of `Bot` that no other member extends."""
    names = {kind: name for name, kind in members.items() if is_bot_class(kind) and kind is not Bot}
    extended = {base for kind in names for base in kind.__mro__[1:]}
    return [name for kind, name in names.items() if kind not in extended]


def _serves(agent: Any, last: Any) -> bool:
    """Tell whether `agent` is only a model or a module, and the last function is what plays."""
    if isinstance(agent, type) or not callable(agent):
        return is_agent(last) or names_an_observation(last) or inspect.ismodule(agent)
    could = inspect.isroutine(agent) or is_agent(agent) or names_an_observation(agent)
    return not could and is_agent(last) and names_an_observation(last)
