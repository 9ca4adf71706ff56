"""What a report says, as plain text. HTML and Markdown are two ways of setting it."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields

from ...sim.engine.entrants import Entrant
from ...sim.game.names import numbered
from ...sim.plugins.loading import registered
from .cells import text_table
from .sections import Reportable, Section, TextTable
from .wording import counted

MOST_ROWS, PRINTED_ROWS = 300, 16
LONGEST_ABOUT = 600
_COMPOSED = re.compile(r"\s*(?P<throws>(?P<source>[^+(]+?)\s*(\(.*?\))?)\s*\+\s*(?P<pegs>.+)")


@dataclass(frozen=True)
class Shown:
    """A section with its table as text, and a note where that is not the whole table."""

    section: Section
    rows: TextTable
    note: str

    @property
    def long(self) -> bool:
        return len(self.rows) - 1 > PRINTED_ROWS


def shown(section: Section) -> Shown:
    rows = section.rows or text_table(section.table.head(MOST_ROWS), section.percent)
    total = len(section.rows) - 1 if section.rows else len(section.table)
    note = f"The first {MOST_ROWS} of {total:,} rows: criblab report --format csv gives them all."
    return Shown(section, rows[: MOST_ROWS + 1], note * (total > MOST_ROWS))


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
    return f"{result.games_in_words} · rules {rules_name(result)} · {result.seeds_in_words}"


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
    said.append("Built in" if player.built_in else f"Code fingerprint {player.fingerprint[:12]}")
    return " ".join(f"{sentence}." for sentence in said if sentence)


def players(result: Reportable) -> list[tuple[str, str]]:
    """Each player's name, and what it is."""
    entrants = result.run.players
    return list(zip(numbered([p.name for p in entrants]), map(_describe, entrants), strict=True))


def rules_table(result: Reportable) -> TextTable:
    settings = {name: str(value).lower() for name, value in vars(result.rules).items()}
    if result.varied_rule:
        settings |= dict.fromkeys(result.varied_rule.split(", "), "varied")
    rows = [
        [rule.name, settings[rule.name], rule.metadata["meaning"]] for rule in fields(result.rules)
    ]
    return [["Rule", "Setting", "Meaning"], *rows]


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
