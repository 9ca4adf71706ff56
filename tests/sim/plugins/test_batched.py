import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import BatchStrategy, PluginError, Rules, load_strategy, peg_points, replay
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.chunks import Chunk, play_chunk


def games(player, rules="standard", others=("folk",)):
    return [game["deals"] for game in replay([player, *others], range(8), seed=3, rules=rules)]


class Lowest(BatchStrategy):
    def play(self, view):
        return view.legal.argmax(axis=1)


def lowest(view):
    return view.legal[0]


def test_a_base_makes_the_decision_that_a_batch_strategy_lacks():
    class WithBase(Lowest):
        base = "schell"

    class WithWorth(Lowest):
        def throw_worth(self, view, throw):
            return 0

    assert games(WithBase) == games(("schell", lowest))
    assert games(WithWorth) == games((lambda view: view.throws[0], lowest))


@pytest.mark.parametrize("adviser", ["schell", "random"])
def test_ask_gives_another_strategys_choices(adviser):
    class Asker(BatchStrategy):
        def discard(self, view):
            return view.ask(adviser)

        play = discard

    assert games(Asker) == games(adviser)


def test_among_narrows_as_it_does_in_the_plain_form():
    class Batch(BatchStrategy):
        def discard(self, view):
            return view.ask("schell", among=np.tile(view.throws[:, 0] > 0, (len(view), 1)))

        def play(self, view):
            quiet = view.points == 0
            return view.ask("schell", among=quiet | ~quiet.any(axis=1, keepdims=True))

    class Plain:
        def discard(self, view):
            return view.ask("schell", among=view.hand[1:])

        def play(self, view):
            quiet = [card for card in view.legal if not peg_points(view.pile, card)]
            return view.ask("schell", among=quiet or view.legal)

    assert games(Batch) == games(Plain) != games("schell")


@pytest.mark.parametrize(
    ("among", "message"),
    [
        (lambda view: view.hand < 0, "leaves no legal choice"),
        (lambda view: view.hand, r"booleans shaped \(1, 4\), not int16"),
        (lambda view: view.hand > view.hand[:, :1], "not among those it was given"),
    ],
)
def test_a_bad_question_or_answer_is_named(among, message):
    class Stubborn(BatchStrategy):
        def play(self, view):
            return (view.hand >= 0).argmax(axis=1)

    class Asker(BatchStrategy):
        def play(self, view):
            return view.ask(Stubborn, among(view))

    with pytest.raises(PluginError, match=message):
        replay([("schell", Asker), "schell"], 0, seed=1)


def test_an_adviser_does_not_draw_the_askers_random_numbers():
    drawn = []

    class Drawer(Lowest):
        def play(self, view):
            drawn.append(view.random())
            return super().play(view)

    class Asker(Drawer):
        def play(self, view):
            super().play(view)
            view.ask(Drawer)
            return super().play(view)

    play_chunk(Chunk(make_setup([("schell", Asker), "schell"], seed=1), 0, 1, []))
    assert len(drawn) > 30
    assert len(np.unique(drawn)) == len(drawn)


def test_unseen_gives_every_rank_at_once():
    class Counter(BatchStrategy):
        def discard(self, view):
            one_by_one = np.stack([view.unseen(rank) for rank in range(1, 14)], axis=1)
            assert np.array_equal(view.unseen(), one_by_one)
            assert view.unseen().dtype == np.int16
            return view.ask("schell")

        play = discard

    assert games(Counter) == games("schell")


@pytest.mark.parametrize("rules", ["standard", "three"])
def test_choices_only_hides_forced_and_idle_rows_and_changes_no_game(rules):
    class Moody(BatchStrategy):
        base = "schell"

        def play(self, view):
            has_choice = view.active & (view.legal.sum(axis=1) > 1)
            assert not self.choices_only or (len(view) and has_choice.all())
            view.memory["seen"] = view.memory.get("seen", 0) + has_choice
            worth = view.random(4) + view.points * (view.memory["seen"][:, None] % 2)
            return np.where(view.legal, worth, -1).argmax(axis=1)

    class Thrifty(Moody):
        choices_only = True

    others = ["folk", "random"][: 1 + (rules == "three")]
    assert games(Thrifty, rules, others) == games(Moody, rules, others)


def test_prepare_is_called_again_only_when_the_rules_change():
    class Careful(Lowest):
        base, prepared = "schell", ()

        def prepare(self, rules):
            self.prepared += (rules.target,)
            return "is ready"

    careful = Careful()
    result = match(careful, "schell", games=50, seed=1, workers=1)
    assert careful.prepared == (121,)
    assert any("is ready" in note for note in result.notes)

    careful.prepared = ()
    short, long = (make_setup([careful, "schell"], rules=Rules(target=n)) for n in (31, 121))
    for setup in short, short, long, long, short:
        assert not play_chunk(Chunk(setup, 0, 8, [], batch=2)).error
    assert careful.prepared == (31, 121, 31)


def test_load_strategy_returns_a_whole_batch_strategy_as_itself():
    class Whole(Lowest):
        def discard(self, view):
            return view.ask("schell")

    assert type(loaded := load_strategy(Whole)) is Whole
    assert games(loaded) == games(("schell", Lowest))
