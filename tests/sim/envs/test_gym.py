import subprocess
import sys
from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from criblab.sim import (
    PRESETS,
    BatchStrategy,
    InputError,
    Player,
    PluginError,
    Policy,
    replay,
    training_data,
)

NAME = "criblab.sim.envs:Cribbage-v0"


def last_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def play(envs, choose, games, seed=1):
    """Each of the first games' steps: the observation, the mask, and the reward that followed."""
    seen, ended, steps = defaultdict(list), set(), 0
    observations, info = envs.reset(seed=seed)
    while not ended >= set(range(games)):
        assert observations in envs.observation_space
        before = observations, info["action_mask"], info["game"].tolist()
        actions = choose(observations, info, {game: len(seen[game]) for game in before[2]})
        observations, rewards, over, cut_short, info = envs.step(actions)
        for row, game in enumerate(before[2]):
            if game in ended:
                assert rewards[row] == 0
                continue
            seen[game].append((before[0][row], before[1][row], rewards[row]))
            ended |= {game} if over[row] else set()
        assert not cut_short.any() and (steps := steps + 1) < 2000
    return [seen[game] for game in range(games)]


def by_policy(observations, info, _):
    return last_legal(observations, info["action_mask"])


def own_scores(record):
    scores, seat = record["deals"][-1]["scores"], record["seating"].index(0)
    return np.roll(scores, -seat).tolist()


class Counting:
    """Plays by how many decisions it has made in the game, so one asked twice would show."""

    def discard(self, view):
        return view.throws[self.count(view) % len(view.throws)]

    def play(self, view):
        return view.legal[self.count(view) % len(view.legal)]

    def count(self, view):
        view.memory["made"] = view.memory.get("made", 0) + 1
        return view.memory["made"]


class CountingInBatches(BatchStrategy):
    base = "greedy"

    def play(self, view):
        view.memory["made"] = view.memory.get("made", np.zeros(len(view), int)) + 1
        return np.where(view.memory["made"] % 3, view.legal.argmax(1), view.points.argmax(1))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    ("opponent", "options"),
    [
        ("random", {}),
        (Counting(), {"rules": "short"}),
        (CountingInBatches(), {"rules": "short", "first_deal": "cut"}),
        ("greedy", {"rules": "three", "start": "80-85*-90", "first_deal": "rotate"}),
        ("random", {"rules": "partners", "start": "80*-85", "first_deal": "fixed"}),
        (Player("greedy", overlook=0.3), {"rules": PRESETS["short"].replace(muggins=True)}),
        ("greedy", {"start": "100-99*", "hands": "5H 5D 6C 7S 9C KD", "first_deal": "fixed"}),
    ],
)
def test_a_built_ins_choices_give_its_own_games(opponent, options, mode):
    envs = gymnasium.make_vec(NAME, 7, opponent=opponent, autoreset_mode=mode, **options)
    rules = PRESETS.get(options.get("rules", "standard")) or options["rules"]
    players = ["schell"] + [opponent] * (rules.players - 1)
    [data] = training_data(players, 50, seed=1, **options)
    own = [np.flatnonzero((data.game == game) & (data.player == 0)) for game in range(50)]

    def as_schell(observations, info, made):
        games = info["game"].tolist()
        return [data.actions[own[g][made[g]]] if made[g] < len(own[g]) else 0 for g in games]

    records = replay(players, range(16), seed=1, duplicate=False, **options)
    for steps, rows, record in zip(play(envs, as_schell, 16), own, records, strict=False):
        observations, masks, rewards = map(np.array, zip(*steps, strict=True))
        assert np.array_equal(observations, data.observations[rows])
        assert np.array_equal(masks, data.masks[rows])
        assert data.final_scores[rows[0]].tolist() == own_scores(record)
        assert rewards.sum() == rewards[-1] == (1 if own_scores(record)[0] == rules.target else -1)


@pytest.mark.parametrize("half", [{}, {"throws": "schell"}, {"pegging": "greedy"}])
@pytest.mark.parametrize("choices_only", [False, True])
def test_a_policy_plays_as_it_did_in_the_environment(half, choices_only):
    shown = set()

    def policy(observations, masks):
        assert (masks.sum(axis=1) > 1).all()
        shown.update(map(bytes, observations))
        return last_legal(observations, masks)

    envs = gymnasium.make_vec(NAME, 8, reward="points", choices_only=choices_only, **half)
    assert envs.single_action_space.n == (4 if "throws" in half else 15)
    records = replay([Policy(policy, **half), "schell"], range(8), seed=1, duplicate=False)
    with_choice = set()
    for steps, record in zip(play(envs, by_policy, 8), records, strict=True):
        mine, theirs = own_scores(record)
        assert sum(reward for _, _, reward in steps) == mine - theirs
        with_choice |= {bytes(seen) for seen, mask, _ in steps if mask.sum() > 1}
        forced = any(mask.sum() == 1 for _, mask, _ in steps)
        assert forced == (not choices_only and "pegging" not in half)
    assert shown >= with_choice


