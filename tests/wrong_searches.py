"""Searches with the slips that students make, each with words that its message must hold.

Most are a right search with one piece of its source replaced.
"""

import inspect
import linecache
import random
import sys
from math import inf, log, sqrt

import right_searches as right
from right_searches import SIGNS, by_hand, uct


def slip(function, *changes):
    """Return the function, compiled with each old text replaced by the new one after it."""
    source = inspect.getsource(function)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new, 1)
    file = f"<slip {len(linecache.cache)}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    names = {**vars(right), "sys": sys}
    exec(compile(source, file, "exec"), names)
    return names[function.__name__]


def minimax(old, new):
    return slip(right.minimax, old, new)


def alpha_beta(old, new):
    return slip(right.alpha_beta, old, new)


def negamax(*changes):
    return slip(right.negamax, *changes)(right.in_order)


def expectimax(old, new):
    return slip(right.expectimax, old, new)


def mcts(old, new):
    return slip(right.uct, old, new)()


def best_move(state, depth, player, evaluate):
    return max(
        state.legal_moves(),
        key=lambda move: right.minimax(state.after(move), depth - 1, player, evaluate),
    )


def full_window_at_the_root(state, depth, player, evaluate):
    best = max if state.to_move == player else min
    return best(right.alpha_beta(c, depth - 1, player, evaluate) for c in right.children(state))


def with_a_naive_table(state, depth, player, evaluate):
    table = {}

    def value(state, depth, alpha, beta):
        if depth == 0 or state.is_over:
            return evaluate(state, state.to_move)
        if state.key not in table:
            best = -inf
            for move in state.legal_moves():
                best = max(best, -value(state.after(move), depth - 1, -beta, -max(alpha, best)))
                if best >= beta:
                    break
            table[state.key] = best
        return table[state.key]

    return value(state, depth, -inf, inf) * (1 if state.to_move == player else -1)


def with_one_window_for_all(state, depth, player, evaluate):
    window = [-inf, inf]

    def value(state, depth):
        if depth == 0 or state.is_over:
            return evaluate(state, player)
        side, best = (0, max) if state.to_move == player else (1, min)
        values = []
        for move in state.legal_moves():
            values.append(value(state.after(move), depth - 1))
            window[side] = best(window[side], values[-1])
            if window[0] >= window[1]:
                break
        return best(values)

    return value(state, depth)


def deepening_minimax(state, depth, player, evaluate):
    return [right.minimax(state, limit, player, evaluate) for limit in range(1, depth + 1)][-1]


def swallowing_errors(state, depth, player, evaluate):
    while True:
        try:
            return state.grid()
        except Exception:
            continue


def swallowing_everything(state, depth, player, evaluate):
    while True:
        try:
            while True:
                try:
                    depth += 1
                except:  # noqa: E722
                    continue
        except:  # noqa: E722
            continue


def retrying(state, depth, player, evaluate):
    try:
        return retrying(state, depth, player, evaluate)
    except:  # noqa: E722
        return retrying(state, depth, player, evaluate)


def answering_when_stopped(state, depth, player, evaluate):
    try:
        while True:
            pass
    except BaseException:
        return right.minimax(state, depth, player, evaluate)


def bonus_on_the_wrong_side(node, c):
    """The opponent takes the lowest bound for the root, and so shuns what is little tried."""
    root = node
    while root.parent:
        root = root.parent
    return right.ucb(node, c) * (-1 if node.mover == root.mover else 1)


