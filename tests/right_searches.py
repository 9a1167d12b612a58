"""Right searches in many styles. Every one must pass its check."""

import copy
import functools
import random
from math import inf, log, sqrt

import numpy as np


def score(state, player, evaluate, win=inf):
    if not state.is_over:
        return evaluate(state, player)
    return 0 if state.won_by is None else win if state.won_by == player else -win


def children(state):
    return [state.after(move) for move in state.legal_moves()]


def minimax(state, depth, player, evaluate):
    if depth == 0 or state.is_over:
        return score(state, player, evaluate)
    values = [minimax(child, depth - 1, player, evaluate) for child in children(state)]
    return max(values) if state.to_move == player else min(values)


def minimax_in_two_functions(state, depth, player, evaluate):
    def highest(state, left):
        if state.is_over or not left:
            return evaluate(state, player)
        return max(lowest(child, left - 1) for child in children(state))

    def lowest(state, left):
        if state.is_over or not left:
            return evaluate(state, player)
        return min(highest(child, left - 1) for child in children(state))

    return (highest if state.to_move == player else lowest)(state, depth)


def plain_negamax(state, depth, player, evaluate):
    def value(state, depth):
        if state.won_by is not None:
            return -1000 - depth  # Whoever moved last has won.
        if not state.legal_moves():
            return 0
        if depth == 0:
            return evaluate(state, state.to_move)
        return max(-value(child, depth - 1) for child in children(state))

    return value(state, depth) * (1 if state.to_move == player else -1)


@functools.cache
def cached_minimax(state, depth, player, evaluate):
    if depth == 0 or state.is_over:
        return np.float64(score(state, player, evaluate, win=1))
    values = np.array([cached_minimax(c, depth - 1, player, evaluate) for c in children(state)])
    return values.max() if state.to_move == player else values.min()


def level_by_level(state, depth, player, evaluate):
    levels, values = [[state]], {}
    for _ in range(depth):
        levels.append([child for parent in levels[-1] for child in children(parent)])
    for level, states in reversed(list(enumerate(levels))):
        for here in states:
            if level == depth or here.is_over:
                values[here.key] = score(here, player, evaluate)
            else:
                best = max if here.to_move == player else min
                values[here.key] = best(values[child.key] for child in children(here))
    return values[state.key]


def alpha_beta(state, depth, player, evaluate, alpha=-inf, beta=inf):
    if depth == 0 or state.is_over:
        return score(state, player, evaluate)
    is_max = state.to_move == player
    best = -inf if is_max else inf
    for move in state.legal_moves():
        value = alpha_beta(state.after(move), depth - 1, player, evaluate, alpha, beta)
        if is_max:
            best = max(best, value)
            alpha = max(alpha, best)
        else:
            best = min(best, value)
            beta = min(beta, best)
        if alpha >= beta:
            break
    return best


def fail_hard(state, depth, player, evaluate, alpha=-1, beta=1):
    if depth == 0 or state.is_over:
        return evaluate(state, player)
    for move in state.legal_moves():
        value = fail_hard(state.after(move), depth - 1, player, evaluate, alpha, beta)
        if state.to_move == player:
            if value >= beta:
                return beta
            alpha = max(alpha, value)
        else:
            if value <= alpha:
                return alpha
            beta = min(beta, value)
    return alpha if state.to_move == player else beta


def two_functions_that_cut_strictly(state, depth, player, evaluate):
    def max_value(state, ply, alpha, beta):
        if ply == depth or state.is_over:
            return score(state, player, evaluate, win=100 - ply)
        best = -9999
        for move in state.legal_moves():
            best = max(best, min_value(state.after(move), ply + 1, alpha, beta))
            if best > beta:
                return best
            alpha = max(alpha, best)
        return best

    def min_value(state, ply, alpha, beta):
        if ply == depth or state.is_over:
            return score(state, player, evaluate, win=100 - ply)
        best = 9999
        for move in state.legal_moves():
            best = min(best, max_value(state.after(move), ply + 1, alpha, beta))
            if best < alpha:
                return best
            beta = min(beta, best)
        return best

    return (max_value if state.to_move == player else min_value)(state, 0, -9999, 9999)


