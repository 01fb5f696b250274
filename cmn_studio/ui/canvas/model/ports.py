"""What each node takes and gives, and why a link may be refused."""

from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.terms import Term, arguments
from cmn_studio.logic.vocabulary import Argument
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.problog import read_term
from cmn_studio.ui.canvas.model.graph import Graph, Kind, Link, Node, NodeId

ARITHMETIC = ("<", ">", "=<", ">=", "=:=", "=\\=")
MAX_TERMS = 400
"""A larger query is one text node: nobody could follow its links, and finding them is slow."""


class Sort(Enum):
    """What a link carries, in the words of messages."""

    OBJECTS = "objects"
    VALUE = "a value"
    NUMBER = "a number"
    TRUTH = "yes or no"
    TERM = "objects or a value"
    OPEN = "anything"


class Port(NamedTuple):
    name: str
    sort: Sort
    required: bool = True


_OF_ARGUMENT = {"region": Sort.OBJECTS, "name": Sort.VALUE, "number": Sort.NUMBER, "any": Sort.TERM}
_SINGLE_INPUT = {
    Kind.ALIKE: Sort.OBJECTS,
    Kind.NOT: Sort.OPEN,
    Kind.EXISTS: Sort.TERM,
    Kind.COUNT: Sort.TERM,
    Kind.UNIQUE: Sort.TERM,
    Kind.EACH: Sort.TERM,
    Kind.ANSWER: Sort.OPEN,
}
_FIXED_OUTPUT = {
    Kind.OBJECTS: Sort.OBJECTS,
    Kind.ALIKE: Sort.OBJECTS,
    Kind.ANYTHING: Sort.TERM,
    Kind.EXISTS: Sort.TRUTH,
    Kind.COUNT: Sort.NUMBER,
}
_GOALS = (Kind.CALL, Kind.COMPARE, Kind.TEXT)


@lru_cache(maxsize=512)
def parsed(text: str) -> Term:
    """A node's literal or goal. Edits are checked before they are stored, so it parses."""
    return read_term(text)


def parsed_query(text: str) -> Term | None:
    try:
        return read_query(text)
    except StudioError:
        return None


def is_oversized(query: Term) -> bool:
    terms = [query]
    for term in terms:
        terms.extend(arguments(term))
    return len(terms) > MAX_TERMS


def call_arguments(graph: Graph, node: Node) -> tuple[Argument, ...]:
    known = graph.vocabulary.get((node.name, node.arity))
    return known.arguments if known else (Argument("any", ()),) * node.arity


def call_sorts(graph: Graph, node: Node) -> list[Sort]:
    return [_OF_ARGUMENT[argument.kind] for argument in call_arguments(graph, node)]


def ports(graph: Graph, node: Node) -> list[Port]:
    """A node's inputs, the one that a chain runs through first."""
    match node.kind:
        case Kind.CALL:
            return _call_ports(graph, node)
        case Kind.COMPARE:
            sort = Sort.NUMBER if node.name in ARITHMETIC else Sort.TERM
            return [Port("0", sort), Port("1", sort)]
        case Kind.TEXT if not is_oversized(parsed(node.name)):
            shared = goals.free_variables(parsed(node.name), graph.vocabulary)
            names = [each.name for each in shared if each.name != "_"]
            shown = [name for name in names if name != node.output or name in node.inputs]
            return [Port(name, Sort.TERM, required=False) for name in shown]
        case Kind.AND | Kind.OR:
            # There is always one free port, for the next operand.
            last = max(map(int, node.inputs), default=0)
            count = last + 1 + (len(node.inputs) > last or last == 0)
            return [Port(str(index), Sort.OPEN, required=False) for index in range(count)]
    return [Port("0", _SINGLE_INPUT[node.kind])] if node.kind in _SINGLE_INPUT else []


def _call_ports(graph: Graph, node: Node) -> list[Port]:
    every = [Port(str(index), sort) for index, sort in enumerate(call_sorts(graph, node))]
    given = [port for port in every if port.name != node.output]
    regions = [port.name for port in every if port.sort is Sort.OBJECTS]
    if node.output is None or not (node.output in node.inputs or regions == [node.output]):
        return given
    return [every[int(node.output)]._replace(required=False), *given]


def output_sort(graph: Graph, node: Node) -> Sort:
    if node.kind in _FIXED_OUTPUT:
        return _FIXED_OUTPUT[node.kind]
    if node.kind is Kind.CONSTANT:
        return Sort.NUMBER if isinstance(parsed(node.name), int | float) else Sort.TERM
    if node.kind not in _GOALS:
        sorts = [output_sort(graph, graph.nodes[source]) for source in node.inputs.values()]
        unlinked = _SINGLE_INPUT.get(node.kind, Sort.OPEN)
        return min(sorts, key=list(Sort).index, default=unlinked)
    if node.output is None:
        return Sort.TRUTH
    if node.kind is Kind.CALL:
        return call_sorts(graph, node)[int(node.output)]
    filtered = node.inputs.get(node.output)
    return Sort.TERM if filtered is None else output_sort(graph, graph.nodes[filtered])


def gives_output(graph: Graph, node: Node) -> bool:
    """An answer passes on what it names, but a yes or no ends there."""
    return node.kind is not Kind.ANSWER or output_sort(graph, node) is not Sort.TRUTH


def fits(given: Sort, wanted: Sort) -> bool:
    if given is wanted or Sort.OPEN in (given, wanted):
        return True
    return Sort.TERM in (given, wanted) and Sort.TRUTH not in (given, wanted)


class Mismatch(NamedTuple):
    """A node is ``given`` one thing where it needs, or already has, another."""

    node: NodeId
    given: Sort
    wanted: Sort
    between_inputs: bool


def mismatches(graph: Graph) -> list[Mismatch]:
    found = []
    for node_id, node in graph.nodes.items():
        given = {port: output_sort(graph, graph.nodes[each]) for port, each in node.inputs.items()}
        for port in ports(graph, node):
            if not fits(given.get(port.name, Sort.OPEN), port.sort):
                found.append(Mismatch(node_id, given[port.name], port.sort, False))
        if node.kind in (Kind.AND, Kind.OR, Kind.COMPARE):
            sorts = list(given.values())
            for index, sort in enumerate(sorts):
                clashing = [other for other in sorts[:index] if not fits(sort, other)]
                found.extend(Mismatch(node_id, sort, other, True) for other in clashing)
    return found


def mismatch_from(graph: Graph, link: Link) -> Mismatch | None:
    """What a link would break, at its own port or further on. It must close no loop."""
    before = mismatches(graph)
    target = graph.nodes[link.target]
    inputs, target.inputs = target.inputs, {**target.inputs, link.port: link.source}
    after = mismatches(graph)
    target.inputs = inputs
    return next((mismatch for mismatch in after if mismatch not in before), None)
