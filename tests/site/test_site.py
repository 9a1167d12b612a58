"""The Python behind the site's front page, without a browser. `make test-site` has the rest."""

import html
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from linkstone import notebook
from linkstone.notebook import _jobs, _live_game

WEB = Path(__file__).resolve().parents[2] / "web"
PAGE = (WEB / "page" / "index.html").read_text(encoding="utf-8")
FIRST_BOT = html.unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", PAGE, re.S)[1])


def options(name):
    return re.findall(r'value="(\w+)"', re.search(f'name="{name}">(.*?)</select>', PAGE, re.S)[1])


class Visitor:
    """Speaks to the host as `board.js` does."""

    def __init__(self, host):
        self.heard = []
        self._host = host(lambda text: self.heard.append(json.loads(text)))

    def send(self, **message):
        self._host.receive(json.dumps(message))
        return self.heard[-1]

    def run(self, code, game="connect4", rival="random"):
        """Return the scene once the bots are still, or the text of the failure to start."""
        opened = self.send(kind="open", game=game, seats=["Your bot", rival], code=code)
        return opened["text"] if opened["kind"] == "failed" else self.wait()

    def wait(self):
        while (scene := self.send(kind="board", content={"action": "poll"})["scene"])["busy"]:
            pass
        return scene

    def printed(self):
        return "".join(message["text"] for message in self.heard if message["kind"] == "printed")


@pytest.fixture
def visitor(monkeypatch, in_an_empty_folder, tmp_path):
    """The board is imported afresh over the stand-ins, and the other tests get theirs back."""
    for name in ("anywidget", "traitlets", "IPython.display", "linkstone.notebook._widget"):
        monkeypatch.setitem(sys.modules, name, None)
        del sys.modules[name]
    monkeypatch.setattr(notebook, "_widget", None, raising=False)
    monkeypatch.setattr(_jobs, "HAS_THREADS", False)
    monkeypatch.setattr(_live_game, "PACE_SECONDS", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return Visitor(runpy.run_path(str(WEB / "page" / "boards.py"))["Host"])


@pytest.mark.parametrize("game", options("game"))
def test_the_pages_bot_has_five_lines_and_finishes_each_game(visitor, game):
    assert len([line for line in FIRST_BOT.splitlines() if line]) == 5
    scene = visitor.run(FIRST_BOT, game)
    assert (scene["phase"], scene["error"]) == ("over", "")


@pytest.mark.needs_processes
def test_the_page_plays_without_the_packages_that_it_leaves_out():
    script = """
import json, runpy, sys
sys.modules.update(numpy=None, rich=None)  # As `LEFT_OUT` in web/build.py.
host = runpy.run_path(sys.argv[1])["Host"](lambda text: print(text, file=sys.__stdout__))
for game in sys.argv[2:]:
    host.receive(json.dumps({"kind": "open", "game": game, "seats": ["Human", "easy"]}))
"""
    command = [sys.executable, "-c", script, WEB / "page" / "boards.py", *options("game")]
    heard = map(json.loads, subprocess.check_output(command).splitlines())
    assert [message["kind"] for message in heard] == ["opened"] * len(options("game"))


@pytest.mark.parametrize("rival", options("rival"))
def test_each_rival_takes_its_seat(visitor, rival):
    opened = visitor.send(kind="open", game="hex7", seats=["Your bot", rival], code=FIRST_BOT)
    assert opened["state"]["_scene"]["status"] == "Your bot is thinking…"


def test_a_click_is_answered_by_the_expert(visitor):
    state = visitor.send(kind="open", game="connect4", seats=["Human", "expert"])["state"]
    click = {"action": "move", "move": 3, "turn": state["_scene"]["turn"]}
    visitor.send(kind="board", content=click)
    assert len(visitor.wait()["game"]["steps"]) == 2


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def bot(state)\n    return 0", ['"bot.py", line 1', "SyntaxError"]),
        ("\nimport nothing_here", ['"bot.py", line 2', "import nothing_here"]),
        ("", ["bot.py defines no bot"]),
        ("raise SystemExit", ["called exit"]),
        ("raise KeyboardInterrupt", ["KeyboardInterrupt"]),
    ],
)
def test_a_file_that_cannot_start_is_reported_without_our_frames(visitor, code, words):
    text = visitor.run(code)
    assert all(word in text for word in words), text
    assert set(re.findall('File "(.*?)"', text)) <= {"bot.py"}, text
    assert visitor.run(FIRST_BOT)["phase"] == "over"


def test_an_error_in_play_quotes_the_newest_code(visitor):
    for divisor in ("0", "False"):
        error = visitor.run(f"def bot(state):\n    return 1 // {divisor}")["error"]
        assert f'"bot.py", line 2, in bot\n    return 1 // {divisor}' in error


def test_printing_is_cut_off_anew_in_each_run(visitor):
    visitor.run(f"for n in range(100_000): print(n)\n{FIRST_BOT}")
    assert visitor.printed().startswith("0\n1\n")
    assert visitor.printed().endswith("The rest is not shown.\n")
    assert len(visitor.printed()) < 5_100
    visitor.run(f"print('afresh')\n{FIRST_BOT}")
    assert visitor.printed().endswith("afresh\n")
