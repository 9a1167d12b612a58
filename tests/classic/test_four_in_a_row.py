import builtins
import copy
import inspect
import pickle
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import linkstone
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from linkstone import Board, ColumnFullError, Game, GameOverError, InvalidMoveError, Player

WIN_ON_THE_LAST_CELL = "100020305461234566543216543211234566543210"
DRAW_ON_4_BY_4 = "0101101023233232"
NO_INTEGERS = st.none() | st.booleans() | st.floats() | st.binary() | st.lists(st.integers())


@pytest.fixture
def typed(monkeypatch):
    """Queue answers for input(), which raises EOFError after them. Returns the prompts seen."""
    prompts = []

    def queue(*answers):
        waiting = list(answers)

        def fake_input(prompt=""):
            prompts.append(prompt)
            if not waiting:
                raise EOFError
            return str(waiting.pop(0))

        monkeypatch.setattr(builtins, "input", fake_input)
        return prompts

    return queue


def two_players():
    return [Player("Ada", 1), Player("Bo", 2)]


def board_of(*rows):
    board = Board(len(rows), len(rows[0]))
    for row in reversed(rows):
        for column, token in enumerate(row):
            if token != "-":
                board.addToken(column, token)
    return board


def test_player_members():
    player = Player("Ada", np.int64(3))
    assert (player.name, player.getName(), player.get_name()) == ("Ada",) * 3
    numbers = [player.playerNumber, player.player_number, player.getNumber()]
    assert [*numbers, player.getPlayerNumber()] == [3] * 4
    assert str(player) == player.toString() == player.to_string() == "Player 3 is Ada"
    player.name, player.playerNumber = "Bo", 2
    assert repr(player) == "Player('Bo', 2)"


def test_make_move_asks_until_it_gets_a_whole_number(typed, capsys):
    prompts = typed("", "two", "2.5", " 12 ")
    assert Player("Ada", 1).makeMove() == 12
    assert len(prompts) == 4
    assert "Ada" in prompts[0]
    assert "'two' is not a whole number" in capsys.readouterr().out


def test_tokens_fall_and_the_top_row_comes_first():
    board = Board(4, 5)
    assert board.addToken(1, 1) is True
    board.add_token(np.int8(1), "4")
    assert ["".join(row) for row in board.board] == ["-----", "-----", "-4---", "-1---"]


def test_board_set_up_asks_again_and_empties_the_board(typed):
    board = board_of("----", "----", "----", "1---")
    typed(3, 11, "x", 10, "", 4)
    board.boardSetUp()
    assert board.board == (("-",) * 4,) * 10


@pytest.mark.parametrize(
    "use",
    [
        lambda board: board.board,
        lambda board: board.addToken(0, 1),
        lambda board: board.columnFull(0),
        lambda board: board.checkIfPlayerIsTheWinner(1),
        Board.printBoard,
        Board.boardFull,
    ],
)
def test_a_board_without_a_size_says_so(use):
    with pytest.raises(ValueError, match="no size yet"):
        use(Board())


@pytest.mark.parametrize(
    ("check", "rows"),
    [
        ("checkVertical", ["---3", "---3", "---3", "---3"]),
        ("checkHorizontal", ["----", "----", "----", "3333"]),
        ("checkRightDiagonal", ["3---", "13--", "113-", "1213"]),
        ("checkLeftDiagonal", ["---3", "--31", "-311", "3121"]),
    ],
)
def test_each_check_sees_only_its_direction_and_token(check, rows):
    board = board_of(*rows)
    for name in ("checkVertical", "checkHorizontal", "checkRightDiagonal", "checkLeftDiagonal"):
        assert getattr(board, name)(3) is getattr(board, name)("3") is (name == check)
    assert board.checkIfPlayerIsTheWinner(3)
    assert not board.checkIfPlayerIsTheWinner(1)


