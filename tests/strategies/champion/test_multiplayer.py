import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import BatchStrategy, replay
from criblab.sim.game.rules import PRESETS
from criblab.strategies import Champion, Random
from criblab.strategies.champion.features import NO_CARD
from criblab.strategies.champion.multiplayer import race, values
from criblab.strategies.champion.multiplayer.tables import FORMS, shipped_tables
from criblab.strategies.champion.training import multiplayer as training
from criblab.strategies.champion.turns import read_turns

every_form = pytest.mark.parametrize("form", FORMS)


class Checked(BatchStrategy):
    """Plays at random, and compares `read_history` with a plain reading of the view."""

    passes = 0

    def discard(self, view):
        return Random().discard(view)

    def play(self, view):
        games, players = np.flatnonzero(view.active), view.rules.players
        history = values.read_history(read_turns(view, games[0]), view.count, players)
        for game in games:
            pile = [card >> 2 for card in view.pile[game] if card >= 0]
            plays = list(zip(view.played_by[game], view.plays[game] >> 2, strict=True))[
                : history.turn
            ]
            seats, passed = [seat for seat, _ in plays[len(plays) - len(pile) :]], set()
            for seat, following in zip(seats, [*seats[1:], 0], strict=False):
                gap = (following - seat - 1) % players
                passed |= {(seat + step) % players for step in range(1, gap + 1)}
            lefts = [rank for seat, rank in plays if seat == 1]
            cards = [*view.hand[game], *view.plays[game], *view.discards[game], view.starter[game]]
            seen = np.bincount([card >> 2 for card in cards if card >= 0], minlength=13)
            assert [history.under[game], history.top[game]] == [NO_CARD, NO_CARD, *pile][-2:]
            assert history.passed[game] == sum(1 << seat - 1 for seat in passed)
            assert history.lefts_last[game] == [NO_CARD, *lefts][-1]
            assert history.lefts_played[game] == len(lefts)
            assert (history.seen[game] >> 4 * np.arange(13) & 15).tolist() == seen.tolist()
            self.passes += bool(passed)
        return Random().play(view)


@pytest.mark.parametrize("form", ["three", "four"])
def test_the_history_is_what_the_view_shows(form):
    rules = PRESETS[form].replace(target=31, skunk=0)
    replay([player := Checked()] * rules.players, range(30), seed=1, rules=rules)
    assert player.passes > 50


def chance(form, position, needs):
    """A side's chance before the cut, with a hand of seven points."""
    tables = shipped_tables(PRESETS[form]).race[0, position]
    own = tables[race.EARLY, needs[0]] + tables[race.LATE, max(needs[0] - 7, 0)]
    others = [tables[race.OTHERS + k, need, race.CHANCE] for k, need in enumerate(needs[1:])]
    return (own[race.CHANCE] * np.prod(others, 0)).sum()


@every_form
@pytest.mark.parametrize("need", [5, 20, race.NEAR])
def test_the_chances_of_all_sides_in_a_race_come_to_about_one(form, need):
    sides = PRESETS[form].sides
    chances = [chance(form, position, [need + 7] * sides) for position in range(sides)]
    assert sum(chances) == pytest.approx(1, abs=0.2)


def test_the_first_to_count_wins_a_race_that_all_could_finish():
    assert chance("three", 1, [7, 9, 9]) > 0.85
    assert chance("three", 0, [7, 7, 7]) < 0.25


@every_form
def test_points_of_ones_own_always_help_and_the_others_never_do(form):
    tables = shipped_tables(PRESETS[form]).race
    assert (tables[:, :, race.OTHERS :, :, race.SLOPE :] <= 1e-6).all()
    sides = PRESETS[form].sides
    chances = [chance(form, 1, [need] + [30] * (sides - 1)) for need in range(1, 60)]
    assert (np.diff(chances) <= 1e-6).all()


def test_it_gives_a_five_to_its_partners_crib_but_not_to_a_rivals():
    fives = {}

    class Seated(Champion):
        def discard(self, view):
            slots = super().discard(view)
            thrown = view.hand[np.arange(len(view)), slots[:, 0]] >> 2
            for dealer in range(4):
                fives.setdefault(dealer, []).extend(thrown[view.dealer == dealer] == 4)
            return slots

    replay([Seated()] * 4, range(300), seed=1, rules="partners")
    assert np.mean(fives[2]) > 2 * max(np.mean(fives[1]), np.mean(fives[3]))


@every_form
def test_it_has_a_note_only_where_the_rules_are_not_those_that_it_learned(form):
    assert Champion().prepare(PRESETS[form].replace(heels=0, shows_first="dealer")) is None
    assert "expects" in Champion().prepare(PRESETS[form].replace(leads="dealer"))
    assert "only to win" in Champion(game_points=True).prepare(PRESETS[form])


@pytest.mark.slow
@pytest.mark.parametrize(("form", "aim"), [("three", 0.36), ("four", 0.265), ("partners", 0.555)])
def test_it_beats_schell_in_every_other_seat(form, aim):
    others = ["schell"] * (PRESETS[form].sides - 1)
    result = match("champion", *others, games=48_000, seed=1, rules=form, workers=1)
    assert result.win_rate[0].value > aim


@pytest.mark.slow
def test_rebuilding_in_brief(criblab, here, monkeypatch):
    rebuild = training.rebuild
    monkeypatch.setattr(training, "rebuild", lambda to, progress: rebuild(to, progress, batches=2))
    made = criblab("rebuild", "--out", "new", "--only", "multiplayer", "--json").json
    [(file, as_shipped)] = made["layers"].items()
    assert (as_shipped, made["files"], made["exploitability"]) == (False, [], None)
    assert [file.name for file in (here / "new").glob("[!.]*")] == ["multiplayer.npz"]
    with np.load(file) as new:
        assert new["three_crib"] @ np.arange(30) / new["three_crib"].sum() == pytest.approx(
            4.5, abs=0.5
        )
        assert new["partners_cards"][:, :2].any()
        assert not new["partners_cards"][:, 2:].any()
