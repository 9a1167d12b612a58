"""`checks.trace` against the trees of our own bots, and the pictures of trees on any screen."""

import base64
import copy
import pickle
import re
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
import right_searches as right
from linkstone import AlphaBetaBot, Connect4, GameBoard, HexState, MctsBot, show
from linkstone.checks import _visits, trace
from python_games import Nim

SVG = "{http://www.w3.org/2000/svg}"
STARTS = [
    Connect4().after_moves("3 3 4"),
    GameBoard(3, 3, 3).after_moves("1 1"),
    HexState(3),
    Nim(6),
]


def evaluate(state, player):
    position = state.grid() if hasattr(state, "grid") else len(state.pile)
    return (zlib.crc32(str(position).encode()) / 2**32 - 0.5) * (1 if player == 1 else -1)


def contents(node):
    own = node.move, node.player, node.value
    if node.value is None:
        return own
    return own, node.nodes, node.window, [contents(child) for child in node.children]


@pytest.mark.parametrize("start", STARTS, ids=lambda start: type(start).__name__)
@pytest.mark.parametrize("search", [right.minimax, right.alpha_beta])
def test_the_textbooks_search_visits_the_tree_that_ours_does(start, search):
    bot = AlphaBetaBot(3, evaluate=evaluate, prune=search is right.alpha_beta)
    ours, theirs = bot.search(start, tree=True), trace(search, start, 3, evaluate)
    assert (theirs.value, theirs.nodes, theirs.state) == (ours.value, ours.nodes, start)
    assert contents(theirs.tree) == contents(ours.tree)


@pytest.mark.parametrize("name", right.ALPHA_BETA)
def test_every_style_is_traced_to_its_own_value(name):
    start = Connect4().after_moves("3 2")
    right.TABLE.clear()  # A real game's keys do recur.
    visited = trace(right.ALPHA_BETA[name], start, 4, evaluate)
    assert visited.tree.value == visited.value == right.minimax(start, 4, 1, evaluate)
    assert visited.nodes < 2801
    assert "minimax over" not in str(visited)


def test_moves_are_in_the_order_that_they_were_searched():
    visited = trace(right.negamax(right.backwards_on_copies), Connect4(), 2, evaluate)
    assert [child.move for child in visited.tree.children] == [6, 5, 4, 3, 2, 1, 0]


def test_a_search_may_use_any_member_of_the_state():
    start = Connect4().after_moves("3 3")

    def search(state, depth, player, evaluate):
        assert isinstance(state, Connect4)
        assert state == start == copy.copy(state)
        assert (hash(state), str(state), state[0, 3]) == (hash(start), str(start), 1)
        assert np.array_equal(np.asarray(state), np.asarray(start))
        return max(state.copy().play(col).line_counts(player)[2] for col in state.open)

    assert trace(search, start, 1, evaluate).nodes == 8


def test_a_value_that_does_not_follow_from_the_tree_is_pointed_out():
    visited = trace(lambda *arguments: 5 + right.minimax(*arguments), HexState(2), 1, evaluate)
    assert "minimax over these positions gives" in visited._repr_svg_()


def test_a_trace_is_a_value(tmp_path):
    visited = trace(right.alpha_beta, HexState(3), 2, evaluate)
    assert pickle.loads(pickle.dumps(visited)) == visited
    assert repr(visited) == f"Trace(value={visited.value!r}, nodes={visited.nodes})"
    show(visited).save(tmp_path / "tree.svg")
    assert {"a1", "cut"} < set(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())


def test_bad_input_is_refused(monkeypatch):
    with pytest.raises(TypeError, match="the value, or that and a move, not a tuple"):
        trace(lambda *arguments: (3, 0.5, 1), Connect4(), 2, evaluate)
    with pytest.raises(TypeError, match="not a class"):
        trace(right.minimax, Connect4, 2, evaluate)
    with pytest.raises(TypeError, match="evaluate must be a function"):
        trace(right.minimax, Connect4(), 2, None)
    with pytest.raises(ValueError, match="depth"):
        trace(right.minimax, Connect4(), -1, evaluate)
    monkeypatch.setattr(_visits, "MAX_POSITIONS", 100)
    with pytest.raises(ValueError, match="more than 100 positions"):
        trace(right.minimax, Connect4(), 42, evaluate)


@pytest.mark.parametrize(
    "make",
    [
        lambda: AlphaBetaBot(6).search(Connect4(), tree=True),
        lambda: AlphaBetaBot(12).search(Nim(20), tree=True),
        lambda: MctsBot(3000, seed=1).search(HexState(4), tree=True),
        lambda: trace(right.alpha_beta, Nim(14), 12, evaluate),
    ],
)
def test_a_tree_fits_a_slide_and_a_phone_at_a_legible_size(make):
    thing = make()
    wide = ElementTree.fromstring(thing._repr_svg_())
    assert int(wide.get("width")) <= 1280
    assert int(wide.get("height")) <= 680
    source = re.search(r'max-width: (\d+)px\)" srcset="[^,]*,([^"]*)"', thing._repr_html_())
    narrow = ElementTree.fromstring(base64.b64decode(source[2]))
    assert int(narrow.get("width")) <= 390 <= int(source[1])
    assert min(float(words.get("font-size")) for words in narrow.iter(f"{SVG}text")) >= 12
    assert len(narrow.findall(f".//{SVG}rect")) == len(wide.findall(f".//{SVG}rect")) - len(
        wide.findall(f".//{SVG}g[@class='ls-cut']")
    )


@pytest.mark.parametrize("step", [1, -1])
def test_a_search_may_return_a_move_beside_its_value(step):
    def search(*arguments):
        return right.with_a_move(*arguments)[::step]

    assert trace(search, Connect4(), 2, lambda state, player: 5).value == 5
