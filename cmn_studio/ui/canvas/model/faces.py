"""The words and fields that a node shows."""

from typing import NamedTuple

from cmn_studio.logic.terms import Real
from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.syntax.writer import write
from cmn_studio.ui.canvas.model.conjuncts import is_attribute
from cmn_studio.ui.canvas.model.graph import SAME_AS, Graph, Kind, Node, NodeId
from cmn_studio.ui.canvas.model.names import answer_names
from cmn_studio.ui.canvas.model.ports import (
    Port,
    Sort,
    call_arguments,
    call_sorts,
    gives_output,
    output_sort,
    ports,
)

OPERATORS = {
    SAME_AS: "same",
    "\\=": "different",
    ">": "greater",
    "<": "less",
    ">=": "at least",
    "=<": "at most",
    "=:=": "equal",
    "=\\=": "unequal",
}
_TITLES = {
    Kind.OBJECTS: "objects",
    Kind.ANYTHING: "anything",
    Kind.AND: "and",
    Kind.OR: "or",
    Kind.NOT: "not",
    Kind.EXISTS: "is there any",
    Kind.COUNT: "count",
    Kind.UNIQUE: "the one",
    Kind.EACH: "each",
    Kind.ANSWER: "answer",
}
_TAKES_OF = ("left", "right", "front")


class Field(NamedTuple):
    """Something to edit: the literal of a ``port``, or without one the node's name."""

    port: str | None
    value: str
    choices: tuple[tuple[str, str], ...] = ()
    """Values with their labels."""
    typable: bool = True


class Row(NamedTuple):
    text: str
    port: Port | None = None
    field: Field | None = None


class Face(NamedTuple):
    """The first row is the title."""

    rows: tuple[Row, ...]
    output: Sort | None


def face(graph: Graph, node_id: NodeId) -> Face:
    node = graph.nodes[node_id]
    inputs = ports(graph, node)
    through = inputs.pop(0) if inputs and _runs_through_title(node, inputs[0]) else None
    rows = [Row(title(graph, node), through, _name_field(graph, node))]
    rows += [_port_row(graph, node, port) for port in inputs]
    if node.kind is Kind.ANSWER:
        names = answer_names(graph)
        if node_id in names:
            rows.append(Row(names[node_id], field=Field(None, names[node_id])))
        elif node.inputs and names:
            rows[0] = rows[0]._replace(text="provided")
    has_output = gives_output(graph, node) or any(each.source == node_id for each in graph.links())
    return Face(tuple(rows), output_sort(graph, node) if has_output else None)


def title(graph: Graph, node: Node) -> str:
    match node.kind:
        case Kind.CALL:
            return _call_title(graph, node)
        case Kind.ALIKE:
            return f"same {node.name}"
        case Kind.COMPARE:
            return OPERATORS.get(node.name, node.name)
    return _TITLES.get(node.kind, node.name)


def _call_title(graph: Graph, node: Node) -> str:
    regions = [sort is Sort.OBJECTS for sort in call_sorts(graph, node)]
    if node.output is None:
        return f"{node.name}?"
    if regions == [True, True] and node.output == "0":
        return f"{node.name} of" if node.name in _TAKES_OF else node.name
    if regions == [True, False] and node.output == "1":
        return f"its {node.name}"
    if regions in ([True], [True, False]):
        return node.name
    places = ["this" if str(index) == node.output else "·" for index in range(node.arity)]
    return f"{node.name}({', '.join(places)})"


def _runs_through_title(node: Node, port: Port) -> bool:
    if node.kind is Kind.TEXT or (node.kind is Kind.CALL and node.arity > 2):
        return port.name == node.output and node.kind is Kind.CALL
    if node.kind in (Kind.CALL, Kind.COMPARE):
        return port.sort is Sort.OBJECTS or port.name in node.inputs
    return True


def _port_row(graph: Graph, node: Node, port: Port) -> Row:
    if node.kind not in (Kind.CALL, Kind.COMPARE):
        return Row(port.name if node.kind is Kind.TEXT else "", port)
    if port.name in node.inputs or port.sort is Sort.OBJECTS:
        return Row(_port_label(node, port), port)
    values = call_arguments(graph, node)[int(port.name)].values
    literal = node.literals.get(port.name, "")
    choices = tuple((literal_text(value),) * 2 for value in values)
    return Row(literal or "…", port, Field(port.name, literal, choices))


def _port_label(node: Node, port: Port) -> str:
    if node.kind is Kind.COMPARE:
        words = {">": "than", "<": "than", "\\=": "from", SAME_AS: "as"}
        return words.get(node.name, "") if port.name == "1" else ""
    if node.arity == 2:
        return "of" if port.sort is Sort.OBJECTS else "is"
    return f"argument {int(port.name) + 1}"


def literal_text(value: str | int | float) -> str:
    return write(Real(value) if isinstance(value, float) else value)


def _name_field(graph: Graph, node: Node) -> Field | None:
    if node.kind in (Kind.CONSTANT, Kind.TEXT):
        return Field(None, node.name)
    if node.kind is Kind.COMPARE:
        # A filter has one variable already, so it cannot be written by sharing one.
        usable = [each for each in OPERATORS.items() if each[0] != SAME_AS or node.output is None]
        return Field(None, node.name, tuple(usable), typable=False)
    if node.kind not in (Kind.CALL, Kind.ALIKE) or node.literals:
        return None
    choices = tuple(
        (each.name, title(graph, Node(node.kind, each.name, node.arity, node.output)))
        for each in graph.vocabulary.values()
        if _can_replace(graph, node, each)
    )
    return Field(None, node.name, choices, typable=False) if len(choices) > 1 else None


def _can_replace(graph: Graph, node: Node, predicate: Predicate) -> bool:
    if node.kind is Kind.ALIKE:
        return is_attribute(predicate)
    kinds = [argument.kind for argument in call_arguments(graph, node)]
    return node.arity > 0 and [argument.kind for argument in predicate.arguments] == kinds
