"""One query as both text and graph: every edit of either goes through here."""

import copy
import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import Term, Var, is_ground, substitute
from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.syntax import atomese
from cmn_studio.syntax.atomese.translation import problog_names
from cmn_studio.syntax.problog import read_query, read_term
from cmn_studio.syntax.writer import write
from cmn_studio.ui.canvas.model import names
from cmn_studio.ui.canvas.model.faces import title
from cmn_studio.ui.canvas.model.from_text import read_graph, text_graph
from cmn_studio.ui.canvas.model.graph import SAME_AS, Graph, Kind, Link, Node, NodeId
from cmn_studio.ui.canvas.model.meaning import renaming
from cmn_studio.ui.canvas.model.ports import (
    Sort,
    gives_output,
    is_oversized,
    mismatch_from,
    parsed,
    parsed_query,
    ports,
)
from cmn_studio.ui.canvas.model.scope import UnfinishedError
from cmn_studio.ui.canvas.model.to_text import write_graph

_OF_SETS = (Kind.COUNT, Kind.UNIQUE, Kind.EACH)
_ADVICE = {
    (Sort.OBJECTS, Sort.NUMBER): " Count them first.",
    (Sort.OBJECTS, Sort.TRUTH): " Put “is there any” in between.",
    (Sort.OBJECTS, Sort.VALUE): " Ask for a value first.",
}


class Change(Enum):
    """How much of the graph a new text changed."""

    NOTHING = auto()
    FIELDS = auto()
    STRUCTURE = auto()


