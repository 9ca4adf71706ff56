"""What compiled code makes of Python's values, as numba types.

A card or a text is one 64-bit word. A sequence is an address and a length, with its items in the
constants, on the stack, or in an arena that is emptied for each choice. So nothing is counted or
freed.
"""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

WORD = ir.IntType(64)
INT, FLOAT, BOOL = types.int64, types.float64, types.boolean


class Word(types.Type):
    pass


# A card's low six bits are its index. One that is held has its points, plus 2, from bit 8 up.
CARD = Word("card")
# A text is its bytes if they fit, and otherwise their hash. Texts are only ever tested as equal.
TEXT = Word("text")


class Sequence(types.Type):
    """`kind` is list, tuple, set, or either of the first two. An empty one may have no `item`."""

    def __init__(self, kind: str, item: Any) -> None:
        self.kind, self.item = kind, item
        super().__init__(f"{kind} of {item or 'nothing'}")

    def unify(self, typingctx: Any, other: Any) -> Any:
        if not isinstance(other, Sequence) or (self.kind == "set") != (other.kind == "set"):
            return None
        item = join(self.item, other.item)
        kind = self.kind if self.kind == other.kind else "list or tuple"
        return Sequence(kind, item) if item or self.item is other.item else None


class Unset(types.Type):
    """A variable before it is assigned, which goes on to take any type."""

    def unify(self, typingctx: Any, other: Any) -> Any:
        return other


UNSET = Unset("unset")


class Dictionary(NamedTuple):
    """`slots` is a hash table with linear probing: the place of a key in `keys`, or -1."""

    keys: Any
    slots: Any
    values: Any


class ConstantSet(NamedTuple):
    keys: Any
    slots: Any


@register_model(Word)
@register_model(Unset)
class _WordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, datatype: Any) -> None:
        super().__init__(manager, datatype, WORD)


@register_model(Sequence)
class _SequenceModel(models.StructModel):
    def __init__(self, manager: Any, datatype: Any) -> None:
        super().__init__(manager, datatype, [("address", types.voidptr), ("length", INT)])


def is_number(datatype: Any) -> bool:
    return isinstance(datatype, types.Integer | types.Float | types.Boolean)


def is_whole(datatype: Any) -> bool:
    return isinstance(datatype, types.Integer | types.Boolean)


def is_table(datatype: Any) -> bool:
    return getattr(datatype, "instance_class", None) in (Dictionary, ConstantSet)


def is_tuple(datatype: Any) -> bool:
    """Whether it is one of numba's own tuples, whose length is fixed and whose items may differ."""
    return isinstance(datatype, types.BaseTuple) and not is_table(datatype)


def join(*datatypes: Any) -> Any:
    """One type, made of whole words, that can store them all; None if there is none."""
    given = [types.unliteral(one) for one in datatypes if one is not None]
    if not given:
        return None
    if all(map(is_number, given)):
        return INT if all(map(is_whole, given)) else FLOAT
    if all(map(is_tuple, given)) and len(set(map(len, given))) == 1:
        columns = [join(*column) for column in zip(*given, strict=True)]
        return types.Tuple(columns) if all(columns) else None
    if all(isinstance(one, Sequence) for one in given):
        first, *others = given
        for other in others:
            first = first and first.unify(None, other)
        return first
    storable = isinstance(given[0], Word) or is_table(given[0])
    return given[0] if storable and len(set(given)) == 1 else None
