"""What a report says of its runs: how they were played, by whom, and how to play them again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import fields
from itertools import groupby

from ...sim.engine.entrants import Entrant
from ...sim.game.names import numbered
from ...sim.plugins.loading import registered
from .blocks import Method, RunCredit
from .sections import Reportable, TextTable
from .wording import counted, listed

LONGEST_ABOUT = 600
# A sentence that points back to the one before it stays with that one.
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])(?!(?:That|This|These|They|Their|Its?|Each|So)\b)")
_COMPOSED = re.compile(r"\s*(?P<throws>(?P<source>[^+(]+?)\s*(\(.*?\))?)\s*\+\s*(?P<pegs>.+)")


def rules_name(result: Reportable) -> str:
    """A rule that is varied has no one value to show."""
    if not (varied := result.varied_rule):
        return str(result.rules)
    preset, changes = result.rules.nearest_preset()
    others = [
        f"{name}={str(value).lower()}"
        for name, value in changes.items()
        if name not in varied.split(", ")
    ]
    return f"{preset} with {', '.join([*others, f'{varied} varied'])}"


def byline(result: Reportable) -> str:
    about = result.games_in_words, f"rules {rules_name(result)}", result.seeds_in_words
    return " · ".join([*about, f"{result.level} intervals"])


def warning(result: Reportable) -> str:
    return (
        "Partial run: it stopped before its end, and everything here is from the "
        f"{counted(result.games, 'game')} played by then."
        if result.partial
        else ""
    )


def _halves(spec: str) -> str:
    """What `A+B` does. Its files may be gone, so only the text can tell it from `a+b.py`."""
    found = _COMPOSED.fullmatch(spec)
    if not found or not (found["source"] in registered() or re.search(r"\.py|:", found["source"])):
        return ""
    return f"Throws as {found['throws']} does, and pegs as {found['pegs']} does"


def _describe(player: Entrant) -> str:
    about = player.about[:LONGEST_ABOUT] + ("…" if len(player.about) > LONGEST_ABOUT else "")
    said = [about.rstrip(".") or _halves(player.spec or "")]
    if player.spec != player.name:
        said.append(f"Entered as {player.spec or 'a Python object'}")
    if player.overlook:
        said.append(f"Overlooks {100 * player.overlook:g}% of its scoring combinations")
    if player.notice != 1:
        said.append(f"Notices {100 * player.notice:g}% of those that opponents miss")
    said.append("Built in" if player.built_in else f"Fingerprint {player.full_fingerprint[:12]}")
    return " ".join(f"{sentence}." for sentence in said if sentence)


def players(result: Reportable) -> list[tuple[str, str]]:
    """Each player's name, and what it is."""
    entrants = result.run.players
    return list(zip(numbered([p.name for p in entrants]), map(_describe, entrants), strict=True))


def _rules_table(results: Sequence[Reportable]) -> TextTable:
    """With a column for each set of rules that was played."""
    played: dict[tuple[str, ...], list[int]] = {}
    for number, result in enumerate(results, 1):
        settings = {name: str(value).lower() for name, value in vars(result.rules).items()}
        settings |= dict.fromkeys((result.varied_rule or "").split(", "), "varied")
        column = tuple(settings[rule.name] for rule in fields(result.rules))
        played.setdefault(column, []).append(number)
    rows = [
        [rule.name, *settings, rule.metadata["meaning"]]
        for rule, *settings in zip(fields(results[0].rules), *played, strict=True)
    ]
    headings = map(_runs, played.values()) if len(played) > 1 else ["Setting"]
    return [["Rule", *headings, "Meaning"], *rows]


def _runs(numbers: Sequence[int]) -> str:
    return f"Run{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)))}"


def _paragraphs(results: Sequence[Reportable]) -> list[str]:
    """The runs' methods, with each sentence once: first what holds for all, then run by run."""
    holds_for: dict[str, set[int]] = {}
    paragraph_of: dict[str, str] = {}
    for number, result in enumerate(results, 1):
        for paragraph in result.method():
            for sentence in _SENTENCE_END.split(paragraph):
                paragraph_of.setdefault(sentence, paragraph)
                holds_for.setdefault(sentence, set()).add(number)
    shared = [sentence for sentence, runs in holds_for.items() if len(runs) == len(results)]
    paragraphs = [" ".join(sentences) for _, sentences in groupby(shared, paragraph_of.get)]
    others = sorted((s for s in holds_for if s not in shared), key=lambda s: sorted(holds_for[s]))
    for runs, sentences in groupby(others, lambda sentence: sorted(holds_for[sentence])):
        first, *rest = (" ".join(some) for _, some in groupby(sentences, paragraph_of.get))
        paragraphs += [f"{_runs(runs)}: {first}", *rest]
    return paragraphs


def _players(results: Sequence[Reportable]) -> list[tuple[str, str]]:
    """Each player once. Where one name stood for different players, their runs tell them apart."""
    played_in: dict[tuple[str, str], list[int]] = {}
    for number, result in enumerate(results, 1):
        for player in players(result):
            played_in.setdefault(player, []).append(number)
    names = [name for name, _ in played_in]
    return [
        (f"{name} ({_runs(numbers).lower()})" if names.count(name) > 1 else name, about)
        for (name, about), numbers in played_in.items()
    ]


def reproducing(result: Reportable) -> str:
    run = result.run
    said = f"Played by criblab {run.version} with the {result.seeds_in_words}. "
    if any(player.spec is None for player in run.players):
        return said + (
            "Some players were Python objects. With a file in place of each one's name, this "
            "command plays the same games again:"
        )
    if any(player.overlook for player in run.players) and "overlook" not in result.command:
        return said + "This command is the nearest, but its players overlook no points:"
    return said + "This command plays the same games again:"


def method(results: Sequence[Reportable], whole: Sequence[Reportable]) -> Method:
    """A result that the report does not show `whole` has its notes here, so that none is lost."""
    runs = []
    for number, result in enumerate(results, 1):
        notes = [] if result in whole else [warning(result), *result.notes]
        title = f"Run {number}. {result.title}" * (len(results) > 1 or result not in whole)
        about = byline(result) if title else ""
        notes = list(filter(None, notes))
        runs.append(RunCredit(title, about, notes, reproducing(result), result.command))
    rules = {rules_name(result) for result in results}
    rules_title = f"Rules: {rules.pop()}" if len(rules) == 1 else "Rules"
    return Method(_paragraphs(results), _players(results), rules_title, _rules_table(results), runs)
