"""Any of our games as a PettingZoo environment."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np
import numpy.typing as npt
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.env_logger import EnvLogger

from .._errors import GameOverError, InputError, InvalidMoveError
from .._native import BaseState, as_int, observe, require_own_rules
from .._protocol import State
from ._rendering import METADATA, Frame, checked_mode, render

Observation = dict[str, npt.NDArray[np.int8]]


class AecEnv(AECEnv[str, Observation, Any]):
    """What `aec_env` returns. `player_0` is player 1."""

    _swap_plane: bool | None = False  # For a pickle that has none.

    def __init__(
        self, start: State, render_mode: str | None = None, *, swap_plane: bool | None = None
    ) -> None:
        self._start = require_own_rules(start, "an environment").copy()
        if start.is_over:
            raise GameOverError("the game is over in start, so there is nothing to play")
        self.metadata = {**METADATA, "name": "linkstone_v0", "is_parallelizable": False}
        self.render_mode = checked_mode(render_mode)
        self.possible_agents = [f"player_{index}" for index in range(start.num_players)]
        self._players = {agent: number for number, agent in enumerate(self.possible_agents, 1)}
        self._swap_plane = swap_plane
        shape = observe(self._start, 1, swap_plane)[0].shape
        self.state_space = spaces.Box(0, 1, shape, np.int8)
        self.action_spaces = {agent: spaces.Discrete(start.num_moves) for agent in self._players}
        self.observation_spaces = {
            agent: _observation_space(start, shape) for agent in self._players
        }
        self._restart()

    @property
    def position(self) -> BaseState:
        """A copy of the game's state, to look at or to hand to a bot."""
        return self._state.copy()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """Return the space of an agent's observations, the same object each time."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Return the space of an agent's moves, the same object each time."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new game. Nothing in it is random, so `seed` has no effect."""
        self._restart()

    def _restart(self) -> None:
        self._state = self._start
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self._state.to_move - 1]
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        """Return the board with the agent's tokens in plane 0, and on its turn its moves."""
        if agent not in self._players:
            raise InputError(f"agent must be one of {', '.join(self._players)}, not {agent!r}")
        observation, mask = observe(self._state, self._players[agent], self._swap_plane)
        if agent != self.agent_selection:
            mask.fill(0)
        return {"observation": observation, "action_mask": mask}

    def state(self) -> npt.NDArray[np.int8]:
        """Return the board as `player_0` sees it, but with the edges of the player to move."""
        planes = observe(self._state, 1, self._swap_plane)[0]
        if self._swap_plane is None and planes.shape[2] > self._state.num_players:
            planes[..., -1] = self._state.to_move == 2
        return planes

    def step(self, action: SupportsIndex | None) -> None:
        """Make the selected agent's move, or once the game is over take its `None`.

        A move for which the board has no room ends the game, and costs the mover 1. One that does
        not exist raises `InvalidMoveError`.
        """
        agent = self.agent_selection
        if not self.agents:
            raise GameOverError("the game is over and every agent has left: call reset()")
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        move = as_int("action", action)
        try:
            self._state = state = self._state.after(move)
        except InvalidMoveError:
            if not 0 <= move < self._state.num_moves:
                raise
            self._forfeit(agent)
            return
        self.agent_selection = self.possible_agents[state.to_move - 1]
        if state.is_over:
            if state.won_by is not None:
                self.rewards = {other: 1 if other == agent else -1 for other in self.agents}
            self._end()
        if self.render_mode == "human":
            self.render()

    def _forfeit(self, agent: str) -> None:
        """End the game as PettingZoo's `TerminateIllegalWrapper` does."""
        EnvLogger.warn_on_illegal_move()
        self.rewards[agent] = -1
        self.truncations = dict.fromkeys(self.agents, True)
        self._end()
        self._deads_step_first()

    def _end(self) -> None:
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()

    def render(self) -> Frame:
        """Return the board as text or pixels, or print it, as `render_mode` says."""
        return render(self._state, self.render_mode)

    def close(self) -> None:
        """Do nothing: the environment holds no window and no process."""


def _observation_space(start: State, shape: tuple[int, ...]) -> Any:
    board = spaces.Box(0, 1, shape, np.int8)
    mask = spaces.Box(0, 1, (start.num_moves,), np.int8)
    return spaces.Dict({"observation": board, "action_mask": mask})
