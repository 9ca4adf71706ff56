"""Text, as one word: up to seven letters and then their number. A longer one is only compared."""

from ..constants import LONG_TEXT
from ..primitives import (
    State,
    Word,
    by_class,
    from_word,
    is_known,
    poke,
    require,
    select,
    static,
    text_hashes,
    word,
)

TOO_LONG = (
    "Text of more than seven plain letters can only be compared and looked up: shorten it, or use "
    "a tuple or an enum."
)


@static
def _tuple_of(text):
    return tuple(text)


def _letter(code):
    return from_word(Text, code << 52 | 1)


def letters(text):
    if is_known(text):
        return _tuple_of(text)
    return [_letter(word(text) >> 52 - 8 * k & 255) for k in range(len(text))]


def _digits(number):
    text, left = "", abs(number)
    while left or not text:
        text, left = _letter(48 + left % 10) + text, left // 10
    return "-" + text if number < 0 else text


class Text(Word, real=str):
    @staticmethod
    @by_class
    def _make(value):
        if type(value) is str:
            return value
        if is_known(value) and not callable(value):
            return _as_text(value)
        if type(value) is bool:
            return "True" if value else "False"
        return _digits(value) if type(value) is int else value.__str__()

    def __len__(self):
        require(word(self) & 15 != LONG_TEXT, TOO_LONG)
        return word(self) & 15

    def __bool__(self):
        return word(self) != 0

    def __hash__(self):
        known = text_hashes()
        place = known._find(word(self))
        if place < 0:
            poke(State.OWN_HASH, 1)
            return word(self)
        return known._values[place]

    def __eq__(self, other):
        return word(self) == word(other) if type(other) is str else NotImplemented

    def __lt__(self, other):
        if type(other) is not str:
            return NotImplemented
        x, y = word(self), word(other)
        if (x & 15 == LONG_TEXT) | (y & 15 == LONG_TEXT):
            require(
                (x == y) | (x >> 28 != y >> 28), "Sort long texts that begin alike by a number."
            )
        return x < y

    def __gt__(self, other):
        return other < self if type(other) is str else NotImplemented

    def __le__(self, other):
        return not other < self if type(other) is str else NotImplemented

    def __ge__(self, other):
        return not self < other if type(other) is str else NotImplemented

    def __add__(self, other):
        if type(other) is not str:
            return NotImplemented
        size = len(self) + len(other)
        require(size < 8, TOO_LONG)
        return from_word(Text, (word(self) >> 4 | word(other) >> 4 + 8 * len(self)) << 4 | size)

    def __iter__(self):
        yield from letters(self)

    def __getitem__(self, index):
        return "".join(letters(self)[index]) if isinstance(index, slice) else letters(self)[index]

    def find(self, part):
        require(type(part) is str)
        whole, wanted = letters(self), letters(part)
        for start in range(len(whole) - len(wanted) + 1):
            if all(whole[start + k] == wanted[k] for k in range(len(wanted))):
                return start
        return -1

    def index(self, part):
        require((place := self.find(part)) >= 0)
        return place

    def __contains__(self, part):
        require(type(part) is str)
        return part in letters(self) if len(part) == 1 else self.find(part) >= 0

    def startswith(self, part):
        require(type(part) is str)
        return self[: len(part)] == part

    def endswith(self, part):
        require(type(part) is str)
        return self[max(len(self) - len(part), 0) :] == part

    def join(self, parts):
        text, gap = "", ""
        for part in parts:
            text, gap = text + gap + part, self
        return text

    def _shifted(self, first, last, by):
        codes = (word(one) >> 52 for one in letters(self))
        return "".join(_letter(select(first <= code <= last, code + by, code)) for code in codes)

    def lower(self):
        return self._shifted(65, 90, 32)

    def upper(self):
        return self._shifted(97, 122, -32)


@static
def _as_text(value):
    return str(value)
