"""The teacher's overview and a student's page, as text and in Chromium."""

import base64
import html
import os
import re
import shutil
from pathlib import Path

import pytest
from arena_helpers import write
from grading_helpers import CAREFUL, LEFTMOST, TWO_POSITIONS, rubric, run
from linkstone import Connect4, HexState
from linkstone._display.layout import Layout
from linkstone._grading.figures import figure_of
from linkstone._grading.overview import spread_of
from linkstone._grading.sections.base import Exhibit
from python_games import Nim

pytestmark = pytest.mark.needs_processes

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chrome")
REPORT = '=Report, "<i>"'
DECISIONS = """\
id,part,score,change,status,reason
ada,,9.5,,,On appeal
ben,,,,late,Two days
eve,,,,excused,Ill
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Ada has 9.5 and Eve is excused. Ben has 4, Cy 0 and Dee 0 so far."""
    folder = tmp_path_factory.mktemp("marked")
    bots = {"ada": CAREFUL, "ben": LEFTMOST, "eve": "# Mine.\n" + CAREFUL, "dee": "def bot(:"}
    bots["cy"] = f"def bot(state):\n    raise KeyError('<img src=x>{'long' * 40}')"
    write(folder, {f"class/{name}.py": code for name, code in bots.items()})
    write(folder, {"out/decisions.csv": DECISIONS})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        rubric(TWO_POSITIONS, {"kind": "manual", "name": REPORT}, late_penalty=20)
        assert f"\n\nBefore you upload, read {Path('out/overview.html')}\n" in run()
    return folder / "out"


def words(file):
    body = re.sub(r"(?s)<(style|script|svg).*?</\1>", "", file.read_text(encoding="utf-8"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def test_the_overview_says_all_that_the_summary_does_and_decisions_first(out):
    text, lines = words(out / "overview.html"), (out / "summary.txt").read_text().splitlines()
    assert [line for line in lines if " ".join(line.split()).rstrip(":") not in text] == []
    in_order = [
        "That leaves out 1 excused student. 3 marks are provisional.",
        f"{REPORT} needs a score",
        "dee cannot load",
        "The spread",
        "Raised an exception, 2 forfeits: cy",
        "comments and layout ada; eve",
        "Every student",
    ]
    assert sorted(in_order, key=text.index) == in_order


def test_a_page_tells_a_waiting_mark_from_a_decided_and_an_excused_one(out):
    ada, ben, eve = (words(out / "feedback" / f"{id}.html") for id in ("ada", "ben", "eve"))
    assert "ben 4 / 20 provisional" in ben
    assert f"{REPORT} waiting / 10" in ben
    assert ben.index("Late work loses 20%") < ben.index("Two days") < ben.index("This marks")
    assert "ada 9.5 / 20" in ada
    assert "Your teacher set your mark to 9.5: On appeal" in ada
    assert "eve Excused Your teacher excused you: Ill" in eve
    assert "/ 20" not in eve
    assert not re.search("provisional|wait", ada + eve)


def test_a_band_has_its_lower_end_and_the_last_has_a_bonus():
    spread = spread_of("A", 3, [0, 0.29, 0.3, 2.69, 2.7, 3, 4, None])
    assert (spread.counts, spread.waiting) == ([2, 1, 0, 0, 0, 0, 0, 0, 1, 3], 1)
    assert spread_of("A", 0, [0]).counts[0] == 1


@pytest.mark.parametrize(("start", "played", "right"), [(Connect4(), 0, 6), (HexState(5), 7, 19)])
def test_a_missed_position_marks_the_played_and_the_right_move(start, played, right):
    figure = figure_of(start, Exhibit("text", "caption", (1, 2), (played,), (right,)))
    layout = Layout(start, caption="Player 1 to move", figures=True)
    found = re.findall(r'<text x="([\d.]+)"[^>]*>([✗✓])', figure.board)
    across = [str(layout.centre(*divmod(move, layout.columns))[0]) for move in (played, right)]
    assert found == list(zip(across, "✗✓", strict=True))
    assert eval(figure.code) == start.after_moves([1, 2])


def test_a_student_s_svg_is_an_image_and_a_game_in_python_is_text():
    svg = '<svg onload="alert(1)"/>'
    figure = figure_of(Connect4(), Exhibit("text", "caption", svg=svg))
    kind, _, content = figure.image.partition(",")
    assert (kind, base64.b64decode(content).decode()) == ("data:image/svg+xml;base64", svg)
    assert not figure.board
    for start, exhibit in [
        (Connect4(), Exhibit("text", "caption", svg="x" * 10**6)),
        (Nim(), Exhibit("text", "caption", moves=())),
    ]:
        figure = figure_of(start, exhibit)
        assert (figure.board, figure.image, figure.details) == ("", "", "text")


@pytest.mark.skipif(
    not CHROMIUM, reason="no browser: put chromium on PATH, or its path in CHROMIUM"
)
def test_a_teacher_sorts_copies_and_follows_a_link(out, tmp_path, monkeypatch):
    from playwright.sync_api import sync_playwright

    def names():
        return tab.locator("tbody tr:visible td:first-child").all_inner_texts()

    def fits_a_phone():
        tab.set_viewport_size({"width": 360, "height": 700})
        return tab.evaluate("document.documentElement.scrollWidth") == 360

    faults, requests = [], []
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", offline]
        )
        tab = browser.new_page()
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((out / "overview.html").as_uri())
        for order in "cy dee ben ada eve", "ada ben cy dee eve":
            tab.get_by_role("button", name=re.compile(r"^Mark\b")).click()
            assert names() == order.split()
        tab.get_by_role("button", name="Copy 3 rows").click()
        tab.evaluate("""addEventListener("paste", ({ clipboardData }) =>
            window.pasted = ["plain", "html"].map((x) => clipboardData.getData(`text/${x}`)))""")
        tab.locator("#find").press("ControlOrMeta+v")
        lines, table = tab.evaluate("pasted")
        assert lines.splitlines()[0] == 'ben,"\'=Report, ""<i>""",,,,'
        assert (table.count("<tr>"), table.count("<td>"), table.count("<i>")) == (3, 18, 0)
        tab.locator("#find").fill("Forfeit")
        assert (names(), fits_a_phone()) == (["cy"], True)
        tab.locator("tbody a:visible").click()
        assert tab.locator("details[open] svg").is_visible()
        assert fits_a_phone()
        browser.close()
    assert (faults, [url.rpartition("/")[2] for url in requests]) == (
        [],
        ["overview.html", "cy.html"],
    )
    shutil.copytree(out.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    write(Path("out"), {"decisions.csv": DECISIONS + lines.replace(",,,,", ",6,,,")})
    said = run()
    assert "needs a score" not in said
    assert "cy had 0, and now has 6." in said
