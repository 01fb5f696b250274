"""Translates a GQA program into a query in the vocabulary of the photos template.

"The man" is read as "a man": scene graphs and detectors both give one thing several boxes, so a
question that demanded exactly one would seldom apply.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.fact_text import predicate_name
from cmn_studio.project.formats.json_values import checked, optional, required, shown
from cmn_studio.syntax.writer import write

MAX_STEPS = 26
"""Each step has a letter for its variable. GQA's own programs have fewer than ten."""

_OBJECTS, _SCENE, _TEST, _ANSWER = "objects", "scene", "test", "answer"
_ANY = "_"
_IDS = re.compile(r"\s*\([-0-9, ]*\)\s*$")
_NEGATED = re.compile(r"not\s*\((.*)\)")
_HALVES = {"hposition": ("left", "right"), "vposition": ("top", "bottom")}
_GEOMETRY = {"to the left of": "left", "to the right of": "right"}
_RELATION_ANSWERS = {**_GEOMETRY, "in front of": "front"}
_PRONOUNS = {
    **dict.fromkeys(("he", "she"), "person"),
    **dict.fromkeys(("this", "that", "these", "those", "it", "they"), _ANY),
}


class Untranslatable(Exception):
    """Says which operation stands in the way."""


class _Value(NamedTuple):
    """What a step gives. The goals of objects bind ``variable`` to one of the class ``name``."""

    kind: str
    goals: tuple[str, ...]
    variable: str = ""
    name: str = _ANY


class _Step(NamedTuple):
    """``filter color`` has the aspect color. ``variable`` is free for the step to use."""

    operation: str
    aspect: str
    argument: str
    inputs: list[_Value]
    variable: str

    def refusal(self, detail: str = "") -> Untranslatable:
        operation = " ".join(filter(None, (self.operation, detail)))
        return Untranslatable(f"the operation {operation} has no translation")


def translate(program: Sequence[Any]) -> str:
    if not program:
        raise Untranslatable("they have no program with arguments")
    if len(program) > MAX_STEPS:
        raise Untranslatable(f"their program is longer than {MAX_STEPS} steps")
    values: list[_Value] = []
    for index, record in enumerate(program):
        try:
            step = _step(record, values)
        except StudioError as error:
            raise StudioError(f"step {index} of the program: {error}") from None
        values.append(_apply(step))
    if values[-1].kind not in (_TEST, _ANSWER):
        raise step.refusal("as the last step")
    return ", ".join(values[-1].goals)


def _step(record: Any, earlier: list[_Value]) -> _Step:
    operation = required(checked(record, dict, "it"), str, "operation").strip()
    indexes = optional(record, list, "dependencies") or []
    if not all(type(index) is int and 0 <= index < len(earlier) for index in indexes):
        raise StudioError(f"its dependencies, {shown(indexes)}, must be indexes of earlier steps")
    # The ids say which objects the answer is about, or that there are none.
    argument = _IDS.sub("", optional(record, str, "argument") or "").strip()
    inputs, variable = [earlier[index] for index in indexes], f"_{chr(ord('A') + len(earlier))}"
    return _Step(operation, operation.partition(" ")[2], argument, inputs, variable)


def _apply(step: _Step) -> _Value:
    kinds = tuple(value.kind for value in step.inputs)
    if _SCENE in kinds:
        raise step.refusal(f"{'' if step.aspect else step.argument} of the whole scene".strip())
    if not (operate := _OPERATIONS.get((step.operation.partition(" ")[0], kinds))):
        raise step.refusal()
    return operate(step)


def _then(kind: str, step: _Step, *goals: str) -> _Value:
    """The goals of all inputs, each once, followed by the step's own."""
    earlier = (goal for value in step.inputs for goal in value.goals)
    return _Value(kind, tuple(dict.fromkeys([*earlier, *goals])))


def _select(step: _Step) -> _Value:
    if step.argument == _SCENE:
        return _Value(_SCENE, ())
    name = _PRONOUNS.get(step.argument, step.argument)
    goals = _named(step.variable, name) or [f"object({step.variable})"]
    return _Value(_OBJECTS, tuple(goals), step.variable, name)


def _filter(step: _Step) -> _Value:
    negated = _NEGATED.fullmatch(step.argument)
    goal = _has(step, negated[1].strip() if negated else step.argument)
    (source,) = step.inputs
    return source._replace(goals=(*source.goals, f"\\+ {goal}" if negated else goal))


def _relate(step: _Step) -> _Value:
    name, relation, role = _link(step)
    goals = [*_named(step.variable, name), *_related(step, relation, role)]
    return _then(_OBJECTS, step, *goals)._replace(variable=step.variable, name=name)


def _verify(step: _Step) -> _Value:
    return _Value(_TEST, (_relate if step.aspect == "rel" else _filter)(step).goals)


def _query(step: _Step) -> _Value:
    (source,) = step.inputs
    if step.argument in _HALVES:
        return _then(_ANSWER, step, f"{step.argument}({source.variable}, Side)")
    if step.argument == "name":
        kinds = [] if source.name == _ANY else [f"kind_of(Name, {write(source.name)})"]
        return _then(_ANSWER, step, *kinds, f"called({source.variable}, Name)")
    if not predicate_name(step.argument) or step.argument == "None":
        raise step.refusal("of an attribute of no stated kind")
    return _then(_ANSWER, step, *_sharing(_kind(step.argument), "Value", source.variable))