def test_an_opponent_that_is_being_trained_plays_as_it_now_is():
    pick = {"now": last_legal}
    opponent = Policy(lambda observations, masks: pick["now"](observations, masks))
    envs = gymnasium.make_vec(NAME, 8, opponent=opponent)

    def leads():
        envs.reset(seed=1)
        return envs.step(np.zeros(8, int))[0][:, envs.columns["count"]].sum()

    high, pick["now"] = leads(), lambda _, masks: masks.argmax(axis=1)
    assert leads() < high


def test_game_points_and_pegging_as_rewards():
    learner = Policy(last_legal)
    records = replay([learner, "schell"], range(30), seed=1, duplicate=False)
    envs = gymnasium.make_vec(NAME, 30, reward="game_points", scale="1/2/4")
    totals = [sum(reward for _, _, reward in steps) for steps in play(envs, by_policy, 30)]
    margins = [mine - theirs for mine, theirs in map(own_scores, records)]
    assert totals == [np.sign(m) * (1 + (abs(m) > 30) + 2 * (abs(m) > 60)) for m in margins]
    assert -2 in totals

    games = play(gymnasium.make_vec(NAME, 30, reward="pegging"), by_policy, 30)
    for steps, record in zip(games, records, strict=True):
        seat, pegged = record["seating"].index(0), record["deals"][0]["pegged"]
        wanted = [0]  # after the throw, and after each of one's own cards
        for by, points in ((by, points) for by, what, points in pegged if what == "pegging"):
            wanted += [0] * (by == seat)
            wanted[-1] += points if by == seat else -points
        assert [reward for _, _, reward in steps[:5]] == wanted


def test_changing_the_hidden_cards_changes_no_observation():
    def observed(theirs, starter):
        env = gymnasium.make(
            NAME, start="0-0*", hands=["2C 3D 4H 9S TC KD", theirs], starter=starter
        )
        throw, _ = env.reset(seed=1)
        return throw, env.step(14)[0]

    throw, lead = observed("5C 5D 5H 6S 7C 8D", "QH")
    assert np.array_equal(lead, observed("AC AD 6H JS QC KS", "QH")[1])
    other_throw, other_lead = observed("AC AD 6H JS QC KS", "8H")
    assert np.array_equal(throw, other_throw) and not np.array_equal(lead, other_lead)


def test_a_starting_point_in_the_play_shows_only_what_was_played():
    point = {"start": "50-60*", "kept": "2C 3D 4H 9S", "thrown": "TC KD", "starter": "QH"}
    envs = gymnasium.make_vec(NAME, 200, played="4H 8D", **point)
    observations, info = envs.reset(seed=1)
    assert (observations == observations[0]).all()
    assert observations[0, envs.columns["count"]] == pytest.approx(12 / 31)
    assert info["action_mask"][0].nonzero()[0].tolist() == [0, 1, 3]
    assert len(np.unique(envs.step(np.zeros(200, int))[0], axis=0)) > 1  # Their cards do differ.


def test_a_throw_that_is_partly_fixed_is_masked():
    envs = gymnasium.make_vec(NAME, 20, start="0-0*", hands="2C 3D 4H 9S TC KD", kept="2C 3D 4H")
    assert (envs.reset(seed=1)[1]["action_mask"] == (np.arange(15) >= 12)).all()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_game_that_ends_before_any_decision_still_counts(mode):
    options = {"start": "120-120*", "starter": "JD", "throws": "schell", "autoreset_mode": mode}
    games = play(gymnasium.make_vec(NAME, 3, **options), by_policy, 9)
    assert [[reward for _, _, reward in steps] for steps in games] == [[-1]] * 9


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_it_resets_as_gymnasiums_own_vector_environment_does(mode):
    ours = gymnasium.make_vec(NAME, 1, rules="short", autoreset_mode=mode)
    theirs = gymnasium.make_vec(NAME, 1, "sync", {"autoreset_mode": mode}, rules="short")
    (_, info), _ = ours.reset(seed=3), theirs.reset(seed=3)
    for _ in range(100):
        actions = info["action_mask"].argmax(axis=1)
        (*got, info), (*wanted, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, got, wanted))
        assert data_equivalence(info, their_info, exact=True)
        if mode == AutoresetMode.DISABLED and got[2].any():
            with pytest.raises(InputError, match="row 0 has ended"):
                ours.step(actions)
            info, _ = (envs.reset(options={"reset_mask": got[2]})[1] for envs in (ours, theirs))
    assert info["game"][0] >= 2


