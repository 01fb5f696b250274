"""Terms. Names are plain ``str`` and integers plain ``int``, which keeps grounding quick."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from cmn_studio.errors import Position


class Text(str):
    """A name written in double quotes. It equals the name written without them."""

    __slots__ = ()


class Name(str):
    """A name that remembers where it was written, since it may be a goal."""

    position: Position


class Real(float):
    """A float that, as in Prolog, is never the same term as an integer."""

    __slots__ = ()
    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float) and float.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Var(NamedTuple):
    """A variable. ``serial`` tells apart those that share a name, such as ``_``."""

    name: str
    serial: int = 0


class Struct:
    """A compound term. Its position is no part of its identity.

    ``loose`` counts the subterms that are not ground, which is what renaming the term costs.
    """

    __slots__ = ("_hash", "args", "ground", "loose", "name", "position")

    def __init__(self, name: str, args: tuple[Term, ...], position: Position | None = None) -> None:
        self.name = name
        self.args = args
        self.position = position
        loose = looseness(args)
        self.loose: int = loose and loose + 1
        self.ground: bool = not loose
        self._hash = hash((name, args))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is not Struct:
            return False
        # Iterative, because a long list is a deeply nested term.
        pairs = [(self, other)]
        while pairs:
            left, right = pairs.pop()
            if left._hash != right._hash or left.name != right.name:
                return False
            for a, b in itertools.zip_longest(left.args, right.args):
                if a is b:
                    continue
                if type(a) is Struct and type(b) is Struct:
                    pairs.append((a, b))
                elif a != b:
                    return False
        return True

    def __reduce__(self) -> tuple[object, ...]:
        # Hashes of names differ between processes, so the cached one must not travel. A list
        # travels flat, or its length would count against Python's recursion limit.
        items, tail = split_list(self)
        return (
            (make_list, (items, tail)) if items else (Struct, (self.name, self.args, self.position))
        )

    def __repr__(self) -> str:
        return f"Struct({self.name!r}, {self.args!r})"


Term: TypeAlias = str | int | float | Var | Struct
Indicator: TypeAlias = tuple[str, int]
"""A predicate's name and arity."""

NIL = "[]"

_serials = itertools.count(1)


def fresh_variable() -> Var:
    return Var("_", next(_serials))


def is_ground(term: Term) -> bool:
    return term.ground if type(term) is Struct else type(term) is not Var


def looseness(terms: Iterable[Term | None]) -> int:
    """How many of the terms and their subterms are not ground."""
    loose = 0
    for term in terms:
        if type(term) is Struct:
            loose += term.loose
        elif type(term) is Var:
            loose += 1
    return loose


def indicator(term: Term) -> Indicator:
    return (term.name, len(term.args)) if type(term) is Struct else (str(term), 0)


def arguments(term: Term) -> tuple[Term, ...]:
    return term.args if type(term) is Struct else ()


def position_of(term: Term) -> Position | None:
    return term.position if isinstance(term, Struct | Name) else None


def compound(name: str, args: Iterable[Term]) -> Term:
    """``name(args...)``, or the bare name when there are no arguments."""
    args = tuple(args)
    return Struct(name, args) if args else name


def make_list(items: Iterable[Term], tail: Term = NIL) -> Term:
    for item in reversed(list(items)):
        tail = Struct(".", (item, tail))
    return tail


def split_list(term: Term) -> tuple[list[Term], Term]:
    """The items of a list and its tail, which is ``NIL`` for a proper list."""
    items = []
    while type(term) is Struct and term.name == "." and len(term.args) == 2:
        items.append(term.args[0])
        term = term.args[1]
    return items, term


def operands(term: Term, operator: str) -> list[Term]:
    """The parts that a binary operator such as ``,`` joins, however they are bracketed."""
    parts, pending = [], [term]
    while pending:
        part = pending.pop()
        if indicator(part) == (operator, 2):
            pending.extend(reversed(arguments(part)))
        else:
            parts.append(part)
    return parts


def join(parts: Iterable[Term], operator: str) -> Term:
    """The inverse of ``operands``. Joining nothing gives ``true``."""
    *others, joined = list(parts) or ["true"]
    for part in reversed(others):
        joined = Struct(operator, (part, joined))
    return joined


def variables(*terms: Term) -> Iterator[Var]:
    """Each occurrence of a variable, from left to right."""
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if type(term) is Var:
            yield term
        elif type(term) is Struct and not term.ground:
            pending.extend(reversed(term.args))


def map_variables(term: Term, replace: Callable[[Var], Term]) -> Term:
    # The last argument is followed in a loop, since that is where a list continues.
    spine = []
    while type(term) is Struct and not term.ground:
        spine.append((term, [map_variables(arg, replace) for arg in term.args[:-1]]))
        term = term.args[-1]
    if type(term) is Var:
        term = replace(term)
    for outer, front in reversed(spine):
        term = Struct(outer.name, (*front, term), outer.position)
    return term


def substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    return map_variables(term, lambda variable: values.get(variable, variable))


def replace_names(term: Term, names: Mapping[Term, Term]) -> Term:
    if type(term) is not Struct:
        return names.get(term, term)
    items, tail = split_list(term)
    if items:
        return make_list([replace_names(item, names) for item in items], replace_names(tail, names))
    return Struct(term.name, tuple(replace_names(arg, names) for arg in term.args))


def renamed(terms: Iterable[Term | None]) -> tuple[Term, ...]:
    """A copy with fresh variables. Each None becomes one too."""
    fresh: defaultdict[Var, Term] = defaultdict(fresh_variable)
    rename = fresh.__getitem__
    return tuple([fresh_variable() if t is None else map_variables(t, rename) for t in terms])


def numbered(terms: Iterable[Term]) -> tuple[Term, ...]:
    """A copy whose variables have the serials -1, -2 and so on, so that variants are equal."""
    numbers: defaultdict[Var, Term] = defaultdict(lambda: Var("_", -1 - len(numbers)))
    return tuple([map_variables(term, numbers.__getitem__) for term in terms])


def standard_order(term: Term) -> tuple[object, ...]:
    """A sort key: variables, then numbers, names and compound terms."""
    key: list[object] = []
    pending = [term]
    while pending:
        term = pending.pop()
        if isinstance(term, Struct):
            key.append((3, len(term.args), term.name))
            pending.extend(reversed(term.args))
        elif isinstance(term, Var):
            key.append((0, term))
        elif isinstance(term, str):
            key.append((2, term))
        else:
            key.append((1, term + 0, isinstance(term, int)))
    return tuple(key)
