"""Train sb3-contrib's MaskablePPO to peg, and measure it. It needs `pip install sb3-contrib`."""

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from criblab.reports import match
from criblab.sim import Policy


class ForSB3(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, which resets a game as it ends."""

    def __init__(self, num_envs, **options):
        name = "criblab.sim.envs:Cribbage-v0"
        self.envs = envs = gymnasium.make_vec(name, num_envs, autoreset_mode="SameStep", **options)
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self):
        observations, self.info = self.envs.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, ended, _, self.info = self.envs.step(self.actions)
        infos = [{} for _ in ended]
        for row in np.flatnonzero(ended):
            infos[row]["terminal_observation"] = self.info["final_obs"][row]
        return observations, rewards, ended, infos

    def env_method(self, name, *_, **__):
        assert name == "action_masks"
        return self.info["action_mask"]

    def get_attr(self, name, indices=None):
        return [None] * self.num_envs

    def set_attr(self, name, value, indices=None):
        raise NotImplementedError

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.envs.close()


if __name__ == "__main__":
    envs = ForSB3(1024, opponent="schell", throws="schell", reward="pegging", choices_only=True)
    settings = {"n_steps": 16, "batch_size": 1024, "n_epochs": 3, "learning_rate": 2e-3}
    model = MaskablePPO("MlpPolicy", envs, gamma=0.7, seed=1, **settings).learn(1_000_000)

    def choose(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    print(match(Policy(choose, throws="schell"), "schell", games=20_000, seed=1, workers=1))
