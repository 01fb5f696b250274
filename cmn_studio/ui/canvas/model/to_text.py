"""Writes the query that a graph stands for."""

import itertools
from typing import NamedTuple

from cmn_studio.logic import goals
from cmn_studio.logic.terms import Struct, Term, Var, compound, join, substitute, variables
from cmn_studio.ui.canvas.model import names
from cmn_studio.ui.canvas.model.graph import SAME_AS, Graph, Kind, NodeId, Wording
from cmn_studio.ui.canvas.model.ports import (
    Sort,
    is_oversized,
    mismatches,
    output_sort,
    parsed,
    ports,
)
from cmn_studio.ui.canvas.model.scope import OBJECT, Origin, Scope, UnfinishedError

_UNNAMED = "_?"
"""Stands in until the query is whole, so that variables are lettered in order of appearance."""


class Written(NamedTuple):
    """A query, and the node behind each of its goals, inner goals first."""

    query: Term
    goals: list[tuple[NodeId, Term]]


def write_graph(graph: Graph) -> Written:
    """Nodes that feed no answer are left out. Raises ``UnfinishedError``."""
    answers = [each for each in graph.answers() if graph.nodes[each].inputs]
    if not answers:
        raise UnfinishedError(None, "Link the last node to an answer")
    _check_links(graph, graph.upstream(*answers))
    return _Writer(graph).write(answers)


