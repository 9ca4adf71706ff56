"""A review in sentences and in short tables."""

from collections.abc import Iterator

from ....sim.game.rules import KEPT
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....sim.storage.runs import Json
from ...render.sections import TextTable
from ...render.wording import counted, listed, percent, rounded, rounded_percent, show
from ...stats.estimates import Estimate, negated, percentage_points
from ..shared.words import sampling
from .habits import HALVES
from .statistics import KINDS, STREET, STREETS, Finding, ReviewStatistics

_KINDS_IN_WORDS = (
    *("the throw as dealer", "the throw as pone"),
    *("the opening lead", "the reply to the lead", "the later cards"),
)


def in_100(edge: Estimate | None) -> str:
    """For a table: games in 100. A part with no disagreement in it is a plain zero."""
    return show(percentage_points(edge), signed=True) if edge and edge.value else "0"


def _signed(edge: Estimate) -> str:
    return rounded(percentage_points(edge), signed=True, interval=True) if edge.value else "0"


def _size(edge: Estimate) -> str:
    return rounded(percentage_points(edge if edge.value > 0 else negated(edge)), interval=True)


def _differ(stats: ReviewStatistics) -> bool:
    if stats.edge:
        return bool(stats.tallies["decisions"].total("differ/*"))
    return stats.tallies["mistakes"].any()


def title(stats: ReviewStatistics) -> str:
    (a, b), edge = stats.players, stats.edge
    if not (stats.in_wins and edge):
        return f"Where {a} loses points"
    if not edge.excludes(0):
        return f"Where {a} and {b} differ"
    return f"Why {a} beats {b}" if edge.value > 0 else f"Why {a} loses to {b}"


def about_points(stats: ReviewStatistics) -> str:
    (a, b), lost = stats.players, stats.points_lost
    if not (total := lost["total"]["both"]):
        return f"No deal began with both sides {FAR_FROM_TARGET} or more from the target."
    parts = " and ".join(f"{rounded(lost[half]['both'])} in {half}" for half in HALVES)
    if total.low > 0:
        return (
            f"{a} loses {rounded(total, interval=True)} points a deal compared with {b}: {parts}."
        )
    if total.high < 0:
        gained = rounded(negated(total), interval=True)
        halves = {half: negated(one) for half in HALVES if (one := lost[half]["both"])}
        gains = (f"{rounded(one, signed=True)} in {half}" for half, one in halves.items())
        return f"{a} makes {gained} more points a deal than {b}: {' and '.join(gains)}."
    return f"These games do not show that {a} loses points to {b} in all. A deal costs it {parts}."


def _about_edge(stats: ReviewStatistics, edge: Estimate) -> str:
    a, b = stats.players
    parts = " and ".join(
        f"{_signed(one)} in {half}" for half, one in stats.edge_by_decision.items()
    )
    if not edge.excludes(0):
        size = f"{_signed(edge)} games in 100"
        return f"Neither {a} nor {b} has a clear edge: {a}'s is {size}, with {parts}."
    way = "more" if edge.value > 0 else "fewer"
    return f"{a}'s choices win it {_size(edge)} {way} games in 100 than {b}'s would: {parts}."


def _largest(stats: ReviewStatistics, parts: dict[str, Estimate]) -> str:
    """The largest clear part with any that may be as large, and the largest of the other sign."""
    by_size = sorted(parts, key=lambda where: -abs(parts[where].value))
    if not (clear := [where for where in by_size if parts[where].excludes(0)]):
        return ""
    most = parts[clear[0]]
    verb, opposite = ("gains", "loses") if most.value > 0 else ("loses", "gains")
    near = [at for at in by_size if parts[at].low <= most.high and most.low <= parts[at].high]
    alike = [at for at in near if at in clear]
    sizes = [f"{at} ({_size(parts[at])}{' games in 100' * (at == alike[0])})" for at in alike]
    others = [at for at in clear if parts[at].value * most.value < 0]
    but = f", but {opposite} {_size(parts[others[0]])} {others[0]}" if others else ""
    # An unclear part may be the largest, and then none is said to be.
    how = "about as much " if len(alike) > 2 else "most " if alike == near else ""
    return f"{stats.strategy} {verb} {how}{listed(sizes)}{but}."


