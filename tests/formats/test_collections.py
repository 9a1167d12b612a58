"""Files of many games, and a review as SGF."""

import csv
import json
import random
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from linkstone import (
    Connect4,
    GameBoard,
    HexState,
    RandomBot,
    Record,
    Results,
    load,
    load_all,
    match,
    play,
    review,
    tournament,
)
from linkstone._cli import app
from linkstone._formats.sgf_syntax import sgf_grammar
from typer.testing import CliRunner

HEXWORLD = "https://hexworld.org/board/#"


def little_golem(first, second, result, moves):
    header = f"FF[4]EV[hex.x.1]PB[{first}]PW[{second}]SZ[5]{result}GC[ game #1]"
    return f"(;{header}SO[https://www.littlegolem.net]{moves})"


ARCHIVE = [
    little_golem("Ada", "Bo", "RE[B]", ";W[cc];B[bb];W[bd];B[resign]"),
    little_golem("Bo;]", "Zo\xeb (;", "RE[W]", ";W[ea];B[swap];W[cc];B[bd];W[resign]"),
    little_golem("[a]) b", "c\\", "RE[W]", ";W[resign]"),
    little_golem("Ada", "Bo :)", "", ""),
]
SUMMARIES = [
    "Ada vs Bo: Ada wins by resignation after 3 moves",
    "Bo;] vs Zo\xeb (;: Zo\xeb (; wins by resignation after 4 moves",
    "[a]) b vs c\\: c\\ wins by resignation after 0 moves",
    "Ada vs Bo :): unfinished after 0 moves",
]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("collections") / "games.txt"

    def write(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def as_json(record, folder, indent=None):
    record.save(folder / "one.json")
    return json.dumps(json.loads((folder / "one.json").read_bytes()), indent=indent)


@pytest.mark.parametrize("between", ["\n", "\r\n\r\n", "\r", "", ", ", "\n\nNext (a title):\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_little_golem_archive(written, between, encoding):
    records = load_all(written(between.join(ARCHIVE).encode(encoding)))
    assert [*map(str, records)] == SUMMARIES
    assert records == [load(written(game)) for game in ARCHIVE]


def test_each_game_has_its_own_dialect(written):
    games = ["(;SZ[3];W[resign])", ARCHIVE[3], "(;GM[11]SZ[3];B[a1](;W[b1])(;W[c1]))", *ARCHIVE]
    for _ in range(20):
        random.Random(_).shuffle(games)
        assert load_all(written("\n".join(games))) == [load(written(game)) for game in games]


def test_a_tournaments_log(tmp_path):
    results = tournament(Connect4(), ["random", "easy"], games=2, out=tmp_path, workers=1)
    assert sorted(map(repr, load_all(tmp_path / "games.jsonl"))) == sorted(
        map(repr, results.records)
    )
    with pytest.raises(ValueError, match=r"several games: .*load_all"):
        load(tmp_path / "games.jsonl")


def test_json_in_any_layout(written, tmp_path):
    records = [Record(Connect4(), [3]), Record(HexState(2), [0, 1], ["Zo\xeb", "Bo"])]
    for indent, between in ((None, "\r\n\r\n"), (2, "\n"), (None, "\n\ufeff")):
        text = between.join(as_json(record, tmp_path, indent) for record in records)
        assert load_all(written("\ufeff" + text)) == records


def test_links_one_game_and_none(written):
    links = [HEXWORLD + "3,a1", HEXWORLD + "5,b2c3"]
    assert load_all(written(f"Round 1\n{links[0]}\n\nand {links[1]}.")) == [*map(load, links)]
    assert load_all(written(ARCHIVE[0])) == [load(written(ARCHIVE[0]))]
    assert load_all(written("\n")) == []


def test_a_repeated_link_is_another_game(written):
    first, second = (
        f"http://www.trmph.com/hex/board#3,{m}" for m in ("b1a1b2a2b3", "a1a2b1b2c1c2")
    )
    for between in ("\n", "\r\n", " ", "\nThe next game: "):
        records = load_all(written(between.join([first, second, first, first])))
        assert [record.won_by for record in records] == [1, 2, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "[{0}]({0})",
        '<a href="{0}" target="_blank">{0}</a>',
        "{0} <{0}>",
        "[DEFAULT]\r\nBASEURL={0}\r\n[InternetShortcut]\r\nURL={0}",
    ],
)
def test_a_link_that_is_its_own_label_is_one_game(written, text):
    assert len(load_all(written(f"{text}\n".format(HEXWORLD + "3,a1") * 2))) == 2


@pytest.mark.parametrize("damage", ["", '","', " , ", '";"'])
def test_a_damaged_link_in_a_list_is_not_passed_over(written, damage):
    with pytest.raises(ValueError, match=r"game 2 \(line 2\): .*holds no Hex game"):
        load_all(written(f"{HEXWORLD}3,a1\n{HEXWORLD}3{damage}a1b2\n{HEXWORLD}3,b1"))


def test_load_points_to_load_all(written):
    for content in ("\n".join(ARCHIVE), ARCHIVE[0] * 100_000):
        with pytest.raises(ValueError, match="load_all"):
            load(written(content))


@pytest.mark.parametrize(
    ("third", "message"),
    [
        (ARCHIVE[0].replace("bb", "cc"), r" \(line 5\): move 2, B\[cc\]: c3 is already taken"),
        (ARCHIVE[0].replace("hex", "go"), r" \(line 5\): EV.*another game"),
        (ARCHIVE[0][:-1], r" \(line 5\): .*truncated.*'\)'"),
        ("(;SZ[3]\n*)", r" \(line 5\): not valid SGF: unexpected '\*\)' on line 6"),
        ("(;SZ[3])\n;B[a1])", r": a '\)' closes the game, but moves follow from line 6"),
    ],
)
def test_a_bad_game_is_named_by_its_place(written, third, message):
    with pytest.raises(ValueError, match=rf"games\.txt, game 3{message}"):
        load_all(written("\r\n\r\n".join([*ARCHIVE[:2], third, *ARCHIVE])))


def test_a_bad_line_of_json_is_named_by_its_place(written, tmp_path):
    line = as_json(Record(Connect4(), [3]), tmp_path)
    with pytest.raises(ValueError, match=r"game 2 \(line 3\): moves\[0\]: there is no column 9"):
        load_all(written(f"{line}\n\n{line.replace('[3]', '[9]')}\n{line}"))
    with pytest.raises(ValueError, match=r"game 3: not valid JSON .*line 3"):
        load_all(written(f"{line}\n{line}\n{line[:40]}"))


@pytest.mark.parametrize("piece", ["[", "]", "])", "(;", "(", " ", "] ", "\\", "PB[", "SO["])
def test_no_repeated_piece_takes_quadratic_time(written, piece):
    began = time.process_time()
    with pytest.raises(ValueError, match="game 1"):
        load_all(written("(;SO[littlegolem]" + piece * 100_000 + "*;B[a1]"))
    assert time.process_time() - began < 10  # Quadratic time would be minutes.


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from([*"()[];\\a", "W[aa]", "SO[littlegolem"])), max_size=4))
def test_no_name_breaks_a_collection(written, names):
    records = [Record(HexState(3), [], ["x" + "".join(name), "y"]) for name in names]
    path, content = written("").with_suffix(".sgf"), b""
    for record in records:
        record.save(path)
        content += path.read_bytes()
    assert load_all(written(content)) == records


