import pickle

import pytest
from linkstone import (
    Connect4,
    ExpertBot,
    GameBoard,
    HexState,
    MctsBot,
    Record,
    analyze,
    load_all,
    match,
    play,
    review,
)
from patience import AMPLE


def result(solution):
    return (solution.score > 0) - (solution.score < 0)


@pytest.mark.parametrize("start", [Connect4(), GameBoard(), GameBoard(4, 5)], ids=range(3))
@pytest.mark.parametrize("seed", range(3))
def test_mistakes_are_the_moves_that_worsen_the_result(start, seed):
    record = play(start, [MctsBot(200, seed=seed)] * 2)
    reviewed, expected = review(record, AMPLE), []
    for index, (state, verdict) in enumerate(zip(record.states(), reviewed.moves, strict=False)):
        solutions, move = analyze(state), record.moves[index]
        top = max(solutions.values(), key=lambda solution: solution.score)
        assert (verdict.index, verdict.player, verdict.move) == (index, state.to_move, move)
        assert (verdict.value, verdict.best_value) == (result(solutions[move]), result(top))
        assert solutions[verdict.best].score == top.score
        assert (verdict.best == move) == (solutions[move].score == top.score)
        assert verdict.proved
        expected += [index] * (result(solutions[move]) < result(top))
    assert len(reviewed.moves) == len(record.moves)
    assert reviewed.mistakes == expected


def test_the_standard_board_is_proved_however_short_the_time():
    record = play(Connect4(), [ExpertBot(AMPLE, seed=0)] * 2)
    reviewed = review(record, seconds=1e-6)
    assert all(move.proved for move in reviewed.moves)
    assert reviewed.mistakes == []


@pytest.fixture
def steady_expert(monkeypatch):
    """Give the review's estimates a budget of work, which a busy machine does not shrink."""
    steady = ExpertBot(nodes=50_000, seed=0)
    monkeypatch.setitem(review.__globals__, "ExpertBot", lambda *_, **__: steady)


@pytest.mark.usefixtures("steady_expert")
def test_estimates_are_marked_apart():
    reviewed = review(Record(GameBoard(8, 9), [4, 4, 5, 0, 3, 2, 6]), seconds=1)
    assert [move.proved for move in reviewed.moves] == [False] * 4 + [True] * 3
    assert reviewed.mistakes == [3]
    assert reviewed.moves[3].value == -1
    assert reviewed.moves[3].best in (2, 3, 6, 7)
    assert "mistake?" in str(reviewed)
    assert "Numbers are estimates" in str(reviewed)


@pytest.mark.usefixtures("steady_expert")
def test_three_players():
    # The first player lets the second complete a column.
    record = Record(GameBoard(8, 9, tokens="XOA"), [0, 4, 8, 1, 4, 7, 0, 4, 8, 1, 4])
    reviewed = review(record)
    assert (reviewed.moves[9].best, reviewed.moves[9].value) == (4, -1)
    assert 9 in reviewed.mistakes
    assert [move.proved for move in reviewed.moves] == [False] * 10 + [True]


def test_hex_with_a_swap():
    record = Record(HexState(3, swap=True), ["b2", "swap", "a1", "a2", "a3", "c2"])
    reviewed = review(record, seconds=0.02)
    assert [move.player for move in reviewed.moves] == [1, 2, 1, 2, 1, 2]
    assert (reviewed.moves[-1].value, reviewed.moves[-1].proved) == (1, True)
    assert "swap" in str(reviewed)


def test_the_table():
    record = Record(Connect4(), [3, 3, 4, 0], ["Ada", "\x1b[31mBo"])
    assert str(review(record)).splitlines() == [
        r"Ada vs \x1b[31mBo: unfinished after 4 moves",
        "",
        "#  player      move  outlook  best  outlook",
        "0  Ada         3     win",
        r"1  \x1b[31mBo  3     loss",
        "2  Ada         4     loss     3     win      mistake",
        r"3  \x1b[31mBo  0     loss     2     win      mistake",
    ]


def test_a_game_without_moves_and_a_pickled_review():
    assert review(Record(Connect4())).moves == ()
    reviewed = review(Record(Connect4(), [0, 0]))
    assert pickle.loads(pickle.dumps(reviewed)) == reviewed


@pytest.mark.parametrize(("plies", "dealt"), [(0, 0), (2, 2), ("two", 0), (9, 4)])
def test_the_moves_of_an_opening_are_not_judged(plies, dealt):
    moves = [0, 0, 0, 6]
    whole = review(Record(Connect4(), moves))
    reviewed = review(Record(Connect4(), moves, ["Ada", "Bo"], info={"opening_plies": plies}))
    assert whole.mistakes[0] == 0
    assert reviewed.mistakes == [index for index in whole.mistakes if index >= dealt]
    assert reviewed.moves[dealt:] == whole.moves[dealt:]
    assert [move.value for move in reviewed.moves] == [move.value for move in whole.moves]
    assert all(move.best == move.move and not move.is_mistake for move in reviewed.moves[:dealt])
    assert str(reviewed).count("Opening") == dealt
    assert ("moves[0]" in reviewed._repr_svg_()) == (dealt == 0)


@pytest.mark.parametrize("name", ["games.jsonl", "games.sgf"])
def test_a_matchs_opening_is_not_judged_after_it_is_saved(name, tmp_path):
    match(HexState(3), ["random", "easy"], 2, openings=["a3 c1"]).save(tmp_path / name)
    for record in load_all(tmp_path / name):
        assert 0 in review(Record(record.start, record.moves), AMPLE).mistakes
        reviewed = review(record, AMPLE)
        assert not {0, 1} & {*reviewed.mistakes}
        assert "Random" not in str(reviewed)


def test_bad_arguments():
    class Variant(GameBoard):
        def after(self, move):
            return super().after(move)

    with pytest.raises(TypeError, match="needs a Record"):
        review("game.json")
    with pytest.raises(TypeError, match="review needs linkstone's own rules"):
        review(Record(Variant(), [3]))
    with pytest.raises(ValueError, match="seconds must be above 0"):
        review(Record(Connect4()), seconds=-1)
    with pytest.raises(TypeError, match="seconds must be a number"):
        review(Record(Connect4()), seconds=None)
