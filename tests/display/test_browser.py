"""Chromium against a real JupyterLab and Notebook 7, and against saved pages."""

import base64
import json
import os
import re
import shutil
import threading
from types import SimpleNamespace
from urllib.parse import urlsplit

import jupyter_lab
import nbconvert
import nbformat
import pytest
from linkstone import (
    Connect4,
    GameBoard,
    HexState,
    Record,
    Results,
    notebook,
    play,
    review,
    tournament,
)
from linkstone._display.layout import Layout
from linkstone.notebook import _jobs
from playwright.sync_api import expect, sync_playwright
from python_games import Nim, first, last

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chrome")
HOSTILE = "<img src=x onerror=alert(1)></script>&\"'$a$"

pytestmark = pytest.mark.skipif(
    CHROMIUM is None, reason="no browser: put chromium on PATH, or its path in CHROMIUM"
)

SET_UP = """
import threading
from linkstone import *
from linkstone import notebook

def last(state):
    return state.legal_moves()[-1]
"""


@pytest.fixture(scope="module")
def faults():
    """Script errors, dialogs and requests to other hosts, of which there must be none."""
    return []


@pytest.fixture(autouse=True)
def _no_faults(faults):
    faults.clear()
    yield
    assert faults == []


@pytest.fixture(scope="module")
def context(faults):
    def check_host(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(request.url)

    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", offline]
        )
        context = browser.new_context(
            viewport={"width": 1100, "height": 900}, has_touch=True, reduced_motion="reduce"
        )
        context.set_default_timeout(jupyter_lab.PATIENCE * 1000)
        expect.set_options(timeout=jupyter_lab.PATIENCE * 1000)
        context.on("request", check_host)
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield context
        browser.close()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


class Jupyter:
    """One server, and for each front end one notebook, which is opened when it is first needed."""

    def __init__(self, context, folder):
        self.context, self.server, self.opened = context, jupyter_lab.Server(folder), {}
        self.server.start()

    def open(self, front_end):
        if front_end not in self.opened:
            page, name = self.context.new_page(), f"{front_end.replace(' ', '')}.ipynb"
            self.opened[front_end] = jupyter_lab.Notebook(page, self.server, front_end, name)
        return self.opened[front_end]

    def blank(self, front_end):
        opened = self.open(front_end)
        opened.clear()
        opened.run(SET_UP)
        return opened

    def stop(self):
        while self.opened:
            self.opened.popitem()[1].page.close()
        self.server.stop()


@pytest.fixture(scope="module")
def jupyter(context, folder):
    jupyter = Jupyter(context, folder)
    yield jupyter
    jupyter.stop()


@pytest.fixture
def lab(jupyter):
    return jupyter.blank("JupyterLab")


@pytest.fixture(params=jupyter_lab.FRONT_ENDS)
def front_end(jupyter, request):
    return jupyter.blank(request.param)


@pytest.fixture
def page(context, faults):
    page = context.new_page()
    page.on("pageerror", faults.append)
    yield page
    page.close()


class Board:
    """A clickable board in a cell of its own."""

    def __init__(self, lab, arguments, name="game"):
        self.lab, self.name = lab, name
        self.output = lab.run(f"{name} = notebook.play({arguments})\n{name}")
        self.card = self.output.locator(".ls-card")
        self.status = self.card.get_by_role("status")

    def button(self, name):
        return self.card.get_by_role("button", name=name, exact=True)

    def shows(self, plies, phase="person"):
        expect(self.output.locator(f"[data-ply='{plies}'][data-phase='{phase}']")).to_be_visible()

    def has_moves(self, *moves):
        expect(self.lab.run(f"print({self.name}.record.moves)")).to_have_text(str(moves))


def cells(where, player):
    drawn = where.locator(f".ls-p{player}")
    return sorted(drawn.evaluate_all("all => all.map(stone => Number(stone.dataset.cell))"))


