"""`copy.copy` and `copy.deepcopy`."""

import copy
from collections import deque
from enum import Enum
from types import FunctionType, NoneType

import numpy as np

from .....game.cards import Card
from ..constants import is_named_tuple
from ..primitives import by_class, primitive, replaces, require, word
from ..sources import CannotCompile, is_users
from ..values import Fixed
from .records import can_make

_OWN_COPIES = (int, float, str, np.number, np.bool_, Card, Enum, NoneType, FunctionType, range)
_HOOKS = ("copy", "deepcopy", "reduce", "reduce_ex", "getstate", "setstate")


@primitive
def _copy_record(t, record, copy_part):
    cls = t.class_of(record)
    hooks = [getattr(cls, f"__{name}__", None) for name in _HOOKS]
    is_plain = not any(isinstance(one, FunctionType) and is_users(one) for one in hooks)
    if is_plain and is_named_tuple(cls):
        parts = (t.call(copy_part, [t.attribute(record, name)]) for name in cls._fields)
        return Fixed(cls, tuple(parts))
    if not (isinstance(cls, type) and can_make(cls) and is_plain):
        raise CannotCompile("Make the copy yourself, by calling its class.")
    given, made = t.code(record), t.new_record(cls)
    for name in list(t.inference.facts(cls)):
        t.set_field(made, name, t.call(copy_part, [t.get_field(given, name)]))
    return made


@replaces(copy.copy)
@by_class
def copy_(value):
    if isinstance(value, (_OWN_COPIES, tuple)):
        return value
    if isinstance(value, (list, dict, set, deque, np.ndarray)):
        return value.copy()
    return _copy_record(value, lambda part: part)


@replaces(copy.deepcopy)
def deepcopy(value):
    return _deep(value, [])


@by_class
def _deep(value, seen):
    if isinstance(value, _OWN_COPIES):
        return value
    if type(value) is tuple:
        return tuple([_deep(item, seen) for item in value])
    if isinstance(value, tuple):
        return _copy_record(value, lambda part: _deep(part, seen))
    address = word(value._data if isinstance(value, np.ndarray) else value)
    require(address not in seen, "It holds one object twice: copy each part yourself.")
    seen.append(address)
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, (list, set, frozenset)):
        return type(value)([_deep(item, seen) for item in value])
    if isinstance(value, deque):
        return deque([_deep(item, seen) for item in value], value._most)
    if isinstance(value, dict):
        made = value.copy()
        made.clear()
        for key, item in value.items():
            made[_deep(key, seen)] = _deep(item, seen)
        return made
    return _copy_record(value, lambda part: _deep(part, seen))
