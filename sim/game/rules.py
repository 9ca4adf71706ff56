"""The rules of a game, and the presets."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from .errors import InputError, unknown
from .notation import choice, whole_number

LONGEST_TARGET = 1000
KEPT = 4  # the cards that a player keeps, to play and to show
CRIB_SIZE = 4
SHOWN = 4  # the cards that are counted with the starter, whether a hand or a crib
MOST_COUNT = 31

_YES_NO = {"true": True, "yes": True, "on": True, "1": True}
_YES_NO |= {"false": False, "no": False, "off": False, "0": False}


def _rule(default: Any, meaning: str, allowed: range | tuple[str, ...] | None = None) -> Any:
    return field(default=default, metadata={"meaning": meaning, "allowed": allowed})


def _read_value(rule: dataclasses.Field[Any], value: object) -> int | bool | str:
    """A rule's value in its own type, from that type or from text."""
    allowed, what = rule.metadata["allowed"], f"The rule {rule.name!r}"
    word = str(value).strip().strip("\"'").strip().lower()
    if allowed is None:
        if word not in _YES_NO:
            raise InputError(f"{what} must be true or false, not {value!r}.")
        return _YES_NO[word]
    if word in ("none", "off", "no", "false", "0") and (0 in allowed or "none" in allowed):
        return 0 if isinstance(allowed, range) else "none"
    if isinstance(allowed, range):
        digits = word.removeprefix("+").removesuffix(".0")
        number = int(digits) if digits.isdecimal() and len(digits) < 20 else value
        return whole_number(number, what, allowed[0], allowed[-1])
    return choice(word, what, allowed)


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A form of the game. `Rules()` is `standard`: two players, six cards, to 121.

    Args:
        players: How many sit at the table, from 2 to 4.
        partners: Whether four play in two sides.
        target: The score that wins.
        skunk: The margin that makes a skunk, or 0 for none.
        double_skunk: The margin that makes a double skunk, or 0 for none.
        flush: `"standard"`, `"pub"` or `"none"`.
        heels: The dealer's points when the starter is a jack.
        cut: Whether the `"low"` or the `"high"` cut deals first.
        muggins: Whether an opponent may take unclaimed points.
        leads: Whether `"pone"` or the `"dealer"` plays the first card.
        shows_first: Whether `"pone"` or the `"dealer"` counts first.
        head_start: Points given to each side that does not deal first.

    Example:
        >>> from criblab.sim import Rules
        >>> Rules(players=3).dealt, Rules(target=91).skunk_line
        (5, 60)
    """

    players: int = _rule(2, "How many sit at the table.", range(2, 5))
    partners: bool = _rule(False, "Four players in two sides, partners sitting opposite.")
    target: int = _rule(121, "The score that wins.", range(1, LONGEST_TARGET + 1))
    skunk: int = _rule(
        31, "A win by this many or more is a skunk; 0 for none.", range(LONGEST_TARGET + 1)
    )
    double_skunk: int = _rule(
        61, "A win by this many or more is a double skunk; 0 for none.", range(LONGEST_TARGET + 1)
    )
    flush: str = _rule(
        "standard",
        "standard: 4, or 5 with the starter, and a crib needs all five. "
        "pub: a flat 2, hand or crib. none: no flushes.",
        ("standard", "pub", "none"),
    )
    heels: int = _rule(2, "The dealer's points when the starter is a jack.", range(11))
    cut: str = _rule(
        "low",
        "Who wins a cut for the first deal. low: the lowest rank, ties cut again. "
        "high: the highest, ties going by suit (spades, hearts, diamonds, clubs).",
        ("low", "high"),
    )
    muggins: bool = _rule(False, "An opponent who notices unclaimed points takes them.")
    leads: str = _rule("pone", "Who plays the first card of a deal.", ("pone", "dealer"))
    shows_first: str = _rule(
        "pone",
        "Who counts first. The dealer's crib always follows the dealer's hand.",
        ("pone", "dealer"),
    )
    head_start: int = _rule(
        0, "Points given to each side that does not deal first.", range(LONGEST_TARGET)
    )

    def __post_init__(self) -> None:
        for rule in dataclasses.fields(self):
            object.__setattr__(self, rule.name, _read_value(rule, getattr(self, rule.name)))
        if self.partners and self.players != 4:
            raise InputError(f"The rule 'partners' needs players = 4, not {self.players}.")
        if self.double_skunk and not self.skunk:
            raise InputError("There can be no 'double_skunk' without a 'skunk': set both to 0.")
        if 0 < self.double_skunk <= self.skunk:
            raise InputError(
                f"The 'double_skunk' margin ({self.double_skunk}) must be wider than the 'skunk' "
                f"margin ({self.skunk}), or 0 for none. Both are margins of victory, not scores."
            )
        if self.head_start >= self.target:
            raise InputError(
                f"The 'head_start' ({self.head_start}) must be below the 'target' ({self.target})."
            )

    def replace(self, **changes: object) -> "Rules":
        """These rules with some changed. Turning skunks off turns double skunks off too."""
        if not changes:
            return self
        rules = {rule.name: rule for rule in dataclasses.fields(self)}
        for name in changes.keys() - rules.keys():
            raise unknown("rule", name, rules)
        if "skunk" in changes and not _read_value(rules["skunk"], changes["skunk"]):
            changes.setdefault("double_skunk", 0)
        return dataclasses.replace(self, **changes)

    @property
    def sides(self) -> int:
        """How many scores there are. Seat `s` belongs to side `s % sides`."""
        return 2 if self.partners else self.players

    @property
    def dealt(self) -> int:
        """The cards dealt to each player."""
        return KEPT + self.to_discard

    @property
    def to_discard(self) -> int:
        return CRIB_SIZE // self.players

    @property
    def crib_extra(self) -> int:
        """The cards that go from the pack straight to the crib."""
        return CRIB_SIZE - self.players * self.to_discard

    @property
    def skunk_line(self) -> int:
        """The highest score that is skunked: negative where none is."""
        return self.target - self.skunk if self.skunk else -1

    @property
    def double_skunk_line(self) -> int:
        return self.target - self.double_skunk if self.double_skunk else -1

    def flush_points(self, crib: bool = False) -> tuple[int, int]:
        """The worth of four held cards of one suit: with a starter of another suit, and of it."""
        return {"standard": (0 if crib else 4, 5), "pub": (2, 2), "none": (0, 0)}[self.flush]

    def nearest_preset(self) -> tuple[str, dict[str, Any]]:
        """The preset most like these rules, and the changes that turn it into them."""

        def changes(preset: Rules) -> dict[str, Any]:
            return {name: v for name, v in vars(self).items() if v != getattr(preset, name)}

        name = min(PRESETS, key=lambda name: len(changes(PRESETS[name])))
        return name, changes(PRESETS[name])

    def __str__(self) -> str:
        name, changes = self.nearest_preset()
        listed = ", ".join(f"{rule}={str(value).lower()}" for rule, value in changes.items())
        return f"{name} with {listed}" if changes else name


STANDARD = Rules()
PRESETS = {
    "standard": STANDARD,
    "short": Rules(target=61, double_skunk=0),
    "pub": Rules(cut="high", flush="pub"),
    "three": Rules(players=3),
    "four": Rules(players=4),
    "partners": Rules(players=4, partners=True),
}
PRESET_SUMMARIES = {
    "standard": "Two players, six cards, to 121, as in tournaments",
    "short": "Once round the board, to 61, with no double skunk",
    "pub": "The higher cut deals, and any flush scores a flat 2",
    "three": "Three players, five cards each and one to the crib",
    "four": "Four players, each alone, five cards each",
    "partners": "Four players in two partnerships",
}


def five_card_hint(dealt: int, rules: Rules) -> str:
    """A sentence to end an error with, where a hand of this size looks like the older game."""
    if (dealt, rules.players) != (5, 2):
        return ""
    return " Five-card cribbage is not among criblab's rules: two players are dealt six cards each."
