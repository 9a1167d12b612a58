"""`notation="standard"` changes every name of a cell, and nothing else."""

import copy
import json
import pickle
import re
from pathlib import Path

import pytest
from linkstone import (
    Connect4,
    HexState,
    InvalidMoveError,
    MctsBot,
    Record,
    load,
    load_all,
    play,
    review,
    rl,
    show,
    solve,
    tournament,
)
from linkstone._cli import app
from typer.testing import CliRunner

FIXTURES = Path(__file__).parents[1] / "fixtures"
LINK = "https://hexworld.org/board/#3,b1:sb2c1a3"


def standard(size, swap=False):
    return HexState(size, swap, notation="standard")


class Annotated(HexState):
    pass


@pytest.mark.parametrize("size", [1, 2, 9, 11, 12, 26])
def test_names_count_rows_from_the_top(size):
    state = standard(size, swap=True)
    from_the_top = [f"{chr(97 + c)}{r + 1}" for r in range(size) for c in range(size)]
    moves = [row * size + column for row in reversed(range(size)) for column in range(size)]
    assert [state.move_name(move) for move in moves] == from_the_top
    for name, move in zip(from_the_top, moves, strict=True):
        after = state.after(name.upper())
        assert after == HexState(size, swap=True).after(move)
        assert (after.key, after.get_position(name)) == (state.after(move).key, 1)
        assert state.neighbors(name) == state.neighbors(move)
    assert state.move_name(size * size) == "swap"


def test_a_typed_game_is_the_game_of_its_link():
    assert standard(3, swap=True).after_moves("b1 swap b2 c1 a3") == load(LINK).final
    assert standard(3).after((0, 0)) == standard(3).after(0) == standard(3).after("a3")


def test_text():
    state = standard(3)
    assert state.play_at("a1")
    assert str(state) == " 1 * - -\n  2 - - -\n   3 - - -\n      a b c\nO to play.\n"
    with pytest.raises(InvalidMoveError, match=r"a1 \(move 6\) is taken"):
        state.after(6)
    for name in ("a0", "a4", "d1", "a" + "9" * 50):
        with pytest.raises(InvalidMoveError, match="the cells are a1 to c3"):
            state.after(name)


@pytest.mark.parametrize("kind", [HexState, Annotated])
@pytest.mark.parametrize("size", [3, 13])
def test_it_follows_the_state(kind, size):
    start = kind(size, swap=True, notation="standard")
    state = start.after("b1")
    followers = [
        *(state, state.after("swap"), state.after_moves("a1 a2"), state.playout(0)),
        *(state.copy(), copy.deepcopy(state), HexState(state), HexState(state=state)),
        *(eval(repr(start)), eval(repr(state)), pickle.loads(pickle.dumps(state))),
        *rl.Batch(state, 2).states(),
        *play(start, ["random"] * 2).states(),
    ]
    assert {follower.notation for follower in followers} == {"standard"}


def test_a_copy_may_change_it():
    state = HexState(3).after("a1")
    renamed = HexState(state, notation="standard")
    assert (renamed, renamed.move_name(0), state.move_name(0)) == (state, "a3", "a1")
    assert repr(HexState(renamed, notation="upward")) == repr(state)


@pytest.mark.parametrize(("notation", "error"), [("Top", ValueError), (1, TypeError)])
def test_a_bad_notation(notation, error):
    for make in (
        lambda: HexState(3, notation=notation),
        lambda: HexState.from_grid([[0]], notation=notation),
        lambda: load(FIXTURES / "record-v1-connect4.json", notation=notation),
    ):
        with pytest.raises(error, match=f"notation must be .*{notation}"):
            make()


def test_only_standard_is_stored(tmp_path):
    for start in (HexState(3), standard(3)):
        Record(start, [0]).save(tmp_path / "game.json")
        stored = [(tmp_path / "game.json").read_bytes(), pickle.dumps(start), repr(start).encode()]
        assert [b"standard" in data for data in stored] == [start.notation == "standard"] * 3
        assert not any(b"upward" in data for data in stored)
        assert load(tmp_path / "game.json").final.notation == start.notation
    assert load(tmp_path / "game.json", notation="upward").final.notation == "upward"


def test_the_pinned_samples():
    record = load(FIXTURES / "record-v1-hex-standard.json")
    state = pickle.loads((FIXTURES / "hex-standard-1.pickle").read_bytes())
    assert state == record.final == load(LINK).final
    assert state.notation == record.start.notation == "standard"


