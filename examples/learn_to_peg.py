"""Learn to peg from nothing, by policy gradient in numpy, with schell's throws.

python learn_to_peg.py                  # trains, and writes pegging.npz beside this file
criblab compare learn_to_peg.py schell  # plays what it has learnt
"""

from functools import cache
from pathlib import Path

import numpy as np

from criblab.sim import Policy, observation_columns

WEIGHTS = Path(__file__).with_name("pegging.npz")
COLUMNS = observation_columns()
TABLE = np.r_[*(COLUMNS[name] for name in ("own_crib", "unseen", "pile", "cards_left"))]
VALUES = np.arange(1, 14, dtype=np.float32).clip(max=10)
GAMES, STEPS, HIDDEN = 2048, 8, 48


def inputs(observations):
    """For each card, its rank, the count that it makes and its points; and the state of play."""
    ranks = observations[:, COLUMNS["hand_ranks"]].reshape(-1, 6, 13)[:, :4]
    count = np.rint(31 * observations[:, COLUMNS["count"]] + ranks @ VALUES).astype(int)
    made = np.eye(42, 32, dtype=np.float32)[count]
    cards = np.concatenate([ranks, made, observations[:, COLUMNS["points"], None]], axis=2)
    return cards.reshape(-1, 46), np.hstack([observations[:, TABLE], ranks.sum(axis=1)])


def forward(weights, cards, state, masks):
    """One hidden layer, the same for each of the four cards, gives the card's logit."""
    hidden = (cards @ weights["cards"]).reshape(-1, 4, HIDDEN) + (state @ weights["state"])[:, None]
    hidden = np.maximum(hidden, 0).reshape(-1, HIDDEN)
    return hidden, np.where(masks, (hidden @ weights["logit"]).reshape(-1, 4), -np.inf)


def gradient(weights, cards, state, hidden, chances, actions, returns, counted):
    """REINFORCE, less a linear baseline that is fitted alongside."""
    advantages = (returns - state @ weights["baseline"]) * counted
    by_logit = ((np.eye(4, dtype=np.float32)[actions] - chances) * advantages[:, None]).ravel()
    by_hidden = np.outer(by_logit, weights["logit"]) * (hidden > 0)
    return {
        "cards": cards.T @ by_hidden,
        "state": state.T @ by_hidden.reshape(-1, 4, HIDDEN).sum(axis=1),
        "logit": by_logit @ hidden,
        "baseline": advantages @ state,
    }


def experience(envs, weights, rng):
    """Play on for ever, and every few steps yield the sum of their gradients."""
    observations, info = envs.reset(seed=1)
    while True:
        steps = []
        for _ in range(STEPS):
            seen, deal = inputs(observations), info["deal"]
            hidden, logits = forward(weights, *seen, info["action_mask"])
            chances = np.exp(logits - logits.max(axis=1, keepdims=True))
            actions = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
            observations, rewards, ended, _, info = envs.step(actions)
            made = *seen, hidden, chances / chances.sum(axis=1, keepdims=True), actions
            steps.append((made, rewards, ended | (info["deal"] != deal)))
        # A choice answers for the rest of its deal, and counts only if that deal has ended.
        returns, counted, found = np.float32(0), False, []
        for made, rewards, deal_ended in reversed(steps):
            returns, counted = rewards + returns * ~deal_ended, counted | deal_ended
            found.append(gradient(weights, *made, returns, counted))
        yield {name: sum(one[name] for one in found) for name in weights}


def train(updates=1000):
    import gymnasium

    options = {"opponent": "schell", "throws": "schell", "reward": "pegging", "choices_only": True}
    envs = gymnasium.make_vec("criblab.sim.envs:Cribbage-v0", num_envs=GAMES, **options)
    rng, state = np.random.default_rng(1), len(TABLE) + 13
    shapes = {"cards": (46, HIDDEN), "state": (state, HIDDEN), "logit": HIDDEN, "baseline": state}
    weights = {name: rng.standard_normal(shape, np.float32) / 10 for name, shape in shapes.items()}
    mean, square = dict.fromkeys(weights, 0), dict.fromkeys(weights, 0)
    for update, found in zip(range(1, updates + 1), experience(envs, weights, rng), strict=False):
        rate = 0.01 * (1 - update / updates) * (1 - 0.99**update) ** 0.5 / (1 - 0.9**update)
        for name, slope in found.items():  # Adam
            mean[name] = 0.9 * mean[name] + 0.1 * slope
            square[name] = 0.99 * square[name] + 0.01 * slope**2
            weights[name] += rate * mean[name] / (np.sqrt(square[name]) + 1e-8)
    np.savez(WEIGHTS, **weights)


@cache
def trained():
    with np.load(WEIGHTS) as weights:
        return dict(weights)


def best_card(observations, masks):
    return forward(trained(), *inputs(observations), masks)[1].argmax(axis=1)


player = Policy(best_card, throws="schell")

if __name__ == "__main__":
    train()
