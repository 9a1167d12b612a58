import io
import pickle
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from linkstone import AlphaBetaBot, Connect4, GameBoard, HexState, Record, Results, match
from python_games import Nim, first, last


def width(results):
    return results.standings[0].high - results.standings[0].low


def test_standings_count_the_records():
    results = match(GameBoard(4, 4), {"a": "random", "b": "random", "c": "medium"}, games=21)
    assert Counter(frozenset(r.players) for r in results.records) == {
        frozenset(pair): 21 for pair in ("ab", "ac", "bc")
    }
    assert results.standings[0].name == "c"
    assert sum(row.draws for row in results.standings) > 0
    for row in results.standings:
        games = [r for r in results.records if row.name in r.players]
        wins = sum(r.won_by == r.players.index(row.name) + 1 for r in games)
        draws = sum(r.reason == "draw" for r in games)
        assert (row.games, row.wins, row.draws, row.losses) == (42, wins, draws, 42 - wins - draws)
        assert row.low < row.rating < row.high


def test_each_opening_is_played_from_every_seat_and_none_too_early_again():
    records = match(Connect4(), [first, last], games=98).records
    assert len({(record.moves[:2], record.players) for record in records}) == 49 * 2
    assert {record.info["opening_plies"] for record in records} == {2}
    assert all(record.start == Connect4() for record in records)


@pytest.mark.parametrize("start", [GameBoard(5, 5, 3, "XO#"), Nim(20, players=3)])
def test_three_seats(start):
    records = match(start, {"a": first, "b": last, "c": first}, games=60).records
    for index in range(0, 60, 3):
        trio = records[index : index + 3]
        assert len({record.moves[:2] for record in trio}) == 1
        for seat in zip(*(record.players for record in trio), strict=True):
            assert sorted(seat) == ["a", "b", "c"]
    assert len({record.players for record in records}) == 6


@pytest.mark.filterwarnings("error")
def test_a_long_match_lengthens_its_openings_rather_than_repeat_them():
    records = match(Connect4(), [first, last], games=800).records
    assert records[:98] == match(Connect4(), [first, last], 98, opening_plies=2).records
    openings = {record.moves[: record.info["opening_plies"]] for record in records}
    assert Counter(map(len, openings)) == {2: 49, 3: 343, 4: 8}


@pytest.mark.parametrize("start", [HexState(1), HexState(2), Nim(3)])
def test_a_tiny_game_starts_its_openings_over(start):
    with pytest.warns(UserWarning, match="this game has no more openings"):
        assert len(match(start, [first, last], games=400).records) == 400


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("moves", ["", "b2"])
def test_a_bot_is_offered_the_swap_in_every_game(moves):
    start = HexState(4, swap=True).after_moves(moves)
    records = match(start, {"a": last, "b": last}, games=2 if moves else 40).records
    assert all(16 in record.moves for record in records)
    assert len({record.moves for record in records}) == (1 if moves else 16)
    assert {record.info.get("opening_plies", 0) for record in records} == {0 if moves else 1}


@pytest.mark.needs_processes("for a fresh Python")
def test_a_match_and_seeding_need_no_numpy():
    script = """
import sys
sys.modules["numpy"] = None
from linkstone import Connect4, match
from linkstone._system.seeding import seeded_generators
with seeded_generators(0):
    for count in 2, 22:
        results = match(Connect4(), ["random"] * count, 2, seconds=60)
        assert "rating" in str(results) and results._repr_html_()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_seed_repeats_a_match_of_named_bots():
    one, again, other = (match(HexState(4), ["random", "easy"], 10, seed=s) for s in (1, 1, 2))
    assert one.records == again.records != other.records
    assert one.standings == again.standings


def test_named_bots_vary_their_games_without_openings():
    records = match(Connect4(), ["random", "easy"], games=20, opening_plies=0).records
    assert len({record.moves for record in records}) > 15


@pytest.mark.parametrize("start", [HexState(1), HexState(2), GameBoard(3, 3, 3), Nim(3)])
def test_an_opening_never_ends_the_game(start):
    for record in match(start, [first, last], games=10, opening_plies=50).records:
        assert record.info.get("opening_plies", 0) < len(record.moves)


def test_repeats_never_narrow_an_interval():
    bots = [AlphaBetaBot(depth=1), AlphaBetaBot(depth=2)]
    for plies, distinct in ((0, 2), (1, 14)):
        few, many = (match(Connect4(), bots, n, opening_plies=plies) for n in (distinct, 75))
        assert width(many) == pytest.approx(width(few))
    assert width(match(Connect4(), [first, first], 98)) < width(
        match(Connect4(), [first, first], 14)
    )


def test_transposed_openings_are_repeats():
    games = [Record(Connect4(), [a, 6, b, 6, 2, 6, 3], ["x", "y"]) for a, b in ((0, 1), (1, 0))]
    assert width(Results(games)) == pytest.approx(width(Results(games[:1])))


def test_forfeits_unfinished_games_and_idle_players():
    def game(**result):
        return Record(Connect4(), [3], ["a", "b"], **result)

    records = [game(won_by=2, reason="forfeit"), game(won_by=2, reason="resignation"), game()]
    standings = Results(records, ["idle"]).standings
    rows = [(s.name, s.games, s.wins, s.losses, s.forfeits) for s in standings]
    assert rows == [("b", 2, 2, 0, 0), ("idle", 0, 0, 0, 0), ("a", 2, 0, 2, 1)]
    assert Results([]).standings == []


def test_the_table_keeps_names_as_text():
    results = match(HexState(1), {"[red]x:smile:": first, "\x1b[2J\n": first}, games=2)
    header, *rows = (line.split() for line in str(results).splitlines())
    assert " ".join(header) == "name games wins draws losses forfeits rating low high"
    assert [row[:7] for row in rows] == [
        [name, "2", "1", "0", "1", "0", "1500"] for name in ("[red]x:smile:", r"\x1b[2J\n")
    ]
    assert repr(results) == str(results)


def test_results_pickle():
    results = match(Connect4(), [first, last], games=4)
    twin = pickle.loads(pickle.dumps(results))
    assert (twin.records, twin.standings) == (results.records, results.standings)


def test_the_progress_bar_goes_only_to_a_terminal(monkeypatch, capsys):
    match(Connect4(), [first, last], games=4)
    assert capsys.readouterr() == ("", "")

    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("linkstone._system.progress._REDRAW_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    match(Connect4(), [first, last], games=4)
    assert "3/4" in terminal.getvalue()
    assert capsys.readouterr().out == ""


@settings(max_examples=60)
@given(
    st.sampled_from(["games", "opening_plies", "seed"]),
    st.none()
    | st.booleans()
    | st.floats()
    | st.text()
    | st.integers(max_value=-1)
    | st.integers(2**64),
)
def test_bad_numbers(name, value):
    assume((name, value) != ("opening_plies", None))
    with pytest.raises(ValueError if type(value) is int else TypeError, match=name):
        match(Connect4(), [first, last], **{name: value})


def test_other_bad_arguments():
    with pytest.raises(ValueError, match="games"):
        match(Connect4(), [first, last], games=0)
    with pytest.raises(ValueError, match="at least 3 bots, not 2"):
        match(GameBoard(tokens="XYZ"), [first, last])
    with pytest.raises(ValueError, match="already over"):
        match(HexState(1).after(0), [first, last])
    with pytest.raises(TypeError, match="must be a Record"):
        Results([Connect4()])
    with pytest.raises(TypeError, match="names must be a list"):
        Results([], "ab")
