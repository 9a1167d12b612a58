"""Whatever users give as a bot (a function, a `Bot`, a built-in name, a file), named and seated."""

from __future__ import annotations

import functools
import inspect
import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._native import BaseBot, ExpertBot, LevelBot, MctsBot, RandomBot
from .._system.arguments import MAX_BOTS, checked_list
from .bot import Bot, is_bot_class
from .files import BotFile
from .kaggle import AgentBot, last_callable, names_an_observation
from .limit import TIME_PARAMETERS, parameters_of, takes_state_alone
from .seats import ExpertSeat, FunctionSeat, RememberingSeat, Seat

BotFunction = Callable[..., Any]
BotSource = BotFunction | str | os.PathLike[str]
Bots = Iterable[BotSource] | Mapping[str, BotSource]


def _level_seat(level: int, name: str, seed: int | None) -> Seat:
    return FunctionSeat(name, LevelBot(level, seed))


# Each makes a seat from a name and a seed.
BUILT_IN_BOTS: dict[str, Callable[[str, int | None], Seat]] = {
    "random": lambda name, seed: FunctionSeat(name, RandomBot(seed=seed)),
    "easy": lambda name, seed: FunctionSeat(name, MctsBot(simulations=30, seed=seed)),
    "medium": lambda name, seed: FunctionSeat(name, MctsBot(simulations=500, seed=seed)),
    "hard": lambda name, seed: FunctionSeat(name, MctsBot(simulations=20_000, seed=seed)),
    "expert": ExpertSeat,
    **{f"level{number}": functools.partial(_level_seat, number) for number in range(1, 11)},
}
BUILT_IN_NAMES = "random, easy, medium, hard, expert, level1 to level10"

# The repr of a function or an object, whose address differs from run to run.
_WITH_ADDRESS = re.compile(r"<(?:function )?(?:\S+\.)?(\S+)(?: object)? at 0x\w+>")
_KAGGLES_PARAMETERS = re.compile(r"obs(ervation)? (cfg|conf|config|configuration)\b")

_warned: dict[Any, Any] = {}  # Where `warnings` notes what it has shown.


def make_seat(source: BotSource, name: str | None = None, seed: int | None = None) -> Seat:
    """Make a bot ready to play. `seed` goes to a built-in bot that is given by name."""
    name = bot_name(source) if name is None else name
    if isinstance(source, str) and source in BUILT_IN_BOTS:
        return BUILT_IN_BOTS[source](name, seed)
    file = None
    if isinstance(source, str | os.PathLike):
        require_known(source)
        file = BotFile(Path(source))
    bot: Any = _bot_in(file, kaggle=False) if file else as_bot(source)
    if isinstance(bot, Bot) or is_bot_class(bot):
        return RememberingSeat(name, bot, file)
    return FunctionSeat(name, bot, file)


def as_bot(source: object) -> BotFunction:
    """Return a bot that is given as an object. One of (obs, config) is a Kaggle agent."""
    if isinstance(source, type) and not is_bot_class(source):
        raise TypeError(
            f"a bot cannot be a class, unless it extends Bot: write {source.__name__}(...)"
        )
    if isinstance(source, functools.partial) and is_bot_class(source.func):
        name = bot_name(source)
        raise TypeError(
            f"a partial of {name} is no bot: write {name}(...), or a subclass with those settings"
        )
    if not callable(source):
        raise TypeError(f"a bot is a function, a built-in name or a file's path, not {source!r}")
    return AgentBot(source, bot_name(source)) if _is_agent(source) else source


def require_known(source: str | os.PathLike[str]) -> None:
    """Refuse a word that is no file, as the misspelt name of a built-in bot."""
    if (
        isinstance(source, str)
        and not source.lower().endswith(".py")
        and not os.path.exists(source)
    ):
        raise ValueError(
            f"there is no bot {source!r}: give one of {BUILT_IN_NAMES}, or a Python file"
        )


def is_built_in(source: object) -> bool:
    """Tell whether a bot is given by a built-in name."""
    return isinstance(source, str) and source in BUILT_IN_BOTS


def is_expert(source: object) -> bool:
    """Tell whether a bot is one of ours that knows only linkstone's own rules."""
    is_named = is_built_in(source) and str(source).startswith(("expert", "level"))
    return is_named or isinstance(source, ExpertBot)


def bot_name(source: BotSource) -> str:
    """Return what to call a bot that was given no name."""
    if isinstance(source, str | os.PathLike):
        return Path(source).stem
    if isinstance(source, functools.partial):
        return bot_name(source.func)
    for attribute in ("name", "__name__"):
        if isinstance(name := getattr(source, attribute, None), str):
            return name
    if isinstance(source, BaseBot):  # Its settings tell two of a kind apart.
        return _WITH_ADDRESS.sub(r"\1", repr(source))
    return type(source).__name__


def name_bots(bots: Bots) -> dict[str, BotSource]:
    """Return the bots by name, in order. The second "easy" of a list becomes "easy (2)"."""
    if isinstance(bots, Mapping):
        for name in checked_list("bots", bots.keys(), "bots", MAX_BOTS):
            if not isinstance(name, str):
                raise TypeError(f"a bot's name must be a str, not {name!r}")
        return dict(bots)
    named: dict[str, BotSource] = {}
    for source in checked_list("bots", bots, "bots", MAX_BOTS):
        name = stem = bot_name(source)
        number = 1
        while name in named:
            number += 1
            name = f"{stem} ({number})"
        named[name] = source
    return named


