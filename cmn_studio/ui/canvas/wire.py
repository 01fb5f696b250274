"""A link while it is being dragged."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath

from cmn_studio.ui.canvas.board import Board
from cmn_studio.ui.canvas.model.document import Document
from cmn_studio.ui.canvas.model.graph import Link, NodeId
from cmn_studio.ui.graphs.edge import Edge, Stroke, curve
from cmn_studio.ui.graphs.theme import Theme

_FREE = Stroke("accent", 1.6)
_REFUSED = Stroke("warning", 1.6, dashed=True)


class Wire:
    """Starts at a port, None being the output. Pulling at a linked input lifts that link off."""

    def __init__(
        self, board: Board, document: Document, theme: Theme, node: NodeId, port: str | None
    ) -> None:
        source = None if port is None else document.graph.nodes[node].inputs.get(port)
        self.lifted = None if source is None or port is None else Link(source, node, port)
        self.node, self.port = (node, port) if source is None else (source, None)
        self.edge = Edge(theme, QPainterPath(), _FREE)
        self.edge.setZValue(1)
        self._board = board
        self._document = document
        self._refusals = {link: document.refusal(link) for link in self._possible_links()}
        for link, refusal in self._refusals.items():
            if refusal is None:
                item = board.nodes[link.target if self.port is None else link.source]
                item.offered = {*item.offered, link.port if self.port is None else None}
        for each in board.links:
            each.setVisible(each.link != self.lifted)

    def follow(self, point: QPointF) -> str | None:
        """Draw the wire to a point, and say why it could not end there."""
        refusal = self.refusal_at(point)
        ends = [self._board.nodes[self.node].port_point(self.port), point]
        self.edge.stroke = _REFUSED if refusal else _FREE
        self.edge.set_path(curve(*(ends if self.port is None else ends[::-1])))
        return refusal

    def refusal_at(self, point: QPointF) -> str | None:
        if link := self.link_at(point):
            return self._refusals[link]
        if self._node_at(point) in (None, self.node):
            return None
        return "That node has no input." if self.port is None else "That node has no output."

    def link_at(self, point: QPointF) -> Link | None:
        """The link to the port at a point or, anywhere else on a node, to its best port."""
        node = self._node_at(point)
        if self.port is not None:
            return next((link for link in self._refusals if link.source == node), None)
        links = [link for link in self._refusals if link.target == node]
        aimed = [link for link in links if (node, link.port) == self._board.port_at(point)]
        return min(aimed or links, key=self._unfitness, default=None)

    def _unfitness(self, link: Link) -> tuple[bool, bool]:
        node = self._document.graph.nodes[link.target]
        is_taken = link.port in node.inputs and link != self.lifted
        return self._refusals[link] is not None, is_taken

    def _node_at(self, point: QPointF) -> NodeId | None:
        if port := self._board.port_at(point):
            return port[0]
        item = self._board.node_at(point)
        return item.node_id if item else None

    def _possible_links(self) -> list[Link]:
        others = {n: item.face for n, item in self._board.nodes.items() if n != self.node}
        if self.port is not None:
            return [Link(n, self.node, self.port) for n, face in others.items() if face.output]
        return [
            Link(self.node, node, row.port.name)
            for node, face in others.items()
            for row in face.rows
            if row.port
        ]
