"""An analysis in sentences and in short tables."""

from collections import Counter
from collections.abc import Iterator
from math import ceil

from ....strategies.pricing import GRADES
from ...render.sections import TextTable, grid
from ...render.wording import counted, listed, percent, rounded, rounded_percent, show
from ...stats.confidence import DEFAULT_LEVEL
from ...stats.estimates import Estimate
from .statistics import AnalyseStatistics, picking_deals

MOST_PLAYERS, MOST_MISCOUNTS = 6, 10  # in the summary and in the notes
_HABITS_EACH, _ERRORS_SHOWN = 3, 5
_LEAST_COST = 0.0005  # Less would be shown as 0.0%.

# The terms of an account, with the sign that each is shown with, so that the columns add up.
TERMS = {
    "start": ("Chance at the start", 1),
    "luck/deal": ("Luck of the deal", 1),
    "luck/starter": ("Luck of the starter", 1),
    "luck/unseen": ("Luck in the pegging and crib", 1),
    "cost/discarding": ("Own throws", -1),
    "cost/pegging": ("Own pegging", -1),
    "opponents_cost": ("Opponent's choices", 1),
    "miscounts": ("Miscounts", 1),
    "result": ("Result", 1),
}
_CAUSES = {"luck": "cards", "play": "play"}
_PLURALS = {"blunder": "blunders", "mistake": "mistakes", "inaccuracy": "inaccuracies"}
_MEANS = {
    "luck_removed": "Luck of the cards, a game",
    "adjusted_win_rate": "Luck-adjusted win rate",
    "cost": "Given up a game",
    "cost/discarding": "  in throws",
    "cost/pegging": "  in the play",
}


def title(stats: AnalyseStatistics) -> str:
    if len(stats.names) == 2:
        return f"{' against '.join(stats.names)}: luck and play"
    return f"Luck and play in {counted(len(stats.ledgers), 'game')}"


def whose(name: str) -> str:
    """To begin a sentence. A record with no names is between Me and an opponent."""
    return {"me": "My", "you": "Your"}.get(name.lower(), f"{name}'s")


def outcome(stats: AnalyseStatistics, game: int) -> str:
    one = stats.ledgers[game]
    if one.winner is None:
        return f"The record stops with {one.players[0]} on {one.scores[0]} to {one.scores[1]}."
    return f"{one.players[one.winner]} won {max(one.scores)}-{min(one.scores)}."


def _roughly(chance: Estimate | None, signed: bool = False, clear_of: float | None = None) -> str:
    """A cost or some luck, for a sentence. Tenths of a point matter only in a small one."""
    return rounded(chance, "%", signed, clear_of, whole_from=3)


def _given_up(cost: Estimate | None) -> str:
    if cost and abs(cost.value) < _LEAST_COST:
        return f"next to nothing (at most {ceil(100 * cost.high)}%)"
    return _roughly(cost)


def cards_and_play(stats: AnalyseStatistics, game: int, seat: int) -> str:
    terms, error = stats.account(game, seat), ceil(100 * stats.error_of_play(game))
    parts = [f"{terms[term]:+z.0%} ± {error} from the {name}" for term, name in _CAUSES.items()]
    return listed(parts + [f"{terms['miscounts']:+z.0%} from miscounts"] * bool(terms["miscounts"]))


def _one_game(stats: AnalyseStatistics) -> Iterator[str]:
    ledger, terms, errors = stats.ledgers[0], stats.account(0, 0), stats.errors(0)
    yield (
        f"{outcome(stats, 0)} {whose(ledger.players[0])} chance went from {terms['start']:.0%} to "
        f"{terms['result']:.0%}: {cards_and_play(stats, 0, 0)}."
    )
    for seat in dict.fromkeys([*(one.seat for one in errors), 0, 1]):
        name, own = ledger.players[seat], [one for one in errors if one.seat == seat]
        if not own:
            yield f"{whose(name)} choices, as far as they are known, had no clear error."
            continue
        grades = Counter(map(stats.grade_of, own))
        made = [f"{n} {word if n == 1 else _PLURALS[str(word)]}" for word, n in grades.items()]
        yield (
            f"{whose(name)} choices had {listed(made)}. The costliest gave up "
            f"{_roughly(stats.cost_of(own[0]), clear_of=0)} in deal {own[0].deal}: "
            f"{own[0].in_words()}."
        )


def _season(stats: AnalyseStatistics) -> Iterator[str]:
    name = stats.names[0]
    own, won = stats.players[name], f"{name} won {stats.wins(name):,} of"
    won += f" {counted(stats.games[name], 'game')}."
    if any(one.luck_removed for one in stats.ledgers):
        adjusted, luck = rounded_percent(own["adjusted_win_rate"], 0.5), own["luck_removed"]
        yield f"{won} With the luck of the cards taken out, the win rate is {adjusted}."
        verdict = "more than" if luck and luck.excludes(0) else "no more than"
        yield (
            f"{whose(name)} cards were worth {_roughly(luck, signed=True)} a game, which is "
            f"{verdict} chance usually brings."
        )
    else:
        yield won
    cost, others = (_given_up(own[term]) for term in ("cost", "opponents_cost"))
    unknown = any(any(one.unknown_throws) for one in stats.ledgers)
    but = ", leaving out the throws that are not known" if unknown else ""
    yield f"{name} gave up {cost} a game, and the other side {others}{but}."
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
            f"The record leaves out {counted(throws, 'throw')}. Any cost there is not known, so "
            "a game's account has it under luck."
        )
    if any(one.unsuited for one in stats.ledgers):
        yield "Where suits are left out, the hands are taken to hold no flush and no nobs."
    if unfinished := sum(one.winner is None for one in stats.ledgers):
        yield (
            f"The record stops before the end of {counted(unfinished, 'game')}. There the result "
            "is the chance of winning where it stops."
        )