def negamax(successors):
    """Return a negamax that searches the states which `successors(state, evaluate)` gives."""

    def value(state, depth, evaluate, alpha, beta):
        if depth == 0 or state.is_over:
            return score(state, state.to_move, evaluate, win=10**6 + depth)
        best = -inf
        for child in successors(state, evaluate):
            best = max(best, -value(child, depth - 1, evaluate, -beta, -max(alpha, best)))
            if best >= beta:
                break
        return best

    def search(state, depth, player, evaluate):
        return value(state, depth, evaluate, -inf, inf) * (1 if state.to_move == player else -1)

    return search


def in_order(state, evaluate):
    return map(state.after, state.legal_moves())


def all_made_first(state, evaluate):
    return children(state)


def backwards_on_copies(state, evaluate):
    return (copy.deepcopy(state).after(move) for move in reversed(state.legal_moves()))


def shuffled(state, evaluate):
    moves = np.random.default_rng().permutation(state.legal_moves())
    return map(state.after, moves)


def best_first(state, evaluate):
    return sorted(children(state), key=lambda child: -evaluate(child, state.to_move))


def best_first_made_twice(state, evaluate):
    moves = sorted(state.legal_moves(), key=lambda m: -evaluate(state.after(m), state.to_move))
    return map(state.after, moves)


def wins_then_fewest_replies(state, evaluate):
    print("searching", state)
    return sorted(children(state), key=lambda c: (c.won_by is None, len(c.legal_moves())))


def safest_first(state, evaluate):
    """Orders by looking at each reply, and so expands a position twice."""

    def worst_reply(child):
        return min((evaluate(reply, state.to_move) for reply in children(child)), default=1)

    return sorted(children(state), key=worst_reply, reverse=True)


TABLE = {}


def bounded(state, depth, evaluate, alpha, beta):
    """Negamax with a table of bounds, which is kept between calls."""
    if depth == 0 or state.is_over:
        return evaluate(state, state.to_move)
    low, high = TABLE.get((state.key, depth), (-inf, inf))
    if low >= beta or low == high:
        return low
    if high <= alpha:
        return high
    best = -inf
    for child in in_order(state, evaluate):
        best = max(best, -bounded(child, depth - 1, evaluate, -beta, -max(alpha, best)))
        if best >= beta:
            break
    TABLE[state.key, depth] = (best if best > alpha else low, best if best < beta else high)
    return best


def for_player(search):
    def signed(state, depth, player, evaluate):
        return search(state, depth, evaluate) * (1 if state.to_move == player else -1)

    return signed


@for_player
def with_a_table(state, depth, evaluate):
    return bounded(state, depth, evaluate, -inf, inf)


def deepening(state, depth, player, evaluate):
    return [alpha_beta(state, limit, player, evaluate) for limit in range(1, depth + 1)][-1]


def aspiration(state, depth, player, evaluate):
    guess = 0
    for limit in range(1, depth + 1):
        low, high = guess - 0.1, guess + 0.1
        guess = alpha_beta(state, limit, player, evaluate, low, high)
        if not low < guess < high:
            guess = alpha_beta(state, limit, player, evaluate)
    return guess


def principal_variation(width):
    def value(state, depth, evaluate, alpha=-inf, beta=inf):
        if depth == 0 or state.is_over:
            return evaluate(state, state.to_move)
        for index, child in enumerate(in_order(state, evaluate)):
            if index:
                found = -value(child, depth - 1, evaluate, -alpha - width, -alpha)
            if not index or alpha < found < beta:
                found = -value(child, depth - 1, evaluate, -beta, -alpha)
            alpha = max(alpha, found)
            if alpha >= beta:
                break
        return alpha

    return for_player(value)


@for_player
def mtdf(state, depth, evaluate):
    guess, low, high = 0, -inf, inf
    while low < high:
        beta = guess + 1e-9 if guess == low else guess
        guess = bounded(state, depth, evaluate, beta - 1e-9, beta)
        low, high = (low, guess) if guess < beta else (guess, high)
    return guess


