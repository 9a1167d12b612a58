"""Batches, environments, Kaggle agents and self-play beside their peers, on one thread.

Every step makes observations and masks. The rows of docs/benchmarks.md have their moves given.

- pgx does one compiled call a step, which also restarts finished games. It draws one random number
  a game, and restarts from a stored state, where its own examples do more work.
- `aec_env` and `connect_four_v3` run the same loop of `agent_iter`, `last` and `step`.
- The Kaggle agents choose a random open column. `match` plays 100 games a call, ratings included.
- `SelfPlay` has its defaults and a network that returns two fixed arrays, and its time includes the
  training arrays. open_spiel's Python `MCTSBot` runs PUCT with the same simulations and with noise,
  once with its usual random rollout, and once with an evaluator that does no work either.
"""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from harness import print_table, rates
from linkstone import Connect4, HexState, State, match
from linkstone.rl import Batch, SelfPlay, aec_env, vector_env
from open_spiel.python.algorithms import mcts

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from peers import connect_four_v3, kaggle_environments

Job = Callable[[], float]

GAMES = 1024
STEPS = 120
SIMULATIONS = 100
LARGE_BATCH = 32_768
BOARDS = [
    ("7×6", Connect4(), "connect_four", "connect_four"),
    ("11×11 Hex", HexState(11), "hex", "hex(board_size=11)"),
]


def batch_jobs(
    start: State, size: int = GAMES, steps: int = STEPS, threads: int = 1
) -> tuple[Job, Job]:
    """Random play, and a replay of moves that were drawn beforehand."""
    batch, drawn = Batch(start, size, seed=0, threads=threads), []
    for _ in range(steps):
        drawn.append(batch.random_moves())
        batch.step(drawn[-1])

    def random_play() -> int:
        for _ in range(steps):
            _arrays = batch.step(batch.random_moves())
        return size * steps

    def replay() -> int:
        batch.reset()
        for moves in drawn:
            _arrays = batch.step(moves)
        return size * steps

    return random_play, replay


def pgx_jobs(name: str) -> tuple[Job, Job]:
    """The same two jobs, each step one compiled call that also restarts finished games."""
    import jax
    import pgx

    env, key = pgx.make(name), jax.random.key(0)
    first = jax.vmap(env.init)(jax.random.split(key, GAMES))

    @jax.jit
    def step(state: Any, moves: Any) -> Any:
        # Quicker than pgx's own auto_reset, which splits keys and makes a new start every time.
        state = jax.vmap(env.step)(state, moves)
        done = state.terminated
        restarted = lambda new, old: jax.vmap(jax.numpy.where)(done, new, old)  # noqa: E731
        return jax.tree.map(restarted, first, state), state.rewards, done

    @jax.jit
    def random_step(state: Any, key: Any) -> Any:
        # One random number a game, which is quicker than the `categorical` of pgx's examples.
        key, draw = jax.random.split(key)
        counts = state.legal_action_mask.cumsum(axis=1, dtype="int16")
        nth = jax.random.randint(draw, (GAMES, 1), 0, counts[:, -1:])
        moves = (counts <= nth).sum(axis=1)
        return step(state, moves), moves, key

    drawn: list[Any] = []

    def random_play() -> int:
        state, running = first, key
        drawn.clear()
        for _ in range(STEPS):
            (state, *_), moves, running = random_step(state, running)
            drawn.append(moves)
        jax.block_until_ready(state)
        return GAMES * STEPS

    def replay() -> int:
        state = first
        for moves in drawn:
            state, *_ = step(state, moves)
        jax.block_until_ready(state)
        return GAMES * STEPS

    random_play(), replay()  # Compiles them.
    return random_play, replay


def aec_games(env: Any) -> int:
    for _ in range(5):
        env.reset()
        for _agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            legal = observation["action_mask"].nonzero()[0].tolist()
            env.step(None if terminated or truncated else random.choice(legal))
    return 5


def trivial_agent(obs: Any, config: Any) -> int:
    return random.choice([column for column in range(config.columns) if obs.board[column] == 0])


