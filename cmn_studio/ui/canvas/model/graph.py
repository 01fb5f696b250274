"""A query as a dataflow graph.

A link carries a set of objects or values, or a truth value. A set that is read twice is worked
out twice, independently. Only ``UNIQUE``, ``EACH`` and ``ANSWER`` hold on to one member, so that
everything after them speaks of the same thing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from cmn_studio.logic.terms import Var
from cmn_studio.logic.vocabulary import Predicate

NodeId = int
SAME_AS = "same"
"""The comparison that is written by giving both sides one variable."""


class Kind(Enum):
    OBJECTS = auto()
    ANYTHING = auto()
    CONSTANT = auto()
    CALL = auto()
    ALIKE = auto()
    COMPARE = auto()
    TEXT = auto()
    AND = auto()
    OR = auto()
    NOT = auto()
    EXISTS = auto()
    COUNT = auto()
    UNIQUE = auto()
    EACH = auto()
    ANSWER = auto()


@dataclass
class Node:
    """Ports are named by position ("0", "1"), or by variable in a ``TEXT`` node."""

    kind: Kind
    name: str = ""
    """The predicate, operator, constant, goal text or answer variable, as the kind has it."""
    arity: int = 0
    output: str | None = None
    """The argument that a goal gives out, or None where it gives its truth.

    A link into that same argument makes the goal a filter.
    """
    literals: dict[str, str] = field(default_factory=dict)
    """Source text for arguments that have no link."""
    inputs: dict[str, NodeId] = field(default_factory=dict)


class Link(NamedTuple):
    source: NodeId
    target: NodeId
    port: str


class Wording(NamedTuple):
    """How a node was typed: its goal's place among its neighbours, and its variables."""

    rank: int | None = None
    variable: Var | None = None
    inner: Var | None = None


class Graph:
    """``wording`` keeps the user's order and names for as long as the links stay as typed."""

    def __init__(self, vocabulary: Iterable[Predicate] = ()) -> None:
        self.vocabulary = {(each.name, len(each.arguments)): each for each in vocabulary}
        self.nodes: dict[NodeId, Node] = {}
        self.wording: dict[NodeId, Wording] = {}

    def add(self, node: Node) -> NodeId:
        node_id = next(reversed(self.nodes), -1) + 1
        self.nodes[node_id] = node
        return node_id

    def remove(self, node_id: NodeId) -> None:
        for link in list(self.links()):
            if node_id in (link.source, link.target):
                self.unlink(link)
        del self.nodes[node_id]

    def link(self, link: Link) -> None:
        self.nodes[link.target].inputs[link.port] = link.source
        self.wording = {}

    def unlink(self, link: Link) -> None:
        del self.nodes[link.target].inputs[link.port]
        self.wording = {}

    def links(self) -> Iterator[Link]:
        for target, node in self.nodes.items():
            for port, source in node.inputs.items():
                yield Link(source, target, port)

    def operands(self, node_id: NodeId) -> list[NodeId]:
        """What feeds a node with numbered ports, from its first port to its last."""
        inputs = self.nodes[node_id].inputs
        return [inputs[port] for port in sorted(inputs, key=lambda port: (len(port), port))]

    def answers(self) -> list[NodeId]:
        return [node_id for node_id, node in self.nodes.items() if node.kind is Kind.ANSWER]

    def upstream(self, *node_ids: NodeId) -> set[NodeId]:
        """The nodes themselves and all that feeds them."""
        found: set[NodeId] = set()
        pending = list(node_ids)
        while pending:
            if (node_id := pending.pop()) not in found:
                found.add(node_id)
                pending.extend(self.nodes[node_id].inputs.values())
        return found
