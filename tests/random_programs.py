"""Seeded worth functions of random text, to try the compiler against Python.

    python tests/random_programs.py 0 3000

tries so many seeds, and prints each program that differs. Python may raise in a program: compiled
code must then give up.
"""

import linecache
import random
import re
import sys
import warnings
from collections import Counter

from both_ways import compare

HEAD = """
import itertools as it, math, random, statistics
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass
from enum import Enum
import numpy as np
from criblab.sim import PACK

INTS, TABLE, RANKS = [3, -1, 8, 0, 21, 5], {1: 0.5, 5: 2, 10: -1.25, 7: True}, {13, 5, 21, 2, 29}
VECTOR, SMALL = np.array([0.1, -2.0, 3.5, 0.0]), np.array([[1, -2, 3], [100, 5, 0]], np.int8)
SINGLE = np.array([0.1, 1.7, -0.3, 2.0], np.float32)
Pair, Mode = namedtuple("Pair", "a b"), Enum("Mode", "LOW HIGH WILD")

@dataclass
class Box:
    number: float
    items: list

def grow(items, number):
    items.append(number)
    return len(items)

def descend(depth, total):
    return total if depth <= 0 else descend(depth - 1, total * 0.5 + depth) + depth % 2

def digest(numbers):
    total = 0.0
    for number in numbers:
        total = total * 0.75 + float(number) + (type(number) is int) + 2 * (type(number) is bool)
    return total
"""
# Each variable's first value, and what the worth says of its last. Unused ones are left out.
VARIABLES = {
    "i": ("card.rank", "i"),
    "j": ("view.count", "j"),
    "x": ("card.value / 3", "x"),
    "y": ("card.points", "y"),
    "l": ("[c.rank for c in view.hand]", "digest(l)"),
    "m": ("[0.1, view.count, 2]", "digest(m)"),
    "s": ("{c.rank for c in view.pile}", "digest(s)"),
    "t": ("{card.rank, 9}", "digest(t)"),
    "d": ("{card.rank: 1, 4: 0.5}", "digest(d), digest(d.values())"),
    "box": ("Box(card.points, [card.rank, 7])", "box.number, digest(box.items)"),
}