@pytest.mark.parametrize(
    ("start", "targets", "moves"),
    [
        ("Connect4()", ["Column 0"] * 4, (0, 6, 0, 6, 0, 6, 0)),
        ("GameBoard(4, 12, 3, '<&\"')", ["Column 1"] * 3, (1, 11, 11, 1, 11, 11, 1)),
        ("HexState(3)", ["a1", "a2", "a3"], (0, 8, 3, 7, 6)),
    ],
)
def test_a_whole_game_by_mouse(lab, start, targets, moves):
    players = eval(start).num_players
    board = Board(lab, f"{start}, [None{', last' * (players - 1)}]")
    for turn, target in enumerate(targets):
        board.shows(turn * players)
        board.button(target).click()
    board.shows(len(moves), "over")
    expect(board.status).to_have_text("Human wins")
    expect(board.card.locator(".ls-win")).to_have_count(1)
    final = [player for row in eval(start).after_moves(moves).grid() for player in row]
    for player in range(1, players + 1):
        assert cells(board.card, player) == [c for c, owner in enumerate(final) if owner == player]
    board.has_moves(*moves)


def test_hint_undo_and_restart(lab):
    board = Board(lab, "Connect4(), [None, last], hint=lambda state: 2")
    expect(board.button("Undo")).to_be_disabled()
    for plies in (2, 4):
        board.button("Column 2").click()
        board.shows(plies)
    board.button("Undo").dblclick(delay=100)
    board.shows(2)
    assert (cells(board.card, 1), cells(board.card, 2)) == ([2], [6])
    board.button("Hint").click()
    expect(board.card.locator(".ls-better")).to_have_attribute("data-cell", "9")
    board.button("Restart").click()
    board.shows(0)
    expect(board.card.locator(".ls-stone, .ls-better")).to_have_count(0)
    board.button("Undo").click()
    board.shows(2)
    board.button("Resign").click()
    expect(board.status).to_have_text("last wins by resignation")
    board.has_moves(2, 6)


def test_a_full_column_says_so(lab):
    board = Board(lab, "Connect4().after_moves([3] * 6), [None, last]")
    board.button("Column 3").click()
    expect(board.status).to_have_text(re.compile("3 is full"))
    board.button("Column 4").click()
    board.shows(2)
    board.has_moves(4, 6)


def test_two_quick_clicks_are_one_move(lab):
    board = Board(lab, "Connect4(), [None, None]")
    board.button("Column 3").dblclick()
    board.shows(1)
    board.button("Column 4").evaluate("""target => {
        for (const column of [target, target.nextSibling])
            column.dispatchEvent(new MouseEvent("click", {bubbles: true}));
    }""")
    board.shows(2)
    board.has_moves(3, 4)


def test_two_boards_are_independent_and_alive_while_a_bot_thinks(lab):
    lab.run("gate = threading.Event()\ndef slow(state):\n    gate.wait()\n    return 0")
    waiting = Board(lab, "Connect4(), [None, slow]", "waiting")
    other = Board(lab, "HexState(3), [None, last]", "other")
    waiting.button("Column 3").click()
    expect(waiting.status).to_have_text("slow is thinking…")
    waiting.button("Column 5").click()
    other.button("b2").click()
    other.shows(2)
    lab.run("gate.set()")
    waiting.shows(2)
    waiting.has_moves(3, 0)
    other.has_moves(4, 8)


def test_touch_keyboard_and_the_swap(front_end):
    lab = front_end
    board = Board(lab, "HexState(3, swap=True), [None, None]")
    board.button("a1").tap()
    board.button("swap").tap()
    board.shows(2)
    expect(board.status).to_contain_text("Human (2) swapped")
    assert (cells(board.card, 1), cells(board.card, 2)) == ([], [8])
    board.button("Undo").focus()
    for key in ("Shift+Tab", "ArrowUp", "ArrowRight", "Enter"):
        lab.page.keyboard.press(key)
    board.shows(3)
    board.has_moves(0, 9, 4)

    board = Board(lab, "Connect4(), [None, None]")
    board.button("Column 0").click()
    for plies, key in enumerate(["2", "Space"], 1):
        board.shows(plies)
        lab.page.keyboard.press(key)
    board.shows(3)
    for key in ("ArrowRight", "x", "Enter"):  # To Jupyter, x means "cut the cell".
        lab.page.keyboard.press(key)
    board.shows(4)
    board.button("Undo").press("Enter")
    board.shows(3)
    lab.page.keyboard.press("Shift+Tab")
    lab.page.keyboard.press("Enter")
    board.shows(4)
    board.has_moves(0, 2, 2, 3)


