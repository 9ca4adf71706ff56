"""What the page and the terminal read of a result."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from ...sim.game.rules import Rules
from ...sim.storage.runs import Run
from ..stats.confidence import Level
from .sections import Section, TextTable

if TYPE_CHECKING:
    import polars as pl


class Reportable(Protocol):
    """`Result` documents each of these."""

    run: Run
    level: Level

    @property
    def rules(self) -> Rules: ...
    @property
    def seed(self) -> int: ...
    @property
    def games(self) -> int: ...
    @property
    def partial(self) -> bool: ...
    @property
    def title(self) -> str: ...
    @property
    def command(self) -> str: ...
    @property
    def findings(self) -> list[str]: ...
    @property
    def notes(self) -> list[str]: ...
    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]: ...
    def summary(self) -> list[TextTable]: ...
    def sections(self) -> list[Section]: ...
    def method(self) -> list[str]: ...
