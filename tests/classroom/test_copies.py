"""Submissions that are the same but for names, comments and layout are found, and no others."""

import pytest
from class_helpers import STORE
from linkstone._classroom.copies import find_copies, shape_of
from linkstone._submissions.submission import Submission

ORIGINAL = {
    "bot.py": """
import math
import numpy as np
from scoring import evaluate
DEPTH = 4
class Searcher:
    def __init__(self):
        self.table = np.zeros(7)
    def search(self, state, depth):
        if depth == 0:
            return evaluate(state, player=1)
        return max([-self.search(state.after(m), depth - 1) for m in state.legal_moves()])
def bot(state):
    global DEPTH
    try:
        return max(state.legal_moves(), key=lambda m: Searcher().search(state.after(m), DEPTH))
    except ValueError as error:
        return math.floor(0.5), error
""",
    "scoring.py": "def evaluate(state, player):\n    return state.ply + player\n",
}
DISGUISED = {
    "a.py": "def h(pos, key):\n\t'Mine.'\n\treturn (pos.ply + key)\n",
    "z.py": '''
"""All my own work."""
import math as maths
import numpy
from a import h

N = 0x4  # Deep enough.
class Engine:
  """Searches."""
  def __init__(me): me.memo = numpy.zeros(7)
  def go(self, board, d):
    if (d == 0):
      return h(board, key=1)
    return max([
      -self.go(board.after(col), d - 1)
      for col in board.legal_moves()
    ])
def agent(s):
  global N
  try: return max(s.legal_moves(), key=lambda c: Engine().go(s.after(c), N))
  except ValueError as e: return maths.floor(.5), e
''',
    "__init__.py": "",
    "README.md": "Mine",
}


def copies(**submissions):
    shapes = {}
    for name, files in submissions.items():
        stored = {path: STORE.add([text.encode()]) for path, text in files.items()}
        shapes[name] = shape_of(Submission(stored))
    return find_copies(shapes)


def test_a_disguise_is_seen_through():
    groups = copies(a=ORIGINAL, other={"bot.py": "x = 1"}, b=DISGUISED, c=ORIGINAL)
    assert groups == [["a", "b", "c"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 4", "= 5"),
        ("= 4", "= '4'"),
        ("return max([", "return min(["),
        ("depth - 1", "depth + 1"),
        ("depth - 1", "state - 1"),
        ("math.floor", "math.ceil"),
        ("np.zeros", "np.ones"),
        ("state.ply", "state.to_move"),
        ("key=", "default="),
        ("ValueError", "KeyError"),
        ("import numpy", "import cupy"),
        ("self.search(", "self.table("),
    ],
)
def test_a_change_of_meaning_is_no_copy(old, new):
    changed = {name: text.replace(old, new) for name, text in ORIGINAL.items()}
    assert copies(a=ORIGINAL, b=changed) == []


def test_those_with_no_code_have_copied_nothing():
    assert copies(a={}, b={}, c={"bot.py": "# To do"}, d={"bot.py": ""}) == []


def test_broken_deep_and_foreign_code_is_compared_too():
    for name, text in [("a.py", "def f(:"), ("a.py", "1" + "+1" * 1500), ("A.java", "int x;")]:
        groups = copies(a={name: text}, b={name: text + "\n\n"}, c={name: "y" + text})
        assert groups == [["a", "b"]]