def test_a_wrapper_counts_whole_games_of_sampled_actions():
    envs = RecordEpisodeStatistics(gymnasium.make_vec(NAME, 16, rules="short"))
    envs.reset(seed=1)
    envs.action_space.seed(1)
    for _ in range(60):
        envs.step(envs.action_space.sample())
    assert len(envs.return_queue) > 16 and set(envs.return_queue) <= {1, -1}


def test_a_seed_repeats_and_a_reset_without_one_goes_on():
    envs = gymnasium.make_vec(NAME, 4)
    first, following, again = (envs.reset(seed=seed) for seed in (5, None, 5))
    assert np.array_equal(first[0], again[0]) and following[1]["game"].tolist() == [4, 5, 6, 7]
    assert not np.array_equal(first[0], envs.reset(seed=6)[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [{}, {"throws": "schell"}, {"rules": "four", "features": False}]
)
def test_gymnasiums_checker_passes(options):
    check_env(gymnasium.make(NAME, **options).unwrapped)


def test_a_single_game_is_played_by_its_masks_and_then_ends():
    env = gymnasium.make(NAME, rules="short", render_mode="ansi")
    (_, info), ended = env.reset(seed=1), False
    assert env.render().startswith("hand ")
    while not ended:
        assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])
        seen, reward, ended, _, info = env.step(env.action_space.sample(info["action_mask"]))
    assert (seen[env.unwrapped.columns["scores"]][0] == 1) == (reward == 1)
    assert env.render().startswith("game over")
    with pytest.raises(InputError, match="reset"):
        env.step(0)


def test_whatever_needs_a_game_asks_for_a_reset_first():
    env, envs = gymnasium.make(NAME, render_mode="ansi").unwrapped, gymnasium.make_vec(NAME, 2)
    for call in env.render, env.action_masks, lambda: envs.reset(options={"reset_mask": [1, 0]}):
        with pytest.raises(InputError, match=r"Call reset\(\)"):
            call()


def test_a_misspelt_autoreset_mode_is_given_its_spelling():
    with pytest.raises(InputError, match="SameStep"):
        gymnasium.make_vec(NAME, 2, autoreset_mode="same_step")


def test_an_illegal_action_names_its_row_and_changes_nothing():
    envs, twin = (gymnasium.make_vec(NAME, 3) for _ in range(2))
    with pytest.raises(InputError, match=r"Call reset\(\)"):
        envs.step([0, 0, 0])
    for one in envs, twin:
        one.reset(seed=1)
        one.step([0, 0, 0])
    for action in 4, -1, 256:
        with pytest.raises(InputError, match=rf"{action} is not legal in row 2, .* \[0, 1, 2, 3\]"):
            envs.step([1, 1, action])
    for actions in [0, 0], [0.0, 0.0, 0.0]:
        with pytest.raises(InputError, match="3 whole number"):
            envs.step(actions)
    assert np.array_equal(envs.step([0, 0, 0])[0], twin.step([0, 0, 0])[0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reward": "skunks"}, "win, game_points, points or pegging"),
        ({"scale": "acc"}, "game_points"),
        ({"throws": "schell", "pegging": "schell"}, "nothing to decide"),
        ({"opponent": ["schell", "schell"]}, "1 other player"),
        ({"opponent": "shell"}, "Did you mean 'schell'"),
        ({"throw": "schell"}, "Did you mean 'throws'"),
        ({"num_envs": 0}, "from 1 to"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        gymnasium.make_vec(NAME, **options)


def test_an_opponents_fault_names_it():
    envs = gymnasium.make_vec(NAME, 4, opponent=Player(("schell", lambda view: None), name="bad"))
    envs.reset(seed=1)
    with pytest.raises(PluginError, match=r"bad: play\(\) returned None"):
        envs.step(np.zeros(4, int))
    with pytest.raises(InputError, match="reset"):
        envs.step(np.zeros(4, int))


@pytest.mark.slow
def test_the_rest_of_criblab_needs_neither_library():
    code = """if True:
        import sys
        sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
        from criblab.sim import Policy, training_data
        next(training_data([Policy(lambda _, masks: masks.argmax(1)), "schell"], 2))
        import criblab.sim.envs
    """
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'criblab[learn]'" in ran.stderr.splitlines()[-1]


def test_sampled_actions_are_legal_and_equally_likely():
    space = gymnasium.make_vec("criblab.sim.envs:Cribbage-v0", num_envs=3000).action_space
    space.seed(1)
    masks = np.zeros((3000, 15), bool)
    masks[1:, [2, 3, 14]] = True
    counts = np.bincount(space.sample(masks), minlength=15)
    assert counts.nonzero()[0].tolist() == [0, 2, 3, 14]
    assert counts[0] == 1  # the row with no legal action
    assert counts[[2, 3, 14]] == pytest.approx([1000] * 3, abs=80)
