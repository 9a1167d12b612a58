"""What `review_all` found: as text for a terminal, as a picture, and as a page."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable

from .._games.states import position_code
from .._records.review import move_namer
from .._records.reviews import Cause, Loss, Mistake, Reviews, Tally
from .._system.terminal import counted, printable, table_text
from .board import board_svg
from .games import landing_cell
from .markup import BAD, GOOD, MUTED, PANEL, document, image, legible, shorten, tag, text
from .overlay import Mark
from .pages import render

_BOARDS_IN_TEXT, _BOARDS_IN_NOTEBOOK, _BOARDS_ON_PAGE = 3, 6, 24
_LOSSES_LISTED = 10
_WIDTH, _MARGIN, _BAR_LEFT, _BAR_LENGTH = 640, 24, 130, 230
_NOTE_CHARACTERS = 88

_LOSS_COLUMNS = ("game", "against", "#", "move", "best", "outlook", "")
_CAUSES: dict[Cause, str] = {
    "move": "by a losing move",
    "start": "lost before its first move",
    "estimated start": "seemingly lost before its first move",
    "forfeit": "forfeited",
    "resignation": "resigned with no losing move",
    "unclear": "with no one move to blame",
}
_METHOD = "Lost positions, forced moves and positions with no wrong move earn nothing."


def reviews_text(reviews: Reviews, first_column: int = 0) -> str:
    """Return the accuracy, the first losses and the worst mistakes, for a terminal."""
    from .terminal import draw  # Not above: the site's front page does without rich.

    parts = [printable(_headline(reviews))]
    if rows := [(phase, *_figures(tally)) for phase, tally in reviews._tallies.items()]:
        parts.append(_table(("phase", "accuracy", "right choices"), rows))
    parts.append("\n".join(_notes(reviews)))
    if losses := reviews._losses[:_LOSSES_LISTED]:
        table = _table(_LOSS_COLUMNS, [_loss_row(reviews, loss, first_column) for loss in losses])
        parts.append(
            f"The first losing move of each loss:\n{table}\n{_more(reviews, losses)}".strip()
        )
    for mistake in reviews._mistakes[:_BOARDS_IN_TEXT]:
        board = draw(mistake.state, first_column=first_column).plain
        code = position_code(mistake.start, mistake.moves)
        parts.append(f"{_remark(reviews, mistake, first_column)}\n{board}\n{code}")
    return "\n\n".join(parts)


def reviews_svg(reviews: Reviews) -> str:
    """Return a bar for the accuracy in each phase, and the notes."""
    title = _headline(reviews)
    parts, y = [text(_MARGIN, 30, title, 17, font_weight=600)], 42
    if reviews._tallies:
        parts.append(
            text(_BAR_LEFT, y := y + 16, "accuracy: the share of right choices", 12, fill=MUTED)
        )
    for phase, tally in reviews._tallies.items():
        y += 30
        share, count = _figures(tally)
        length = _BAR_LENGTH * tally.right / tally.choices
        parts += [
            text(_MARGIN, y, phase, 14),
            tag("rect", x=_BAR_LEFT, y=y - 8, width=_BAR_LENGTH, height=16, rx=4, fill=PANEL),
            tag("rect", x=_BAR_LEFT, y=y - 8, width=length, height=16, rx=4, fill=GOOD),
            text(_BAR_LEFT + _BAR_LENGTH + 12, y, share, 14, font_weight=600),
            text(_BAR_LEFT + _BAR_LENGTH + 62, y, count, 12, fill=MUTED),
        ]
    y += 14
    for note in _notes(reviews):
        for line in textwrap.wrap(note, _NOTE_CHARACTERS):
            parts.append(text(_MARGIN, y := y + 18, line, 12, fill=MUTED))
    return document(tag("g", "".join(parts), text_anchor="start"), _WIDTH, y + 22, title)


def reviews_html(reviews: Reviews, *, is_page: bool = False) -> str:
    """Return the picture, the worst mistakes as boards, and the losses. A page has more of each."""
    mistakes = reviews._mistakes[: _BOARDS_ON_PAGE if is_page else _BOARDS_IN_NOTEBOOK]
    losses = reviews._losses[: None if is_page else _LOSSES_LISTED]
    return render(
        "_display/reviews_page.html" if is_page else "_display/reviews.html",
        title=_headline(reviews),
        summary=image(reviews_svg(reviews)),
        mistakes=[
            (image(_board(each)), _remark(reviews, each), position_code(each.start, each.moves))
            for each in mistakes
        ],
        columns=_LOSS_COLUMNS,
        losses=[_loss_row(reviews, loss) for loss in losses],
        more=_more(reviews, losses),
    )


def _headline(reviews: Reviews) -> str:
    games, name = counted(len(reviews._reviews), "game"), shorten(legible(reviews.player), 36)
    return f"{name}: {games}, {len(reviews._losses):,} lost"


def _figures(tally: Tally) -> tuple[str, str]:
    estimated = f", {tally.estimated:,} estimated" if tally.estimated else ""
    # Rounded down, so that only a phase without a mistake shows 100%.
    share = 100 * tally.right // tally.choices
    return f"{share}%", f"{tally.right:,} of {tally.choices:,}{estimated}"


def _notes(reviews: Reviews) -> list[str]:
    notes = [_METHOD if reviews._tallies else f"It had no choice that counts. {_METHOD}"]
    if causes := Counter(loss.cause for loss in reviews._losses):
        counts = (f"{causes[cause]:,} {words}" for cause, words in _CAUSES.items() if causes[cause])
        notes.append(f"Losses: {', '.join(counts)}.")
    mistakes = reviews._mistakes
    found = f"It went wrong in {counted(len(mistakes), 'position')}."
    notes.append(found if mistakes else "No mistake was found.")
    if unproved := sum(mistake.right is None for mistake in mistakes):
        proved = len(mistakes) - unproved
        notes[-1] += f" The right moves are proved in {proved:,}, and only those can be saved."
    return notes


def _loss_row(reviews: Reviews, loss: Loss, first_column: int = 0) -> tuple[str, ...]:
    record, move = reviews._reviews[loss.game].record, loss.move
    others = [name for name in record.players if name != reviews.player] or [reviews.player]
    head = str(reviews._numbers[loss.game]), shorten(printable(", ".join(others)), 30)
    remark = "" if loss.cause == "move" else _CAUSES[loss.cause]
    if move is None:
        return *head, "", "", "", "", remark
    name = move_namer(record.start, first_column)
    outlook = f"{move._outlook(move.best_value)} to {move._outlook(move.value)}"
    return *head, str(move.index), name(move.move), name(move.best), outlook, remark


def _more(reviews: Reviews, listed: list[Loss]) -> str:
    more = len(reviews._losses) - len(listed)
    return f"and {more:,} more, which a saved .html page lists" if more else ""


def _remark(reviews: Reviews, mistake: Mistake, first_column: int = 0) -> str:
    verdict, name = mistake.verdict, move_namer(mistake.start, first_column)
    place = f"Game {reviews._numbers[mistake.game]}, move #{verdict.index}"
    if mistake.times > 1:
        place += f" (wrong here {mistake.times:,} times)"
    before, after = map(verdict._outlook, (verdict.best_value, verdict.value))
    fall = f"turned a {before} into a {after}"
    if not verdict.proved:
        fall = f"took the estimate from {before} to {after}"
    return f"{place}: {name(verdict.move)} {fall}. {_better(mistake, name)}"


def _better(mistake: Mistake, name: Callable[[int], str]) -> str:
    if mistake.right:
        return f"Right: {' or '.join(map(name, mistake.right))}."
    return f"{name(mistake.verdict.best)} {'was' if mistake.verdict.proved else 'looks'} better."


def _board(mistake: Mistake) -> str:
    better = Mark("✓" if mistake.verdict.proved else "?", GOOD)
    marks = dict.fromkeys(mistake.right or [mistake.verdict.best], better)
    marks[mistake.verdict.move] = Mark("✗", BAD)
    last = None
    if mistake.moves:
        last = landing_cell(mistake.start.after_moves(mistake.moves[:-1]), mistake.moves[-1])
    return board_svg(mistake.state, marks=marks, last=last)


def _table(columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    from rich.table import Table
    from rich.text import Text

    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    return table_text(table)
