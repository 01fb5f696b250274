"""Turns forms into atoms. Of Scheme there is only substitution: nothing is ever computed."""

from __future__ import annotations

import math
import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.terms import Real
from cmn_studio.syntax.atomese.atoms import NODES, SPELLINGS, Atom, Truth, link_of, unknown_type
from cmn_studio.syntax.atomese.forms import Form, Item, Symbol

SPARE_STEPS = 200_000
STEPS_PER_CHARACTER = 3
_MAX_NESTING = 150
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_WHOLE = re.compile(r"[+-]?\d{1,3000}", re.ASCII)
_TRUTH_VALUES = "stv", "cog-new-stv", "SimpleTruthValue", "TruthValue"
_RUNNERS = "cog-execute!", "cog-evaluate!"
_PRINTERS = "display", "write", "newline"
KEYWORDS = "define", "let", "let*", "lambda", "begin", "use-modules", "stv", *_RUNNERS


class Function(NamedTuple):
    parameters: list[str]
    body: Sequence[Item]
    scope: Scope


class Start(NamedTuple):
    """``(t 0.5)``: where a learnable strength starts."""

    strength: float


Value: TypeAlias = Atom | Truth | Start | Function | str | int | float | None
Scope: TypeAlias = ChainMap[str, Value]


class Said(NamedTuple):
    atom: Atom
    how: Literal["stated", "named", "run"]


class Expander:
    """Gathers what a text says, in order, and what it ``defined``."""

    def __init__(self, length: int, known: Mapping[str, Value]) -> None:
        self.said: list[Said] = []
        self.defined: dict[str, Value] = {}
        self._scope: Scope = ChainMap(self.defined, dict(known))
        self._limit = self._left = SPARE_STEPS + STEPS_PER_CHARACTER * length
        self._nesting = 0

    def state(self, item: Item, scope: Scope | None = None) -> None:
        if isinstance(value := self._value(item, self._scope if scope is None else scope), Atom):
            self.said.append(Said(value, "stated"))

    def _value(self, item: Item, scope: Scope) -> Value:
        if isinstance(item, str):
            return item
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            message = f"definitions nest more than {_MAX_NESTING} deep; does one use itself?"
            raise StudioError(message, item.position)
        value = _looked_up(item, scope) if isinstance(item, Symbol) else self._form(item, scope)
        self._nesting -= 1
        self._left -= value.size if isinstance(item, Symbol) and isinstance(value, Atom) else 1
        if self._left < 0:
            message = f"the definitions expand to more than {self._limit:,} atoms"
            raise StudioError(message, item.position)
        return value

    def _form(self, form: Form, scope: Scope) -> Value:
        if not form.items or not isinstance(head := form.items[0], Symbol):
            raise StudioError("a bracket starts with an atom type or a defined name", form.position)
        name, rest, place = head.name, form.items[1:], form.position
        if kind := SPELLINGS.get(name):
            return _atom(kind, [self._value(item, scope) for item in rest], place)
        if name in _TRUTH_VALUES:
            return _truth([self._value(item, scope) for item in rest], place)
        if name in scope:
            return self._applied(head, [self._value(item, scope) for item in rest], scope)
        if name == "define":
            self._define(rest, scope, place)
        elif name in _RUNNERS:
            self._run(name, [self._value(item, scope) for item in rest], place)
        elif name in _PRINTERS:
            shown = [self._value(item, scope) for item in rest]
            self.said += [Said(value, "named") for value in shown if isinstance(value, Atom)]
        elif name != "use-modules":
            return self._special(name, rest, scope, place)
        return None

    def _special(self, name: str, rest: list[Item], scope: Scope, place: Position) -> Value:
        if name in ("let", "let*") and rest and isinstance(rest[0], Form):
            inner = scope.new_child()
            for pair in rest[0].items:
                if not isinstance(pair, Form) or len(pair.items) != 2:
                    raise StudioError("write (let ((name value) ...) ...)", place)
                (bound,) = _names(pair.items[:1], place)
                inner[bound] = self._value(pair.items[1], inner if name == "let*" else scope)
            return self._body(rest[1:], inner)
        if name == "lambda" and rest and isinstance(rest[0], Form):
            return Function(_names(rest[0].items, place), rest[1:], scope)
        if name == "begin":
            return self._body(rest, scope)
        if name == "t" and len(rest) == 1:
            return Start(_fraction(self._value(rest[0], scope), place))
        if name[0].isupper():
            raise StudioError(unknown_type(name), place)
        message = f"{name} is not supported: it is not defined here, and Scheme is never run"
        raise StudioError(message, place)

    def _body(self, items: Sequence[Item], scope: Scope) -> Value:
        for item in items[:-1]:
            self.state(item, scope)
        return self._value(items[-1], scope) if items else None

    def _define(self, rest: list[Item], scope: Scope, place: Position) -> None:
        if len(rest) > 1 and isinstance(rest[0], Form) and rest[0].items:
            name, *parameters = _names(rest[0].items, place)
            scope[name] = Function(parameters, rest[1:], scope)
        elif len(rest) == 2:
            (name,) = _names(rest[:1], place)
            scope[name] = value = self._value(rest[1], scope)
            if isinstance(value, Atom):
                self.said.append(Said(value, "named"))
        else:
            raise StudioError("write (define name value) or (define (name ...) value)", place)

    def _applied(self, head: Symbol, values: list[Value], scope: Scope) -> Value:
        if not isinstance(function := scope[head.name], Function):
            raise StudioError(f"{head.name} is a value: write it without brackets", head.position)
        if len(values) != (wanted := len(function.parameters)):
            message = f"{head.name} takes {wanted} arguments, not {len(values)}"
            raise StudioError(message, head.position)
        given = dict(zip(function.parameters, values, strict=True))
        return self._body(function.body, function.scope.new_child(given))

    def _run(self, name: str, values: list[Value], place: Position) -> None:
        if len(values) == 1 and isinstance(values[0], Function):
            raise StudioError(f"{name} is given a function: call it, as in (name)", place)
        if len(values) != 1 or not isinstance(values[0], Atom):
            raise StudioError(f"{name} takes one atom", place)
        self.said.append(Said(values[0], "run"))