class Document:
    """``text`` is the last whole query: it stays as it is while the graph is ``unfinished``."""

    def __init__(self) -> None:
        self.graph = Graph()
        self.text = ""
        self.unfinished: UnfinishedError | None = None
        self._query: Term | None = None
        self._goals: list[tuple[NodeId, Term]] = []
        self._is_as_typed = True
        self._as_written: dict[Var, Term] = {}
        """For a query typed in Atomese, its own name for each variable."""

    def set_vocabulary(self, vocabulary: Sequence[Predicate]) -> Change:
        self.graph.vocabulary = Graph(vocabulary).vocabulary
        if self._query is not None and self._is_as_typed:
            return self._read(self._query)
        return Change.FIELDS

    def set_text(self, text: str) -> Change:
        """Follow the text, unless it does not parse."""
        query = self._from_atomese(text) if atomese.recognises(text) else parsed_query(text)
        if query is None:
            # What the knowledge files define is not known here, so such a query is not drawn.
            is_gone = not text.strip() or text.lstrip().startswith("(cog-")
            return self._clear() if self.text and is_gone else Change.NOTHING
        if atomese.recognises(text):
            text = write(query, spaced=True)
        else:
            self._as_written = {}
        if is_oversized(query):
            self._clear()
            self.text = text.strip().removeprefix("?-")
            self.graph = text_graph(self.text, list(self.graph.vocabulary.values()))
            return Change.STRUCTURE
        old, self._query, self.text = self._query, query, write(query, spaced=True)
        renamed = None if old is None else renaming(old, query, self.graph.vocabulary)
        if renamed is None:
            return self._read(query)
        self._goals = [(node, substitute(goal, renamed)) for node, goal in self._goals]
        if self._is_as_typed and old != query:
            self._adopt_wording(query)
        return Change.NOTHING

    def _from_atomese(self, text: str) -> Term | None:
        try:
            read = atomese.read_query(text, dict.fromkeys(self.graph.vocabulary, ()))
        except StudioError:
            return None
        spelt = problog_names(goal := atomese.goal_of(read))
        self._as_written = {new: old for old, new in spelt.items()}
        return substitute(goal, spelt)

    def _written(self, goal: Term) -> str:
        return write(substitute(goal, self._as_written), spaced=True)

    def goal_of(self, node_id: NodeId) -> str | None:
        """The node's goal as the text has it; of several, the one that names what it gives."""
        found = [goal for node, goal in self._goals if node == node_id]
        if not found:
            return None
        return self._written(found[1 if len(found) == 3 else 0])

    def nodes_of(self, goal: str) -> list[NodeId]:
        return [node for node, each in self._goals if self._written(each) == goal]

    def problem(self) -> str:
        """What keeps the graph from being a query, in a sentence."""
        if self.unfinished is None:
            return ""
        node, lack = self.unfinished.node, self.unfinished.lack
        return f"{lack}." if node is None else f"{self._quoted(node)} {lack}."

    def refusal(self, link: Link) -> str | None:
        """Why a link cannot be made, if it cannot."""
        if link.target in self.graph.upstream(link.source):
            return "A link cannot lead back to where it came from."
        if (mismatch := mismatch_from(self.graph, link)) is None:
            return None
        node, given, wanted = self._quoted(mismatch.node), mismatch.given, mismatch.wanted
        advice = _ADVICE.get((given, wanted), "")
        if mismatch.between_inputs:
            return f"{node} cannot mix {given.value} with {wanted.value}.{advice}"
        return f"{node} takes {wanted.value}, not {given.value}.{advice}"

    def free_link(self, source: NodeId, target: NodeId) -> Link | None:
        """A link to the first port of ``target`` that is free and accepts it."""
        node = self.graph.nodes[target]
        free = [port.name for port in ports(self.graph, node) if port.name not in node.inputs]
        links = (Link(source, target, port) for port in free)
        return next((link for link in links if self.refusal(link) is None), None)

    def can_follow(self, source: NodeId, node: Node) -> bool:
        """Whether a link would fit, and be worth making."""
        if _is_pointless(self.graph.nodes[source], node):
            return False
        trial = self.graph.add(copy.copy(node))
        link = self.free_link(source, trial)
        del self.graph.nodes[trial]
        return link is not None

    def add(self, node: Node, after: NodeId | None = None) -> NodeId:
        """Add a copy of a node. It continues a chain, or goes in between, where it fits."""
        graph = self.graph
        node_id = graph.add(copy.deepcopy(node))
        if after in graph.nodes and gives_output(graph, graph.nodes[after]):
            readers = [link for link in graph.links() if link.source == after]
            if link := self.free_link(after, node_id):
                graph.link(link)
                if len(readers) == 1 and node.kind is not Kind.ANSWER:
                    self._link_if_fit(readers[0]._replace(source=node_id))
        return node_id

    def remove(self, node_ids: Iterable[NodeId]) -> None:
        """Taking a step out of a chain joins its neighbours, where they fit."""
        for node_id in node_ids:
            sources = list(self.graph.nodes[node_id].inputs.values())
            readers = [link for link in self.graph.links() if link.source == node_id]
            self.graph.remove(node_id)
            for reader in readers if len(sources) == 1 else ():
                self._link_if_fit(reader._replace(source=sources[0]))

    def set_field(self, node_id: NodeId, port: str | None, text: str) -> None:
        """Set a port's literal, or the node's name. Raises ``StudioError`` for unfit text."""
        node, text = self.graph.nodes[node_id], text.strip()
        if port is not None:
            node.literals[port] = (
                text if text == "_" and node.kind is Kind.CALL else _constant(text)
            )
        elif node.kind is Kind.CONSTANT:
            node.name = _constant(text)
        elif node.kind is Kind.TEXT:
            self._set_goal(node, text)
        elif node.kind is Kind.ANSWER:
            self._name_answer(node_id, text)
        else:
            # The two sides of "same" were typed with one variable, but other comparisons need two.
            if node.kind is Kind.COMPARE and node.name == SAME_AS != text:
                self.graph.wording = {}
            node.name = text

    def commit(self) -> bool:
        """Bring the text up to date after edits of the graph, and say whether it changed."""
        self._is_as_typed = self._is_as_typed and self.graph.nodes.keys() <= self._typed_nodes()
        before = self.text
        if not self.graph.nodes:
            self._clear()
            return bool(before)
        try:
            self._query, self._goals = write_graph(self.graph)
        except UnfinishedError as error:
            self.unfinished = error
            self._goals = [each for each in self._goals if each[0] in self.graph.nodes]
            return False
        self.unfinished, self.text = None, write(self._query, spaced=True)
        self._as_written = self._as_written if self.text == before else {}
        return self.text != before

    def _link_if_fit(self, link: Link) -> None:
        if self.refusal(link) is None:
            self.graph.link(link)

    def _typed_nodes(self) -> set[NodeId]:
        return self.graph.upstream(*self.graph.answers()) if self.graph.wording else set()

    def _read(self, query: Term) -> Change:
        graph, written = read_graph(query, list(self.graph.vocabulary.values()))
        change = Change.FIELDS if _same_links(graph, self.graph) else Change.STRUCTURE
        self.graph, self._goals = graph, written.goals
        self.unfinished, self._is_as_typed = None, True
        return change

    def _adopt_wording(self, query: Term) -> None:
        graph, _ = read_graph(query, list(self.graph.vocabulary.values()))
        if graph.nodes == self.graph.nodes:
            self.graph.wording = graph.wording

    def _clear(self) -> Change:
        self.graph = Graph(self.graph.vocabulary.values())
        self.text, self.unfinished, self._query, self._goals = "", None, None, []
        return Change.STRUCTURE

    def _set_goal(self, node: Node, text: str) -> None:
        if is_oversized(goal := read_query(text)):
            raise StudioError("this goal is too long for a node; edit it in the query text")
        node.name = write(goal, spaced=True)
        output, node.output = node.output, None
        offered = {port.name for port in ports(self.graph, node)}
        node.inputs = {port: source for port, source in node.inputs.items() if port in offered}
        node.output = output if output in offered else None
        self.graph.wording = {}

    def _name_answer(self, node_id: NodeId, name: str) -> None:
        if name and not names.is_answer_name(name):
            raise StudioError("an answer's name is one word that starts with a capital letter")
        others = {each for n, each in names.answer_names(self.graph).items() if n != node_id}
        if name in others | names.typed_names(self.graph):
            raise StudioError(f"the name {name} is taken")
        self.graph.nodes[node_id].name = name
        self.graph.wording = {}

    def _quoted(self, node_id: NodeId) -> str:
        return f"“{title(self.graph, self.graph.nodes[node_id])}”"


def _is_pointless(source: Node, reader: Node) -> bool:
    """A count is one number and "the one" one thing, so neither is a set to count or narrow."""
    if source.kind is Kind.COUNT:
        filters = reader.kind is Kind.COMPARE and reader.output is not None
        return filters or reader.kind in (*_OF_SETS, Kind.EXISTS, Kind.AND, Kind.OR, Kind.NOT)
    return source.kind in (Kind.UNIQUE, Kind.CONSTANT) and reader.kind in _OF_SETS


def _constant(text: str) -> str:
    if re.fullmatch(r"[^\W\d_]+([ '-]+[^\W_]+)+", text):  # Words, such as traffic light.
        return write(text)
    if not is_ground(read_term(text)):
        raise StudioError(
            "write a name in lower case or a number; links take the place of variables"
        )
    return write(parsed(text), spaced=True)


def _same_links(one: Graph, other: Graph) -> bool:
    return one.nodes.keys() == other.nodes.keys() and set(one.links()) == set(other.links())
