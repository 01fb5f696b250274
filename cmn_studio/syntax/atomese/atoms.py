"""Atoms as they are written, and their types."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.clauses import Learnable

MAX_DEPTH = 100


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


NAMED = _types("Node Predicate Schema GroundedPredicate GroundedSchema Anchor Word Type TypeInh")
"""Nodes that are neither concepts, numbers nor variables."""
NODES = NAMED | _types("Concept Number Real Variable")
QUERIES = _types("Bind Get Satisfaction Query Meet")
ARITHMETIC = {"Plus": "+", "Minus": "-", "Times": "*", "Divide": "/"}
COMPARISONS = {"GreaterThan": ">", "LessThan": "<"}
UNORDERED = _types("And Or Set Similarity Equivalence Equal Identical")
DECLARATIONS = _types("Variable TypedVariable VariableList VariableSet")
PATTERNS_ONLY = (DECLARATIONS | QUERIES) | _types(
    "Present Absent Choice TypeChoice Exists Count ExactlyOne"
)
_ANY = range(1 << 62)
_CHILDREN: dict[str, range] = {
    **dict.fromkeys(_types("Link List Set And Or SequentialAnd SequentialOr True False"), _ANY),
    **dict.fromkeys(_types("VariableList VariableSet"), _ANY),
    **dict.fromkeys(_types("Present Choice TypeChoice Evaluation Execution"), _ANY[1:]),
    **dict.fromkeys(_types("ExecutionOutput Similarity"), _ANY[1:]),
    **dict.fromkeys(ARITHMETIC, _ANY[1:]),
    **dict.fromkeys(_types("Not Absent"), range(1, 2)),
    **dict.fromkeys(_types("Get Meet Satisfaction"), range(1, 3)),
    **dict.fromkeys(_types("Inheritance Member Subset Implication Equivalence"), range(2, 3)),
    **dict.fromkeys(_types("Equal Identical TypedVariable Exists ExactlyOne"), range(2, 3)),
    **dict.fromkeys(COMPARISONS, range(2, 3)),
    **dict.fromkeys(_types("Bind Query ImplicationScope"), range(2, 4)),
    "Count": range(3, 4),
}
TYPES = NODES | _CHILDREN.keys()


class Truth(NamedTuple):
    strength: float
    confidence: float
    learnable: Learnable | None = None


@dataclass(slots=True, unsafe_hash=True)
class Atom:
    """A node has a ``name``, and a link ``children``. ``type`` has no suffix."""

    type: str
    name: str | int | float = ""
    children: tuple[Atom, ...] = ()
    truth: Truth | None = field(default=None, compare=False)
    position: Position | None = field(default=None, compare=False)
    size: int = field(default=1, compare=False)
    depth: int = field(default=1, compare=False)

    def walk(self) -> Iterator[Atom]:
        """Itself and all that it holds, in the order written."""
        pending = [self]
        while pending:
            yield (atom := pending.pop())
            pending.extend(reversed(atom.children))

    @property
    def full_type(self) -> str:
        return full_name(self.type)

    @property
    def is_call(self) -> bool:
        """Whether it applies a grounded predicate or a schema."""
        if self.type == "Evaluation":
            return self.children[0].type == "GroundedPredicate"
        return self.type == "ExecutionOutput"

    @property
    def arguments(self) -> tuple[Atom, ...]:
        """Of an Evaluation or ExecutionOutput, with or without their List."""
        return unlisted(self.children[1:])

    def fault(self, message: str) -> StudioError:
        return StudioError(message, self.position)


def unlisted(atoms: tuple[Atom, ...]) -> tuple[Atom, ...]:
    return atoms[0].children if len(atoms) == 1 and atoms[0].type == "List" else atoms


def link_of(kind: str, *children: Atom, position: Position | None = None) -> Atom:
    """Raises unless the type takes so many children."""
    if len(children) not in (allowed := _CHILDREN[kind]):
        number = f"at least {allowed[0]}" if len(allowed) > 2 else " or ".join(map(str, allowed))
        atoms = "atom" if number.endswith("1") else "atoms"
        raise StudioError(
            f"{full_name(kind)} takes {number} {atoms}, not {len(children)}", position
        )
    size = depth = 0
    for child in children:
        size, depth = size + child.size, max(depth, child.depth)
    if depth >= MAX_DEPTH:
        raise StudioError(f"atoms nest more than {MAX_DEPTH} deep", position)
    return Atom(kind, "", children, None, position, size + 1, depth + 1)


def full_name(kind: str) -> str:
    if kind in ("Node", "Link", "VariableList", "VariableSet", "TypeChoice"):
        return kind
    return kind + ("Node" if kind in NODES else "Link")


SPELLINGS = {spelling: kind for kind in TYPES for spelling in (kind, full_name(kind))}
"""The type that each name stands for."""


@lru_cache(maxsize=64)
def unknown_type(name: str) -> str:
    nearest = difflib.get_close_matches(name, SPELLINGS, n=1, cutoff=0.85)
    hint = f"; did you mean {nearest[0]}?" if nearest else ""
    return f"the atom type {name} is not supported{hint}"
