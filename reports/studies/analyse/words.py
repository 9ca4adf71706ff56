"""An analysis in sentences and in short tables."""

from collections.abc import Iterator
from math import ceil

from ...render.sections import TextTable, grid
from ...render.wording import counted, listed, percent, rounded, rounded_percent, show
from ...stats.confidence import DEFAULT_LEVEL
from ...stats.estimates import Estimate
from .ledger import Decision, picking_deals
from .statistics import AnalyseStatistics, Habit

MOST_PLAYERS, MOST_MISCOUNTS = 6, 10  # in the summary and in the notes
_HABITS_EACH = 3
_LEAST_COST = 0.0005  # Less would be listed as 0.0%.

# The terms of an account, with the sign that each is shown with, so that the columns add up.
TERMS = {
    "start": ("Chance at the start", 1),
    "luck/deal": ("Luck of the deal", 1),
    "luck/starter": ("Luck of the starter", 1),
    "luck/unseen": ("Luck of the unseen cards", 1),
    "cost/discarding": ("Own throws", -1),
    "cost/pegging": ("Own cards in the play", -1),
    "opponents_cost": ("Opponent's choices", 1),
    "miscounts": ("Miscounts", 1),
    "result": ("Result", 1),
}
_MEANS = {
    "luck": "Luck a game",
    "adjusted_win_rate": "Luck-adjusted win rate",
    "cost": "Given up a game",
    "cost/discarding": "  in throws",
    "cost/pegging": "  in the play",
}


def title(stats: AnalyseStatistics) -> str:
    if len(stats.names) == 2:
        return f"{' against '.join(stats.names)}: luck and play"
    return f"Luck and play in {counted(len(stats.ledgers), 'game')}"


def outcome(stats: AnalyseStatistics, game: int) -> str:
    one = stats.ledgers[game]
    if one.winner is None:
        return f"The record stops with {one.players[0]} on {one.scores[0]} to {one.scores[1]}."
    return f"{one.players[one.winner]} won {max(one.scores)}-{min(one.scores)}."


def in_words(one: Decision) -> str:
    """`at 12-9*, after 7 4, holding 4 9 K, play 4, not 9`."""
    verb = "throw" if one.decision == "discarding" else "play" if one.pile else "lead"
    after = f"after {one.pile}, " if one.pile else ""
    return f"at {one.position}, {after}holding {one.hand}, {verb} {one.best}, not {one.chosen}"


def _roughly(chance: Estimate | None, signed: bool = False, clear_of: float | None = None) -> str:
    """A cost or some luck, for a sentence. Tenths of a point matter only in a small one."""
    return rounded(chance, "%", signed, clear_of, whole_from=3)


def _given_up(cost: Estimate | None) -> str:
    if cost and abs(cost.value) < _LEAST_COST:
        return f"next to nothing (at most {ceil(100 * cost.high)}%)"
    return _roughly(cost)


def _one_game(stats: AnalyseStatistics) -> Iterator[str]:
    ledger, terms = stats.ledgers[0], stats.account(0, 0)
    parts = [f"{terms['luck']:+z.0%} from the cards", f"{terms['play']:+z.0%} from the play"]
    parts += [f"{terms['miscounts']:+z.0%} from miscounts"] if terms["miscounts"] else []
    yield (
        f"{outcome(stats, 0)} {ledger.players[0]}'s chance went from {terms['start']:.0%} to "
        f"{terms['result']:.0%}: {listed(parts)}."
    )
    for seat, name in enumerate(ledger.players):
        clear = [d for d in stats.departures(0) if d.seat == seat and stats.cost_of(d).low > 0]
        if worst := max(clear, key=lambda one: one.cost, default=None):
            cost = f"{_roughly(stats.cost_of(worst), clear_of=0)} in deal {worst.deal}"
            yield f"{name}'s costliest choice gave up {cost}: {in_words(worst)}."
        else:
            yield f"Of {name}'s choices that could be judged, none was clearly wrong."


def _season(stats: AnalyseStatistics) -> Iterator[str]:
    name = stats.names[0]
    own = stats.players[name]
    adjusted = rounded_percent(own["adjusted_win_rate"], 0.5)
    cost, others = (_given_up(own[term]) for term in ("cost", "opponents_cost"))
    yield (
        f"{name} won {stats.wins(name):,} of {counted(stats.games[name], 'game')}. With the luck "
        f"taken out, the win rate is {adjusted}: {name} gave up {cost} a game, and the other side "
        f"{others}."
    )
    assert own["luck"]
    verdict = "more than" if own["luck"].excludes(0) else "no more than"
    luck = _roughly(own["luck"], signed=True)
    yield f"{name}'s luck was {luck} a game, which is {verdict} chance usually brings."
    for name in stats.names[:MOST_PLAYERS]:
        if clear := [one for one in stats.habits[name] if one.cost.low > 0]:
            yield (
                f"Of the habits that clearly cost {name} something, the costliest: "
                f"{clear[0].habit}, at {_roughly(clear[0].cost, clear_of=0)} a game."
            )


def findings(stats: AnalyseStatistics) -> list[str]:
    return list(_one_game(stats) if stats.single else _season(stats))


def miscounts(stats: AnalyseStatistics) -> list[str]:
    return [said for one in stats.ledgers for said in one.miscounts]


