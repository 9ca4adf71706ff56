"""What revision 2 adds to the endgame, and the training that learns it and best replies."""

import pickle

import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import InputError, Rules, replay
from criblab.strategies import Champion, best_reply, rebuild_tables, rebuilding
from criblab.strategies.champion.equity import equity_after
from criblab.strategies.champion.residuals import cards
from criblab.strategies.champion.residuals.tables import (
    RESIDUALS_FILE,
    ResidualLookups,
    shipped_residual_lookups,
)
from criblab.strategies.champion.residuals.throws import POSITION_NETWORK, REACH, describe_positions
from criblab.strategies.champion.tables import Stakes, shipped_lookups
from criblab.strategies.champion.throwing import ThrowSearch
from criblab.strategies.champion.training import policy_iteration
from criblab.strategies.champion.training.sampling import BATCH_SIZE, play_deals
from criblab.strategies.expert.throwing import ANY_THROW

BASE = shipped_lookups(Stakes())


def between(nearest, farthest, deals=BATCH_SIZE):
    return np.random.default_rng(5).integers(nearest, farthest + 1, (2, deals))


def pones_wins(players, needs):
    deals = play_deals(players, needs, seed=7)
    return np.concatenate([(1 + equity_after(deal, BASE.equity)) / 2 for deal in deals])


def assert_beats(one, other, needs):
    edges = (pones_wins([one, other], needs) - pones_wins([other, one], needs)) / 2
    assert edges.mean() > 4 * edges.std() / len(edges) ** 0.5


def equities(lookups, needs):
    rng, n = np.random.default_rng(3), needs.shape[1]
    hands = np.sort(rng.random((n, 52)).argsort(1)[:, :6]).astype(np.int16).T
    scores, allowed = (121 - needs).astype(np.int16), np.full(n, ANY_THROW)
    search = ThrowSearch(hands, rng.random(n) < 0.5, scores, allowed, Rules())
    return search.equities(lookups.throw_values)


def assert_within_their_sizes(features, architecture):
    numbers = features[..., architecture.dense :]
    assert np.isfinite(features).all()
    assert ((numbers >= 0) & (numbers < list(architecture.sizes.values()))).all()


def test_the_features_of_every_position_fit_their_embeddings():
    positions = describe_positions(BASE.throwing.early, BASE.throwing.late)
    assert_within_their_sizes(positions.features, POSITION_NETWORK)


def test_the_features_of_cards_fit_their_embeddings(monkeypatch):
    seen, value_cards = [], cards.value_cards

    def noting(*arguments):
        some, choices = value_cards(*arguments)
        seen.append(choices.features)
        return some, choices

    monkeypatch.setattr(cards, "value_cards", noting)
    pones_wins([Champion(), Champion()], between(1, 2 * REACH))
    features = np.concatenate(seen)
    assert len(features) > 1000
    assert_within_their_sizes(features, cards.NETWORK)


@pytest.mark.parametrize(
    ("nearest", "farthest", "changed"), [(1, 12, False), (13, REACH, True), (REACH + 1, 121, False)]
)
def test_throws_have_residuals_from_the_corner_to_their_reach(nearest, farthest, changed):
    needs = between(nearest, farthest, 300)
    added = equities(shipped_residual_lookups(Stakes()), needs) != equities(BASE, needs)
    assert (added.any(1) == changed).all()


def test_they_end_where_a_loss_could_be_a_skunk():
    stakes, needs = Stakes((1, 2, 4), 31, 61), between(13, 40, 300)
    new, old = (
        equities(lookups(stakes), needs) for lookups in (shipped_residual_lookups, shipped_lookups)
    )
    assert np.array_equal((new != old).any(1), needs.max(0) <= 30)


def test_untrained_residuals_add_nothing():
    untrained, needs = (
        ResidualLookups(BASE, policy_iteration.untrained(BASE, 1)),
        between(1, 30, 300),
    )
    assert np.array_equal(equities(untrained, needs), equities(BASE, needs))


@pytest.mark.parametrize(("revision", "thrown"), [(1, "5D 5H"), (2, "2C 5D")])
def test_it_no_longer_overrates_a_hand_that_nearly_counts_out(revision, thrown):
    players = [f"champion(revision={revision})"] * 2
    [game] = replay(players, 0, seed=1, hands="5H 5D 6C 7S KD 2C", start="109*-108")
    assert game["deals"][0]["discards"][0] == thrown.split()


@pytest.mark.slow
def test_it_beats_revision_1_just_outside_the_corner():
    assert_beats(Champion(), Champion(revision=1), between(8, 22, 4 * BATCH_SIZE))


@pytest.mark.slow
def test_a_stopped_rebuild_goes_on_to_the_same_file(criblab, here, monkeypatch):
    rebuild, rounds = policy_iteration.rebuild, []
    monkeypatch.setattr(policy_iteration, "ROUND", 1)
    monkeypatch.setattr(rebuilding.policy_iteration, "rebuild", lambda *given: rebuild(*given, 2))

    def stopping(stage, done, total):
        rounds.append(done)
        if rounds == [0, 1]:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rebuild_tables("stopped", only="residuals", progress=stopping)
    [file] = rebuild_tables("stopped", only="residuals", progress=stopping).layers
    assert rounds == [0, 1, 1, 2]
    assert list((here / "stopped").glob("[!.]*")) == [here / file]
    ran = criblab("rebuild", "--out", "whole", "--only", "residuals")
    assert "residuals.npz: not the same as" in ran.out
    assert file.read_bytes() == (here / "whole/residuals.npz").read_bytes()
    with np.load(file) as new, np.load(RESIDUALS_FILE) as shipped:
        assert [new[name].shape for name in new] == [shipped[name].shape for name in new]


def test_only_a_layer_can_be_made_alone(here):
    with pytest.raises(InputError, match="residuals and multiplayer, not 'corner'"):
        rebuild_tables("new", only="corner")
    assert not list(here.iterdir())


@pytest.mark.slow
def test_a_best_reply_learns_its_opponents_weakness():
    opponent, needs = Champion(revision=1), between(8, 22, 8 * BATCH_SIZE)
    before, after = (best_reply(opponent, rounds) for rounds in (0, 4))
    gains = pones_wins([after, opponent], needs) - pones_wins([before, opponent], needs)
    gains -= pones_wins([opponent, after], needs) - pones_wins([opponent, before], needs)
    assert gains.mean() > 4 * gains.std() / len(gains) ** 0.5


@pytest.mark.slow
def test_a_reply_to_champion_starts_as_champion_and_plays_like_any_player():
    reply = best_reply("champion", rounds=0)
    result = match(reply, "champion", games=2000, seed=1)
    assert result.win_rate[0].value == 0.5
    # Only its weights are sent to workers, and not what it has worked out from them.
    assert len(pickle.dumps(reply)) < sum(weights.nbytes for weights in reply.residuals) + 2000


@pytest.mark.parametrize("rounds", [-1, 1001, 2.5, "many"])
def test_the_rounds_of_a_best_reply_are_checked(rounds):
    with pytest.raises(InputError, match="The number of rounds"):
        best_reply("champion", rounds)
