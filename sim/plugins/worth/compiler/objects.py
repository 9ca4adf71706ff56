"""Python's data model: attributes, operators, iteration and calls, for values of any class.

Only numbers are built in. For any other class the special methods are looked up, in the user's own
class or in the library's model of one of Python's, and translated like any function.
"""

import dataclasses
import inspect
import math
import operator
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import Enum, EnumType
from functools import cached_property, lru_cache, partial
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

import numpy as np

from ....game.cards import Card
from ....game.notation import parse_cards
from ....game.rules import Rules
from .advice import advice_for
from .arithmetic import COMPARISONS, Arithmetic, result_class
from .builder import as_constant
from .constants import is_named_tuple, model_of
from .library import functions, records
from .library.functions import real_class
from .library.records import Method
from .primitives import (
    MODELS,
    REPLACEMENTS,
    Buffer,
    State,
    changing,
    hoisted,
    is_library,
)
from .sources import CannotCompile, is_users
from .values import (
    FALSE,
    FLOATS,
    NOT_CONSTANT,
    NUMBERS,
    TRUE,
    TRUTHS,
    Closure,
    Code,
    Fixed,
    Generator,
    Known,
    Single,
    Slot,
    Unknown,
    Value,
    is_literal,
)

Named = dict[str, Value]
Body = Callable[[Value], Any]

LONGEST_FIXED = 8
_MISSING: Any = object()
_IMMUTABLE = (int, float, str, np.generic, Enum, Card, range, tuple, np.dtype, type(None))
_CONTAINERS = (tuple, list, str, range, np.ndarray, EnumType)
# On constants, these are worked out during translation.
_PURE = {abs, bool, float, format, int, len, max, min, range, round, str, sum, Card, parse_cards}
_PURE |= {one for one in vars(math).values() if callable(one)}
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


@lru_cache(maxsize=8192)
def lookup(cls: Any, name: str) -> Any:
    """What a class defines under a name, in a form that can be translated."""
    if isinstance(cls, Single):
        found = inspect.getattr_static(type(cls.value), name, _MISSING)
        return found if isinstance(found, FunctionType) and is_users(found) else _MISSING
    for owner in cls.__mro__:
        if name in vars(owner) and (is_library(owner) or is_users(owner)):
            found = vars(owner)[name]
            file = getattr(getattr(found, "__code__", None), "co_filename", "")
            if dataclasses.is_dataclass(owner) and file == "<string>":
                return vars(records.Dataclass).get(name, _MISSING)
            if not is_named_tuple(owner) or getattr(found, "__module__", "") != "collections":
                return found
    if is_named_tuple(cls):
        return lookup(records.NamedTuple, name)
    return _MISSING


def _defines(real: type, name: str) -> bool:
    """Whether a class of Python's has more under a name than any object has."""
    # From 3.12 on None has comparisons of its own, which do what an object's do.
    return real is not type(None) and getattr(real, name, None) is not getattr(object, name, None)


def _sharing(name: str, cls: Any) -> Any:
    """What classes have in common if one copy of a method serves them, as for lists and tuples."""
    found = lookup(cls, name)
    is_shared = isinstance(found, FunctionType) and real_class(cls) is not np.ndarray
    return found if is_shared and not isinstance(cls, Single) and model_of(cls) else cls


