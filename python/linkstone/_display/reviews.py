"""A review as a chart of the outlook, and as remarks on the moves."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from .games import landing_cell
from .markup import BAD, CARD, FAINT, INK, MUTED, PANEL, document, legible, shorten, tag, text
from .stones import colour_of, placed, stone, tokens_of

if TYPE_CHECKING:
    from .._records.review import Review, ReviewedMove

_WIDTH, _LEFT, _RIGHT = 460, 52, 436
_MIDDLE, _REACH = 128, 66
_MOST_LISTED = 8
_FONT = 13  # A phone shows the chart at three quarters of its size.


class _Point(NamedTuple):
    ply: int
    value: float
    proved: bool


def review_data(review: Review) -> dict[str, Any]:
    """Return what `assets/review.js` adds to a replay."""
    states = review.record.states()
    return {
        "chart": chart_svg(review, listed=False),
        "plot": [_LEFT, _RIGHT, _MIDDLE - _REACH - 8, _MIDDLE + _REACH + 8],
        "mistakes": review.mistakes,
        "first": next(iter(review.mistakes), None),
        "remarks": [_remark(review, move) for move in review.moves],
        "outlooks": [_outlooks(move) for move in review.moves],
        "better": {
            index: landing_cell(states[index], review.moves[index].best)
            for index in review.mistakes
        },
    }


def _remark(review: Review, move: ReviewedMove) -> str:
    name = review.record.start.move_name
    if review._is_dealt(move.index):
        return f"The opening played {name(move.move)}"
    player = shorten(legible(review._mover(move)), 24)
    played = f"{player} played {name(move.move)}"
    if move.best == move.move:
        return f"{played}, {'a best move' if move.proved else 'and nothing looks better'}"
    if move.proved:
        return f"{played}; {name(move.best)} {'was' if move.is_mistake else 'was a little'} better"
    return f"{played}; {name(move.best)} looks better"


def _outlooks(move: ReviewedMove) -> str:
    """Return the player's outlook before the move and after it, or once if they are the same."""
    words = [
        ("draw", "win", "loss")[round(value)] if move.proved else f"{value:+.2f}".replace("-", "−")
        for value in (move.best_value, move.value)
    ]
    return f"{' → '.join(dict.fromkeys(words))}, {'proved' if move.proved else 'estimated'}"


def chart_svg(review: Review, *, listed: bool = True) -> str:
    """Return the outlook after each move with the mistakes marked, and `listed` below it."""
    chart = _Chart(review)
    count = len(review.mistakes)
    title = f"{count or 'No'} mistake{'s' * (count != 1)}"
    parts = [text(16, 26, title, 16, text_anchor="start", font_weight=600), chart.draw()]
    height = _MIDDLE + _REACH + 56
    for index in review.mistakes[: _MOST_LISTED * listed]:
        move = review.moves[index]
        detail = f"moves[{index}] · {_outlooks(move)}"
        parts += [
            _diamond(24, height + 6, move.proved),
            text(40, height + 6, _remark(review, move), 13, text_anchor="start"),
            text(40, height + 23, detail, 11, text_anchor="start", fill=MUTED),
        ]
        height += 42
    if listed and count > _MOST_LISTED:
        more = f"and {count - _MOST_LISTED} more"
        parts.append(text(40, height + 4, more, 12, text_anchor="start", fill=MUTED))
        height += 24
    return document("".join(parts), _WIDTH, height, f"The outlook after each move. {title}.")


def _diamond(x: float, y: float, proved: bool) -> str:
    outline = f"M{x:.1f} {y - 7:.1f}l7 7-7 7-7-7z"
    fill, stroke = (BAD, INK) if proved else (CARD, BAD)
    return tag("path", d=outline, fill=fill, stroke=stroke, stroke_width=1.8, class_="ls-diamond")