def walk(tree):
    """Yield each node of the main line, with the first node of the variation in its place."""
    variation = None
    while True:
        for node in tree.sequence:
            yield node, variation
            variation = None
        if not tree.children:
            return
        tree, other = tree.children
        [variation] = other.sequence


@pytest.mark.parametrize("seed", range(4))
def test_a_review_as_sgf(tmp_path, seed):
    start = HexState(4, swap=True).after_moves("a2"[: 2 * (seed % 2)])
    game = play(start, {"A]d\\a": RandomBot(seed), "Zo\xeb": RandomBot(seed + 9)})
    game = Record(start, game.moves[:-1], game.players, won_by=2, reason="resignation")
    reviewed = review(game, seconds=30)
    reviewed.save(tmp_path / "review.SGF")
    assert load(tmp_path / "review.SGF") == game
    assert reviewed.mistakes

    names = HexState(4, swap=True, notation="standard").move_name
    tree = sgf_grammar.parse_sgf_game((tmp_path / "review.SGF").read_bytes())
    nodes = [(node, better) for node, better in walk(tree) if "B" in node or "W" in node]
    for (node, better), move in zip(nodes[:-1], reviewed.moves, strict=True):
        comment = sgf_grammar.text_value(node["C"][0]).decode()
        assert ("BM" in node) == ("a mistake" in comment) == move.is_mistake
        assert (better is not None) == (move.best != move.move)
        if better:
            best = better["BW"[move.player - 1]][0].decode()
            assert best.removesuffix("-pieces") == names(move.best)
            assert comment.startswith(game.players[move.player - 1])
            assert f"Outlook: loss. Best is {best}: win." in comment


