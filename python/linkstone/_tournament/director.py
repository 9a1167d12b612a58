"""Playing a tournament's games that its log lacks: all at once, or a Swiss round at a time."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._arena.arena import Arena, round_of
from .._arena.jobs import may_be_mended
from .._arena.pool import Runner
from .._arena.whole_games import advice_on, may_have_lost_track, sound_in_whole_games
from .._formats.tournament_log import GameKey
from .._records.record import Record
from .._records.results import Results
from .._referee.schedule import Fixture, draw_openings, round_robin
from .._system.progress import progress_bar
from .._system.terminal import tell
from .log import GameLog
from .swiss import Swiss


class Director:
    """Gets the games of the arena's bots, from the log where it has them."""

    def __init__(self, arena: Arena, log: GameLog, run: Runner) -> None:
        self._arena, self._log, self._run = arena, log, run
        self._names = list(arena.programs)
        self._tried: set[str] = set()

    def round_robin(self, games: int, by_lot: bool) -> Results:
        """Play every pairing. An odd game is begun by the first on the list, unless `by_lot`."""
        arena = self._arena
        fixtures = round_robin(
            arena.start, self._names, 2, games, arena.opening_plies, arena.seed, arena.openings
        )
        if games % 2:
            fixtures = (self._seated(f, by_lot) if f.number == games - 1 else f for f in fixtures)
        return Results(self._play(fixtures, "Playing"), self._names)

    def _seated(self, odd_game: Fixture, by_lot: bool) -> Fixture:
        """Choose who begins. The class list would give away who is who in an anonymous report."""

        def lot(fixture: Fixture) -> tuple[bool, bytes]:
            key = self._key(fixture)
            drawn = hashlib.sha256(ascii(key).encode()).digest()  # It depends on their code.
            return key not in self._log.games, drawn if by_lot else b""

        return min(odd_game, odd_game._replace(players=odd_game.players[::-1]), key=lot)

    def _key(self, fixture: Fixture) -> GameKey:
        digests = tuple(self._arena.programs[name].digest for name in fixture.players)
        return GameKey(fixture.players, digests, round_of(fixture))

    def swiss(self, games: int, rounds: int) -> Iterator[Results]:
        """Yield the results so far, after each round."""
        arena = self._arena
        openings = draw_openings(arena.start, arena.opening_plies, arena.seed, arena.openings)
        swiss = Swiss(self._names, rounds, games, openings, arena.seed)
        begun = defaultdict(list)
        for key in reversed(self._log.games):  # A later run may have paired a round anew.
            begun[swiss.round_of(key.round)].append(key.players)
        results = Results([], self._names)
        for number in range(rounds):
            ratings = {standing.name: standing.rating for standing in results.standings}
            fixtures = swiss.next_round(ratings, begun[number])
            records = self._play(fixtures, f"Round {number + 1} of {rounds}")
            results = Results([*results.records, *records], self._names)
            yield results

    def tell_of_board_keepers(self, results: Results) -> None:
        """Tell of the adapted bots that forfeit only because games start from an opening."""
        suspects = {
            record.players[forfeit["player"] - 1]
            for record in results.records
            if (forfeit := record.info.get("forfeit"))
            and may_have_lost_track(forfeit)
            and record.info.get("opening_plies")
        }
        if names := sound_in_whole_games(self._arena, sorted(suspects), self._run):
            tell(advice_on(names, "play again in another folder, with --opening-plies 0"))

    def _play(self, fixtures: Iterable[Fixture], label: str) -> list[Record[Any]]:
        arena, log = self._arena, self._log
        schedule = {self._key(fixture): fixture for fixture in fixtures}
        # A bot that could not load or import gets another try: its package may be installed by now.
        missing = {
            key: fixture
            for key, fixture in schedule.items()
            if key not in log.games
            or _deserves_another_try(log.games[key])
            or not arena.confinement.accepts(log.games[key].info)
        }
        self._try_loading({name for key in missing for name in key.players})
        playable = {}
        for key, fixture in missing.items():
            absent = [seat for seat, name in enumerate(key.players, 1) if name in arena.failures]
            if not absent:
                playable[key] = fixture
            elif len(absent) == 2:  # Nobody could have won.
                log.games.pop(key, None)
            else:
                record = arena.record(fixture, arena.walkover(fixture, absent[0]))
                if log.games.get(key) != record:
                    log.add(key, record)
        if kept := len(schedule) - len(missing):
            done = "1 game is" if kept == 1 else f"{kept:,} games are"
            rest = "1 is" if len(playable) == 1 else f"{len(playable):,} are"
            left = f"{done} in the log, and {rest} left to play."
            tell(f"Resuming: {left}" if label == "Playing" else f"{label}: {left}")
        jobs = ((key, arena.game(fixture)) for key, fixture in playable.items())
        with progress_bar(label, len(playable)) as advance:
            for key, outcome in self._run(jobs):
                log.add(key, arena.record(playable[key], outcome))
                advance()
        records = [log.games[key] for key in schedule if key in log.games]
        self._require_sound_adapter(records)
        return records

    def _require_sound_adapter(self, records: list[Record[Any]]) -> None:
        arena = self._arena
        faults: dict[str, list[Mapping[str, Any]]] = {
            name: []
            for name in self._names
            if arena.programs[name].adapter and name not in arena.failures
        }
        for record in records:
            if "adapter_fault" in record.info:
                loser = record.players[record.info["forfeit"]["player"] - 1]
                faults.get(loser, []).append(record.info)
        if arena.adapter:
            arena.adapter.require_sound_in_play(faults.values())

    def _try_loading(self, needed: set[str]) -> None:
        arena = self._arena
        if arena.adapter and needed:  # Only the whole class can show that it is broken.
            needed = set(self._names)
        names = [
            name
            for name in self._names
            if name not in self._tried and (name in needed or name in arena.failures)
        ]
        self._tried.update(names)
        arena.try_loading(names, self._run)
        for name in names:
            for sentence in arena.submissions[name].choices() if name in arena.submissions else ():
                tell(f"{name}: {sentence}")
            if failure := arena.failures.get(name):
                tell(f"{name} cannot load, and forfeits its games: {failure['message']}")


def _deserves_another_try(record: Record[Any]) -> bool:
    forfeit = record.info.get("forfeit")
    return bool(forfeit and (forfeit["kind"] == "load" or may_be_mended(forfeit)))
