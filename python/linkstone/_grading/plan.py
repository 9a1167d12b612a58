"""Making sections of a rubric's parts: opponents entered, openings and positions drawn."""

from __future__ import annotations

import hashlib
import reprlib
from collections.abc import Iterator
from typing import Any

from .._arena.arena import Arena
from .._bots.sources import BotSource, name_bots
from .._errors import InputError
from .._native import checked_int, checked_time, has_own_rules
from .._positions.solved import solved_games
from .._referee.schedule import Fixture, round_robin
from .._system.arguments import MAX_SEED
from .._system.terminal import tell
from .options import LADDER, MAX_GAMES, MAX_POSITIONS, POSITIONS, MarkingOptions
from .own_positions import read_own_positions
from .puzzles import SOLVED_TOPICS, TOPICS, Puzzle, draw_any_positions, draw_puzzles
from .rubric import Rubric, RubricPart
from .sections.base import SUBMISSION, Section, with_rules
from .sections.games import Games
from .sections.manual import Manual
from .sections.questions import Positions, Speed
from .sections.search_check import CHECK_SECONDS, SearchCheck, probe_of
from .sections.teachers_tests import TEST_SECONDS, TeachersTests, read_tests

LADDER_POINTS = 60.0
PUZZLE_POINTS = 40.0

_SECONDS_OF_KIND = {"check": CHECK_SECONDS, "tests": TEST_SECONDS}


