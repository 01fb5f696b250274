"""Decides which parts of an inference tree are shown, as rows from top to bottom."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cmn_studio.explain.views import Proof, Tree

CERTAIN = 0.99
OPEN_ROWS = 60
"""Nodes past this many rows start folded, so that a huge tree opens at once."""
OPEN_DEPTH = 8
SETTLED_DEPTH = 2
"""How deep a tree opens when nothing in it is in doubt."""
PAGE = 12
"""How many children, and how many further proofs, are added at a time."""


class Row(NamedTuple):
    """A ``repeat`` points to a node drawn above; a ``more`` row stands for ``hidden`` others."""

    kind: Literal["node", "repeat", "proof", "more proofs", "more children"]
    node: str
    depth: int
    parent: int | None
    against: bool = False
    unfolded: bool | None = None
    proof: int = 0
    hidden: int = 0


@dataclass
class Folding:
    """The user's choices, by node id."""

    unfolded: dict[str, bool] = field(default_factory=dict)
    proofs: dict[str, int] = field(default_factory=dict)
    children: dict[tuple[str, int], int] = field(default_factory=dict)


def outline(tree: Tree, folding: Folding) -> list[Row]:
    """Depth first, with each node in full only where it first appears."""
    rows: list[Row] = []
    drawn: set[str] = set()
    pending = [Row("node", tree.root, 0, None)]
    while pending:
        row, below = pending.pop(), []
        if row.kind == "proof":
            below = _children(tree, folding, row, len(rows))
        elif row.kind == "node" and row.node in drawn:
            row = row._replace(kind="repeat")
        elif row.kind == "node":
            drawn.add(row.node)
            if _has_detail(tree, row.node):
                by_default = len(rows) < OPEN_ROWS and _starts_unfolded(tree, row)
                row = row._replace(unfolded=folding.unfolded.get(row.node, by_default))
                below = _proofs(tree, folding, row, len(rows)) if row.unfolded else []
        rows.append(row)
        pending.extend(reversed(below))
    return rows


def _has_detail(tree: Tree, node_id: str) -> bool:
    node = tree.nodes[node_id]
    has_more = node.proof_count > min(1, len(node.proofs))
    return has_more or any(proof.children or proof.against for proof in node.proofs)


def _starts_unfolded(tree: Tree, row: Row) -> bool:
    """The way to whatever is in doubt is open; certain detail would only push it out of view."""
    node = tree.nodes[row.node]
    if row.depth == 0 or row.depth >= OPEN_DEPTH:
        return row.depth == 0
    if node.kind in ("module", "label"):
        # What a module presupposes is only worth the room when it accounts for much of the doubt.
        below = [child for proof in node.proofs[:1] for child, _ in _parts(tree, proof)]
        return any(tree.nodes[each].probability < min(0.9, node.probability**0.5) for each in below)
    if _support(tree, row.node, row.against) < CERTAIN:
        return True
    is_settled = tree.nodes[tree.root].probability >= CERTAIN
    return is_settled and not row.against and row.depth <= SETTLED_DEPTH


def _proofs(tree: Tree, folding: Folding, row: Row, index: int) -> list[Row]:
    node = tree.nodes[row.node]
    shown = min(len(node.proofs), folding.proofs.get(row.node, 1))
    if shown == 1:
        rows = _children(tree, folding, row, index)
    else:
        rows = [Row("proof", row.node, row.depth + 1, index, proof=n) for n in range(shown)]
    if node.proof_count > shown:
        hidden = node.proof_count - shown
        rows.append(Row("more proofs", row.node, row.depth + 1, index, proof=shown, hidden=hidden))
    return rows


def _children(tree: Tree, folding: Folding, row: Row, index: int) -> list[Row]:
    parts = _parts(tree, tree.nodes[row.node].proofs[row.proof])
    limit, depth = folding.children.get((row.node, row.proof), PAGE), row.depth + 1
    # When some must be left out, those that are most in doubt stay.
    by_doubt = sorted(parts, key=lambda part: _support(tree, *part))
    kept = set(by_doubt[:limit])
    if (row.node, row.proof) not in folding.children:
        kept -= _settled(tree, parts)
    rows = [
        Row("node", child, depth, index, against)
        for child, against in parts
        if (child, against) in kept
    ]
    if hidden := len(parts) - len(rows):
        rows.append(Row("more children", row.node, depth, index, proof=row.proof, hidden=hidden))
    return rows


def _parts(tree: Tree, proof: Proof) -> list[tuple[str, bool]]:
    parts = [(child, False) for child in proof.children] + [(each, True) for each in proof.against]
    return [part for part in dict.fromkeys(parts) if part[0] in tree.nodes]


def _settled(tree: Tree, parts: list[tuple[str, bool]]) -> set[tuple[str, bool]]:
    """The many things that a count or a ``unique`` rules out beyond doubt."""
    settled = {part for part in parts if part[1] and _support(tree, *part) >= CERTAIN}
    return settled if len(settled) > 2 else set()


def _support(tree: Tree, node_id: str, against: bool) -> float:
    probability = tree.nodes[node_id].probability
    return 1 - probability if against else probability