def test_loading(tmp_path):
    record, upward = load(LINK), load(LINK, notation="upward")
    assert record == upward
    assert [*map(upward.final.move_name, upward.moves)] == ["b3", "swap", "b2", "c3", "a1"]
    assert [*map(record.final.move_name, record.moves)] == ["b1", "swap", "b2", "c1", "a3"]
    record.save(tmp_path / "standard.sgf")
    upward.save(tmp_path / "upward.sgf")
    assert (tmp_path / "standard.sgf").read_bytes() == (tmp_path / "upward.sgf").read_bytes()
    assert load_all(tmp_path / "upward.sgf")[0].start.notation == "standard"
    assert load(FIXTURES / "record-v1-connect4.json", notation="standard").start == Connect4()


def run(arguments, typed=""):
    return CliRunner().invoke(app, arguments.split(), input=typed, catch_exceptions=False)


def rows_from_the_top(svg):
    labels = re.findall(r'<text[^>]* y="([\d.]+)"[^>]*>(\d)</text>', svg)
    return "".join(label for _, label in sorted(labels, key=lambda label: float(label[0])))


def test_pictures():
    assert rows_from_the_top(HexState(3)._repr_svg_()) == "321"
    assert rows_from_the_top(standard(3)._repr_svg_()) == "123"
    record = Record(standard(3), ["a1"])
    assert rows_from_the_top(record._repr_svg_()) == "123"
    assert '["a3","b3","c3","a2"' in re.sub(r"\s|\\", "", record._repr_html_()).replace(
        "&quot;", '"'
    )
    assert solve(standard(3)).state.notation == "standard"
    last_choice = standard(2).after_moves("a1 a2 b1")
    tree = show(MctsBot(10).search(last_choice, tree=True))._repr_svg_()
    assert "b2" in tree
    assert ">b1" not in tree


def test_a_review():
    table = str(review(Record(standard(3), ["a1", "b2"])))
    assert re.search(r"0 +Player 1 +a1 +loss", table)


def test_a_tournament(tmp_path):
    (tmp_path / "corner.py").write_text("def bot(state):\n    return 'a1'\n")
    bots = [tmp_path / "corner.py", "random"]
    for _ in range(2):  # The second run reads the first's games.
        results = tournament(standard(3), bots, games=2, opening_plies=0, out=tmp_path / "out")
    [record] = [record for record in results.records if record.players[0] == "corner"]
    assert (record.start.notation, record.moves[0]) == ("standard", 6)
    assert "a1 (move 6) is taken" in json.dumps(record.info)


@pytest.mark.usefixtures("in_an_empty_folder")
def test_the_command_line():
    top_row = " 1 * - - 1\n"
    assert top_row in run("solve a1 --size 3 --notation standard").output
    played = run("play human human --size 3 --notation standard", "a1\n").output
    assert top_row in played
    assert "a1 to c3" in played
    assert re.search(r"0 +Player 1 +b1", run(f"review {LINK}").output)
    assert re.search(r"0 +Player 1 +b3", run(f"review {LINK} --notation upward").output)
    assert run("solve --size 3 --notation top").exit_code == 2
    assert "--game hex" in run("solve --game connect4 --notation standard").stderr


@pytest.mark.usefixtures("in_an_empty_folder")
@pytest.mark.parametrize("moves", ["a1", "b2 a1", "b1 swap", "a1 a2 b2 b1 c3 c2"])
def test_solve_asks_which_names_are_meant(moves):
    Path("positions.txt").write_text(f"b2\n{moves}\n")
    for given in (moves, "positions.txt"):
        result = run(f"solve {given} --size 3 --swap")
        assert (result.exit_code, result.stdout) == (2, "")
        assert re.search("--notation standard .* --notation upward", result.stderr)
        assert run(f"solve {given} --size 3 --swap --notation standard").exit_code == 0


def test_solve_does_not_ask_where_both_namings_give_one_game():
    assert run("solve a2 b2 --size 3").exit_code == 0
    assert "the cells are a1 to c3" in run("solve a1 d4 --size 3").stderr
    result = run("solve --size 4")
    assert re.findall(r"(\w+) +1 +win", result.stdout) == ["a1", "b2", "c3", "d4"]
    assert result.stderr.endswith("as on Hex sites, the moves that win are: a4 b3 c2 d1\n")
    assert run("solve --size 4 --notation upward").stderr == ""
