"""Gymnasium's environments: one learner against other players."""

from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..game.errors import InputError, unknown
from ..game.rule_files import load_rules
from ..kernels.gather import any_of
from .tables import Tables

Info = dict[str, Any]


class _LegalSampling(spaces.Space):
    """`sample()` draws among the legal actions, and `sample(mask)` takes our boolean masks.

    An illegal action is an error here, and Gymnasium's checker samples without a mask.
    """

    legal: np.ndarray | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if probability is not None or (mask is None and self.legal is None):
            return super().sample(mask, probability)
        allowed = np.asarray(self.legal if mask is None else mask, bool)
        rows = allowed.reshape(-1, allowed.shape[-1])
        # Where none is allowed, Gymnasium's convention is the first.
        actions = any_of(rows, self.np_random.random(len(rows))) % rows.shape[1]
        return actions.astype(np.int64).reshape(allowed.shape[:-1])[()]


class Actions(_LegalSampling, spaces.Discrete):
    pass


class ActionsByRow(_LegalSampling, spaces.MultiDiscrete):
    pass


def spaces_of(tables: Tables) -> tuple[spaces.Box, Actions]:
    highest = tables.encoder.highest
    return spaces.Box(np.zeros_like(highest), highest), Actions(tables.encoder.actions)


class CribbageVectorEnv(VectorEnv):
    """Many games at once: `gymnasium.make_vec("criblab.sim.envs:Cribbage-v0", num_envs=4096)`.

    docs/reference/environments.md explains the options, the observation and the actions.
    """

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Any = "schell",
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        modes, mode = [one.value for one in AutoresetMode], autoreset_mode
        if not isinstance(mode, AutoresetMode) and mode not in modes:
            raise unknown("autoreset mode", str(mode), modes)
        places = load_rules(options.get("rules", "standard")).players - 1
        others = opponent if isinstance(opponent, list) else [opponent] * places
        if len(others) != places:
            raise InputError(f"These rules need {places} other player(s), not {len(others)}.")
        self._mode = AutoresetMode(mode)
        self._tables = tables = Tables(num_envs, others, **options)
        self.num_envs, self.columns = tables.count, tables.encoder.columns
        self.metadata = {"autoreset_mode": self._mode}
        self.single_observation_space, self.single_action_space = spaces_of(tables)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = self._actions = ActionsByRow([tables.encoder.actions] * self.num_envs)
        self._every, self._ended = np.arange(self.num_envs), np.zeros(self.num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        """Begin new games in every row, or in those of `options["reset_mask"]`."""
        rows = self._every
        if (mask := (options or {}).get("reset_mask")) is not None:
            if np.shape(mask) != (self.num_envs,) or seed is not None:
                raise InputError("A reset_mask has a boolean for each row, and takes no seed.")
            self._tables.check_begun()
            rows = np.flatnonzero(mask)
        self._tables.seed(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._tables.deal_in(rows)
        self._tables.play_on(rows)
        self._ended[rows] = False
        return self._observe()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        tables, before = self._tables, self._ended
        if self._mode == AutoresetMode.DISABLED and before.any():
            raise InputError(f"The game in row {before.argmax()} has ended: call reset() first.")
        tables.act(actions)
        tables.deal_in(np.flatnonzero(before))
        tables.play_on(self._every)
        # A new game can be over before the learner has a decision. It then lasts for one step.
        ended, rewards = tables.over & ~before, np.where(before, np.float32(0), tables.rewards[0])
        tables.rewards *= before
        self._ended = ended.copy()
        observations, info = self._observe()
        if self._mode == AutoresetMode.SAME_STEP and ended.any():
            final = np.full(self.num_envs, None)
            for row in np.flatnonzero(ended):
                final[row] = observations[row].copy()
            last = {name: ended if name[0] == "_" else values for name, values in info.items()}
            observations, info = self.reset(options={"reset_mask": ended})
            info |= {"final_obs": final, "_final_obs": ended, "final_info": last}
            info["_final_info"] = ended
        return observations, rewards, ended, np.zeros_like(ended), info

    def _observe(self) -> tuple[np.ndarray, Info]:
        tables = self._tables
        observations, masks = tables.observe()
        self._actions.legal = masks.copy()
        games, deals = tables.batch.games.astype(np.int64), tables.deals.copy()
        info = {"action_mask": masks, "game": games, "deal": deals}
        return observations, info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}

    def close_extras(self, **_: Any) -> None:
        self._tables.close()


class CribbageEnv(Env):
    """One game at a time: `gymnasium.make("criblab.sim.envs:Cribbage-v0")`.

    It has the options of `CribbageVectorEnv`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, opponent: Any = "schell", *, render_mode: str | None = None, **options: Any
    ) -> None:
        self._games = games = CribbageVectorEnv(1, opponent, autoreset_mode="Disabled", **options)
        self.observation_space, self._actions = spaces_of(games._tables)
        self.action_space, self.columns = self._actions, games.columns
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.ndarray, Info]:
        [observation], info = self._games.reset(seed=seed)
        super().reset(seed=None if seed is None else int(seed))
        return observation, self._only_row(info)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, Info]:
        [observation], [reward], [ended], _, info = self._games.step(np.ravel(action))
        return observation, float(reward), bool(ended), False, self._only_row(info)

    def action_masks(self) -> np.ndarray:
        """The legal actions, under the name that sb3-contrib looks for."""
        self._games._tables.check_begun()
        return np.array(self._actions.legal)

    def _only_row(self, info: Info) -> Info:
        self._actions.legal = (mask := info["action_mask"][0]).copy()
        return {"action_mask": mask, "game": info["game"].item(), "deal": info["deal"].item()}

    def render(self) -> Any:
        return self._games._tables.describe() if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._games.close()
