"""Are the error bars honest? The trials behind docs/maintainers/calibration.md.

Each trial repeats a small run over many seeds and counts how often its interval holds the
truth, which is known by symmetry or taken from one long run on another seed.
"""

from collections.abc import Callable, Iterator

from . import adjusted, advice, analyses, club, luck, matches, measures, ratings, reviews, stopping

# Each takes the number of seeds and the games of a long run, and yields the lines of a table.
TRIALS: dict[str, Callable[[int, int], Iterator[str]]] = {
    "matches": matches.matches_table,
    "variants": matches.variants_table,
    "levels": matches.levels_table,
    "paired": matches.paired_table,
    "merged": matches.merged_table,
    "compare": stopping.compare_table,
    "margin": stopping.margin_table,
    "tunings": stopping.tunings_table,
    "within": stopping.within_table,
    "stopping": stopping.stopping_table,
    "tournaments": ratings.tournaments_table,
    "adjusted": adjusted.adjusted_table,
    "adjusted_tournaments": ratings.adjusted_tournaments_table,
    "adjusted_sweeps": adjusted.sweeps_table,
    "luck": luck.luck_table,
    "measures": measures.measures_table,
    "big_hands": measures.big_hands_table,
    "first_deals": measures.first_deals_table,
    "reviews": reviews.reviews_table,
    "advice": advice.advice_table,
    "analyses": analyses.analyses_table,
    "choices": analyses.choices_table,
    "scorecards": club.scorecards_table,
    "fields": club.fields_table,
    "small_fields": club.small_fields_table,
    "records": club.records_table,
    "charts": club.charts_table,
}
