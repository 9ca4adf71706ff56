"""A dealer study in sentences and in short tables."""

from collections.abc import Iterator
from math import ceil, floor

from ....sim.game.rules import STANDARD, Rules
from ....sim.game.series import Series
from ....sim.observers.tally_names import FAR_FROM_TARGET, PHASES
from ...render.sections import TextTable, grid
from ...render.wording import counted, listed, percent, rounded, rounded_percent, sentences, show
from ...stats.estimates import Estimate, negated, percentage_points
from ...stats.jackknife import FOLDS
from ..match.words import place_names
from ..shared.luck.words import luck_aside
from ..shared.words import PAIRING, about_intervals, against_even
from . import published
from .design import BASELINE, LONGEST_MAP, MAIN
from .published import Published
from .statistics import DealerStatistics

_PARTS = {"heels": "turning a jack", "pegging": "pegging", "hand": "the hand", "crib": "the crib"}


def role_names(rules: Rules) -> list[str]:
    """The players of one deal, clockwise from its dealer."""
    if rules.players == 2:
        return ["dealer", "pone"]
    opposite = ["partner" if rules.partners else "opposite"] if rules.players == 4 else []
    return ["dealer", "dealer's left", *opposite, "dealer's right"]


def published_points(rules: Rules) -> dict[str, Published]:
    """Nothing, unless a deal is played and scored as it was for them."""
    same = ("players", "flush", "heels", "leads")
    return published.POINTS if all(getattr(rules, r) == getattr(STANDARD, r) for r in same) else {}


def chambers_holes(rules: Rules) -> tuple[int, ...]:
    """None, unless the game is the one that they are for."""
    same = published_points(rules) and (rules.target, rules.shows_first) == (121, "pone")
    return published.HOLES_TO_REACH if same else ()


def hole_in_words(hole: Estimate) -> str:
    others = f" ({hole.low:.0f}–{hole.high:.0f})" if hole.low < hole.high else ""
    return f"{hole.value:.0f}{others}"


def items(rules: Rules) -> list[str]:
    """The lines of a table of points."""
    return [*PHASES, "total", *(["pegging with heels"] if published_points(rules) else [])]


def _in_points(difference: Estimate, signed: bool = True) -> str:
    return rounded(percentage_points(difference), signed=signed)


def _share(stats: DealerStatistics, wins: Estimate) -> str:
    return rounded_percent(wins, stats.even)


def played(stats: DealerStatistics, name: str = MAIN) -> str:
    return counted(stats.games(name), "game")


def by_the_map(stats: DealerStatistics) -> str:
    return f"the board map from {played(stats, stats.design.sample)}"


def _answer(stats: DealerStatistics) -> str:
    wins, who = (
        stats.adjusted_first_dealer_win_rate or stats.wins(),
        place_names(stats.main.setup)[0],
    )
    share = rounded_percent(wins, stats.even, interval=True)
    said = f"With {stats.design.player.name} in every seat, the {who} wins {share}"
    said += f" of {played(stats)}{luck_aside(stats.is_fitted)}, {against_even(wins, stats.even)}."
    return sentences(said, (net := stats.net_game_points) and f"It {stats.unit.say(net, True)}.")


def _skunks(stats: DealerStatistics) -> Iterator[str]:
    if stats.rules.skunk_line >= 0:
        given, taken = map(rounded_percent, (stats.skunks_given(0), stats.main.skunks_taken_at(0)))
        yield f"The first dealer wins {given} of games by a skunk, and is skunked in {taken}."


def _parts_of_edge(stats: DealerStatistics) -> str:
    """The largest first. It is called so only if its interval is above all the others."""
    phases = (phase for phase in PHASES if phase != "heels" or stats.rules.heels)
    edges = [(_PARTS[phase], edge) for phase in phases if (edge := stats.edge(phase))]
    edges.sort(key=lambda part: -part[1].value)
    (name, top), *others = edges
    most = top.low > max(0, *(edge.high for _, edge in others))
    rest = others if most else edges
    said = [f"{part} adds {rounded(edge)}" for part, edge in rest if edge.low > 0]
    said += [f"{part} costs {rounded(negated(edge))}" for part, edge in rest if edge.high < 0]
    if unclear := [part for part, edge in rest if not edge.excludes(0)]:
        said.append(f"no clear difference shows in {' or '.join(unclear)}")
    words = f"{name} is worth most, at {rounded(top)}; {listed(said)}" if most else listed(said)
    return f"{words[0].upper()}{words[1:]}."