def test_the_buttons_stay_put(lab):
    board = Board(lab, "HexState(3, swap=True), [None, None]")
    undo = board.button("Undo")
    offset = (
        "b => b.getBoundingClientRect().top - b.closest('.ls-card').getBoundingClientRect().top"
    )
    place = undo.evaluate(offset)
    for plies, name in [(1, "a1"), (2, "swap"), (1, "Undo"), (0, "Undo")]:
        board.button(name).click()
        board.shows(plies)
        assert undo.evaluate(offset) == place


def test_jupyter_gets_its_shortcuts_from_a_board(front_end):
    board = Board(front_end, "Connect4(), [None, None]")
    for plies, (column, then) in enumerate([(3, "Column 3"), (4, "Restart")], 1):
        board.button(f"Column {column}").click()
        board.shows(plies)
        front_end.page.wait_for_function("panel.model.dirty")
        board.button(then).press("Control+s")
        front_end.page.wait_for_function("!panel.model.dirty")
    assert "Moves: 3 4." in front_end.path.read_text(encoding="utf-8")
    board.button("Column 5").click()
    board.shows(3)
    front_end.page.keyboard.press("Shift+Enter")  # The cell runs again.
    board.shows(0)
    expect(board.button("Undo")).to_be_disabled()


def test_after_a_reload_the_board_says_what_saving_would_lose(lab, jupyter):
    board = Board(lab, "Connect4(), [None, last]")
    board.button("Column 3").click()
    board.shows(2)
    lab.save()
    lab = jupyter.opened["JupyterLab"] = jupyter_lab.Notebook(
        lab.page, jupyter.server, "JupyterLab", lab.path.name
    )
    board.shows(2)
    note = board.card.locator(".ls-unsaved")
    expect(note).to_be_hidden()
    board.button("Column 2").click()
    expect(note).to_contain_text("run a new cell that holds just game.")
    lab.run("game")
    expect(note).to_be_hidden()
    lab.save()
    assert "Moves: 3 6 2 6." in lab.path.read_text(encoding="utf-8")


def test_a_click_counts_when_it_is_made_though_another_cell_is_running(lab):
    board = Board(lab, "Connect4(), [None, None], clock=1000")
    board.button("Column 3").click()
    board.shows(1)
    # The cell runs until the click is made, and then as good as another hour.
    lab.page.evaluate(
        "code => void panel.sessionContext.session.kernel.requestExecute({code})",
        "import os, time\nwhile not os.path.exists('clicked'): time.sleep(0.01)\n"
        "game._game._clock_began -= 3600",
    )
    board.button("Column 4").click()
    (lab.path.parent / "clicked").touch()
    board.shows(2)


def test_a_review_takes_the_arrow_keys(front_end):
    output = front_end.run("review(Record(GameBoard(3, 3, 3), [0, 1, 0, 1, 0]))")
    output.get_by_label("First move").click()
    front_end.page.keyboard.press("ArrowRight")
    expect(output.get_by_role("slider")).to_have_value("1")


def test_a_clock_counts_down_and_ends_the_game_without_a_click(lab):
    board = Board(lab, "Connect4(), [None, last], clock=90")
    mine, its = board.card.get_by_role("timer").first, board.card.get_by_role("timer").last
    expect(mine).to_have_text("1:30")
    board.button("Column 3").click()
    expect(mine).not_to_have_text("1:30")
    expect(its).to_have_text(re.compile(r"1:(30|2\d)"))

    board = Board(lab, "Connect4(), {'Ada': None, 'Bo': None}, clock=1")
    board.button("Column 3").click()
    expect(board.status).to_have_text("Ada wins by forfeit: Bo ran out of time")
    expect(board.card.get_by_role("timer")).to_have_text(["1.0", "0.0"])


def test_running_the_cell_again_stops_a_looping_bot(lab):
    lab.run("""
stopped = threading.Event()
def looping(state):
    try:
        while True:
            threading.Event().wait(0.01)
    finally:
        stopped.set()
""")
    board = Board(lab, "Connect4(), [None, looping]")
    board.button("Column 3").click()
    board.shows(1, "thinking")
    lab.run("notebook.play(Connect4(), [None, last])", index=2)
    board.shows(0)
    expect(lab.run(f"print(stopped.wait({jupyter_lab.PATIENCE}))")).to_have_text("True")


