"""`HexAnalysis`, against exhaustive search on a model that shares no code with the engine."""

import copy
import functools
import itertools
import math
import pickle
import random
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT
from linkstone import Connect4, HexAnalysis, HexState, show

EDGES = {1: ("bottom", "top"), 2: ("left", "right")}
STEPS = ((0, 1), (1, 1), (1, 0), (0, -1), (-1, -1), (-1, 0))


class Model:
    """A position as sets of cells. An edge is one more stone of its player."""

    def __init__(self, state):
        self.size = size = state.size
        owners = [owner for row in state.grid() for owner in row]
        self.empty, *stones = (
            frozenset(cell for cell, owner in enumerate(owners) if owner == p) for p in range(3)
        )
        self.stones = dict(enumerate(stones, 1))
        self.around = {name: [] for name in (*range(size * size), *EDGES[1], *EDGES[2])}
        for row, column in itertools.product(range(size), repeat=2):
            cell = row * size + column
            near = [(row + up, column + right) for up, right in STEPS]
            self.around[cell] += [r * size + c for r, c in near if 0 <= r < size and 0 <= c < size]
            gaps = row, size - 1 - row, column, size - 1 - column
            for edge, gap in zip((*EDGES[1], *EDGES[2]), gaps, strict=True):
                if gap == 0:
                    self.around[cell].append(edge)
                    self.around[edge].append(cell)
        self.joins = functools.cache(self._joins)

    def _joins(self, player, added, ends=None):
        start, end = ends or EDGES[player]
        unseen, reached = {*self.stones[player], *added, *EDGES[player]} - {start}, [start]
        for point in reached:
            found = unseen.intersection(self.around[point])
            unseen -= found
            reached += found
        return end in reached

    def can_force(self, goal, cells, is_mine):
        """Whether a player who shares `cells` out by turns can end with a set that meets `goal`."""

        @functools.cache
        def search(mine, free, is_mine):
            if goal(mine) or not goal(mine | free):
                return goal(mine)
            if is_mine:
                return any(search(mine | {cell}, free - {cell}, False) for cell in free)
            return all(search(mine, free - {cell}, True) for cell in free)

        return search(frozenset(), frozenset(cells), is_mine)


def subsets(cells):
    return [frozenset(s) for n in range(len(cells) + 1) for s in itertools.combinations(cells, n)]


def wins_for_mover(state):
    if state.is_over:
        return False
    model, player = Model(state), state.to_move
    swap = state.size**2
    if state.ply == 0 or swap in state.legal_moves():  # The swap is still open.
        return any(not wins_for_mover(state.after(move)) for move in state.legal_moves())
    return model.can_force(lambda mine: model.joins(player, mine), model.empty, True)


def positions(seed, count, sizes, empty):
    """Unfinished random games that have so many empty cells, with either player to move."""
    rng = random.Random(seed)
    while count:
        state, left = HexState(rng.choice(sizes)), rng.choice(empty)
        while len(state.legal_moves()) > left:
            winning = state.winning_moves(state.to_move)
            quiet = [move for move in state.legal_moves() if move not in winning]
            state = state.after(rng.choice(quiet or winning))
        if not state.is_over:
            count -= 1
            yield state


def undecided(seed, count, empty):
    """Positions that no one move wins. On a board this full, most others are trivial."""
    states = positions(seed, -1, (3, 4, 5, 6), empty)
    open_ones = (s for s in states if not (s.winning_moves(1) or s.winning_moves(2)))
    return itertools.islice(open_ones, count)


def check_inferior_cells(state):
    analysis, model = HexAnalysis(state), Model(state)
    for cell in analysis.dead:
        for added in subsets(model.empty - {cell}):
            assert model.joins(1, added) == model.joins(1, added | {cell}), (state, cell)
    for player in 1, 2:
        if captured := frozenset(analysis.captured(player)):
            # One way of answering must serve for every filling of the other cells.
            wins = [s for s in subsets(model.empty - captured) if model.joins(player, s | captured)]

            def is_as_good(mine, player=player, wins=wins):
                return all(model.joins(player, mine | rest) for rest in wins)

            assert model.can_force(is_as_good, captured, False), (state, player)
    listed = [*analysis.dead, *analysis.captured(1), *analysis.captured(2)]
    assert len(listed) == len(model.empty.intersection(listed))
    return np.array([len(analysis.dead), len(listed) - len(analysis.dead)])


def check_connections(state, longest):
    analysis, model, checked = HexAnalysis(state), Model(state), 0
    for player in 1, 2:
        for start, end, carrier in analysis.connections(player):
            assert {start, end} <= {*model.stones[player], *EDGES[player]}
            assert model.empty.issuperset(carrier)
            if len(carrier) <= longest:
                goal = functools.partial(model.joins, player, ends=(start, end))
                assert model.can_force(goal, carrier, False), (state, player, start, end)
                checked += len(carrier) > 2
    return checked


def check_mustplay(state):
    mustplay, legal = HexAnalysis(state).mustplay, state.legal_moves()
    assert set(mustplay) <= set(legal)
    for move in set(legal) - set(mustplay):
        assert wins_for_mover(state.after(move)), (state, move)
    return 0 < len(mustplay) < len(legal)


SCALES = [1, pytest.param(30, marks=pytest.mark.slow)]


@pytest.mark.parametrize("scale", SCALES)
def test_dead_and_captured_cells_are_so(scale):
    states = [*undecided(1, 150 * scale, range(6, 11)), *positions(1, 50 * scale, (2, 5), (3, 8))]
    dead, captured = sum(map(check_inferior_cells, states))
    assert min(dead, captured) > 100


