import base64
import json
import math
import re
import subprocess
import sys
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from linkstone import (
    AlphaBetaBot,
    Connect4,
    ExpertBot,
    GameBoard,
    GameBoardMem,
    HexState,
    MctsBot,
    RandomBot,
    Record,
    Results,
    analyze,
    match,
    play,
    review,
    show,
    solve,
)
from linkstone._cli import app
from linkstone._display.games import board_data, game_data
from linkstone._display.markup import figure
from linkstone._display.tree_diagram import diagram_of
from linkstone._display.tree_layout import MAX_WIDTH, arrange
from python_games import Labelled, Nim, NoCentre, first, last
from typer.testing import CliRunner

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = "<script>&\"'</script>"
FULL_BOARD = Connect4().after_moves("100020305461234566543216543211234566543210", first_column=0)
STARTS = [
    Connect4(),
    GameBoard(3, 3, 3),
    GameBoardMem(5, 12, 3, '<&"'),
    Labelled("easy"),
    NoCentre(),
    HexState(1),
    HexState(5, swap=True),
]


def parse(thing):
    return ElementTree.fromstring(thing._repr_svg_())


def texts(thing):
    return [element.text for element in parse(thing).iter(f"{SVG}text")]


def stones(root):
    """Return the player at each point of a picture."""
    return {
        (int(use.get("x")), int(use.get("y"))): int(group.get("data-player"))
        for group in root.iterfind(f"{SVG}g[@data-player]")
        for use in group.iterfind(f"{SVG}use")
    }