def about_kinds(stats: ReviewStatistics) -> str:
    parts = zip(_KINDS_IN_WORDS, stats.edge_by_kind.values(), strict=True)
    largest = _largest(stats, {f"in {kind}": edge for kind, edge in parts})
    return (
        f"{largest or 'No kind of decision clearly favours either player.'} The two differ in "
        f"{rounded_percent(stats.disagreement())} of the decisions that offer a choice."
    )


def about_streets(stats: ReviewStatistics) -> str:
    parts = zip(STREETS, stats.edge_by_street, strict=True)
    largest = _largest(stats, {f"on {street} street": edge for street, edge in parts})
    return largest or "No street clearly favours either player."


def about_sum(stats: ReviewStatistics) -> str:
    edge, played, left = stats.edge, stats.edge_as_played, stats.unexplained
    assert edge and played and left
    verdict = "The parts do not quite add up" if left.excludes(0) else "The parts add up"
    return (
        f"{verdict}: their sum is {_signed(edge)} games in 100, the edge as played is "
        f"{_signed(played)}, and {_signed(left)} is left unexplained."
    )


def example_in_words(example: Json | None, with_score: bool = False) -> str:
    """`after 7H 4D, holding 4C 9S KS, play 4C, not 9S`."""
    if not example:
        return "–"
    worse = example["chosen" if example["better"] != example["chosen"] else "other"]
    hand, pile, better, worse = map(
        " ".join, (example["hand"], example["pile"], example["better"], worse)
    )
    throwing = len(example["hand"]) > KEPT
    when = [f"at {example['position']}"] if with_score else []
    when += [f"as {example['role']}"] if throwing and "role" in example else []
    when += [f"after {pile}"] if pile else ["on a new count"] * (len(example["hand"]) < KEPT)
    verb = "throw" if throwing else "play" if pile else "lead"
    return f"{', '.join([*when, f'holding {hand}'])}, {verb} {better}, not {worse}"


def who_follows(stats: ReviewStatistics, one: Finding) -> str:
    """The player who makes the better choice, with its share of the times unless that is all."""
    name, share = stats.players[one.followed < 0.5], max(one.followed, 1 - one.followed)
    return name if share >= 0.995 else f"{name} ({share:.0%})"


def how_often(one: Finding) -> str:
    if one.per_game > 0.5:
        return f"{one.per_game:.1f} times a game"
    return f"once in {float(f'{1 / one.per_game:.2g}'):,g} games"


def about_situation(stats: ReviewStatistics, one: Finding) -> str:
    return (
        f"{one.sentence} That is {stats.players[one.followed < 0.5]}'s way. The two differ like "
        f"this {how_often(one)}, and each time it adds {rounded(one.wins_each, '%', clear_of=0)} "
        f"to the chance of winning. For example: {example_in_words(one.example, True)}."
    )


def findings(stats: ReviewStatistics) -> Iterator[str]:
    (a, b), edge = stats.players, stats.edge
    if not _differ(stats):
        games = counted(stats.part.played, "game")
        yield f"{a} gains and loses nothing: in {games} it always chose as {b} would."
        return
    if not stats.in_wins:
        yield about_points(stats)
    if edge:
        yield from (_about_edge(stats, edge), about_kinds(stats), about_streets(stats))
        yield from (about_situation(stats, one) for one in stats.lessons)
        yield about_sum(stats)


def notes(stats: ReviewStatistics) -> Iterator[str]:
    if not stats.edge:
        yield "This run priced choices in points alone. Extend it by any number of games for wins."
    if not stats.run.finished:
        yield "Situations and examples are found when the run is finished."
    elif stats.edge and _differ(stats) and not stats.situations:
        yield "No situation held up in the games kept back to test it. More games may find some."
    if stats.setup.played or stats.setup.kept or stats.setup.thrown:
        yield (
            "Hidden cards are drawn to suit the choices that are given, so the two players may "
            "start with different hands. That is not priced, and is left unexplained."
        )
    if stats.run.settings.get("slowness"):
        yield (
            f"Neither player is built in or compiled, so {stats.players[stats.judge]} was also "
            "asked about positions outside its own games."
        )


