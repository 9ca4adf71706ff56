from functools import partial

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from criblab.sim import PRESETS, InputError, Policy, replay
from criblab.sim.envs import CribbageAECEnv


@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize(
    "options",
    [{}, {"rules": "three", "reward": "points"}, {"rules": "partners", "throws": "schell"}],
)
def test_pettingzoos_own_tests_pass(options):
    api_test(CribbageAECEnv(**options), num_cycles=200)
    seed_test(partial(CribbageAECEnv, **options), num_cycles=20)


@pytest.mark.parametrize("rules", ["short", "three", "four", "partners"])
def test_the_seats_play_the_games_of_a_match(rules):
    env, sides = CribbageAECEnv(rules=rules), PRESETS[rules].sides
    players = [Policy(lambda _, masks: masks.argmax(axis=1))] * env.max_num_agents
    options = {"seed": 2, "rules": rules, "duplicate": False, "first_deal": "cut"}
    for record in replay(players, range(2), **options):
        env.reset(seed=None if record["game"] else 2)
        movers, final = [], record["deals"][-1]["scores"]
        for agent in env.agent_iter():
            seen, reward, ended, _, _ = env.last()
            seat, row = env.possible_agents.index(agent), seen["observation"]
            if ended:
                assert reward == (1 if seat % sides == record["winner"] else -1)
                scores = row[env.columns["scores"]] * PRESETS[rules].target
                assert scores == pytest.approx(np.roll(final, -seat))
            movers += [seat] * int(row[env.columns["pegging"]].item())
            env.step(None if ended else seen["action_mask"].argmax())
        assert movers == [seat for deal in record["deals"] for seat, _ in deal["plays"]]


def test_a_seat_sees_only_its_own_cards_in_turn_and_out_of_it():
    def seen_by(agent, dealers):
        """The dealer keeps its last four cards, and plays from the lowest up."""
        env = CribbageAECEnv(start="0-0*", hands=["2C 3D 4H 9S TC KD", dealers], starter="QH")
        env.reset(seed=1)
        seen = []
        for _ in range(6):
            seen.append(env.observe(agent))
            assert seen[-1]["action_mask"].any() == (env.agent_selection == agent)
            env.step(env.last()[0]["action_mask"].argmax())
        return [one["observation"] for one in seen]

    one, other = "AC AD 3C 5D 8H 8S", "2D 2H 3C 5D JS KS"
    assert np.array_equal(seen_by("player_0", one), seen_by("player_0", other))
    assert (np.array(seen_by("player_1", one)) != seen_by("player_1", other)).any(axis=1).all()


def test_an_illegal_action_is_an_error():
    (env := CribbageAECEnv()).reset(seed=1)
    with pytest.raises(InputError, match="15 is not legal"):
        env.step(15)


def test_whatever_needs_a_game_asks_for_a_reset_first():
    env = CribbageAECEnv(render_mode="ansi")
    for call in env.render, partial(env.step, 0), partial(env.observe, "player_0"):
        with pytest.raises(InputError, match=r"Call reset\(\)"):
            call()
