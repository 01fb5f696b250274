"""Terms. Names are plain ``str`` and integers plain ``int``, which keeps grounding quick."""

from __future__ import annotations

import itertools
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
    """A compound term. Its position is no part of its identity."""

    __slots__ = ("_hash", "args", "ground", "name", "position")

    def __init__(self, name: str, args: tuple[Term, ...], position: Position | None = None) -> None:
        self.name = name
        self.args = args
        self.position = position
        self.ground: bool = all(map(is_ground, args))
        self._hash = hash((name, args))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        # Iterative, because a long list is a deeply nested term.
        pairs: list[tuple[object, object]] = [(self, other)]
        while pairs:
            left, right = pairs.pop()
            if left is right:
                continue
            if type(left) is Struct and type(right) is Struct:
                if left._hash != right._hash or indicator(left) != indicator(right):
                    return False
                pairs.extend(zip(left.args, right.args, strict=True))
            elif type(left) is Struct or type(right) is Struct or left != right:
                return False
        return True

    def __reduce__(self) -> tuple[object, ...]:
        # Hashes of names differ between processes, so the cached one must not travel.
        return Struct, (self.name, self.args, self.position)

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
    if type(term) is Var:
        return replace(term)
    if type(term) is Struct and not term.ground:
        args = tuple([map_variables(arg, replace) for arg in term.args])
        return Struct(term.name, args, term.position)
    return term


def substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    return map_variables(term, lambda variable: values.get(variable, variable))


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