def _looked_up(symbol: Symbol, scope: Scope) -> Value:
    if symbol.name in scope:
        return scope[symbol.name]
    if _NUMBER.fullmatch(symbol.name):
        return _number(symbol.name, symbol.position)
    if symbol.name == "*unspecified*":
        return None
    if symbol.name in SPELLINGS:
        raise StudioError(f"{symbol.name} needs brackets, or a line of its own", symbol.position)
    raise StudioError(f"{symbol.name} is not defined; a name goes in quotes", symbol.position)


def _names(items: Sequence[Item], place: Position) -> list[str]:
    names = [item.name for item in items if isinstance(item, Symbol)]
    if len(names) < len(items):
        raise StudioError("only a bare name can be defined", place)
    return names


def _atom(kind: str, values: list[Value], place: Position) -> Atom:
    parts = [value for value in values if not isinstance(value, Truth)]
    if kind in NODES:
        atom = Atom(kind, _name(kind, parts, place), position=place)
    else:
        children = [part for part in parts if isinstance(part, Atom)]
        if len(children) < len(parts):
            raise StudioError(f'{kind} holds only atoms, such as (Concept "name")', place)
        atom = link_of(kind, *children, position=place)
    if len(parts) == len(values):
        return atom
    return replace(atom, truth=[value for value in values if isinstance(value, Truth)][-1])


def _name(kind: str, parts: Sequence[Value], place: Position) -> str | int | float:
    name = parts[0] if len(parts) == 1 else None
    if kind in ("Number", "Real") and isinstance(name, str | int | float):
        number = _number(str(name).strip(), place)
        return Real(str(number)) if kind == "Real" and abs(number) < 1e308 else number
    if not isinstance(name, str) or (kind == "Variable" and not name):
        raise StudioError(f"{kind} takes one name, in quotes", place)
    return name


def _number(text: str, place: Position) -> int | float:
    """By value: ``7.0`` is ``7``."""
    if _WHOLE.fullmatch(text):
        return int(text)
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := Real(text)):
        raise StudioError(f"{text[:40]!r} is not a number", place)
    return int(number) if number.is_integer() else number


def _truth(values: list[Value], place: Position) -> Truth:
    if len(values) != 2:
        raise StudioError("write (stv strength confidence), with decimal points", place)
    strength, confidence = values[0], _fraction(values[1], place)
    if isinstance(strength, Start):
        return Truth(strength.strength, confidence, "given")
    return Truth(_fraction(strength, place), confidence)


def _fraction(value: Value, place: Position) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        given = f", not {value}" if isinstance(value, int | float) else ""
        raise StudioError(f"a strength or confidence lies between 0 and 1{given}", place)
    return float(value)