@pytest.mark.usefixtures("in_an_empty_folder")
def test_the_command_saves_a_review_as_sgf(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, ["review", *arguments], catch_exceptions=False)

    assert run(HEXWORLD + "3,a1b2", "--out", "review.sgf").exit_code == 0
    assert load("review.sgf") == load(HEXWORLD + "3,a1b2")
    Record(Connect4(), [3]).save("four.json")
    for out, message in (("review.sgf", "only Hex.* as .html"), ("x.txt", ".html or .sgf")):
        result = run("four.json", "--out", out)
        assert (result.exit_code, result.stdout) == (2, "")
        assert re.search(message, result.stderr)


@pytest.fixture(scope="module")
def mixed(written):
    """Return results of several boards, with an unfinished game and a forfeit without a cause."""
    odd_info = {"forfeit": 3, "seconds": "slow", "used": [1], "output": None}
    players = ["=1+1", "</script>"]
    forfeit = Record(HexState(2), [0], players, won_by=1, reason="forfeit", info=odd_info)
    archive = Results([*load_all(written("\n".join(ARCHIVE))), forfeit])
    return archive + match(HexState(3, notation="standard"), {"Ada": "easy", "Bo": "random"}, 4)


def test_adding_results():
    first = Results([Record(Connect4(), [], ["Ada", "Bo"], won_by=1, reason="forfeit")], ["Cy"])
    second = match(Connect4(), {"Bo": "easy", "Di": "random"}, games=2)
    both = first + second
    assert both.records == first.records + second.records
    assert {s.name: s.games for s in both.standings} == {"Ada": 1, "Bo": 3, "Cy": 0, "Di": 2}
    assert (len(first.records), len(second.records)) == (1, 2)
    with pytest.raises(TypeError, match="unsupported operand"):
        first + first.records


@pytest.mark.parametrize("name", ["games.jsonl", "games.SGF"])
def test_saved_games_read_back(mixed, tmp_path, name):
    for results in (mixed, Results([])):
        results.save(tmp_path / name)
        assert load_all(tmp_path / name) == results.records


def test_the_standings_of_any_games(mixed, tmp_path):
    mixed.save(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert [int(row["wins"]) for row in rows.values()] == [s.wins for s in mixed.standings]
    assert rows["'=1+1"]["forfeit_wins"] == "1"


def test_the_page_of_any_games(mixed, tmp_path):
    mixed.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<p>9 bots, 8 games.</p>" in page
    assert "<b>&lt;/script&gt;</b>, 1 game: forfeited" in page
    blocks = re.findall(r'id="games-\d+">(.*?)</script>', page)
    boards = [game[5] for block in blocks for game in json.loads(block)]
    assert sorted(map(boards.count, set(boards))) == [1, 1, 2, 4]


def test_saved_standings_are_those_of_the_tournament(tmp_path):
    tournament(Connect4(), ["random", "easy"], games=2, out=tmp_path).save(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "standings.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "record", "error", "message"),
    [
        ("x.json", Record(Connect4()), ValueError, r"\.jsonl or \.sgf or \.csv or \.html"),
        ("x.sgf", Record(Connect4()), ValueError, r"records\[1\]: SGF holds only Hex.*\.jsonl"),
        ("x.jsonl", Record(Connect4(), info={"a": {1}}), TypeError, r"records\[1\]: .*plain JSON"),
        (
            "x.html",
            Record(GameBoard(3, 4, 3, "XOA"), [0, 1, 1, 0, 2, 2, 0]),
            ValueError,
            "games for two",
        ),
    ],
)
def test_what_a_format_cannot_hold_leaves_the_old_file(tmp_path, name, record, error, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(error, match=message):
        Results([Record(HexState(2)), record]).save(tmp_path / name)
    assert (tmp_path / name).read_text() == "old"
