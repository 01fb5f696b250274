"""The inference tree: why an answer holds, down to what the modules saw."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from cmn_studio.explain.views import Proof, Tree, TreeNode
from cmn_studio.studio.numbers import counted, probability_text
from cmn_studio.studio.outline import PAGE, Folding, Row, outline
from cmn_studio.ui.graphs.card import Card, Content
from cmn_studio.ui.graphs.card_view import CardView
from cmn_studio.ui.graphs.edge import Stroke, elbows
from cmn_studio.ui.graphs.footer import Note

DOUBTFUL = 0.8
"""A node that supports its parent less than this is set in bold."""
_INDENT = 16.0
_GAP = 4.0
_NARROWEST_CARD = 210.0
_MUST_NOT = "must not hold"


class TreeView(CardView):
    """An indented graph, which suits a narrow panel better than a spreading one."""

    node_selected = Signal(object)
    unfold_requested = Signal(str, int)

    def __init__(self, parent: QWidget | None = None) -> None:
        self._tree: Tree | None = None
        self._folding = Folding()
        super().__init__("Inference tree", "Run a query to see how its answer follows.", parent)

    def show_tree(self, tree: Tree | None, crops: Mapping[str, QPixmap]) -> None:
        """Folds, selection and scroll position stay for as long as the root does."""
        is_new = _root(tree) != _root(self._tree)
        self._tree, self.crops = tree, crops
        if is_new:
            self._folding = Folding()
            self.set_current(None)
        approximate = tree is not None and tree.method != "exact"
        self.set_notes([Note(f"Method: {tree.method}", warns=True)] if tree and approximate else [])
        self.redraw()
        if is_new:
            self.scroll_to_start()

    def populate(self, width: float) -> None:
        if self._tree is None:
            return
        placed: list[Card] = []
        for index, row in enumerate(outline(self._tree, self._folding)):
            corner = QPointF(row.depth * _INDENT, placed[-1].box.bottom() + _GAP if placed else 0)
            key = row.node if row.kind == "node" else f"{row.kind} {index}"
            content = _content(self._tree, row)
            card = self.add_card(key, content, corner, max(_NARROWEST_CARD, width - corner.x()))
            self._connect(card, row, self._tree.nodes[row.node])
            if row.parent is not None:
                self._join(placed[row.parent], card)
            placed.append(card)

    def _join(self, parent: Card, child: Card) -> None:
        x, y = parent.x() + _INDENT / 2, child.y() + min(11.5, child.rect.height() / 2)
        path = elbows([QPointF(x, parent.box.bottom()), QPointF(x, y), QPointF(child.x(), y)])
        self.add_edge(path, Stroke(width=1))

    def _connect(self, card: Card, row: Row, node: TreeNode) -> None:
        if row.unfolded is not None:
            card.on_fold = partial(self._fold, row)
        card.on_click = {
            "node": partial(self.node_selected.emit, node),
            "repeat": partial(self._go_to, row.node, node),
            "more proofs": partial(self._show_proofs, row, node),
            "more children": partial(self._show_children, row),
        }.get(row.kind)

    def _fold(self, row: Row) -> None:
        self._folding.unfolded[row.node] = not row.unfolded
        self.redraw()

    def _go_to(self, node_id: str, node: TreeNode) -> None:
        self.set_current(node_id)
        self.node_selected.emit(node)

    def _show_proofs(self, row: Row, node: TreeNode) -> None:
        wanted = self._folding.proofs[row.node] = min(node.proof_count, row.proof + PAGE)
        self.redraw()
        if wanted > len(node.proofs):
            self.unfold_requested.emit(row.node, wanted)

    def _show_children(self, row: Row) -> None:
        key = (row.node, row.proof)
        self._folding.children[key] = self._folding.children.get(key, PAGE) + PAGE
        self.redraw()


def _root(tree: Tree | None) -> tuple[str, str] | None:
    return (tree.root, tree.nodes[tree.root].term) if tree else None


def _content(tree: Tree, row: Row) -> Content:
    node = tree.nodes[row.node]
    if row.kind == "node":
        return _node_content(node, row)
    if row.kind == "repeat":
        title = f"↑ {_MUST_NOT + ': ' if row.against else ''}{node.term}"
        value, hint = _value(node), "Drawn above; click to go there."
        return Content(title, value, style="link", against=row.against, hint=hint)
    if row.kind == "proof":
        proof = node.proofs[row.proof]
        title = f"Proof {row.proof + 1} of {node.proof_count:,}"
        return Content(title, details=_proof_lines(proof), style="plain", position=proof.position)
    noun = "proof" if row.kind == "more proofs" else "condition"
    return Content(f"Show {counted(row.hidden, noun)}", style="link")


def _node_content(node: TreeNode, row: Row) -> Content:
    proof = node.proofs[0] if node.proofs else None
    support = 1 - node.probability if row.against else node.probability
    details = _details(node, row)
    unseen = [line for line in (_proof_lines(proof) if proof else ()) if line not in details]
    return Content(
        node.term,
        _value(node),
        details,
        bar=node.probability,
        regions=node.regions,
        has_crops=node.kind not in ("query", "count", "not"),
        style="box" if row.depth else "strong",
        warns=row.depth > 0 and support < DOUBTFUL,
        against=row.against,
        unfolded=row.unfolded,
        position=proof.position if proof else None,
        hint="\n".join([*unseen, _full_value(node)]),
    )


def _value(node: TreeNode) -> str:
    text = probability_text(node.probability)
    return (
        text if node.confidence is None else f"{text} · conf. {probability_text(node.confidence)}"
    )


def _full_value(node: TreeNode) -> str:
    if node.confidence is None:
        return f"Probability {node.probability:.6g}"
    return f"Strength {node.probability:.6g}, confidence {node.confidence:.6g}"


def _details(node: TreeNode, row: Row) -> tuple[str, ...]:
    """A folded node gets one line; the rest is in its tooltip."""
    origin = node.module or (node.kind if node.kind in ("fact", "label") else None)
    lines = (origin,) if origin else _proof_lines(node.proofs[0]) if node.proofs else ()
    if node.revised:
        origin, lines = None, ("revision of its proofs, of which the first:", *lines)
    if row.against and origin:
        return (f"✕ {_MUST_NOT} · {origin}",)
    lines = (f"✕ {_MUST_NOT}", *lines) if row.against else lines
    return lines[:1] if row.unfolded is False else lines


def _proof_lines(proof: Proof) -> tuple[str, ...]:
    bindings = ", ".join(f"{name} = {value}" for name, value in proof.bindings.items())
    return tuple(line for line in (proof.rule, bindings) if line)
