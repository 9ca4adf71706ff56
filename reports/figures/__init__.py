"""Every figure of the reports. Each takes a result and optional axes, and returns the figure."""

from typing import TYPE_CHECKING

from ...sim.exports import lazy_exports

if TYPE_CHECKING:
    from .course import chance_by_lead, race
    from .outcomes import (
        convergence,
        dealer_advantage,
        muggins,
        series_win_rates,
        skunk_rates,
        win_rates,
        winning_phases,
    )
    from .points import point_distributions, point_sources
    from .scores import final_scores, game_lengths, margins

__all__ = [
    "chance_by_lead",
    "convergence",
    "dealer_advantage",
    "final_scores",
    "game_lengths",
    "margins",
    "muggins",
    "point_distributions",
    "point_sources",
    "race",
    "series_win_rates",
    "skunk_rates",
    "win_rates",
    "winning_phases",
]

__getattr__, __dir__ = lazy_exports(__name__, __file__)