@pytest.mark.parametrize("scale", SCALES)
def test_connections_hold_against_every_attack(scale):
    states = [
        *positions(2, 250 * scale, (4, 5, 6), range(10, 32)),
        *positions(2, 3 * scale, (9, 12, 17), (60, 70)),  # One size for each kind of bitboard.
    ]
    assert sum(check_connections(state, 9) for state in states) > 100


@pytest.mark.parametrize("scale", SCALES)
def test_every_move_outside_the_mustplay_region_loses(scale):
    states = [*undecided(3, 80 * scale, range(6, 11)), *positions(3, 40 * scale, (2, 5), (3, 8))]
    assert sum(map(check_mustplay, states)) > 30


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_first_moves_under_the_swap_rule(size):
    start = HexState(size, swap=True)
    opened = [start.after(move) for move in start.legal_moves()]
    swapped = [state.after("swap") for state in opened if not state.is_over]
    for state in start, *opened, *swapped:
        check_mustplay(state)
        check_inferior_cells(state)
        check_connections(state, 9)


def test_a_connected_first_stone_must_be_swapped():
    assert HexAnalysis(HexState(3).after("b2")).mustplay == ()
    analysis = HexAnalysis(HexState(3, swap=True).after("b2"))
    assert analysis.mustplay == (9,)
    assert "Player 2 must swap" in show(analysis).svg


@pytest.mark.parametrize("size", [7, 11, 16, 26])
def test_it_finds_what_every_player_knows(size):
    state = HexState(size).after_moves("d2 b4 e4")
    cells = {state.move_name(move): move for move in range(size * size)}
    analysis = HexAnalysis(state)
    assert analysis.captured(1) == (cells["c1"], cells["d1"])
    assert analysis.captured(2) == (cells["a3"], cells["a4"])
    assert (cells["d2"], cells["e4"], (cells["d3"], cells["e3"])) in analysis.connections(1)
    assert (cells["d2"], "bottom", analysis.captured(1)) in analysis.connections(1)
    assert analysis.connections(2)[0] == (cells["b4"], "left", analysis.captured(2))
    assert 0 < analysis.resistance(1) < analysis.resistance(2) < math.inf


def test_resistance_is_that_of_a_circuit():
    # The only cell lies between two wires, each of 1 for the cell and 0.1 for the edge.
    analysis = HexAnalysis(HexState(1))
    assert analysis.resistance(1) == analysis.resistance(2) == pytest.approx(2.2, rel=1e-3)
    empty = HexAnalysis(HexState(9))
    assert empty.resistance(1) == pytest.approx(empty.resistance(2), rel=0.02)
    assert empty.mustplay == HexState(9).legal_moves()


def test_a_finished_game():
    state = HexState(3).after_moves("b1 a1 b2 a2 b3")
    analysis = HexAnalysis(state)
    assert (analysis.dead, analysis.mustplay) == ((2, 5, 6, 8), ())
    assert analysis.captured(1) == analysis.captured(2) == ()
    assert analysis.connections(1) == (("bottom", "top", ()),)
    assert (analysis.resistance(1), analysis.resistance(2)) == (0, math.inf)
    assert show(analysis).svg == show(state).svg


def test_it_is_a_value():
    state = HexState(5, swap=True, notation="standard").after("c2")
    analysis, before = HexAnalysis(state), HexState(state)
    state.playAt("a1")
    analysis.state.playAt("a1")
    assert analysis == HexAnalysis(before) != HexAnalysis(state)
    stored = (Path(__file__).parents[1] / "fixtures" / "hex-analysis-1.pickle").read_bytes()
    for other in copy.deepcopy(analysis), *map(pickle.loads, [pickle.dumps(analysis), stored]):
        assert ({other}, other.state.notation) == ({analysis}, "standard")
        assert (repr(other), show(other)) == (repr(analysis), show(analysis))
    with pytest.raises(ValueError, match="version 2 of its format"):
        analysis.__setstate__((2, state))
    with pytest.raises(AttributeError):
        analysis.dead = ()


def test_bad_arguments():
    class Misere(HexState):
        won_by = None

    for state in Connect4(), None, Misere(3):
        with pytest.raises(TypeError, match="HexAnalysis"):
            HexAnalysis(state)
    analysis = HexAnalysis(HexState(3))
    for method in analysis.captured, analysis.connections, analysis.resistance:
        assert method(np.int8(1)) == method(player=1)
        with pytest.raises(ValueError, match="player must be from 1 to 2, not 0"):
            method(0)
        with pytest.raises(TypeError, match="player"):
            method(True)


def test_the_picture_marks_what_is_found():
    seen = set()
    for state in positions(4, 60, range(1, 9), range(1, 40)):
        analysis = HexAnalysis(state)
        label = ElementTree.fromstring(analysis._repr_svg_()).get("aria-label")
        found = {
            "dead": analysis.dead,
            "captured": analysis.captured(1) + analysis.captured(2),
            "connection": analysis.connections(1) + analysis.connections(2),
            "mustplay": 0 < len(analysis.mustplay) < len(state.legal_moves()),
        }
        assert {kind for kind in found if kind in label} == {k for k in found if found[k]}
        seen.update(kind for kind in found if found[kind])
        assert analysis._repr_html_().startswith("<img")
    assert len(seen) == 4


def test_a_plain_bot_gains_from_it():
    script = ROOT / "examples" / "hex_analysis.py"
    lines = subprocess.check_output([sys.executable, script, "8"], text=True).splitlines()
    assert [int(line.split()[4]) > 4 for line in lines] == [True] * 3
