"""Walks outwards from a concept, and folds what would swamp a drawing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import networkx as nx

from cmn_studio.logic.arithmetic import evaluate
from cmn_studio.progress import checkpoint
from cmn_studio.studio.concept_index import ConceptIndex, Fact
from cmn_studio.studio.neighbourhood import IS_A, Branch, Link, Neighbourhood

SHOWN_KINDS, SHOWN_NEAR, SHOWN_FAR = 24, 6, 4
MOST_LISTED = 2000
FAR_BRANCHES = 10
"""For each step beyond the first."""

_Group = tuple[str, str, bool]
"""A concept, a relation, and whether the links leave the concept."""


class Walk:
    def __init__(self, indexes: Sequence[ConceptIndex]) -> None:
        self._indexes = indexes
        self._drawn: nx.MultiDiGraph[str] = nx.MultiDiGraph()

    def around(self, concept: str, depth: int) -> Neighbourhood:
        self._drawn.add_node(concept)
        branches: list[Branch] = []
        frontier: dict[str, bool | None] = {concept: None}
        omitted = 0
        for distance in range(1, depth + 1):
            groups = {group: ends for name in frontier for group, ends in self._groups(name)}
            order = sorted(groups, key=lambda group: _priority(group, frontier[group[0]]))
            taken = order if distance == 1 else order[:FAR_BRANCHES]
            omitted += len(order) - len(taken)
            reached: dict[str, bool | None] = {}
            for group in taken:
                branch = self._branch(group, groups[group], distance)
                is_straight = group[1] == IS_A and (distance == 1 or frontier[group[0]] == group[2])
                reached |= dict.fromkeys(self._draw(branch), group[2] if is_straight else None)
                branches += [branch] if branch.links else []
            frontier = reached
        return Neighbourhood(concept, depth, tuple(branches), omitted)

    def _groups(self, concept: str) -> Iterator[tuple[_Group, dict[str, list[Fact]]]]:
        """The links that are not drawn yet, each as its copies under the name of its far end."""
        checkpoint()
        groups: dict[_Group, dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
        for index in self._indexes:
            for fact in index.around.get(concept, ()):
                if not self._is_drawn(fact):
                    outgoing = fact.source == concept
                    far = fact.target if outgoing else fact.source
                    groups[concept, fact.relation, outgoing][far].append(fact)
        yield from groups.items()

    def _branch(self, group: _Group, ends: dict[str, list[Fact]], distance: int) -> Branch:
        fresh = [far for far, copies in ends.items() if not self._is_drawn(copies[0])]
        fresh.sort(key=lambda far: (-_probability(ends[far]), -self._degree(far), far))
        near = SHOWN_KINDS if group[1] == IS_A else SHOWN_NEAR
        shown, listed = (near, MOST_LISTED) if distance == 1 else (SHOWN_FAR, SHOWN_FAR)
        links = tuple(_link(ends[far]) for far in fresh[:listed])
        return Branch(*group, distance, links[:shown], max(len(fresh) - shown, 0), links[shown:])

    def _draw(self, branch: Branch) -> list[str]:
        """Returns the concepts that are new."""
        new = [far for far in map(branch.far_end, branch.links) if far not in self._drawn]
        for link in branch.links:
            self._drawn.add_edge(link.source, link.target, link.relation)
        return new

    def _is_drawn(self, fact: Fact) -> bool:
        return self._drawn.has_edge(fact.source, fact.target, fact.relation)

    def _degree(self, concept: str) -> int:
        return sum(len(index.around.get(concept, ())) for index in self._indexes)


def _priority(group: _Group, upwards: bool | None) -> tuple[object, ...]:
    """Straight up the hierarchy, straight down, sideways in it, and then the other relations."""
    _, relation, outgoing = group
    return relation != IS_A, upwards != outgoing, upwards is None, not outgoing, relation


def _probability(copies: Sequence[Fact]) -> float:
    weights = [float(evaluate(f.clause.weights[0])) if f.clause.weights else 1.0 for f in copies]
    return weights[0] if len(weights) == 1 else 1 - math.prod(1 - weight for weight in weights)


def _link(copies: Sequence[Fact]) -> Link:
    places = tuple(fact.clause.position for fact in copies if fact.clause.position)
    return Link(*copies[0][:3], _probability(copies), places)
