"""The page's tables, and those of its sentences that depend on how the games fell."""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...sim import __version__
from ...sim.game.rules import PRESET_SUMMARIES, STANDARD
from ...sim.observers.tally_names import FAR_FROM_TARGET
from ..render.sections import TextTable
from ..render.wording import counted, listed, percent, show
from ..stats.estimates import percentage_points
from ..studies.dealer import published, words
from ..studies.dealer.design import BASELINE
from ..studies.match.statistics import at_the_table, one_game_in, size_name
from ..studies.review import words as review
from ..studies.tournament.words import about_misfits, fit_rows
from .runs import REFERENCE, SOLVED, STRONGEST, Runs, hybrids


def _markdown(rows: TextTable) -> str:
    """Every cell is our own text, so nothing is escaped."""
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _first_dealer(runs: Runs) -> Iterator[list[str]]:
    yield ["both players", "first dealer wins", "deals a game", "games"]
    for name, one in runs.self_play.items():
        figures = percent(one.first_dealer_win_rate), show(one.deals_per_game)
        yield [f"`{name}`", *figures, f"{one.games:,}"]
    for source, rate in published.FIRST_DEALER_WINS.items():
        deals = published.DEALS_PER_GAME.get(source)
        yield [f"people ({source})", f"{100 * rate:g}%", f"about {deals}" if deals else "", ""]


def _points(runs: Runs) -> Iterator[list[str]]:
    stats = runs.deal.statistics
    yield ["points a deal", "dealer", "pone", "dealer's edge", "published: dealer, pone"]
    for item, known in published.POINTS.items():
        ours = (show(stats.points(item, position)) for position in (0, 1))
        theirs = f"{known.dealer:.1f}{f', {known.pone:.1f}' if known.pone else ''} ({known.source})"
        yield [item, *ours, show(stats.edge(item), signed=True), theirs]


def _skunks(runs: Runs) -> Iterator[list[str]]:
    seats = "first dealer skunked", "first pone skunked"
    yield [
        "both players",
        "games ending in a skunk",
        *seats,
        "double skunks",
        "stink hole",
        "games",
    ]
    for name, one in runs.self_play.items():
        by_seat = map(one.statistics.skunks_taken_at, one.statistics.sides)
        rates = one.skunk_rate, *by_seat, one.double_skunk_rate, one.stink_hole_rate
        yield [f"`{name}`", *map(percent, rates), f"{one.games:,}"]


def _big_hands(runs: Runs) -> Iterator[list[str]]:
    yield ["counted by either player", "games with one", "that is", "times counted"]
    for size, one in at_the_table(runs.self_play[STRONGEST].statistics).items():
        yield [size_name(*size), percent(one.games), one_game_in(one.games), f"{one.counted:,}"]


def _late_big_hands(runs: Runs) -> str:
    """How many the figures for a deal leave out."""
    stats = runs.self_play[STRONGEST].statistics
    if not (big := at_the_table(stats).get(("hand", 24))) or not big.counted:
        return ""
    seats = product(("dealer", "pone"), range(stats.rules.players))
    early = sum(int(stats.deal_histogram(role, "hand", k)[24:].sum()) for role, k in seats)
    return (
        f"Of those {big.counted:,} hands of 24 or more, {big.counted - early:,} came once a side "
        f"was less than {FAR_FROM_TARGET} from the target, where the figures for one deal stop."
    )


def _order(runs: Runs) -> Iterator[list[str]]:
    yield ["rule", "target", "both players", "first pone gains", "winner changes", "games each way"]
    for (rule, target, name), one in runs.orders.items():
        # What the first dealer gains by going first is what the first pone gains by doing so.
        gain, changed = one.statistics.changes[1], one.statistics.winners_changed[1]
        figures = show(gain and percentage_points(gain), signed=True), percent(changed)
        doing = f"pone {rule.replace('_', ' ')}"
        yield [doing, str(target), f"`{name}`", *figures, f"{one.run.games:,}"]


def _showing_first(runs: Runs) -> str:
    """Whether the sign of its worth is seen to depend on the player and the target."""
    gains = {
        f"`{name}` to {target}": one.statistics.changes[1]
        for (rule, target, name), one in runs.orders.items()
        if rule == "shows_first"
    }
    helps = [games for games, gain in gains.items() if gain and gain.low > 0]
    costs = [games for games, gain in gains.items() if gain and gain.high < 0]
    if helps and costs:
        return (
            "Even its sign depends on the player and the target: it costs the first pone with "
            f"{listed(costs)}, and helps with {listed(helps)}."
        )
    return (
        "Each gain holds only for its player and target, and with others even its sign can differ."
    )


