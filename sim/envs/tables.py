"""Games that each wait at a decision of a learner's.

The engine moves all its games in lockstep, and these are each at a different point of a different
deal. So each keeps the choices made so far in its deal, and at every step the engine plays the
deals again from the top. A strategy is still asked for each of its decisions once, in order.
"""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine.asking import ask, send
from ..engine.batches import make_batch
from ..engine.deal import PLAYING, Batch, Deal, Phase, clockwise, side_of
from ..engine.faults import describe_view
from ..engine.games import deal_steps, rotate
from ..engine.notes import collecting, refuse_difference
from ..engine.observations import (
    OVER,
    SCORES,
    STAGE,
    THROWING,
    Encoder,
    empty_records,
    write_records,
)
from ..engine.revisions import at_revision
from ..engine.script import allowed_throws
from ..engine.setup import choose_seed
from ..engine.turns import Turn
from ..game.cards import EMPTY
from ..game.errors import InputError, unknown
from ..game.notation import choice, whole_number
from ..game.rule_files import RulesLike, load_rules
from ..game.rules import KEPT
from ..game.series import Scale, game_points, parse_scale
from ..kernels.gather import merge, place_of, split, take
from ..plugins.loading import prepare
from ..plugins.players import Player, close_players
from ..plugins.policies import check_halves, first_illegal
from ..plugins.setups import make_setup
from .progress import note_actions, reach_step

_FOR_POINTS = ("points", "pegging")
REWARDS = ("win", "game_points", *_FOR_POINTS)
MOST_TABLES = 1_000_000
_STARTS = ("start", "hands", "kept", "thrown", "starter", "played", "first_deal")
_OPTIONS = ("rules", "throws", "pegging", "reward", "scale", "features", "choices_only", *_STARTS)


