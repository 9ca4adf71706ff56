"""`random.Random`: the Mersenne Twister, and Python's own source for all that is built on it."""

import random

from ..primitives import Model, as_index, buffer, new, not_inlined, require, select, word, wrapping

WORDS, MIDDLE, MASK = 624, 397, 0xFFFFFFFF


def _first_state():
    state = [19650218]
    for k in range(1, WORDS):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + k) & MASK)
    return state


FIRST_STATE = _first_state()


@not_inlined
def _seed(state, low, high):
    """init_by_array, for a key of one or two 32-bit words."""
    first, second = low, high + 1 if high else low
    last, k = FIRST_STATE[0], 1
    while k < WORDS:
        state[k] = last = _mixed(FIRST_STATE._data[k], last, 1664525, select(k & 1, first, second))
        k += 1
    state[1] = last = _mixed(state[1], last, 1664525, second)
    k = 2
    while k < WORDS:
        state[k] = last = _mixed(state[k], last, 1566083941, -k)
        k += 1
    state[1], state[0] = _mixed(state[1], last, 1566083941, -1), 0x80000000


def _mixed(old, last, factor, added):
    return wrapping("add", old ^ wrapping("mul", last ^ last >> 30, factor), added) & MASK


@not_inlined
def _next_word(generator):
    """Each word of the state is renewed only as it is needed, since most decisions draw few."""
    state, k = generator._state, generator._next
    if k < 0:
        _seed(state, generator._seed & MASK, wrapping("lshr", generator._seed, 32))
        k = 0
    generator._next = after = select(k == WORDS - 1, 0, k + 1)
    y = state[k] & 0x80000000 | state[after] & 0x7FFFFFFF
    y = (
        state[select(k < WORDS - MIDDLE, k + MIDDLE, k + MIDDLE - WORDS)]
        ^ y >> 1
        ^ (y & 1) * 0x9908B0DF
    )
    state[k] = y = word(y, 32)
    y ^= y >> 11
    y ^= y << 7 & 0x9D2C5680
    y ^= y << 15 & 0xEFC60000
    return y ^ y >> 18


def seeded(seed):
    """For a seed that may fill its word."""
    generator = new(Twister)
    generator._state, generator._seed, generator._next = buffer(WORDS), seed, -1
    generator._state[0], generator.gauss_next = 0, None
    return generator


class Twister(Model, real=random.Random):
    @classmethod
    def _class_for(cls, value):
        return None  # One that is made outside the function is state.

    @staticmethod
    def _make(seed):
        return seeded(abs(as_index(seed)))

    def seed(self, seed):
        self._seed, self._next, self.gauss_next = abs(as_index(seed)), -1, None

    def random(self):
        high, low = word(_next_word(self), 32) >> 5, word(_next_word(self), 32) >> 6
        return (high * 67108864.0 + low) / 9007199254740992.0

    def getrandbits(self, k):
        require(0 <= k <= 32, "Draw whole numbers below 2 ** 32.")
        return word(_next_word(self), 32) >> 32 - k if k else 0

    def _randbelow(self, n):
        require(n > 0)
        bits = n.bit_length()
        while (drawn := self.getrandbits(bits)) >= n:
            pass
        return drawn


_BUILT_ON_IT = "randrange randint choice choices shuffle sample uniform triangular gauss "
_BUILT_ON_IT += "normalvariate lognormvariate expovariate gammavariate betavariate"
for _name in _BUILT_ON_IT.split():
    setattr(Twister, _name, getattr(random.Random, _name))
