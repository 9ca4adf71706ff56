"""PettingZoo's environment: a learner in every seat."""

import copy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ..engine.observations import SCORES, records_of
from ..engine.turns import Turn
from ..kernels.gather import pick_hand, place_of
from ..kernels.pegging import ILLEGAL
from .gym import spaces_of
from .tables import Tables


class CribbageAECEnv(AECEnv):
    """Self-play for two to four seats, as the rules have it: `player_0` and on, clockwise.

    It has the options of `CribbageVectorEnv`, but for `opponent`. The seats cut for the first deal.
    """

    metadata = {"name": "cribbage_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        super().__init__()
        self._tables = tables = Tables(1, None, **options)
        self.render_mode, self.columns = render_mode, tables.encoder.columns
        self.possible_agents = [f"player_{seat}" for seat in range(tables.rules.players)]
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in self.possible_agents:
            seen, self.action_spaces[agent] = spaces_of(tables)
            mask = spaces.Box(0, 1, (tables.encoder.actions,), np.int8)
            self.observation_spaces[agent] = spaces.Dict(observation=seen, action_mask=mask)

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        tables, self.agents = self._tables, self.possible_agents.copy()
        tables.seed(seed)
        tables.deal_in(np.arange(1))
        self._players = dict(zip(self.agents, tables.batch.seating[:, 0].tolist(), strict=True))
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.agent_selection = self.agents[0]
        self._play_on()

    def step(self, action: Any) -> None:
        (tables := self._tables).check_begun()
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        tables.act(np.ravel(action))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._play_on()
        for agent, player in self._players.items():
            self.rewards[agent] = float(tables.rewards[player % tables.rules.sides, 0])
        tables.rewards[:] = 0
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, bool(tables.over[0]))

    def _play_on(self) -> None:
        tables = self._tables
        tables.play_on(np.arange(1))
        [self._seen], [self._mask] = tables.observe()
        if tables.turn and not tables.over[0]:
            seat = list(self._players.values()).index(tables.turn.players.item())
            self.agent_selection = self.possible_agents[seat]
        game, deal = int(tables.batch.games[0]), int(tables.deals[0])
        self.infos = {agent: {"game": game, "deal": deal} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """What an agent knows. Out of turn, it has no legal action."""
        (tables := self._tables).check_begun()
        player = self._players[agent]
        to_move = agent == self.agent_selection and not self.terminations.get(agent, True)
        if tables.over[0] or not tables.turn:
            # The final scores are recorded clockwise from player 0.
            record, seats = tables.records.copy(), list(self._players.values())
            scores = record[0, SCORES:][: tables.rules.sides]
            scores[:] = np.roll(scores, seats.index(0) - seats.index(player))
            [seen], _ = tables.encoder(record)
        elif to_move:
            seen = self._seen.copy()
        else:
            [seen], _ = tables.encoder(records_of(_out_of_turn(tables.turn, player)))
        return {"observation": seen, "action_mask": (self._mask & to_move).astype(np.int8)}

    def render(self) -> Any:
        return self._tables.describe() if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._tables.close()


def _out_of_turn(turn: Turn, player: int) -> Turn:
    """The same moment as another player sees it: with its own cards, none of which it may play."""
    deal, position = copy.copy(turn.deal), place_of(turn.deal.players, player)
    if turn.decision == "play":
        deal.in_hand = pick_hand(deal.held, position)
        deal.offers = np.full_like(deal.offers, ILLEGAL)
    return Turn(deal, position, turn.thrower)
