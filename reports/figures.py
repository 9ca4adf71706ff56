"""Every figure of the reports. Each takes a result and optional axes, and returns the figure."""

from .studies.compare.figures import edge_by_half, edge_sources, sequential_path
from .studies.dealer.figures import (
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
from .studies.match.figures.course import chance_by_lead, race
from .studies.match.figures.outcomes import (
    convergence,
    dealer_advantage,
    muggins,
    series_win_rates,
    skunk_rates,
    win_rates,
    winning_phases,
)
from .studies.match.figures.points import point_distributions, point_sources
from .studies.match.figures.scores import final_scores, game_lengths, margins
from .studies.review.figures import costliest_plays, costliest_throws, points_lost
from .studies.sweep.figures import sweep_changes, sweep_first_dealer, sweep_skunks, sweep_win_rates
from .studies.tournament.figures import head_to_head, ratings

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
