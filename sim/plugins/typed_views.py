"""Plain views of typed positions, so that an author can try a strategy by hand."""

import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.faults import Fault
from ..engine.games import play_until
from ..engine.hidden_cards import Points, draw_hidden_cards, scripted_deal
from ..engine.rollouts import Stub
from ..engine.setup import Setup, choose_seed
from ..engine.views import BatchView, DiscardView, PlayView
from ..game.cards import Card
from ..game.errors import PluginError
from ..game.notation import Cards
from ..game.questions import Question, play_question, throw_question
from ..game.rule_files import RulesLike, load_rules
from .advisers import Advisers
from .loading import Loader, name_of
from .plain_views import Columns, PlainDiscardView, PlainPlayView, View
from .players import enter
from .snapshots import Snapshot


class _Spy(Stub):
    """Keeps a copy of the last view that it was shown."""

    seen: BatchView

    def discard(self, view: DiscardView) -> np.ndarray:
        self._keep(view)
        return super().discard(view)

    def play(self, view: PlayView) -> np.ndarray:
        self._keep(view)
        return super().play(view)

    def _keep(self, view: BatchView) -> None:
        self.seen = type(view)(view._deal.only(0), view._position, view._active)


def _columns(question: Question, seed: int) -> Columns:
    """Let the engine play up to the question, so that the view is just as a game gives it."""
    rules, point, spy = question.rules, question.point, _Spy()
    players = [spy if at == question.position else Stub() for at in range(rules.players)]
    setup, points = Setup(rules, tuple(enter(players)), choose_seed(seed)), Points([point], rules)
    which, keys = np.zeros(1, np.intp), np.zeros(1, np.uint64)
    seats = np.arange(rules.players, dtype=np.int8)[:, None].copy()
    script = draw_hidden_cards(setup, points, which, keys, seats, size=1, effort=1).script
    deal = scripted_deal(setup, script, keys, seats, points.scores_at_deal(which, script))
    play_until(deal, players, 0 if point.is_throw(rules) else len(point.plays) + 1)
    loader = Loader(Snapshot())
    advisers = Advisers(lambda strategy, decision: loader.load(strategy, Path.cwd(), [decision]))
    weakref.finalize(advisers, loader.close)

    def ask(view: View, strategy: Any, among: Iterable[Any] | None) -> Any:
        try:
            return advisers.ask(view, strategy, among)
        except Fault as fault:
            where = f"\n  at {fault.where}" if fault.where else ""
            raise PluginError(
                f"{name_of(strategy)} {fault}{where}\n  in {view}"
            ) from fault.__cause__

    columns = Columns(spy.seen)
    columns["memories"], columns["ask"] = {}, ask
    return columns


def discard_view(
    hand: Cards,
    *,
    dealer: bool | None = None,
    start: str | None = None,
    rules: RulesLike = "standard",
    seed: int = 0,
) -> PlainDiscardView:
    """The view of a hand to throw from.

    Args:
        hand: The cards dealt, in any notation that `parse_cards` reads.
        dealer: Whether one is the dealer, or else pone. With `start` it may be left out.
        start: The score, such as `"100-91*"`: one's own first, the star on the dealer.
        rules: A preset's name, a TOML file or a `Rules`.
        seed: Decides `view.rng`.

    Returns:
        A view to pass to one's own `discard`, or to `ask` any strategy about.

    Example:
        >>> from criblab.sim import discard_view
        >>> discard_view("5H 5D 6C 7S KD 2C", dealer=True).ask("schell")
        (2C, KD)
    """
    question = throw_question(hand, dealer, start, load_rules(rules))
    return PlainDiscardView(_columns(question, seed), 0)


def play_view(
    kept: Cards,
    played: Cards = "",
    *,
    dealer: bool | None = None,
    start: str | None = None,
    starter: Card | str | None = None,
    thrown: Cards = "",
    rules: RulesLike = "standard",
    seed: int = 0,
) -> PlainPlayView:
    """The view of one's turn in the play.

    Args:
        kept: The four cards kept, played or not.
        played: Every card laid so far, in order, as `score_play` reads them.
        dealer: Whether one is the dealer, or else pone. With `start` it may be left out.
        start: The score as it stands now, such as `"117*-106"`. Without it, the deal began at 0.
        starter: The cut card. Without it, one is drawn.
        thrown: One's own throw. Without it, one is drawn.
        rules: A preset's name, a TOML file or a `Rules`.
        seed: Decides the cards that are drawn, and `view.rng`.

    Returns:
        A view to pass to one's own `play`, or to `ask` any strategy about.

    Example:
        >>> from criblab.sim import play_view
        >>> view = play_view("2H 6D 7C KS", "8S", dealer=True)
        >>> view.count, view.ask("greedy")
        (8, 7C)
    """
    question = play_question(kept, played, dealer, start, starter, thrown, load_rules(rules))
    return PlainPlayView(_columns(question, seed), 0)
