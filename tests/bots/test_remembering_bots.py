"""`Bot`, `Resign` and `clock=`. test_drivers.py has the order of the calls."""

import csv
import functools
import itertools
import subprocess
import sys
import time

import pytest
from arena_helpers import AMPLE, logged, write
from linkstone import (
    Bot,
    Connect4,
    ExpertBot,
    GameBoard,
    HexState,
    Resign,
    match,
    notebook,
    play,
    rl,
    tournament,
)
from linkstone._bots import sources
from linkstone._referee import session
from platform_skips import IS_POSIX
from python_games import Nim, first, last

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


class Counter(Bot):
    games = 0

    def new_game(self, start, player):
        self.games += 1

    def choose(self, state):
        return first(state)


def test_a_class_is_made_for_each_game_and_an_instance_is_kept():
    made = []

    class Fresh(Counter):
        def __init__(self):
            made.append(self)

    kept = Counter()
    assert match(Connect4(), [Fresh, kept], 4).records[0].players == ("Fresh", "Counter")
    assert ([bot.games for bot in made], kept.games) == ([1] * 4, 4)


def test_a_direct_call_is_a_new_game_each_time():
    bot = Counter()
    assert (bot(Connect4()), bot(Nim()), bot.games) == (0, "one", 2)


def test_only_a_subclass_gets_the_hooks():
    class Lookalike:
        new_game = on_move = None
        __call__ = staticmethod(first)

    assert play(Connect4(), [Lookalike(), last]).won_by == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda bot: play(Connect4(), [bot, bot]),
        lambda bot: match(Connect4(), [bot, first, bot]),
        lambda bot: notebook.play(Connect4(), [None, bot], hint=bot),
        lambda bot: rl.vector_env(Connect4(), bot, 2),
        lambda bot: rl.gym_env(GameBoard(tokens="ABC"), bot),
    ],
)
def test_one_object_cannot_take_two_seats(use):
    with pytest.raises(ValueError, match="two seats at once: give the class Counter"):
        use(Counter())


def test_a_class_that_cannot_play_is_refused_before_the_game():
    class Needy(Counter):
        def __init__(self, depth):
            pass

    for bot, message in (Bot, "must define choose"), (Needy, r"'depth'.*write Needy\(...\)"):
        for referee in play, tournament:
            with pytest.raises(TypeError, match=message):
                referee(Connect4(), [bot, first])


CLASS = "class {}({}):\n    def choose(self, state): return {}\n"


@pytest.mark.parametrize(
    "source",
    [
        CLASS.format("Mine", "Bot", 5) + "def helper(state): return 0",
        CLASS.format("Base", "Bot", 0) + CLASS.format("Mine", "Base", 5),
        CLASS.format("Mine", "Bot", 5) + CLASS.format("Old", "Bot", 0) + "bot = Mine",
        CLASS.format("Mine", "Bot", 5) + "bot = Mine()",
        CLASS.format("Old", "Bot", 0) + "def agent(obs, config): return 5",
        "from other import Theirs",
        "from other import Theirs\n" + CLASS.format("Mine", "Bot", "__import__('other').FIVE"),
        "class Mine(Bot):\n def choose(self, state):\n  import other\n  return other.FIVE",
    ],
)
def test_a_files_bot(source, tmp_path):
    head = "from linkstone import Bot\n"
    other = head + CLASS.format("Theirs", "Bot", 5) + "FIVE = 5"
    write(tmp_path, {"mine.py": head + source, "other.py": other})
    assert play(Connect4(), ["mine.py", first]).moves[0] == 5


def test_several_classes_in_a_file_are_named(tmp_path):
    source = CLASS.format("A", "Bot", 0) + CLASS.format("B", "Bot", 0)
    write(tmp_path, {"mine.py": "from linkstone import Bot\n" + source})
    with pytest.raises(ValueError, match="several bots, A and B"):
        play(Connect4(), ["mine.py", first])


def quitter(state):
    raise Resign


def test_resigning_needs_a_game_for_two():
    record = play(Nim(), [first, quitter])
    assert (record.won_by, record.reason, record.moves) == (1, "resignation", ("one",))
    with pytest.raises(ValueError, match="only with 2 players, not 3\nBot 'quitter'"):
        play(GameBoard(tokens="ABC"), [first, quitter, last])


def with_hook(name, body):
    return type("Hooked", (Counter,), {name: lambda self, *_: body()})


@pytest.mark.parametrize("hook", ["__init__", "new_game", "on_move"])
def test_a_hook_that_raises_is_the_bots_fault(hook):
    bots = [last, with_hook(hook, lambda: 1 / 0)]
    with pytest.raises(ZeroDivisionError, match=r"Bot 'Hooked' \(player 2\) raised this"):
        play(Connect4(), bots)
    forfeit = tournament(Connect4(), bots, 1, AMPLE).records[0].info["forfeit"]
    assert forfeit["player"] == 2
    assert forfeit["kind"] == ("load" if hook == "__init__" else "exception")
    assert "ZeroDivisionError" in forfeit["traceback"]


