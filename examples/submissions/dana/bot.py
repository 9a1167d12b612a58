"""A submission of several files: a search, with a heuristic of its own."""

from centre import evaluate
from linkstone import AlphaBetaBot

bot = AlphaBetaBot(depth=3, evaluate=evaluate)
