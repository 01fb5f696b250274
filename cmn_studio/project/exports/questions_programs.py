"""Finds the CLEVR program of a query, where the query is what importing that program gives."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.terms import Term, Var, arguments, indicator, operands
from cmn_studio.project.formats.clevr import RELATIONS
from cmn_studio.project.formats.clevr_programs import translate
from cmn_studio.syntax.problog import read_query

_COMPARISONS = {"=:=": "equal_integer", "<": "less_than", ">": "greater_than"}


def program_of(query: str) -> list[dict[str, Any]] | None:
    """The query is read as if it came from a program, and translating back decides if it did."""
    try:
        conjuncts = operands(read_query(query), ",")
        steps = _Program(conjuncts).steps
        return steps if operands(read_query(translate(steps)), ",") == conjuncts else None
    except (StudioError, LookupError, RecursionError):
        return None


class _Program:
    def __init__(self, conjuncts: Sequence[Term]) -> None:
        self.steps: list[dict[str, Any]] = []
        self._objects: dict[Term, int] = {}
        rest = []
        for goal in conjuncts:
            if indicator(goal) == goals.UNIQUE:
                member, members = arguments(goal)
                self._objects[member] = self._add("unique", self._set(operands(members, ",")))
            else:
                rest.append(goal)
        self._answer(rest)

    def _add(self, function: str, *inputs: int, value: Term | None = None) -> int:
        values = [] if value is None else [str(value)]
        self.steps.append({"function": function, "inputs": list(inputs), "value_inputs": values})
        return len(self.steps) - 1

    def _answer(self, rest: Sequence[Term]) -> None:
        name, args = indicator(rest[-1])[0], arguments(rest[-1])
        if name == "=":
            self._add("equal_object", *(self._objects[arg] for arg in args))
        elif name in _COMPARISONS:
            self._add(_COMPARISONS[name], self._value(rest[0]), self._value(rest[1]))
        elif name != goals.COUNT[0] and args[0] not in self._objects:
            self._add("exist", self._set(rest))
        elif len(values := [self._value(goal) for goal in rest]) > 1:
            self._add(f"equal_{name}", *values)

    def _value(self, goal: Term) -> int:
        if indicator(goal) == goals.COUNT:
            return self._add("count", self._set(operands(arguments(goal)[1], ",")))
        return self._add(f"query_{indicator(goal)[0]}", self._objects[arguments(goal)[0]])

    def _set(self, conjuncts: Sequence[Term]) -> int:
        sets, filters = [], []
        for goal in conjuncts:
            name, args = indicator(goal)[0], arguments(goal)
            if indicator(goal) == goals.OR:
                sets.append(self._add("union", *(self._set(operands(a, ",")) for a in args)))
            elif name in RELATIONS:
                sets.append(self._add("relate", self._objects[args[1]], value=name))
            elif args[0] in self._objects:
                sets.append(self._add(f"same_{name}", self._objects[args[0]]))
            elif type(args[-1]) is not Var:
                filters.append((f"filter_{name}", args[-1]))
        last = reduce(lambda a, b: self._add("intersect", a, b), sets or [self._add("scene")])
        for function, value in filters:
            last = self._add(function, last, value=value)
        return last
