import polars as pl
import pytest

from criblab.reports import match, open_run, resume
from criblab.sim import PRESETS, Player, Series
from criblab.sim.engine.records import record_games
from criblab.sim.plugins.setups import make_setup

SHARED = ["hand", "is_dealer", "own_crib", "dealer", "scores", "scores_at_deal"]
FIELDS = {
    "discard": [*SHARED, "throws"],
    "play": [*SHARED, "starter", "discards", "count", "pile", "cards_left", "legal"],
}


def as_text(value):
    if isinstance(value, tuple | list):
        return [as_text(one) for one in value]
    return value if isinstance(value, int) else str(value)


class Spy:
    """Plays at random, and keeps all that it saw. A game that is played again adds nothing."""

    def __init__(self):
        self.seen = {}

    def note(self, view, decision, choice, **more):
        row = {name: as_text(getattr(view, name)) for name in FIELDS[decision]}
        view.memory["deal"] = deal = view.memory.get("deal", -1) + (decision == "discard")
        row |= {"game": view.game % 2**48, "deal": deal, "decision": decision, **more}
        key = view.game, deal, view.dealer, len(view.hand)
        self.seen[key] = row | {"leg": view.game >> 48, "choice": as_text(choice)}

    def discard(self, view):
        self.note(view, "discard", throw := view.rng.choice(view.throws))
        return throw

    def play(self, view):
        plays, seats = [str(card) for _, card in view.plays], [seat for seat, _ in view.plays]
        card = view.rng.choice(view.legal)
        self.note(view, "play", [card], plays=plays, played_by=seats, turn=len(plays))
        return card


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "changes", "options"),
    [
        *((preset, {}, {}) for preset in PRESETS),
        ("standard", {"leads": "dealer", "head_start": 3}, {"series": Series(best_of=3)}),
        ("three", {"muggins": True}, {"series": Series(first_to=2), "first_deal": "cut"}),
        ("standard", {}, {"start": "119*-118"}),
    ],
)
def test_the_rows_are_what_a_spy_saw_and_end_as_the_replays_do(preset, changes, options, here):
    rules = PRESETS[preset].replace(**changes)
    spies = [Spy() for _ in range(rules.players)]
    rate = 0.2 * rules.muggins
    players = [Player(spy, name=f"spy {k}", overlook=rate) for k, spy in enumerate(spies)]
    options |= {"seed": 1, "rules": rules}
    result = match(*players, games=16, keep="decisions", out="run", workers=1, **options)
    rows = result.rows("decisions").collect().to_dicts()
    setup = make_setup(players, **options)
    for spy in spies:
        spy.seen.clear()  # It has also seen the deals that try out a plugin before a run.
    records = record_games(setup, 0, result.run.parts["match"].played)
    assert len(rows) == sum(len(spy.seen) for spy in spies)
    for row in rows:
        key = row["game"] + (row.get("leg", 0) << 48), row["deal"], row["dealer"], len(row["hand"])
        seen = spies[int(row["player"][-1])].seen[key]
        assert {name: row.get(name, 0) for name in seen} == seen
        others = {*FIELDS["discard"], *FIELDS["play"]} - seen.keys()
        assert all(row[name] is None for name in others)

    rows = iter(rows)
    for record in records:
        for deal in record["deals"]:
            seats = [(deal["dealer"] + k) % rules.players for k in range(rules.players)]
            choices = [(seat, deal["discards"][seat]) for seat in seats]
            for seat, choice in choices + [(seat, [card]) for seat, card in deal["plays"]]:
                row, sides = next(rows), [(seat + k) % rules.sides for k in range(rules.sides)]
                assert (row["player"], row["choice"]) == (record["players"][seat], choice)
                assert row["scores_after_deal"] == [deal["scores"][k] for k in sides]
                assert row["final_scores"] == [record["deals"][-1]["scores"][k] for k in sides]
                assert row["won"] == (record["winner"] == sides[0])
    assert next(rows, None) is None


def test_games_that_are_won_before_any_card_is_played(here):
    fixed = {"start": "120*-120", "starter": "JD", "seed": 1, "keep": "decisions", "out": "run"}
    rows = match("greedy", "random", games=2, **fixed).rows("decisions").collect()
    assert rows["decision"].to_list() == ["discard"] * 4
    assert rows["won"].to_list() == rows["is_dealer"].to_list()


@pytest.mark.slow
def test_every_form_of_player_is_kept_whole_by_workers_and_on_resuming(plugin, criblab):
    worth = plugin("base = 'greedy'\ndef card_worth(view, card):\n    return card.rank", "worth.py")
    plain = plugin("def play(view):\n    return view.legal[0]", "plain.py")
    players, options = (worth, f"greedy+{plain}"), {"seed": 1, "keep": "decisions,games"}
    whole = match(*players, games=600, out="whole", workers=1, **options)
    line = "--seed", 1, "--keep", "decisions", "--workers", 1, "--out", "run"
    assert criblab("match", *players, "-n", 10, *line).status == 0
    resume("run", 600, workers=2)
    rows = open_run("run").rows("decisions").collect()
    assert rows.equals(whole.rows("decisions").collect())
    throws = rows.filter(pl.col("decision") == "discard").height
    assert throws == 2 * whole.rows("games").collect()["deals"].sum()