def _edge(stats: DealerStatistics) -> Iterator[str]:
    if total := stats.edge():
        over = {2: "pone", 4: "the other side" if stats.rules.partners else ""}
        rival = over.get(stats.rules.players) or "the average opponent"
        games = played(stats, stats.design.sample)
        games += f" to {STANDARD.target}" * (stats.design.sample != MAIN)
        gains = f"In {games}, the dealer gains {rounded(total)} points a deal on {rival}."
        yield f"{gains} {_parts_of_edge(stats)}"


def _targets(stats: DealerStatistics) -> Iterator[str]:
    if stats.map_is_exact:
        short, long = (_share(stats, stats.target_curve()[target]) for target in (61, 121))
        yield (
            f"By {by_the_map(stats)}, the first dealer wins {short} of games to 61, "
            f"and {long} of games to 121."
        )
    elif (names := [stats.design.targets[target] for target in (61, 121)]) and all(
        map(stats.games, names)
    ):
        short, long = (
            f"{_share(stats, stats.wins(name))} of {played(stats, name)}" for name in names
        )
        yield f"Played out, the first dealer wins {short} to 61, and {long} to 121."


def _with_head_start(stats: DealerStatistics, points: int) -> str:
    if stats.map_is_exact:
        return f"{_share(stats, stats.head_start_curve()[points])}, by {by_the_map(stats)}"
    name = stats.design.head_starts[points]
    return f"{_share(stats, stats.wins(name))} of {played(stats, name)} played out"


def _head_start(stats: DealerStatistics) -> Iterator[str]:
    """Only whole points can be given, so the fraction between them is not quoted."""
    fair, tried = stats.fair_head_start, stats.simulated(stats.design.head_starts)
    who = "pone" if stats.rules.players == 2 else "each other side"
    if fair and fair.high == 0:
        yield "From level scores, the first dealer has no advantage for a head start to make up."
    elif fair and fair.low == 0:
        yield f"These games cannot tell whether {who} needs a head start."
    elif fair:
        whole = max(round(fair.value), 1)
        if fair.high < 1:
            size = "less than a point"
        elif whole - 1 < fair.low and fair.high < whole + 1:
            size = f"about {counted(whole, 'point')}"
        else:
            size = f"between {floor(fair.low)} and {ceil(fair.high)} points"
        yield (
            f"A fair head start for {who} is {size}. With {whole}, the first dealer wins "
            f"{_with_head_start(stats, whole)}."
        )
    elif tried and (most := max(tried)):
        yield (
            f"With a head start of {counted(most, 'point')} for {who}, the most that was tried, "
            f"the first dealer wins {_with_head_start(stats, most)}."
        )


def _order(stats: DealerStatistics) -> Iterator[str]:
    who = "the first pone" if stats.rules.players == 2 else "the first dealer's left"
    for rule, doing in ("leads", "leads"), ("shows_first", "shows first"):
        if worth := stats.worth_to_pone(rule):
            if worth.excludes(0):
                verb, size = ("gains", worth) if worth.value > 0 else ("costs", negated(worth))
                effect = f"{verb} {who} {_in_points(size, False)}"
            else:
                effect = f"makes no clear difference to {who}: {_in_points(worth)}"
            changed = stats.winners_changed(rule)
            games = f"{played(stats, rule)} played out both ways"
            said = f"The rule that pone {doing}, and not the dealer, {effect} percentage points"
            if changed:
                share = rounded_percent(changed)
                yield f"{said} of wins. It changes the winner of {share} of {games}."
            else:
                yield f"{said} of wins, in {games}."