class Plan:
    """The sections of a marking. Making it checks the rubric's values, and runs nobody's bot.

    Attributes:
        opponents: The bots that it has entered into the arena, by name.
        left_out: What needs the solver, where that does not know the rules.
    """

    def __init__(self, arena: Arena, rubric: Rubric, options: MarkingOptions) -> None:
        self._arena, self._rubric = arena, rubric
        self._ladder = name_bots(LADDER if options.ladder is None else options.ladder, "ladder")
        if not self._ladder:
            raise InputError("ladder needs at least one bot")
        self._games = checked_int("games", options.games, 1, MAX_GAMES)
        self._positions = checked_int("positions", options.positions, 0, MAX_POSITIONS)
        self.opponents: dict[str, BotSource] = {}
        self.left_out: list[str] = []
        self._too_strong: list[str] = []
        self.sections = self._of_rubric() if rubric.parts else self._by_default()
        for name in _overruled(rubric, options):
            tell(f"--{name} has no effect: no part of {rubric.path} leaves that open.")
        self.left_out += [f"the games against {name}" for name in dict.fromkeys(self._too_strong)]

    def _by_default(self) -> list[Section]:
        arena = self._arena
        ladder = self._enter(self._ladder)
        if not ladder:
            name = self._too_strong[0]
            raise InputError(f"{name} plays only by linkstone's own rules: add another opponent")
        count = self._positions
        topics = draw_puzzles(arena.start, count, arena.seed) if count else {}
        if count and not has_own_rules(arena.start):
            self.left_out.append("the endgame and middle-game positions")
        # Without puzzles, the ladder carries all the points.
        points = (LADDER_POINTS if topics else LADDER_POINTS + PUZZLE_POINTS) / len(ladder)
        sections: list[Section] = [
            Games(f"Games against {name}", points, False, arena, _games(arena, name, self._games))
            for name in ladder
        ]
        for topic, puzzles in topics.items():
            name = f"Positions: {topic.lower()}"
            sections.append(Positions(name, PUZZLE_POINTS / len(topics), False, arena, puzzles))
        return sections

    def _of_rubric(self) -> list[Section]:
        rubric, sections = self._rubric, []
        for part in rubric.parts:
            try:
                section = self._section(part)
            except ValueError as error:
                raise InputError(f"{rubric.path}: the part {part.name!r}: {error}") from None
            section.full_at = part.keys.get("full_at", 1.0)
            if len(section) or part.kind == "manual":
                sections.append(section)
            else:
                self.left_out.append(f"the part {part.name!r}")
        if not sections:
            raise InputError(f"{rubric.path}: every part needs the solver, which lacks these rules")
        return sections

    def _section(self, part: RubricPart) -> Section:
        keys = part.keys
        seconds = keys.get("seconds", _SECONDS_OF_KIND.get(part.kind))
        seconds = None if seconds is None else checked_time("seconds", seconds)
        arena = with_rules(self._arena, self._seed(part), seconds)
        head = part.name, part.points, part.hidden, arena
        if part.kind == "games":
            games = checked_int("games", keys.get("games", self._games), 1, MAX_GAMES)
            bots = name_bots(keys["opponents"]) if "opponents" in keys else self._ladder
            return Games(*head, [f for n in self._enter(bots) for f in _games(arena, n, games)])
        if part.kind == "positions":
            return Positions(*head, self._puzzles(keys, arena))
        if part.kind == "speed":
            return Speed(*head, draw_any_positions(arena.start, self._count(keys), arena.seed))
        if part.kind == "tests":
            return TeachersTests(*head, read_tests(keys["file"], arena))
        if part.kind == "manual":
            return Manual(*head)
        return SearchCheck(*head, probe_of(keys), keys.get("file"))

    def _seed(self, part: RubricPart) -> int:
        """Return a part's seed. A hidden one must not ask what a visible one gives away."""
        if "seed" in part.keys:
            return checked_int("seed", part.keys["seed"], 0, MAX_SEED)
        if not part.hidden:
            return self._arena.seed
        return int.from_bytes(
            hashlib.sha256(f"{self._arena.seed} {part.name}".encode()).digest()[:8], "big"
        )

    def _count(self, keys: dict[str, Any]) -> int:
        count = keys.get("positions", self._positions or POSITIONS)
        return checked_int("positions", count, 1, MAX_POSITIONS)

    def _puzzles(self, keys: dict[str, Any], arena: Arena) -> list[Puzzle]:
        """Return a part's positions, or none if they need a solver that lacks these rules."""
        is_own = isinstance(keys.get("positions"), list)
        if is_own + ("topic" in keys) + ("ply" in keys) > 1:
            raise InputError("give only one of topic, ply and a list of positions")
        if is_own:
            return read_own_positions(arena.start, keys["positions"])
        count = self._count(keys)
        if "ply" in keys:
            games = solved_games(arena.start, count, keys["ply"], arena.seed)
            return [Puzzle(moves, right) for _, moves, right in games]
        topics = list(TOPICS)
        if "topic" in keys:
            topics = [" ".join(keys["topic"].split()).capitalize()]
            if topics[0] not in TOPICS:
                allowed = ", ".join(repr(topic.lower()) for topic in TOPICS)
                raise InputError(f"topic is one of {allowed}, not {reprlib.repr(keys['topic'])}")
        if not has_own_rules(arena.start) and topics[0] in SOLVED_TOPICS:
            return []
        drawn = draw_puzzles(arena.start, count, arena.seed, topics)
        if not drawn:
            raise InputError("this game offers no such position: choose another topic")
        return [puzzle for puzzles in drawn.values() for puzzle in puzzles]

    def _enter(self, bots: dict[str, BotSource]) -> list[str]:
        """Enter the opponents that can play this game, and return their names."""
        names = []
        for name, bot in bots.items():
            if not self._arena.can_play(bot):
                self._too_strong.append(name)
                continue
            while self.opponents.get(name, bot) != bot:  # Another part's, from another folder.
                name += "'"
            if name not in self.opponents:
                self._arena.enter({name: bot}, as_yardsticks=True)
                self.opponents[name] = bot
            names.append(name)
        return names


def _overruled(rubric: Rubric, options: MarkingOptions) -> Iterator[str]:
    """Yield the options that were set, though each part that could use one has its own value."""
    for name, key, kinds in [
        ("ladder", "opponents", ["games"]),
        ("games", "games", ["games"]),
        ("positions", "positions", ["positions", "speed"]),
    ]:
        is_used = any(part.kind in kinds and key not in part.keys for part in rubric.parts)
        if rubric.parts and not is_used and getattr(options, name) != getattr(MarkingOptions, name):
            yield name


def _games(arena: Arena, opponent: str, games: int) -> list[Fixture]:
    names = [SUBMISSION, opponent]
    return list(round_robin(arena.start, names, 2, games, arena.opening_plies, arena.seed))