def labels(root):
    return {
        element.text: (float(element.get("x")), float(element.get("y")))
        for element in root.iter(f"{SVG}text")
    }


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def named(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


@pytest.mark.parametrize("start", STARTS, ids=repr)
def test_the_stones_are_those_of_the_grid_from_the_top_left(start):
    state = start.playout(seed=1)
    drawn = stones(parse(state))
    reading_order = sorted(drawn, key=lambda point: point[::-1])
    expected = [player for row in state.grid()[::-1] for player in row if player]
    assert [drawn[point] for point in reading_order] == expected


def test_a_token_lies_at_its_coordinates():
    root = parse(GameBoard(3, 12, 3).after_moves("11 11"))
    (x, low), (_, high) = stones(root)
    numbers = [(e.text, float(e.get("x")), float(e.get("y"))) for e in root.iter(f"{SVG}text")]
    assert [name for name, at, _ in numbers if at == x] == ["11"]
    assert [name for y in (low, high) for name, _, at in numbers if abs(at - y) < 8] == ["0", "1"]


def test_hex_leans_as_its_text_does_and_neighbours_touch():
    points = [next(iter(stones(parse(HexState(4).after(move))))) for move in range(16)]
    for a, b in combinations(range(16), 2):
        assert (math.dist(points[a], points[b]) < 42) == (b in HexState(4).neighbors(a))
    (a1_x, a1_y), (a4_x, a4_y) = points[0], points[12]
    assert a4_x < a1_x
    assert a4_y < a1_y


def test_hex_letters_stand_right_under_their_cells():
    for column, letter in enumerate("abcd"):
        picture = parse(HexState(4).after(column))
        assert labels(picture)[letter][0] == next(iter(stones(picture)))[0]


def test_hex_edges_have_the_colour_of_the_player_who_joins_them():
    state = HexState(2).after_moves("a1 b1 a2")
    assert state.won_by == 1
    root = parse(state)
    colour = root.find(f"{SVG}g[@data-player='1']//{SVG}circle").get("fill")
    corners = re.findall(r"[\d.]+,([\d.]+)", root.find(f"{SVG}path[@fill='{colour}']").get("d"))
    assert corners[0] == corners[1] != corners[3] == corners[4]  # The top and the bottom.


@pytest.mark.parametrize(
    ("state", "count"),
    [
        (GameBoard(8, 9, 5).after_moves("0 0 1 1 2 2 3 3 4"), 5),
        (HexState(3).after_moves("a3 b3 c3 a2 b2 c2 c1 b1 a1"), 3),
        (HexState(1).after(0), 1),
    ],
)
def test_the_whole_winning_line_is_marked(state, count):
    root = parse(state)
    written = root.find(f"{SVG}polyline").get("points").split()
    points = {tuple(map(int, point.split(","))) for point in written}
    assert [stones(root)[point] for point in points] == [1] * count


def test_the_caption_gives_the_turn_or_the_result():
    assert "Player 2 to move" in texts(Connect4().after(3))
    assert "Player 2 wins" in texts(FULL_BOARD)
    assert "Draw" in texts(GameBoard.from_grid(["XOX", "XOX", "OXO"], num_to_win=3))


def test_a_full_standard_board_is_under_six_kilobytes_as_an_image_too():
    (image,) = Page(FULL_BOARD._repr_html_()).named("img")
    assert base64.b64decode(image["src"].partition(",")[2]).decode() == FULL_BOARD._repr_svg_()
    assert len(FULL_BOARD._repr_svg_()) < len(FULL_BOARD._repr_html_()) < 6000


def test_empty_boards_of_every_size_are_drawn_with_readable_coordinates():
    sides = (3, 4, 10, 11, 37, 100)
    drop = [GameBoard(rows, columns, 3) for rows in sides for columns in sides]
    for state in [*drop, *map(HexState, range(1, 27))]:
        root = parse(state)
        _, _, width, height = map(float, root.get("viewBox").split())
        assert "Player 1 to move" in labels(root)
        assert len(state._repr_svg_()) < 16_000
        for element in root.iter(f"{SVG}text"):
            assert float(element.get("font-size")) * int(root.get("width")) / width >= 12
            assert 0 < float(element.get("x")) < width
            assert 0 < float(element.get("y")) < height


def test_ten_players_differ_in_more_than_colour():
    state = GameBoard(3, 10, 3, 'XO*<&"abcé').after_moves(range(10))
    shapes = {
        re.sub(r'(fill|stroke|id)="[^"]*"', "", ElementTree.tostring(definition).decode())
        for definition in parse(state).iterfind(f"{SVG}g[@data-player]/{SVG}defs")
    }
    assert len(shapes) == 10
    assert {"<", "&", '"'} < set(texts(state))


def test_a_token_of_no_player_is_drawn():
    board = GameBoard()
    board.placeToken("<", 2)
    assert "<" in texts(board)


def label_above(picture, column):
    root = parse(picture)
    x = next(iter(stones(parse(Connect4().after(column)))))[0]
    over = [e for e in root.iterfind(f"{SVG}text") if float(e.get("x")) == x]
    return over[0].text if over else None


@pytest.mark.parametrize(
    "values",
    [
        {1: -2, 5: 0.25},
        {np.int64(1): np.float32(-2), 5: 0.25, 6: None},
        [None, -2, None, None, None, 0.25, None],
        np.array([np.nan, -2, np.nan, np.nan, np.nan, 0.25, np.nan]),
    ],
)
def test_values_go_above_their_columns(values):
    picture = show(Connect4(), values=values)
    assert [label_above(picture, c) for c in range(7)] == [None, "−2", *[None] * 3, "0.25", None]


def test_a_list_may_cover_the_legal_moves_alone():
    state = Connect4().after_moves([0] * 6)
    assert show(state, range(1, 7)) == show(state, {move: move for move in range(1, 7)})


def test_hex_values_by_name_cell_number_or_grid():
    state = HexState(2)
    expected = show(state, {0: 1, 1: 2, 2: 3, 3: 4})
    assert show(state, {"A1": 1, "b1": 2, (1, 0): 3, 3: 4}) == expected
    assert show(state, np.array([[1, 2], [3, 4]])) == expected
    x, y = next(iter(stones(parse(state.after("b2")))))
    assert math.dist(labels(parse(expected))["4"], (x, y)) < 8
    assert {"swap", "7"} < set(texts(show(HexState(2, swap=True).after(0), {"swap": 7})))


def test_values_may_be_colours_words_or_beyond_any_scale():
    picture = show(Connect4(), ["#f80", "<b>", math.inf, -(10**400), 0, True, "white"])
    fills = [box.get("fill") for box in parse(picture).iterfind(f"{SVG}rect[@height='28']")]
    assert {"#ff8800", "#ffffff"} < set(fills)
    assert {"<b>", "∞", "−∞"} < set(texts(picture))


@pytest.mark.parametrize(
    ("state", "values", "error", "message"),
    [
        (Connect4(), {7: 1}, ValueError, "7"),
        (Connect4(), {-1: 1}, ValueError, "-1"),
        (Connect4(), [1, 2], ValueError, "7, not 2"),
        (Connect4(), 3, TypeError, "dict by move"),
        (Connect4(), {0: [1]}, TypeError, "move 0"),
        (HexState(3), {"d1": 1}, ValueError, "d1"),
        (HexState(3), [[1, 2], [3, 4]], ValueError, "3 rows of 3"),
        (Connect4, None, TypeError, "needs a state"),
        ("board", {0: 1}, TypeError, "needs a state"),
    ],
)
def test_bad_arguments_are_named(state, values, error, message):
    with pytest.raises(error, match=message):
        show(state, values)


def test_figures_are_short():
    values = [0, -0.0, 0.999, -0.256, 12.34, 99.99, 9999, 9999.6, 999_999, 1e18, 1e-9]
    assert " ".join(map(figure, values)) == "0 0 1 −0.26 12.3 100 9999 10k 1M 1e18 1e-9"


def test_a_picture_saves_as_svg_alone(tmp_path):
    picture = show(GameBoard(tokens="é☃").after(0))
    picture.save(tmp_path / "board.SVG")
    assert ElementTree.parse(tmp_path / "board.SVG").getroot().tag == f"{SVG}svg"
    with pytest.raises(ValueError, match=r"board\.png"):
        picture.save(tmp_path / "board.png")
    assert not (tmp_path / "board.png").exists()


@pytest.mark.parametrize("start", STARTS, ids=repr)
def test_the_steps_of_a_replay_rebuild_every_position(start):
    record = play(start, [last if getattr(start, "swap", False) else "random"] * start.num_players)
    cells = board_data(start)["cells"]
    states = record.states()
    for step, before, after in zip(game_data(record)["steps"], states, states[1:], strict=False):
        for cell, player in [(step, before.to_move)] if isinstance(step, int) else step["set"]:
            cells[cell] = player
        assert cells == np.asarray(after).ravel().tolist()
    assert cells == np.asarray(record.final).ravel().tolist()


def test_names_stay_text_in_every_picture_and_page(tmp_path):
    record = Record(GameBoard(3, 3, 3, "<&"), [0, 1, 0, 1, 0], [HOSTILE, "\x00\ud800"])
    assert HOSTILE in texts(Results([record]))
    assert r"\x00\ud800" in texts(Results([record]))
    assert any(words.startswith("<script>") for words in texts(record))
    record.save(tmp_path / "game.html")
    for html in (record._repr_html_(), (tmp_path / "game.html").read_text(encoding="utf-8")):
        page = Page(html)
        assert len(page.named("script")) == 1
        assert json.loads(page.named("div")[0]["data-replay"])["game"]["players"][0] == HOSTILE


def test_the_standings_show_each_figure():
    results = match(Connect4(), ["easy", "random"], games=10)
    best, written = results.standings[0], texts(results)
    row = written[written.index(best.name) :][1:7]
    figures = best.wins, best.draws, best.losses, best.rating, best.low, best.high
    assert row == [str(round(value)) for value in figures]
    assert "rating" in texts(Results([]))


def test_a_small_tree_is_drawn_whole_with_its_windows_and_cut_offs():
    search = AlphaBetaBot(depth=3).search(GameBoard(3, 3, 3), tree=True)
    boxes = [
        box for box, _ in arrange(diagram_of(search, search.tree).root, search.line, False).walk()
    ]
    assert sum(not box.is_stub for box in boxes) == search.nodes
    written = texts(search)
    assert written.count("cut") == sum(box.is_cut for box in boxes) > 0
    assert "[−∞, ∞]" in written
    assert "cut" not in texts(AlphaBetaBot(3, prune=False).search(GameBoard(3, 3, 3), tree=True))


def test_the_monte_carlo_tree_gives_win_rates_for_whoever_moved():
    search = MctsBot(300, seed=1).search(Connect4().after_moves("0 1 0 1 0 1"), tree=True)
    written = texts(search)
    assert written[written.index("100%") :][:3] == ["100%", str(search.moves[0]), "0"]


@pytest.mark.parametrize("bot", [AlphaBetaBot(3), AlphaBetaBot(2, prune=False), MctsBot(500)])
@pytest.mark.parametrize("start", [Connect4(), GameBoard(4, 30, 4, "abc"), HexState(7), Nim(9)])
def test_a_tree_fits_its_picture_and_shows_the_chosen_move(bot, start):
    search = bot.search(start, tree=True)
    top = arrange(diagram_of(search, search.tree).root, search.line, isinstance(bot, MctsBot))
    assert [box.node.move for box in top.children if box.is_on_line] == [search.move]
    for (a, a_x), (b, b_x) in combinations(top.walk(), 2):
        assert a.depth != b.depth or abs(a_x - b_x) >= (a.width + b.width) / 2
    assert int(parse(search).get("width")) <= MAX_WIDTH + 100


@pytest.mark.parametrize("start", [Connect4(), HexState(1), HexState(4), HexState(9)], ids=repr)
def test_the_search_of_the_expert_is_drawn(start):
    search = ExpertBot(nodes=2_000, seed=0).search(start, tree=True)
    named = f"plays {start.move_name(search.move)}"
    assert any(named in words.lower() for words in texts(search))


def test_a_search_without_a_tree_shows_its_figures():
    search = MctsBot(700, seed=1).search(Connect4())
    assert [label_above(search, c) for c in range(7)] == list(map(str, search.moves.values()))
    assert len(Page(RandomBot().search(Connect4(), tree=True)._repr_html_()).named("img")) == 1


def test_a_solution_shows_its_result_move_and_score():
    solution = solve(Connect4())
    assert "Player 1 wins in 41 plies" in texts(solution)
    assert [label_above(solution, c) for c in range(7)] == [*[None] * 3, "1", *[None] * 3]
    assert "Player 2 wins" in texts(solve(FULL_BOARD))
    picture = show(Connect4(), analyze(Connect4()))
    assert " ".join(label_above(picture, c) for c in range(7)) == "−2 −1 0 1 0 −1 −2"


def test_the_chart_follows_the_result_and_marks_the_mistakes():
    # Player 1 gives the win away with the third move, and gets it back with the fourth.
    reviewed = review(Record(Connect4(), [3, 3, 4, 4, 2, 2, 1], [HOSTILE, "Bo"]))
    root = parse(reviewed)
    curve = max((path.get("d") for path in root.iterfind(f"{SVG}path")), key=len)
    points = [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", curve)]
    assert [y > points[0][1] for _, y in points] == [ply == 3 for ply in range(8)]
    diamonds = [path.get("d") for path in root.iterfind(f"{SVG}path[@class='ls-diamond']")]
    assert [float(d[1:].split()[0]) for d in diamonds[:2]] == [points[3][0], points[4][0]]
    assert f"{HOSTILE} played 4; 3 was better" in texts(reviewed)
    assert len(Page(reviewed._repr_html_()).named("script")) == 1


@pytest.mark.parametrize("start", [GameBoard(4, 4, 3, "<&c"), HexState(3, swap=True)], ids=repr)
def test_any_review_is_drawn_and_saved(start, tmp_path):
    for record in (Record(start), play(start, [last] * start.num_players)):
        reviewed = review(record, seconds=0.01)
        reviewed.save(tmp_path / "a.html")
        host = Page((tmp_path / "a.html").read_text(encoding="utf-8")).named("div")[0]
        assert len(json.loads(host["data-review"])["review"]["remarks"]) == len(record.moves)
        assert "moves played" in texts(reviewed)
    with pytest.raises(ValueError, match=r"end it in \.html"):
        reviewed.save(tmp_path / "a.json")


def test_the_command_saves_a_review(tmp_path):
    Record(Connect4(), [3, 3, 4]).save(tmp_path / "game.json")
    command = ["review", str(tmp_path / "game.json"), "--out"]
    assert CliRunner().invoke(app, [*command, str(tmp_path / "game.json")]).exit_code == 2
    assert CliRunner().invoke(app, [*command, str(tmp_path / "page.html")]).exit_code == 0
    assert "3 was better" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_game_written_in_python_is_shown_as_text():
    assert {"Nim", "Player 1 to move", "two", "−1"} < set(texts(show(Nim(), [1, -1])))
    record = play(Nim(3), [first, last])
    assert "last wins" in texts(record)
    data = json.loads(Page(record._repr_html_()).named("div")[0]["data-replay"])
    assert [step["name"] for step in data["game"]["steps"]] == ["one", "two"]


def test_without_anywidget_pictures_work_and_play_says_what_to_install():
    script = """
import sys
sys.modules["anywidget"] = sys.modules["IPython"] = None
import linkstone
print(linkstone.play(linkstone.HexState(2), ["random"] * 2)._repr_html_().count("<img"))
linkstone.notebook.play(linkstone.Connect4(), [None, "easy"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "1\n"
    assert "pip install anywidget" in done.stderr.splitlines()[-1]
