"""Rules from a preset's name, a TOML file or `name=value` settings, and back to TOML."""

import dataclasses
import json
import os
import re
import textwrap
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .errors import InputError, unknown
from .rules import PRESETS, STANDARD, Rules, five_card_hint
from .text_files import decode

LARGEST_FILE = 100_000

RulesLike = Rules | str | os.PathLike[str]

_TYPOGRAPHY = str.maketrans("“”„‘’\u00a0\u202f\u3000", '"""\'\'   ', "\ufeff\u200b\x1a\0")
_BARE_WORD = re.compile(r"^([^#=\n]+=[ \t]*)([A-Za-z]+|0\d+)(?=[ \t]*(#|$))", re.MULTILINE)
_SPACED_KEY = re.compile(r"^([ \t]*[A-Za-z]+)[ \t]+(?=[A-Za-z]+[ \t]*=)", re.MULTILINE)


def load_rules(rules: RulesLike = "standard", /, **changes: object) -> Rules:
    """Rules from a preset or a file.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        **changes: Single rules to change, such as `target=61`.

    Returns:
        The rules.

    Example:
        >>> from criblab.sim import load_rules
        >>> print(load_rules("pub", target=91))
        pub with target=91
    """
    if isinstance(rules, Rules):
        return rules.replace(**changes)
    name = str(rules).strip().lower()
    if isinstance(rules, str) and name in PRESETS:
        return PRESETS[name].replace(**changes)
    path = Path(os.path.expanduser(str(rules)))
    if not (name and (os.path.exists(path) or path.suffix or len(path.parts) > 1)):
        return preset_named(str(rules)).replace(**changes)
    try:
        settings = _by_rule_name(_flatten(_parse(_read_text(path))))
        if not settings:
            raise InputError("It sets no rules.")
        loaded = preset_named(str(settings.pop("preset", "standard"))).replace(**settings)
    except OSError as error:
        raise InputError(f"Cannot read the rules file {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"In the rules file {path}: {error}") from None
    return loaded.replace(**changes)


def preset_named(name: str) -> Rules:
    if (preset := PRESETS.get(name.strip().lower())) is None:
        hint = five_card_hint(5, STANDARD) if re.match(r"\s*(five|5)", name, re.I) else ""
        raise InputError(f"{unknown('rules preset', name, PRESETS)}{hint}")
    return preset


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """Rule changes from `name=value` texts."""
    pairs = []
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"Write a rule as name=value, such as target=61, not {setting!r}.")
        pairs.append((name, value))
    return _by_rule_name(pairs)


def rules_toml(rules: RulesLike = STANDARD) -> str:
    """Write rules as a commented TOML file, which `load_rules` reads back.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.

    Returns:
        The file's text.

    Example:
        >>> from criblab.sim import rules_toml
        >>> "target = 61" in rules_toml("short")
        True
    """
    rules = load_rules(rules)
    lines = [f"# Cribbage rules: {rules}.", "# Use with: criblab match A B --rules THIS_FILE"]
    for rule in dataclasses.fields(rules):
        allowed, note = rule.metadata["allowed"], rule.metadata["meaning"]
        if isinstance(allowed, range):
            note += f" From {allowed[0]} to {allowed[-1]}."
        elif allowed and allowed[0] not in note:
            note += f" Either {' or '.join(allowed)}."
        lines += ["", *textwrap.wrap(note, 78, initial_indent="# ", subsequent_indent="# ")]
        lines.append(f"{rule.name} = {json.dumps(getattr(rules, rule.name))}")
    return "\n".join(lines) + "\n"


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise InputError(f"It is larger than the limit of {LARGEST_FILE:,} bytes.")
    return decode(data)


def _parse(text: str) -> dict[str, Any]:
    """TOML, after what editors and typists do to it: line ends, curly quotes, unquoted words."""
    lines = re.sub(r"\r+\n", "\n", text.translate(_TYPOGRAPHY)).splitlines()
    mended = _BARE_WORD.sub(r'\1"\2"', _SPACED_KEY.sub(r"\1_", "\n".join(lines)))
    try:
        return tomllib.loads(mended)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        number = int(at[1]) if at else len(lines)
        raise InputError(
            f"Cannot read line {number}, {lines[number - 1].strip()[:60]!r}: "
            "write each rule once, as name = value."
        ) from None


def _flatten(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and name.lower() == "rules":
            yield from value.items()
        else:
            yield name, value


def _by_rule_name(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    settings = {}
    for written, value in pairs:
        name = re.sub(r"[-\s]+", "_", written.strip().lower())
        if name in settings:
            raise InputError(f"The rule {name!r} is set twice.")
        settings[name] = value
    return settings
