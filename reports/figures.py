"""Every figure of the reports.

Each is a function `(result, ax=None)` that returns a matplotlib `Figure`. `result` comes from the
study that the figure belongs to. `ax` is axes to draw on, in place of a new figure.
Those that take `label` and `color` can draw several results on the same axes, with a key.

Example:
    >>> from criblab.reports import figures, match
    >>> result = match("schell", "greedy", games=200, seed=1)
    >>> figures.win_rates(result).savefig("wins.png")
"""

from .studies.analyse.report import chance_of_winning as chance_of_winning
from .studies.analyse.report import cost_of_habits as cost_of_habits
from .studies.analyse.report import every_game as every_game
from .studies.analyse.report import luck_and_play as luck_and_play
from .studies.compare.report import edge_by_half as edge_by_half
from .studies.compare.report import edge_sources as edge_sources
from .studies.compare.report import sequential_path as sequential_path
from .studies.dealer.chart_figures import club_chart as club_chart
from .studies.dealer.figures import advantage_by_skill as advantage_by_skill
from .studies.dealer.figures import advantage_by_target as advantage_by_target
from .studies.dealer.figures import advantage_over_series as advantage_over_series
from .studies.dealer.figures import board_checks as board_checks
from .studies.dealer.figures import board_map as board_map
from .studies.dealer.figures import chance_by_first_hands as chance_by_first_hands
from .studies.dealer.figures import chance_by_first_lead as chance_by_first_lead
from .studies.dealer.figures import chance_by_starter as chance_by_starter
from .studies.dealer.figures import edge_per_deal as edge_per_deal
from .studies.dealer.figures import head_start as head_start
from .studies.dealer.figures import order_of_play as order_of_play
from .studies.dealer.figures import simulated_map as simulated_map
from .studies.dealer.figures import wins_by_seat as wins_by_seat
from .studies.match.figures import adjusted_win_rates as adjusted_win_rates
from .studies.match.figures import chance_by_lead as chance_by_lead
from .studies.match.figures import convergence as convergence
from .studies.match.figures import dealer_advantage as dealer_advantage
from .studies.match.figures import final_scores as final_scores
from .studies.match.figures import game_lengths as game_lengths
from .studies.match.figures import margins as margins
from .studies.match.figures import muggins as muggins
from .studies.match.figures import point_distributions as point_distributions
from .studies.match.figures import point_sources as point_sources
from .studies.match.figures import race as race
from .studies.match.figures import series_win_rates as series_win_rates
from .studies.match.figures import skunk_rates as skunk_rates
from .studies.match.figures import win_rates as win_rates
from .studies.match.figures import winning_phases as winning_phases
from .studies.measures.report import measure as measure
from .studies.review.report import costliest_habits as costliest_habits
from .studies.review.report import costliest_plays as costliest_plays
from .studies.review.report import costliest_throws as costliest_throws
from .studies.review.report import edge_by_decision as edge_by_decision
from .studies.review.report import edge_by_situation as edge_by_situation
from .studies.review.report import edge_by_street as edge_by_street
from .studies.review.report import edge_map as edge_map
from .studies.review.report import points_lost as points_lost
from .studies.scorecard.report import card_points as card_points
from .studies.scorecard.report import card_spread as card_spread
from .studies.scorecard.report import card_wins as card_wins
from .studies.scorecard.report import club_night as club_night
from .studies.scorecard.report import qualifying_score as qualifying_score
from .studies.scorecard.report import record_shown as record_shown
from .studies.sheet.report import sheet_first_crib as sheet_first_crib
from .studies.sheet.report import sheet_lead as sheet_lead
from .studies.sheet.report import sheet_margins as sheet_margins
from .studies.sheet.report import sheet_skunks as sheet_skunks
from .studies.sheet.report import sheet_streaks as sheet_streaks
from .studies.sweep.report import sweep_changes as sweep_changes
from .studies.sweep.report import sweep_first_dealer as sweep_first_dealer
from .studies.sweep.report import sweep_heat_map as sweep_heat_map
from .studies.sweep.report import sweep_skunks as sweep_skunks
from .studies.sweep.report import sweep_win_rates as sweep_win_rates
from .studies.tournament.report import head_to_head as head_to_head
from .studies.tournament.report import ratings as ratings
from .studies.tune.report import tune_gain as tune_gain
from .studies.tune.report import tune_profiles as tune_profiles
from .studies.tune.report import tune_search as tune_search

__all__ = [name for name in dir() if not name.startswith("_")]  # pyright: ignore[reportUnsupportedDunderAll]