def notes(stats: AnalyseStatistics) -> Iterator[str]:
    yield from stats.run.settings["notes"]
    yield from (found := miscounts(stats))[:MOST_MISCOUNTS]
    if len(found) > MOST_MISCOUNTS:
        yield (
            f"In all, {len(found):,} scores differ from the cards; the JSON and the report list "
            "them. If the games had other rules, give those."
        )
    if throws := sum(sum(one.unknown_throws) for one in stats.ledgers):
        yield (
            f"The record leaves out {counted(throws, 'throw')}. Those cannot be judged, and what "
            "they cost is counted as luck."
        )
    if any(one.unsuited for one in stats.ledgers):
        yield "Where suits are left out, the hands are taken to hold no flush and no nobs."
    if unfinished := sum(one.winner is None for one in stats.ledgers):
        yield (
            f"The record stops before the end of {counted(unfinished, 'game')}. There the result "
            "is the chance of winning where it stops."
        )


def account_rows(stats: AnalyseStatistics, game: int) -> TextTable:
    accounts = [stats.account(game, seat) for seat in (0, 1)]

    def cells(term: str, sign: int) -> list[str]:
        style = "z.1%" if term in ("start", "result") else "+z.1%"
        return [format(sign * terms[term], style) for terms in accounts]

    shown = (term for term in TERMS if term != "miscounts" or accounts[0][term])
    rows = ((TERMS[term][0], cells(term, TERMS[term][1])) for term in shown)
    return grid("Chance of winning", stats.ledgers[game].players, rows)


def decision_rows(stats: AnalyseStatistics, game: int) -> TextTable:
    """The choices that cost something. One that did better than the best has no place here."""
    players = stats.ledgers[game].players
    rows = [
        [
            *(str(one.deal), players[one.seat], one.position, one.hand),
            "(the throw)" if one.decision == "discarding" else one.pile or "(the lead)",
            *(one.chosen, one.best, percent(stats.cost_of(one))),
        ]
        for one in stats.departures(game)
        if one.cost >= _LEAST_COST
    ]
    return [["Deal", "Player", "Score", "Holding", "After", "Chose", "Best", "Cost"], *rows]


def player_rows(stats: AnalyseStatistics, names: list[str]) -> TextTable:
    """A row for each player."""
    headings = ["", "Games", "Win rate", *_MEANS.values()]
    rows = [
        [
            *(name, f"{stats.games[name]:,}", percent(stats.players[name]["win_rate"])),
            *(show(stats.players[name][term], "%", signed=term == "luck") for term in _MEANS),
        ]
        for name in names
    ]
    return [headings, *rows]


def example(stats: AnalyseStatistics, habit: Habit) -> str:
    game, decision = habit.example
    return f"{stats.game_name(game)}, {in_words(decision)}"


def habit_rows(stats: AnalyseStatistics, names: list[str], each: int | None = None) -> TextTable:
    rows = [
        [f"{name} {one.habit}", f"{one.times:,}", percent(one.cost), example(stats, one)]
        for name in names
        for one in stats.habits[name][:each]
    ]
    return [["Costliest habits", "Times", "Cost a game", "For example"], *rows]


def summary(stats: AnalyseStatistics) -> list[TextTable]:
    if stats.single:
        tables = [account_rows(stats, 0), decision_rows(stats, 0)]
    else:
        # One game of an opponent's says next to nothing, so only the report lists those.
        names = [name for name in stats.names if stats.games[name] > 1] or stats.names
        by_player = player_rows(stats, names[:MOST_PLAYERS])
        tables = [list(map(list, zip(*by_player, strict=True)))]
        tables.append(habit_rows(stats, names[:2], _HABITS_EACH))
    return [table for table in tables if len(table) > 1]


def method(stats: AnalyseStatistics) -> list[str]:
    unless = f", unless another clearly beats it on {picking_deals(stats.deals):,} deals"
    if stats.level != DEFAULT_LEVEL:
        unless += f" (at the {DEFAULT_LEVEL} level, whatever that of the intervals)"
    paired = len(set(stats.groups)) < len(stats.groups)
    return [
        "Every figure is a chance of winning between two champion players, who play the deal out; "
        "champion's win table values the rest of the game. A choice is judged on what its maker "
        "could know. The other hand is drawn as champion would have held it, given the cards and "
        "goes seen so far.",
        f"The best choice is champion's{unless}. Its lead over the choice made is measured on "
        f"{stats.deals:,} fresh deals, so a cost carries no bias from the picking. A single cost "
        "can come out below zero, by chance or because the choice made was better.",
        "Luck is all of the change in the chance that the costs and miscounts leave. The luck of "
        "the deal and of the starter are the jumps in the chance at those moments, with both hands "
        "face up. The rest is the luck of the unseen cards: a sound choice can meet the wrong "
        "hand. That part averages zero only as far as the opponent's play resembles champion's, "
        "and the interval of a luck-adjusted win rate leaves that bias out.",
        f"A ± or a range in brackets is a {stats.level} interval. For one choice it covers the "
        "rollout's error. For a mean over games it is Student's, with "
        f"{'each pair of games on the same cards' if paired else 'the game'} as the sample, and "
        "for habits it has Bonferroni's correction. The upper end of a mean cost also allows for "
        "blunders too rare to have been seen. None covers an error in champion's own play or "
        "table.",
    ]