# <I> is a whole number, <N> any number, <B> a truth, <L> a list of whole numbers, <M> of any
# numbers, <S> a set, <D> a dict, <A> an array, <C> a card and <T> a text. The first few of each
# need no parts, and end the recursion. A $ stands for a semicolon.
GRAMMAR = {
    "I": """
        i; j; card.rank; 3; -2; 10; view.scores[0]; 1 || (<I> + <I>); (<I> - <I>); (<I> * <I>);
        (<I> // <I>); (<I> % 7); (<I> % -5); (<I> & <I>); (<I> | <I>); (<I> ^ <I>); (~<I>);
        (-<I>); (<I> << <I> % 40); (<I> >> 2); (<I> ** 2); abs(<I>); len(<L>); len(<S>); len(<D>);
        sum(<L>); <L>[<I> % 2]; <L>[-1]; <L>.count(<I>); max(<L>, default=0); min(<I>, <I>);
        int(<N>); round(<N>); math.floor(<N>); (<I> if <B> else <I>); (<I> or <I>); (<B> + <B>);
        <C>.value; max(<S>, key=lambda v: v % 3, default=1); next(iter(<S>), 0); grow(<L>, <I>);
        len(<T>); random.randint(0, <I> % 9); random.choice(<L>); SMALL[<I> % 2, <I> % 3];
        np.int64(<I>); card.reply_points(<I> % 13 + 1); math.comb(<I> % 9, 2); Counter(<L>)[<I>];
        Mode(<I> % 3 + 1).value; next((v for v in <L> if v > <I>), -1); divmod(<I>, -3)[1];
        sum(a * b for a, b in zip(<L>, <L>))
    """,
    "N": """
        x; y; i; 0.1; -2.5; 1e16; box.number || <I>; <B>; (<N> + <N>); (<N> - <N>); (<N> * <N>);
        (<N> / <N>); (<N> // 0.75); (<N> % -1.5); (abs(<N>) ** 0.5); (2 ** (<I> % 5 - 2)); (-<N>);
        sum(<M>); sum(<M>, <N>); sum([<N>, <N>, <N>]); max(<N>, <N>); min(<M>, default=<N>);
        round(<N>, 2); (<N> if <B> else <N>); (<N> and <N>); TABLE.get(<I>, <N>); <D>.get(<I>, 0);
        math.exp(<I> % 4); math.sqrt(<N>); math.tanh(<N>); VECTOR[<I> % 4]; SINGLE[<I> % 4];
        <A>[0]; <A>.max(); <M>[0]; descend(<I> % 4, <N>); Pair(<N>, <I>).a; random.random();
        statistics.mean(<M>); math.fsum(<M>); statistics.median(<L>); digest(<M>); digest(<S>);
        digest(<A>); (lambda v, w=<N>: v - w)(<N>); sum(v * <N> for v in <L>);
        max(zip(<M>, <L>), default=(0, 1))[1]; float(<N>); math.prod(<M>[:3])
    """,
    "B": """
        view.is_dealer; (i > 6); True || (<N> < <N>); (<N> == <N>); (<I> != <I>);
        (<N> >= <I> > <N>); (not <N>); (<B> and <B>); (<B> or <B>); (<B> & <B>); (<B> ^ <B>);
        (<I> in <L>); (<N> in <S>); (<I> not in <D>); (<I> in (5, 21, <I>)); (<L> == <M>);
        (<L> < <L>); (<S> <= <S>); (<S> == <S>); ((<I>, <N>) > (<I>, <N>));
        any(v > <I> for v in <L>); all(<M>); bool(<L>); (<L> is <L>); (<C> < <C>);
        (<C> in view.hand); (<T> < <T>); (<T> in <T>); (<T> == <T>); (<A> > <N>).any();
        (~(VECTOR[<I> % 4] > <N>)); isinstance(<N>, float); (TABLE.get(<I>) is None);
        (<D> == <D>); (Pair(<I>, 1) in {(<I>, 1), (2, <B>)});
        ((Mode.LOW if <B> else Mode.WILD) == Mode(<I> % 3 + 1))
    """,
    "L": """
        l; box.items; [i, 5, j]; INTS[:] || [<I>, <I>]; (<L> + <L>)[:9]; (<L>[:4] * 2); <L>[1:];
        <L>[::-1]; <L>[<I>:<I>]; <L>[<I>::-2]; sorted(<L>); sorted(<S>, reverse=True); list(<S>);
        list(<D>); sorted(<L>, key=lambda v: (v % 3, -v % 2)); [v + <I> for v in <L> if <B>];
        [*<L>, <I>, *<S>]; list(range(<I> % 5, <I> % 11, 2)); list(range(4, <I> % 5, -1));
        (<L> if <B> else <L>); (<L> or <L>); list(reversed(<L>));
        [a - b for a, b in it.combinations(<L>[:5], 2)]; list(it.accumulate(<L>));
        [sum(c) for c in it.combinations(<L>[:5], <I> % 4)];
        [p[0] - p[-1] for p in it.permutations(<L>[:3])]; random.sample(INTS, 3);
        [k for k, _ in Counter(<L>).most_common(3)]; [k * v for k, v in enumerate(<L>, 1)];
        [c.index for c in {<C>, <C>, *view.pile}]; [a for a, _ in {(v, v % 3) for v in <L>}];
        list(filter(None, <L>))
    """,
    "M": """
        m; l; [x, y, 0.3] || <L>; [<N>, <N>, <N>]; (<M> + <M>)[:9]; [v * <N> for v in <M>];
        sorted(<M>); list(<D>.values()); <A>.tolist(); list(<A>); list(map(abs, <M>)); <M>[:3];
        list({<N>, <N>, <N>})
    """,
    "S": """
        s; t; {5, 10, 13, 2}; set(RANKS) || set(<L>); {<I>, <I>}; {v * <I> % 41 for v in <L>};
        (<S> | <S>); (<S> & <S>); (<S> - <S>); (<S> ^ <S>); (RANKS | <S>); <S>.union(<L>);
        <S>.intersection(<L>); <S>.difference(<L>); <S>.copy(); set(range(0, <I> % 60, 3));
        set(<D>); (<S> if <B> else <S>)
    """,
    "D": """
        d; dict(TABLE) || {<I>: <N>, <I>: <N>}; {v: v * <N> for v in <L>}; Counter(<L>);
        dict(zip(<L>, <M>)); (Counter(<L>) - Counter(<L>)); {**<D>, <I>: 1};
        defaultdict(int, <D>); dict.fromkeys(<S>, <N>); {v: 1 for v in range(<I> % 40)}
    """,
    "A": """
        VECTOR; SINGLE; np.array([i, j, 1, 2]) || np.array([<N>, 1, y, 0]); (<A> + <A>);
        (<A> * <N>); (<N> - <A>); (<A> / 4); <A>[::-1]; np.maximum(<A>, <N>); abs(<A>);
        <A>.clip(-1, 2); <A>.cumsum(); np.where(<A> > 1, <A>, 0); (<A> > <N>);
        <A>.astype(np.float32); <A>[[3, 0, 0, 1]]
    """,
    "C": "card; view.starter || PACK[<I> % 52]; max(view.hand); (<C> if <B> else <C>)",
    "T": """
        card.suit; "H"; "CDHS"; "" || <C>.suit; str(<C>); str(<I> % 200 - 50);
        (<T>[:2] + <T>[-2:]); f"{<I> % 10}{<C>.suit}"; <T>.lower();
        max({c.suit for c in view.hand}, key=len)
    """,
    "statement": """
        x = <N> || i = <I> % 50; j = <I> % 50; y = <N>; l = <L>; m = <M>; s = <S>; d = <D>;
        x += <N>; i -= <I> % 9; x, y = y, <N>; i, *l = <L>; *m, y = <M>; l += <L>[:3];
        l.append(<I>); m.append(<N>); m[<I> % 2] += <N>; l[1:2] = <L>[:3]; l.insert(<I>, <I>);
        j = l.pop(); l.sort(); m.sort(key=abs, reverse=bool(<B>)); l.reverse(); del l[:1];
        s.add(<I>); s.discard(<I>); t |= <S>; s -= <S>; t &= <S>; s ^= <S>; t.update(<L>);
        j = t.pop(); d[<I>] = <N>; d[<I>] += 1; x = d.pop(<I>, 0); y = d.setdefault(<I>, <N>);
        box.number += <N>; box = Box(<N>, <L>); box.items = <L>; m = l; t = s; random.shuffle(l);
        a = <A>.copy()$ b = a[1:]$ b += 1$ a[0] = <I> % 9$ x = digest(a);
        g = (v + i for v in l)$ i += 1$ l.append(4)$ y = sum(g); (u := <N>) and (x := u)
    """,
}
GRAMMAR = {
    name: [[" ".join(one.split()) for one in part.split(";")] for part in rules.split("||")]
    for name, rules in GRAMMAR.items()
}


