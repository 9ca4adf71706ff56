"""The shipped model of each form of the game, and the tables that are worked out from it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ....sim.game.rules import PRESETS, Rules
from ....sim.kernels.cache import cached_array
from ...table_files import DATA_FOLDER, checksum, load
from .race import Scorings, build_race
from .values import pack, throw_rows, throw_values

MULTIPLAYER_FILE = DATA_FOLDER / "multiplayer.npz"
FORMS = "three", "four", "partners"


class Model(NamedTuple):
    """The shipped arrays of one form. The last three are counts, shaped as in `Scorings`."""

    cards: np.ndarray  # [row, side]: the weights of the cards' embeddings, in units
    throws: np.ndarray  # [row, side or CRIB]
    pegging: np.ndarray
    hands: np.ndarray
    crib: np.ndarray


class Tables(NamedTuple):
    cards: np.ndarray  # from `pack`
    throws: np.ndarray  # from `throw_values`
    race: np.ndarray  # from `build_race`


def form_of(rules: Rules) -> str:
    return "partners" if rules.partners else "three" if rules.players == 3 else "four"


def make_tables(model: Model, rules: Rules) -> Tables:
    chances = (counts / counts.sum(-1, keepdims=True) for counts in model[2:])
    throws = throw_values(model.throws, throw_rows(rules.players))
    return Tables(pack(model.cards), throws, build_race(Scorings(*chances), rules))


@cache
def _made(form: str, heels: int, shows_first: str) -> Tables:
    model = Model(*(load(MULTIPLAYER_FILE, f"{form}_{name}") for name in Model._fields))
    return make_tables(model, PRESETS[form].replace(heels=heels, shows_first=shows_first))


def _shipped(name: str, version: int, form: str, heels: int, shows_first: str) -> np.ndarray:
    return getattr(_made(form, heels, shows_first), name)


@cache
def shipped_tables(rules: Rules) -> Tables:
    key = checksum(MULTIPLAYER_FILE), form_of(rules), rules.heels, rules.shows_first
    return Tables(*(cached_array(_shipped, name, *key) for name in Tables._fields))
