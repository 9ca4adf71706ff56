"""What Python generates for dataclasses, named tuples and enums."""

import dataclasses
import operator
from types import FunctionType, MethodType, SimpleNamespace

from ..constants import is_record
from ..primitives import Model, by_class, each_of, primitive, replaces, static
from ..sources import CannotCompile
from ..values import Known
from .hashing import hash_of
from .sequences import Tuple


def can_make(cls):
    return cls is SimpleNamespace or (cls is not object and is_record(cls))


class Method(Model):
    """A `_function` that is bound to its `_owner`."""

    _real = MethodType

    def __call__(self, *given):
        return self._function(self._owner, *given)


class Keywords(Model):
    """The `**kwargs` of a call, which can be read and passed on."""

    _real = dict

    @primitive
    def items(t, self):
        pairs = zip(self.names, self.items, strict=True)
        return t.tuple_of([t.tuple_of([Known(name), item]) for name, item in pairs])

    def __len__(self):
        return len(self.items())

    def get(self, name, default=None):
        for key, value in self.items():
            if key == name:
                return value
        return default


@primitive
def _values(t, record, names):
    return t.tuple_of([t.attribute(record, name) for name in names.value])


@static
def _names(cls, purpose):
    def serves(field):
        return field.compare if purpose == "compare" or field.hash is None else field.hash

    return [field.name for field in dataclasses.fields(cls) if not purpose or serves(field)]


def _compared(one, other, compare):
    if type(one) is not type(other):
        return NotImplemented
    names = _names(type(one), "compare")
    return compare(_values(one, names), _values(other, names))


class Dataclass:
    def __init__(self):
        """The translator fills in the fields."""

    def __eq__(self, other):
        return _compared(self, other, operator.eq)

    def __lt__(self, other):
        return _compared(self, other, operator.lt)

    def __le__(self, other):
        return _compared(self, other, operator.le)

    def __gt__(self, other):
        return _compared(self, other, operator.gt)

    def __ge__(self, other):
        return _compared(self, other, operator.ge)

    def __hash__(self):
        return hash_of(_values(self, _names(type(self), "hash")))


@replaces(dataclasses.astuple)
@by_class
def astuple(record):
    return each_of(_plain, _values(record, _names(type(record), "")))


def _plain(value):
    if not isinstance(value, (int, float, str)):
        raise TypeError  # astuple would copy it, and all that is in it.
    return value


@replaces(dataclasses.replace)
@primitive
@by_class
def replace(t, record, **changes):
    cls = t.class_of(record)
    if not dataclasses.is_dataclass(cls) and not hasattr(cls, "_fields"):
        t.give_up()
    names = getattr(cls, "_fields", None) or [
        one.name for one in dataclasses.fields(cls) if one.init
    ]
    return t.call(Known(cls), [], {name: t.attribute(record, name) for name in names} | changes)


class NamedTuple(Tuple):
    _replace = replace


def member_of(cls, value):
    for member in cls:
        if member is value or member.value == value:
            return member
    raise ValueError


@static
def inherited(within, cls, name):
    """What `super()` finds."""
    for owner in cls.__mro__[cls.__mro__.index(within) + 1 : -1]:
        if isinstance(found := vars(owner).get(name), FunctionType):
            return found
    if name == "__init__":
        return Dataclass.__init__
    raise CannotCompile(f"Call the parent's {name} by its class's name, without super().")