def _series(stats: DealerStatistics) -> Iterator[str]:
    source = f"Worked out from how {played(stats)} ended"
    if stats.rules.sides == 2:
        yield (
            f"{source}, the first dealer of a best of 7 takes it "
            f"{_share(stats, stats.series[Series(best_of=7)])} "
            "of the time, the same whether the loser deals next or the deal alternates."
        )
    else:
        loser, alternate = (
            _share(stats, stats.series[Series(first_to=3, next_deal=way)])
            for way in ("loser", "alternate")
        )
        yield (
            f"{source}, the first dealer of a race to 3 games takes it {loser} of the time "
            f"when the lowest scorer deals next, and {alternate} when the deal goes round."
        )


def _skill(stats: DealerStatistics) -> Iterator[str]:
    """At the study's target and the shortest. Only intervals that do not meet are called apart."""
    targets = sorted({target for _, target in stats.by_skill})
    for target in dict.fromkeys(targets[-1:] + targets[:1]):
        rates = sorted((rate, who) for (who, at), rate in stats.by_skill.items() if at == target)
        (low, _), (high, _) = ends = rates[0], rates[-1]
        least, most = (f"{_share(stats, rate)} ({who})" for rate, who in ends)
        if len(rates) > 1:
            clear = "" if low.high < high.low else ", which these games cannot tell apart"
            spread = f"from {least} to {most}{clear}"
            yield f"Between equals playing to {target}, the first dealer wins {spread}."
        else:
            yield f"In games to {target}, the first dealer wins {least}."


def _classes(stats: DealerStatistics) -> Iterator[str]:
    if rates := stats.by_class:
        off = max(abs(rate.value - published.BY_CLASS[a][b]) for (a, b), rate in rates.items())
        (a, b), (c, d) = (pick(rates, key=rates.__getitem__) for pick in (min, max))
        yield (
            f"Between the grades of club, the first dealer wins from {_share(stats, rates[a, b])} "
            f"({a} dealing to {b}) to {_share(stats, rates[c, d])} ({c} to {d}), and every figure "
            f"is within {ceil(1000 * off) / 10:g} percentage points of that published for people."
        )


def skill_rows(stats: DealerStatistics) -> TextTable:
    """From the weakest up."""
    targets = sorted({target for _, target in stats.by_skill})
    rows = [
        (one.player, [percent(stats.by_skill.get((one.player, t))) for t in targets])
        for one in stats.ladder()
    ]
    return grid("First dealer", [f"To {target}" for target in targets], rows)


def class_rows(stats: DealerStatistics) -> TextTable:
    rows = [["First dealer", *(f"Pone {grade}" for grade in published.CLASSES)]]
    for a, known in published.BY_CLASS.items():
        rows.append([f"club, grade {a}", *(percent(stats.by_class.get((a, b))) for b in known)])
        rows.append([f"people, class {a}", *(f"{100 * rate:.1f}%" for rate in known.values())])
    return rows


def _map_verdict(stats: DealerStatistics) -> Iterator[str]:
    if checks := stats.checks:
        off = stats.failed_checks
        places = counted(len(checks), "sample position")
        worst = max(off or checks, key=lambda check: abs(check.difference.value))
        gap = f"{_in_points(worst.difference)} percentage points, from {worst.position}"
        if off:
            found = f"differs from direct simulation at {len(off)} of {places}"
        else:
            found = f"shows no clear difference from direct simulation at {places}"
        yield f"The board map {found}; the largest gap is {gap}."


def findings(stats: DealerStatistics) -> Iterator[str]:
    """The map is mentioned only where it fails."""
    yield _answer(stats)
    for topic in _edge, _skunks, _head_start:
        yield from topic(stats)
    if stats.failed_checks:
        yield from _map_verdict(stats)


def findings_by_table(stats: DealerStatistics) -> dict[str, list[str]]:
    """What each side question found, by the name of its table."""
    said = {"board_checks": _map_verdict, "targets": _targets, "head_starts": _head_start}
    said |= {"order": _order, "series": _series, "edge": _edge}
    said |= {"skill_by_target": _skill, "classes": _classes}
    return {"seats": [_answer(stats)]} | {name: list(topic(stats)) for name, topic in said.items()}