def wins_and_centre_first(state, evaluate):
    wins, centre = state.winning_moves(state.to_move), state.shape[1] // 2
    return map(
        state.after, sorted(state.legal_moves(), key=lambda m: (m not in wins, abs(m - centre)))
    )


def with_a_move(state, depth, player, evaluate):
    """The root of a bot, which takes it that `player` is to move."""
    best, chosen = -inf, state.legal_moves()[0]
    for move in state.legal_moves():
        value = alpha_beta(state.after(move), depth - 1, player, evaluate, best, inf)
        if value > best:
            best, chosen = value, move
    return best, chosen


def move_first(state, depth, player, evaluate):
    """Gives whole numbers for finished games, so that both halves look like moves."""
    value, move = with_a_move(state, depth, player, evaluate)
    return [move, {inf: 3, -inf: -3}.get(value, value)]


def with_all_best_moves(search):
    def root(state, depth, player, evaluate):
        values = {
            m: search(state.after(m), depth - 1, player, evaluate) for m in state.legal_moves()
        }
        best = max(values.values())
        return best, {move for move in values if values[move] == best}

    return root


def expectimax(state, depth, player, evaluate):
    if depth == 0 or state.is_over:
        return evaluate(state, player)
    values = [expectimax(child, depth - 1, player, evaluate) for child in children(state)]
    return max(values) if state.to_move == player else sum(values) / len(values)


def expectimax_by_probabilities(state, depth, player, evaluate):
    moves = state.legal_moves()
    if depth <= 0 or not moves:
        return -evaluate(state, 3 - player)
    best, expected = -2, 0
    for move in moves[::-1]:
        value = expectimax_by_probabilities(state.after(move), depth - 1, player, evaluate)
        best, expected = max(best, value), expected + value * (1 / len(moves))
    return best if state.to_move == player else expected


def by_playout(state, rng):
    return state.playout(rng.getrandbits(64)).won_by


def by_hand(state, rng):
    while not state.is_over:
        state = state.after(rng.choice(state.legal_moves()))
    return state.won_by


def taking_wins(state, rng):
    while not state.is_over:
        options = children(state)
        state = next((child for child in options if child.won_by), None) or rng.choice(options)
    return state.won_by


class Node:
    def __init__(self, state, parent=None, move=None):
        self.state, self.parent, self.move = state, parent, move
        self.mover = 3 - state.to_move
        self.untried, self.children = list(state.legal_moves()), []
        self.visits = self.total = 0

    def add(self, move):
        self.untried.remove(move)
        self.children.append(Node(self.state.after(move), self, move))
        return self.children[-1]

    @property
    def mean(self):
        return self.total / self.visits


def ucb(node, c=1.4):
    return node.mean + c * sqrt(log(node.parent.visits) / node.visits) if node.visits else inf


def puct(node, c=1.5):
    prior = 1 / len(node.parent.children)
    return (node.visits and node.mean) + c * prior * sqrt(node.parent.visits) / (1 + node.visits)


def rewards(win, draw, loss):
    return lambda node, winner, root: {None: draw, node.mover: win}.get(winner, loss)


HALVES, SIGNS, WINS_ONLY = rewards(1, 0.5, 0), rewards(1, 0, -1), rewards(1, 0, 0)


def most_visited(root):
    return max(root.children, key=lambda child: child.visits).move


def best_mean(root):
    return max(root.children, key=lambda child: child.mean).move


def uct(*, bound=ucb, c=1.4, reward=HALVES, rollout=by_playout, choose=most_visited,
        expands_all=False, deepest=inf, rng=random):  # fmt: skip
    """Return a Monte Carlo tree search made of these parts."""

    def search(state, simulations):
        root = Node(state)
        for _ in range(simulations):
            node, level = root, 0
            while node.children and not node.untried:
                node, level = max(node.children, key=lambda child: bound(child, c)), level + 1
            if node.untried and level < deepest:
                if not expands_all:
                    node = node.add(rng.choice(node.untried))
                elif node.visits or node is root:
                    node = rng.choice([node.add(move) for move in node.state.legal_moves()])
            winner = rollout(node.state, rng)
            while node:
                node.visits += 1
                node.total += reward(node, winner, root)
                node = node.parent
        return choose(root)

    return search


