"""The loop over a batch and its choices, with a worth function inlined in it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import types

from ....engine.strategy import Decision
from ....game.rules import KEPT, MOST_COUNT, Rules
from ....kernels.compiled import kernel, uint16
from ....kernels.discarding import kept_slots, throw_slots
from ....kernels.pegging import DEPTH, ILLEGAL, card_points, card_value, rank_bit
from .program import Line, Suite
from .sources import CannotCompile
from .translator import Translator
from .values import Code, Known, Macro, Record, Value

# A decision may take this many turns of loops whose length is not plain from the source.
FUEL = 10_000_000
# The arena's first word counts those in use, and its second says how many games are done.
ARENA_HEAD = 2

_SHORT, _SHORTS = types.Array(types.int16, 1, "C", True), types.Array(types.int16, 2, "C", True)
_TRUTHS, _LONG = types.Array(types.boolean, 1, "C", True), types.Array(types.int64, 1, "C", True)
_MEANS = types.Array(types.float64, 2, "C", True)
_SCORES = dict.fromkeys(("hand", "scores", "scores_at_deal"), _SHORTS)
_BOTH = _SCORES | {"is_dealer": _TRUTHS, "own_crib": _TRUTHS, "dealer": _SHORT, "game": _LONG}
_PILES = dict.fromkeys(("pile", "plays", "discards", "cards_left", "points", "played_by"), _SHORTS)
# The fields of a batch view that compiled code can be given, with their types.
FIELDS: dict[str, Any] = _BOTH | _PILES | {"count": _SHORT, "starter": _SHORT, "_seen": _LONG}
FIELDS |= {"mean_hand": _MEANS, "mean_crib": _MEANS}

_NAMES = {
    "discard": (*_BOTH, "rules", "unseen", "to_discard"),
    "play": (
        *(*_BOTH, "rules", "unseen", "legal", "pile", "count", "plays"),
        *("starter", "discards", "cards_left"),
    ),
}


def field_array(view: Any, name: str) -> np.ndarray:
    """A field of a batch view, laid out as `FIELDS` says."""
    array = getattr(view, name)
    return np.ascontiguousarray(array if FIELDS[name] == _MEANS else array.T)


@partial(kernel, forceinline=True)
def reply_points(card: int, rank: int, count: int, recent: tuple[int, ...]) -> int:
    """What a card of `rank` pegs after `card`, on a pile with these rank bits, newest first."""
    total = count + card_value(card) + min(rank, 10)
    points = card_points(uint16(1 << rank - 1), total, (rank_bit(card), *recent))
    return points if total <= MOST_COUNT else ILLEGAL


class Driver(Translator):
    """Writes the body of `best_choices(memory, arena, rows, choices, *fields)`.

    For each of `rows`, `choices` has a bit for each throw or slot that is allowed, and is left with
    those of the highest worth. A field is read from the batch only if the function uses it.
    """

    def __init__(self, decision: Decision, rules: Rules) -> None:
        super().__init__()
        self.decision, self.rules = decision, rules
        self.fields: list[str] = []
        self._made: dict[str, Value] = {}

    def translate(self, function: Callable[..., Any]) -> list[Line]:
        program, emit = self.program, self.program.emit
        with program.loop("for done in range(arena[1], len(rows))"):
            emit("arena[1] = done; row = uint32(rows[done]); left = int(choices[row])")
            emit(f"fuel = {FUEL}; chosen = 0; highest = unset()")
            with program.block() as self._for_row:
                pass
            with program.loop("while left"):
                emit(f"choice = trailing_zeros(left); left &= left - 1; arena[0] = {ARENA_HEAD}")
                with program.block() as self._for_choice:
                    pass
                choice = Record(self._throw) if self.decision == "discard" else self._held("choice")
                worth = self.apply(Known(function), [Record(self._view), choice], {})
                emit(f"worth = as_worth({self.code(worth)}); require(equal(worth, worth))")
                emit("higher = (chosen == 0) | (worth > highest)")
                emit("chosen = (0 if higher else chosen) | (higher | (worth == highest)) << choice")
                emit("highest = worth if higher else highest")
            emit("choices[row] = chosen")
        return program.lines()

    def _field(self, name: str) -> str:
        self.fields += [] if name in self.fields else [name]
        return name

    def _once(self, name: str, block: Suite, make: Callable[[], Value]) -> Value:
        if name not in self._made:
            with self.program.back_in(block):
                self._made[name] = make()
        return self._made[name]

    def _held(self, slot: str) -> Code:
        card = f"{self._field('hand')}[{slot}, row]"
        if self.decision == "play":
            card += f" | ({self._field('points')}[{slot}, row] + 2) << 8"
        return self.compute(f"as_card({card})")

    def _tuple(self, size: int, item: Callable[[str], str], present: str | None = None) -> Code:
        """`item(slot)` for each slot, or for each that is not negative in the field `present`."""
        slot, count = self.program.name("slot"), self.program.temporary("0")
        with self.program.loop(f"for {slot} in range({size})"):
            value = self.program.temporary(item(slot))
            room = self.program.temporary(f"on_stack({value}, {size})")
            self.program.emit(f"put({room}, {count}, {value})")
            there = f"{self._field(present)}[{slot}, row] >= 0" if present else "1"
            self.program.emit(f"{count} += {there}")
        return self.compute(f"resized({room}, {count})")

    def _view(self, name: str) -> Value:
        if name not in _NAMES[self.decision]:
            fields = ", ".join(sorted(_NAMES[self.decision]))
            raise CannotCompile(f"This view has no {name}. It has {fields}.")
        return self._once(name, self._for_row, partial(self._view_field, name))

    def _view_field(self, name: str) -> Value:
        rules, turns = self.rules, KEPT * self.rules.players

        def number(slot: str, field: str = name) -> str:
            return f"as_whole({self._field(field)}[{slot}, row])"

        def card(slot: str) -> str:
            return f"as_card({number(slot)})"

        match name:
            case "rules":
                return Known(rules)
            case "to_discard":
                return Known(rules.to_discard, True)
            case "unseen":
                return Macro(lambda given, named, _: self._expand(self._unseen, given, named))
            case "hand" if self.decision == "discard":
                return self._tuple(rules.dealt, card)
            case "hand" | "legal":
                present = "hand" if name == "hand" else "points"
                return self._tuple(KEPT, lambda slot: self._held(slot).text, present)
            case "pile":
                return self._tuple(turns, card, "pile")
            case "plays":
                return self._tuple(turns, lambda s: f"({number(s, 'played_by')}, {card(s)})", name)
            case "discards":
                return self._tuple(rules.to_discard, card)
            case "scores" | "scores_at_deal" | "cards_left":
                return self._tuple(rules.players if name == "cards_left" else rules.sides, number)
        convert = {"starter": "as_card", "is_dealer": "bool", "own_crib": "bool"}
        return self.compute(f"{convert.get(name, 'as_whole')}({self._field(name)}[row])")

    def _rank(self, rank: Value) -> str:
        checked = self.program.temporary(self.whole(rank))
        self.program.emit(f"require(({checked} >= 1) & ({checked} <= 13))")
        return checked

    def _unseen(self, rank: Value) -> Value:
        read = partial(self.compute, f"{self._field('_seen')}[row]")
        seen = self.code(self._once("_seen", self._for_row, read))
        return self.compute(f"4 - ({seen} >> 4 * ({self._rank(rank)} - 1) & 15)")

    def reply_points(self, card: str, rank: Value) -> Value:
        count, pile = (self.code(self._view(name)) for name in ("count", "pile"))

        def recent() -> Value:
            bits = (
                f"uint16(1 << (card_bits(at({pile}, max(length({pile}) - {k}, 0))) >> 2 & 15) "
                f"if length({pile}) >= {k} else 0)"
                for k in range(1, DEPTH)
            )
            return self.compute(f"({', '.join(bits)})")

        under = self.code(self._once("recent", self._for_row, recent))
        self.program.emit(f"require(card_bits({card}) >> 8 != 0)")
        given = f"card_bits({card}) & 63, {self._rank(rank)}, {count}, {under}"
        return self.compute(f"as_whole(reply_points({given}))")

    def _throw(self, name: str) -> Value:
        def make() -> Value:
            if name in ("mean_hand", "mean_crib"):
                return self.compute(f"{self._field(name)}[row, uint32(choice)]")
            if name not in ("cards", "kept"):
                raise CannotCompile("A throw has cards, kept, mean_hand and mean_crib.")
            slots = (throw_slots if name == "cards" else kept_slots)(self.rules.dealt)
            # For each place in the throw, a word with four bits for each throw's slot.
            words = [sum(int(s) << 4 * k for k, s in enumerate(column)) for column in slots.T]
            room = self.program.temporary(f"on_stack(as_card(0), {len(words)})")
            for place, word in enumerate(words):
                card = self._held(f"uint32({word} >> 4 * choice & 15)")
                self.program.emit(f"put({room}, {place}, {card.text})")
            return Code(room)

        return self._once(f"throw.{name}", self._for_choice, make)
