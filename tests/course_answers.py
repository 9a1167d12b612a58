"""Answers to the course's exercises, beside the notebooks' own solutions.

`OTHER_STYLES` are right. Each of `SLIPS` is the words that its failure must have, and then edits of
the solution as pairs of old and new text. Both run among the names that the notebook defines.
"""

OTHER_STYLES = {
    "wins": [
        "def wins(board): return board.winning_moves(board.to_move)",
        "def wins(s): return {m for m in s.legal_moves() if s.after(m).won_by}",
        """
def wins(state):
    for move in reversed(state.legal_moves()):
        if state.after(move).won_by is not None:
            print("found", move)
            yield move
""",
    ],
    "safe_moves": [
        """
import numpy as np
def safe_moves(state):
    nexts = {move: state.after(move) for move in state.legal_moves()}
    safe = [m for m, s in nexts.items() if s.is_over or not s.winning_moves(s.to_move)]
    return np.array(safe, int)
"""
    ],
    "careful": [
        """
def careful(state):
    for choices in wins(state), safe_moves(state):
        for column in 3, 4, 2, 5, 1, 6, 0:
            if column in choices:
                return column
    return state.legal_moves()[-1]
"""
    ],
    "minimax": [
        """
def negamax(state, depth, score):
    if depth == 0 or state.is_over:
        return score(state, state.to_move)
    return max(-negamax(state.after(move), depth - 1, score) for move in state.legal_moves())
def minimax(state, depth, me, score):
    return negamax(state, depth, score) * (1 if state.to_move == me else -1)
"""
    ],
    "best_move": [
        """
def best_move(s, d, score):
    return min((minimax(s.after(m), d - 1, 3 - s.to_move, score), m) for m in s.legal_moves())[1]
"""
    ],
    "alpha_beta": [
        """
def negamax(state, depth, score, alpha, beta):
    if depth == 0 or state.is_over:
        return score(state, state.to_move)
    for move in reversed(state.legal_moves()):
        alpha = max(alpha, -negamax(state.after(move), depth - 1, score, -beta, -alpha))
        if alpha >= beta:
            return beta
    return alpha
def alpha_beta(state, depth, me, score):
    return negamax(state, depth, score, -inf, inf) * (1 if state.to_move == me else -1)
"""
    ],
    "expectimax": [
        """
def expectimax(state, depth, player, evaluate):
    moves = state.legal_moves()
    if not (depth and moves):
        return evaluate(state, player)
    below = (expectimax(state.after(move), depth - 1, player, evaluate) for move in moves)
    return max(below) if state.to_move == player else sum(value / len(moves) for value in below)
"""
    ],
    "windows": [
        """
import numpy as np
def windows(state, who):
    return np.subtract(state.line_counts(who), state.line_counts(3 - who)) @ [0, 1, 4, 16, 0]
"""
    ],
    "my_heuristic": [
        "def my_heuristic(s, p): return s.line_counts(p)[3] - s.line_counts(3 - p)[3]",
    ],
    "mistakes": [
        """
def mistakes(game):
    pairs = enumerate(zip(game.states(), game.moves))
    return tuple(i for i, (s, move) in pairs if solve(s).won_by != solve(s.after(move)).won_by)
"""
    ],
    "flat": [
        """
import random
def flat(state, n):
    losses = dict.fromkeys(state.legal_moves(), 0)
    for move in list(losses) * n:
        game = state.after(move)
        while not game.is_over:
            game = game.after(random.choice(game.legal_moves()))
        losses[move] += game.won_by != state.to_move
    return min(losses, key=losses.get)
"""
    ],
    "bound": [
        "def bound(w, n, N, c): return w / n + (c * c * log(N) / n) ** 0.5 if n else float('inf')"
    ],
    "simulate": [
        """
def simulate(state, tree):
    path = [state]
    while state.key in tree and not state.is_over:
        total, nexts = tree[state.key][1], map(state.after, state.legal_moves())
        state = max(nexts, key=lambda s: bound(*tree.get(s.key, (0, 0)), total))
        path.append(state)
    winner = state.playout().won_by
    for step in path:
        wins, visits = tree.get(step.key, (0, 0))
        tree[step.key] = (wins + (0.5 if winner is None else winner != step.to_move), visits + 1)
    return winner
"""
    ],
    "has_four": [
        "def has_four(b): return max(b & b << s & b << 2 * s & b << 3 * s for s in (1, 6, 7, 8))"
    ],
    "landing_cells": [
        """
def landing_cells(state):
    taken = state.x_bits ^ state.o_bits
    return (taken << 1 | 0b1000000100000010000001000000100000010000001) & ~taken & state.board_mask
"""
    ],
    "result": [
        """
def result(state, memo):
    if state.key not in memo:
        below = [result(state.after(move), memo) for move in state.legal_moves()]
        memo[state.key] = -min(below) if below else -1.0 if state.won_by else 0.0
    return memo[state.key]
"""
    ],
    "ordered": [
        """
def ordered(s, score):
    return tuple(sorted(s.legal_moves()[::-1], key=lambda m: score(s.after(m), 3 - s.to_move)))
"""
    ],
    "table_search": [
        """
def negamax(state, depth, score, table, alpha, beta):
    if depth == 0 or state.is_over:
        return score(state, state.to_move)
    known_depth, kind, value = table.get(state.key, (None, None, None))
    if known_depth == depth:
        if kind == "exact" or (value >= beta if kind == "lower" else value <= alpha):
            return value
    best = -inf
    for move in state.legal_moves():
        child = state.after(move)
        best = max(best, -negamax(child, depth - 1, score, table, -beta, -max(alpha, best)))
        if best >= beta:
            break
    kind = "upper" if best <= alpha else "lower" if best >= beta else "exact"
    table[state.key] = depth, kind, best
    return best
def table_search(state, depth, me, score, table, alpha=-inf, beta=inf):
    if state.to_move == me:
        return negamax(state, depth, score, table, alpha, beta)
    return -negamax(state, depth, score, table, -beta, -alpha)
""",
        """
def table_search(state, depth, player, evaluate, table, alpha=-inf, beta=inf):
    if depth == 0 or state.is_over:
        return evaluate(state, player)
    low, high = table.get((state.key, depth), (-inf, inf))
    if low == high or low >= beta or high <= alpha:
        return max(alpha, min(beta, low))
    a, b, is_max = alpha, beta, state.to_move == player
    for move in state.legal_moves():
        value = table_search(state.after(move), depth - 1, player, evaluate, table, a, b)
        a, b = (min(b, max(a, value)), b) if is_max else (a, max(a, min(b, value)))
        if a >= b:
            break
    value = a if is_max else b
    table[state.key, depth] = (value if value > alpha else -inf, value if value < beta else inf)
    return value
""",
    ],
    "deepen": [
        """
def deepen(state, limit, search, depth=1, first=3):
    move, value = search(state, depth, sorted(state.legal_moves(), key=lambda m: m != first))
    done = depth == limit or not -1000 < value < 1000
    return move if done else deepen(state, limit, search, depth + 1, move)
"""
    ],
    "in_time": [
        """
def in_time(state, seconds, score, clock):
    end, found = clock() + seconds - 0.01, [state.legal_moves()[0]]
    def negamax(state, depth):
        if clock() > end:
            return None
        if depth == 0 or state.is_over:
            return score(state, state.to_move), None
        below = [negamax(state.after(move), depth - 1) for move in state.legal_moves()]
        if None not in below:
            return max((-value, move) for (value, _), move in zip(below, state.legal_moves()))
    while answer := negamax(state, len(found)):
        found.append(answer[1])
    return found[-1]
"""
    ],
    "share": ["def share(state, left): return left / 10"],
    "Parrot": [
        """
class Parrot(Bot):
    def __init__(self):
        self.notes = []
    def new_game(self, first, me):
        self.other = 3 - me
    def on_move(self, before, column):
        self.notes += [(before, column)] * (before.to_move == self.other)
    def choose(self, state):
        return dict(self.notes).get(state, state.legal_moves()[-1])
"""
    ],
    "bot": [
        """
from linkstone import Bot
class bot(Bot):
    def choose(self, state):
        def value(move):
            return alpha_beta(state.after(move), 2, state.to_move, evaluate)
        return max(state.winning_moves(state.to_move) or state.legal_moves(), key=value)
"""
    ],
    "encode": [
        "def encode(state): return observe([state])[0].astype(float)",
        """
def encode(state):
    me, rows = state.to_move, reversed(state.grid())
    return [[[int(cell == me), int(cell == 3 - me)] for cell in row] for row in rows]
""",
    ],
    "outcomes": [
        """
def outcomes(game):
    final = game.pop()
    return np.array([(-1.0) ** (final.ply - 1 - s.ply) for s in game]) * bool(final.won_by)
""",
        """
def outcomes(states):
    for state in states[:-1]:
        yield {None: 0, state.to_move: 1}.get(states[-1].won_by, -1)
""",
    ],
    "favourite": [
        "def favourite(s, p): return np.where(np.isin(range(7), s.legal_moves()), p, -1).argmax()",
        "def favourite(s, p): return next(m for m in np.argsort(-p) if m in s.legal_moves())",
    ],
}

