"""Python's side of the front page: the notebook's board, with a web page in Jupyter's place."""

from __future__ import annotations

import io
import json
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace, TracebackType
from typing import Any

from linkstone import Connect4, HexState, notebook
from linkstone._system.notes import users_traceback

GAMES: dict[str, Callable[[], Any]] = {
    "connect4": Connect4,
    "hex7": lambda: HexState(7),
    "hex11": lambda: HexState(11),
}

# A bot that prints in a loop would otherwise send more than the page can draw.
MAX_PRINTED = 5_000


class _Widget:
    """All that the board asks of anywidget. `Host` gives it a `send`."""

    def __init__(self, **traits: object) -> None:
        vars(self).update(traits)

    def on_msg(self, receive: Callable[..., None]) -> None:
        self.receive = receive

    def close(self) -> None:
        pass


# The real ones bring in IPython, which would keep each visitor waiting for seconds longer.
_STAND_INS: dict[str, Any] = {
    "anywidget": SimpleNamespace(AnyWidget=_Widget),
    "traitlets": SimpleNamespace(Dict=lambda: SimpleNamespace(tag=lambda sync: {})),
    "IPython.display": SimpleNamespace(publish_display_data=None),
}
sys.modules.update(_STAND_INS)


class _Printed(io.TextIOBase):
    """Passes on what is printed, up to the limit."""

    def __init__(self, post: Callable[..., None]) -> None:
        self._post, self._room = post, MAX_PRINTED

    def write(self, text: str) -> int:
        if text and self._room >= 0:
            is_cut = len(text) > self._room
            ending = "\n… The rest is not shown.\n" if is_cut else ""
            self._post("printed", text=text[: self._room] + ending)
            self._room -= len(text)
        return len(text)


class Host:
    """Keeps one board, and exchanges its messages with the page as JSON."""

    def __init__(self, post: Callable[[str], None]) -> None:
        self._post_json = post
        self._printed = _Printed(self._post)
        self._bot_file = Path(mkdtemp()) / "bot.py"
        self._widget: Any = None

    def receive(self, text: str) -> None:
        """Open a board, or pass a message to the one that is open."""
        message = json.loads(text)
        if message["kind"] == "open":
            self._printed = _Printed(self._post)
        with redirect_stdout(self._printed), redirect_stderr(self._printed):
            if message["kind"] == "open":
                self._open(message["game"], message["seats"], message.get("code", ""))
            else:
                self._widget.receive(self._widget, message["content"], [])

    def _open(self, game: str, seats: list[str], code: str) -> None:
        self._bot_file.write_text(code, encoding="utf-8")
        own = {"Human": None, "Your bot": self._bot_file}
        bots = {seat: own.get(seat, seat) for seat in seats}
        try:
            widget: Any = notebook.play(GAMES[game](), bots)
        except BaseException as error:  # The visitor's file may raise anything.
            lines = traceback.format_exception(type(error), error, _in_the_bot(error), chain=False)
            self._post("failed", text="".join(lines))
            return
        widget.send = lambda content: self._post("answer", scene=widget._scene, content=content)
        self._widget = widget
        state = {name: getattr(widget, name) for name in ("_esm", "_css", "_board", "_scene")}
        self._post("opened", state=state)

    def _post(self, kind: str, **content: object) -> None:
        # The folder of the bot's file means nothing to a visitor.
        path = json.dumps(str(self._bot_file)).strip('"')
        self._post_json(json.dumps({"kind": kind, **content}).replace(path, self._bot_file.name))


def _in_the_bot(error: BaseException) -> TracebackType | None:
    """Return the traceback from the bot's first frame on. A syntax error has none."""
    if isinstance(error, SyntaxError) or error.__traceback__ is None:
        return None
    return users_traceback(error.with_traceback(error.__traceback__.tb_next))
