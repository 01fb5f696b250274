"""Reads goals as chains of nodes: each variable becomes a set that its goals narrow down."""

from collections.abc import Collection, Mapping

from cmn_studio.logic import goals
from cmn_studio.logic.terms import Struct, Term, Var, arguments, indicator, is_ground
from cmn_studio.syntax.operators import INFIX
from cmn_studio.syntax.writer import write
from cmn_studio.ui.canvas.model.binding import TESTS
from cmn_studio.ui.canvas.model.conjuncts import Conjunct, UnreadableError, clusters, split
from cmn_studio.ui.canvas.model.graph import SAME_AS, Graph, Kind, Node, NodeId, Wording
from cmn_studio.ui.canvas.model.ports import Sort, call_sorts
from cmn_studio.ui.canvas.model.scope import OBJECT

_COMPARISONS = TESTS | {("=", 2)}


class EntangledError(UnreadableError):
    """A variable is used in more ways than one chain can carry, so a node has to hold it."""

    def __init__(self, variable: Var) -> None:
        super().__init__(variable)
        self.variable = variable


class Chains:
    """Turns a pool of goals into nodes. ``held`` gives the nodes of variables read elsewhere."""

    def __init__(
        self,
        graph: Graph,
        regions: Collection[Term],
        held: Mapping[Var, NodeId],
        pool: list[Conjunct],
    ) -> None:
        self._graph = graph
        self._regions = regions
        self._held = held
        self._pool = list(pool)
        self._seen: set[Var] = set()

    def members(self, variable: Var) -> NodeId:
        """The set of the variable's values. Every goal of the pool has to bear on it."""
        node = self._chain(variable)
        if self._pool:
            raise UnreadableError
        return node

    def truth(self) -> NodeId:
        """Whether all goals of the pool hold."""
        parts = [self._cluster_truth(cluster) for cluster in clusters(self._pool, self._held)]
        return parts[0] if len(parts) == 1 else self._joined(Kind.AND, parts)

    def held_by(self, conjunct: Conjunct, variable: Var) -> NodeId:
        """The node that holds the variable of a ``unique``."""
        try:
            inner = self._gathered(conjunct)
        except EntangledError:
            raise
        except UnreadableError:
            return self._joined(Kind.EACH, [self._text(conjunct, variable, None)])
        return self._joined(Kind.UNIQUE, [inner], Wording(conjunct.rank, variable))

    def _cluster_truth(self, cluster: list[Conjunct]) -> NodeId:
        last = cluster[-1]
        loose = list(dict.fromkeys(v for each in cluster for v in self._loose(each)))
        subjects = sorted(last.bound - self._held.keys())
        if last.connective == goals.OR and subjects and not loose:
            self._pool.remove(last)
            return self._joined(Kind.EXISTS, [self._node(last, subjects[0], None)])
        if not loose or (last.connective is None and not last.bound):
            self._pool.remove(last)
            return self._node(last, None, None)
        for variable in reversed(loose):
            sides = [each for each in cluster if variable in each.shared]
            if variable not in self._regions and [variable in s.bound for s in sides] == [True] * 2:
                self._take(variable)
                return self._same([self._node(side, variable, None) for side in sides])
        anchors = {arg for each in cluster for arg in arguments(each.goal)[1:]}
        subject = max(reversed(loose), key=lambda v: (v in self._regions, v not in anchors))
        return self._joined(Kind.EXISTS, [self._chain(subject, must_bind=True)])

    def _chain(self, variable: Var, *, must_bind: bool = False) -> NodeId:
        conjuncts = self._take(variable)
        if must_bind and conjuncts and variable not in conjuncts[0].bound:
            raise EntangledError(variable)
        node = None
        for conjunct in conjuncts:
            node = self._node(conjunct, variable, node)
        return self._source(variable) if node is None else node

    def _take(self, variable: Var) -> list[Conjunct]:
        if variable in self._seen:
            raise EntangledError(variable)
        self._seen.add(variable)
        taken = [each for each in self._pool if variable in each.shared]
        self._pool = [each for each in self._pool if variable not in each.shared]
        return taken

    def _node(self, conjunct: Conjunct, output: Var | None, previous: NodeId | None) -> NodeId:
        """One goal as the next step in the chain of ``output``, or as a truth value."""
        if conjunct.connective is None and conjunct.alike is None:
            return self._call(conjunct, output, previous)
        try:
            node = self._compound(conjunct, output)
        except EntangledError:
            raise
        except UnreadableError:
            return self._text(conjunct, output, previous)
        return self._both(previous, node, output)

    def _compound(self, conjunct: Conjunct, output: Var | None) -> NodeId:
        wording = Wording(conjunct.rank, output)
        if conjunct.alike and output == conjunct.alike[1]:
            name, _, other, value = conjunct.alike
            node = Node(Kind.ALIKE, name, 2, inputs={"0": self._input(other)})
            return self._add(node, wording._replace(inner=value))
        if conjunct.connective == goals.COUNT:
            return self._count(conjunct, output)
        if conjunct.connective not in (goals.OR, goals.NOT):
            raise UnreadableError
        self._require_held(conjunct, but=output)
        bodies = goals.subgoals(conjunct.goal, self._graph.vocabulary)
        parts = [self._nested(body, output, given=True) for body in bodies]
        if conjunct.connective == goals.OR:
            return self._joined(Kind.OR, parts, wording)
        return self._add(
            Node(Kind.NOT, indicator(conjunct.goal)[0], inputs={"0": parts[0]}), wording
        )

    def _count(self, conjunct: Conjunct, output: Var | None) -> NodeId:
        total = arguments(conjunct.goal)[2]
        if output not in (None, total) or type(total) is Struct:
            raise UnreadableError
        count = self._joined(Kind.COUNT, [self._gathered(conjunct)], Wording(conjunct.rank, output))
        if output is not None:
            return count
        if type(total) is Var:
            return self._same([self._input(total), count])
        return self._add(Node(Kind.COMPARE, SAME_AS, 2, None, {"1": write(total)}, {"0": count}))

    def _gathered(self, conjunct: Conjunct) -> NodeId:
        variable, body, *total = arguments(conjunct.goal)
        inside = goals.free_variables(body, self._graph.vocabulary)
        if type(variable) is not Var or any(each in inside for each in total):
            raise UnreadableError
        self._require_held(conjunct, but=total[0] if total else variable)
        return self._nested(body, variable, given=False)

    def _nested(self, body: Term, output: Var | None, *, given: bool) -> NodeId:
        held = {variable: node for variable, node in self._held.items() if variable != output}
        outer = set() if output is None else {output}
        pool = split(body, {*held, *(outer if given else ())}, outer, self._graph.vocabulary)
        inner = Chains(self._graph, self._regions, held, pool)
        try:
            return inner.truth() if output is None else inner.members(output)
        except EntangledError:
            # Holding a variable would lift it out of the connective, and so change the meaning.
            raise UnreadableError from None

    def _call(self, conjunct: Conjunct, output: Var | None, previous: NodeId | None) -> NodeId:
        key, args = indicator(conjunct.goal), arguments(conjunct.goal)
        if key == (OBJECT, 1) and args == (output,) and previous is None:
            return self._add(Node(Kind.OBJECTS), Wording(conjunct.rank, output))
        is_plain = sum(not is_ground(arg) for arg in args) == len(conjunct.shared) and all(
            type(arg) is Var or is_ground(arg) for arg in args
        )
        if not is_plain or (key[0] in INFIX and key not in _COMPARISONS):
            return self._text(conjunct, output, previous)
        node = Node(Kind.COMPARE if key in _COMPARISONS else Kind.CALL, *key)
        sorts = call_sorts(self._graph, node)
        for index, (arg, sort) in enumerate(zip(args, sorts, strict=True)):
            if arg == output:
                node.output = str(index)
            else:
                self._fill(node, str(index), arg, sort)
        if output is None or node.output is None:
            return self._add(node, Wording(conjunct.rank))
        regions = [arg for arg, sort in zip(args, sorts, strict=True) if sort is Sort.OBJECTS]
        if len(regions) > 1:
            return self._both(previous, self._add(node, Wording(conjunct.rank, output)), output)
        if previous is not None or regions == [output] or node.kind is Kind.COMPARE:
            node.inputs[node.output] = self._source(output) if previous is None else previous
        return self._add(node, Wording(conjunct.rank, output))

    def _both(self, previous: NodeId | None, node: NodeId, output: Var | None) -> NodeId:
        """Narrow a chain by a set that has a chain of its own."""
        if previous is None:
            return node
        if self._graph.nodes[previous].kind is not Kind.AND:
            previous = self._joined(Kind.AND, [previous], Wording(variable=output))
        inputs = self._graph.nodes[previous].inputs
        inputs[str(len(inputs))] = node
        return previous

    def _fill(self, node: Node, port: str, arg: Term, sort: Sort) -> None:
        if type(arg) is Var and (arg.name != "_" or sort is Sort.OBJECTS):
            node.inputs[port] = self._input(arg)
        elif sort is Sort.OBJECTS:
            node.inputs[port] = self._add(Node(Kind.CONSTANT, write(arg, spaced=True)))
        else:
            node.literals[port] = write(arg, spaced=True)

    def _text(self, conjunct: Conjunct, output: Var | None, previous: NodeId | None) -> NodeId:
        node = Node(Kind.TEXT, write(conjunct.goal, spaced=True), output=output and output.name)
        for variable in conjunct.shared:
            if variable != output and variable.name != "_":
                node.inputs[variable.name] = self._input(variable)
        if output is not None and previous is not None:
            node.inputs[output.name] = previous
        return self._add(node, Wording(conjunct.rank, output))

    def _input(self, variable: Var) -> NodeId:
        if variable in self._held:
            return self._held[variable]
        return self._chain(variable, must_bind=True)

    def _source(self, variable: Var) -> NodeId:
        kind = Kind.OBJECTS if variable in self._regions else Kind.ANYTHING
        return self._add(Node(kind), Wording(variable=variable))

    def _loose(self, conjunct: Conjunct) -> list[Var]:
        return [each for each in conjunct.shared if each not in self._held and each.name != "_"]

    def _require_held(self, conjunct: Conjunct, but: Term | None) -> None:
        for variable in self._loose(conjunct):
            if variable != but:
                raise EntangledError(variable)

    def _same(self, sides: list[NodeId]) -> NodeId:
        return self._add(Node(Kind.COMPARE, SAME_AS, 2, inputs=numbered(sides)))

    def _joined(self, kind: Kind, inputs: list[NodeId], wording: Wording | None = None) -> NodeId:
        return self._add(Node(kind, inputs=numbered(inputs)), wording)

    def _add(self, node: Node, wording: Wording | None = None) -> NodeId:
        node_id = self._graph.add(node)
        self._graph.wording[node_id] = wording or Wording()
        return node_id


def numbered(inputs: list[NodeId]) -> dict[str, NodeId]:
    return {str(index): source for index, source in enumerate(inputs)}