def test_a_dead_kernel_says_to_run_the_cell_again(front_end):
    board = Board(front_end, "Connect4(), [None, last]")
    board.shows(0)
    front_end.restart_kernel()
    board.button("Column 3").click()
    expect(board.status).to_contain_text("run this cell again")
    front_end.run(f"{SET_UP}\nnotebook.play(Connect4(), [None, last])", index=1)
    board.button("Column 3").click()
    board.shows(2)


def pictured_stones(page, picture):
    """Return the Connect Four cells of each player in an `<img>`, read from its SVG."""
    expect(picture).to_be_visible()
    svg = base64.b64decode(picture.get_attribute("src").partition(",")[2]).decode()
    centres = page.evaluate(
        """svg => [...new DOMParser().parseFromString(svg, "image/svg+xml")
            .querySelectorAll("[data-player]")]
            .map(stones => [...stones.querySelectorAll(":scope > use")]
            .map(use => [use.x.baseVal.value, use.y.baseVal.value]))""",
        svg,
    )
    layout = Layout(Connect4(), caption="Unfinished")
    cell_at = {layout.centre(*divmod(cell, 7)): cell for cell in range(42)}
    return [sorted(cell_at[tuple(centre)] for centre in stones) for stones in centres]


def test_a_game_outlives_the_server_and_is_exported(jupyter, page):
    stones = [[2, 3], [6, 13]]
    for name in jupyter_lab.FRONT_ENDS:
        board = Board(jupyter.blank(name), f"Connect4(), {{{HOSTILE!r}: None, 'Bo': last}}")
        for turn, column in enumerate((3, 2), 1):
            board.button(f"Column {column}").click()
            board.shows(2 * turn)
        assert [cells(board.card, 1), cells(board.card, 2)] == stones
        expect(board.output.locator("img")).to_be_hidden()
        board.lab.save()
    jupyter.stop()
    jupyter.server.start()
    for name in jupyter_lab.FRONT_ENDS:
        reopened = jupyter.open(name)
        output = reopened.cells.nth(1).locator(".jp-OutputArea")
        expect(output).to_contain_text("model not found")
        expect(output.get_by_text("model not found")).to_be_hidden()
        assert pictured_stones(page, output.locator("img")) == stones

        # The exported page's own scripts, such as MathJax, would come from the network.
        html, _ = nbconvert.HTMLExporter().from_filename(reopened.path)
        page.set_content(re.sub(r"<script.*?</script>", "", html, flags=re.DOTALL))
        assert pictured_stones(page, page.locator("img")) == stones
        expect(page.locator(".ls-saved")).to_contain_text(f"{HOSTILE} vs Bo. Moves: 3 6 2 6.")


# The part of anywidget's model that the board uses, joined to Python by `exchange`.
SHOW_WIDGET = """async (state) => {
    const listeners = {};
    const model = {
        get: (name) => state[name],
        on: (event, listener) => (listeners[event] = listener),
        async send(content) {
            for (const reply of JSON.parse(await exchange(content))) {
                if (reply.method === "custom") listeners["msg:custom"](reply.content);
                for (const name in reply.state) {
                    state[name] = reply.state[name];
                    listeners[`change:${name}`]();
                }
            }
        },
    };
    const source = URL.createObjectURL(new Blob([state._esm], {type: "text/javascript"}));
    (await import(source)).default.render({model, el: document.body});
}"""


@pytest.mark.parametrize("has_threads", [True, False], ids=["Colab", "Pyodide"])
def test_bots_play_when_only_answers_to_the_page_are_delivered(page, monkeypatch, has_threads):
    monkeypatch.setattr(_jobs, "HAS_THREADS", has_threads)
    widget = notebook.play(Connect4(), [last, None], hint=first)
    sent = []
    widget.comm = SimpleNamespace(
        comm_id="board",
        on_msg=lambda handler: None,
        close=lambda: None,
        send=lambda data, buffers: sent.append((threading.current_thread(), data)),
    )

    def exchange(content):
        """As on Colab, what is sent between messages, or by another thread, is lost."""
        sent.clear()
        widget._handle_custom_msg(content, [])
        return json.dumps([data for thread, data in sent if thread is threading.current_thread()])

    page.expose_function("exchange", exchange)
    page.add_style_tag(content=widget._css)
    page.evaluate(SHOW_WIDGET, widget.get_state())
    for plies in (1, 3, 5):
        expect(page.locator(f"[data-ply='{plies}'][data-phase='person']")).to_be_visible()
        page.get_by_role("button", name="Hint").click()
        expect(page.get_by_role("status")).to_have_text("Hint: 0")
        page.get_by_label("Column 1").click()
    expect(page.get_by_role("status")).to_have_text("last wins")
    assert (cells(page, 1), cells(page, 2)) == ([6, 13, 20, 27], [1, 8, 15])