@pytest.mark.parametrize("seed", range(20))
def test_random_games_agree_with_game_board(seed):
    rng = random.Random(seed)
    rows, columns, players = rng.randint(4, 10), rng.randint(4, 10), rng.randint(2, 4)
    board, state = Board(rows, columns), linkstone.GameBoard(rows, columns, 4, "1234"[:players])
    while not state.is_over:
        assert [c for c in range(columns) if not board.columnFull(c)] == list(state.legal_moves())
        move, player = rng.choice(state.legal_moves()), state.to_move
        board.addToken(move, player)
        state = state.after(move)
        assert board.checkIfPlayerIsTheWinner(player) == (state.won_by == player)
        assert board.boardFull() == state.checkTie()


@pytest.mark.parametrize(
    ("column", "token", "error"),
    [
        (0, 2, ColumnFullError),
        (-1, 1, InvalidMoveError),
        (4, 1, InvalidMoveError),
        (10**30, 1, InvalidMoveError),
        (1.7, 1, TypeError),
        (True, 1, TypeError),
        ("1", 1, TypeError),
        (1, 0, ValueError),
        (1, 5, ValueError),
        (1, "-", ValueError),
        (1, "12", ValueError),
        (1, True, TypeError),
    ],
)
def test_a_refused_token_changes_nothing(column, token, error):
    board = board_of("1---", "2---", "1---", "2---")
    before = board.board
    with pytest.raises(error):
        board.addToken(column, token)
    assert board.board == before


@pytest.mark.parametrize("column", [-1, 4, 10**30])
def test_looking_off_the_board_is_an_index_error(column):
    with pytest.raises(IndexError):
        Board(4, 4).columnFull(column)


@given(NO_INTEGERS)
def test_wrong_types(value):
    board = Board(4, 4)
    game = Game(two_players(), board)
    for call in (
        lambda: Player("Ada", value),
        lambda: Player(value, 1),
        lambda: Board(value, 5),
        lambda: Board(5, value),
        lambda: board.addToken(value, 1),
        lambda: board.addToken(0, value),
        lambda: board.columnFull(value),
        lambda: board.checkIfPlayerIsTheWinner(value),
        lambda: Game([value, value]),
        lambda: Game(board=[value]),
        lambda: game.playerTurn(value),
        lambda: game.printWinner(value),
    ):
        with pytest.raises(TypeError):
            call()
    assert board.board == Board(4, 4).board


@given(st.integers(max_value=0) | st.integers(min_value=11))
def test_numbers_out_of_range(number):
    for call in (lambda: Player("Ada", number), lambda: Board(number, 5), lambda: Board(5, number)):
        with pytest.raises(ValueError, match=str(number)):
            call()


@pytest.mark.parametrize(
    ("players", "message"),
    [
        ([("Ada", 1)], "number of players"),
        ([("Ada", 1), (" A DA", 2)], "name 'Ada' is already taken"),
        ([("Ada", 1), ("Bo", 1)], "number 1 is already taken"),
        ([("Ada", 1), (" ", 2)], "blank"),
    ],
)
def test_bad_line_ups(players, message):
    with pytest.raises(ValueError, match=message):
        Game([Player(*player) for player in players])


def test_set_up_asks_again_after_every_bad_answer(typed):
    typed(1, 5, "three", 3, "Ada", "", "  ", " a DA ", "Bo", "bo", "Cy", 3, 5, 11, 6)
    game = Game()
    game.setUpGame()
    assert list(map(str, game.players)) == ["Player 1 is Ada", "Player 2 is Bo", "Player 3 is Cy"]
    assert (len(game.board.board), len(game.board.board[0])) == (5, 6)


def test_a_broken_off_set_up_changes_nothing(typed):
    game = Game(two_players(), board_of("----", "----", "----", "1---"))
    typed(2, "Cy", "Di", 5)
    with pytest.raises(EOFError):
        game.setUpGame()
    assert [player.name for player in game.players] == ["Ada", "Bo"]
    assert game.board.board[-1] == ("1", "-", "-", "-")


def test_play_asks_only_for_what_is_missing(typed):
    typed(4, 4, *"0101010")
    assert Game(two_players()).play().name == "Ada"
    typed(2, "Cy", "Di", *"0101010")
    assert Game(board=Board(4, 4)).play().name == "Cy"


