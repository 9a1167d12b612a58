"""The rules against open_spiel and against public test files."""

import csv
import json
import random

import pyspiel
import pytest
from linkstone import BoardPosition, Connect4, GameBoard, GameBoardMem, HexState


def play_side_by_side(start, game, to_action, games):
    rng = random.Random(0)
    for _ in range(games):
        ours, theirs = start, game.new_initial_state()
        while not theirs.is_terminal():
            assert ours.to_move == theirs.current_player() + 1
            assert sorted(map(to_action, ours.legal_moves())) == theirs.legal_actions()
            move = rng.choice(ours.legal_moves())
            ours = ours.after(move)
            theirs.apply_action(to_action(move))
        assert ours.is_over
        assert ours.won_by == {1: 1, 0: None, -1: 2}[theirs.returns()[0]]


@pytest.mark.parametrize(
    "start",
    [Connect4(), GameBoard(), GameBoard(4, 4), GameBoardMem(5, 9, 5), GameBoard(12, 11, 6)],
    ids=repr,
)
def test_drop_games_agree_with_open_spiel(start):
    rows, columns = start.shape
    rules = {"rows": rows, "columns": columns, "x_in_row": start.num_to_win}
    play_side_by_side(start, pyspiel.load_game("connect_four", rules), int, games=150)


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("size", [2, 3, 4, 7, 11, 13])
def test_hex_agrees_with_open_spiel(size, swap):
    def to_action(move):
        row, column = divmod(move, size)
        return move if row == size else (size - 1 - row) * size + column

    game = pyspiel.load_game("hex", {"board_size": size, "swap": swap})
    play_side_by_side(HexState(size, swap), game, to_action, games=400 // size**2 + 3)


def test_the_positions_of_each_ply_are_as_many_as_published(shared_data):
    with (shared_data / "connect4-plies.csv").open() as file:
        published = list(csv.DictReader(file))[1:9]
    level = {Connect4()}
    for row in published:
        level = {state.after(move) for state in level for move in state.legal_moves()}
        assert len(level) == int(row["total"])
        assert sum(state.is_over for state in level) == int(row["terminal"])


def read_cases(path):
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    assert cases
    return cases


class Subclassed(GameBoard):
    """Its checks take the path that calls overrides."""


@pytest.mark.parametrize("kind", [GameBoard, GameBoardMem, Subclassed])
def test_the_game_board_cases(shared_data, kind):
    for case in read_cases(shared_data / "game-board-cases.jsonl"):
        board = kind(case["rows"], case["cols"], case["win"])
        for token, column in case["placements"]:
            board.placeToken(token, column)
        arguments = [BoardPosition(*a) if isinstance(a, list) else a for a in case["args"]]
        assert getattr(board, case["method"])(*arguments) == case["expected"], case


def test_the_connect4_cases(shared_data):
    for case in read_cases(shared_data / "connect4-cases.jsonl"):
        state = Connect4.start
        for side, column in case["moves"]:
            state = state.play(column, side == "X")
        lines = state.render().splitlines()
        derived = {
            "heights": list(state.heights),
            "render": state.render(),
            "x_bits_set": [bit for bit in range(49) if state.xBits >> bit & 1],
            "o_bits_set": [bit for bit in range(49) if state.oBits >> bit & 1],
            "height_of": {c: state.heights[int(c)] for c in case["expect"].get("height_of", ())},
            "render_line": {i: lines[int(i)] for i in case["expect"].get("render_line", ())},
        }
        for name, expected in case["expect"].items():
            assert (derived[name] if name in derived else getattr(state, name)) == expected, case
