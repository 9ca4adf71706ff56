"""A strategy with a name and habits, as it is entered in a run and described in its manifest."""

import hashlib
import inspect
import io
import linecache
import os
import pickle
import sys
import threading
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import cloudpickle

from ..engine.entrants import Entrant
from ..engine.faults import describe
from ..engine.strategy import (
    DECISIONS,
    WORTH_NAMES,
    BatchStrategy,
    Decision,
    decider,
    is_built_in,
    source_of,
)
from ..game.errors import InputError
from ..game.text_files import encodable
from .files import source_files
from .forms import PLUGIN_NAMES, run_plugin_code
from .loading import load, name_of, summary
from .specs import read_spec

_UNOPENED = object()
_LOADING = threading.RLock()  # a cluster's workers may have several threads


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


class Recipe:
    """Builds a strategy once in each process that it is sent to."""

    _kept_in_worker: ClassVar[dict[str, "Recipe"]] = {}
    _by_token: ClassVar["WeakValueDictionary[str, Recipe]"] = WeakValueDictionary()

    def __init__(self, source: Any, folder: str, token: str | None = None) -> None:
        self.source, self.folder, self.token = source, folder, token or uuid.uuid4().hex
        self._strategy: BatchStrategy | None = None
        self._pickled: bytes | None = None
        self._by_token[self.token] = self

    def strategy(self) -> BatchStrategy:
        with _LOADING:
            if self._strategy is None:
                if self.source is _UNOPENED:
                    opened = partial(_loads, self.pickled())
                    self.source = run_plugin_code("A player", "failed to load in a worker", opened)
                self._strategy = load(self.source, Path(self.folder))
        return self._strategy

    def pickled(self) -> bytes:
        if self._pickled is None:
            try:
                self._pickled = _dumps(_portable(self.source))
            except Exception as error:
                raise InputError(
                    f"{name_of(self.source)} cannot be sent to other processes ({describe(error)})."
                    " Pass its class, put it in a file, or use one worker."
                ) from error
        return self._pickled

    def __reduce__(self) -> tuple[Any, ...]:
        return receive, (self.token, self.folder, self.pickled())


def _portable(source: Any) -> Any:
    """A worker has a `__main__` of its own, so a notebook's goes as the functions in it."""
    if isinstance(source, tuple):
        return tuple(map(_portable, source))
    if source is not sys.modules.get("__main__"):
        return source
    return SimpleNamespace(**{k: value for k, value in vars(source).items() if k in PLUGIN_NAMES})


class _Pickler(cloudpickle.Pickler):
    """Notes the source of the code that goes by value, which a worker could not look up."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):
            self.sources[obj.co_filename] = linecache.getlines(obj.co_filename)
        return super().reducer_override(obj)


def _dumps(source: Any) -> bytes:
    (pickler := _Pickler(file := io.BytesIO())).dump(source)
    return pickle.dumps((pickler.sources, file.getvalue()))


def _loads(pickled: bytes) -> Any:
    sources, source = pickle.loads(pickled)
    for file, lines in sources.items():
        linecache.cache[file] = sum(map(len, lines)), None, lines, file
    return pickle.loads(source)


def receive(token: str, folder: str, pickled: bytes) -> Recipe:
    recipe = Recipe._by_token.get(token)
    if recipe is None:
        recipe = Recipe._kept_in_worker[token] = Recipe(_UNOPENED, folder, token)
        recipe._pickled = pickled
    return recipe


def forget(tokens: Iterable[str]) -> None:
    """Let a worker that outlives a run drop its players."""
    for token in tokens:
        Recipe._kept_in_worker.pop(token, None)


def enter(players: Iterable[Any], folder: str | None = None) -> list[Entrant]:
    """Load some players. Copies of one strategy share one object."""
    entered: dict[Any, Entrant] = {}
    entrants = []
    for player in players:
        player = player if isinstance(player, Player) else Player(player)
        source = player.strategy
        source = os.fspath(source).strip() if isinstance(source, str | os.PathLike) else source
        key = source if isinstance(source, str) else id(source)
        if key not in entered:
            entered[key] = replace(_enter_one(source, folder or os.getcwd()), original=len(entered))
        habits = {"overlook": float(player.overlook), "notice": float(player.notice)}
        entrants.append(replace(entered[key], name=str(player.name or entered[key].name), **habits))
    return entrants


def _enter_one(source: Any, folder: str) -> Entrant:
    recipe = Recipe(source, folder)
    strategy, spec = recipe.strategy(), source if isinstance(source, str) else None
    if isinstance(source, tuple) and all(isinstance(part, str) for part in source):
        spec = "+".join(source)
    fingerprint = "" if spec and is_built_in(strategy) else _fingerprint(strategy, spec, folder)
    about = summary(source_of(strategy))
    return Entrant(
        name_of(source), spec, folder if fingerprint else "", about, fingerprint, recipe=recipe
    )


def enter_again(stored: Sequence[Entrant], given: Sequence[Any] | None = None) -> list[Entrant]:
    """A stored run's players as they are today: from their specs, or from objects passed again."""
    if given is not None and len(given) not in (len(stored), len(set(stored))):
        names = ", ".join(player.name for player in stored)
        raise InputError(f"Pass all the run's players again, in order: {names}.")
    today: dict[int, Entrant] = {}
    for place, player in enumerate(stored):
        if given is None and player.spec is None:
            raise InputError(
                f"The player {player.name} was a Python object: pass the run's players again, "
                "from Python, as players=[...]."
            )
        if player.original not in today:
            source = player.spec if given is None else given[place % len(given)]
            [today[player.original]] = enter([source], player.folder or None)
    return [
        replace(one, recipe=today[one.original].recipe, fingerprint=today[one.original].fingerprint)
        for one in stored
    ]


def _fingerprint(strategy: BatchStrategy, spec: str | None, folder: str) -> str:
    digest = hashlib.sha256()
    written = read_spec(spec, Path(folder)) if spec else ()
    for decision, part in zip(DECISIONS, (*written, *written, None, None), strict=False):
        made = decider(strategy, decision)
        if part and part.path:
            for file in source_files(part.path):
                digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
        elif not (part and is_built_in(made)):
            digest.update(_described(source_of(made), decision, with_settings=not part).encode())
    return digest.hexdigest()[:16]


def _described(source: Any, decision: Decision, with_settings: bool) -> str:
    """An object's code, and its plain settings, as text that is the same in every process."""
    function = getattr(source, decision, getattr(source, WORTH_NAMES[decision], source))
    code = getattr(function, "__code__", None)
    text = repr((code.co_code, code.co_names)) if code else type(source).__name__
    if code:
        text += repr([value for value in code.co_consts if isinstance(value, int | float | str)])
    if with_settings and not inspect.ismodule(source):
        with suppress(TypeError):
            text += repr([(k, v) for k, v in vars(source).items() if isinstance(v, float | str)])
    return text
