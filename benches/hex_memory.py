"""The peak memory of a process in which `ExpertBot` plays both sides of 11×11 Hex at 1 s a move."""

from __future__ import annotations

import resource
import statistics
import sys

from harness import print_table
from linkstone import ExpertBot, HexState


def main() -> None:
    bot, state, simulations = ExpertBot(1.0, seed=0), HexState(11).after("i2"), []
    while not state.is_over:
        search = bot.search(state)
        if abs(search.value) < 1:
            simulations.append(search.nodes)
        state = state.after(search.move)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print_table(
        ["peak memory", "median simulations a move"],
        [[f"{megabytes:.0f} MB", f"{statistics.median(simulations):,.0f}"]],
    )


if __name__ == "__main__":
    main()
