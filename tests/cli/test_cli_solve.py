"""`linkstone solve` and `linkstone review`."""

import json
from pathlib import Path

import pytest
from linkstone import Connect4, GameBoard, HexState, Record
from linkstone._cli import app
from typer.testing import CliRunner

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def run(arguments):
    return CliRunner().invoke(app, arguments.split(), catch_exceptions=False)


def solve_file(text, options="--first-column 1"):
    Path("positions.txt").write_bytes(text.encode())
    return run(f"solve positions.txt {options}")


def test_a_position_is_a_table_of_moves():
    result = run("solve")
    assert result.exit_code == 0
    assert result.output.endswith(
        " 0 1 2 3 4 5 6\n\nX to move\n\nmove  score  result\n"
        "   0     -2  loss in 40 plies\n   1     -1  loss in 42 plies\n   2      0  draw\n"
        "   3      1  win in 41 plies   best\n"
        "   4      0  draw\n   5     -1  loss in 42 plies\n   6     -2  loss in 40 plies\n"
    )


def test_columns_are_shown_as_they_were_typed():
    output = run("solve 4455 --first-column 1").output
    assert " 1 2 3 4 5 6 7\n" in output
    assert [line.split()[0] for line in output.splitlines() if "best" in line] == ["3", "6"]
    assert run("solve 3,3,4,4").output == run("solve 3 3 4 4").output


def test_other_boards_and_finished_games():
    assert "loss in 24 plies" in run("solve --rows 4 --columns 6 --threads 2 --no-book").output
    assert run("solve 0 1 0 1 0 1 0").output.endswith("The game is over: X has won\n")


@pytest.mark.parametrize(
    "text",
    [
        "4455\n4\n",
        "\ufeff4455\r\n\r\n4",
        "My positions\nmoves,score\n4455,18\n4,-1\n,\n",
        '# openings\n"4455";+18  # quick\n4\t-1\n',
    ],
)
def test_files_as_people_save_them(text):
    result = solve_file(text)
    assert (result.exit_code, result.stdout) == (0, "4455 18\n4 -1\n")


def test_moves_with_spaces_are_not_taken_for_scores():
    assert solve_file("3 3\n3 3 4 4\n", "").stdout == "3 3 1\n3 3 4 4 18\n"


def test_a_pons_file_is_its_own_output(shared_data):
    text = (shared_data / "pons" / "Test_L3_R1").read_text()
    assert solve_file(text).stdout.split() == text.split()


def as_kaggle(state, **fields):
    return json.dumps({"board": [cell for row in state.grid()[::-1] for cell in row], **fields})


def as_uci(state):
    return ",".join("bxo"[state[row, column]] for column in range(7) for row in range(6))


# Player 1 is to move and wins; player 2 is to move and loses; player 2 is to move and wins.
BOARDS = [Connect4().after_moves(moves) for moves in ("3 3 4 4", "3", "0")]


def test_kaggles_scored_positions():
    scored = [
        as_kaggle(state, score=score) for state, score in zip(BOARDS, (18, -1, 2), strict=True)
    ]
    text = f"\ufeffMy boards\r\n{scored[0]}\r\n\r\n{as_kaggle(BOARDS[1], other=[])}\r\n{scored[2]}"
    result = solve_file(text, "")
    assert (result.exit_code, result.stdout.splitlines()) == (0, scored)
    result = solve_file(as_kaggle(BOARDS[0], score=17), "")
    assert (result.exit_code, result.stdout.splitlines()) == (1, scored[:1])
    small = as_kaggle(GameBoard(3, 4, 3).after_moves("1 1 2 2"))
    assert solve_file(small, "--rows 3 --columns 4 --num-to-win 3").stdout.endswith(": 4}\n")


def test_the_uci_table():
    first, second, third = map(as_uci, BOARDS)
    header = ",".join(f"{column}{row}" for column in "abcdefg" for row in range(1, 7))
    text = f"{header},class\n{first},win\n{second.upper().replace(',', ';')};Win\n{third},loss\n"
    result = solve_file(text, "")
    assert (result.exit_code, result.stdout) == (0, f"{first},18\n{second},-1\n{third},2\n")
    assert solve_file(result.stdout, "").stdout == result.stdout
    result = solve_file(f"{first}\n{third},win", "")
    assert result.exit_code == 1
    assert "line 2 is a loss for x, not a win" in result.stderr


def test_a_wrong_score_and_a_time_out_are_reported_after_the_rest():
    result = solve_file("4455 17\n44 1\n")
    assert (result.exit_code, result.stdout) == (1, "4455 18\n44 1\n")
    assert "line 1 scores 18, not 17" in result.stderr
    result = solve_file("4\n4455\n", "--first-column 1 --no-book --seconds 0.5")
    assert (result.exit_code, result.stdout) == (1, "4 ?\n4455 18\n")
    assert run("solve --no-book --seconds 0.01").exit_code == 1


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("44\n48\n", "--first-column 1", "positions.txt, line 2: "),
        ("4455\n", "", "--first-column 1"),
        ("moves,score\nNaN,-2\n44,1\n", "--first-column 1", "line 2: "),
        ("44,1\n#N/A,-2\n", "--first-column 1", "line 2: "),
        ("4\x004\x00", "", "save it as UTF-8"),
        ('{"board": [0, 1]}', "", "line 1: it has 2 cells, not the 42"),
        ('{"board": [0, 1, 0, 0]}', "--size 2", "not of Hex, 2×2"),
        ('{"moves": [0, 1]}', "", 'line 1: it needs a "board"'),
        (as_kaggle(Connect4()) + '\n{"board": [0', "", "line 2: not valid JSON"),
        (as_kaggle(Connect4(), score="won"), "", "must be a whole number"),
        (as_kaggle(Connect4()).replace("0", "1", 1), "", "line 1: "),
        (as_kaggle(Connect4()).replace("0", "null", 1), "", "line 1: "),
        (as_uci(Connect4()) + ",tie", "", "'tie' is no cell"),
        ("only a title\n", "", "holds no positions"),
        ("3\n", "--tokens XOA", "two players"),
    ],
)
def test_a_bad_file_is_refused_before_any_work(text, options, message):
    result = solve_file(text, options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve 4453", "--first-column 0"),
        ("solve 3 9", "no column 9"),
        ("solve missing.txt", "missing.txt: "),
        ("solve --memory-mb 0", "memory_mb must be"),
        ("solve --seconds 0", "seconds must be"),
        ("solve --tokens XOA", "two players"),
        ("review missing.json", "missing.json: "),
    ],
)
def test_bad_usage(arguments, message):
    result = run(arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_review_prints_the_table():
    Record(Connect4(), [3, 3, 4], ["[bold]Ada", "Bo"]).save("game.json")
    result = run("review game.json")
    assert result.exit_code == 0
    assert result.output.endswith("2  [bold]Ada  4     loss     3     win      mistake\n")


@pytest.mark.parametrize("arguments", ["solve 3 \udcff", "solve a1 \udcff --size 3"])
def test_typed_bytes_that_are_no_text_are_bad_usage(arguments):
    assert run(arguments).exit_code == 2


@pytest.mark.parametrize("text", ['"standard"', "[4]", "[1, 0, 0]"])
def test_half_a_character_in_a_record_is_bad_usage(text):
    Record(HexState(3, notation="standard").after(0), [4]).save("game.json")
    half = '["\\ud800"]' if text == "[4]" else '"\\ud800"'
    Path("game.json").write_text(Path("game.json").read_text().replace(text, half))
    result = run("review game.json")
    assert (result.exit_code, result.stderr[:16]) == (2, "Error: game.json")