def _with_unknown(shown: str, unknown: int, throws: int) -> str:
    """A cost of throws, some or all of which were not written."""
    if unknown == throws:
        return "not known"
    return f"{shown} ({unknown:,} of {throws:,} not known)" if unknown else shown


def account_rows(stats: AnalyseStatistics, game: int) -> TextTable:
    ledger, accounts = stats.ledgers[game], [stats.account(game, seat) for seat in (0, 1)]

    def cell(term: str, seat: int) -> str:
        value = TERMS[term][1] * accounts[seat][term]
        plain = term in ("start", "result") or abs(value) < _LEAST_COST
        shown = format(value, "z.1%" if plain else "+.1%")
        unknown = ledger.unknown_throws[seat] if term == "cost/discarding" else 0
        return _with_unknown(shown, unknown, ledger.deals)

    terms = (term for term in TERMS if term != "miscounts" or accounts[0][term])
    rows = ((TERMS[term][0], [cell(term, 0), cell(term, 1)]) for term in terms)
    return grid("Chance of winning", ledger.players, rows)


def error_rows(stats: AnalyseStatistics, game: int, most: int | None = None) -> TextTable:
    players = stats.ledgers[game].players
    rows = [
        [
            *(str(stats.grade_of(one)).capitalize(), players[one.seat], str(one.deal)),
            *(one.position, one.hand),
            "(the throw)" if one.decision == "discarding" else one.pile or "(the lead)",
            *(one.chosen, one.best, percent(stats.cost_of(one))),
        ]
        for one in stats.errors(game)[:most]
    ]
    situation = "Player", "Deal", "Score (*dealer)", "Holding", "After"
    return [["Costliest", *situation, "Chose", "Best", "Cost"], *rows]


def player_rows(stats: AnalyseStatistics, names: list[str]) -> TextTable:
    """A row for each player."""

    def cell(name: str, term: str) -> str:
        shown = show(stats.players[name][term], "%", signed="luck" in term)
        return _with_unknown(shown, *stats.throws(name)) if term == "cost/discarding" else shown

    rows = [
        [name, f"{stats.games[name]:,}", percent(stats.players[name]["win_rate"])]
        + [cell(name, term) for term in _MEANS]
        for name in names
    ]
    return [["", "Games", "Win rate", *_MEANS.values()], *rows]


def habit_rows(stats: AnalyseStatistics, names: list[str], each: int | None = None) -> TextTable:
    rows = [
        [f"{name} {one.habit}", f"{one.times:,}", percent(one.cost), one.example]
        for name in names
        for one in stats.habits[name][:each]
    ]
    return [["Costliest habits", "Times", "Cost a game", "For example"], *rows]


def summary(stats: AnalyseStatistics) -> list[TextTable]:
    if stats.single:
        tables = [error_rows(stats, 0, _ERRORS_SHOWN), account_rows(stats, 0)]
    else:
        # One game of an opponent's says next to nothing, so only the report lists those.
        names = [name for name in stats.names if stats.games[name] > 1] or stats.names
        by_player = player_rows(stats, names[:MOST_PLAYERS])
        tables = [list(map(list, zip(*by_player, strict=True)))]
        tables.append(habit_rows(stats, names[:2], _HABITS_EACH))
    return [table for table in tables if len(table) > 1]


def method(stats: AnalyseStatistics) -> list[str]:
    against = stats.run.settings.get("against", "champion")
    level = f" (at the {DEFAULT_LEVEL} level)" if stats.level != DEFAULT_LEVEL else ""
    paired = len(set(stats.groups)) < len(stats.groups)
    grades = listed([f"{least:.0%} for {word}" for word, least in GRADES.items()])
    return [
        "Every figure is a chance of winning. A choice is judged on what its maker could know: the "
        f"other hand is drawn as {against} is likely to have held it, given the cards and goes so "
        f"far. The deal is played out by champion against {against}, and the rest of the game is "
        "valued as between equals, by champion's win table.",
        f"The best choice is champion's, unless another clearly beats it{level} on "
        f"{picking_deals(stats.deals):,} deals. Its lead over the choice made is measured on "
        f"{stats.deals:,} fresh deals, so a cost carries no bias from the picking, and can come "
        f"out below zero. A cost that is clear of zero is graded from {grades}.",
        "In a game's account, luck is all of the change in the chance that the costs and miscounts "
        "leave. The luck of the deal and of the starter are the jumps in the chance at those "
        "moments, with both hands face up. The rest is luck in the pegging and the crib, where a "
        "sound choice can meet the wrong cards.",
        "An adjusted win rate takes out less than that: only the luck of the ranks in the starters "
        "and in hands that are written whole throughout a game. That averages zero however anyone "
        "plays, so the rate has no bias.",
        f"A ± or a range in brackets is a {stats.level} interval. For one choice or one game it "
        "covers the rollouts' error. For a mean over games it is Student's, with "
        f"{'each pair of games on the same cards' if paired else 'the game'} as the sample, and "
        "for habits it has Bonferroni's correction. The upper end of a mean cost also allows for "
        "blunders too rare to have been seen. A cost's interval does not cover an error in "
        "champion's own play or table.",
    ]