def _fit(runs: Runs) -> Iterator[list[str]]:
    stats = runs.ladder.statistics
    pairs, misfits = list(combinations(stats.ratings, 2)), set(stats.misfits)
    yield ["player", "against", "won", "fitted", "Elo, own games", "Elo, fitted", "clearly differ"]
    for pair, row in zip(pairs, fit_rows(stats, pairs)[1:], strict=True):
        yield [*(f"`{name}`" for name in pair), *row[2:], "yes" if pair in misfits else "no"]


def _halves(runs: Runs) -> Iterator[list[str]]:
    yield ["player", f"with `{SOLVED}`'s discarding", "with its pegging", "with both", "worth more"]
    for baseline, result in runs.halves.items():
        entrants, above = hybrids(baseline), result.statistics.clear_of
        rates = (percent(result.head_to_head[name, baseline]) for name in entrants.values())
        pairs = ("discarding", "pegging"), ("pegging", "discarding")
        more = next((a for a, b in pairs if entrants[b] in above(entrants[a])), "cannot tell")
        yield [f"`{baseline}`", *rates, more]


def _seats(runs: Runs) -> Iterator[list[str]]:
    seats = "first dealer", "next on the left", "third", "fourth"
    yield ["preset", "even share", *seats, f"first dealer, with `{REFERENCE}`", "games"]
    for name, one in runs.variants(STRONGEST).items():
        rates = [percent(one.statistics.win_rate_at(place)) for place in one.statistics.sides]
        rates += [""] * (len(seats) - len(rates))
        weaker = percent(runs.variants(REFERENCE)[name].first_dealer_win_rate)
        yield [f"`{name}`", f"{100 / one.rules.sides:.3g}%", *rates, weaker, f"{one.games:,}"]


def _variants(runs: Runs) -> Iterator[list[str]]:
    yield ["preset", "game", "losers skunked", "deals a game"]
    for name, one in runs.variants(STRONGEST).items():
        figures = percent(one.skunk_rate), show(one.deals_per_game)
        yield [f"`{name}`", PRESET_SUMMARIES[name], *figures]


def _ladder(runs: Runs, speeds: Mapping[str, float]) -> Iterator[list[str]]:
    ladder, timed = runs.ladder, ["games per CPU-second"] if speeds else []
    yield ["player", f"wins against `{REFERENCE}`", "rating (Elo)", *timed, "clearly above"]
    for name, rating in ladder.ratings.items():
        below = ", ".join(f"`{other}`" for other in ladder.statistics.clear_of(name))
        wins = percent(ladder.head_to_head.get((name, REFERENCE)))
        speed = [f"{float(f'{speeds[name]:.2g}'):,.0f}" if name in speeds else "–" for _ in timed]
        yield [f"`{name}`", wins, show(rating, signed=True), *speed, below or "–"]


def _top_two(runs: Runs) -> str:
    wins, beats = runs.ladder.head_to_head[STRONGEST, SOLVED], runs.ladder.statistics.beats
    games = counted(runs.ladder.run.games, "game")
    said = f"`{STRONGEST}` wins {percent(wins)} of {games} against `{SOLVED}`"
    if {(STRONGEST, SOLVED), (SOLVED, STRONGEST)} & beats:
        return f"{said}, a difference that holds."
    return f"{said}, which these games cannot tell from an even share."


def _why(runs: Runs) -> dict[str, Any]:
    stats = runs.review.statistics
    lessons = [(review.about_situation(stats, one), one.example) for one in stats.lessons]
    streets, total = review.about_streets(stats), review.about_sum(stats)
    return {"edge": runs.review.findings[0], "streets": streets, "sum": total, "lessons": lessons}


def page(runs: Runs, speeds: Mapping[str, float]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__ or ""),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    tables = {
        "first_dealer": _first_dealer(runs),
        "by_skill": words.skill_rows(runs.deal.statistics),
        "classes": words.class_rows(runs.deal.statistics),
        "seats": _seats(runs),
        "points": _points(runs),
        "order": _order(runs),
        "skunks": _skunks(runs),
        "big_hands": _big_hands(runs),
        "review": review.kind_rows(runs.review.statistics),
        "fit": _fit(runs),
        "halves": _halves(runs),
        "variants": _variants(runs),
        "ladder": _ladder(runs, speeds),
    }
    return templates.get_template("numbers.md").render(
        runs=runs,
        tables={name: _markdown(list(rows)) for name, rows in tables.items()},
        timed=bool(speeds),
        showing_first=_showing_first(runs),
        late_big_hands=_late_big_hands(runs),
        misfits=about_misfits(runs.ladder.statistics),
        doubt=words.doubt(runs.deal.statistics),
        side_games=runs.deal.statistics.games(BASELINE),
        why=_why(runs),
        top_two=_top_two(runs),
        deal=words.findings_by_table(runs.deal.statistics),
        published=published,
        rules=STANDARD,
        far=FAR_FROM_TARGET,
        version=__version__,
        strongest=STRONGEST,
        solved=SOLVED,
        reference=REFERENCE,
        percent=percent,
        counted=counted,
    )
