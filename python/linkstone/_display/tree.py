"""The picture of a search tree."""

from __future__ import annotations

import math
from typing import Any

from .._native import BaseState, Search, SearchNode
from .games import name_of
from .markup import CARD, FAINT, INK, MUTED, document, figure, ink_on, shorten, tag, text
from .overlay import heat, reach_of
from .stones import placed, stone, tokens_of
from .tree_layout import Box, arrange

_TOP, _LEVEL, _LEFT = 92, 100, 66
_CUT = "#ff9440"


def counts_visits(search: Search) -> bool:
    """Tell a Monte Carlo search, whose figures are visits, from one that gives values."""
    return all(isinstance(value, int) for value in search.moves.values())


def bound(node: SearchNode) -> str:
    """Return "≤" or "≥" if pruning has left the node's value only a bound, else nothing."""
    if node.window is None or node.value is None or node.nodes == 1 or math.isinf(node.value):
        return ""
    alpha, beta = node.window
    return "≤" if node.value <= alpha else "≥" if node.value >= beta else ""


def tree_svg(search: Search, root: SearchNode) -> str:
    """Return the top of the tree under a heading, with a key below it."""
    return _Tree(search, root).draw()


class _Tree:
    def __init__(self, search: Search, root: SearchNode) -> None:
        self.search, self.root = search, root
        self.below = sum(child.nodes for child in root.children)
        # A Monte Carlo search that ends in a proof gives values, but its counts are still visits.
        self.by_visits = counts_visits(search) or root.nodes != self.below + 1
        boxes = list(arrange(root, search.line, self.by_visits).walk())
        left = min(x - box.width / 2 for box, x in boxes)
        extent = max(x + box.width / 2 for box, x in boxes) - left
        self.width = round(max(_LEFT + extent + 20, 620))
        shift = (self.width + _LEFT - 20 - extent) / 2 - left
        self.points = {box: (round(x + shift), _TOP + box.depth * _LEVEL) for box, x in boxes}
        self.reach = reach_of([box.node.value or 0 for box in self.points if not box.is_stub])

    def draw(self) -> str:
        levels = max(box.depth for box in self.points) + 1
        title, detail, key = self._words()
        bottom = _TOP + (levels - 1) * _LEVEL + 62
        edges = [(box, child) for box in self.points for child in box.children]
        parts = [
            text(18, 26, title, 17, text_anchor="start", font_weight=600),
            text(18, 48, detail, 13, text_anchor="start", fill=MUTED),
            *(self._level(depth) for depth in range(levels)),
            *(self._edge(*edge) for edge in sorted(edges, key=lambda edge: edge[1].is_on_line)),
            *(self._stub(box) if box.is_stub else self._box(box) for box in self.points),
            *(
                text(18, bottom + 18 * i, line, 12, text_anchor="start", fill=MUTED)
                for i, line in enumerate(key)
            ),
        ]
        return document(
            "".join(parts), self.width, bottom + 18 * len(key) + 6, f"{title}. {detail}"
        )

    def _words(self) -> tuple[str, str, list[str]]:
        search = self.search
        chosen = shorten(name_of(search.state, search.move), 24)
        expected = " ".join(name_of(search.state, move) for move in search.line)
        expected = f"expects {shorten(expected, 36)}"
        if self.by_visits:
            key = "Each box: the win rate of the player who made that move, and its visits."
            detail = f"{search.nodes:,} simulations · {expected}"
            return f"Monte Carlo tree search plays {chosen}", detail, [key]
        detail = f"value {figure(search.value)} · {search.nodes:,} positions · {expected}"
        key = f"Values are for player {self.root.player}. +n counts the positions below a box."
        if self.root.window is None:
            return f"Minimax plays {chosen}", detail, [key]
        window = "[α, β] is the window on entry; a value outside it is only a bound, ≤ or ≥."
        return f"Alpha-beta plays {chosen}", detail, [key, window]

    def _level(self, depth: int) -> str:
        """Name who chooses on one level, if it is the same player all along it."""
        players = {box.node.player for box in self.points if box.depth == depth + 1}
        if len(players) != 1:
            return ""
        player, state, y = players.pop(), self.search.state, _TOP + depth * _LEVEL
        token = tokens_of(state)[player - 1] if isinstance(state, BaseState) else str(player)
        icon = placed(stone(player, token), 32, y + (_LEVEL - 28 if self.by_visits else 24), 0.7)
        role = "MAX" if player == self.root.player else "MIN"
        return icon + ("" if self.by_visits else text(32, y, role, 12, fill=MUTED, font_weight=600))

    def _edge(self, box: Box, child: Box) -> str:
        (x0, y0), (x1, y1) = self.points[box], self.points[child]
        y0, y1 = y0 + 12, y1 - 36
        curve = f"M{x0} {y0}C{x0} {y1 - 6} {x1} {y0 + 12} {x1} {y1}"
        width = 3 if child.is_on_line else 1.3
        if self.by_visits and not child.is_stub:
            width = 1.3 + 11 * child.node.nodes / max(self.below, 1)
        colour = INK if child.is_on_line else _CUT if child.is_cut else FAINT
        dashes = "4 4" if child.is_cut else None
        return tag(
            "path", d=curve, fill="none", stroke=colour, stroke_width=width, stroke_dasharray=dashes
        )

    def _name(self, move: Any, length: int = 6) -> str:
        return shorten(name_of(self.search.state, move), length)

    def _box(self, box: Box) -> str:
        (x, y), node = self.points[box], box.node
        value = node.value or 0
        if self.by_visits:
            value *= 1 if node.player == self.root.player else -1
            colour, lines = heat(value, 0.6), [f"{(1 + value) / 2:.0%}", figure(node.nodes)]
        else:
            colour, lines = heat(value, self.reach), [figure(value)]
            if node.window and node.nodes > 1:
                alpha, beta = node.window
                lines = [
                    f"{bound(node)} {lines[0]}".strip(),
                    f"[{figure(alpha)}, {figure(beta)}]",
                ]
        height, ink = 36 if len(lines) > 1 else 28, ink_on(colour)
        parts = [
            tag("rect", x=x - box.width / 2, y=y - height / 2, width=box.width, height=height, rx=7,
                fill=colour, stroke=INK if box.is_on_line else CARD, stroke_width=2),
            text(x, y - 7 * (len(lines) - 1), lines[0], _fit(lines[0], box, 13), fill=ink,
                 font_weight=600),
            *(text(x, y + 9, line, _fit(line, box, 10.5), fill=ink) for line in lines[1:]),
        ]  # fmt: skip
        if box.depth:
            parts.append(text(x, y - 28, self._name(node.move), 12, font_weight=600))
        if not box.children and node.nodes > 1 and not self.by_visits:
            below = f"+{figure(node.nodes - 1)}"
            halo = {"stroke": CARD, "stroke_width": 4, "paint_order": "stroke"}
            parts.append(text(x, y + height / 2 + 9, below, 10, fill=MUTED, **halo))
        return "".join(parts)

    def _stub(self, box: Box) -> str:
        (x, y), count = self.points[box], len(box.nodes)
        if not box.is_cut:
            return text(x, y - 24, f"{count} more", 10, fill=MUTED)
        first, last = (self._name(box.nodes[end].move, 3) for end in (0, -1))
        moves = self._name(box.node.move) if count == 1 else f"{first}–{last}"
        outline = tag("rect", x=x - 21, y=y - 14, width=42, height=28, rx=7, fill="none",
                      stroke=_CUT, stroke_dasharray="4 3")  # fmt: skip
        labels = text(x, y - 28, moves, 12, fill=_CUT) + text(x, y, "cut", 12, fill=_CUT)
        return tag("g", outline + labels, class_="ls-cut")


def _fit(words: str, box: Box, size: float) -> float:
    return min(size, (box.width - 6) / (0.56 * len(words)))
