"""`seconds` is a limit in this process, by the tournament's rule."""

import gc
import itertools
import os
import pickle
import subprocess
import sys
import time
from collections import namedtuple
from contextlib import ExitStack

import pytest
from linkstone import (
    AlphaBetaBot,
    Bot,
    Connect4,
    GameBoard,
    Record,
    Results,
    compare,
    load,
    match,
    play,
)
from linkstone._bots.limit import Limit
from linkstone._bots.stopwatch import Stopwatch
from linkstone._system import cores
from python_games import first, last

ALMOST_WON = Connect4().after_moves("0 1 0 1 0 1")


def sleeper(state):
    time.sleep(0.4)
    return first(state)


def worker(state):
    until = time.process_time() + 0.3
    while time.process_time() < until:
        pass
    return first(state)


class SlowListener(Bot):
    def new_game(self, start, player):
        time.sleep(0.4)

    def choose(self, state):
        return first(state)


@pytest.mark.parametrize("slow", [sleeper, worker, SlowListener])
def test_a_late_move_forfeits_even_if_it_would_win(slow):
    record = play(ALMOST_WON, [slow, last], seconds=0.01)
    assert (record.won_by, record.reason, record.moves) == (2, "forfeit", ())
    assert record.info["forfeit"]["message"] == "took more than 0.01 s for a move"


@pytest.mark.parametrize("workers", [1, 2])
def test_a_match_counts_the_forfeits(workers):
    results = match(Connect4(), [sleeper, last], 2, seconds=0.01, workers=workers)
    assert [(row.name, row.forfeits) for row in results.standings] == [("last", 0), ("sleeper", 2)]


def test_a_slow_bot_is_not_better():
    comparison = compare(Connect4(), sleeper, last, games=2, seconds=0.01, workers=1)
    assert "sleeper lost 2 of its games by forfeit" in str(comparison)


def test_the_built_in_bots_never_forfeit_on_seconds_nor_a_level_on_its_clock():
    slow_search = AlphaBetaBot(1, evaluate=lambda state, player: time.sleep(0.05) or 0)
    for bot in "level10", "expert", "hard", slow_search:
        assert play(GameBoard(4, 4, 3), [bot, "random"], seconds=1e-6).final.is_over
    assert play(GameBoard(4, 4, 3), ["level10", "level1"], clock=1e-6).final.is_over


def test_a_sweep_of_the_whole_process_is_not_the_bots_time():
    class Ballast:
        """Garbage whose sweep is slow, and leaves the same again."""

        def __init__(self):
            self.cycle = self

        def __del__(self):
            if is_wanted:
                time.sleep(0.3)
                Ballast()

    is_wanted = True
    try:
        Ballast()
        record = play(ALMOST_WON, [lambda state: gc.collect() * 0, last], seconds=0.1)
    finally:
        is_wanted = False
    assert record.reason == "win"


@pytest.mark.linux_only("to share one core")
@pytest.mark.parametrize("limit", [{"seconds": 0.1}, {"clock": 0.1}])
def test_a_busy_machine_forfeits_only_the_bot_that_sleeps(limit):
    def steady(state):
        until = time.thread_time() + 0.08
        while time.thread_time() < until:
            pass
        return 0

    hog = "import time\nprint(flush=True)\nwhile time.process_time() < 30: pass"
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, all_cores := os.sched_getaffinity(0))
        os.sched_setaffinity(0, [min(all_cores)])
        for _ in range(4):
            process = subprocess.Popen([sys.executable, "-Sc", hog], stdout=subprocess.PIPE)
            stack.callback(stack.enter_context(process).kill)
            process.stdout.readline()
        for bot in steady, lambda state: time.sleep(0.001) or steady(state):
            assert play(ALMOST_WON, [bot, last], **limit).reason == "win"
        assert play(ALMOST_WON, [sleeper, last], **limit).reason == "forfeit"


@pytest.mark.needs_processes("for psutil")
@pytest.mark.parametrize(
    ("idle", "is_fresh", "taken", "computed", "is_late"),
    [
        (1, True, 0.1, 0, True),
        (1, False, 0.1, 0, True),  # As on macOS, whose counters stand still for a while.
        (0, True, 0.1, 0, False),
        (0, True, 0.5, 0, True),  # Even on a busy machine, this is sleep.
        (0, False, 0.5, 0, True),
        (0, True, 0.5, 0.04, False),
        (0, True, 0.5, 0.08, True),
    ],
)
def test_other_systems_tell_sleep_from_a_busy_machine(
    idle, is_fresh, taken, computed, is_late, monkeypatch
):
    times = namedtuple("times", "user idle")
    ticks, spent = iter([1, 2, 2 + is_fresh]), iter([0, computed])
    monkeypatch.setattr(
        "psutil.cpu_times", lambda: times((1 - idle) * (t := next(ticks)), idle * t)
    )
    monkeypatch.setattr(cores, "IS_LINUX", False)
    monkeypatch.setattr(cores, "cpu_seconds", lambda pids: next(spent))
    monkeypatch.setattr(cores.Load, "_latest", ())
    cores.Load()  # An earlier turn.
    stopwatch = Stopwatch([0], Limit(0.05))
    assert stopwatch.is_late(stopwatch.began + taken) == is_late


