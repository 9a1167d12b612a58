"""Finding the adapted bots that keep a board of their own, and so need a game from its start."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from .._bots.faults import Forfeit
from .._submissions.files import listed
from .arena import Arena
from .jobs import Entry, Job, Program
from .pool import Runner

_GAMES = 4
_RANDOM = Program(digest="random", source="random", is_trusted=True)


def may_have_lost_track(forfeit: Forfeit) -> bool:
    """Tell whether a forfeit is one that a wrong idea of the board can cause."""
    return forfeit["kind"] in ("move", "exception")


def sound_in_whole_games(arena: Arena, names: Iterable[str], run: Runner) -> list[str]:
    """Return those of the adapted bots that forfeit none of a few games from the empty board."""
    sound = [name for name in names if arena.programs[name].adapter]
    for number in range(_GAMES):  # Game by game, so that a broken bot plays only one.
        failed = {
            name for name, outcome in run(_jobs(arena, sound, number)) if "forfeit" in outcome
        }
        sound = [name for name in sound if name not in failed]
    return sound


def advice_on(names: Collection[str], remedy: str) -> str:
    """Return what to tell the teacher of the bots that forfeit only after moves of others."""
    return (
        f"{listed(sorted(names), 10)} forfeited where play began after moves that were made for "
        f"the bot, and in none of {_GAMES} games from the empty board. Such a bot may keep its own "
        "board from the moves that it is told, which no adapter can set up for it. If your course "
        f"allows that, {remedy}."
    )


def _jobs(arena: Arena, names: Iterable[str], number: int) -> Iterator[tuple[str, Job]]:
    seat = 1 + number % 2
    for name in names:
        job = arena.job(f"a whole game of {name}", {seat: name}, salt=["whole game", number])
        job.entries[3 - seat] = Entry(_RANDOM, number)
        yield name, job
