from types import SimpleNamespace

import pytest

from criblab.reports.stats.estimates import Estimate
from criblab.reports.studies.review.words import about_streets


@pytest.mark.parametrize(("error", "said"), [(0.001, "gains most on"), (0.02, "gains on")])
def test_a_street_gains_most_only_if_no_unclear_one_may_gain_more(error, said):
    streets = [Estimate(0.01, 0.008, 0.012), *[Estimate(0, -error, error)] * 3]
    stats = SimpleNamespace(strategy="a", edge_by_street=streets)
    assert about_streets(stats).startswith(f"a {said} first street (")
