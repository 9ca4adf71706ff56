"""The controls: their zero mean, their references, and that their tallies add up."""

from functools import partial

import numpy as np
import pytest

from criblab.reports import compare
from criblab.reports.stats.control_variates import BY_PLACE, BY_SIDE, fit
from criblab.reports.stats.estimates import mean
from criblab.reports.studies.experiment.tallies import CellTally
from criblab.reports.studies.shared.luck import board, reordering
from criblab.reports.studies.shared.luck.references import References, closest_references
from criblab.sim import BatchStrategy, Player, Rules, Series
from criblab.sim.engine.batches import Observer
from criblab.sim.plugins.players import enter
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.chunks import Chunk, play_chunk
from criblab.sim.storage.writing import tallies_json


def references(setup, reference=None):
    if reference not in (None, "self"):
        return References(reference)
    seats = (closest_references(one, [setup.rules], bool(reference)) for one in setup.players)
    return References(None, tuple(seats))


def tallied(setup, games, reference=None, first=0, **how):
    both = {"names": {BY_SIDE: False, BY_PLACE: True} | ({} if setup.series else {"cell": False})}
    tally = partial(CellTally, references=references(setup, reference), **both)
    played = play_chunk(Chunk(setup, first, setup.whole_groups(games), [tally], **how))
    assert not played.error, played.error
    return played.tallies


