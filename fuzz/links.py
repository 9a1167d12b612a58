"""HexWorld and trmph links, given directly and in a file."""

from __future__ import annotations

from linkstone import HexState, load
from linkstone._formats.links import is_link

from .choices import Choices, as_bytes
from .games import HEX_GAMES, check_message, check_record, load_bytes, random_moves

_SITES = ("https://hexworld.org/board/#{}c1,", "trmph.com/hex/board#{},")
_WORDS = (*":,#?/x", ":s", ":S", ":p", ":rb", ":fw", "a1", "B2", "%3A", "%00", "%ff", "r9", "www.")


def check(choices: Choices) -> bool:
    """An intact link gives its game, and a damaged one a valid record or a `ValueError`."""
    start = choices.pick(HEX_GAMES)
    moves = random_moves(choices, start)
    site, game = choices.pick(_SITES).format(start.size), "".join(_name(start, m) for m in moves)
    if choices.one_in(3):
        link = choices.damage_text(site + game, _WORDS)
    else:
        link = site + choices.damage_text(game, _WORDS)
    in_file = load_bytes(as_bytes(f"[InternetShortcut]\r\nURL={link}\r\n"), ".url")
    if not is_link(link):
        return False  # It would be taken for a path.
    try:
        record = load(link)
    except ValueError as error:
        check_message(error)
        assert link != site + game
        return False
    if link == site + game:
        assert record.moves == tuple(moves), link
        assert in_file == record, link
    check_record(record, ".sgf")
    return True


def _name(start: HexState, move: int) -> str:
    name = start.move_name(move)
    return ":s" if name == "swap" else f"{name[0]}{start.size + 1 - int(name[1:])}"