def loss_rows(stats: ReviewStatistics) -> TextTable:
    rows = [[k.capitalize(), *map(show, by.values())] for k, by in stats.points_lost.items()]
    return [["Points lost a deal", "As dealer", "As pone", "Both"], *rows]


def kind_rows(stats: ReviewStatistics) -> TextTable:
    def row(name: str, kind: str, edge: Estimate | None) -> list[str]:
        points = stats.points(kind)
        return [
            name,
            percent(stats.disagreement(kind)),
            in_100(edge),
            show(points, signed=True) if points.value else "0",
        ]

    rows = [row(kind.capitalize(), kind, edge) for kind, edge in stats.edge_by_kind.items()]
    headings = [f"{stats.strategy}'s edge", "They differ", "Games in 100", "Points a game"]
    return [headings, *rows, row("All", "*", stats.edge)]


def street_name(k: int) -> str:
    holes = f"{k * STREET} on" if k == len(STREETS) - 1 else f"{k * STREET}-{(k + 1) * STREET - 1}"
    return f"{STREETS[k].capitalize()} street ({holes})"


def street_rows(stats: ReviewStatistics, kinds: tuple[str, ...] = KINDS) -> TextTable:
    cells, edges = stats.edge_by_kind_and_street, stats.edge_by_street
    rows = [
        [street_name(k), in_100(edges[k]), *(in_100(cells.get((kind, street))) for kind in kinds)]
        for k, street in enumerate(STREETS)
    ]
    return [["Score before the deal", "Games in 100", *map(str.capitalize, kinds)], *rows]


def sum_rows(stats: ReviewStatistics) -> TextTable:
    edges = {
        "Sum of the priced choices": stats.edge,
        "Edge as played": stats.edge_as_played,
        "Left unexplained": stats.unexplained,
    }
    return [["The whole edge", "Games in 100"], *([k, in_100(one)] for k, one in edges.items())]


def summary(stats: ReviewStatistics) -> list[TextTable]:
    tables = [] if stats.in_wins else [loss_rows(stats)]
    if stats.edge and _differ(stats):
        tables += [kind_rows(stats), street_rows(stats, ()), sum_rows(stats)]
    rows = [["At the table", "(The chooser's score is first, and * marks the dealer.)"]]
    for one in stats.lessons:
        gain = f"{show(one.wins_each, '%', True)} each time, {how_often(one)}"
        rows += [
            [f"As {stats.players[one.followed < 0.5]} does", one.sentence],
            ["  Chance of winning", gain],
            ["  For example", example_in_words(one.example, True)],
            [f"  Deal {one.example['deal']} of", one.example["replay"]],
        ]
    return [*tables, rows] if stats.lessons else tables


def method(stats: ReviewStatistics) -> Iterator[str]:
    judge, other = stats.players[stats.judge], stats.players[1 - stats.judge]
    yield f"{judge} was the judge: it was asked what it would do at each of {other}'s decisions."
    yield sampling([stats.part])
    yield (
        "Where the two differ, the rest of the deal is played both ways on the real cards, with "
        "the judge playing on for both sides. Its end is valued in points, and in wins on a board "
        "map of the judge against itself, less the luck of the cut. On average these prices add "
        "up to the edge (the performance difference lemma), apart from any error in the map. A "
        "throw near the end of the game is priced on several deals of the unseen cards. Far from "
        "the end, a throw that is compared with expert's has its points from expert's tables."
    )
    yield (
        "Situations are sought in the earlier games, by a beam search over what a player at the "
        "table knows, and are measured only in the later games. A situation covers only the times "
        "that the two players differed in that way, and situations may overlap."
    )
    yield (
        f"A ± or a range in brackets is Student's {stats.level} interval for the luck of the "
        "cards, or Wilson's for a rate. Those of the situations, of the map, of the kinds of "
        "decision on each street, and of any habits and single choices have Bonferroni's "
        "correction, and so hold all at once."
    )
