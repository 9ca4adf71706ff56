"""The body of a review's report."""

from ...render.sections import Section, figure_section
from ...render.wording import sentences
from ...stats.confidence import Level
from ..shared.result import Result
from . import figures
from .statistics import ReviewStatistics
from .words import ABOUT_THROWS, in_words, loss_rows, sentence_case, share_of_loss


def sections(result: Result[ReviewStatistics]) -> list[Section]:
    stats, tables = result.statistics, result.tables
    found = [
        figure_section(
            result,
            figures.points_lost,
            "Points lost a deal",
            f"What {stats.strategy} gives up, in its own points less its opponent's, beside "
            "expert holding the same cards. The further right, the more there is to gain.",
            tables["losses"],
            rows=loss_rows(stats),
        )
    ]
    if stats.habits:
        rows = [
            [sentence_case(m.habit), share_of_loss(stats, [m]), f"{m.times:,}", in_words(m)]
            for m in stats.habits
        ]
        played_at = Level(stats.run.level)
        at = "" if played_at == stats.level else f" at the run's own level, {played_at}"
        caption = (
            "Every choice that expert would not have made is in one of these groups, so they add "
            "up to the whole loss. The same choice may be right with other cards. The intervals "
            f"hold all at once, and a habit has an example if its cost is clear of zero{at}."
        )
        rows = [["Habit", "Share of the loss", "Times", "For example"], *rows]
        draw = figures.costliest_habits
        found.append(figure_section(result, draw, "Habits", caption, tables["habits"], rows))
    for decision, draw, title, kinds in (
        ("discarding", figures.costliest_throws, "throws", "the ranks thrown"),
        ("pegging", figures.costliest_plays, "cards in the play", "the count and the rank"),
    ):
        rows = [
            [f"As {m.role}, {m.habit}", f"{m.times:,}", f"{m.each:.1f}", in_words(m)]
            for m in stats.mistakes_in(decision)
        ]
        if rows:
            share = stats.share(stats.mistakes_in(decision))
            caption = sentences(
                f"Choices that expert would not have made, grouped by {kinds}. The same "
                "choice may be right with other cards. Each cost is spread over all the deals "
                "in that role, and the intervals hold all at once. The table gives an example "
                "of each, with the better choice.",
                share is not None and f"Together these are {share:.0%} of the whole loss.",
                decision == "discarding" and ABOUT_THROWS,
            )
            table = tables["mistakes"].filter(decision=decision)
            rows = [["Mistake", "Times", "Points each", "For example"], *rows]
            title = f"The costliest {title}"
            found.append(figure_section(result, draw, title, caption, table, rows))
    return found
