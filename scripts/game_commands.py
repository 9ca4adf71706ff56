"""`criblab score`, `rules` and `strategies`: the commands that play no games."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .options import Json, RulesFlags, Settings, read_rules

if TYPE_CHECKING:
    from ..sim.game.notation import Written
    from ..sim.game.rules import Rules
    from ..sim.game.scoring import Item


def score(
    *,
    cards: Annotated[
        list[str], Argument(help="Four cards and any starter: '5H 5D 5S JC 5C'.", metavar="CARDS")
    ],
    crib: Annotated[bool, option("Score them as a crib.", "--crib")] = False,
    play: Annotated[bool, option("Score a line of play: '2 8 5 (15-2) x'.", "--play")] = False,
    rules: RulesFlags,
    as_json: Json = False,
) -> None:
    """Explain a hand, a crib or a line of play, item by item."""
    from ..sim import score_play
    from ..sim.game.no_effect import tell_no_effect, tell_unread_rules
    from ..sim.game.notation import read_cards

    if crib and play:
        raise InputError("The cards are a crib or a pile, not both: give --crib or --play.")
    if play:
        tell_unread_rules(rules, ["players"], "a line of play scores alike under all rules")
        scored = score_play(" ".join(cards), rules=rules)
        output.say_either(scored.to_json(), str(scored), as_json)
    else:
        data, lines = _hand(written := read_cards(" ".join(cards)), crib, rules)
        if written.suited:
            tell_unread_rules(rules, ["flush"], "only the rule flush affects a hand")
        else:
            tell_unread_rules(rules, [], "without suits, a hand scores alike under all rules")
            if crib:
                tell_no_effect("--crib", "without suits, a crib scores as a hand does")
        output.say_either(data, "\n".join(lines), as_json)


def _item(item: "Item", written: "Written") -> dict[str, Any]:
    return {"name": item.name, "points": item.points, "cards": list(map(written.name, item.cards))}


def _hand(written: "Written", crib: bool, rules: "Rules") -> tuple[dict[str, Any], list[str]]:
    from ..sim import hand_items

    items = [_item(item, written) for item in hand_items(written.names, crib=crib, rules=rules)]
    hand, starter = written.names[:4], next(iter(written.names[4:]), None)
    total = sum(item["points"] for item in items)
    notes = [] if written.suited else ["Ranks alone were given, so there is no flush and no nobs."]
    cut = f"starter {starter}" if starter else "with no starter"
    lines = [f"{'Crib' if crib else 'Hand'} {' '.join(hand)}, {cut}: {total}"]
    lines += [f"  {i['name']:<8} {' '.join(i['cards']):<15}{i['points']:>3}" for i in items]
    data = {"total": total, "hand": hand, "starter": starter, "items": items, "notes": notes}
    return data, lines + notes


def rules(
    *,
    name: Annotated[
        str | None, Argument(help="A preset or a file, to print as TOML.", metavar="[RULES]")
    ] = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """List the presets, or print one as a file to edit."""
    from ..sim import PRESETS, rules_toml
    from ..sim.game.rules import PRESET_SUMMARIES

    if name or settings:
        chosen = read_rules(name or None, settings)
        output.say_either(vars(chosen), rules_toml(chosen).rstrip(), as_json)
    elif as_json:
        output.say_json({name: vars(preset) for name, preset in PRESETS.items()})
    else:
        output.say(
            f"{_two_columns(PRESET_SUMMARIES)}\n\nTo edit one: criblab rules pub > house.toml"
        )


def strategies(as_json: Json = False) -> None:
    """List the strategies that can be played by name."""
    from ..sim import list_strategies

    with output.plugins_kept_off_stdout():
        listed = list_strategies()
        output.say_either(listed, _two_columns(listed), as_json)


def _two_columns(rows: dict[str, str]) -> str:
    width = max(map(len, rows), default=0)
    return "\n".join(f"{name:<{width}}  {text}" for name, text in rows.items())
