"""The proof graph: every way in which an answer can hold. It may have cycles."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from cmn_studio.errors import Position
from cmn_studio.logic.clauses import WORD, Clause
from cmn_studio.logic.terms import (
    Struct,
    Term,
    Var,
    arguments,
    compound,
    indicator,
    make_list,
    split_list,
    substitute,
)

MODULE_CALL = "nn"
NEGATION = "$negation"


def module_call(module: Term, inputs: Iterable[Term]) -> Struct:
    """The term that stands for a module's output, and can be another module's input."""
    return Struct(MODULE_CALL, (module, make_list(inputs)))


@dataclass(slots=True, eq=False)
class Choice:
    """A random variable, whose value ``i`` makes ``atoms[i]`` true.

    A ``call`` or fixed ``probabilities`` weigh its ``size`` values. Where that is one more than
    there are atoms, the last value makes none of them true.
    """

    clause: Clause
    atoms: tuple[Term, ...]
    size: int
    call: Struct | None = None
    probabilities: tuple[float, ...] = ()
    values: tuple[Term, ...] = ()
    leaves: tuple[Leaf, ...] = field(init=False, repr=False)
    position: Position | None = field(init=False, repr=False)
    """That of its clause, or of the caller where the clause is the library's."""

    def __post_init__(self) -> None:
        self.position = self.clause.position
        self.leaves = tuple(Leaf(self, value) for value in range(len(self.atoms)))

    @property
    def module(self) -> str | None:
        return str(self.call.args[0]) if self.call else None

    @property
    def words(self) -> list[Term]:
        if not (self.call and self.clause.neural and self.clause.neural.words):
            return []
        return [arguments(t)[0] for t in split_list(self.call.args[1])[0] if indicator(t) == WORD]

    @property
    def is_geometry(self) -> bool:
        """Whether it is made from regions' boxes alone. ``box(0)`` is an input like any other."""
        if not (self.call and self.clause.neural and self.clause.neural.reads_boxes_only):
            return False
        return all(isinstance(arguments(box)[0], str) for box in split_list(self.call.args[1])[0])


@dataclass(slots=True, eq=False)
class Leaf:
    choice: Choice
    value: int
    certain = False


class Shorthand(NamedTuple):
    """A goal that the engine has made a predicate of, over the variables that it shares."""

    goal: Term
    parameters: tuple[Term, ...]


@dataclass(slots=True, eq=False)
class Atom:
    """Holds if any of its derivations does. A ``certain`` one holds in every world."""

    name: str
    args: tuple[Term, ...]
    shorthand: Shorthand | None = None
    derivations: list[Derivation] = field(default_factory=list, repr=False)
    certain: bool = False

    @property
    def term(self) -> Term:
        if self.shorthand is None:
            return compound(self.name, self.args)
        pairs = zip(self.shorthand.parameters, self.args, strict=True)
        values = {old: new for old, new in pairs if type(old) is Var and type(new) is not Var}
        return substitute(self.shorthand.goal, values)


@dataclass(slots=True, eq=False)
class Count:
    """Holds if exactly ``number`` of its members do. A negated goal is a count of zero.

    ``goal`` is what was written, and ``values`` are those of its variables.
    """

    members: tuple[Atom, ...]
    number: int
    certain: bool
    goal: Term
    values: dict[Var, Term]


Node: TypeAlias = Leaf | Atom | Count
Derivation: TypeAlias = tuple[Clause, list[Term | None], tuple[Node, ...]]
"""A clause, the values of ``clause.variables()``, and the premises that must all hold."""


_UNWRITTEN = Clause(("$conjunction",))


def conjunction(*premises: Node) -> Atom:
    certain = all(premise.certain for premise in premises)
    return Atom("$conjunction", (), None, [(_UNWRITTEN, [], premises)], certain)


def negation(*members: Atom) -> Count:
    return Count(members, 0, not members, NEGATION, {})


def children(node: Node) -> list[Node]:
    """What a node's truth depends on."""
    if node.certain or type(node) is Leaf:
        return []
    if type(node) is Count:
        return list(node.members)
    assert type(node) is Atom
    return [premise for _, _, premises in node.derivations for premise in premises]


def breadth_first(
    roots: Iterable[Node], children: Callable[[Node], list[Node]] = children
) -> dict[Node, list[Node]]:
    """The children of each node that the roots depend on, nearest node first."""
    queue = list(dict.fromkeys(roots))
    found: dict[Node, list[Node]] = {root: [] for root in queue}
    for node in queue:
        found[node] = below = children(node)
        for child in below:
            if child not in found:
                found[child] = below
                queue.append(child)
    return found


def components(graph: dict[Node, list[Node]]) -> Iterator[list[Node]]:
    """Strongly connected components, children first, by Gabow's path-based search.

    This runs on every query, and networkx would spend longer on building its own graph.
    """
    finished = len(graph)
    place: dict[Node, int] = {}
    path: list[Node] = []
    boundaries: list[int] = []
    frames: list[tuple[int, Iterator[Node]]] = [(-1, iter(graph))]
    while frames:
        start, remaining = frames[-1]
        for node in remaining:
            if (seen := place.get(node)) is None:
                place[node] = len(path)
                boundaries.append(len(path))
                frames.append((len(path), iter(graph[node])))
                path.append(node)
                break
            while boundaries and boundaries[-1] > seen:
                boundaries.pop()
        else:
            frames.pop()
            if boundaries and boundaries[-1] == start:
                boundaries.pop()
                component = path[start:]
                del path[start:]
                for node in component:
                    place[node] = finished
                yield component


def choices_in(nodes: Iterable[Node]) -> list[Choice]:
    return list(dict.fromkeys(node.choice for node in nodes if type(node) is Leaf))