class Peeker(BatchStrategy):
    """Plays by the starter, the score, the game's number and what it remembers of earlier deals.

    A control that assumed otherwise would feel it.
    """

    def discard(self, view):
        deals = view.memory["deals"] = view.memory.get("deals", np.zeros(len(view), int)) + 1
        careless = (view.game % 2 == 1) | (view.scores[:, 0] > view.scores[:, 1]) | (deals % 3 == 0)
        return view.throws[np.where(careless, 0, view.mean_hand.argmax(axis=1))]

    def play(self, view):
        return np.where(view.starter // 4 > 6, view.points.argmax(1), view.legal.argmax(1))


ALONE = {"duplicate": False, "first_deal": "fixed"}  # A bias cannot cancel between the seats.
SHORT = Rules(target=41, double_skunk=0)
CASES = {
    "a named reference": ([Peeker, "greedy"], "schell", ALONE),
    "one that heeds the starter": ([Peeker, "greedy"], "expert", ALONE),
    "itself, on the board": ([Peeker, Peeker()], "self", ALONE),
    "partners": ([Peeker, "folk"], None, ALONE | {"rules": "partners", "start": "60-70*"}),
    "fixed cards": (
        ["expert", "folk"],
        None,
        ALONE | {"start": "10-12*", "hands": "5H 5D 5S JC", "starter": "5C"},
    ),
    "series": ([Peeker, "folk"], None, {"series": Series(best_of=3)}),
    "reordered": (["expert", "random"], None, {"first_deal": "cut"}),
    "reordered self-play": (["folk", "folk"], None, {"start": "10-0*"}),
    "replayed": ([Peeker, "folk"], "self", {}),
    "three": ([Peeker, "folk", "random"], "self", {"rules": SHORT.replace(players=3)}),
}


@pytest.mark.parametrize("case", CASES)
def test_every_control_averages_zero_whatever_the_players_do(case):
    players, reference, how = CASES[case]
    tallies = tallied(make_setup(players, **{"seed": 3, "rules": SHORT} | how), 12_000, reference)
    for moments in tallies[BY_SIDE], tallies[BY_PLACE]:
        results = ("groups", "games", "won", "lead", "series")
        controls = [name for name in moments.names if not name.startswith(results)]
        assert len(controls) >= 3
        for control in controls:
            value, _, high = mean(moments, control)
            assert abs(value) < 1.8 * (high - value), control  # 3.5 standard errors


def test_the_rehearsed_cut_sums_to_nothing_over_the_starters_that_could_have_come():
    """Exactly, for players whose pegging heeds the starter."""
    setup, sums = make_setup([Peeker, "expert"], seed=1, start="100-104*"), []

    class EveryStarter(Observer):
        def deal(self, deal):
            if deal.number:
                return
            luck = board.BoardLuck(setup, len(deal), references(setup, "self"))
            total, seen = 0, 0
            for card in range(52):
                other = deal.only(np.arange(len(deal)))
                other.starter = np.full(len(deal), card, np.int8)
                found = luck._luck_of(other) * ~(deal.hands == card).any(axis=(0, 1))
                total, seen = total + found, np.maximum(seen, abs(found))
            for name in "late_cut", "rehearsed_cut":
                k = board.CONTROLS.index(name)
                sums.append((abs(total[k]).max(), seen[k].max()))

    play_chunk(Chunk(setup, 0, 40, [EveryStarter]))
    assert len(sums) == 2
    assert all(total < 1e-12 and largest > 0.2 for total, largest in sums)


@pytest.mark.parametrize(
    ("players", "how"),
    [
        (["expert", "schell+random"], {}),
        (["folk", "greedy"], {"rules": Rules(shows_first="dealer", head_start=5, leads="dealer")}),
        ([Player("schell", overlook=0.2), "folk"], {"rules": Rules(muggins=True)}),
        (["schell", "folk", "schell"], {"rules": "three", "first_deal": "cut"}),
        (["schell", "folk", "random", "greedy"], {"rules": "four"}),
        (["schell", "folk", "random", "greedy"], {"rules": "partners", "start": "30-50*"}),
    ],
)
def test_the_deals_in_their_real_order_give_the_real_game(players, how, monkeypatch):
    """With no other orders to take off, the control is the result itself."""
    monkeypatch.setattr(reordering, "_other_orders", lambda deals: np.empty((0, deals), np.int8))
    monkeypatch.setattr(reordering, "deals_needed", lambda setup: 18)
    tallies = tallied(make_setup(players, seed=2, **how), 240)
    for name in BY_SIDE, BY_PLACE:
        assert fit(tallies[name], "won", adjusted=False).squares > 1
        sides, weights = make_setup(players, **how).rules.sides, tallies[name].weights
        gap = weights("order") - reordering.ORDERS * (sides * weights("won") - weights("games"))
        assert gap @ tallies[name].products @ gap == 0


@pytest.mark.parametrize("player", ["random", "greedy", "schell", "folk", "expert"])
def test_those_taken_to_ignore_the_score_do(player):
    def plays(start):
        seen = []

        class First(Observer):
            def deal(self, deal):
                seen.append((deal.plays, deal.points[1].sum(axis=0), deal.kept))

        play_chunk(Chunk(make_setup([player] * 2, seed=1, start=start), 0, 500, [First]))
        return seen[0]

    assert closest_references(*enter([player]), [Rules()], False) == ("blind", "blind")
    (far, pegged, kept), (near, _, kept_near) = plays("0-0*"), plays("90-112*")
    assert (kept == kept_near).all()
    assert (far == near)[:, pegged < 7].all()


@pytest.mark.parametrize("case", ["one that heeds the starter", "series", "reordered", "three"])
def test_tallies_do_not_depend_on_the_batch(case):
    players, reference, how = CASES[case]
    setup = make_setup(players, **{"seed": 1, "rules": SHORT} | how)
    whole, cut = (tallied(setup, 300, reference, batch=size) for size in (300, 114))
    assert tallies_json(whole) == tallies_json(cut)
    if not setup.series:
        assert (whole["cell_blocks"].sum(axis=1) == whole["cell"].products[0]).all()


WORTH = "def card_worth(view, card):\n    return {}\n"
PLAIN = "def play(view):\n    return view.legal[0]\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "seat", "if_trusted"),
    [
        ("base = 'expert'\n" + WORTH.format("card.rank != 5"), "blind blind", "blind blind"),
        ("base = 'folk'\n" + WORTH.format("view.scores[0] % card.rank"), "blind itself", None),
        ("base = 'folk'\n" + WORTH.format("view.game % card.rank"), "blind itself", None),
        ("base = 'folk'\n" + WORTH.format("hash(repr(card))"), "blind base", "blind replayed"),
        ("base = 'expert'\n" + PLAIN, "blind base", "blind replayed"),
        ("base = 'champion'\n" + PLAIN, "expert expert", "itself replayed"),
        (
            "def discard(view):\n    return view.hand[:2]\n" + PLAIN,
            "opponent opponent",
            "replayed replayed",
        ),
    ],
)
def test_the_closest_reference_that_is_safe_to_ask(plugin, source, seat, if_trusted):
    [player] = enter([plugin(source)])
    found = [" ".join(closest_references(player, [Rules()], one)) for one in (False, True)]
    assert found == [seat, if_trusted or seat]


def test_a_plugin_with_no_base_borrows_its_opponents_built_in():
    for opponent, lent in ("expert", "Expert"), (Peeker(), "Schell"):
        setup = make_setup([Peeker, opponent])
        assert type(references(setup).strategies(setup)[0].pegger).__name__ == lent


@pytest.mark.parametrize(
    ("rules", "released"),
    [
        ("standard", (0.4319591767, 0.3948077692, -3.4491081651, 0.4423524039)),
        ("partners", (0.5429060018, 0.4963809462, 1.8400904503, 0.5427129288)),
    ],
)
def test_with_schell_as_reference_the_figures_are_those_of_the_first_release(rules, released):
    how = {"games": 600, "min_games": 600, "seed": 1, "workers": 1, "reference": "schell"}
    result = compare("folk", "expert", rules=rules, **how)
    half = result.to_json()["split"]["pegging"]["win_rate"]["value"]
    found = *result.adjusted_win_rate[:2], result.points_per_game.value, half
    assert found == pytest.approx(released, abs=1e-9)