class Tables:
    """Some games, a row each. docs/reference/environments.md explains the options.

    The learner is player 0, and `others` fill the remaining places. Without them, every player is a
    learner. Rewards build up in `rewards[side, row]` until the caller clears them.
    """

    def __init__(
        self,
        count: int,
        others: list[Any] | None,
        *,
        rules: RulesLike = "standard",
        throws: Any = None,
        pegging: Any = None,
        reward: str = "win",
        scale: str | Scale | None = None,
        features: bool = True,
        choices_only: bool = False,
        **start: Any,
    ) -> None:
        n = self.count = whole_number(count, "The number of games at once", 1, MOST_TABLES)
        for option in start.keys() - {*_STARTS, "duplicate", "revision"}:
            raise unknown("option", option, _OPTIONS)
        check_halves(throws, pegging)
        self.rules = rules = load_rules(rules)
        self.reward = choice(reward, "The reward", REWARDS)
        if scale is not None and self.reward != "game_points":
            raise InputError('A scale is for game points: add reward="game_points".')
        self._scale = parse_scale(scale or ("1/1/1" if self.reward == "win" else "1/2/3"))
        self.encoder = Encoder(rules, features, throws is None)
        self._decides = {"discard": throws is None, "play": pegging is None}
        self._choices_only, self._learners = choices_only, rules.players if others is None else 1

        # Where the learner decides, schell only lays forced cards, and is the model of the
        # learner's earlier choices when hidden cards are drawn for a starting point.
        halves = tuple("schell" if half is None else half for half in (throws, pegging))
        players = [Player(halves, name="learner")] * self._learners + (others or [])
        first_deal = "fixed" if start.get("start") else "cut" if others is None else "rotate"
        start = {"first_deal": first_deal, "duplicate": False} | start
        self.setup = make_setup(players, rules=rules, **start)
        with at_revision(self.setup.revision):
            for player in dict.fromkeys(self.setup.players):
                if note := prepare(player.name, player.strategy(), rules):
                    logging.getLogger("criblab").warning(f"{player.name}: {note}")

        self.batch = make_batch(self.setup, 0, n)
        self.deals = self.batch.deals_before = np.zeros(n, np.int64)
        self._next_game, self._begun = 0, False
        self._players, self._scores = self.batch.by_position()  # as the present deal began
        steps = (1 + KEPT) * rules.players
        self._slots = np.zeros((steps, rules.to_discard, n), np.int8)
        self._steps_made = np.zeros(n, np.int8)
        self._allowed_throws = np.ones((n, len(self.encoder.throws)), bool)
        self.records = empty_records(n, rules)
        self._masks = np.zeros((n, self.encoder.actions), bool)
        self.rewards = np.zeros((rules.sides, n), np.float32)
        self._paid = np.zeros_like(self.rewards)  # in the present deal, the dealer's side first
        self.turn: Turn | None = None  # the last at which a game stopped

    @property
    def over(self) -> np.ndarray:
        return self.records[:, STAGE] == OVER

    def seed(self, seed: int | None) -> None:
        """Go back to game 0 of a seed. With None, the games carry on from where they are."""
        if seed is not None:
            self.setup, self._next_game = replace(self.setup, seed=choose_seed(seed)), 0

    def deal_in(self, rows: np.ndarray) -> None:
        """Give these rows the next games of the seed, for `play_on` to begin."""
        if not len(rows):
            return
        batch, new = self.batch, make_batch(self.setup, self._next_game, len(rows))
        self._next_game += len(rows)
        self._begun |= len(rows) == self.count
        for name in "games", "packs", "seating", "first_dealer":
            getattr(batch, name)[..., rows] = getattr(new, name)
        for old, values in zip(batch.script or (), new.script or (), strict=True):
            old[:, rows] = values
        batch.forget(rows)
        self._players[:, rows], self._scores[:, rows] = new.by_position()
        self.deals[rows] = self._steps_made[rows] = 0
        self.rewards[:, rows] = self._paid[:, rows] = 0
        self.records[rows] = EMPTY

    def check_begun(self) -> None:
        if not self._begun:
            raise InputError("No games are under way. Call reset() to begin them all.")

    def act(self, actions: Any) -> None:
        """Note an action for each row, unless any is illegal. A game that is over ignores its."""
        self.check_begun()
        actions = np.asarray(actions)
        if actions.shape != (self.count,) or actions.dtype.kind not in "iu":
            raise InputError(
                f"The actions must be {self.count:,} whole number(s), one for each game, "
                f"not {actions.dtype} shaped {actions.shape}."
            )
        chosen = np.where(self.over, 0, actions).astype(np.int64, copy=False)
        if (row := first_illegal(chosen, self._masks)) is not None:
            raise InputError(
                f"Action {actions[row]} is not legal in row {row}, where the legal actions are "
                f"{np.flatnonzero(self._masks[row]).tolist()}."
            )
        note_actions(chosen, self.records, self.encoder.throws, self._slots, self._steps_made)

    def observe(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's observation and mask. Once a game is over, any action will do."""
        seen, self._masks = self.encoder(self.records)
        if self.batch.script and self._decides["discard"]:
            narrowed = (self.records[:, STAGE] == THROWING) & (self.deals == 0)
            self._masks[narrowed] = self._allowed_throws[narrowed]
        return seen, self._masks.copy()

    def play_on(self, rows: np.ndarray) -> None:
        """Play these rows, in rising order, until each is over or waits for a learner."""
        batch, rows = self.batch, rows[~self.over[rows]]
        begun, self._begun = self._begun, False  # An error leaves the games half played.
        with at_revision(self.setup.revision), collecting([]) as notes:
            while len(rows):
                if batch.script is None:
                    rows = self._play_deal(batch, rows)
                else:  # Only a game's first deal follows the script.
                    first = self.deals[rows] == 0
                    later = self._play_deal(replace(batch, script=None), rows[~first])
                    rows = np.union1d(self._play_deal(batch, rows[first]), later)
        refuse_difference(notes)
        self._begun = begun

    def _play_deal(self, batch: Batch, rows: np.ndarray) -> np.ndarray:
        """Return the rows that have finished their deal and need another."""
        if not len(rows):
            return rows
        deal = Deal(self.setup, batch, 0, rows, take(self._players, rows), take(self._scores, rows))
        strategies = [player.strategy() for player in self.setup.players]
        some = slice(None) if len(rows) == self.count else rows  # A slice is far quicker.
        made, chosen = self._steps_made[some], np.ascontiguousarray(self._slots[..., some])
        turn, stopped = next(steps := deal_steps(deal)), 0
        with suppress(StopIteration):
            for step, slots in enumerate(chosen):
                waiting, asked, new = reach_step(step, made, deal.won_at, self._is_learners(turn))
                if len(games := waiting.nonzero()[0]):
                    self._stop_at(turn, games)
                    if (stopped := stopped + len(games)) == len(rows):
                        break
                # A game that is waiting plays on with any legal choice, which is forgotten.
                answers = ask(turn, strategies, asked)
                if answers.ndim == 1:
                    merge(slots := slots[0], answers, new)
                else:
                    for known, answer in zip(slots, answers, strict=True):
                        merge(known, answer, new)
                turn = send(steps, turn, slots, strategies)
        self._steps_made[some], self._slots[..., some] = made, chosen
        finished = (made == len(chosen)).nonzero()[0]
        return self._end_deal(deal, finished) if len(finished) else finished

    def _is_learners(self, turn: Turn) -> np.ndarray:
        """Whether a learner makes this decision in each game. A starting point may have made it."""
        deal = turn.deal
        if not self._decides[turn.decision]:
            return np.zeros(len(deal), bool)
        own = turn.players < self._learners
        if turn.decision == "discard" and deal.script:
            own &= allowed_throws(deal.script, turn.position, deal.rules).sum(axis=1) > 1
        if turn.decision == "play" and deal.script:
            own &= deal.script.plays[deal.turn] == EMPTY
        if turn.decision == "play" and self._choices_only:
            own &= (deal.offers >= 0).sum(axis=0, dtype=np.int8) > 1
        return own

    def _stop_at(self, turn: Turn, games: np.ndarray) -> None:
        deal, self.turn = turn.deal, turn
        write_records(self.records, deal.rows.take(games), turn, games)
        if turn.decision == "play" and self.reward in _FOR_POINTS:
            self._pay(deal, games)
        if turn.decision == "discard" and deal.script:
            allowed = allowed_throws(deal.script, turn.position, deal.rules)
            self._allowed_throws[deal.rows[games]] = allowed[games]

    def _end_deal(self, deal: Deal, games: np.ndarray) -> np.ndarray:
        """Give the rewards, and pass the deal in the games that go on, which are returned."""
        rules, rows = self.rules, deal.rows.take(games)
        going_on, won = split(deal.won_at.take(games) == PLAYING)
        if len(due := games if self.reward in _FOR_POINTS else games.take(won)):
            self._pay(deal, due)
        self._players[:, rows] = rotate(take(deal.players, games))
        self._scores[:, rows] = rotate(take(deal.scores, games))
        self._steps_made[rows] = self._paid[:, rows] = 0
        if len(won):
            ended, games = rows.take(won), games.take(won)
            learner = place_of(side_of(take(deal.players[: rules.sides], games), rules.sides), 0)
            self.records[ended, STAGE] = OVER
            final = clockwise(take(deal.scores, games), learner)
            self.records[ended, SCORES : SCORES + rules.sides] = final.T
        self.deals[rows := rows.take(going_on)] += 1
        return rows

    def _pay(self, deal: Deal, games: np.ndarray) -> None:
        """Give what has been earned in the deal since the last payment."""
        rules, rows, scores = self.rules, deal.rows[games], take(deal.scores, games)
        if self.reward not in _FOR_POINTS:  # These are paid only in games that have been won.
            lost, won = game_points(scores, rules, self._scale), scores == rules.target
            earned = np.where(won, lost.max(axis=0), -lost)
        else:
            gains = scores - take(deal.scores_at_deal, games)
            if self.reward == "pegging":
                pegged = take(deal.points[Phase.PEGGING], games)
                gains = pegged.reshape(-1, rules.sides, len(games)).sum(axis=0)
            earned = gains - (gains.sum(axis=0) - gains) / (rules.sides - 1)
        sides = side_of(take(deal.players[: rules.sides], games), rules.sides)
        self.rewards[sides, rows] += earned - self._paid[:, rows]
        self._paid[:, rows] = earned

    def describe(self) -> str:
        """What the learner sees, where there is only one game."""
        self.check_begun()
        if self.over[0] or not self.turn:
            scores = self.records[0, SCORES:][: self.rules.sides]
            return f"game over; scores {'-'.join(map(str, scores))}"
        return describe_view(self.turn.view(), self.turn.decision, 0)

    def close(self) -> None:
        close_players(self.setup.players)
