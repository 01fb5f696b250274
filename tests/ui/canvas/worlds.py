"""A plain Prolog over small random scenes, to tell whether two queries mean the same."""

import operator
import random

from cmn_studio.logic import goals
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Var, arguments, indicator, operands
from cmn_studio.logic.vocabulary import vocabulary

VALUES = {"color": ("red", "blue"), "shape": ("cube", "sphere"), "size": ("small", "large")}
RELATIONS = ("left", "front")
VOCABULARY = vocabulary(
    Program.from_text(
        """
        region(o1).
        nn(object_net, [X]) :: object(X) :- region(X).
        nn(color_net, [X], V, [red, blue]) :: color(X, V) :- object(X).
        nn(shape_net, [X], V, [cube, sphere]) :: shape(X, V) :- object(X).
        nn(size_net, [X], V, [small, large]) :: size(X, V) :- object(X).
        nn(left_net, [X, Y]) :: left(X, Y) :- object(X), object(Y).
        nn(front_net, [X, Y]) :: front(X, Y) :- object(X), object(Y).
        sum(1, 2, 3).
        """
    )
)
_ARITHMETIC = {"<": operator.lt, ">": operator.gt, "=:=": operator.eq, ">=": operator.ge}


class Floundered(Exception):
    """A test met a variable without a value."""


def scene(seed):
    rng = random.Random(seed)
    objects = [f"o{n}" for n in range(1, rng.randint(2, 4) + 1)]
    facts = {"object": [(each,) for each in objects]}
    for name, values in VALUES.items():
        facts[name] = [(each, rng.choice(values)) for each in objects]
    for name in RELATIONS:
        facts[name] = [(a, b) for a in objects for b in objects if a != b and rng.random() < 0.5]
    return facts


def answers(query, facts):
    wanted = sorted(goals.answer_variables(query))
    return {tuple((v.name, found.get(v)) for v in wanted) for found in _solve(query, {}, facts)}


def _solve(goal, known, facts):
    (name, _), args = indicator(goal), arguments(goal)
    if name == ",":
        for found in _solve(args[0], known, facts):
            yield from _solve(args[1], found, facts)
    elif name == ";":
        for branch in operands(goal, ";"):
            yield from _solve(branch, known, facts)
    elif name == "true" or (name == "\\+" and not list(_solve(args[0], known, facts))):
        yield known
    elif name in ("count", "unique"):
        outer = {variable: value for variable, value in known.items() if variable != args[0]}
        members = {_value(args[0], found) for found in _solve(args[1], outer, facts)}
        if name == "count":
            yield from _match(args[2:], [len(members)], known)
        elif len(members) == 1:
            yield from _match(args[:1], members, known)
    elif name == "=":
        is_open = type(args[0]) is Var and args[0] not in known
        yield from _match([args[not is_open]], [_value(args[is_open], known)], known)
    elif name == "\\=" or name in _ARITHMETIC:
        if _ARITHMETIC.get(name, operator.ne)(*(_value(arg, known) for arg in args)):
            yield known
    else:
        for row in facts.get(name, ()):
            yield from _match(args, row, known)


def _value(term, known):
    if type(term) is Var and term not in known:
        raise Floundered(term.name)
    return known.get(term, term)


def _match(terms, values, known):
    found = dict(known)
    for term, value in zip(terms, values, strict=True):
        if (found.setdefault(term, value) if type(term) is Var else term) != value:
            return
    yield found


def random_query(rng, depth=2):
    """Goals over a few shared variables in any order, so that many are tangled or ill-ordered."""
    return ", ".join(_random_goal(rng, depth) for _ in range(rng.randint(1, 2 + depth)))


def _random_goal(rng, depth):
    one, other = (rng.choice(["X", "Y", "_A", "_A", "_B", "_B", "_C"]) for _ in range(2))
    name = rng.choice(list(VALUES))
    number = rng.choice(["N", "_M", "_M", "1"])
    plain = [
        f"{name}({one}, {rng.choice(VALUES[name])})",
        f"{name}({one}, {rng.choice(VALUES[name])})",
        f"{name}({one}, {rng.choice(['V', '_W', '_'])})",
        f"{rng.choice(RELATIONS)}({one}, {other})",
        f"{rng.choice(RELATIONS)}({one}, {rng.choice([other, '_', 'o1'])})",
        rng.choice([f"object({one})", f"{one} \\= {other}", f"{number} > 0"]),
    ]
    if depth == 0 or rng.random() < 0.6:
        return rng.choice(plain)
    inner = random_query(rng, rng.randrange(depth))
    return rng.choice(
        [
            f"\\+ ({inner})",
            f"({inner} ; {random_query(rng, 0)})",
            f"count({one}, ({plain[0]}, {inner}), {number})",
            f"unique({one}, ({plain[3]}, {inner}))",
            f"unique({one}, {plain[0]})",
        ]
    )
