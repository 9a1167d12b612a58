"""Chromium against the `site/` that `make site` built, served under a path as GitHub Pages does.

The browser can reach only the test's server. So there is no numpy, which Pyodide serves itself.
"""

import os
import re
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

SITE = Path(__file__).resolve().parents[2] / "site"
PREFIX = "/a-project/"
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chrome")
PATIENCE_MS = 300_000
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (SITE / "pyodide").is_dir(), reason="`make site` has not been run"),
    pytest.mark.skipif(CHROMIUM is None, reason="no browser: put chromium on PATH"),
]


class Pages(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        self.directory = str(SITE)
        return super().translate_path(path.removeprefix(PREFIX)) if path.startswith(PREFIX) else ""

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{PREFIX}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE_MS)
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *offline])


@pytest.fixture
def visit(browser, address):
    """A new visitor's page, with the requests that left the site or failed, and script errors."""
    context = browser.new_context(viewport=LAPTOP, has_touch=True, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    seen = SimpleNamespace(page=context.new_page(), outside=[], missing=[], errors=[])

    def note(request):
        # JupyterLite's service worker answers its own heartbeat, which no server sees.
        is_own = request.url.startswith((address, "blob:", "data:")) or "heartbeat" in request.url
        if not is_own:
            seen.outside.append(request.url)

    context.on("request", note)
    context.on("response", lambda reply: reply.status >= 400 and seen.missing.append(reply.url))
    context.on("weberror", lambda event: seen.errors.append(str(event.error)))
    yield seen
    context.close()


@pytest.fixture
def page(visit, address):
    """The front page, which needs nothing but the site."""
    visit.page.goto(address)
    yield visit.page
    assert visit.outside == visit.missing == visit.errors == []


def await_turn(card, ply):
    expect(card).to_have_attribute("data-ply", str(ply))
    expect(card).to_have_attribute("data-phase", re.compile("person|over"))


def click_to_the_end(card, columns):
    """Play the first of `columns` that has room, until the game is over."""
    ply = 0
    await_turn(card, ply)
    for column in columns:
        while card.get_attribute("data-phase") == "person":
            card.get_by_role("button", name=f"Column {column}").click()
            reply = f'[data-phase="over"], [data-phase="person"][data-ply="{ply + 2}"]'
            full = card.filter(has_text="full")
            expect(card.and_(card.page.locator(reply)).or_(full)).to_be_visible()
            if card.get_attribute("data-ply") == str(ply):
                break
            ply += 2


def run_bot(page, code=None, rival="easy"):
    section = page.locator("#bot")
    if code is not None:
        section.get_by_role("textbox").fill(code)
    section.get_by_label("Against").select_option(rival)
    section.get_by_role("button", name="Run").click()
    return section


def is_wider_than_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_the_expert_beats_a_visitor_who_stays_at_the_edge(page):
    card = page.locator("#expert .ls-card")
    click_to_the_end(card, range(7))
    expect(card.get_by_role("status")).to_contain_text("expert wins")

    page.locator("#expert").get_by_label("Game").select_option("hex7")
    page.get_by_label("First move").select_option("expert")
    expect(card.locator(".ls-target")).to_have_count(49)
    await_turn(card, 1)


def test_on_a_phone_a_visitor_taps_a_move_and_runs_the_bot(page):
    page.set_viewport_size(PHONE)
    page.locator("#expert").get_by_label("Game").select_option("hex11")
    card = page.locator("#expert .ls-card")
    card.get_by_role("button", name="f6").tap()
    await_turn(card, 2)
    board = run_bot(page).locator(".ls-card")
    expect(board).to_have_attribute("data-phase", "over")
    assert not is_wider_than_the_window(page)


def test_an_edited_bot_is_the_one_that_plays(page):
    section = page.locator("#bot")
    section.get_by_role("textbox").fill("")
    page.keyboard.type("def bot(state):\nprint('<b>', state.legal_moves())\nreturn 6")
    card = run_bot(page, rival="you").locator(".ls-card")
    for ply in (1, 3, 5):
        await_turn(card, ply)
        card.get_by_role("button", name=f"Column {ply}").click()
    expect(card.get_by_role("status")).to_contain_text("Your bot wins")
    assert section.get_by_role("log").text_content() == "<b> (0, 1, 2, 3, 4, 5, 6)\n" * 4

    run_bot(page, "def bot(state)\n    return 0")
    expect(section.get_by_role("alert")).to_contain_text("SyntaxError")
    run_bot(page, "def bot(state):\n    return 1 / 0")
    expect(section.get_by_role("alert")).to_contain_text("ZeroDivisionError")


@pytest.mark.parametrize("button", ["Restart", "Resume"])
def test_a_mended_bot_plays_when_it_is_asked_again_and_outlives_a_reload(page, button):
    section = run_bot(page, "def bot(state):\n    return 1 / 0")
    expect(section.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    mended = "def bot(state):\n    return state.legal_moves()[0]"
    section.get_by_role("textbox").fill(mended)
    section.get_by_role("button", name=button).click()
    expect(section.locator(".ls-card")).to_have_attribute("data-phase", "over")
    page.reload()
    expect(section.get_by_role("textbox")).to_have_value(mended)
    section.get_by_role("textbox").fill("")
    page.reload()
    expect(section.get_by_role("textbox")).to_have_value(re.compile("random.choice"))


def test_a_looping_bot_freezes_nothing_and_can_be_stopped_or_replaced(page):
    looping = "def bot(state):\n    while True:\n        print('again')"
    section = run_bot(page, looping)
    expect(section.get_by_role("log")).to_contain_text("The rest is not shown")

    expert = page.locator("#expert .ls-card")
    expert.get_by_role("button", name="Column 3").click()
    await_turn(expert, 2)

    section.get_by_role("button", name="Stop").click()
    expect(section.get_by_role("status")).to_contain_text("Stopped")

    run_bot(page, "print('loading')\nwhile True:\n    pass")
    expect(section.get_by_role("log")).to_contain_text("loading")
    run_bot(page, "def bot(state):\n    return state.legal_moves()[0]")
    expect(section.locator(".ls-card")).to_have_attribute("data-phase", "over")
    expect(section.get_by_role("button", name="Stop")).to_be_disabled()
    assert len(page.workers) == 2
    await_turn(expert, 2)


@pytest.mark.parametrize("file", ["pyodide.mjs", "linkstone-*.whl"])
def test_a_download_that_fails_is_reported(visit, address, file):
    visit.page.context.route(f"**/{file}", lambda route: route.abort())
    visit.page.goto(address)
    expect(visit.page.locator("#expert .failure")).to_contain_text("could not be loaded")


def test_the_links_to_the_manual_lead_to_its_pages(page, address):
    links = page.locator('a[href^="manual/"]').evaluate_all("links => links.map(a => a.href)")
    assert len(links) >= 3
    page.set_viewport_size(PHONE)
    for link in links:
        page.goto(link)
        expect(page.locator("article h1")).to_be_visible()
        assert not is_wider_than_the_window(page)


def replace_code(cell, code):
    cell.get_by_role("textbox").click()
    cell.page.keyboard.press("Control+A")
    cell.page.keyboard.insert_text(code)


def test_on_a_phone_a_notebook_has_the_screen_to_itself(visit, address):
    page = visit.page
    page.set_viewport_size(PHONE)
    page.goto(address)
    page.locator("#course li a").first.click()
    page.wait_for_function("document.querySelector('.jp-CodeCell')?.offsetWidth > 0.8 * innerWidth")


def test_a_student_runs_the_first_notebook_clicks_a_game_and_keeps_the_work(visit, address):
    page = visit.page
    page.goto(address)
    page.locator("#course li a").first.click()
    cells = page.locator(".jp-CodeCell")
    answer = "[m for m in state.legal_moves() if state.after(m).won_by == state.to_move]"
    exercise = cells.filter(has_text="def wins(state)")
    replace_code(exercise, f"def wins(state): return {answer}")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menuitem", name="Run All Cells", exact=True).click()

    expect(cells.last.locator(".jp-OutputArea img")).to_be_visible()  # The match's ratings.
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    for name, mark in [("wins", "✓"), ("safe_moves", "✗")]:
        expect(cells.filter(has_text=f'check_exercise("{name}"')).to_contain_text(mark)

    card = page.locator(".ls-live .ls-card").first
    click_to_the_end(card, [0])
    expect(card.get_by_role("status")).to_contain_text("Human wins")

    # Python's files are the ones that the student sees, so that a bot.py can be downloaded.
    replace_code(cells.last, "print(open('bot.py', 'w', buffering=1).write('# Mine\\n') * 11)")
    page.keyboard.press("Control+Enter")
    expect(cells.last.locator(".jp-OutputArea")).to_contain_text("77")
    page.keyboard.press("Control+S")
    expect(page.locator(".jp-mod-dirty")).to_have_count(0)

    page.goto(address)
    page.locator("#course li a").first.click()
    files = page.locator(".jp-DirListing-item")
    expect(files.filter(has_text="bot.py")).to_have_count(1)
    expect(exercise).to_contain_text(answer)
    expect(page.locator(".ls-saved").first).to_contain_text("Moves: 0 3 0 3 0 3 0.")

    fetched = {url.rpartition("/")[2].partition("-")[0] for url in visit.outside}
    assert fetched == {"numpy", "sqlite3"}
