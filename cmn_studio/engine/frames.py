"""The values of a clause's variables during grounding.

A frame is a list with a slot per variable, None while unbound, and then the clause's constants.
Nearly always each slot is unbound or ground, and plain indexing does the work of unification.
An ``OpenFrame`` holds terms with variables in them and takes the general route.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, TypeAlias, cast

from cmn_studio.logic.terms import (
    Struct,
    Term,
    Var,
    fresh_variable,
    indicator,
    is_ground,
    map_variables,
    variables,
)
from cmn_studio.logic.unify import resolve, unify

Frame: TypeAlias = list[Term | None]
Arguments: TypeAlias = tuple[Term | None, ...]


class OpenFrame(list[Term | None]):
    __slots__ = ()


class Layout:
    """Gives each variable and constant of a clause its slot."""

    def __init__(self, clause_variables: Sequence[Var]) -> None:
        self.slots = {variable: slot for slot, variable in enumerate(clause_variables)}
        self.blank: Frame = [None] * len(clause_variables)

    def pattern(self, terms: Sequence[Term]) -> "Pattern":
        return Pattern([self._place(term) for term in terms])

    def _place(self, term: Term) -> Term:
        if not is_ground(term):
            return map_variables(term, lambda variable: Var("", self.slots[variable]))
        self.blank.append(term)
        return Var("", len(self.blank) - 1)


class Pattern:
    """A row of terms in which each variable's serial is its slot."""

    __slots__ = ("_fetch", "_repeated", "_slots", "places", "terms")

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = tuple(terms)
        self.places = [(i, term.serial) for i, term in enumerate(terms) if type(term) is Var]
        self._slots = slots = [variable.serial for variable in variables(*terms)]
        self._repeated = [slot for slot in set(slots) if slots.count(slot) > 1]
        self._fetch: Callable[[Frame], Any] | None = None
        if len(self.places) == len(terms) and not self._repeated:
            if len(slots) > 1:
                self._fetch = itemgetter(*slots)
            else:
                self._fetch = (lambda frame: (frame[slots[0]],)) if slots else (lambda _: ())

    def plain(self, frame: Frame) -> Arguments | None:
        """Ground values with None for distinct unbound variables, if they can be put so."""
        if type(frame) is not list:
            return None
        if self._fetch:
            return self._fetch(frame)  # type: ignore[no-any-return]
        if any(frame[slot] is None for slot in self._repeated):
            return None
        values = []
        for term in self.terms:
            value = _fill(term, frame)
            if value is None and type(term) is not Var:
                return None
            values.append(value)
        return tuple(values)

    def open(self, frame: Frame) -> tuple[Frame, tuple[Term, ...]]:
        """The terms with real variables for what is unbound, and a frame that holds those."""
        opened = OpenFrame(frame)
        for slot in self._slots:
            if opened[slot] is None:
                opened[slot] = fresh_variable()
        return opened, cast("tuple[Term, ...]", tuple([_fill(t, opened) for t in self.terms]))

    def canonical(self, frame: Frame) -> tuple[Term, ...]:
        """The terms with their variables numbered, so that variants are equal."""
        values = self.plain(frame)
        if values is not None and None not in values:
            return values  # type: ignore[return-value]
        numbers: dict[Var, Term] = {}

        def number(variable: Var) -> Term:
            return numbers.setdefault(variable, Var("_", -1 - len(numbers)))

        return tuple([map_variables(term, number) for term in self.open(frame)[1]])

    def match(self, frame: Frame, values: Arguments) -> Frame | None:
        """A frame in which the terms equal ``values``. A None there matches anything."""
        if type(frame) is list and are_plain(values):
            matched = frame.copy()
            for term, value in zip(self.terms, values, strict=True):
                if value is not None and not _match(term, value, matched):
                    return None
            return matched
        opened, terms = self.open(frame)
        return unified(opened, terms, renamed(values))


def are_plain(values: Arguments) -> bool:
    for value in values:
        if type(value) is Var or (type(value) is Struct and not value.ground):
            return False
    return True


def renamed(values: Arguments) -> tuple[Term, ...]:
    fresh: dict[Var, Term] = {}

    def rename(variable: Var) -> Term:
        return fresh.setdefault(variable, fresh_variable())

    return tuple([fresh_variable() if v is None else map_variables(v, rename) for v in values])


def unified(frame: Frame, left: tuple[Term, ...], right: tuple[Term, ...]) -> Frame | None:
    if (bound := unify(left, right)) is None:
        return None
    values = [None if value is None else resolve(value, bound) for value in frame]
    return values if are_plain(tuple(values)) else OpenFrame(values)


def _fill(term: Term, frame: Frame) -> Term | None:
    if type(term) is Var:
        return frame[term.serial]
    if type(term) is not Struct or term.ground:
        return term
    args = tuple([_fill(arg, frame) for arg in term.args])
    return None if None in args else Struct(term.name, args)  # type: ignore[arg-type]


def _match(term: Term, value: Term, frame: Frame) -> bool:
    if type(term) is Var:
        if (known := frame[term.serial]) is None:
            frame[term.serial] = value
            return True
        return known == value
    if type(term) is not Struct or term.ground:
        return term == value
    if type(value) is not Struct or indicator(term) != indicator(value):
        return False
    return all(_match(*pair, frame) for pair in zip(term.args, value.args, strict=True))
