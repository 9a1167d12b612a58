"""The opponents `"level1"` to `"level10"`. `benches/levels.py` measures the steps between them."""

import pickle

import pytest
from linkstone import Connect4, GameBoard, HexState, match, play, tournament
from linkstone._native import LevelBot
from linkstone.rl import gym_env
from python_games import Nim

LEVELS = [f"level{number}" for number in range(1, 11)]


def moves_of(results):
    return [record.moves for record in results.records]


@pytest.mark.parametrize(
    "start",
    [GameBoard(3, 3, 3), GameBoard(5, 6, tokens="XOA"), HexState(1), HexState(5, swap=True)],
    ids=["drop", "three players", "one cell", "hex"],
)
@pytest.mark.parametrize("level", LEVELS)
def test_every_level_plays_every_game_to_its_end(start, level):
    assert play(start, [level] * start.num_players).states()[-1].is_over


@pytest.mark.needs_speed
@pytest.mark.parametrize("start", [Connect4(), HexState(7)], ids=["7x6", "hex"])
@pytest.mark.parametrize("weaker", range(7))
def test_a_level_beats_the_third_below_it(start, weaker):
    bots = [LEVELS[weaker + 3], LEVELS[weaker]]
    best = match(start, bots, games=24, seed=0).standings[0]
    assert best.name == bots[0]
    assert best.wins >= 16


@pytest.mark.parametrize("level", ["level1", "level6", "level10"])
def test_a_seed_repeats_the_games_whatever_the_time_allowed(level):
    def games(seed, **options):
        return moves_of(match(HexState(5), [level, level], 4, seed=seed, **options))

    assert games(1) == games(1, seconds=100) != games(2)


def test_the_lowest_level_varies_its_moves_but_takes_a_win():
    won = Connect4().after_moves("0 6 0 6 0 5")
    games = [play(won, ["level1", "level1"]) for _ in range(30)]
    assert {tuple(record.moves) for record in games} == {(0,)}
    openings = match(Connect4(), ["level1", "level1"], 30, seed=0, opening_plies=0)
    assert len({moves[0] for moves in moves_of(openings)}) > 3


@pytest.mark.parametrize("name", ["level0", "level11", "level"])
def test_another_level_is_refused_with_the_range(name):
    with pytest.raises(ValueError, match=f"no bot '{name}'.*level1 to level10"):
        play(Connect4(), [name, "random"])


def test_a_game_written_in_python_is_refused():
    with pytest.raises(TypeError, match=r"level3.*Nim"):
        play(Nim(), ["level3", "random"])


def test_an_environment_pickles_with_its_level():
    env = gym_env(Connect4(), "level2")
    env.reset(seed=0)
    copy = pickle.loads(pickle.dumps(env))
    for move in 0, 3, 6:
        assert (env.step(move)[0] == copy.step(move)[0]).all()


@pytest.mark.needs_processes("it runs workers")
def test_levels_play_in_workers_and_where_students_may_not_use_the_experts():
    bots = ["level1", "level8"]
    alone, shared = (match(Connect4(), bots, 4, seed=3, workers=count) for count in (1, 2))
    assert moves_of(alone) == moves_of(shared)
    standings = tournament(Connect4(), bots, 4, 20, forbid="experts").standings
    assert [(each.name, each.forfeits) for each in standings] == [("level8", 0), ("level1", 0)]


@pytest.mark.parametrize("start", [Connect4(), HexState(7, swap=True), GameBoard(5, 6, 3, "XOZ")])
def test_a_level_looks_at_no_clock(start):
    hurried, unhurried = (LevelBot(10, seed=0).search(start, seconds=s) for s in (1e-6, None))
    assert (hurried.move, hurried.value) == (unhurried.move, unhurried.value)
