"""The links around a concept, as plain data."""

from dataclasses import dataclass

import networkx as nx

from cmn_studio.errors import Position

IS_A = "is a"
MAX_DEPTH = 4


@dataclass(frozen=True)
class Link:
    """A fact with all its copies, which are independent: ``probability`` is that of any of them."""

    source: str
    relation: str
    target: str
    probability: float
    places: tuple[Position, ...]

    def __str__(self) -> str:
        return f"{self.source} —{self.relation}→ {self.target}"


@dataclass(frozen=True)
class Branch:
    """The links of one relation that leave ``concept``, or else those that reach it."""

    concept: str
    relation: str
    outgoing: bool
    distance: int
    """1 for the branches of the centre."""
    links: tuple[Link, ...]
    """Likeliest first, and then those whose far end has most links."""
    folded: int
    """How many more there are."""
    rest: tuple[Link, ...]
    """The first of the folded links, for the centre's branches alone."""

    def far_end(self, link: Link) -> str:
        return link.target if self.outgoing else link.source

    @property
    def title(self) -> str:
        if self.outgoing:
            return f"{self.concept} {self.relation} …"
        if self.relation == IS_A:
            return f"kinds of {self.concept}"
        return f"… {self.relation} {self.concept}"


@dataclass(frozen=True)
class Neighbourhood:
    """Names are plain: lower case, with spaces for underscores."""

    concept: str
    depth: int
    branches: tuple[Branch, ...]
    """Nearest first. Each link is in one branch."""
    omitted: int
    """Further branches within the depth, left out to keep the whole readable."""

    @property
    def links(self) -> list[Link]:
        return [link for branch in self.branches for link in branch.links]

    def graph(self) -> "nx.MultiDiGraph[str]":
        """The unfolded links, keyed by relation, each with its ``probability``."""
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        graph.add_node(self.concept)
        for link in self.links:
            graph.add_edge(link.source, link.target, link.relation, probability=link.probability)
        return graph