def test_player_turn_gives_the_reason_and_asks_the_same_player(typed, capsys):
    game = Game(two_players(), board_of("1---", "2---", "1---", "2---"))
    prompts = typed(0, 4, -1, 3)
    game.playerTurn(game.players[1])
    out = capsys.readouterr().out
    assert "Column 0 is full" in out
    assert "no column 4" in out
    assert all("Bo" in prompt for prompt in prompts)
    assert game.board.board[-1] == ("2", "-", "-", "2")


def test_four_players_take_turns(typed, capsys):
    typed(4, "Ada", "Bo", "Cy", "Di", 4, 5, *"0123", *"0123", *"0123", *"442")
    assert Game().play().name == "Cy"
    assert capsys.readouterr().out.endswith("Cy wins!\n")


def test_a_win_on_the_last_cell_is_a_win(typed):
    typed(*WIN_ON_THE_LAST_CELL)
    game = Game(two_players(), Board(6, 7))
    assert game.play() is game.players[1]
    assert game.board.boardFull()


def test_a_full_board_is_a_draw(typed, capsys):
    typed(*DRAW_ON_4_BY_4)
    game = Game(two_players(), Board(4, 4))
    assert game.play() is None
    assert "draw" in capsys.readouterr().out
    with pytest.raises(GameOverError):
        game.playerTurn(game.players[0])


def test_the_specs_keyword_names_a_players_number():
    assert Player("A", playerNumber=2).getNumber() == Player("A", player_number=2).getNumber() == 2
    for numbers in {}, {"player_number": 1, "playerNumber": 1}:
        with pytest.raises(TypeError, match="once"):
            Player("A", **numbers)


def test_play_resumes_with_the_right_player(typed):
    prompts = typed(*"101010")
    game = Game(two_players(), board_of("----", "----", "----", "1---"))
    assert game.play().name == "Ada"
    assert "Bo" in prompts[0]


class Stacker(Player):
    def __init__(self, column):
        super().__init__(f"Stacker {column}", column + 1)
        self.column = column

    def make_move(self):
        return self.column


def test_overrides_in_either_spelling_are_called():
    winners = []

    class NoVerticals(Board):
        def check_vertical(self, token):
            return False

        def checkHorizontal(self, token):
            return token == 2 and self.board[0][1] == "2"

    class Quiet(Game):
        def print_winner(self, player):
            winners.append(player.name)

    Quiet([Stacker(0), Stacker(1)], NoVerticals(4, 4)).play()
    assert winners == ["Stacker 1"]
    assert Stacker(2).makeMove() == 2


def test_overriding_to_string_changes_str():
    class Terse(Player):
        def toString(self):
            return super().toString().upper()

    assert str(Terse("Ada", 1)) == Terse("Ada", 1).to_string() == "PLAYER 1 IS ADA"


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_share_no_board(clone):
    game = Game([Stacker(0), Stacker(1)], board_of("----", "----", "----", "1---"))
    twin, board = clone(game), clone(game.board)
    twin.playerTurn(twin.players[1])
    board.addToken(3, 2)
    bottoms = ["".join(each.board[-1]) for each in (game.board, twin.board, board)]
    assert bottoms == ["1---", "12--", "1--2"]


def test_the_class_diagram_shows_exactly_the_real_members():
    diagram = ElementTree.parse(Path(__file__).parents[2] / "docs/images/four-in-a-row.svg")
    classes = {box.get("id"): "\n".join(box.itertext()) for box in diagram.iterfind("*[@id]")}
    assert all(hasattr(linkstone, name) for name in classes)
    for sample in Player("Ada", 1), Board(4, 4), Game():
        name, shown = type(sample).__name__, set()
        members = re.findall(r"\+(?:(\w+)\((.*)\)|(\w+):)", classes[name])
        for method, parameters, attribute in members:
            shown.add(method or attribute)
            if method:
                function = type(sample) if method == name else getattr(sample, method)
                real = inspect.signature(function).parameters.values()
                assert ", ".join(p.name for p in real if p.kind != p.KEYWORD_ONLY) == parameters
        assert shown - {name} == {member for member in dir(sample) if "_" not in member}
        for member in shown - {name}:
            assert hasattr(sample, re.sub("([A-Z])", r"_\1", member).lower())