def _check_links(graph: Graph, used: set[NodeId]) -> None:
    for node_id in sorted(used):
        node = graph.nodes[node_id]
        if node.kind is Kind.TEXT and is_oversized(parsed(node.name)):
            raise UnfinishedError(None, "This query is too long for the canvas; edit its text")
        if node.kind in (Kind.AND, Kind.OR) and len(node.inputs) < 2:
            raise UnfinishedError(node_id, "needs two inputs")
        for port in ports(graph, node):
            if port.required and port.name not in node.inputs | node.literals:
                raise UnfinishedError(node_id, "needs an input")
    for mismatch in mismatches(graph):
        if mismatch.node in used:
            raise UnfinishedError(mismatch.node, f"cannot take {mismatch.given.value}")


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._top = self._scope()
        self._hidden = (Var(_UNNAMED, serial) for serial in itertools.count())
        self._answer_names = names.answer_names(graph)
        self._held: dict[NodeId, Term] = {}
        self._renamed: dict[Var, Term] = {}
        self._goals: list[tuple[NodeId, Term]] = []

    def write(self, answers: list[NodeId]) -> Written:
        for answer in answers:
            if answer in self._answer_names:
                self._member(answer, self._top)
            else:
                self._require(self._graph.operands(answer)[0], self._top)
        query = self._close(self._top)
        letters = names.hidden_variables(names.typed_names(self._graph))
        for variable in variables(query):
            if variable.name == _UNNAMED and variable not in self._renamed:
                self._renamed[variable] = next(letters)
        named = [(node, substitute(goal, self._renamed)) for node, goal in self._goals]
        return Written(substitute(query, self._renamed), named)

    def _require(self, node_id: NodeId, scope: Scope) -> None:
        """Add the goals under which a yes-or-no node says yes."""
        node, operands = self._graph.nodes[node_id], self._graph.operands(node_id)
        match node.kind:
            case Kind.EXISTS:
                self._member(operands[0], scope)
            case Kind.AND | Kind.ANSWER:
                for operand in operands:
                    self._require(operand, scope)
            case Kind.OR | Kind.NOT:
                self._connective(node_id, scope, None)
            case Kind.COMPARE if node.name == SAME_AS:
                self._same(node_id, scope)
            case _:
                self._goal(node_id, scope, {})

    def _member(self, node_id: NodeId, scope: Scope, target: Term | None = None) -> Term:
        """Add the goals that put a term, ``target`` if given, in a node's set, and return it."""
        node, operands = self._graph.nodes[node_id], self._graph.operands(node_id)
        if node.kind in (Kind.CONSTANT, Kind.UNIQUE, Kind.EACH, Kind.ANSWER):
            return self._equate(node_id, scope, target, self._hold(node_id))
        if node.kind is Kind.AND:
            target = self._member(operands[0], scope, target)
            for operand in operands[1:]:
                self._member(operand, scope, target)
            return target
        if node.output in node.inputs:
            target = self._member(node.inputs[node.output], scope, target)
        elif target is None:
            target = self._fresh(node_id, scope)
        self._constrain(node_id, scope, target)
        return target

    def _constrain(self, node_id: NodeId, scope: Scope, member: Term) -> None:
        node = self._graph.nodes[node_id]
        if node.output is not None:
            self._goal(node_id, scope, {node.output: member})
        elif node.kind in (Kind.OR, Kind.NOT):
            self._connective(node_id, scope, member)
        elif node.kind is Kind.COUNT:
            self._emit(node_id, scope, Struct("count", (*self._gather(node_id), member)))
        elif node.kind is Kind.ALIKE:
            other = self._member(node.inputs["0"], scope)
            value = self._wording(node_id).inner or next(self._hidden)
            self._emit(node_id, scope, Struct(node.name, (other, value)))
            self._emit(node_id, scope, Struct(node.name, (member, value)))
            self._emit(node_id, scope, Struct("\\=", (member, other)))
        elif node.kind is Kind.OBJECTS and self._wording(node_id).rank is not None:
            self._emit(node_id, scope, Struct(OBJECT, (member,)))

    def _hold(self, node_id: NodeId) -> Term:
        """The one term that a node stands for wherever it is read. Its goals go to the top."""
        node = self._graph.nodes[node_id]
        if node.kind is Kind.CONSTANT:
            return parsed(node.name)
        if node_id in self._held:
            return self._held[node_id]
        held: Term
        if node.kind is Kind.UNIQUE:
            held, inner = self._gather(node_id)
            self._top.own[held] = Origin(node_id, is_region=False)
            self._emit(node_id, self._top, Struct("unique", (held, inner)))
        else:
            held = self._member(node.inputs["0"], self._top)
        if node.kind is Kind.ANSWER:
            name = Var(self._answer_names[node_id])
            if type(held) is Var and held not in self._renamed:
                self._renamed[held] = name
            else:
                self._equate(node_id, self._top, name, held)
        self._held[node_id] = held
        return held

    def _gather(self, node_id: NodeId) -> tuple[Var, Term]:
        """The variable and the goal that a count or a ``unique`` ranges over."""
        source, inner = self._graph.operands(node_id)[0], self._scope()
        variable = self._fresh(source, inner)
        self._member(source, inner, variable)
        return variable, self._close(inner)

    def _connective(self, node_id: NodeId, scope: Scope, member: Term | None) -> None:
        node, parts = self._graph.nodes[node_id], []
        for operand in self._graph.operands(node_id):
            inner = self._scope()
            if member is None:
                self._require(operand, inner)
            else:
                self._member(operand, inner, member)
            parts.append(self._close(inner))
        negation = node.name or goals.NOT[0]
        goal = join(parts, ";") if node.kind is Kind.OR else Struct(negation, (parts[0],))
        self._emit(node_id, scope, goal)

    def _same(self, node_id: NodeId, scope: Scope) -> None:
        node = self._graph.nodes[node_id]
        shared: Term | None = None
        for port in sorted("01", key=lambda port: port in node.inputs):
            if port in node.inputs:
                shared = self._member(node.inputs[port], scope, shared)
            else:
                shared = self._equate(node_id, scope, shared, parsed(node.literals[port]))

    def _goal(self, node_id: NodeId, scope: Scope, given: dict[str, Term]) -> None:
        node = self._graph.nodes[node_id]
        for port in ports(self._graph, node):
            if port.name in node.inputs and port.name not in given:
                given[port.name] = self._member(node.inputs[port.name], scope)
        if node.kind is Kind.TEXT:
            goal = substitute(parsed(node.name), {Var(name): each for name, each in given.items()})
        else:
            places = map(str, range(node.arity))
            args = [
                given[each] if each in given else parsed(node.literals[each]) for each in places
            ]
            goal = compound(node.name, args)
        self._emit(node_id, scope, goal)

    def _equate(self, node_id: NodeId, scope: Scope, target: Term | None, term: Term) -> Term:
        if target is None or target == term:
            return term
        self._emit(node_id, scope, Struct("=", (target, term)))
        return target

    def _fresh(self, node_id: NodeId, scope: Scope) -> Var:
        variable = self._wording(node_id).variable or next(self._hidden)
        sort = output_sort(self._graph, self._graph.nodes[node_id])
        scope.own[variable] = Origin(node_id, sort is Sort.OBJECTS)
        return variable

    def _emit(self, node_id: NodeId, scope: Scope, goal: Term) -> None:
        scope.add(goal, self._wording(node_id).rank)
        self._goals.append((node_id, goal))

    def _close(self, scope: Scope) -> Term:
        conjunction = scope.conjunction()
        self._goals.extend(scope.guards)
        return conjunction

    def _scope(self) -> Scope:
        return Scope(self._graph.vocabulary)

    def _wording(self, node_id: NodeId) -> Wording:
        return self._graph.wording.get(node_id, Wording())
