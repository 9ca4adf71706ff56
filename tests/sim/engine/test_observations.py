import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import (
    PRESETS,
    InputError,
    PluginError,
    Policy,
    mean_hand,
    observation_columns,
    peg_points,
    replay,
    training_data,
)
from criblab.sim.kernels.cribs import mean_cribs


def one_hot(values, size, slots):
    rows = np.zeros((slots, size))
    for slot, value in enumerate(values):
        if value is not None:
            rows[slot, value] = 1
    return rows.ravel()


class Spy:
    """Plays at random, and writes out each observation as the manual describes it."""

    def __init__(self):
        self.seen = {}

    def note(self, view, hand, legal, action, **columns):
        rules, slots = view.rules, view.rules.dealt
        view.memory["made"] = view.memory.get("made", -1) + 1
        self.seen[view.game, view.memory["made"]] = legal, action, columns | {
            "dealer": one_hot([view.dealer], rules.players, 1),
            "own_crib": [view.own_crib],
            "scores": [score / rules.target for score in view.scores],
            "hand_ranks": one_hot([card and card.rank - 1 for card in hand], 13, slots),
            "hand_suits": one_hot([card and card.index % 4 for card in hand], 4, slots),
            "unseen": [view.unseen(rank) / 4 for rank in range(1, 14)],
        }  # fmt: skip

    def discard(self, view):
        throw = view.rng.choice(view.throws)
        keeps = [[card for card in view.hand if card not in one] for one in view.throws]
        pairs = zip(keeps, view.throws, strict=True)
        self.note(
            view,
            view.hand,
            list(range(len(keeps))),
            action := view.throws.index(throw),
            throwing=[1],
            cards_left=[1] * view.rules.players,
            mean_hand=[mean_hand(kept, one, rules=view.rules) for kept, one in pairs],
            mean_crib=mean_cribs(np.array([[c.index] for c in view.hand], np.int16), view.rules)[0],
        )
        view.memory["kept"] = keeps[action]
        return throw

    def play(self, view):
        card, kept, players = view.rng.choice(view.legal), view.memory["kept"], view.rules.players
        self.note(
            view,
            [one if one in view.hand else None for one in kept],
            [kept.index(one) for one in view.legal],
            kept.index(card),
            pegging=[1],
            discards=[one.rank / 13 for one in view.discards],
            starter_rank=[view.starter.rank / 13],
            starter_suit=one_hot([view.starter.index % 4], 4, 1),
            count=[view.count / 31],
            pile=one_hot([one.rank - 1 for one in view.pile[::-1][:3]], 13, 3),
            pile_size=[len(view.pile) / (4 * players)],
            cards_left=[left / 4 for left in view.cards_left],
            plays=[one.rank / 13 for _, one in view.plays[::-1]],
            played_by=[(seat + 1) / players for seat, _ in view.plays[::-1]],
            points=[peg_points(view.pile, one) if one in view.legal else 0 for one in kept],
        )
        return card


@pytest.mark.parametrize("rules", ["short", "pub", "three", "partners"])
def test_every_column_is_what_a_plain_view_shows(rules):
    spy, columns = Spy(), observation_columns(rules)
    players = [spy] + ["greedy"] * (PRESETS[rules].players - 1)
    batches = list(training_data(players, 5, games_per_batch=2, seed=1, rules=rules))
    assert [sorted(set(batch.game)) for batch in batches] == [[0, 1], [2, 3], [4]]
    for batch in batches:
        for game in set(batch.game):
            for made, row in enumerate(np.flatnonzero((batch.game == game) & (batch.player == 0))):
                legal, action, groups = spy.seen.pop((game, made))
                wanted = np.zeros(batch.observations.shape[1])
                for name, values in groups.items():
                    wanted[columns[name]][: len(values)] = values
                np.testing.assert_allclose(batch.observations[row], wanted, rtol=1e-6)
                assert (batch.masks[row].nonzero()[0].tolist(), batch.actions[row]) == (
                    legal,
                    action,
                )
    assert not spy.seen


def test_the_outcomes_are_those_of_the_replays():
    options = {"seed": 1, "rules": "three", "duplicate": False}
    players = ["schell", "greedy", "random"]
    [batch], records = training_data(players, 6, **options), replay(players, range(6), **options)
    for row, (game, number) in enumerate(zip(batch.game, batch.deal, strict=True)):
        record = records[game]
        seat = record["seating"].index(batch.player[row])
        board = np.roll([record["start"], *(deal["scores"] for deal in record["deals"])], -seat, 1)
        got = [batch.scores_at_deal[row], batch.scores_after_deal[row], batch.final_scores[row]]
        assert np.array_equal(got, board[[number, number + 1, -1]])
        assert batch.won[row] == (record["winner"] == seat)


def test_without_features_the_other_columns_are_the_same():
    [full], [bare] = (training_data(["schell"] * 2, 3, seed=1, features=f) for f in (True, False))
    assert np.array_equal(bare.observations, full.observations[:, :-34])


def by_features(observations, masks):
    columns = observation_columns()
    worths = observations[:, columns["mean_hand"]].copy()
    worths[:, :4] += observations[:, columns["points"]]
    return np.where(masks, worths, -1).argmax(axis=1)


@pytest.mark.slow
def test_a_policy_plays_in_a_study_from_python_or_from_a_file(plugin, criblab):
    highest = Policy(lambda _, masks: 3 - masks[:, ::-1].argmax(axis=1), throws="schell")
    one, two = (match(highest, "random", games=2000, seed=1, workers=n) for n in (1, 2))
    assert one.win_rate == two.win_rate and one.win_rate[0].low > 0.8
    source = "from criblab.sim import Policy\n"
    file = plugin(source + "player = Policy(lambda _, masks: masks.argmax(1), throws='schell')")
    for spec in file, f"{file}:player":
        assert criblab("match", spec, "random", "-n", 200, "--seed", 1, "--workers", 1).status == 0


def test_a_policy_that_is_asked_keeps_among_the_choices_left():
    policy = Policy(by_features)

    def discard(view):
        throw = view.ask(policy, among=view.throws[-2:])
        assert throw in view.throws[-2:]
        return throw

    assert replay([(discard, "schell"), "schell"], 0, seed=1, rules="short")


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda _, masks: np.full(len(masks), 14), r"action 14, where the legal ones are \[0, 1"),
        (lambda _, masks: masks * 1.0, r"float64 shaped \(1, 15\)"),
    ],
)
def test_a_policys_bad_answer_stops_the_run(function, cause):
    with pytest.raises(PluginError, match=cause):
        replay([Policy(function), "schell"], 0, seed=1)


def test_bad_arguments_are_refused_at_once():
    with pytest.raises(InputError, match="function of observations"):
        Policy("schell")
    with pytest.raises(InputError, match="games_per_batch"):
        training_data(["schell"] * 2, 5, games_per_batch=0)
