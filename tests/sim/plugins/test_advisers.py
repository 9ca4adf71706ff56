"""`view.ask` answers ahead for a batch, and nobody can tell but by the clock."""

import pytest

from criblab.sim import PluginError, replay
from criblab.sim.plugins import advisers
from criblab.sim.plugins.worth import auditing

WORTH = """
def throw_worth(view, throw):
    return throw.mean_hand // 2

def card_worth(view, card):
    return card.points
"""


class Vetoes:
    """Rules out some choices, often in the same way and sometimes at random."""

    def __init__(self, adviser, asks=lambda view: True):
        self.adviser, self.asks, self.calls = adviser, asks, 0

    def choose(self, view, choices, usual):
        self.calls += 1
        if not self.asks(view):
            return choices[0]
        some = view.rng.sample(choices, view.rng.randint(1, len(choices)))
        among = view.rng.choice([None, some, usual, usual, usual])
        return view.ask(self.adviser, among=among or None)

    def discard(self, view):
        return self.choose(view, view.throws, view.hand[1:])

    def play(self, view):
        return self.choose(view, view.legal, view.legal[1:])


def games_of(player, games=12, rules="short"):
    players = [player, *["greedy"] * (1 + (rules == "three"))]
    return [record["deals"] for record in replay(players, range(games), seed=1, rules=rules)]


@pytest.fixture
def rows_asked(monkeypatch):
    """The length of each view that is put to an adviser."""
    lengths, consult = [], advisers.consult

    def counted(strategy, decision, view):
        lengths.append(len(view))
        return consult(strategy, decision, view)

    monkeypatch.setattr(advisers, "consult", counted)
    return lengths


@pytest.mark.slow
@pytest.mark.parametrize(
    ("adviser", "rules"),
    [
        *((name, "short") for name in ("random", "schell", "folk", "expert", "champion")),
        ("random", "three"),
        ("folk+schell", "three"),
        ("worth.py", "short"),
        ("based.py", "short"),
    ],
)
def test_answering_ahead_changes_no_choice(adviser, rules, plugin, monkeypatch, rows_asked):
    plugin(WORTH, "worth.py")
    plugin(WORTH + "base = 'random'", "based.py")
    monkeypatch.setattr(auditing, "FIRST_AUDITS", 3)
    ahead = games_of(Vetoes(adviser), 24, rules)
    assert max(rows_asked) > 5
    rows_asked.clear()
    monkeypatch.setattr(advisers, "is_pure", lambda *_: False)
    assert games_of(Vetoes(adviser), 24, rules) == ahead
    assert set(rows_asked) == {1}


def test_a_common_veto_takes_a_few_calls_for_a_whole_batch(rows_asked):
    class NoLowest:
        def discard(self, view):
            return view.ask("schell", among=view.hand[1:])

        def play(self, view):
            return view.ask("schell", among=view.legal[1:] or view.legal)

    replay([NoLowest, "greedy"], range(400), seed=1, start="110-110*")
    assert len(rows_asked) < 200 < 2000 < sum(rows_asked)


def test_each_plugin_is_called_once_for_each_decision_that_it_makes():
    inner = Vetoes("schell")
    outer = Vetoes(inner, asks=lambda view: view.game % 3 == 0)
    records = replay([outer, "greedy"], range(9), seed=1, rules="short")

    def decisions(record):
        me = record["seating"].index(0)
        return sum(1 + [seat for seat, _ in deal["plays"]].count(me) for deal in record["deals"])

    assert outer.calls == sum(map(decisions, records))
    assert inner.calls == sum(map(decisions, records[::3]))


@pytest.mark.slow
@pytest.mark.parametrize("worth", ["1 / (view.game != 7)", "print(view.game) or 1"])
def test_a_worth_adviser_is_not_run_for_a_row_that_did_not_ask(worth, plugin, monkeypatch, capfd):
    monkeypatch.setattr(auditing, "FIRST_AUDITS", 1)
    plugin(f"base = 'schell'\ndef card_worth(view, card):\n    return {worth}")
    games_of(Vetoes("mine.py", asks=lambda view: view.game != 7))
    printed = "".join(capfd.readouterr()).split()
    assert "7" not in printed
    if "print" in worth:
        assert "8" in printed
    else:
        with pytest.raises(PluginError, match=r"(?s)ZeroDivisionError.*in game 7"):
            games_of(Vetoes("mine.py"))


@pytest.mark.slow
def test_a_plain_base_keeps_to_the_choices_left_to_it_when_it_asks(plugin):
    asks = "def discard(view):\n    return view.ask('random')\n"
    plugin(asks + asks.replace("discard", "play"), "asks.py")
    plugin(WORTH + "base = 'asks.py'", "through.py")
    plugin(WORTH + "base = 'random'", "direct.py")
    assert games_of("through.py") == games_of("direct.py")


@pytest.mark.parametrize(
    "among",
    [
        lambda view: view.hand[2:5],
        lambda view: " ".join(map(str, view.hand[2:5])),
        lambda view: iter([*view.hand[2:5], view.hand[2]]),
        lambda view: [t[::-1] for t in view.throws if set(t) <= set(view.hand[2:5])],
        lambda view: [[*map(str, t)] for t in view.throws if set(t) <= set(view.hand[2:5])],
    ],
)
def test_throws_may_be_narrowed_in_any_notation(among):
    def usual(view):
        return view.ask("schell", [t for t in view.throws if set(t) <= set(view.hand[2:5])])

    assert games_of((lambda view: view.ask("schell", among(view)), "schell"), 3) == games_of(
        (usual, "schell"), 3
    )


@pytest.mark.parametrize(
    "among", [lambda view: [], lambda view: view.hand[:1], lambda view: [view.hand[:3]]]
)
def test_among_must_leave_a_throw(among):
    with pytest.raises(PluginError, match="must be throws from the hand"):
        games_of((lambda view: view.ask("schell", among(view)), "schell"), 1)