STATISTICS = {}


def mcts_in_a_table(state, simulations):
    """Recursive, with signs that alternate, and statistics that are kept between calls."""

    def simulate(state):
        """Return the result for the player who has just moved."""
        if state.is_over or state.key not in STATISTICS:
            winner = state.playout().won_by
            result = 0 if winner is None else -1 if winner == state.to_move else 1
        else:
            result = -simulate(max(children(state), key=lambda child: bound(state, child)))
        total, visits = STATISTICS.get(state.key, (0, 0))
        STATISTICS[state.key] = total + result, visits + 1
        return result

    def bound(parent, child):
        total, visits = STATISTICS.get(child.key, (0, 0))
        return total / visits + sqrt(2 * log(STATISTICS[parent.key][1]) / visits) if visits else inf

    for _ in range(simulations):
        simulate(state)
    visits = [STATISTICS[child.key][1] for child in children(state)]
    return np.array(state.legal_moves())[np.argmax(visits)]


def for_the_root(node, winner, root):
    return 0.5 if winner is None else winner == root.state.to_move


def ucb_that_flips(node, c):
    """Goes with `for_the_root`: the opponent chooses the lowest mean."""
    root = node
    while root.parent:
        root = root.parent
    return ucb(node, c) + (0 if node.mover != root.mover else 1 - 2 * node.mean)


MINIMAX = {
    "plain": minimax,
    "two functions": minimax_in_two_functions,
    "negamax": plain_negamax,
    "cached, with numpy": cached_minimax,
    "level by level": level_by_level,
    "with pruning": alpha_beta,
    "the move first": move_first,
}
ALPHA_BETA = {
    "fail-soft": alpha_beta,
    "fail-hard": fail_hard,
    "two functions that cut strictly": two_functions_that_cut_strictly,
    **{
        f"negamax, {order.__name__}": negamax(order)
        for order in (in_order, all_made_first, backwards_on_copies, shuffled, best_first,
                      best_first_made_twice, wins_then_fewest_replies, safest_first,
                      wins_and_centre_first)
    },
    "with a move": with_a_move,
    "a table": with_a_table,
    "iterative deepening": deepening,
    "aspiration": aspiration,
    "principal variation": principal_variation(1e-9),
    "principal variation, as for whole numbers": principal_variation(1),
    "MTD(f)": mtdf,
}  # fmt: skip
EXPECTIMAX = {
    "plain": expectimax,
    "by probabilities": expectimax_by_probabilities,
    "with all best moves": with_all_best_moves(expectimax),
}
# The settings of `uct`, so that a test can give each a generator of its own.
UCT_STYLES = {
    "plain": {},
    "signs, by hand": {"reward": SIGNS, "rollout": by_hand},
    "wins only, by mean": {"reward": WINS_ONLY, "choose": best_mean},
    "all children at once": {"expands_all": True, "c": 2},
    "little exploration": {"c": 0.2, "reward": SIGNS},
    "much exploration": {"c": 5},
    "much exploration, by mean": {"c": 4, "choose": best_mean},
    "rollouts that take a win": {"rollout": taking_wins, "c": 0.7},
    "values for the root": {"reward": for_the_root, "bound": ucb_that_flips},
    "PUCT": {"bound": puct, "reward": SIGNS, "expands_all": True},
}
MCTS = {name: uct(**style) for name, style in UCT_STYLES.items()} | {
    "a table": mcts_in_a_table,
    "for Hex, where a draw is no loss": uct(reward=rewards(1, 1, 0)),
    "for Hex, where there is always a winner": uct(rollout=lambda s, rng: int(by_playout(s, rng))),
    "with a value": uct(choose=lambda root: (root.mean, most_visited(root))),
}