def test_an_exception_appears_under_the_board_as_text(lab):
    lab.run(f"def broken(state):\n    raise KeyError(str.upper({HOSTILE!r}))")
    board = Board(lab, f"Connect4(), {{{HOSTILE!r}: None, 'Bo': broken}}")
    expect(board.status).to_have_text(f"{HOSTILE} to move")
    board.button("Column 3").click()
    error = board.output.get_by_role("alert")
    expect(error).to_contain_text("raise KeyError(")
    expect(error).to_contain_text("<IMG SRC=X")
    expect(error).to_contain_text("...X...")
    assert error.bounding_box()["y"] > board.card.bounding_box()["y"]
    expect(board.output.locator("img[src=x i]")).to_have_count(0)


def test_what_a_bot_prints_appears_in_the_cell_of_its_board(lab):
    board = Board(lab, "Connect4(), [None, lambda state: print('ply', state.ply) or 0]")
    lab.run("pass")
    board.button("Column 3").click()
    expect(board.output).to_contain_text("ply 1")


def test_a_record_is_a_replay_in_the_notebook(lab):
    output = lab.run("play(Connect4(), [last, last])")
    output.get_by_role("slider").fill("2")
    expect(output.locator(".ls-stone")).to_have_count(2)
    lab.page.keyboard.press("ArrowRight")
    expect(output.locator(".ls-stone")).to_have_count(3)


def test_pictures_survive_an_untrusted_notebook(lab, folder):
    things = [Connect4().after(3), play(HexState(3), [first, last])]
    bundles = [{"text/html": x._repr_html_(), "image/svg+xml": x._repr_svg_()} for x in things]
    outputs = [nbformat.v4.new_output("display_data", bundle) for bundle in bundles]
    untrusted = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)])
    nbformat.write(untrusted, folder / "untrusted.ipynb")
    panel = lab.open("untrusted.ipynb")
    images = panel.locator(".jp-OutputArea img")
    expect(images).to_have_count(2)
    widths = images.evaluate_all("all => Promise.all(all.map(i => i.decode().then(() => i.width)))")
    assert min(widths) > 200
    expect(panel.locator(".ls-card")).to_have_count(0)  # So no script has run.


def test_a_saved_replay_steps_through_a_swap(page, tmp_path):
    Record(HexState(3, swap=True), ["a1", "swap", "b2"], [HOSTILE, "Bo"]).save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator(".ls-status")).to_contain_text(f"{HOSTILE} played b2")
    assert (cells(page, 1), cells(page, 2)) == ([4], [8])
    page.get_by_label("Previous move").click()
    expect(page.locator(".ls-status")).to_contain_text("Bo played swap")
    page.keyboard.press("ArrowLeft")
    assert (cells(page, 1), cells(page, 2)) == ([0], [])
    assert page.title().startswith(HOSTILE)


def test_a_saved_review_opens_at_the_first_mistake_and_follows_its_chart(page, tmp_path):
    review(Record(Connect4(), [3, 3, 4, 4, 2, 2, 1], [HOSTILE, "Bo"])).save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.get_by_role("slider")).to_have_value("3")
    expect(page.locator(".ls-mistake")).to_have_attribute("data-cell", "4")
    expect(page.locator(".ls-better")).to_have_attribute("data-cell", "17")
    expect(page.locator(".ls-verdict")).to_contain_text("played 4; 3 was better")
    page.get_by_role("button", name="Bo played 4").click()
    expect(page.get_by_role("slider")).to_have_value("4")
    page.locator(".ls-diamond").first.click()
    expect(page.get_by_role("slider")).to_have_value("3")
    page.get_by_label("Last move").click()
    expect(page.locator(".ls-better")).to_have_count(0)
    expect(page.locator("img")).to_have_count(0)