_NO_TEST_FOR_THE_END = "depth == 0 or state.is_over", "depth == 0"
_PLAYER_1_MAXIMISES = "state.to_move == player", "state.to_move == 1"
_NO_CUT = "break", "pass"
_GLOBAL_EVALUATE = "evaluate, alpha=", "given, alpha="
_TRUSTS_UNFINISHED = """top = -1001
            for tried in state.legal_moves():
                after = state.after(tried)
                value = -AlphaBetaBot(depth, evaluate=watchful).search(after).value
                top, move = max((top, move), (max(value, -1000), tried))"""

SLIPS = {
    "wins": [
        ("raised ColumnFullError", "state.legal_moves()", "range(7)"),
        ("no winning move", ".won_by == state.to_move", ".is_over"),
        ("player 2 has", "== state.to_move", "== 1"),
        ("the winning moves", "to_move]", "to_move][:1]"),
        ("list holds", "[move for", "[state.after(move) for"),
    ],
    "safe_moves": [
        ("raised ColumnFullError", "state.legal_moves()", "range(7)"),
        ("the safe moves", "if not", "if"),
        ("safe move", "wins(state.after(move))", "wins(state)"),
        (
            "safe move",
            "not wins(state.after(move))",
            "set(state.winning_moves(3 - state.to_move)) <= {move}",
        ),
    ],
    "careful": [
        ("was safe", " or safe_moves(state)", ""),
        ("wins at once", "wins(state) or ", ""),
        ("raised ValueError", " or state.legal_moves()", ""),
        ("nearer the middle", "return min", "return max"),
        ("not a legal move", "state.legal_moves()", "[3]"),
    ],
    "minimax": [
        ("raised ValueError", *_NO_TEST_FOR_THE_END),
        (
            "a finished game",
            *_NO_TEST_FOR_THE_END,
            "max(values)",
            "max(values, default=-inf)",
            "min(values)",
            "min(values, default=inf)",
        ),
        ("not for player 2", *_PLAYER_1_MAXIMISES),
        ("not for `player`", "evaluate(state, player)", "evaluate(state, state.to_move)"),
        ("the highest value on", "min(values)", "max(values)"),
    ],
    "best_move": [
        ("is worth", "depth - 1", "depth"),
        ("is worth", "state.to_move", "1"),
        ("is worth", "state.to_move", "state.after(move).to_move"),
        (
            "not a legal move",
            "max(state.legal_moves(), key=value)",
            "max(map(value, state.legal_moves()))",
        ),
    ],
    "alpha_beta": [
        ("raised ValueError", *_NO_TEST_FOR_THE_END),
        ("never prunes", *_NO_CUT),
        ("state.line_counts", *_NO_CUT, *_GLOBAL_EVALUATE),
        ("never prunes", "evaluate, alpha, beta)", "evaluate)"),
        ("cuts too late", "alpha >= beta", "alpha > beta"),
        ("not for player 2", *_PLAYER_1_MAXIMISES),
    ],
    "expectimax": [
        ("not the mean", "sum(values) / len(values)", "min(values)"),
        ("combines the moves", "len(values)", "7"),
        ("not the highest", "max(values)", "sum(values) / len(values)"),
        ("not the mean", "[expectimax(", "[minimax("),
    ],
    "windows": [
        ("against the opponent's", " - theirs[k]", ""),
        ("against the opponent's", "(3, 16)", "(3, 9)"),
        ("for player 2", "line_counts(player)", "line_counts(1)", "3 - player", "2"),
        ("against the opponent's", "line_counts(player)", "line_counts(state.to_move)"),
    ],
    "my_heuristic": [
        ("needs", "return sum", "return centre(state, player) + 0 * sum"),
        ("needs", "return sum", "return -sum"),
        ("needs", "return sum", "return __import__('random').random() + 0 * sum"),
        ("needs", "(2, 5), (3, 25)", "(2, 1), (3, 1)"),
        ("never tells them apart", "return sum", "return windows(state, 1) + 0 * sum"),
        ("never tells them apart", "return sum", "return windows(state, state.to_move) + 0 * sum"),
    ],
    "mistakes": [
        ("lacks index", "[i for", "[i + 1 for"),
        ("lacks index", "[i for", "[record.moves[i] for"),
        ("includes index", ".won_by", ".score"),
        ("lacks index", "winners[i + 1]]", "winners[i + 1] is not None]"),
    ],
    "flat": [
        ("player 2 wins", "== state.to_move", "== 1"),
        ("of random games", "== state.to_move", "== after.to_move"),
        ("of random games", "after.playout()", "state.playout()"),
        ("of random games", "playout()", "playout(seed=1)"),
        ("but playouts was 3", "range(playouts)", "range(300)"),
    ],
    "bound": [
        ("the bound is inf", "return inf", "return 0"),
        ("raised ZeroDivisionError", "visits == 0", "parent_visits == 0"),
        ("the bound is", "log(parent_visits)", "log(parent_visits, 10)"),
        ("the bound is", "c * sqrt", "1.4 * sqrt"),
        ("the bound is", "sqrt(log(parent_visits) / visits)", "sqrt(log(parent_visits)) / visits"),
    ],
    "simulate": [
        ("moved into it", "winner == 3 - state.to_move", "winner == 1"),
        ("moved into it", "3 - state.to_move", "state.to_move"),
        ("raised ValueError", " or state.is_over", ""),
        ("has the highest bound", "visits))", "visits, c=0))"),
        ("has the highest bound", "table[state.key][1]", "table[state.key][0] + 1"),
        (
            "Your search",
            "simulate(child, table)",
            "simulate(child, {}); entry = table.setdefault(child.key, [0, 0]); entry[1] += 1",
        ),
    ],
    "has_four": [
        ("who has four", "(1, 6, 7, 8)", "(1, 7, 8)"),
        ("who has no four", ">> 2 * shift", ">> shift"),
        ("who has four", "    return False", "        return False"),
        ("is a `return` missing?", "return False", "pass"),
    ],
    "landing_cells": [
        ("sets bit", " & Connect4.board_mask", ""),
        ("bit", "state.x_bits | state.o_bits", "state.x_bits"),
        ("bit", "7 * column", "6 * column"),
        ("lacks bit", "+ bottom_row", "+ 1"),
    ],
    "result": [
        ("so the result is", "else -1", "else 1"),
        ("so the result is", "-result(", "result("),
        ("so the result is 0", "0 if state.won_by is None else -1", "-1"),
        ("so the result is", "best = -1", "best = 0"),
        ("look in the table", "state.key not in table", "True"),
        ("left only", "move), table)", "move), {})"),
    ],
    "ordered": [
        ("before", ", reverse=True", ""),
        ("to player 2", "state.to_move", "1"),
        ("before", "state.after(move)", "state"),
        ("each of the moves", "reverse=True)", "reverse=True)[:3]"),
    ],
    "table_search": [
        (
            "the shallower searches",
            "(state.key, depth)",
            "state.key",
            "[state.key, depth]",
            "[state.key]",
        ),
        (
            "returned",
            "value if value > alpha else low, value if value < beta else high",
            "value, value",
        ),
        ("look in the table", "table.get((state.key, depth), (-inf, inf))", "-inf, inf"),
        ("left only", "table[state.key, depth] =", "entry ="),
        ("prunes", *_NO_CUT),
        ("the wrong bound", "return high", "return low"),
        ("the wrong bound", "return low", "return high"),
    ],
    "deepen": [
        ("which had proved", "break", "pass"),
        ("which had proved", "abs(value)", "value"),
        ("stopped after depth 2", "max_depth + 1", "max_depth"),
        ("depth 1 was due", "range(1, ", "range("),
        ("found 3 best", "moves = [best", "_ = [best"),
        ("once", " if move != best", ""),
    ],
    "in_time": [
        ("stop a little earlier", "0.9 * seconds", "seconds"),
        (
            "not only between",
            "depth, watchful)",
            "depth, evaluate)\n            watchful(state, 1)",
        ),
        ("never called the now()", "now()", "perf_counter()"),
        ("had time to finish", "move = best_move(state, depth, watchful)", _TRUSTS_UNFINISHED),
        ("depth", "42 - state.ply + 1", "10**9"),
        ("used only", "42 - state.ply + 1", "3"),
        ("when no search had time", "state.legal_moves()[0]", "3"),
        ("when no search had time", "state.legal_moves()[0]", "None"),
        ("raised TimeoutError", "except TimeoutError", "except ValueError"),
        ("does not call the evaluate", "return evaluate(state, player)", "return 0"),
    ],
    "share": [
        ("loses if", "clock / (my_moves_left + 2)", "clock"),
        ("loses if", "my_moves_left + 2", "my_moves_left"),
        ("loses if", "(my_moves_left + 2)", "2"),
        ("every move needs", "(my_moves_left + 2)", "(my_moves_left + 2) * (state.ply > 1)"),
        ("unused", "clock / (my_moves_left + 2)", "clock / 100"),
        ("loses if", "clock / (my_moves_left + 2)", "1"),
    ],
    "Parrot": [
        ("the last opponent", "self.player = player", "self.player, self.seen = player, {}"),
        ("the last opponent", "!= self.player", "== self.player"),
        ("the last opponent", "state.to_move != self.player", "True"),
        (
            "the last opponent",
            "self.seen[state.key] = move",
            "self.seen.setdefault(state.key, move)",
        ),
        ("the last opponent", "self.seen[state.key]", "self.seen[state.after(move).key]"),
        ("not a legal move", "state.legal_moves()[0]", "3"),
    ],
    "bot": [
        ("wins at once", "state.to_move, watchful", "3 - state.to_move, watchful"),
        ("was safe", "42 - state.ply + 1", "2"),
        ("played", "moves = [best", "_ = [best"),
        ("raised ColumnFullError", "list(state.legal_moves())", "list(range(7))"),
    ],
    "encode": [
        ("swaps the planes", "== state.to_move", "== 1", "3 - state.to_move", "2"),
        ("upside down", "[::-1]", ""),
        ("left and right", "[::-1]", "[::-1, ::-1]"),
        ("has the shape (2, 6, 7)", "axis=2", "axis=0"),
        ("has 1 at [0, 0, 1], where 0 belongs", "== 3 - state.to_move", "!= state.to_move"),
        ("differ in length", "np.stack(", "(", "], axis=2", ", []]"),
    ],
    "outcomes": [
        ("went on to draw", "winner is None", "False"),
        ("gives 0 for states[0]", "winner is None", "len(states) == 43"),
        ("went on to", "state.to_move == winner", "winner == 1"),
        ("went on to lose", "else -1", "else 0"),
        ("one for each state but the last", "in states[:-1]", "in states"),
        ("not all that it returned are numbers", "else -1", "else None"),
    ],
    "favourite": [
        ("not a legal move", "in state.legal_moves()", "in range(7)"),
        ("whose prior is", " > ", " < "),
        ("must return a move", "return best", "return priors[best]"),
        (
            "has a prior of 0",
            "return best",
            "return np.argmax(priors * np.isin(range(7), state.legal_moves()))",
        ),
    ],
}
