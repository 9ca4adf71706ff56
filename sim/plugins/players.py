"""A strategy with a name and habits, as it is entered in a run and described in its manifest."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from itertools import count
from numbers import Real
from pathlib import Path
from typing import Any

from ..engine.entrants import Entrant, fingerprint_of
from ..engine.strategy import is_built_in, source_of
from ..game.errors import InputError
from ..game.paths import without_paths
from ..game.text_files import encodable
from .loading import name_of, summary
from .recipes import Recipe
from .snapshots import Snapshot
from .specs import read_spec


@dataclass(frozen=True)
class Player:
    """A strategy with a name of one's choosing, or with human failings.

    Args:
        strategy: Whatever `load_strategy` takes.
        name: What the results call it.
        overlook: The rate at which it misses each of its own scoring combinations.
        notice: Under muggins, the rate at which it sees, and takes, each that an opponent misses.

    Example:
        >>> from criblab.sim import Player, replay
        >>> tired = Player("schell", name="tired", overlook=0.1)
        >>> replay([tired, "schell"], 0, seed=1)[0]["players"]
        ['tired', 'schell']
    """

    strategy: Any
    _: KW_ONLY
    name: str | None = None
    overlook: float = 0.0
    notice: float = 1.0

    def __post_init__(self) -> None:
        if isinstance(self.name, str):
            object.__setattr__(self, "name", encodable(self.name))
        for what, rate in (("overlooking", self.overlook), ("noticing", self.notice)):
            if not isinstance(rate, Real) or not 0 <= float(rate) <= 1:
                raise InputError(
                    f"The rate of {what} must be from 0 to 1 (5% is 0.05), not {rate!r}."
                )


def as_player(player: Any) -> Player:
    return player if isinstance(player, Player) else Player(player)


def name_given(player: Any) -> str:
    """What a player is called, without loading it."""
    player = as_player(player)
    return str(player.name or name_of(player.strategy))


def recipe_source(player: Any) -> Any:
    """Its strategy, as plain text if that is a name or a path."""
    source = as_player(player).strategy
    return os.fspath(source).strip() if isinstance(source, str | os.PathLike) else source


@contextmanager
def closing_players(players: Iterable[Entrant]) -> Iterator[None]:
    """Close these players at the end, with any that have been added to the list by then."""
    try:
        yield
    finally:
        close_players(players)


def close_players(players: Iterable[Entrant]) -> None:
    """The last to be entered closes first."""
    with ExitStack() as stack:
        for recipe in dict.fromkeys(player.recipe for player in players):
            if recipe:
                stack.callback(recipe.close)


def names_of(players: Iterable[Any]) -> list[str]:
    """What to call some players. Files of one name keep the folders that tell them apart."""
    players = list(map(as_player, players))
    names = list(map(name_given, players))
    paths = {
        k: Path(os.fspath(one.strategy).strip()).parts
        for k, one in enumerate(players)
        if not one.name and isinstance(one.strategy, str | os.PathLike)
    }
    short = names.copy()
    for k, path in paths.items():
        others = {paths[j] for j in paths if short[j] == short[k]} - {path}
        if others:
            kept = next(n for n in count(1) if all(one[-n:] != path[-n:] for one in others))
            names[k] = name_of(Path(*path[-kept:]))
    return names


def enter(players: Iterable[Any], folder: str | None = None) -> list[Entrant]:
    """Load some players. Copies of one strategy share one object."""
    entered: dict[Any, Entrant] = {}
    entrants = []
    players = list(map(as_player, players))
    for player, name in zip(players, names_of(players), strict=True):
        source = recipe_source(player)
        key = source if isinstance(source, str) else id(source)
        if key not in entered:
            try:
                one = _enter_one(Recipe(source, Snapshot(Path(folder or os.getcwd()).absolute())))
            except BaseException:
                close_players(entrants)
                raise
            entered[key] = replace(one, original=len(entered))
        habits = {"overlook": float(player.overlook), "notice": float(player.notice)}
        entrants.append(replace(entered[key], name=name, **habits))
    return entrants


def _enter_one(recipe: Recipe) -> Entrant:
    strategy, spec = recipe.strategy(), recipe.spec
    identity = {} if spec and is_built_in(strategy) else recipe.first_identity()
    return Entrant(
        name=name_of(recipe.source),
        spec=spec and without_paths(spec),
        folder="",
        about=summary(source_of(strategy)),
        fingerprint=fingerprint_of(identity) if identity else "",
        recipe=recipe,
        identity=identity,
    )


def recipe_of(player: Entrant) -> Recipe:
    assert isinstance(player.recipe, Recipe)
    return player.recipe


def _enter_from(source: Any, *models: Entrant) -> Entrant:
    """A player made from the files that some others were entered with."""
    recipes = [recipe_of(one) for one in sorted(models, key=lambda one: one.built_in)]
    snapshot = Snapshot(recipes[0].snapshot.folder)
    for recipe in recipes:
        snapshot.add(recipe.snapshot)
    before, entrant = snapshot.digests.copy(), _enter_one(Recipe(source, snapshot))
    for file in (one for one in before if snapshot.digests.get(one, before[one]) != before[one]):
        close_players([entrant])
        raise InputError(
            f"{entrant.name} has changed during the run, in its file {snapshot.name(file)}."
        )
    return entrant


def enter_variant(player: Entrant, strategy: Any) -> Entrant:
    """A player at other parameters."""
    named = as_player(strategy)
    variant = _enter_from(named.strategy, player)
    # An object's variants may share its parts, so none of those is closed before the run ends.
    recipe_of(variant).is_variant = player.spec is not None
    return replace(variant, name=named.name or variant.name)


def enter_halves(discarder: Entrant, pegger: Entrant) -> Entrant:
    """One's throws with the other's pegging."""
    halves = []
    for player, which in (discarder, 0), (pegger, -1):
        recipe = recipe_of(player)
        written = recipe.spec and read_spec(recipe.spec, recipe.snapshot.folder, recipe.snapshot)
        halves.append(str(written[which]) if written else recipe.source)
    return _enter_from(tuple(halves), discarder, pegger)
