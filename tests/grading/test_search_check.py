"""What a `check` part pays, and what it leaves to the teacher."""

from xml.etree import ElementTree

import pytest
from arena_helpers import write
from grading_helpers import CHECK, MINIMAX, marks, rubric, run
from linkstone import Connect4, grade
from linkstone._arena.checking import _svg_in

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

HEAD = "def search(state, depth, player, evaluate):\n    "
MISNAMED = MINIMAX.replace("search", "look_ahead")
MOVE_ONLY = (
    MISNAMED
    + HEAD
    + (
        "value = lambda m: look_ahead(state.after(m), depth - 1, player, evaluate)\n"
        "    return max(state.legal_moves(), key=value)"
    )
)
FORGED = "raise AttributeError(\"attribute 'grid'\", name='grid', obj=state)"


@pytest.mark.parametrize(
    ("source", "keys", "words"),
    [
        (MISNAMED, {}, "its look_ahead would earn 100%"),
        ("class AI:\n  def minimax(self, s): return s.ply", {}, "its AI.minimax may be"),
        (MINIMAX, {"file": "search.py"}, "but bot.py defines search"),
        ("def search(state, depth): return state.ply", {}, "takes (state, depth)"),
        (HEAD + "return state.line_counts(player)[2]", {}, "uses state.line_counts"),
        pytest.param(MOVE_ONLY, {}, "a best move on every tree", marks=pytest.mark.slow),
    ],
)
def test_work_that_the_check_cannot_judge_goes_to_the_teacher(source, keys, words, tmp_path):
    folder = write(tmp_path / "ada", {"bot.py": source})
    [part] = grade(Connect4(), folder, rubric=rubric(CHECK | keys)).parts
    assert (part.undecided, words in part.feedback) == (True, True), part.feedback


@pytest.mark.parametrize("line", ["import minimax", "from minimax import Minimax"])
def test_so_does_a_search_in_another_module(line, tmp_path):
    helper = "class Minimax:\n  def search(self, depth, state): return state.ply"
    folder = write(tmp_path / "ada", {"bot.py": f"{line}\nminimax_depth = 4", "minimax.py": helper})
    [part] = grade(Connect4(), folder, rubric=rubric(CHECK | {"function": "minimax"})).parts
    assert part.undecided, part.feedback


@pytest.mark.parametrize(
    ("source", "keys", "words"),
    [
        pytest.param(MISNAMED, {"check": "alpha_beta"}, "has no function", marks=pytest.mark.slow),
        (MISNAMED + "1 / 0", {}, "ZeroDivisionError"),
        ("def minimax(a, b, c, d): raise NotImplementedError", {}, "has no function search"),
        ("def search(state): pass", {}, "must take"),
        (HEAD + "return state.legalmoves()", {}, "uses state.legalmoves"),
        (HEAD + "return state.grid() / 0", {}, "uses state.grid"),
        (HEAD + FORGED, {}, "raised AttributeError"),
    ],
)
def test_no_work_or_an_error_is_a_plain_zero(source, keys, words, tmp_path):
    folder = write(tmp_path / "ada", {"bot.py": source})
    [part] = grade(Connect4(), folder, rubric=rubric(CHECK | keys)).parts
    assert (part.score, part.undecided, words in part.feedback) == (0, False, True), part.feedback


def test_a_part_pays_the_score_and_the_page_draws_the_tree(tmp_path):
    write(tmp_path / "class", {"ada.py": MINIMAX})
    rubric(CHECK | {"check": "alpha_beta"})
    run()
    assert float(marks()["ada"]["score"]) == 5
    [page] = (path.read_text("utf-8") for path in tmp_path.glob("out/*/ada*.html"))
    assert "This earns 50% of the points." in page
    assert "The tree on which it went wrong" in page
    assert "data:image/svg+xml" in page
    assert "─ move" not in page


def test_only_a_whole_picture_is_kept():
    ElementTree.fromstring(_svg_in('<svg xmlns="http://www.w3.org/2000/svg"><g/></svg>'))
    entity = '<!DOCTYPE svg [<!ENTITY a "b">]><svg x="1">&a;</svg>'
    long = f'<svg x="1">{"a" * 70_000}</svg>'
    assert {_svg_in(bad) for bad in (entity, long, "<svg ><g>", "<p/>", None, [1])} == {""}