class _Chart:
    """Two players share one curve, with player 1's win at the top. More have one each."""

    def __init__(self, review: Review) -> None:
        self.moves, self.start = review.moves, review.record.start
        self.is_duel = self.start.num_players == 2
        self.starts_dealt = review._is_dealt(0)

    def x(self, ply: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * ply / max(len(self.moves), 1), 1)

    def y(self, value: float) -> float:
        return round(_MIDDLE - _REACH * value, 1)

    def point(self, move: ReviewedMove, before: bool = False) -> _Point:
        sign = -1 if self.is_duel and move.player == 2 else 1
        value = move.best_value if before else move.value
        return _Point(move.index + (not before), sign * value, move.proved)

    def draw(self) -> str:
        parts = [self._axes()]
        if self.moves and self.is_duel:
            points = [*map(self.point, self.moves)]
            if not self.starts_dealt:  # A dealt move tells nothing of the outlook before it.
                points.insert(0, self.point(self.moves[0], before=True))
            parts += [self._area(points, 1), self._area(points, 2), self._curve(points, INK)]
        elif self.moves:
            for player in range(1, self.start.num_players + 1):
                points = [self.point(move) for move in self.moves if move.player == player]
                parts.append(self._curve(points, colour_of(player)))
                parts += [self._stone(player, self.x(p.ply), self.y(p.value)) for p in points[-1:]]
        for point in (self.point(move) for move in self.moves if move.is_mistake):
            parts.append(_diamond(self.x(point.ply), self.y(point.value), point.proved))
        return "".join(parts)

    def _stone(self, player: int, x: float, y: float) -> str:
        return placed(stone(player, tokens_of(self.start)[player - 1]), x, y, 0.6)

    def _axes(self) -> str:
        top, bottom = self.y(1), self.y(-1)
        step = next(s for s in (1, 2, 5, 10, 20, 50, 100, 500, 1000) if len(self.moves) <= 12 * s)
        parts = [
            tag("rect", x=_LEFT, y=top, width=_RIGHT - _LEFT, height=2 * _REACH, fill=PANEL),
            tag("path", d=f"M{_LEFT} {_MIDDLE}H{_RIGHT}", stroke=FAINT),
            self._segment("M262 26h20", INK, proved=True),
            self._segment("M346 26h20", INK, proved=False),
        ]
        labels = [
            text(self.x(p), bottom + 19, p, _FONT) for p in range(0, len(self.moves) + 1, step)
        ]
        labels += [
            text((_LEFT + _RIGHT) / 2, bottom + 37, "moves played", _FONT),
            text(288, 26, "proved", _FONT, text_anchor="start"),
            text(372, 26, "estimated", _FONT, text_anchor="start"),
            text(27, _MIDDLE, "even", _FONT),
        ]
        if self.is_duel:
            parts += [self._stone(1, 27, top), self._stone(2, 27, bottom - 16)]
            labels += [text(27, top + 20, "wins", _FONT), text(27, bottom + 4, "wins", _FONT)]
        else:
            labels += [text(27, top, "win", _FONT), text(27, bottom, "loss", _FONT)]
        return "".join(parts) + tag("g", "".join(labels), fill=MUTED)

    def _area(self, points: Sequence[_Point], player: int) -> str:
        """Shade between the curve and the middle, on one player's side."""
        side = 1 if player == 1 else -1
        corners = [(self.x(points[0].ply), 0.0), (self.x(points[0].ply), points[0].value)]
        for a, b in pairwise(points):
            if a.value * b.value < 0:
                share = a.value / (a.value - b.value)
                corners.append((self.x(a.ply) + share * (self.x(b.ply) - self.x(a.ply)), 0))
            corners.append((self.x(b.ply), b.value))
        corners.append((self.x(points[-1].ply), 0))
        outline = " ".join(f"{x:.1f},{self.y(side * max(side * v, 0))}" for x, v in corners)
        return tag("polygon", points=outline, fill=colour_of(player), opacity=0.8)

    def _curve(self, points: Sequence[_Point], colour: str) -> str:
        paths = {True: "", False: ""}
        was_proved = None
        for a, b in pairwise(points):
            if b.proved is not was_proved:
                paths[b.proved] += f"M{self.x(a.ply)} {self.y(a.value)}"
            paths[b.proved] += f"L{self.x(b.ply)} {self.y(b.value)}"
            was_proved = b.proved
        return "".join(
            self._segment(path, colour, proved) for proved, path in paths.items() if path
        )

    def _segment(self, path: str, colour: str, proved: bool) -> str:
        return tag("path", d=path, fill="none", stroke=colour, stroke_width=2,
                   stroke_linejoin="round", stroke_dasharray=None if proved else "3 3")  # fmt: skip
