"""Translates a CLEVR program into query text, for the general engine to answer.

Every ``unique`` becomes a top-level conjunct, just before the goal that needs it, so the worlds
in which a question does not apply are those in which one of these conjuncts fails.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import Any, NamedTuple

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.clevr import ATTRIBUTES, RELATIONS, word
from cmn_studio.project.formats.json_values import checked, optional, required, shown
from cmn_studio.syntax.writer import write

MAX_STEPS = 200
"""Counting a step once for each use. The longest official program has 25."""

_SET, _OBJECT, _NUMBER, _TRUTH = "a set", "an object", "a number", "yes or no"
_COMPARISONS = {"equal_integer": "=:=", "less_than": "<", "greater_than": ">"}


class _Signature(NamedTuple):
    inputs: tuple[str, ...]
    result: str
    literals: int = 0


_SIGNATURES = {
    "scene": _Signature((), _SET),
    "unique": _Signature((_SET,), _OBJECT),
    "relate": _Signature((_OBJECT,), _SET, literals=1),
    "union": _Signature((_SET, _SET), _SET),
    "intersect": _Signature((_SET, _SET), _SET),
    "count": _Signature((_SET,), _NUMBER),
    "exist": _Signature((_SET,), _TRUTH),
    "equal_object": _Signature((_OBJECT, _OBJECT), _TRUTH),
    **{name: _Signature((_NUMBER, _NUMBER), _TRUTH) for name in _COMPARISONS},
    **{f"filter_{name}": _Signature((_SET,), _SET, literals=1) for name in ATTRIBUTES},
    **{f"same_{name}": _Signature((_OBJECT,), _SET) for name in ATTRIBUTES},
    **{f"query_{name}": _Signature((_OBJECT,), f"a {name}") for name in ATTRIBUTES},
    **{f"equal_{name}": _Signature((f"a {name}", f"a {name}"), _TRUTH) for name in ATTRIBUTES},
}


class _Step(NamedTuple):
    function: str
    inputs: list["_Step"]
    literal: str
    size: int


class _Goals(NamedTuple):
    relations: list[str]
    filters: list[str]


_Members = Callable[[str], _Goals]
"""A set, as the goals that put a given variable in it."""


def translate(program: Sequence[Any]) -> str:
    steps: list[_Step] = []
    for index, record in enumerate(program):
        try:
            steps.append(_checked_step(record, steps))
        except StudioError as error:
            raise StudioError(f"step {index} of the program: {error}") from None
    return _Translation().query(steps[-1])


def _checked_step(record: Any, earlier: list[_Step]) -> _Step:
    function = required(checked(record, dict, "it"), str, "function", "type")
    if not (signature := _SIGNATURES.get(function)):
        raise StudioError(f"the function {shown(function)} is unknown")
    indexes = optional(record, list, "inputs") or []
    if not all(type(index) is int and 0 <= index < len(earlier) for index in indexes):
        raise StudioError(f"its inputs, {shown(indexes)}, must be indexes of earlier steps")
    inputs = [earlier[index] for index in indexes]
    given = tuple([_SIGNATURES[step.function].result for step in inputs])
    if given != signature.inputs:
        wanted, got = (" and ".join(kinds) or "nothing" for kinds in (signature.inputs, given))
        raise StudioError(f"{function} takes {wanted}, but is given {got}")
    size = 1 + sum([step.size for step in inputs])
    if size > MAX_STEPS:
        raise StudioError(f"the program is longer than {MAX_STEPS} steps")
    literals = optional(record, list, "value_inputs") or optional(record, list, "side_inputs") or []
    return _Step(function, inputs, _literal(function, literals), size)


def _literal(function: str, literals: list[Any]) -> str:
    if len(literals) != _SIGNATURES[function].literals:
        wanted = "one value" if _SIGNATURES[function].literals else "no value"
        raise StudioError(f"{function} takes {wanted}, but is given {shown(literals)}")
    if not literals:
        return ""
    value = word(checked(literals[0], str, f"the value of {function}"))
    if function == "relate" and value not in RELATIONS:
        raise StudioError(f"the relation {shown(value)} is none of {', '.join(RELATIONS)}")
    return _quoted(value)


@lru_cache
def _quoted(value: str) -> str:
    return write(value)


class _Translation:
    """Walks down from the last step, and gathers the top-level conjuncts on the way back."""

    def __init__(self) -> None:
        self._conjuncts: list[str] = []
        self._names: Iterator[str] = chain(
            (f"_{letter}" for letter in "ABCDEFGHIJKL"), (f"_X{number}" for number in count(1))
        )

    def query(self, last: _Step) -> str:
        result = _SIGNATURES[last.function].result
        if result in (_SET, _OBJECT):
            raise StudioError(f"the program ends in {last.function}, which gives no answer")
        if result == _TRUTH:
            self._test(last)
        else:
            self._value(last, last.function.removeprefix("query_").capitalize())
        return ", ".join(self._conjuncts)

    def _test(self, step: _Step) -> None:
        if step.function == "exist":
            members = self._set(step.inputs[0])
            self._conjuncts += _conjuncts(members, next(self._names))
        elif step.function == "equal_object":
            self._conjuncts.append(" = ".join([self._object(each) for each in step.inputs]))
        elif step.function in _COMPARISONS:
            self._value(step.inputs[0], "_N")
            self._value(step.inputs[1], "_M")
            self._conjuncts.append(f"_N {_COMPARISONS[step.function]} _M")
        else:
            self._value(step.inputs[0], "_V")
            self._value(step.inputs[1], "_V")

    def _value(self, step: _Step, variable: str) -> None:
        """Bind a variable to a count or to an object's attribute."""
        if step.function == "count":
            member, goal = self._member_and_goal(step.inputs[0])
            self._conjuncts.append(f"count({member}, {goal}, {variable})")
        else:
            owner = self._object(step.inputs[0])
            self._conjuncts.append(f"{step.function.removeprefix('query_')}({owner}, {variable})")

    def _object(self, step: _Step) -> str:
        member, goal = self._member_and_goal(step.inputs[0])
        self._conjuncts.append(f"unique({member}, {goal})")
        return member

    def _member_and_goal(self, step: _Step) -> tuple[str, str]:
        members = self._set(step)
        member = next(self._names)
        goals = _conjuncts(members, member)
        return member, goals[0] if len(goals) == 1 else f"({', '.join(goals)})"

    def _set(self, step: _Step) -> _Members:
        operation, _, attribute = step.function.partition("_")
        if operation == "relate":
            anchor = self._object(step.inputs[0])
            return lambda x: _Goals([f"{step.literal}({x}, {anchor})"], [])
        if operation == "same":
            anchor = self._object(step.inputs[0])
            return lambda x: _Goals(_sharing(attribute, anchor, x, next(self._names)), [])
        sets = [self._set(each) for each in step.inputs]
        if operation == "union":
            return lambda x: _Goals([_either(sets, x)], [])
        if operation == "filter":
            sets.append(lambda x: _Goals([], [f"{attribute}({x}, {step.literal})"]))
        # The whole scene is the intersection of no sets.
        return lambda x: _all(sets, x)


def _sharing(attribute: str, anchor: str, member: str, value: str) -> list[str]:
    others = f"{member} \\= {anchor}"
    return [f"{attribute}({anchor}, {value})", f"{attribute}({member}, {value})", others]


def _all(sets: list[_Members], member: str) -> _Goals:
    goals = _Goals([], [])
    for members in sets:
        relations, filters = members(member)
        goals.relations.extend(relations)
        goals.filters.extend(filters)
    return goals


def _either(sets: list[_Members], member: str) -> str:
    return f"({' ; '.join(', '.join(_conjuncts(members, member)) for members in sets)})"


def _conjuncts(members: _Members, member: str) -> list[str]:
    relations, filters = members(member)
    return relations + filters or [f"object({member})"]
