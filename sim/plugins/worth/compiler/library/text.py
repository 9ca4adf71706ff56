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
from ..sources import CannotCompile

TOO_LONG = (
    "Text of more than seven plain letters can only be compared and looked up: shorten it, or use "
    "a tuple or an enum."
)
_OTHER_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f"
_SPACES = f" {_OTHER_SPACES}"


@static
def _around(pattern, mark):
    pieces = pattern.split(mark)
    if set("".join(pieces)) & set(mark.rstrip("s")):
        raise CannotCompile("Write it as an f-string, without formats.")
    return tuple(pieces)


@static
def _tuple_of(text):
    return tuple(text)


def _letter(code):
    return from_word(Text, code << 52 | 1)


def letters(text):
    if is_known(text):
        return _tuple_of(text)
    return [_letter(word(text) >> 52 - 8 * k & 255) for k in range(len(text))]


def _texts(given):
    for text in given if isinstance(given, tuple) else (given,):
        require(type(text) is str)
        yield text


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
        # A constant such as "♥" is short, but its word does not hold its letters.
        require((size < 8) & ((word(self) | word(other)) & 15 != LONG_TEXT), TOO_LONG)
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

    def startswith(self, parts):
        return any(self[: len(part)] == part for part in _texts(parts))

    def endswith(self, parts):
        return any(self[max(len(self) - len(part), 0) :] == part for part in _texts(parts))

    def join(self, parts):
        text, gap = "", ""
        for part in parts:
            text, gap = text + gap + part, self
        return text

    def _pieces(self, gap):
        """Where each piece between the gaps starts and stops."""
        require(type(gap) is str and len(gap) > 0)
        whole, wanted, start, k = letters(self), letters(gap), 0, 0
        while k + len(wanted) <= len(whole):
            if all(whole[k + n] == wanted[n] for n in range(len(wanted))):
                yield start, k
                start = k = k + len(wanted)
            else:
                k += 1
        yield start, len(whole)

    def count(self, part):
        return sum(1 for _ in self._pieces(part)) - 1

    def split(self, sep=None):
        if sep is None:
            require(not any(one in _OTHER_SPACES for one in self))
            return [piece for piece in self.split(" ") if piece]
        return [self[start:stop] for start, stop in self._pieces(sep)]

    def replace(self, old, new):
        require(type(new) is str)
        return new.join(self.split(old))

    def strip(self, chars=None):
        chars = _SPACES if chars is None else chars
        require(type(chars) is str)
        kept = [k for k, one in enumerate(self) if one not in chars]
        return self[kept[0] : kept[-1] + 1] if kept else ""

    def isdigit(self):
        return bool(self) and all("0" <= one <= "9" for one in self)

    def isalpha(self):
        return bool(self) and all("a" <= one <= "z" for one in self.lower())

    def _filled(self, mark, values):
        pieces = _around(self, mark)
        require(len(pieces) == len(values) + 1)
        text, k = pieces[0], 1
        for value in values:
            text, k = text + (str(value) if mark == "%s" else format(value)) + pieces[k], k + 1
        return text

    def format(self, *values):
        return self._filled("{}", values)

    def __mod__(self, values):
        return self._filled("%s", values if isinstance(values, tuple) else (values,))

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
