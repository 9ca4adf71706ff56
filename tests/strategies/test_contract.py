"""What every strategy must do, built-in or example."""

from pathlib import Path

import pytest
import referee

from criblab.reports import match
from criblab.sim import PRESETS, Rules, list_strategies, replay

EXAMPLES = Path(__file__).parents[2] / "examples"
PLUGINS = ["careful.py", "careful_batch.py", "never_pair_the_lead.py"]
every_strategy = pytest.mark.parametrize(
    "strategy",
    [
        *list_strategies(),
        "champion(game_points='acc')",
        *(str(EXAMPLES / name) for name in PLUGINS),
    ],
    ids=lambda s: Path(s).name,
)
ODD_RULES = Rules(
    leads="dealer", shows_first="dealer", flush="none", heels=0, target=181, head_start=9
)


@pytest.mark.slow
@every_strategy
@pytest.mark.parametrize("rules", [*PRESETS.values(), ODD_RULES], ids=lambda rules: str(rules)[:13])
def test_plays_legally_and_alike_alone_or_in_a_batch(strategy, rules):
    players = [strategy, "random", strategy, "random"][: rules.players]
    together = replay(players, range(12), seed=5, rules=rules)
    for record in together:
        referee.rescore(record, rules)
    assert replay(players, 7, seed=5, rules=rules) == together[7:8]


@pytest.mark.slow
@every_strategy
@pytest.mark.parametrize("preset", ["pub", "three", "partners"])
def test_plays_sensibly(strategy, preset):
    sides = PRESETS[preset].sides
    result = match(strategy, *["random"] * (sides - 1), games=120, seed=1, rules=preset, workers=1)
    assert strategy == "random" or result.win_rate[0].low > 0.55


@pytest.mark.slow
@every_strategy
def test_keeps_to_the_choices_that_it_is_handed(strategy):
    class Narrow:
        def discard(self, view):
            throw = view.ask(strategy, among=view.hand[1:4])
            assert set(throw) < set(view.hand[1:4])
            return throw

        def play(self, view):
            among = view.legal[1:] or view.legal
            card = view.ask(strategy, among=among)
            assert card in among
            return card

    assert len(replay([Narrow, "random"], range(3), seed=1)) == 3


def test_each_named_strategy_says_what_it_is():
    listed = list_strategies()
    assert {"random", "greedy", "schell", "folk", "expert", "champion"} <= listed.keys()
    assert all(about.endswith(".") and "failed" not in about for about in listed.values())


def test_the_two_forms_of_the_example_make_the_same_choices():
    plain, batch = (
        replay([str(EXAMPLES / name), "folk"], range(40), seed=1) for name in PLUGINS[:2]
    )
    assert [record["deals"] for record in plain] == [record["deals"] for record in batch]


def test_never_pairing_the_lead():
    def paired(strategy):
        for record in replay([strategy, "folk"], range(60), seed=1):
            for deal in record["deals"]:
                if len(deal["plays"]) > 1 and record["seating"][deal["dealer"]] == 0:
                    yield deal["plays"][0][1][0] == deal["plays"][1][1][0]

    assert any(paired("schell"))
    assert not any(paired(str(EXAMPLES / PLUGINS[2])))
