"""Playing the tuned player at some values, on the cards of one stage."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.plugins.players import close_players, enter_variant, recipe_of
from ....sim.plugins.specs import Spec
from ....sim.running.options import while_loading
from ....sim.running.runner import Job, Runner
from ..shared.paired_tallies import WinnerTally
from ..shared.parameters import set_parameters
from .search import Values
from .tallies import CandidateTally


class Candidates:
    """The candidates of a stage share their cards, and no two stages do."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self.run = runner, runner.run
        self._used: dict[str, None] = {}

    @staticmethod
    def name(stage: str, values: Values) -> str:
        return f"{stage}/" + ",".join(f"{name}={value}" for name, value in values.items())

    def games(self, stage: str) -> int:
        return sum(self.run.parts[name].played for name in self._used if name.startswith(stage))

    def play_each(self, stage: str, tried: list[Values], games: int) -> list[str]:
        """Candidates with the same values are played once. Returns the name of each one's part."""
        names = [self.name(stage, values) for values in tried]
        self.play(stage, dict(zip(names, tried, strict=True)), games)
        return names

    def play(self, stage: str, parts: Mapping[str, Values], games: int, records: int = 0) -> None:
        run, jobs, games = self.run, [], max(games, 1)
        entropy = np.random.SeedSequence([run.seed, zlib.crc32(stage.encode())])
        seed = int(entropy.generate_state(1, np.uint64)[0])
        observers = (
            [CandidateTally] if stage.startswith("search") else [CandidateTally, WinnerTally]
        )
        for name, values in parts.items():
            if records or name not in run.parts or run.parts[name].played < games:
                sides = self._enter(values), *[run.players[1]] * (run.rules.sides - 1)
                setup = Setup(run.rules, sides * (run.rules.players // run.rules.sides), seed)
                jobs.append(Job(name, setup, games, observers, records))
        self._used |= dict.fromkeys(parts)
        tried = [job.setup.players[0] for job in jobs]
        if stage != "test":
            self.runner.treat_alike(tried, run.players[0])
        self.runner.play(*jobs)
        close_players(one for one in tried if recipe_of(one).is_variant)

    def _enter(self, values: Values) -> Entrant:
        player = self.run.players[0]
        if not values:
            return player
        recipe = recipe_of(player)
        with while_loading(self.runner.options):
            strategy = set_parameters(recipe.spec or recipe.source, values, Path(recipe.folder))
            made = enter_variant(player, strategy)
        named = player.name != player.spec
        name = str(Spec(player.name, parameters=values)) if named else made.name
        return replace(made, name=name, overlook=player.overlook, notice=player.notice)

    def forget_others(self) -> None:
        """A run that was extended has the parts that tested its earlier answer."""
        self.run.parts = {name: self.run.parts[name] for name in self._used}