def flat(state, simulations):
    def wins(move):
        games = range(simulations // len(state.legal_moves()))
        return sum(state.after(move).playout().won_by == state.to_move for _ in games)

    return max(state.legal_moves(), key=wins)


def exhaustive(state, simulations):
    return best_move(state, 99, state.to_move, None)


LEAF = "return score(state, player, evaluate)"
CHOICE = "max(values) if state.to_move == player else min(values)"
STOP = "depth == 0 or state.is_over"
RECURSION = "depth - 1, player, evaluate, alpha, beta"

MINIMAX = {
    "always maximises": (minimax(CHOICE, "max(values)"), "highest value on the opponent's"),
    "max and min swapped": (minimax("== player", "!= player"), "lowest value on `player`'s"),
    "player 1 always maximises": (minimax("== player", "== 1"), "not for player 2"),
    "even depths maximise": (minimax("state.to_move == player", "depth % 2 == 0"), "returned"),
    "scores for the mover": (
        minimax(LEAF, "return score(state, state.to_move, evaluate)"),
        "for the player to move there",
    ),
    "scores for player 1": (minimax(LEAF, "return score(state, 1, evaluate)"), "not for player 2"),
    "passes the opponent down": (minimax("1, player", "1, 3 - player"), "returned"),
    "one move too deep": (minimax("depth == 0", "depth < 0"), "2 moves ahead when depth is 1"),
    "one move too shallow": (minimax("depth == 0", "depth <= 1"), "0 moves ahead"),
    "never counts down": (minimax("depth - 1", "depth"), "moves ahead when depth is 1"),
    "no test for the end": (minimax(STOP, "depth == 0"), "raised ValueError"),
    "forgets draws": (
        minimax(
            LEAF,
            "return -1 if state.is_over and state.won_by != player else evaluate(state, player)",
        ),
        "finished game, here drawn",
    ),
    "any win is its own": (
        minimax(LEAF, "return inf if state.won_by else evaluate(state, player)"),
        "finished game, here won",
    ),
    "a win is worth too little": (minimax(LEAF, LEAF[:-1] + ", win=0.5)"), "finished game"),
    "a win is worth the depth left": (minimax(LEAF, LEAF[:-1] + ", win=depth)"), "finished game"),
    "only the first move": (minimax("children(state)", "children(state)[:1]"), "first move's"),
    "at most five moves": (minimax("children(state)", "children(state)[:5]"), "skips move"),
    "an index for a move": (
        minimax("children(state)", "map(state.after, range(len(state.legal_moves())))"),
        "not one of the legal moves",
    ),
    "move 0 is false": (
        minimax("children(state)", "[state.after(m) for m in state.legal_moves() if m]"),
        "Your search",
    ),
    "the root is always MAX": (
        slip(
            right.minimax_in_two_functions,
            "(highest if state.to_move == player else lowest)",
            "highest",
        ),
        "`player` is 1 but player 2 is to move",
    ),
    "negamax without the minus": (slip(right.plain_negamax, "max(-value", "max(value"), "returned"),
    "returns the move": (best_move, "returns a move"),
    "returns three things": (lambda *given: (0, 0, right.minimax(*given)), "returned a tuple"),
    "the last move": (slip(right.with_a_move, "best, chosen\n", "best, move\n"), "but plays move"),
    "no move when all lose": (
        slip(right.with_a_move, "state.legal_moves()[0]", "None"),
        "when every move loses",
    ),
    "returns nothing": (minimax("return max", "max"), "returned None"),
    "not written yet": (minimax(LEAF, "raise NotImplementedError"), "`raise NotImplementedError`"),
    "exits": (minimax(LEAF, "sys.exit(1)"), "raised SystemExit"),
    "evaluates without a player": (minimax(LEAF, "return evaluate(state)"), "evaluate() missing"),
    "players are 1 and -1": (minimax("1, player", "1, -player"), "must be 1 or 2, not -1"),
    "needs the board": (minimax(LEAF, "return state.grid()"), "uses state.grid"),
    "has other parameters": (lambda state, depth: 0, "but it takes (state, depth)"),
    "recurses on itself": (minimax("child, depth - 1", "state, depth"), "calls itself without end"),
    "loops": (minimax(LEAF, "while True: pass"), "`while True: pass`"),
    "loops in bare excepts": (swallowing_everything, "does not finish"),
    "recurses in a bare except": (retrying, "calls itself without end"),
    "answers when it is stopped": (answering_when_stopped, "does not finish"),
    "loops and swallows errors": (swallowing_errors, "does not finish"),
}
ALPHA_BETA = {
    "plain minimax": (right.minimax, "never prunes"),
    "the window is not passed": (alpha_beta(RECURSION, "depth - 1, player, evaluate"), "never"),
    "continue for break": (alpha_beta("break", "continue"), "never prunes"),
    "alpha never rises": (alpha_beta("alpha = max(alpha, best)", "pass"), "never prunes"),
    "beta takes the max": (alpha_beta("min(beta", "max(beta"), "never prunes"),
    "cuts for MAX only": (alpha_beta("if alpha >=", "if is_max and alpha >="), "MIN's turns"),
    "cuts for MIN only": (alpha_beta("if alpha >=", "if not is_max and alpha >="), "MAX's turns"),
    "cuts on equality only": (alpha_beta("alpha >= beta", "alpha == beta"), "never prunes"),
    "no deep cuts": (negamax("-beta, -max(alpha, best)", "-inf, -best"), "one level only"),
    "a full window at the root": (full_window_at_the_root, "that the root has found"),
    "fail-hard with strict cuts": (
        slip(
            right.two_functions_that_cut_strictly,
            "alpha = max(alpha, best)\n        return best",
            "alpha = max(alpha, best)\n        return alpha",
        ),
        "misses cuts on MIN's turns",
    ),
    "cuts one move late": (
        negamax(
            "            best = max(best, -",
            "            late = best\n            best = max(best, -",
            "if best >=",
            "if late >=",
        ),
        "went on to search",
    ),
    "the test is reversed": (alpha_beta("alpha >= beta", "alpha <= beta"), "first move's value"),
    "cuts when nearly equal": (alpha_beta(">= beta", ">= beta - 0.02"), "is below β"),
    "alpha and beta swapped": (
        alpha_beta(RECURSION, RECURSION[:-11] + "beta, alpha"),
        "first move's",
    ),
    "the window starts at 0": (alpha_beta("alpha=-inf", "alpha=0"), "is below β"),
    "the best starts at 0": (alpha_beta("-inf if is_max else inf", "0"), "start at 0?"),
    "returns the last value": (alpha_beta("return best", "return value"), "returned"),
    "returns alpha for both": (alpha_beta("return best", "return alpha"), "returned"),
    "MIN raises alpha": (alpha_beta("beta = min(beta, best)", "alpha = max(alpha, best)"), "Your"),
    "no test for the end": (alpha_beta(STOP, "depth == 0"), "finished game, here drawn"),
    "the window is not negated": (
        negamax("-beta, -max(alpha, best)", "max(alpha, best), beta"),
        "Your",
    ),
    "the window is not swapped": (
        negamax("-beta, -max(alpha, best)", "-max(alpha, best), -beta"),
        "Your",
    ),
    "negamax ignores the player": (negamax("else -1", "else 1"), "player 2 is to move"),
    "one window for all": (with_one_window_for_all, "is below β"),
    "a table of bounds as values": (with_a_naive_table, "lead to one position"),
    "a bound for a tie": (slip(right.with_a_move, "value > best", "value >= best"), "for a tie"),
    "deepening without pruning": (deepening_minimax, "prunes too little"),
}
# These have the right values, and prune.
MISSING_CUTS = {
    *("cuts for MAX only", "cuts for MIN only", "no deep cuts", "a full window at the root"),
    *("fail-hard with strict cuts", "cuts one move late"),
}
EXPECTIMAX = {
    "minimax": (right.minimax, "lowest value on the opponent's turns, not the mean"),
    "no division": (expectimax(" / len(values)", ""), "sum of the values"),
    "divides by seven": (expectimax("len(values)", "7"), "returned"),
    "whole-number division": (expectimax(" / ", " // "), "returned"),
    "averages for both": (expectimax("max(values)", "np.mean(values)"), "mean of the values on"),
    "a random reply": (
        expectimax("sum(values) / len(values)", "random.choice(values)"),
        "returned",
    ),
    "infinite wins": (
        expectimax("evaluate(state, player)", "score(state, player, evaluate)"),
        "finished",
    ),
    "no test for the end": (expectimax(STOP, "depth == 0"), "raised"),
}
MCTS = {
    "one point of view": (uct(reward=right.for_the_root), "wrong point of view"),
    "one point of view, by mean": (
        uct(reward=right.for_the_root, choose=right.best_mean, rollout=by_hand),
        "wrong point of view",
    ),
    "credits the player to move": (uct(reward=right.rewards(0, 0.5, 1)), "wrong point of view"),
    "counts player 1's wins": (uct(reward=lambda node, winner, root: winner == 1), "point of view"),
    "the opponent's bonus is added": (
        uct(reward=right.for_the_root, bound=bonus_on_the_wrong_side),
        "does not explore on the opponent's turns",
    ),
    "any result is a win": (uct(reward=right.rewards(1, 0, 1)), "not guided"),
    "no exploration": (uct(c=0), "does not explore"),
    "no exploration, with signs": (uct(c=0, reward=SIGNS, expands_all=True), "does not explore"),
    "the bonus is subtracted": (uct(c=-1.4), "Your search"),
    "its own visits in the log": (
        uct(bound=lambda node, c: node.mean + c * sqrt(log(node.visits) / node.visits)),
        "does not explore",
    ),
    "total for mean": (uct(bound=lambda n, c: right.ucb(n, c) - n.mean + n.total), "Your search"),
    "selects at random": (
        uct(bound=lambda n, c: random.random(), choose=right.best_mean),
        "no tree",
    ),
    "flat": (flat, "grows no tree"),
    "a bandit at the root": (uct(deepest=1), "grows no tree"),
    "two levels only": (uct(deepest=2), "Your search"),
    "no rollouts": (uct(rollout=lambda state, rng: state.won_by), "Your search"),
    "rollouts from the root": (mcts("rollout(node.state", "rollout(state"), "Your search"),
    "rollouts take the first move": (
        uct(rollout=slip(by_hand, "rng.choice(state.legal_moves())", "state.legal_moves()[0]")),
        "not random",
    ),
    "rollouts never advance": (
        uct(rollout=slip(by_hand, "state = state.after", "state.after")),
        "does not finish",
    ),
    "backs up to the leaf only": (
        mcts("node = node.parent", "root.visits += 1; break"),
        "Your search",
    ),
    "skips finished games": (
        mcts("winner = rollout", "if node.state.is_over: continue\n            winner = rollout"),
        "Your search",
    ),
    "overwrites the total": (mcts("node.total +=", "node.total ="), "Your search"),
    "one child for each node": (
        mcts("node.children and not node.untried", "node.children"),
        "every move",
    ),
    "ignores simulations": (mcts("range(simulations)", "range(500)"), "ignores `simulations`"),
    "chooses with the bonus": (
        uct(choose=lambda r: max(r.children, key=right.ucb).move),
        "no bonus",
    ),
    "chooses the least visited": (
        mcts("choose(root)", "min(root.children, key=lambda n: n.visits).move"),
        "does not return it",
    ),
    "returns the node": (uct(choose=lambda root: root.children[0]), "returned a Node"),
    "returns the state": (uct(choose=lambda root: root.children[0].state), "returned a state"),
    "returns nothing": (uct(choose=lambda root: None), "returned None"),
    "a random move": (lambda state, n: random.choice(state.legal_moves()), "no game to the end"),
    "minimax": (exhaustive, "does not finish"),
}
