"""How many cores a container has, and seeding that leaves no trace."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.needs_processes("for workers and a fresh Python")


@pytest.mark.parametrize(
    ("files", "quotas"),
    [
        ({}, []),
        ({"cpu.max": "max 100000\n"}, []),
        ({"cpu.max": "250000 100000\n", "a/b/cpu.max": "50000 100000\n"}, [1, 2]),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, []),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, [4]),
    ],
)
def test_a_containers_quota_is_read(files, quotas, tmp_path):
    from linkstone._system.processes import _quotas

    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/a/b\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert _quotas(tmp_path) == quotas


def test_a_block_is_seeded_whenever_numpy_comes_and_leaves_no_trace():
    script = """
import random, sys
from linkstone._system.seeding import seeded_generators
before = random.getstate(), sys.meta_path.copy()
with seeded_generators(0):
    random.random()
assert (random.getstate(), sys.meta_path) == before and "numpy" not in sys.modules
with seeded_generators(0):
    import numpy.random as drawn
    first = drawn.random()
drawn.seed(5)
with seeded_generators(0):
    assert drawn.random() == first == drawn.RandomState(0).random()
assert drawn.random() == drawn.RandomState(5).random()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