class Objects(Arithmetic, ABC):
    generator_slot: Slot

    @abstractmethod
    def enter(
        self, function: FunctionType | Closure, given: Sequence[Value], named: Named
    ) -> Value:
        """Translate a call of a function from its source."""

    @abstractmethod
    def in_users_code(self) -> bool: ...

    def known(self, value: Any, literal: bool = True) -> Value:
        if not isinstance(value, MethodType | tuple):
            return Known(value, literal)
        if isinstance(value, MethodType) and not isinstance(value.__self__, random.Random):
            is_python = isinstance(value.__func__, FunctionType)
            owner = Known(value.__self__, literal)
            return self._bound(value.__func__, owner) if is_python else Known(value)
        if isinstance(value, tuple) and len(value) <= LONGEST_FIXED:
            cls = self.constants.class_of(value)
            if not isinstance(cls, Single):
                return Fixed(cls, tuple(self.known(item, literal) for item in value))
        return Known(value, literal)

    def tuple_of(self, items: Sequence[Value]) -> Fixed:
        return Fixed(MODELS[tuple], tuple(items))

    def _bound(self, function: Any, owner: Value) -> Value:
        return Fixed(Method, (Known(function), owner), ("_function", "_owner"))

    def library(self, function: Any, *given: Value) -> Value:
        return self.call(Known(function), given)

    def plain(self, value: Value) -> Value:
        """A member of an enum that is also a number or a text, as that."""
        member = value.value if isinstance(value, Known) else None
        is_mixed = isinstance(member, Enum) and isinstance(member, int | float | str)
        return Known(member.value) if member is not None and is_mixed else value

    def _fold(self, function: Any, given: Sequence[Value], named: Named) -> Value:
        """Call a function of constants now. What it raises, Python will raise too."""
        literal = all(map(is_literal, [*given, *named.values()]))
        try:
            keywords = {name: as_constant(one) for name, one in named.items()}
            return self.known(function(*map(as_constant, given), **keywords), literal)
        except CannotCompile:
            raise
        except Exception:
            self.give_up()

    def _lacks(self, cls: Any, name: str) -> NoReturn:
        """Either Python's class lacks it too, and will raise, or only our model does."""
        real = real_class(cls)
        if cls is Generator or cls is Closure:
            raise CannotCompile("Make the generator a list first, with list(...).")
        if _defines(real, name):
            raise CannotCompile(advice_for(real, name))
        self.give_up()

    # Attributes

    def attribute(self, value: Value, name: str) -> Value:
        return self.by_class([value], lambda one: self._attribute(one, name))

    def _attribute(self, value: Value, name: str) -> Value:
        cls = self.class_of(value)
        model = None if isinstance(cls, Single) else model_of(cls)
        if isinstance(value, Known) and not model and cls not in NUMBERS:
            return self._outside_attribute(value, name)
        if name in (fields := getattr(cls, "_fields", ())) and is_named_tuple(cls):
            return self.item(value, Known(fields.index(name)))
        is_private, is_hidden = name[0] == "_" != name[1:2], model and self.in_users_code()
        if is_private and is_hidden and not is_named_tuple(cls):
            raise CannotCompile(f"Leave out {name}, which is private.")
        if isinstance(value, Fixed) and name in (value.names or ()):
            return value.items[(value.names or ()).index(name)]
        found = lookup(functions.Number if cls in NUMBERS else cls, name)
        if isinstance(found, hoisted):
            self.inference.learn((cls, hoisted), name)
        if isinstance(found, property):
            return self.call(Known(found.fget), [value])
        if isinstance(found, cached_property):
            self.inference.learn(cls, name)
        if isinstance(value, Code) and not model and name in self.inference.facts(cls):
            if found is _MISSING or inspect.isdatadescriptor(found):
                return self.get_field(value, name)
            tag = self.pointer(value.word, 2 * self.inference.learn(cls, name) + 1)
            return self.choose(
                self.scalar(int, self.op(f"load i64, i64* {tag}")),
                lambda: self.get_field(value, name),
                lambda: self._of_class(found, value, cls),
            )
        if found is not _MISSING:
            return self._of_class(found, value, cls)
        if model and not is_hidden and (is_private or name in self.inference.facts(cls)):
            return self._model_field(value, name)
        return self._lacks(cls, name)

    def _of_class(self, found: Any, value: Value, cls: Any) -> Value:
        if isinstance(found, cached_property) and isinstance(value, Code):
            changing(self, value)
            self.set_field(
                value, str(found.attrname), made := self.call(Known(found.func), [value])
            )
            return made
        if isinstance(found, staticmethod):
            return Known(found.__func__)
        if isinstance(found, classmethod):
            return self._bound(found.__func__, Known(cls))
        if isinstance(getattr(found, "__wrapped__", found), FunctionType):
            return self._bound(found, value)
        if inspect.isdatadescriptor(found):
            self.give_up()
        return self.known(found, is_library(cls))

    def _model_field(self, value: Value, name: str) -> Value:
        if isinstance(value, Known):
            fields = self.constants.fields(value.value)
            literal = value.literal or isinstance(value.value, np.ndarray)
            return self.known(fields[name], literal) if name in fields else self.give_up()
        if isinstance(value, Fixed) and value.names is None and name == "_size":
            return Known(len(value.items))
        if isinstance(value, Fixed) and value.names is not None:
            self.give_up()
        return self.get_field(self.code(value), name)

    def _outside_attribute(self, known: Known, name: str) -> Value:
        owner = known.value
        found = inspect.getattr_static(type(owner), name, None)
        if isinstance(found, property) and is_users(found.fget):
            return self.call(Known(found.fget), [known])
        if isinstance(owner, type) and isinstance(
            vars(MODELS.get(owner, object)).get(name), staticmethod
        ):
            owner = MODELS[owner]
        try:
            value = getattr(owner, name)
        except Exception:
            self.give_up()
        is_shared = isinstance(owner, ModuleType) or is_library(owner)
        return self.known(value, is_shared and not isinstance(value, float))

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        def store(one: Value) -> None:
            cls = self.class_of(one)
            if self.in_users_code():
                if not isinstance(one, Known) and (model_of(cls) or cls in NUMBERS):
                    self.give_up()
                changing(self, one)
                if isinstance(found := lookup(cls, name), property):
                    self.call(Known(found.fset), [one, value])
                    return
                if lookup(cls, "__setattr__") is not _MISSING:
                    raise CannotCompile(f"Leave __setattr__ out of {cls.__name__}.")
                if cls.__setattr__ is not object.__setattr__ and dataclasses.is_dataclass(cls):
                    self.give_up()
            if not isinstance(one, Code):
                self.give_up()
            self.set_field(one, name, value)

        self.by_class([owner], store)

    # Operators

    def call_method(
        self, owner: Value, name: str, given: Sequence[Value], named: Named | None = None
    ) -> Value:
        def call(one: Value) -> Value:
            if isinstance(one, Code) and len(one.kinds) > 1:
                return self.call(Known(lookup(one.kinds[0].cls, name)), [one, *given], named)
            is_text = isinstance(one, Known) and type(one.value) is str and hasattr(str, name)
            if is_text and self._are_data(given, named or {}):
                folded = self._fold(getattr(str, name), [one, *given], named or {})
                if not (isinstance(folded, Known) and isinstance(folded.value, list)):
                    return folded
            if name[:2] != "__":
                return self.call(self._attribute(one, name), given, named)
            if (found := lookup(cls := self.class_of(one), name)) is _MISSING:
                self._lacks(cls, name)
            return self.call(Known(found), [one, *given], named)

        return self.by_group(owner, partial(_sharing, name), call)

    def _are_data(self, given: Sequence[Value], named: Named) -> bool:
        constants = map(as_constant, [*given, *named.values()])
        return all(one is not NOT_CONSTANT and not callable(one) for one in constants)

    def _has(self, value: Value, name: str) -> bool:
        return lookup(self.class_of(value), name) not in (_MISSING, None)

    def truth(self, value: Value) -> Value:
        def test(one: Value) -> Value:
            if isinstance(one, Unknown) and not one.advice:
                return one
            if isinstance(one, Known) and type(one.value) in (bool, int, str, list, dict):
                return Known(bool(one.value))
            if (cls := self.class_of(one)) in NUMBERS and isinstance(one, Code):
                return self.scalar(bool, one.word) if cls in TRUTHS else self.convert(one, bool)
            for name in ("__bool__", "__len__"):
                if self._has(one, name):
                    return self.truth(self.call_method(one, name, []))
            return self._fold(bool, [Known(one.value)], {}) if isinstance(one, Known) else TRUE

        return self.by_class([value], test)

    def negation(self, value: Value) -> Value:
        truth = self.truth(value)
        if isinstance(truth, Known):
            return Known(not truth.value)
        return self.scalar(bool, self.op(f"xor i64 {self.code(truth).word}, 1"))

    def identical(self, left: Value, right: Value) -> Value:
        if isinstance(left, Known) and isinstance(right, Known):
            return Known(left.value is right.value)
        ours, theirs = (
            {kind.cls for kind in one.kinds} if isinstance(one, Code) else {self.class_of(one)}
            for one in (left, right)
        )
        if not (shared := ours & theirs):
            return FALSE
        copied = (int, float, str, tuple, range, np.number, np.ndarray)
        for cls in shared:
            if (
                cls is not bool
                and not isinstance(cls, Single)
                and issubclass(real_class(cls), copied)
            ):
                raise CannotCompile("Compare numbers, text and tuples with ==, and not with `is`.")
        x, y = self.code(left), self.code(right)
        same = self.op(f"icmp eq i64 {self.tag(x)}, {self.tag(y)}")
        return self.boolean(self.op(f"and i1 {same}, {self.op(f'icmp eq i64 {x.word}, {y.word}')}"))

    def operate_on(self, name: str, value: Value) -> Value:
        def apply(one: Value) -> Value:
            if isinstance(one, Known) and isinstance(one.value, _IMMUTABLE):
                return self._fold(getattr(operator, name), [one], {})
            if self.class_of(one) in NUMBERS:
                return self.unary(name, self.code(one))
            return self.call_method(one, f"__{name}__", [])

        return self.by_class([value], apply)

    def operate(self, name: str, left: Value, right: Value, in_place: bool = False) -> Value:
        if name == "eq" and all(map(self._is_plain_enum, (left, right))):
            return self.identical(left, right)
        return self.by_class([left, right], lambda x, y: self._operate(name, x, y, in_place))

    def _is_plain_enum(self, value: Value) -> bool:
        """These are told apart by their tags, with no case for each pair."""
        classes = [kind.cls for kind in value.kinds] if isinstance(value, Code) else [None]
        return all(
            isinstance(one, Single) and not _defines(type(one.value), "__eq__") for one in classes
        )

    def _operate(self, name: str, left: Value, right: Value, in_place: bool) -> Value:
        function = getattr(operator, f"__{name}__")
        if all(
            isinstance(one, Known) and isinstance(one.value, _IMMUTABLE) for one in (left, right)
        ):
            return self._fold(function, [left, right], {})
        left, right = self.plain(left), self.plain(right)
        classes = self.class_of(left), self.class_of(right)
        if NUMBERS.issuperset(classes):
            return self._on_numbers(name, function, self.code(left), self.code(right))
        reals = [real_class(cls) for cls in classes]
        if any(
            issubclass(x, np.generic) and issubclass(y, list | tuple)
            for x, y in (reals, reals[::-1])
        ):
            self.give_up("Make the list an array first, with np.array(...).")
        if name == "ne" and not any(self._has(one, "__ne__") for one in (left, right)):
            return self.negation(self._operate("eq", left, right, False))
        tries = [(left, f"__i{name}__", right)] * in_place
        tries += [
            (left, f"__{name}__", right),
            (right, f"__{_MIRRORED.get(name, 'r' + name)}__", left),
        ]
        for owner, method, other in tries:
            cls = self.class_of(owner)
            if self._has(owner, method):
                result = self.call_method(owner, method, [other])
                if not (isinstance(result, Known) and result.value is NotImplemented):
                    return result
            elif cls not in NUMBERS and _defines(real_class(cls), method):
                self._lacks(cls, method)
        if name in ("eq", "ne"):
            same = self.identical(left, right)
            return same if name == "eq" else self.negation(same)
        self.give_up()

    def _on_numbers(self, name: str, function: Any, left: Code, right: Code) -> Value:
        if name in COMPARISONS:
            return self.compare(name, left, right)
        cls = result_class(function, left.kinds[0].cls, right.kinds[0].cls) or self.give_up()
        if name == "pow":
            return self.library(functions.power, left, right, Known(cls))
        if cls not in FLOATS:
            return self.on_wholes(name, cls, left, right)
        if name in ("floordiv", "mod"):
            both = self.library(functions.float_divmod, left, right, Known(cls))
            return self.item(both, Known(int(name == "mod")))
        return self.on_floats(name, cls, left, right)

    def contains(self, items: Value, item: Value) -> Value:
        def test(one: Value) -> Value:
            if (isinstance(one, Code) and len(one.kinds) > 1) or self._has(one, "__contains__"):
                return self.truth(self.call_method(one, "__contains__", [item]))
            return self.library(functions.is_among, one, item)

        return self.by_group(items, partial(_sharing, "__contains__"), test)

    def item(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, Fixed) and owner.names is None:
            index = as_constant(key)
            if isinstance(index, slice):
                return self.tuple_of(owner.items[index])
            if isinstance(index, int):
                return (
                    owner.items[index]
                    if -len(owner.items) <= index < len(owner.items)
                    else self.give_up()
                )
        if isinstance(owner, Known) and self._can_look_up(owner.value, as_constant(key)):
            return self._fold(operator.getitem, [owner, key], {})
        if self.class_of(owner) is Buffer:
            buffer = self.code(owner)
            pointer = self.item_pointer(buffer, self.code(key).word)
            return self.load(buffer.kinds[0].field("items"), pointer)
        return self.call_method(owner, "__getitem__", [key])

    def _can_look_up(self, table: Any, key: Any) -> bool:
        """Not where Python would make a copy that could be changed, or add a default."""
        if key is NOT_CONSTANT or is_users(type(table)):
            return False
        if isinstance(table, np.ndarray):
            return all(type(one) in (int, slice) for one in (key if type(key) is tuple else [key]))
        if isinstance(table, dict):
            return isinstance(key, int | str | Enum) and key in table
        return isinstance(table, _CONTAINERS) and (type(table), type(key)) != (list, slice)

    def assign_item(self, owner: Value, key: Value, value: Value) -> None:
        if self.class_of(owner) is Buffer:
            self.set_item(self.code(owner), self.code(key).word, value)
        else:
            self.call_method(owner, "__setitem__", [key, value])

    def each(self, items: Value, body: Body) -> None:
        """Write a loop over some items."""
        if isinstance(items, Generator):
            return items.run(body)
        if isinstance(items, Unknown) and not items.advice:
            return self.choose(items, lambda: body(items), lambda: None) and None
        if isinstance(items, Known) and isinstance(items.value, EnumType):
            items = self.known(tuple(items.value))
        if isinstance(items, Fixed) and items.names is None:
            items = self.code(items)
        self.by_group(
            items,
            partial(_sharing, "__iter__"),
            lambda one: self.each(self.call_method(one, "__iter__", []), body),
        )

    # Calls

    def call(self, function: Value, given: Sequence[Value], named: Named | None = None) -> Value:
        named = named or {}
        if isinstance(function, Closure):
            return self.enter(function, given, named)
        if isinstance(function, Fixed) and function.cls is Method:
            return self.by_class(
                function.items, lambda f, owner: self.call(f, [owner, *given], named)
            )
        if isinstance(function, Known) and isinstance(function.value, Closure):
            return self.enter(function.value, given, named)
        if isinstance(function, Known):
            return self._call_known(function.value, given, named)
        if isinstance(function, Code) and len(function.kinds) > 1:
            return self.by_class([function], lambda one: self.call(one, given, named))
        return self.call_method(function, "__call__", given, named)

    def _call_known(self, called: Any, given: Sequence[Value], named: Named) -> Value:
        is_ours = is_library(called) or getattr(called, "is_primitive", None) is True
        if is_ours and not isinstance(called, type):
            return self._call_ours(called, given, named)
        is_hashable = type(called).__hash__ is not None
        is_pure = is_hashable and called in _PURE
        is_pure |= isinstance(called, EnumType) or (
            getattr(called, "__qualname__", "").startswith(f"{Rules.__name__}.")
            and not is_users(called)
        )
        if is_pure and self._are_data(given, named):
            return self._fold(called, given, named)
        if is_hashable and called in REPLACEMENTS:
            return self.call(Known(REPLACEMENTS[called]), given, named)
        if isinstance(called, partial):
            earlier = {name: self.known(one, False) for name, one in called.keywords.items()}
            first = [self.known(one, False) for one in called.args]
            return self.call(self.known(called.func, False), [*first, *given], earlier | named)
        if isinstance(called, type):
            return self._construct(called, given, named)
        if isinstance(called, MethodType | BuiltinMethodType):
            owner = called.__self__
            if owner is getattr(random.random, "__self__", None):
                return self.call_method(self._generator(), called.__name__, given, named)
            if is_library(self.constants.class_of(owner)):
                return self.call_method(self.known(owner, False), called.__name__, given, named)
        if hasattr(called, "cache_info"):  # A function that remembers its answers gives the same.
            return self.call(Known(inspect.getattr_static(called, "__wrapped__")), given, named)
        if isinstance(called, FunctionType) and (
            is_users(called) or called.__module__ in functions.INLINED_MODULES
        ):
            return self.enter(called, given, named)
        if isinstance(called, operator.itemgetter | operator.attrgetter):
            maker, keys = called.__reduce__()[:2]
            return self.call(
                self.call(Known(maker), [self.known(key) for key in keys]), given, named
            )
        if self._has(Known(called), "__call__"):
            return self.call_method(Known(called, False), "__call__", given, named)
        if not callable(called):
            self.give_up()
        raise CannotCompile(advice_for(called))

    def _generator(self) -> Value:
        self.inference.learn("random", True)
        if not self.inference.use(self.generator_slot):
            self.give_up()
        return self.load(self.generator_slot, self.state(State.GENERATOR))

    def _call_ours(self, called: Any, given: Sequence[Value], named: Named) -> Value:
        def call(*values: Value) -> Value:
            keywords = dict(zip(named, values[len(given) :], strict=True))
            values = values[: len(given)]
            if hasattr(called, "is_primitive"):
                return called(self, *values, **keywords)
            if not hasattr(called, "is_static"):
                return self.enter(called, values, keywords)
            if any(as_constant(one) is NOT_CONSTANT for one in (*values, *keywords.values())):
                for one in values:
                    self.class_of(one)
                raise CannotCompile("Give an axis, a dtype, a name or a class as a constant.")
            literal = [self.known(as_constant(one)) for one in values]
            return self._fold(called, literal, keywords)

        values = [*given, *named.values()]
        is_split = hasattr(called, "is_by_class") or hasattr(called, "is_static")
        return self.by_class(values, call) if is_split else call(*values)

    def _construct(self, cls: type, given: Sequence[Value], named: Named) -> Value:
        if cls in MODELS and hasattr(MODELS[cls], "_make"):
            return self.call(self.known(MODELS[cls]._make), given, named)
        if cls in NUMBERS:
            return self.library(functions.number_of, Known(cls), *given)
        if isinstance(cls, EnumType):
            return self.library(records.member_of, Known(cls), *given)
        if is_named_tuple(cls):
            return Fixed(cls, tuple(self._arguments(cls, given, named).values()))
        if not records.can_make(cls):
            raise CannotCompile(advice_for(cls))
        record = self.new_record(cls)
        initializer = lookup(cls, "__init__")
        if initializer is vars(records.Dataclass)["__init__"]:
            return self._fill_dataclass(record, cls, self._arguments(cls, given, named))
        if initializer is not _MISSING:
            self.call(Known(initializer), [record, *given], named)
        elif given or (named and is_users(cls)):
            self.give_up()
        else:
            for name, value in named.items():
                self.set_field(record, name, value)
        return record

    def _arguments(self, cls: type, given: Sequence[Value], named: Named) -> Named:
        """The value of each field of a named tuple or a dataclass."""
        try:
            bound = inspect.signature(cls).bind(*given, **named)
        except TypeError:
            self.give_up()
        parameters = bound.signature.parameters.items()
        return {
            name: bound.arguments.get(name) or self.known(one.default, False)
            for name, one in parameters
        }

    def _fill_dataclass(self, record: Code, cls: Any, values: Named) -> Value:
        if values.keys() - {field.name for field in dataclasses.fields(cls)}:
            raise CannotCompile(f"Make each InitVar of {cls.__name__} an ordinary field.")
        parameters = inspect.signature(cls).parameters
        for field in dataclasses.fields(cls):
            value = values.get(field.name)
            is_default = not value or as_constant(value) is parameters[field.name].default
            if is_default and field.default_factory is not dataclasses.MISSING:
                value = self.call(Known(field.default_factory), [])
            elif not value and field.default is not dataclasses.MISSING:
                value = self.known(field.default, False)
            if value:
                self.set_field(record, field.name, value)
        if self._has(record, "__post_init__"):
            self.call_method(record, "__post_init__", [])
        return record
