"""Every figure of the reports. Each takes a result and optional axes, and returns the figure."""

from typing import TYPE_CHECKING

from ...sim.exports import lazy_exports

if TYPE_CHECKING:
    from .compare import edge_by_half, edge_sources, sequential_path
    from .course import chance_by_lead, race
    from .dealer import (
        advantage_by_skill,
        advantage_by_target,
        advantage_over_series,
        board_checks,
        board_map,
        edge_per_deal,
        head_start,
        order_of_play,
        simulated_map,
        wins_by_seat,
    )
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
    from .review import costliest_plays, costliest_throws, points_lost
    from .scores import final_scores, game_lengths, margins
    from .sweep import sweep_changes, sweep_first_dealer, sweep_skunks, sweep_win_rates
    from .tournament import head_to_head, ratings

__all__ = [
    "advantage_by_skill",
    "advantage_by_target",
    "advantage_over_series",
    "board_checks",
    "board_map",
    "chance_by_lead",
    "convergence",
    "costliest_plays",
    "costliest_throws",
    "dealer_advantage",
    "edge_by_half",
    "edge_per_deal",
    "edge_sources",
    "final_scores",
    "game_lengths",
    "head_start",
    "head_to_head",
    "margins",
    "muggins",
    "order_of_play",
    "point_distributions",
    "point_sources",
    "points_lost",
    "race",
    "ratings",
    "sequential_path",
    "series_win_rates",
    "simulated_map",
    "skunk_rates",
    "sweep_changes",
    "sweep_first_dealer",
    "sweep_skunks",
    "sweep_win_rates",
    "win_rates",
    "winning_phases",
    "wins_by_seat",
]

__getattr__, __dir__ = lazy_exports(__name__, __file__)