@pytest.mark.parametrize("hook", ["new_game", "on_move"])
@pytest.mark.parametrize("limit", [{"seconds": 0.5}, {"clock": 0.5}])
def test_a_hook_that_hangs_runs_out_of_time(hook, limit):
    bots = [with_hook(hook, lambda: time.sleep(60)), "random"]
    forfeit = tournament(Connect4(), bots, 1, **limit).records[0].info["forfeit"]
    message = (
        "used up its clock of 0.5 s" if "clock" in limit else "took more than 0.5 s for a move"
    )
    assert (forfeit["player"], forfeit["kind"], forfeit["message"]) == (1, "time", message)
    assert ("in <lambda>" in forfeit["traceback"]) == IS_POSIX  # A signal asks for it.


def test_a_fault_after_the_last_move_is_shown_and_changes_no_result():
    class Late(Counter):
        def on_move(self, state, move):
            assert not state.after(move).is_over

    [record] = tournament(Connect4(), [Late, last], 1, AMPLE, 0).records
    assert (record.won_by, record.reason) == (1, "win")
    assert "After the game it raised AssertionError" in record.info["output"][0]


@pytest.fixture
def spend(monkeypatch):
    """Stop the referee's watch, and return the function that moves it on."""
    spent = []
    monkeypatch.setattr(session, "perf_counter", lambda: sum(spent))
    return spent.append


def test_a_move_pays_for_what_it_takes_beyond_its_free_seconds(spend):
    told = []

    class Spender(Bot):
        costs = iter([1, 5, 6, 4])

        def on_move(self, state, move):
            spend(0.25)

        def choose(self, state, seconds, clock):
            told.append((seconds, clock))
            spend(next(self.costs))
            return state.ply // 2

    record = play(Connect4(), [Spender, last], 2, clock=10)
    assert told == [(2, 10), (2, 10), (2, 6.5), (2, 2)]
    assert (record.won_by, record.reason, len(record.moves)) == (2, "forfeit", 6)
    assert record.info["seconds"][::2] == [1, 5.5, 6.5]
    assert record.info["forfeit"]["message"] == "used up its clock of 10 s"


@pytest.mark.parametrize("start", [Connect4(), HexState(6), GameBoard(9, 9, 9, "ABC"), Nim(60)])
def test_a_bot_that_spends_all_that_it_is_told_never_runs_out(start, spend):
    def spender(state, seconds):
        spend(seconds)
        return first(state)

    record = play(start, [spender] * getattr(start, "num_players", 2), clock=100)
    assert record.final.is_over
    assert 1 < record.info["seconds"][0] < 10


@pytest.mark.parametrize("clock", [None, 50])
def test_who_is_told_the_clock(clock, spend):
    told = {}

    def note(name, value):
        told.setdefault(name, value)
        raise Resign

    def agent(obs, config):
        return note("agent", (config.actTimeout, obs.remainingOverageTime))

    bots = [
        lambda state, clock: note("required", clock),
        lambda state, clock=9: note("optional", clock),
        lambda state, clock, seconds, /: note("positional", (seconds, clock)),
    ]
    match(Connect4(), [*bots, agent], 2, 3, clock=clock)
    expected = {"required": clock, "optional": clock or 9, "positional": (3, clock)}
    assert told == {**expected, "agent": (3, clock or 0)}


def test_the_built_in_expert_spends_its_share_and_an_object_keeps_its_ceiling(monkeypatch):
    limits = []

    def expert(seed):
        return lambda state, seconds: limits.append(seconds) or first(state)

    monkeypatch.setattr(sources, "ExpertBot", expert)
    play(Connect4(), ["expert", last], clock=2300)
    assert limits[0] == 100
    assert play(HexState(5), [ExpertBot(0.01), "random"], clock=1e6).info["seconds"][0] < AMPLE


@pytest.mark.parametrize(
    ("limit", "error", "message"),
    [
        ({"clock": 0}, ValueError, "clock"),
        ({"clock": "60"}, TypeError, "clock"),
        ({"clock": float("nan")}, ValueError, "clock"),
        ({"clock": 9, "seconds": -1}, ValueError, "seconds"),
        ({"clock": 9, "seconds": False}, TypeError, "seconds"),
        ({"seconds": 0}, ValueError, "seconds"),
    ],
)
@pytest.mark.parametrize("referee", [play, match, tournament, notebook.play])
def test_a_bad_clock(referee, limit, error, message):
    with pytest.raises(error, match=message):
        referee(Connect4(), [first, last], **limit)


