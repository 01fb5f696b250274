"""The values of a clause's variables during grounding.

A frame is a list with a slot per variable, None while unbound, and then the clause's constants.
Nearly always each slot is unbound or ground, and plain indexing does the work of unification.
An ``OpenFrame`` holds terms with variables in them and takes the general route.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TypeAlias, TypeGuard, cast

from cmn_studio.logic.terms import (
    Struct,
    Term,
    Var,
    fresh_variable,
    is_ground,
    looseness,
    map_variables,
    numbered,
    renamed,
    variables,
)
from cmn_studio.logic.unify import resolve, unify

Frame: TypeAlias = list[Term | None]
Arguments: TypeAlias = tuple[Term | None, ...]

_REMEMBERED = 64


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
    """A row of terms in which each variable's serial is its slot.

    ``slots`` has the slot of each term, or -1 for one that is compound.
    """

    __slots__ = ("_fetch", "_is_flat", "_recent", "_repeated", "_used", "slots", "terms")

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = tuple(terms)
        self.slots = [term.serial if type(term) is Var else -1 for term in terms]
        self._used = used = [variable.serial for variable in variables(*terms)]
        self._repeated = [slot for slot, count in Counter(used).items() if count > 1]
        self._is_flat = -1 not in self.slots and not self._repeated
        self._recent: dict[Arguments, Arguments | None] = {}
        self._fetch: Callable[[Frame], Arguments]
        if len(used) > 1:
            self._fetch = itemgetter(*used)
        else:
            self._fetch = (lambda frame: (frame[used[0]],)) if used else (lambda _: ())

    def plain(self, frame: Frame) -> Arguments | None:
        """Ground values with None for distinct unbound variables, if they can be put so."""
        if type(frame) is not list:
            return None
        used = self._fetch(frame)
        if self._is_flat:
            return used
        # Neighbouring rows mostly agree, and the very same term is the quickest to look up.
        if (values := self._recent.get(used)) is None:
            if len(self._recent) > _REMEMBERED:
                self._recent.clear()
            values = self._recent[used] = self._built(frame)
        return values

    def _built(self, frame: Frame) -> Arguments | None:
        for slot in self._repeated:
            if frame[slot] is None:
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
        for slot in self._used:
            if opened[slot] is None:
                opened[slot] = fresh_variable()
        return opened, cast("tuple[Term, ...]", tuple([_fill(t, opened) for t in self.terms]))

    def canonical(self, frame: Frame) -> tuple[Term, ...]:
        """The terms with their variables numbered, so that variants are equal."""
        values = self.plain(frame)
        if values is not None and _all_bound(values):
            return values
        return numbered(self.open(frame)[1])

    def general(self, frame: Frame) -> Arguments:
        """As ``canonical``, but with None for variables wherever ``plain`` would have it."""
        terms = self.canonical(frame)
        if len({term for term in terms if type(term) is Var}) < looseness(terms):
            return terms
        return tuple([None if type(term) is Var else term for term in terms])

    def answer(self, frame: Frame, called: Arguments) -> tuple[Term, ...]:
        """As ``canonical``, for a head that matched ``called``, whose ground terms it reuses."""
        if type(frame) is list:
            if self._is_flat:
                values = self._fetch(frame)
            else:
                pairs = zip(called, self.terms, strict=True)
                values = tuple(
                    [_fill(t, frame) if a is None or not is_ground(a) else a for a, t in pairs]
                )
            if _all_bound(values):
                return values
        return numbered(self.open(frame)[1])

    def match(self, frame: Frame, values: Arguments) -> Frame | None:
        """A frame in which the terms equal ``values``. A None there matches anything."""
        if type(frame) is not list or looseness(values):
            opened, terms = self.open(frame)
            return unified(opened, terms, renamed(values))
        matched = frame.copy()
        return matched if _match(self.terms, values, matched) else None


def _all_bound(values: Arguments) -> TypeGuard[tuple[Term, ...]]:
    # "None in values" would call the comparison of each compound term.
    for value in values:  # noqa: SIM110
        if value is None:
            return False
    return True


def unified(frame: Frame, left: tuple[Term, ...], right: tuple[Term, ...]) -> Frame | None:
    if (bound := unify(left, right)) is None:
        return None
    values = [None if value is None else resolve(value, bound) for value in frame]
    return OpenFrame(values) if looseness(values) else values


def _fill(term: Term, frame: Frame) -> Term | None:
    if type(term) is Var:
        return frame[term.serial]
    if type(term) is not Struct or term.ground:
        return term
    args = []
    for arg in term.args:
        if (value := frame[arg.serial] if type(arg) is Var else _fill(arg, frame)) is None:
            return None
        args.append(value)
    return Struct(term.name, tuple(args))


def _match(terms: tuple[Term, ...], values: Arguments, frame: Frame) -> bool:
    """Bind the frame's slots so that the terms equal ground values."""
    for term, value in zip(terms, values, strict=True):
        if value is None:
            continue
        if type(term) is Var:
            if (known := frame[term.serial]) is None:
                frame[term.serial] = value
            elif known is not value and known != value:
                return False
        elif type(term) is not Struct or term.ground:
            if term != value:
                return False
        elif not (
            type(value) is Struct
            and term.name == value.name
            and len(term.args) == len(value.args)
            and _match(term.args, value.args, frame)
        ):
            return False
    return True
