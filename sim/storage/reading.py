"""A run from its JSON, with a reader for each format that has been released.

A new format's reader extends the one before it. When one of our classes gains a field, the old
readers say what it was in their day: see docs/maintainers/format.md.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine.entrants import Entrant
from ..engine.setup import Setup
from ..game.notation import parse_position
from ..game.rules import Rules
from ..game.series import Series
from ..observers.tallies import Cells, CellSums, Moments, Tallies
from . import writing
from .runs import Json, Part, Run


def _integers(stored: list[Any]) -> np.ndarray:
    try:
        return np.array(stored, np.int64)
    except OverflowError:
        return np.array(stored, object)


class Format1:
    """Reads what criblab 1.0 wrote."""

    def rules(self, stored: Json) -> Rules:
        return Rules(
            players=stored["players"],
            partners=stored["partners"],
            target=stored["target"],
            skunk=stored["skunk"],
            double_skunk=stored["double_skunk"],
            flush=stored["flush"],
            heels=stored["heels"],
            cut=stored["cut"],
            muggins=stored["muggins"],
            leads=stored["leads"],
            shows_first=stored["shows_first"],
            head_start=stored["head_start"],
        )

    def player(self, stored: Json) -> Entrant:
        return Entrant(
            name=stored["name"],
            spec=stored["spec"],
            folder=stored["folder"],
            about=stored["about"],
            fingerprint=stored["fingerprint"],
            original=stored["original"],
            overlook=stored["overlook"],
            notice=stored["notice"],
        )

    def series(self, stored: Json) -> Series:
        return Series(
            best_of=stored["best_of"],
            first_to=stored["first_to"],
            scale=stored["scale"],
            next_deal=stored["next_deal"],
        )

    def setup(self, rules: Rules, players: Sequence[Entrant], seed: int, options: Json) -> Setup:
        return Setup(
            rules=rules,
            players=tuple(players),
            seed=seed,
            duplicate=options["duplicate"],
            first_deal=options["first_deal"],
            start=options["start"] and parse_position(options["start"]),
            hands=tuple(options["hands"]),
            starter=options["starter"],
            series=options["series"] and self.series(options["series"]),
        )

    def tallies(self, stored: Json) -> Tallies:
        return {name: self.tally(tally) for name, tally in stored.items()}

    def tally(self, stored: Any) -> Any:
        if isinstance(stored, dict):
            return Moments(tuple(stored["names"]), _integers(stored["products"]))
        return _integers(stored)

    def part(self, stored: Json) -> Part:
        setup = stored["setup"]
        players = [self.player(player) for player in setup["players"]]
        made = self.setup(self.rules(setup["rules"]), players, setup["seed"], setup["options"])
        return Part(
            setup=replace(made, revision=setup.get("revision", 1)),
            played=stored["played"],
            tallies=self.tallies(stored["tallies"]),
            records=stored["records"],
            notes=stored["notes"],
        )

    def manifest(self, stored: Json) -> Run:
        """The run as it was asked for, before any checkpoint."""
        return Run(
            kind=stored["kind"],
            rules=self.rules(stored["rules"]),
            players=[self.player(player) for player in stored["players"]],
            seed=stored["seed"],
            games=0,
            settings=stored["settings"],
            version=stored["version"],
            manifest=stored,
            revision=stored.get("revision", 1),
        )

    def checkpoint(self, stored: Json, run: Run) -> None:
        """Bring a run up to a checkpoint."""
        run.games, run.finished, run.state = stored["games"], stored["finished"], stored["state"]
        run.parts = {name: self.part(part) for name, part in stored["parts"].items()}


class Format2(Format1):
    """Reads runs with further tallies and starting points, which an older release would drop."""

    def setup(self, rules: Rules, players: Sequence[Entrant], seed: int, options: Json) -> Setup:
        return replace(
            super().setup(rules, players, seed, options),
            kept=tuple(options.get("kept", ())),
            thrown=tuple(options.get("thrown", ())),
            played=options.get("played", ""),
            sampler="1.0" if options.keys() & {"kept", "thrown", "played"} else "",
        )

    def tally(self, stored: Any) -> Any:
        if not (isinstance(stored, dict) and "measure" in stored):
            return super().tally(stored)
        cells = zip(stored["keys"], stored["sums"], strict=True)
        return Cells(
            name=stored["measure"],
            kind=stored["kind"],
            orders=tuple(order and tuple(order) for order in stored["orders"]),
            sums={tuple(key): CellSums(*sums) for key, sums in cells},
        )


class Format3(Format2):
    """Reads the newest format."""

    def setup(self, rules: Rules, players: Sequence[Entrant], seed: int, options: Json) -> Setup:
        made = super().setup(rules, players, seed, options)
        return replace(made, sampler=options.get("sampler", ""))

    def player(self, stored: Json) -> Entrant:
        player = super().player(stored | {"folder": ""})
        return replace(player, identity=dict(stored.get("identity", {})))


READERS = {1: Format1(), 2: Format2(), 3: Format3()}


def reader_for(stored: Json) -> Format1:
    """The reader of one file. An old run that was extended has its two files in two formats."""
    return READERS[stored.get("format", 1)]


def settings_reader(run: Run) -> Format1:
    """The reader of rules and options in a run's `settings`, which keep their first format."""
    return reader_for(writing.manifest_json(run))
