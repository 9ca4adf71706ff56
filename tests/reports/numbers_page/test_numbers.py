import re

import numpy as np
import pytest

from criblab.reports import Estimate, match, numbers, open_run
from criblab.reports.numbers_page import writing
from criblab.reports.numbers_page.runs import STRONGEST
from criblab.reports.render.wording import percent, show
from criblab.reports.stats.estimates import percentage_points
from criblab.sim import InputError, list_strategies
from criblab.strategies import Greedy

GAMES = 1000


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    home = tmp_path_factory.mktemp("numbers")
    page, *images = numbers(home / "docs", games=GAMES, out=home / "runs", workers=1)
    return page.read_text(encoding="utf-8"), images, home / "runs"


@pytest.fixture
def no_images(monkeypatch):
    monkeypatch.setattr(writing, "pictures", lambda runs: {})


@pytest.mark.slow
def test_the_page_has_the_figures_of_its_runs(made):
    text, _, runs = made
    alone = match(STRONGEST, STRONGEST, games=GAMES, seed=1, workers=1)
    assert f"**{percent(alone.first_dealer_win_rate)}** of 1,000 games" in text
    big = alone.to_json()["big_hands"][1]
    assert f"| hand of 24 or more | {percent(Estimate(**big['games']))} | 1 in " in text
    assert f"Of those {big['counted']} hands of 24 or more" in text
    ladder, section = open_run(runs / "ladder"), text.split("\n## The ladder\n")[1]
    for name in list_strategies():
        wins = percent(ladder.head_to_head.get((name, "schell")))
        assert f"| `{name}` | {wins} | {show(ladder.ratings[name], signed=True)} |" in section
    assert f"wins {percent(ladder.head_to_head[STRONGEST, 'expert'])} of 200 games" in section
    best, second, *_ = ladder.ratings
    won = percent(ladder.head_to_head[best, second])
    digits = len(won.partition("%")[0].partition(".")[2])  # The fitted rate has as many.
    fitted = f"{ladder.statistics.fitted(best, second):.{digits}%}"
    assert f"| `{best}` | `{second}` | {won} | {fitted} |" in section
    order = open_run(runs / "order/shows_first-61-schell").statistics
    gain, changed = percentage_points(order.changes[1]), percent(order.winners_changed[1])
    assert f"| 61 | `schell` | {show(gain, signed=True)} | {changed} | 200 |" in text
    halves = open_run(runs / "halves/random").head_to_head
    rates = (percent(halves[name, "random"]) for name in ("expert+random", "random+expert"))
    assert re.search(re.escape("| `random` | {} | {} |".format(*rates)) + r".*\| discarding", text)
    three = open_run(runs / "variants-champion/three")
    assert [player.spec for player in three.run.players] == [STRONGEST] * 3
    seats = (percent(Estimate(**rate)) for rate in three.to_json()["win_rate_by_seat"])
    assert f"| `three` | 33.3% | {' | '.join(seats)} |  |" in text
    for credit in "Cribbage Pro", "DeLynn Colvert", "John Chambers", "Aaron Harsh":
        assert credit in text


@pytest.mark.slow
def test_every_image_is_small_and_has_a_use(made):
    text, images, _ = made
    assert {*re.findall(r"\(images/(.*)\)", text), "match.png"} == {path.name for path in images}
    for path in images:
        assert path.read_bytes().startswith(b"\x89PNG") and path.stat().st_size < 50_000


@pytest.mark.slow
def test_interrupted_and_extended_runs_give_the_same_page(made, criblab, here, no_images):
    def stop(done, planned):
        if planned == GAMES // 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        numbers(games=GAMES // 2, workers=1, progress=stop)
    assert not (here / "docs/numbers.md").exists()
    ran = criblab("numbers", "--games", GAMES, "--workers", 1)
    assert ran.status == 0 and "numbers.md" in ran.out
    assert (here / "docs/numbers.md").read_text(encoding="utf-8") == made[0]


@pytest.mark.slow
def test_stored_runs_are_not_played_again(made, here, no_images):
    [page] = numbers(games=GAMES, out=made[2], progress=lambda *_: pytest.fail("played again"))
    assert page.read_text(encoding="utf-8") == made[0]


@pytest.mark.parametrize(
    ("other", "cause"),
    [({"seed": 2}, "seed 1"), ({"games": 500}, "more"), ({"revision": 1}, "revision 2")],
)
@pytest.mark.slow
def test_other_runs_are_refused_and_kept(made, here, other, cause):
    with pytest.raises(InputError, match=f"{cause}.*--overwrite"):
        numbers(**{"games": GAMES, "out": made[2]} | other)
    assert open_run(made[2] / f"self-play/{STRONGEST}").games == GAMES


@pytest.mark.slow
def test_runs_of_a_player_that_has_changed_in_rare_positions_are_refused(here, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        numbers(games=GAMES, out="runs", workers=1, progress=stop)
    play = Greedy.play

    def changed(self, view):
        return np.where(view.game > 4900, view.legal.argmax(axis=1), play(self, view))

    monkeypatch.setattr(Greedy, "play", changed)
    with pytest.raises(InputError, match="greedy as it played before a change"):
        numbers(games=GAMES, out="runs")


def test_overwriting_clears_every_run_before_it_plays_any(here):
    match("folk", "folk", games=2, seed=5, out="runs/numbers/self-play/folk")

    def stop(done, planned):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        numbers(games=GAMES, overwrite=True, workers=1, progress=stop)
    assert not (here / "runs/numbers/self-play/folk/manifest.json").exists()


@pytest.mark.slow
def test_measured_speeds_join_the_ladder(made, here, no_images):
    [page] = numbers(games=GAMES, out=made[2], speeds={"schell": 1_456_789.0})
    rows = page.read_text(encoding="utf-8").split("\n## The ladder\n")[1].splitlines()
    speeds = {cells[1]: cells[4] for row in rows if len(cells := row.split("|")) == 7}
    assert speeds[" player "] == " games per CPU-second "
    assert (speeds[" `schell` "], speeds[" `folk` "]) == (" 1,500,000 ", " – ")
