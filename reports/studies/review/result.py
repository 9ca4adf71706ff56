"""The result of a review."""

from __future__ import annotations

import shlex
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ....sim.game.rules import KEPT
from ....sim.observers.tallies import Moments
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import Section
from ...render.wording import counted, show
from ...stats.estimates import Estimate, mean
from ..shared.pairings import study_words
from ..shared.result import Result, TextTable, estimate_table
from .mistakes import DECISIONS, POINT, ROLES, Mistake, costliest

if TYPE_CHECKING:
    import polars as pl

    from ....sim.running.runner import Runner

# No deal is lost by more. It bounds an interval only while every game has lost the same.
_MOST_LOST = 30
_IN_SUMMARY = 3  # mistakes of each decision
_EXAMPLE = ("hand", "pile", "chosen", "better", "game", "deal")


class ReviewResult(Result):
    """Points lost a deal, beside what `expert` would have made of the same cards."""

    @staticmethod
    def _play(runner: Runner) -> None:
        from .examples import play_review

        play_review(runner)

    @property
    def _moments(self) -> Moments:
        return self._run.parts["match"].tallies["losses"]

    @property
    def strategy(self) -> str:
        return self._run.players[0].name

    def _loss(self, decision: str, role: str) -> Estimate | None:
        moments, who = self._moments, role.replace("both", "*")
        decisions = DECISIONS if decision == "total" else [decision]
        lost = sum(moments.weights(f"{one}/{who}") for one in decisions)
        limits = (0 if decision == "discarding" else -_MOST_LOST), _MOST_LOST
        return mean(moments, lost, POINT * moments.weights(f"deals/{who}"), limits)  # pyright: ignore[reportArgumentType]

    @cached_property
    def points_lost(self) -> dict[str, dict[str, Estimate | None]]:
        """A deal: by "discarding", "pegging" or "total", then by "dealer", "pone" or "both"."""
        return {
            decision: {role: self._loss(decision, role) for role in (*ROLES, "both")}
            for decision in (*DECISIONS, "total")
        }

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        examples = self._run.state.get("examples", {})
        found = costliest(self._run.parts["match"].tallies)
        return [one._replace(example=examples.get(str(one.kind))) for one in found]

    @property
    def mistakes(self) -> pl.DataFrame:
        """The costliest that recur, the worst first, each with an example."""
        return self.tables["mistakes"]

    @property
    def title(self) -> str:
        return f"Where {self.strategy} loses points"

    @property
    def command(self) -> str:
        words = study_words(self._run, self._run.players[:1])
        return shlex.join(["criblab", "review", *words, "--games", str(self.games)])

    @property
    def notes(self) -> list[str]:
        lacking = self.partial and any(one.example is None for one in self._mistakes)
        return [*super().notes, *["Examples are found when the run is finished."] * lacking]

    def _answer(self) -> str:
        total, discarding, pegging = (self.points_lost[k]["both"] for k in ("total", *DECISIONS))
        assert total
        if not self._run.parts["match"].tallies["mistakes"].any():
            deals = counted(self._moments.total("deals/*"), "deal")
            return f"{self.strategy} loses nothing: in {deals} it chose as expert would."
        parts = f"{show(discarding)} in discarding and {show(pegging)} in pegging"
        if total.low > 0:
            return f"{self.strategy} loses {show(total)} points a deal beside expert: {parts}."
        if total.high < 0:
            return f"{self.strategy} makes more points a deal than expert: its losses are {parts}."
        return f"In all, {self.strategy}'s loss is not clear of zero: a deal, it loses {parts}."

    def _findings(self) -> list[str]:
        found = [self._answer()]
        for one in self._worst(1):
            choice = "throw" if one.decision == "discarding" else "card"
            example = f" For example: {_in_words(one)}." if one.example else ""
            found.append(
                f"Its costliest {choice} in these games: as {one.role} it {one.habit} where "
                f"expert would not, which costs {show(one.cost)} points a deal in that role."
                + example
            )
        return found

    def _loss_rows(self) -> TextTable:
        rows = [[k.capitalize(), *map(show, by.values())] for k, by in self.points_lost.items()]
        return [["Points lost a deal", "As dealer", "As pone", "Both"], *rows]

    def _of(self, decision: str) -> list[Mistake]:
        return [one for one in self._mistakes if one.decision == decision]

    def _worst(self, count: int) -> list[Mistake]:
        """The first few of each decision, the worst first."""
        return [one for one in self._mistakes if one in self._of(one.decision)[:count]]

    def _summary(self) -> list[TextTable]:
        rows = [
            [f"As {one.role}, {one.habit}", show(one.cost), _in_words(one)]
            for one in self._worst(_IN_SUMMARY)
        ]
        headings = ["Costliest mistakes", "Points a deal", "For example"]
        return [self._loss_rows(), *[[headings, *rows]] * bool(rows)]

    def _tables(self) -> dict[str, pl.DataFrame]:
        import polars as pl

        losses = [(k, *one) for k, by_role in self.points_lost.items() for one in by_role.items()]
        schema: dict[str, Any] = dict.fromkeys(("decision", "role", "habit"), pl.String)
        schema |= {"times": pl.Int64} | dict.fromkeys(("each", *Estimate._fields), pl.Float64)
        schema |= {name: pl.Int64 if name in ("game", "deal") else pl.String for name in _EXAMPLE}
        mistakes = [
            (one.decision, one.role, one.habit, one.times, one.each, *one.cost, *_cells(one))
            for one in self._mistakes
        ]
        return {
            "losses": estimate_table(["decision", "role"], losses),
            "mistakes": pl.DataFrame(mistakes, schema, orient="row"),
        }

    def _json(self) -> dict[str, Any]:
        return {
            "strategy": self.strategy,
            "deals": {role: self._moments.total(f"deals/{role}") for role in ROLES},
            "points_lost": self.points_lost,
            "mistakes": [
                {name: value for name, value in one._asdict().items() if name != "kind"}
                for one in self._mistakes
            ],
        }

    def _sections(self) -> list[Section]:
        from . import figures as figures

        tables = self._tables()
        found = [
            Section(
                "points_lost",
                "Points lost a deal",
                f"What {self.strategy} gives up, in its own points less its opponent's, beside "
                "expert holding the same cards. The further right, the more there is to gain.",
                tables["losses"],
                partial(figures.points_lost, self),
                rows=self._loss_rows(),
            )
        ]
        for decision, draw, title, kinds in (
            ("discarding", figures.costliest_throws, "throws", "the ranks thrown"),
            ("pegging", figures.costliest_plays, "cards in the play", "the count and the rank"),
        ):
            rows = [
                [f"As {m.role}, {m.habit}", f"{m.times:,}", f"{m.each:.1f}", _in_words(m)]
                for m in self._of(decision)
            ]
            if rows:
                caption = (
                    f"Choices that expert would not have made, grouped by {kinds}. The same "
                    "choice may be right with other cards. Each cost is spread over all the deals "
                    "in that role, and the intervals hold all at once. The table gives an example "
                    "of each, with the better choice."
                )
                table = tables["mistakes"].filter(decision=decision)
                rows = [["Mistake", "Times", "Points each", "For example"], *rows]
                title, figure = f"The costliest {title}", partial(draw, self)
                found.append(Section(draw.__name__, title, caption, table, figure, rows=rows))
        return found

    def _method(self) -> list[str]:
        return [
            f"{self.strategy} played expert, with fresh cards for every game and the first deal "
            f"taken in turn. Only the {counted(self._moments.total('deals/*'), 'deal')} that began "
            f"with both sides {FAR_FROM_TARGET} or more from the target are judged, and by points "
            "alone: giving up points for position counts as a loss.",
            "A throw loses what it falls short of expert's in mean hand, crib and pegging, by "
            "expert's tables. A card is priced by playing the same deal out twice against expert, "
            "with expert taking over just before the card and just after it. So the pegging loss "
            "is what expert would have pegged, net, with those four cards, less what was pegged.",
            "A ± or a range in brackets is Student's 95% interval, with the game as the sample. "
            "The mistakes are picked as the largest of many, so their intervals have Bonferroni's "
            "correction, and a card is listed only if its interval is clear of zero.",
        ]


def _cells(mistake: Mistake) -> list[Any]:
    values = [(mistake.example or {}).get(name) for name in _EXAMPLE]
    return [" ".join(value) if isinstance(value, list) else value for value in values]


def _in_words(mistake: Mistake) -> str:
    """Its example: `after 7H 4D, holding 4C 9S KS, play 4C, not 9S`."""
    if not mistake.example:
        return "–"
    hand, pile, chosen, better, *_ = _cells(mistake)
    verb = "throw" if mistake.decision == "discarding" else "play" if pile else "lead"
    again = verb == "lead" and len(mistake.example["hand"]) < KEPT
    when = f"after {pile}, " if pile else "on a new count, " * again
    return f"{when}holding {hand}, {verb} {better}, not {chosen}"
