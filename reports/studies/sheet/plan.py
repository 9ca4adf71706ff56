"""Who is better, on a sheet of final scores? `scorecard(sheet=...)` leads here."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ....sim.engine.setup import Setup
from ....sim.game.paths import without_paths
from ....sim.game.rules import Rules
from ....sim.game.score_sheets import read_sheet
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.runs import Run
from ..shared.budgets import default_games
from ..shared.running import Study, run_study
from .result import SheetResult

if TYPE_CHECKING:
    from ....sim.running.runner import Runner


def judge_sheet(
    source: Any, player: Any, games: int | None, seed: int, rules: Rules, options: RunOptions
) -> SheetResult:
    sheet = read_sheet(source, rules)
    with while_loading(options):
        players = enter([player])
    settings = {
        "file": without_paths(str(source)) if isinstance(source, str | os.PathLike) else None,
        "names": sheet.names,
        "results": [[list(players), *rest] for players, *rest in sheet.games],
        "notes": sheet.notes,
    }
    run = Run("sheet", sheet.rules, players, seed, games or default_games(players) // 5, settings)
    return run_study(SHEET, run, options)


def play(runner: Runner) -> None:
    """Games between equals, for each number of players that the sheet has at a table."""
    from ....sim.running.runner import Job
    from .tallies import ResultTally

    run, jobs = runner.run, []
    for size in sorted({len(players) for players, *_ in run.settings["results"]}):
        usual = size == run.rules.sides
        rules = run.rules if usual else run.rules.replace(players=size, partners=False)
        setup = Setup(rules, (run.players[0],) * rules.players, run.seed)
        jobs.append(Job(f"equals/{size}", setup, run.games, [ResultTally]))
    runner.play(*jobs)


SHEET = Study(play, SheetResult)