def doubt(stats: DealerStatistics) -> str:
    """Why the map is only an approximation; empty if nothing says that it is."""
    if stats.looks_at_score:
        return f"{stats.design.player.name} plays differently at different scores"
    return (
        "Games played out from sample positions disagree with the map"
        if stats.failed_checks
        else ""
    )


def notes(stats: DealerStatistics) -> Iterator[str]:
    if why := doubt(stats):
        yield sentences(
            f"{why}, so the board map and the curves drawn from it are approximations. Their "
            "intervals are widened by the most that the map may be off at the sample positions, "
            "and the findings quote games played out.",
            not stats.looks_at_score
            and f"Chance alone does this in {stats.level.error_rate} of studies at most.",
            not stats.design.grid and "To simulate from each position instead, add --grid 10.",
        )
    if not stats.design.mapped and BASELINE in stats.parts:
        why = "is for two sides" if stats.rules.sides > 2 else f"stops at a target of {LONGEST_MAP}"
        yield f"There is no board map, which {why}. Targets and head starts were simulated."


def summary(stats: DealerStatistics) -> list[TextTable]:
    tables = [_seats(stats), *([_points(stats)] if stats.edge() else [])]
    known = [f"{100 * rate:g}% ({by})" for by, rate in published.FIRST_DEALER_WINS.items()]
    if stats.rules == STANDARD:
        tables.insert(1, [["", ""], ["Published, for people", ", ".join(known)]])
    return tables


def _seats(stats: DealerStatistics) -> TextTable:
    places, rules = stats.main.sides, stats.rules
    rows = [["", *place_names(stats.main.setup)]]
    rows.append(["Games won", *(percent(stats.wins(place=place)) for place in places)])
    if adjusted := stats.adjusted_first_dealer_win_rate:
        rows.append(["  luck-adjusted", percent(adjusted), *[""] * (len(places) - 1)])
    for name, line, double in (
        ("skunk", rules.skunk_line, False),
        ("double skunk", rules.double_skunk_line, True),
    ):
        if line >= 0:
            given = (percent(stats.skunks_given(place, double)) for place in places)
            taken = (percent(stats.main.skunks_taken_at(place, double)) for place in places)
            rows += [[f"Won by a {name}", *given], [f"Lost by a {name}", *taken]]
    return rows


def _points(stats: DealerStatistics) -> TextTable:
    roles, known = role_names(stats.rules), published_points(stats.rules)
    rows = [["Points a deal", *roles, "dealer's edge", *(["published edge"] if known else [])]]
    for item in items(stats.rules):
        ours = [show(stats.points(item, position)) for position in range(len(roles))]
        rows.append([item.capitalize(), *ours, show(stats.edge(item), signed=True)])
        if known:
            one = known.get(item)
            rows[-1].append(f"{one.dealer - one.pone:+.1f} ({one.source})" if one else "")
    return rows


def title(stats: DealerStatistics) -> str:
    return f"What the deal is worth to {stats.design.player.name}"


def method(stats: DealerStatistics) -> list[str]:
    design, usual = stats.design, stats.parts[MAIN].notes
    other_rules = [part for part in stats.parts.values() if part.setup.rules != stats.rules]
    asides = dict.fromkeys(n for part in other_rules for n in part.notes if n not in usual)
    return [
        f"The main match has {counted(stats.main.games, 'game')}, each with fresh cards. "
        f"Each side question is {'planned as ' if not design.run.finished else ''}a match of up to "
        f"{counted(design.games(BASELINE), 'game')} on the "
        "first of the same cards, so their errors are not independent."
        + "".join(f" In a side match on other rules, {note}" for note in asides),
        about_intervals(stats.level),
        sentences(
            f"Points a deal use the deals that start with every side {FAR_FROM_TARGET} or more "
            "from the target.",
            design.mapped
            and "The board map is worked back from the last holes, taking each such deal whole "
            "and in scoring order: heels, the play card by card, then the shows. It is exact "
            "only for players who ignore the score and remember nothing from earlier deals.",
        ),
        f"Intervals for points a deal{', the map' if design.mapped else ''} "
        f"and series come from a jackknife over {FOLDS} folds of the games.",
        PAIRING,
    ]
