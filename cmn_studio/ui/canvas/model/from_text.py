"""Finds the graph of a query."""

from collections.abc import Sequence

from cmn_studio.logic import goals
from cmn_studio.logic.terms import Term, Var, arguments, join, operands
from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.syntax.writer import write
from cmn_studio.ui.canvas.model.chains import Chains, EntangledError, numbered
from cmn_studio.ui.canvas.model.conjuncts import (
    Conjunct,
    UnreadableError,
    clusters,
    region_variables,
    split,
)
from cmn_studio.ui.canvas.model.graph import Graph, Kind, Node, NodeId
from cmn_studio.ui.canvas.model.names import suggested_name
from cmn_studio.ui.canvas.model.scope import UnfinishedError
from cmn_studio.ui.canvas.model.to_text import Written, write_graph


def text_graph(text: str, vocabulary: Sequence[Predicate]) -> Graph:
    graph = Graph(vocabulary)
    graph.add(Node(Kind.ANSWER, inputs={"0": graph.add(Node(Kind.TEXT, text))}))
    return graph


def read_graph(query: Term, vocabulary: Sequence[Predicate]) -> tuple[Graph, Written]:
    """A graph that writes the very same query: a dataflow where one exists, else plain text."""
    conjuncts = operands(query, ",")
    try:
        graph = _dataflow(query, vocabulary)
        written = write_graph(graph)
        if write(written.query) == write(join(conjuncts, ",")):
            return graph, written
    except (UnreadableError, UnfinishedError):
        pass
    return _verbatim(conjuncts, vocabulary)


def _verbatim(conjuncts: list[Term], vocabulary: Sequence[Predicate]) -> tuple[Graph, Written]:
    graph = Graph(vocabulary)
    parts = [graph.add(Node(Kind.TEXT, write(goal, spaced=True))) for goal in conjuncts]
    whole = parts[0] if len(parts) == 1 else graph.add(Node(Kind.AND, inputs=numbered(parts)))
    graph.add(Node(Kind.ANSWER, inputs={"0": whole}))
    return graph, Written(join(conjuncts, ","), list(zip(parts, conjuncts, strict=True)))


def _dataflow(query: Term, vocabulary: Sequence[Predicate]) -> Graph:
    defined = Graph(vocabulary).vocabulary
    answers = goals.answer_variables(query, defined)
    conjuncts = split(query, set(), set(answers), defined)
    entangled: set[Var] = set()
    while True:
        try:
            return _Reader(query, Graph(vocabulary), answers).read(conjuncts, entangled)
        except EntangledError as error:
            if error.variable in entangled:
                raise
            entangled.add(error.variable)


class _Reader:
    """Gives each held variable a chain, in order of appearance; other goals are conditions."""

    def __init__(self, query: Term, graph: Graph, answers: list[Var]) -> None:
        self._graph = graph
        self._answers = answers
        self._regions = region_variables(query, graph.vocabulary)
        self._held: dict[Var, NodeId] = {}
        self._conditions: list[Conjunct] = []

    def read(self, conjuncts: list[Conjunct], entangled: set[Var]) -> Graph:
        uniques = {
            variable: conjunct
            for conjunct in conjuncts
            if conjunct.connective == goals.UNIQUE
            and type(variable := arguments(conjunct.goal)[0]) is Var
        }
        wanted = {*self._answers, *uniques, *entangled}
        order = list(dict.fromkeys(v for each in conjuncts for v in each.shared if v in wanted))
        order.sort(key=lambda variable: _bound_at(variable, conjuncts))
        others = [each for each in conjuncts if each not in uniques.values()]
        pools = self._pools(others, order, set(uniques))
        for variable in order:
            if variable in uniques:
                self._hold(variable, self._chains([]).held_by(uniques[variable], variable), True)
            else:
                self._hold(variable, self._chains(pools[variable]).members(variable), False)
        self._close()
        return self._graph

    def _pools(
        self, conjuncts: list[Conjunct], order: list[Var], closed: set[Var]
    ) -> dict[Var, list[Conjunct]]:
        """Goals join the chain of the last held variable that they touch."""
        pools: dict[Var, list[Conjunct]] = {variable: [] for variable in order}
        for cluster in clusters(conjuncts, pools):
            last = next((v for v in order[::-1] if any(v in c.shared for c in cluster)), None)
            if last is None or last in closed:
                self._conditions += cluster
            elif pools[last] or _starts_by_binding(cluster, last):
                pools[last] = sorted(pools[last] + cluster, key=lambda each: each.rank)
            else:
                self._conditions += cluster
        return pools

    def _hold(self, variable: Var, source: NodeId, is_held: bool) -> None:
        if variable in self._answers:
            answer = Node(Kind.ANSWER, inputs={"0": source})
            # A name that the canvas would have chosen goes on following what is asked for.
            if variable.name != suggested_name(self._graph, answer) or len(self._answers) > 1:
                answer.name = variable.name
            source = self._graph.add(answer)
        elif not is_held:
            source = self._graph.add(Node(Kind.EACH, inputs={"0": source}))
        self._held[variable] = source

    def _close(self) -> None:
        """Lead the conditions, and held variables that nothing reads, to one more answer."""
        graph = self._graph
        parts = [self._chains(self._conditions).truth()] if self._conditions else []
        for node_id in reversed(self._held.values()):
            if node_id in graph.upstream(*graph.answers(), *parts):
                continue
            if graph.nodes[node_id].kind is Kind.EACH:
                graph.nodes[node_id].kind = Kind.EXISTS
                parts.append(node_id)
            else:
                parts.append(graph.add(Node(Kind.EXISTS, inputs={"0": node_id})))
        if len(parts) > 1:
            parts = [graph.add(Node(Kind.AND, inputs=numbered(parts)))]
        if parts:
            graph.add(Node(Kind.ANSWER, inputs=numbered(parts)))
        # A reading that was given up for text leaves its first nodes behind.
        for node_id in graph.nodes.keys() - graph.upstream(*graph.answers()):
            del graph.nodes[node_id]
            graph.wording.pop(node_id, None)

    def _chains(self, pool: list[Conjunct]) -> Chains:
        return Chains(self._graph, self._regions, self._held, pool)


def _starts_by_binding(cluster: list[Conjunct], variable: Var) -> bool:
    return next(variable in each.bound for each in cluster if variable in each.shared)


def _bound_at(variable: Var, conjuncts: list[Conjunct]) -> int:
    return next((each.rank for each in conjuncts if variable in each.bound), len(conjuncts))
