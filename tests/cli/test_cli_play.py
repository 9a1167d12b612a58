import signal
import subprocess
import sys
import time

import pytest
from linkstone import Connect4, GameBoard, HexState, load
from linkstone._cli import app
from typer.testing import CliRunner

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def run(arguments, answers=()):
    typed = "".join(f"{answer}\n" for answer in answers)
    return CliRunner().invoke(app, ["play", *arguments.split()], typed, catch_exceptions=False)


def test_the_default_is_a_person_against_medium_at_connect_four():
    result = run("--out game.json", ["3", "quit"])
    record = load("game.json")
    assert (result.exit_code, record.start, record.reason) == (0, Connect4(), "unfinished")
    assert (record.players, record.moves[0], len(record.moves)) == (("human", "medium"), 3, 2)


def test_quitting_before_any_move_keeps_an_earlier_game():
    run("--out game.json", ["3", "quit"])
    run("--out game.json", ["quit"])
    assert len(load("game.json").moves) == 2


def test_seconds_bind_a_bot_and_no_person(tmp_path, monkeypatch):
    monkeypatch.setattr("linkstone._cli.play.ask", lambda *_: time.sleep(0.5) or 0)
    (tmp_path / "slow.py").write_text("import time\ndef bot(state): return time.sleep(0.5) or 0")
    output = run("human slow.py easy --tokens XYZ --seconds 0.01 --out game.json").output
    assert "slow has run out of time.\nNobody wins." in output
    assert str(load("game.json")) == "human vs slow vs easy: slow forfeits after 1 move"


def test_bad_answers_are_asked_again():
    bad = ["", "x", "7", "-1", "3.5", "1 2"]
    result = run("human human --out game.json", [*bad, *"000000", "0", *"1212121"])
    assert load("game.json").moves == (0,) * 6 + (1, 2, 1, 2, 1, 2, 1)
    assert result.output.count("choose a column") == len(bad) + 14
    assert "full" in result.output
    assert result.output.endswith(
        " O X . . . . .\n X X O . . . .\n O X O . . . .\n X X O . . . .\n"
        " 0 1 2 3 4 5 6\n\nX human wins!\n"
    )
    assert "\x1b" not in result.output


def test_a_draw():
    assert run("human human --rows 4 --columns 4", "0101101023233232").output.endswith("a draw.\n")


def test_hex_with_a_swap():
    result = run(
        "human human --game HEX --size 2 --swap --out g.sgf", ["A1", "a1", "swap", "b1", "a2"]
    )
    assert load("g.sgf").final == HexState(2, swap=True).after_moves("a1 swap b1 a2")
    assert result.output.count(", swap or quit") == 2
    assert result.output.endswith("  a b\n 2 O O 2\n  1 - * 1\n     a b\n\nO human (2) wins!\n")


@pytest.mark.parametrize(
    ("arguments", "start", "players"),
    [
        ("hard", Connect4(), ("human", "hard")),
        ("easy human", Connect4(), ("easy", "human")),
        ("--size 4", HexState(4), ("human", "medium")),
        ("--game hex", HexState(11), ("human", "medium")),
        ("--tokens [b]", GameBoard(tokens="[b]"), ("human", "medium", "medium (2)")),
        ("easy human random --game connectx", GameBoard(tokens="XOA"), ("easy", "human", "random")),
        ("--rows 8 --columns 12 --num-to-win 5", GameBoard(8, 12, 5), ("human", "medium")),
    ],
)
def test_games_and_seats(arguments, start, players):
    assert run(f"{arguments} --out game.json", ["q"]).exit_code == 0
    assert (load("game.json").start, load("game.json").players) == (start, players)


def test_ten_bots_repeat_with_a_seed():
    arguments = "random " * 10 + "--rows 5 --columns 12 --num-to-win 3 --tokens 012345678\U0001f600"
    one, again, other = (run(f"{arguments} --seed {seed}").output for seed in (1, 1, 2))
    assert one == again != other
    assert "Player 10: \U0001f600 random (10)" in one


def test_colour_where_it_is_wanted(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    output = run("human human --rows 8 --columns 9 --num-to-win 5", "001122334").output
    assert output.count("\x1b[1;7;31mX") == 5  # Bold, reversed and red: the whole line.


def test_four_in_a_row_runs_game():
    answers = [2, "Ada", "ada", "Bo", 4, 4, *"0101010"]
    assert run("--game four-in-a-row", answers).output.endswith("Ada wins!\n")
    sized = run("--game four-in-a-row --rows 4 --columns 5", [2, "Ada", "Bo", *"4141414"])
    assert sized.output.endswith("Ada wins!\n")


def test_a_bot_file_plays_and_its_crash_is_one_message(tmp_path):
    (tmp_path / "[mine].py").write_text("def bot(state, seconds):\n    return 3 // (2 - state.ply)")
    result = run("[mine].py easy --seconds 1 --out game.json")
    assert "X [mine] plays 1." in result.output
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: [mine].py, line 2: ZeroDivisionError")
    assert "Bot '[mine]' (player 1)" in result.stderr
    assert len(load("game.json").moves) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--game chess", "'chess' is not one of"),
        ("--game connect4 --rows 8", "--rows is an option of --game connectx"),
        ("--rows 8 --swap", "--swap is an option of --game hex"),
        ("--rows 2", "rows"),
        ("--rows 0", "rows"),
        ("--size 27", "size"),
        ("--size 0", "size"),
        ("--tokens XX", "X"),
        ("--seconds -1", "seconds"),
        ("--seed -1", "--seed"),
        ("easy easy easy", "2 players, but 3"),
        ("hardest", "no bot 'hardest'"),
        ("missing.py", "missing.py: "),  # The rest is in the system's own words.
        ("syntax.py", "SyntaxError"),
        ("crash.py", "crash.py, line 1: ModuleNotFoundError"),
        ("--out game.txt", ".json or .sgf"),
        ("--out game.sgf", "only Hex"),
        ("--out nowhere/game.json", "folder"),
        ("--game four-in-a-row easy", "its own players"),
        ("--game four-in-a-row --rows 11 --columns 5", "rows"),
        ("--game four-in-a-row --rows 5", "both rows and columns"),
    ],
)
def test_bad_usage_exits_2_with_one_message(arguments, message, tmp_path):
    (tmp_path / "syntax.py").write_text("def bot(")
    (tmp_path / "crash.py").write_text("import not_installed")
    result = run(arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("Error: ") > 0) == (2, "", True)
    assert message in result.stderr


@pytest.mark.parametrize("arguments", ["", "--game four-in-a-row"])
def test_the_end_of_input_leaves_no_traceback(arguments):
    result = run(arguments)
    assert (result.exit_code, result.stderr.strip()) == (1, "Aborted!")


@pytest.mark.posix_only("it sends SIGINT")
def test_ctrl_c_saves_the_game_and_leaves_no_traceback():
    command = [sys.executable, "-m", "linkstone", "play", "easy", "human", "--out", "game.json"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)

    def hear_ctrl_c():  # A test run in the background inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, preexec_fn=hear_ctrl_c, **pipes) as process:
        seen = b""
        while b"choose" not in seen and process.poll() is None:
            seen += process.stdout.read1()
        time.sleep(0.3)  # Python misses a signal that comes between a prompt and its read.
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (130, b"")
    assert len(load("game.json").moves) == 1
