"""Turns a query with variables into the yes-or-no query about one of its answers."""

from collections.abc import Mapping, Set
from dataclasses import replace

from cmn_studio.syntax.atomese.atoms import Atom, link_of
from cmn_studio.syntax.atomese.declarations import free_names
from cmn_studio.syntax.atomese.goal_atoms import constant, declaration
from cmn_studio.syntax.atomese.queries import parts_of


def can_take_values(query: Atom, names: Set[str]) -> bool:
    """A name or a number cannot stand for a predicate, nor for what an ExactlyOne runs through."""
    _, (pattern, *_) = parts_of(query)
    firsts = (a.children[0] for a in pattern.walk() if a.type in ("ExactlyOne", "Evaluation"))
    return names <= set(free_names(pattern)) - {n for first in firsts for n in free_names(first)}


def with_values(query: Atom, values: Mapping[str, str | int | float]) -> Atom:
    declared, (pattern, *_) = parts_of(query)
    listed = [] if declared is None else _declarations(declared)
    others = [each for each in listed if free_names(each)[0] not in values]
    return link_of(
        "Satisfaction", *[declaration(others)] if others else [], _filled(pattern, values)
    )


def _declarations(atom: Atom) -> list[Atom]:
    if atom.type in ("VariableList", "VariableSet"):
        return [each for child in atom.children for each in _declarations(child)]
    return [atom]


def _filled(atom: Atom, values: Mapping[str, str | int | float]) -> Atom:
    if atom.type == "Variable" and atom.name in values:
        return constant(values[str(atom.name)])
    if atom.type in ("Exists", "Count"):
        own, pattern, *rest = atom.children
        inner = {name: value for name, value in values.items() if name not in free_names(own)}
        return replace(
            atom, children=(own, _filled(pattern, inner), *(_filled(r, values) for r in rest))
        )
    return replace(atom, children=tuple(_filled(child, values) for child in atom.children))