def expand(name, depth, rng):
    simple, others = GRAMMAR[name]
    text = rng.choice(simple if depth <= 0 or rng.random() < 0.2 else others).replace("$", ";")
    for part in "INBLMSDACT" * 4:
        if f"<{part}>" in text:
            text = text.replace(f"<{part}>", expand(part, depth - 1, rng), 1)
    return text


def block(rng, size, indent, in_loop=False):
    for _ in range(size):
        kind = rng.random() if indent < 3 else 1
        if kind < 0.12:
            yield "    " * indent + f"if {expand('B', 2, rng)}:"
            yield from block(rng, 1, indent + 1, in_loop)
            yield "    " * indent + (
                f"    {rng.choice(['break', 'continue'])}" if in_loop else "else:"
            )
            yield from () if in_loop else block(rng, 1, indent + 1)
        elif kind < 0.22:
            items = expand(rng.choice("LSD"), 1, rng)
            yield "    " * indent + f"for j in it.islice({items}, 6):"
            yield from block(rng, 2, indent + 1, True)
        else:
            yield "    " * indent + expand("statement", rng.randint(2, 3), rng)


def program(seed):
    body = "\n".join(block(random.Random(seed), 2, 1))
    used = {name: both for name, both in VARIABLES.items() if re.search(rf"\b{name}\b", body)}
    start = "; ".join(f"{name} = {first}" for name, (first, _) in used.items())
    ending = ", ".join(last for _, last in used.values())
    return f"def card_worth(view, card):\n    {start}\n{body}\n    return {ending}\n"


def load(text, name, names):
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    exec(compile(text, name, "exec"), names)
    return names


SHARED = load(HEAD, "<shared>", {"__name__": __name__})


def try_seed(seed, level=0):
    """Unoptimized code is the same program, and far quicker to make."""
    with warnings.catch_warnings(action="ignore"):
        function = load(program(seed), f"<program {seed}>", dict(SHARED))["card_worth"]
        return compare(function, "play", decisions=20, level=level)


if __name__ == "__main__":
    total = Counter()
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        try:
            outcomes = try_seed(seed, 2 * (seed % 50 == 0))
            if any(getattr(key, "advice", 1) == "" for key in outcomes):
                print(f"# {seed}: given up for no reason", program(seed), sep="\n", flush=True)
            total.update({getattr(key, "advice", key): count for key, count in outcomes.items()})
        except Exception as error:
            total[type(error).__name__] += 1
            print(f"# {seed}: {error!r}", program(seed), sep="\n", flush=True)
    print(total)
