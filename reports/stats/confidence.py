"""The confidence level, and the quantiles and words that follow from it."""

from functools import cached_property

from scipy.special import ndtri, stdtrit

from ...sim.game.percentages import USUAL_LEVEL, as_percentage

_COUNTS = {2: "two", 4: "four", 5: "five", 10: "ten", 20: "twenty", 100: "a hundred"}


class Level(float):
    """How often an interval holds the truth. It prints as a percentage."""

    @property
    def value(self) -> float:
        return float(self)

    @property
    def alpha(self) -> float:
        """The chance that an interval misses, without the rounding error of the subtraction."""
        return round(1 - self.value, 12)

    @cached_property
    def z(self) -> float:
        """The half-width of a normal interval, in standard errors."""
        return float(ndtri(1 - self.alpha / 2))

    def t(self, freedom: int, comparisons: int = 1) -> float:
        """The half-width of Student's interval, with Bonferroni's correction for `comparisons`."""
        return float(stdtrit(freedom, 1 - self.alpha / 2 / comparisons))

    def unseen_share(self, groups: int) -> float:
        """The upper bound on the chance of something that none of `groups` has shown."""
        return 1 - (self.alpha / 2) ** (1 / groups)

    @property
    def error_rate(self) -> str:
        """`alpha` as a percentage."""
        return as_percentage(self.alpha)

    @property
    def one_in(self) -> str:
        """`alpha` as odds, such as "one in twenty"."""
        count = round(1 / self.alpha)
        return "one in " + _COUNTS.get(count, f"{count:,}")

    def __str__(self) -> str:
        return as_percentage(self)


DEFAULT_LEVEL = Level(USUAL_LEVEL)
