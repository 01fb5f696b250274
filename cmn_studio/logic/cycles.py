"""Negative cycles: how they are worded, and which of them show without grounding.

A cycle among predicates is no fault as long as no goal meets itself. So from a ground goal this
follows only the calls that are sure to be made: those that nothing but facts stands before.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import (
    Term,
    arguments,
    indicator,
    is_ground,
    join,
    looseness,
    map_variables,
    numbered,
    operands,
    renamed,
)
from cmn_studio.logic.unify import resolve, unify
from cmn_studio.syntax.writer import write, write_clause

if TYPE_CHECKING:
    import networkx as nx

_MAX_STEPS = 5_000
"""The editor checks as one types, so the search is cut short; grounding finds what it misses."""
_MAX_LOOSE = 100
_SCOPED = (goals.NOT, goals.COUNT, goals.UNIQUE, goals.FORALL, *goals.GATHERERS)


class _Need(NamedTuple):
    goal: Term
    negative: bool


def cycle_error(cycle: Iterable[Clause]) -> StudioError:
    """The first clause negates, counts or lists a goal that the others lead back to it."""
    rules = [rule for rule in dict.fromkeys(cycle) if rule.is_written]
    listed = "".join(f"\n  {rule.position}: {write_clause(rule)}" for rule in rules)
    return StudioError(
        f"negative cycle: {write(rules[0].heads[0], spaced=True)} depends on its own negation, "
        f"count or findall, through these rules:{listed}",
        rules[0].position,
    )


def evident_cycles(program: Program) -> Iterator[StudioError]:
    """Negative cycles for which some query without variables is sure to be refused."""
    import networkx as nx  # Slow to load, and not needed to answer a query.

    needs: nx.DiGraph[Term] = nx.DiGraph()
    _Search(program, needs).run()
    reported: set[Clause] = set()
    for component in nx.strongly_connected_components(needs):
        for goal, needed, edge in needs.subgraph(component).edges(data=True):
            if edge["negative"] and edge["clause"] not in reported:
                path = pairwise(nx.shortest_path(needs, needed, goal))
                cycle = [edge["clause"], *(needs.edges[pair]["clause"] for pair in path)]
                reported.update(cycle)
                yield cycle_error(cycle)


def _suspects(program: Program) -> list[Clause]:
    """The rules of predicates that need one another, and at least once negatively."""
    import networkx as nx

    needs: nx.DiGraph[tuple[str, int]] = nx.DiGraph()
    negative = []
    for key, rules in program.rules.items():
        for rule in rules:
            for need in _written_needs(_body(rule), program, negative=False):
                needs.add_edge(key, indicator(need.goal))
                negative += [(key, indicator(need.goal))] * need.negative
    groups = {key: group for group in nx.strongly_connected_components(needs) for key in group}
    keys = {member for key, needed in negative if needed in groups[key] for member in groups[key]}
    return [rule for key, rules in program.rules.items() if key in keys for rule in rules]


def _body(clause: Clause) -> Term:
    return "true" if clause.body is None else clause.body


def _inner_goals(goal: Term, program: Program) -> tuple[list[Term], bool]:
    """The goals directly inside one, and whether it needs all of their answers."""
    defined = program.predicates
    if (kind := goals.meta_call(goal, defined)) is None:
        return goals.subgoals(goal, defined), goals.connective(goal, defined) in _SCOPED
    inner = goals.called_goal(goal)
    return [] if inner is None else [inner], kind in _SCOPED


def _written_needs(goal: Term, program: Program, *, negative: bool) -> Iterator[_Need]:
    parts, scoped = _inner_goals(goal, program)
    if not parts:
        yield _Need(goal, negative)
    for part in parts:
        yield from _written_needs(part, program, negative=negative or scoped)


class _Search:
    def __init__(self, program: Program, needs: nx.DiGraph[Term]) -> None:
        self._program, self._needs = program, needs
        self._rules = dict.fromkeys(_suspects(program))
        self._steps = _MAX_STEPS

    def run(self) -> None:
        heads = [head for rule in self._rules for head in rule.heads]
        # A rule that leads back to itself for a constant that it never mentions does so for any.
        queue = [map_variables(head, lambda variable: f"${variable.name}") for head in heads]
        queue += [
            need.goal for head in heads for _, need in self._calls(head) if is_ground(need.goal)
        ]
        queue = list(dict.fromkeys(queue))
        seen = set(queue)
        for goal in queue:
            for clause, need in self._calls(goal):
                (needed,) = numbered([need.goal])
                if need.negative or not self._needs.has_edge(goal, needed):
                    self._needs.add_edge(goal, needed, clause=clause, negative=need.negative)
                if needed not in seen and looseness([needed]) < _MAX_LOOSE:
                    seen.add(needed)
                    queue.append(needed)

    def _calls(self, goal: Term) -> Iterator[tuple[Clause, _Need]]:
        for clause, body in self._resolvents(goal, None):
            if clause in self._rules:
                yield from ((clause, need) for need in self._sure_needs(body, negative=False))

    def _sure_needs(self, goal: Term, *, negative: bool) -> Iterator[_Need]:
        pending = [operands(goal, ",")]
        while pending:
            first, *rest = pending.pop()
            parts, scoped = _inner_goals(first, self._program)
            for part in parts:
                yield from self._sure_needs(part, negative=negative or scoped)
            if not parts:
                yield _Need(first, negative)
            if rest and not parts and indicator(first) not in self._program.denied:
                solved = self._resolvents(first, join(rest, ","))
                pending += [
                    operands(after, ",")
                    for clause, after in solved
                    if clause.body is None and not clause.neural
                ]

    def _resolvents(self, goal: Term, then: Term | None) -> Iterator[tuple[Clause, Term]]:
        """Each clause that matches a goal, and ``then``, or else its body, after matching."""
        for clause, number in self._program.index.candidates(indicator(goal), arguments(goal)):
            self._steps -= 1
            if self._steps < 0:
                return
            head, body = renamed((clause.heads[number], _body(clause)))
            if (bound := unify((goal,), (head,))) is not None:
                yield clause, resolve(body if then is None else then, bound)
