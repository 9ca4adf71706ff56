"""CPython's own hashes, which decide the order of a set."""

import math
from enum import Enum

import numpy as np

from ..primitives import (
    Hash,
    by_class,
    c_function,
    cast,
    is_known,
    primitive,
    require,
    select,
    word,
    wrapping,
)
from ..values import Known

MODULUS = (1 << 61) - 1
# xxHash's, which CPython uses for tuples.
PRIME_1, PRIME_2, PRIME_5 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x27D4EB2F165667C5


@primitive
def _hash_now(t, value):
    """It is read from memory, since that of a text or an object differs between processes."""
    if type(value.value).__hash__ is None:
        t.give_up()
    return t.code(Known(Hash(hash(value.value)), False))


@by_class
def hash_of(key):
    if is_known(key) and (key is None or callable(key) or isinstance(key, (Enum, str))):
        return _hash_now(key)
    if isinstance(key, (int, np.integer, np.bool_)):
        return _hash_of_whole(cast(key, int))
    if isinstance(key, (float, np.floating)):
        return _hash_of_float(cast(key, float))
    require(hasattr(key, "__hash__") and type(key).__hash__ is not None)
    require(type(key).__hash__ is not object.__hash__, "Make the key's class a frozen dataclass.")
    return key.__hash__()


def _hash_of_whole(number):
    require(abs(number) < MODULUS)
    return select(number == -1, -2, number)


def _hash_of_float(number):
    """Its 53 bits, times two to the power of its exponent, modulo 2 ** 61 - 1."""
    if number == c_function("llvm.floor.f64", number):
        return _hash_of_whole(int(number))
    require(1e-300 < abs(number) < math.inf)
    bits = word(abs(number))
    digits, turn = bits & (1 << 52) - 1 | 1 << 52, (wrapping("lshr", bits, 52) - 1075) % 61
    turned = wrapping("or", wrapping("shl", digits, turn) & MODULUS, digits >> 61 - turn)
    return _hash_of_whole(-turned if number < 0 else turned)


def hash_of_items(items):
    total = wrapping("add", PRIME_5, 0)
    for item in items:
        total = wrapping("add", total, wrapping("mul", hash_of(item), PRIME_2))
        total = wrapping("or", wrapping("shl", total, 31), wrapping("lshr", total, 33))
        total = wrapping("mul", total, PRIME_1)
    return wrapping("add", total, wrapping("xor", len(items), PRIME_5 ^ 3527539))


def hash_of_set(hashes, size):
    total = 0
    for one in hashes:
        mixed = wrapping("xor", wrapping("xor", one, 89869747), wrapping("shl", one, 16))
        total = wrapping("xor", total, wrapping("mul", mixed, 3644798167))
    total = wrapping("xor", total, (size + 1) * 1927868237)
    total = wrapping("xor", total, wrapping("lshr", total, 11) ^ wrapping("lshr", total, 25))
    return wrapping("add", wrapping("mul", total, 69069), 907133923)