def our_match() -> int:
    return len(match(Connect4(), [trivial_agent, trivial_agent], games=100).records)


def kaggle_match() -> int:
    return len(kaggle_environments().evaluate("connectx", [trivial_agent] * 2, num_episodes=5))


def self_play_job(start: State) -> Job:
    size = 256
    answer = np.ones((size, start.num_moves), np.float32), np.zeros(size, np.float32)
    games = SelfPlay(start, lambda observations: answer, size, SIMULATIONS, seed=0)

    def job() -> int:
        before = games.simulations_run
        games.play(16)
        return games.simulations_run - before

    return job


class ConstantEvaluator(mcts.Evaluator):  # type: ignore[misc]
    def evaluate(self, state: Any) -> list[float]:
        return [0.0, 0.0]

    def prior(self, state: Any) -> list[tuple[int, float]]:
        actions = state.legal_actions()
        share = 1 / len(actions)
        return [(action, share) for action in actions]


def open_spiel_job(name: str, evaluator: Any) -> Job:
    """Plays on, ten moves at a time, with the search of open_spiel's AlphaZero."""
    game = pyspiel.load_game(name)
    puct = mcts.SearchNode.puct_value
    settings = {"solve": False, "child_selection_fn": puct, "dirichlet_noise": (0.25, 1.0)}
    bot = mcts.MCTSBot(game, 1.5, SIMULATIONS, evaluator, **settings)
    state = game.new_initial_state()

    def job() -> int:
        nonlocal state
        for _ in range(10):
            state.apply_action(bot.step(state))
            if state.is_terminal():
                state = game.new_initial_state()
        return 10 * SIMULATIONS

    return job


def compare(work: str, peer: str, ours: Job, theirs: Job) -> list[str]:
    own, other = rates(ours, theirs)
    return [work, f"{own:,.0f}", peer, f"{other:,.0f}", f"{own / other:,.1f}×"]


def vector_job() -> Job:
    envs = vector_env(Connect4(), "random", GAMES)
    envs.reset(seed=0)
    return lambda: len(envs.step(envs.action_masks().argmax(axis=1))[0])


def rows() -> Iterator[list[str]]:
    for board, start, _, _ in BOARDS:
        work = f"`Batch` of {LARGE_BATCH:,} on two threads, {board}, moves given, steps"
        two, one = (batch_jobs(start, LARGE_BATCH, 30, threads)[1] for threads in (2, 1))
        yield compare(work, "one thread", two, one)
    # XLA starts a thread for each core that it may use.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for board, start, name, _ in BOARDS:
        jobs = zip(["random moves", "moves given"], batch_jobs(start), pgx_jobs(name), strict=True)
        for moves, ours, theirs in jobs:
            yield compare(f"`Batch` of {GAMES:,}, {board}, {moves}, steps", "pgx", ours, theirs)
    ours, theirs = (partial(aec_games, env) for env in (aec_env(Connect4()), connect_four_v3()))
    yield compare("`aec_env`, random games", "`connect_four_v3`", ours, theirs)
    our_match(), kaggle_match()  # Imports what they need.
    yield compare("`match` of two Kaggle agents, games", "`evaluate`", our_match, kaggle_match)
    for board, start, _, name in BOARDS:
        evaluators = {"one rollout": mcts.RandomRolloutEvaluator(), "constant": ConstantEvaluator()}
        peers = [open_spiel_job(name, evaluator) for evaluator in evaluators.values()]
        own, *others = rates(self_play_job(start), *peers)
        for kind, other in zip(evaluators, others, strict=True):
            figures = [
                f"{own:,.0f}",
                f"open_spiel, {kind}",
                f"{other:,.0f}",
                f"{own / other:,.1f}×",
            ]
            yield [f"`SelfPlay`, {board}, simulations", *figures]
    work = f'`vector_env` of {GAMES:,} against `"random"`, 7×6, steps'
    yield [work, f"{rates(vector_job())[0]:,.0f}", "", "", ""]


if __name__ == "__main__":
    print_table(["work", "a second", "peer", "a second", "ratio"], rows())
