"""What the default marks pay, and how far the seed moves them: `python benches/marks.py GAME`.

Each bot is marked under 20 seeds by the code of `linkstone calibrate`, which plays the games in
the arena and asks the positions in one process. `--confirm` marks each by `grade` too, under the
first seed, and fails unless the marks are the same. A bot's moves count what it would cost if it
used all its time. "Covered" is the share of its marks that lie within their margin of its mean.

The searches in Python share no code with those that grade the positions. In Hex, 10,000
simulations in Python would take too long, so `MctsBot` stands in, with seeds that no grading uses,
and `--python` adds the slow one.
"""

from __future__ import annotations

import argparse
import math
import random
import statistics
from functools import partial

from harness import print_table
from linkstone import Connect4, ExpertBot, HexState, MctsBot, grade
from linkstone._grading.calibrate import mark_together
from linkstone._grading.exam import Exam
from linkstone._grading.options import MarkingOptions
from linkstone._grading.reference_bots import first_move, win_or_block
from linkstone._grading.rubric import read_rubric

AMPLE_SECONDS = 30


def rng_of(state, salt):
    return random.Random(f"{salt} {state.grid()}")


def win_block_or_guess(state, seed):
    urgent = state.winning_moves(state.to_move) + state.winning_moves(3 - state.to_move)
    return urgent[0] if urgent else rng_of(state, seed).choice(state.legal_moves())


def negamax(state, depth, alpha, beta):
    if state.is_over:
        return -1000 - depth if state.won_by else 0
    if depth == 0:
        own, other = state.line_counts(state.to_move), state.line_counts(3 - state.to_move)
        return 3 * (own[3] - other[3]) + own[2] - other[2]
    for move in from_the_middle(state):
        alpha = max(alpha, -negamax(state.after(move), depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def from_the_middle(state):
    legal = state.legal_moves()
    return [move for move in (3, 2, 4, 1, 5, 0, 6) if move in legal]


def alpha_beta(state, depth):
    best, choice = -math.inf, None
    for move in from_the_middle(state):
        if (value := -negamax(state.after(move), depth - 1, -math.inf, -best)) > best:
            best, choice = value, move
    return choice


class Node:
    def __init__(self, state, move, rng):
        self.state, self.move, self.children, self.visits, self.wins = state, move, [], 0, 0
        self.untried = [] if state.is_over else list(state.legal_moves())
        rng.shuffle(self.untried)


def uct(state, simulations, seed):
    rng = rng_of(state, seed)
    root = Node(state, None, rng)
    for _ in range(simulations):
        path = [node := root]
        while node.children and not node.untried:
            bonus = 2 * math.log(node.visits)
            node = max(node.children, key=lambda c: c.wins / c.visits + math.sqrt(bonus / c.visits))
            path.append(node)
        if node.untried:
            move = node.untried.pop()
            node.children.append(Node(node.state.after(move), move, rng))
            path.append(node.children[-1])
        winner = path[-1].state.playout(rng.getrandbits(32)).won_by
        root.visits += 1
        for parent, child in zip(path, path[1:]):  # noqa: B905, RUF007
            child.visits += 1
            child.wins += winner == parent.state.to_move
    return max(root.children, key=lambda child: child.visits).move


def bots_of(game, seed, in_python):
    bots = {
        "the leftmost move": first_move,
        "win or block, else the middle": win_or_block,
        "win or block, else at random": partial(win_block_or_guess, seed=seed),
    }
    if game == "connect4":
        bots |= {f"alpha-beta, depth {n}": partial(alpha_beta, depth=n) for n in (1, 3, 5)}
        return bots | {"perfect play": ExpertBot(seed=0)}
    for n in 100, 1_000, 10_000:
        bots[f"MctsBot, {n:,}"] = MctsBot(n, seed=1000 + seed)
    for n in (100, 1_000, 10_000)[:in_python]:
        bots[f"UCT in Python, {n:,}"] = partial(uct, simulations=n, seed=seed)
    return bots


class CountingExam(Exam):
    """It notes how many moves each bot was asked for."""

    def grade(self, script, results, judgements):
        games = [(key, found) for key, found in results.items() if self.is_game(key[0])]
        moves = len(results) - len(games)
        for (number, task), outcome in games:
            section = self.sections[number]
            plies = range(len(section.fixtures[task].opening), len(outcome["moves"]))
            moves += sum(ply % 2 + 1 == section.seat(task) for ply in plies)
        MOVES.setdefault(script.id, []).append(moves)
        return super().grade(script, results, judgements)

    def is_game(self, number):
        return self.sections[number].noun == "games"


MOVES = {}


def row(name, grades):
    scores = [each.score for each in grades]
    mean = statistics.mean(scores)
    covered = statistics.mean(abs(each.score - mean) <= each.margin for each in grades)
    figures = mean, statistics.stdev(scores), statistics.mean(each.margin for each in grades)
    moves = statistics.mean(MOVES[name])
    return [name, *(f"{x:.1f}" for x in figures), f"{covered:.0%}", f"{moves:.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["connect4", "hex"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=200, help="The first seed.")
    parser.add_argument("--python", type=int, default=1, help="How many sizes of UCT in Python.")
    parser.add_argument("--rubric")
    parser.add_argument("--confirm", action="store_true")
    parser.add_argument("--parts", action="store_true", help="Show each part's mean too.")
    asked = parser.parse_args()
    start = Connect4() if asked.game == "connect4" else HexState(7)
    marks = {}
    for seed in range(asked.first, asked.first + asked.seeds):
        options = MarkingOptions(seed=seed, seconds=AMPLE_SECONDS)
        bots = bots_of(asked.game, seed, asked.python)
        exam = CountingExam(start, read_rubric(asked.rubric), options)
        for name, found in mark_together(exam, bots, {}).items():
            marks.setdefault(name, []).append(found)
            if asked.confirm and seed == asked.first:
                real = grade(
                    start, bots[name], rubric=asked.rubric, seed=seed, seconds=AMPLE_SECONDS
                )
                assert (real.score, real.margin) == (found.score, found.margin), name
    header = ["Bot", "Mean", "Deviation", "Margin", "Covered", "Moves"]
    print_table(header, (row(*each) for each in marks.items()))
    if asked.parts:
        names = [part.name for part in found.parts]
        means = {
            name: [statistics.mean(g.parts[n].score for g in grades) for n in range(len(names))]
            for name, grades in marks.items()
        }
        print_table(["Bot", *names], ([n, *(f"{x:.1f}" for x in means[n])] for n in means))
