"""Names for the variables of a graph."""

import itertools
import string
from collections.abc import Container, Iterator

from cmn_studio.logic.terms import Var, variables
from cmn_studio.syntax.tokens import is_variable
from cmn_studio.ui.canvas.model.graph import Graph, Kind, Node, NodeId
from cmn_studio.ui.canvas.model.ports import Sort, output_sort, parsed


def typed_names(graph: Graph) -> set[str]:
    """The variables that text nodes leave unlinked, and which so keep their names."""
    return {
        variable.name
        for node in graph.nodes.values()
        if node.kind is Kind.TEXT
        for variable in variables(parsed(node.name))
        if variable.name not in node.inputs and variable.name != node.output
    }


def hidden_variables(taken: Container[str]) -> Iterator[Var]:
    for lap in itertools.count():
        for letter in string.ascii_uppercase:
            if (name := f"_{letter}{lap or ''}") not in taken:
                yield Var(name)


def answer_names(graph: Graph) -> dict[NodeId, str]:
    """The variable of each answer that is not a yes or no."""
    answers = {
        node_id: graph.nodes[node_id]
        for node_id in graph.answers()
        if output_sort(graph, graph.nodes[node_id]) not in (Sort.TRUTH, Sort.OPEN)
    }
    names = {node_id: node.name for node_id, node in answers.items() if node.name}
    taken = typed_names(graph) | set(names.values())
    for node_id, node in answers.items():
        if not node.name:
            stem = suggested_name(graph, node)
            candidates = (f"{stem}{n if n > 1 else ''}" for n in itertools.count(1))
            names[node_id] = next(name for name in candidates if name not in taken)
            taken.add(names[node_id])
    return names


def suggested_name(graph: Graph, answer: Node) -> str:
    source = graph.nodes[answer.inputs["0"]]
    if output_sort(graph, source) is Sort.OBJECTS:
        return "X"
    if source.kind is Kind.COUNT:
        return "Count"
    name = source.name.capitalize() if source.kind is Kind.CALL else ""
    return name if is_answer_name(name) else "Value"


def is_answer_name(name: str) -> bool:
    return name.isidentifier() and is_variable(name) and not name.startswith("_")