def test_a_review_in_a_frame_overflows_its_root(page):
    """That is how marimo knows to enlarge the frame, whose document has no doctype."""
    page.set_viewport_size({"width": 390, "height": 400})
    page.set_content(review(Record(GameBoard(3, 3, 3), [0, 1, 0, 1, 0]))._repr_html_())
    root = page.locator("html")
    shown, whole = root.evaluate("root => [root.clientHeight, root.scrollHeight]")
    assert shown == 400 < whole


def test_a_review_lists_no_mistake_of_an_opening(page, tmp_path):
    record = Record(Connect4(), [3, 3, 4, 4, 2], ["Ada", "Bo"], info={"opening_plies": 3})
    review(record).save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator(".ls-verdict")).to_contain_text("Bo played 4")
    expect(page.locator(".ls-mistakes button")).to_have_count(1)


def test_a_saved_replay_of_three_players_and_of_a_python_game(page, tmp_path):
    Record(GameBoard(3, 3, 3, "abc").after(0), [1, 2, 1]).save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert [cells(page, player) for player in (1, 2, 3)] == [[0, 4], [1], [2]]
    play(Nim(3), [first, last]).save(tmp_path / "b.html")
    page.goto((tmp_path / "b.html").as_uri())
    page.get_by_role("slider").fill("1")
    expect(page.locator("pre")).to_contain_text("pile = [None, None]")


def test_a_tournaments_report_leads_from_its_tables_to_the_games(page, tmp_path):
    def broken(state):
        raise ValueError(HOSTILE)

    bots = {"first": first, "last": last, HOSTILE: broken}
    records = tournament(Connect4(), bots, seconds=20, opening_plies=0, out=tmp_path).records
    page.goto((tmp_path / "report.html").as_uri())
    games = page.locator("#games a")
    expect(games).to_have_count(4)
    page.get_by_label("Opponent").select_option(label="last (2)")
    expect(games).to_have_text(["first vs last. first wins.", "last vs first. last wins."])
    assert cells(page, 1) == sorted(row * 7 + col for row, col in records[0].final.winning_cells())
    page.locator("#cells text", has_text="0").first.click()
    expect(games.first).to_have_text(
        f"{HOSTILE} vs first. first wins: {HOSTILE} raised ValueError: {HOSTILE}."
    )
    page.get_by_label("Opponent").select_option(label="last (2)")
    expect(games.last).to_contain_text("last vs")
    games.last.click()
    expect(games.last).to_have_attribute("aria-current", "true")
    assert cells(page, 1) == [6]
    page.locator("summary").click()
    expect(page.locator("details pre").last).to_contain_text(f"ValueError: {HOSTILE}")
    expect(page.locator("img")).to_have_count(0)


def test_a_report_offers_only_pairs_that_played_and_a_link_to_each_game(page, tmp_path):
    pairs = {("A&b", "C #1"): [0], ("C #1", "A&b"): [1], ("D", "A&b"): [2], ("D", "E"): [3]}
    records = [Record(Connect4(), m, p, won_by=1, reason="resignation") for p, m in pairs.items()]
    Results(records).save(tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    page.locator("[data-bot]", has_text="A&b").click()
    games = page.locator("#games a")
    expect(games).to_have_count(3)
    offered = page.locator("#opponent option").all_text_contents()
    assert sorted(text[0] for text in offered[1:]) == ["C", "D"]
    shown = []
    for link in games.evaluate_all("links => links.map((link) => link.href)"):
        page.goto("about:blank")
        page.goto(link)
        shown += cells(page, 1)
    assert sorted(shown) == [0, 1, 2]


def test_a_reports_replay_credits_a_random_opening_to_no_bot(page, tmp_path):
    [record] = tournament(Connect4(), [first, last], 1, 20, out=tmp_path).records
    page.goto((tmp_path / "report.html").as_uri())
    for ply, mover in enumerate(["The opening", "The opening", "first"]):
        page.get_by_role("slider").fill(str(ply + 1))
        expect(page.locator("#replay")).to_contain_text(f"{mover} played {record.moves[ply]}")