def _choose(step: _Step) -> _Value:
    if step.aspect == "rel":
        return _choose_relation(step)
    options = _options(step, step.argument)
    member = f"member(Choice, [{', '.join(map(write, options))}])"
    return _then(
        _ANSWER, step, member, f"{_test(step, options)}({step.inputs[0].variable}, Choice)"
    )


def _choose_relation(step: _Step) -> _Value:
    name, relations, role = _link(step)
    branches = [
        [*_related(step, each, role), f"Choice = {write(_RELATION_ANSWERS.get(each, each))}"]
        for each in _options(step, relations)
    ]
    return _then(_ANSWER, step, *_named(step.variable, name), _either(branches))


def _same(step: _Step) -> _Value:
    return _then(_TEST, step, _apart(step), *_shared(step, step.variable))


def _different(step: _Step) -> _Value:
    """Each has a value of that kind, and they share none."""
    kind, shared = _compared_kind(step), ", ".join(_shared(step, step.variable))
    own = [
        goal
        for number, value in enumerate(step.inputs, start=1)
        for goal in _sharing(kind, f"{step.variable}{number}", value.variable)
    ]
    return _then(_TEST, step, *own, f"\\+ ({shared})")


def _common(step: _Step) -> _Value:
    shared = _sharing("Kind", step.variable, *(value.variable for value in step.inputs))
    return _then(_ANSWER, step, _apart(step), "is_a(Kind, attribute)", *shared)


def _or(step: _Step) -> _Value:
    return _Value(_ANSWER, (_either([value.goals for value in step.inputs]),))


def _either(branches: Sequence[Sequence[str]]) -> str:
    return f"({' ; '.join(', '.join(goals) for goals in branches)})"


def _named(variable: str, name: str) -> list[str]:
    return [] if name == _ANY else [f"name({variable}, {write(name)})"]


def _has(step: _Step, value: str) -> str:
    return f"{_test(step, [value])}({step.inputs[0].variable}, {write(value)})"


def _test(step: _Step, values: Sequence[str]) -> str:
    """The predicate that says whether an object has one of these values."""
    for value in values:
        if not value or value not in _HALVES.get(step.aspect, (value,)):
            raise step.refusal(value or "with no argument")
    return step.aspect if step.aspect in (*_HALVES, "name") else "attr"


def _options(step: _Step, text: str) -> list[str]:
    """In order of name, since GQA tends to put the right one first, and a tie would favour it."""
    options = sorted({option.strip() for option in text.split("|")})
    if len(options) < 2:
        raise step.refusal("without two options")
    return options


def _link(step: _Step) -> tuple[str, str, str]:
    """The other object's name, the relation, and whether that object is its subject or object."""
    parts = [part.strip() for part in step.argument.rsplit(",", 2)]
    if len(parts) != 3 or not all(parts):
        raise step.refusal("without a name, a relation and a role")
    return _PRONOUNS.get(parts[0], parts[0]), parts[1], parts[2]


def _related(step: _Step, relation: str, role: str) -> list[str]:
    known, other = step.inputs[0].variable, step.variable
    if relation.startswith("same "):
        shared = _sharing(_kind(relation.removeprefix("same ")), f"{other}1", known, other)
        return [*shared, f"{other} \\= {known}"]
    if role not in ("s", "o"):
        raise step.refusal("with no direction")
    subject, target = (other, known) if role == "s" else (known, other)
    if relation in _GEOMETRY:
        return [f"{_GEOMETRY[relation]}({subject}, {target})"]
    return [f"rel({subject}, {write(relation)}, {target})"]


def _kind(aspect: str) -> str:
    return write(predicate_name(aspect).replace("_", " "))


def _compared_kind(step: _Step) -> str:
    if step.aspect in ("", "name", "type", *_HALVES):
        raise step.refusal()
    return _kind(step.aspect)


def _sharing(kind: str, value: str, *owners: str) -> list[str]:
    return [f"kind_of({value}, {kind})", *(f"attr({owner}, {value})" for owner in owners)]


def _shared(step: _Step, value: str) -> list[str]:
    return _sharing(_compared_kind(step), value, *(each.variable for each in step.inputs))


def _apart(step: _Step) -> str:
    return " \\= ".join(value.variable for value in step.inputs)


_OPERATIONS: dict[tuple[str, tuple[str, ...]], Callable[[_Step], _Value]] = {
    ("select", ()): _select,
    ("filter", (_OBJECTS,)): _filter,
    ("relate", (_OBJECTS,)): _relate,
    ("verify", (_OBJECTS,)): _verify,
    ("exist", (_OBJECTS,)): lambda step: _then(_TEST, step),
    ("query", (_OBJECTS,)): _query,
    ("choose", (_OBJECTS,)): _choose,
    ("same", (_OBJECTS, _OBJECTS)): _same,
    ("different", (_OBJECTS, _OBJECTS)): _different,
    ("common", (_OBJECTS, _OBJECTS)): _common,
    ("and", (_TEST, _TEST)): lambda step: _then(_TEST, step),
    ("or", (_TEST, _TEST)): _or,
}