@pytest.mark.needs_processes("for psutil")
@pytest.mark.parametrize(("computed", "is_late"), [(0.04, True), (0.05, False)])
def test_other_systems_forfeit_a_bot_that_computes_and_then_sleeps(computed, is_late, monkeypatch):
    times, ticks = namedtuple("times", "user idle"), itertools.count(1)
    spent = iter([0, 0.04, computed])
    monkeypatch.setattr("psutil.cpu_times", lambda: times(next(ticks), 0))
    monkeypatch.setattr(cores, "IS_LINUX", False)
    monkeypatch.setattr(cores, "cpu_seconds", lambda pids: next(spent))
    monkeypatch.setattr(cores.Load, "_latest", ())
    stopwatch = Stopwatch([0], Limit(0.05))
    assert not stopwatch.is_late(stopwatch.began + 0.1)
    assert stopwatch.is_late(stopwatch.began + 0.4) == is_late


@pytest.mark.needs_processes("for psutil")
def test_other_systems_forfeit_a_sleeper_in_this_process(monkeypatch):
    monkeypatch.setattr(cores, "IS_LINUX", False)
    assert play(ALMOST_WON, [sleeper, last], seconds=0.01).reason == "forfeit"


@pytest.mark.parametrize("limit", [{"seconds": 0.1}, {"clock": 0.1}])
def test_a_forfeit_among_three_has_no_winner(limit, tmp_path):
    results = match(GameBoard(tokens="XYZ"), [sleeper, first, last], 3, **limit)
    rows = {row.name: (row.wins, row.draws, row.losses, row.forfeits) for row in results.standings}
    assert rows == {"first": (0, 3, 0, 0), "last": (0, 3, 0, 0), "sleeper": (0, 0, 3, 3)}
    best, second, worst = (row.rating for row in results.standings)
    assert best == pytest.approx(second)
    assert second > worst
    record = results.records[0]
    assert (record.won_by, record.reason) == (None, "forfeit")
    record.save(tmp_path / "game.json")
    assert load(tmp_path / "game.json") == pickle.loads(pickle.dumps(record)) == record


def test_a_stored_forfeit_among_three_keeps_its_winner():
    record = Record(GameBoard(tokens="XYZ"), [0], ["a", "b", "c"], won_by=3, reason="forfeit")
    rows = {row.name: (row.wins, row.forfeits) for row in Results([record]).standings}
    assert rows == {"a": (0, 0), "b": (0, 1), "c": (1, 0)}


def test_a_browser_needs_only_the_time_of_day(monkeypatch):
    monkeypatch.setattr("linkstone._bots.stopwatch.HAS_PROCESSES", False)
    monkeypatch.setattr("linkstone._bots.stopwatch.cores", None)
    monkeypatch.delattr(time, "thread_time", raising=False)
    assert play(ALMOST_WON, [sleeper, last], seconds=0.01).reason == "forfeit"
    assert play(ALMOST_WON, [first, last], seconds=60).reason == "win"


@pytest.mark.parametrize(
    "workers", [1, pytest.param(2, marks=pytest.mark.needs_processes("workers"))]
)
def test_odds_follow_each_bot_from_seat_to_seat(workers):
    def expecting(free, bank):
        def bot(state, seconds, clock):
            assert seconds == free
            assert clock is None if bank is None else bank - 5 < clock <= bank
            return first(state)

        return bot

    bots = {"a": expecting(7, None), "b": expecting(0, 50), "c": expecting(None, None)}
    limits = {"seconds": (7, None, None), "clock": [None, 50, None]}
    results = match(Connect4(), bots, games=2, workers=workers, **limits)
    assert [record.final.is_over for record in results.records] == [True] * 6


@pytest.mark.parametrize("limit", ["seconds", "clock"])
def test_odds_hold_only_the_bot_that_they_are_for(limit):
    assert play(ALMOST_WON, [sleeper, last], **{limit: (None, 0.01)}).reason == "win"
    late = play(ALMOST_WON.after(2), [last, sleeper], **{limit: (None, 0.01)})
    assert (late.won_by, late.reason) == (1, "forfeit")


def test_odds_need_a_number_for_each_bot():
    with pytest.raises(ValueError, match=r"one for each of the 2 bots, not \(1, 2, 3\)"):
        play(Connect4(), [first, last], seconds=(1, 2, 3))
