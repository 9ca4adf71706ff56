"""Parts of the library that the generated programs and the strategies do not reach."""

# ruff: noqa: E501

import pytest
from both_ways import compare
from random_programs import SHARED, load

MORE = """
import bisect, collections, copy, dataclasses, enum, functools, heapq, logging, operator, types
from criblab.sim import Card, hand_score

GRID = np.arange(12.0).reshape(3, 4) / 8
SETTINGS = types.SimpleNamespace(risk=0.5, traps=[5, 21])
FROZEN = types.MappingProxyType({(1, "a"): 2, (5, "H"): 3})
BY_CARD = {card: k % 5 for k, card in enumerate(PACK)}
Side = enum.Enum("Side", {"US": "us", "THEM": "them"}, type=str)
Flags = enum.Flag("Flags", "PAIR RUN")

@dataclass(frozen=True, slots=True)
class Key:
    rank: int
    high: bool = False

@dataclass
class Vector:
    x: float
    length: float = dataclasses.field(init=False)

    def __post_init__(self):
        self.length = abs(self.x)

    def __add__(self, other):
        return Vector(self.x + other.x)

    @classmethod
    def of(cls, card):
        return cls(card.rank - 7)

    @staticmethod
    def scale():
        return 2

ROWS = {Key(rank): Vector(rank / 2) for rank in range(1, 14)}

def fib(n, memo):
    if n not in memo:
        memo[n] = n if n < 2 else fib(n - 1, memo) + fib(n - 2, memo)
    return memo[n]

def even(n):
    return n == 0 or odd(n - 1)

def odd(n):
    return n != 0 and even(n - 1)

LOG = logging.getLogger("quiet")
LOG.setLevel(logging.WARNING)

def say(message, loud=False):
    LOG.debug(message)
    if loud or LOG.isEnabledFor(logging.INFO):
        print(message)
    return 0

def heaped(items, more):
    heapq.heapify(heap := [(v % 4, k) for k, v in enumerate(items)])
    for v in more:
        heapq.heappush(heap, (v % 3, v))
    return heapq.heappop(heap)[1], heapq.heappop(heap)[1], digest(k for _, k in heap)

def queued(items, most):
    todo, done = collections.deque(items, maxlen=most), []
    todo.appendleft(7), todo.extend([3, 4]), todo.rotate(items[0]), todo.append(todo[0])
    done += [todo.pop(), 3 in todo, todo.count(4), *reversed(copy.copy(todo))]
    while todo:
        done.append(todo.popleft())
    return digest(done)

@dataclass
class Position:
    hands: list
    seen: dict
    side: object = None

def copied(l, card):
    first = Position([l, [card.rank]], {card: {*l, 40}, 0: (1, [2])}, Side.US)
    whole, part = copy.deepcopy(first), copy.copy(first)
    whole.hands[0].append(3), whole.seen[0][1].clear(), part.hands[1].append(4)
    part.side = None
    sizes = [len(hand) for one in (first, whole) for hand in one.hands]
    return digest(sizes), digest(whole.seen[card]), len(first.seen[0][1]), first.side is whole.side

Seat = collections.namedtuple("Seat", "cards score")

def seated(l, r):
    made = copy.deepcopy(first := Seat(collections.deque(l, 3), r))
    made.cards.append(r)
    return digest(made.cards), digest(first.cards), made.score

def shared(l, is_shared):
    made = copy.deepcopy([l, l if is_shared else [1]])
    made[0].append(1)
    return len(made[1])

def caught(l, r):
    total, gifts = 0, {5: 2, 11: 1, 1: 3, 7: 0}
    for k in range(-5, 5):
        try:
            total += 1
            try:
                gifts[l[k]] += 1
            except KeyError:
                total += (2, 3, 4)[r % 5]
                continue
            else:
                total *= 2
        except (ValueError, IndexError):
            total += 100
    return total, sum(gifts.values())

def caught_first(l, r):
    try:
        try:
            return {1: 1}[r > 1]
        except LookupError:
            return 2
    except KeyError:
        return 3

def deep(items):
    return sum(deep(one) if isinstance(one, list) else one for one in items)
"""
NAMES = load(MORE, "<more>", dict(SHARED))
# `r` is the card's rank, and `l` the ranks in the hand.
EXPRESSIONS = """
fib(r + 20, {}), even(r), deep([r, [1, [r, l]], 0.5])
ROWS[Key(r)].length, (Vector.of(card) + ROWS[Key(3)]).length * Vector.scale(), Key(r) == Key(5)
len({Key(v, v > 9) for v in l}), dataclasses.astuple(Key(r))[0], types.SimpleNamespace(a=r).a
SETTINGS.risk * (view.count in SETTINGS.traps), FROZEN.get((r, card.suit), 0), BY_CARD[card]
(Side.US if r > 5 else Side.THEM) == "us", (Flags.PAIR if r % 2 else Flags.RUN) == Flags.RUN
card == Card(f"5{card.suit}"), hand_score(PACK[0:16:4], PACK[r + 20], crib=r > 6)
digest(a or 0 for pair in it.zip_longest(l, [1], fillvalue=7) for a in pair)
digest(it.starmap(operator.sub, it.product(l, [1, r]))), digest(it.compress(l, it.repeat(r % 2, 3)))
digest(it.dropwhile(lambda v: v < r, l)), digest(it.filterfalse(None, [0, r])), next(it.count(r))
digest(map(sum, it.combinations_with_replacement(l, 2))), digest(it.chain.from_iterable([l, l]))
math.lcm(r, 6), math.isqrt(r), math.perm(r, 2), math.factorial(r), math.log(r, 3), math.hypot(r, 2)
math.isclose(r / 3, 1), math.isinf(r), math.trunc(-r / 4), r.bit_length(), (r / 2).is_integer()
statistics.median_low(l), statistics.median_high(l), statistics.variance([*l, 20]), sum([l, l], [])[1]
bisect.bisect_left(l, r), max(zip(l, l), key=operator.itemgetter(1))[0], copy.copy(l).pop(0)
digest(Counter(l).elements()), digest(Counter(l) + Counter([r])), digest((Counter(l) & Counter([r])))
dict(zip(l, l)).popitem()[1], len({1: 2} | {r: 3}), r in range(2, 12, 3), range(20)[r::2][1]
digest((GRID * r).T[1]), digest(GRID[:, r % 4]), digest((GRID + np.arange(4) * r).sum(axis=1))
digest((GRID.T @ (GRID * r)).ravel()), digest(np.outer(l, [1, r]).flatten()), GRID[r % 3][r % 4]
digest(np.eye(3)[r % 3]), digest(np.stack([l, l]).max(axis=0)), np.linalg.norm(l), np.median(l)
np.average(l, weights=np.full(len(l), r)), digest(np.append(l, 0.5)), np.prod(l), np.argmin(l)
digest(np.sign(VECTOR - r)), digest(np.floor(VECTOR * r)), digest(np.array(l) ** 2), np.log1p(r)
digest(np.array([c.rank for c in view.pile])), np.array(l, np.uint8).sum(), np.float32(r) / 3
digest(np.array([[r, 1], [2, 3]]).reshape(-1)), digest(np.zeros((2, r)).shape), np.sqrt(r), r in GRID
digest(VECTOR[VECTOR < r - 5]), digest(np.logical_or(VECTOR > 1, r > 6)), np.mean([v > r for v in l])
*heaped([*l, r, 7, 2], l), say(f"{card!r} is worth {r / 3:.2f}"), say(f"thinking about {card}")
digest(statistics.quantiles([*l, 3])), statistics.quantiles([*l, 0.5], n=3, method="inclusive")[0]
digest((GRID * r - GRID.max(axis=-1, keepdims=True)).ravel()), np.sum(l, keepdims=True)[0]
queued(l, None), queued(l, 3), *seated(l, r)
*copied(l, card), shared(l, r == 1 and view.count > 20)
*caught(l, r), caught_first(l, r + (view.count < 20))
(t := "{}-{}".format(r, card.suit)).count("1"), int(t.split("-")[0]), t[1].isdigit(), t[-2:].isalpha()
("%s 1" % r).replace("1", "") == " ", len(f" {r}  x".split()), len(f" {r} ".strip()), f"{r}11".count("11")
(r == 5 and view.count > 9 and str(r) + "♥") == "5♥", r
np.percentile(l, 25), np.quantile(np.array(l) / 7, r / 13), digest(np.where(np.array(l) > r)[0])
digest(np.concatenate(np.unique(l, return_counts=True))), np.amax(l), digest(np.array(l).nonzero()[0])
str(card).startswith(("5", "T")), str(card).endswith("H"), pow(r, 2), bisect.insort(l, 7) or digest(l)
random.triangular(), random.normalvariate(0, r), random.expovariate(r), random.getrandbits(r)
digest(random.sample(range(100), 7)), random.choices(l)[0], random.choice(PACK).rank
""".strip().splitlines()


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_it_gives_what_python_does(expression):
    text = "def card_worth(view, card):\n    r, l = card.rank, [c.rank for c in view.hand]\n"
    names = load(f"{text}    return {expression}\n", f"<{expression}>", dict(NAMES))
    outcomes = compare(names["card_worth"], "play", decisions=20, level=0)
    assert outcomes["compiled"] > 0.7 * outcomes.total(), outcomes