def test_a_tournaments_clock_is_a_rule_and_its_times_reach_the_standings(tmp_path):
    def steady(state, seconds, clock):
        assert (seconds, clock <= 60 - 0.02 * (state.ply // 2 - 1)) == (0, True)
        time.sleep(0.02)
        return first(state)

    def broken(state):
        raise ValueError

    bots = {"steady": steady, "last": last, "broken": broken, "also broken": broken}
    results = tournament(Connect4(), bots, clock=60, out=tmp_path)
    assert {(g["tournament"]["seconds"], g["tournament"]["clock"]) for g in logged(tmp_path)} == {
        (0, 60)
    }
    with open(tmp_path / "standings.csv", newline="") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert [rows[name]["forfeit_wins"] for name in bots] == ["4", "4", "1", "1"]
    times = [
        seconds
        for record in results.records
        if "steady" in record.players
        for seconds in record.info["seconds"][2 + record.players.index("steady") :: 2]
    ]
    assert float(rows["steady"]["max_seconds"]) == max(times)
    assert float(rows["steady"]["mean_seconds"]) == pytest.approx(sum(times) / len(times), abs=1e-4)
    with pytest.raises(ValueError, match=r"with clock=60\.0 and not 30\.0"):
        tournament(Connect4(), bots, clock=30, out=tmp_path)


def run_python(script):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_file_that_is_played_again_and_again_is_unloaded(tmp_path):
    write(tmp_path, {"big.py": "TABLE = b'x' * (20 << 20)\ndef bot(s): return s.legal_moves()[0]"})
    script = """if True:
        import linkstone, psutil
        for _ in range(20):
            linkstone.play(linkstone.Connect4(), ["big.py", "random"])
            print(psutil.Process().memory_info().rss >> 20)
    """
    megabytes = list(map(int, run_python(script).split()))
    assert max(megabytes) - megabytes[0] < 45


def test_a_file_opens_the_pickle_that_it_made_as_a_script(tmp_path):
    source = """
        import os, pickle, sys
        class Model:
            column = 5
        path = os.path.join(os.path.dirname(__file__), "model.pickle")
        if __name__ == "__main__":
            with open(path, "wb") as file:
                pickle.dump(Model(), file)
        with open(path, "rb") as file:
            model = pickle.load(file)
        def bot(state):
            return model.column
    """
    write(tmp_path, {"mine.py": source})
    subprocess.run([sys.executable, "mine.py"], check=True)
    assert play(Connect4(), ["mine.py", first]).moves[0] == 5
    assert tournament(Connect4(), ["mine.py", first], 1, AMPLE, 0).records[0].moves[0] == 5


@pytest.mark.parametrize(("referee", "name"), [("play", "mine.v2.py"), ("tournament", "mine.py")])
def test_a_file_maps_its_own_function_over_a_spawned_pool(referee, name, tmp_path):
    source = """
        import multiprocessing
        def double(number):
            return 2 * number
        def bot(state):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(double, [21]))
            return 0
    """
    write(tmp_path, {f"own/{name}": source})
    game = f"linkstone.{referee}(linkstone.HexState(1), ['own/{name}', 'random'], "
    game += "1, 60).records[0].info['output']" if referee == "tournament" else ")"
    assert "[42]" in run_python(f"import linkstone\nprint({game})")


def test_ratings_follow_points_in_a_round_robin():
    def bot(k):
        return lambda s: s.legal_moves()[(k * s.ply + k // 3) % len(s.legal_moves())]

    bots = [*map(bot, (39, 16, 22, 33, 1)), "random"]
    standings = match(Connect4(), bots, 20, opening_plies=0, seed=5).standings
    points = [standing.wins + standing.draws / 2 for standing in standings]
    assert all(a >= b for a, b in itertools.pairwise(points)), points


@pytest.mark.parametrize("referee", [match, tournament])
def test_the_bots_decide_on_the_swap_unless_the_opening_is_made_longer(referee):
    for options, dealt in ({}, 1), ({"opening_plies": 2}, 2):
        records = referee(
            HexState(3, swap=True), {"a": last, "b": last}, 2, AMPLE, **options
        ).records
        assert {record.info["opening_plies"] for record in records} == {dealt}
        assert dealt == 2 or all(record.moves[1] == 9 for record in records)


def test_resigning_before_the_game_is_no_fault_of_the_opponent():
    class Steady(Bot):
        def choose(self, state):
            return state.legal_moves()[0]

    class Timid(Steady):
        def __init__(self):
            raise Resign

    records = match(Connect4(), [Timid, Steady], 4).records
    assert [(r.players[r.won_by - 1], r.reason) for r in records] == [("Steady", "resignation")] * 4


def test_a_partial_of_a_class_is_refused_with_advice():
    class Deep(Bot):
        def choose(self, state):
            return 0

    with pytest.raises(TypeError, match=r"a partial of Deep is no bot: write Deep\(\.\.\.\)"):
        play(Connect4(), [functools.partial(Deep), "random"])