def load_bot_file(path: str | os.PathLike[str], kaggle: bool = False) -> BotFunction:
    """Run a Kaggle agent's file afresh, and return the agent.

    With `kaggle`, the file is known to hold one, whatever its name and its arguments.
    """
    return _bot_in(BotFile(Path(path)), kaggle)


def holds_kaggle_agent(path: Path) -> bool:
    """Run a bot's file, and tell whether it is written for Kaggle."""
    file = BotFile(path)
    members = vars(file.module)
    last = members.get(last_callable(members) or "")
    if last and not callable(members.get("bot")) and _has_kaggles_parameters(last):
        with suppress(TypeError, ValueError):  # Only for its warning, since Kaggle's choice holds.
            _bot_in(file, kaggle=True)
        return True
    bot = _bot_in(file, kaggle=False)
    return isinstance(bot, AgentBot) or (names_an_observation(bot) and "bot" not in members)


def _bot_in(file: BotFile, kaggle: bool) -> BotFunction:
    name = _name_of_bot(file, kaggle)
    bot: BotFunction = vars(file.module)[name]
    if not kaggle and (isinstance(bot, Bot) or is_bot_class(bot)):
        return bot
    if isinstance(bot, type) or not callable(bot):
        raise TypeError(
            f"{name} in {file.path} must be a function of the state, or extend linkstone.Bot, "
            f"not {bot!r}"
        )
    if not isinstance(bot, BaseBot):
        bot = file.with_helpers(bot)
    if kaggle or name == "agent" or _is_agent(bot):
        _warn_if_kaggle_plays_another(file, name)
        path = os.path.abspath(file.path)
        return AgentBot(bot, bot_name(path), file, functools.partial(load_bot_file, path, kaggle))
    return bot


def _name_of_bot(file: BotFile, kaggle: bool) -> str:
    """Choose a file's `bot`, else its `agent`, else its `Bot` subclass, else its last function."""
    members = vars(file.module)
    own = {
        name: value
        for name, value in members.items()
        if callable(value) and getattr(value, "__module__", None) == file.module.__name__
    }
    functions = [name for name, value in own.items() if not isinstance(value, type)]
    candidates = [name for name in (["agent"] if kaggle else ["bot", "agent"]) if name in members]
    if candidates == ["agent"] and functions and _serves(members["agent"], own[functions[-1]]):
        return functions[-1]
    if not kaggle:
        # A class that it only imports plays if the file has nothing of its own.
        candidates = candidates[:1] or _last_heirs(own) or functions[-1:] or _last_heirs(members)
    candidates = candidates or functions[-1:]
    if not candidates:
        needed = "agent(obs, config)" if kaggle else "bot(state), or a class that extends Bot"
        raise ValueError(f"{file.path} defines no bot: it needs a function {needed}")
    if len(candidates) > 1:
        raise ValueError(
            f"{file.path} has several bots, {' and '.join(candidates)}: "
            f"choose one with a line such as bot = {candidates[-1]}"
        )
    return candidates[0]


def _last_heirs(members: Mapping[str, Any]) -> list[str]:
    """Return the names of the subclasses of `Bot` that no other member extends."""
    names = {kind: name for name, kind in members.items() if is_bot_class(kind) and kind is not Bot}
    extended = {base for kind in names for base in kind.__mro__[1:]}
    return [name for kind, name in names.items() if kind not in extended]


def _serves(agent: Any, last: BotFunction) -> bool:
    """Tell whether a file's `agent` is only a model, and its last function is what plays."""
    if isinstance(agent, type) or not callable(agent):
        return _is_agent(last) or names_an_observation(last)
    could_play = inspect.isroutine(agent) or _is_agent(agent) or names_an_observation(agent)
    return not could_play and _is_agent(last) and names_an_observation(last)


def _warn_if_kaggle_plays_another(file: BotFile, name: str) -> None:
    members = vars(file.module)
    last = last_callable(members) or name
    if members[last] is not members[name]:
        code = getattr(members[last], "__code__", None)
        line = code.co_firstlineno if code and code.co_filename == file.module.__file__ else 0
        warnings.warn_explicit(
            f"linkstone plays {name}, but Kaggle would play {last}, the last callable in "
            f"{file.path.name}: put the one that you mean last, and call it agent",
            UserWarning,
            str(file.path),
            line,
            registry=_warned,
        )


def _has_kaggles_parameters(function: BotFunction) -> bool:
    return bool(_KAGGLES_PARAMETERS.match(" ".join(parameters_of(function))))


def _is_agent(function: BotFunction) -> bool:
    """Tell whether it needs a second argument, or has Kaggle's names for two."""
    if isinstance(function, BaseBot | Bot | type) or takes_state_alone(function):
        return False
    if _has_kaggles_parameters(function) and bot_name(function) != "bot":
        return True
    needed = [
        name
        for name, parameter in parameters_of(function).items()
        if parameter.default is parameter.empty and parameter.kind < parameter.VAR_POSITIONAL
    ]
    return len(needed) == 2 and needed[1] not in TIME_PARAMETERS
