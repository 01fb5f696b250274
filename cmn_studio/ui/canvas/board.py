"""Keeps a scene's items in step with a document's graph."""

from collections.abc import Collection

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsScene

from cmn_studio.ui.canvas.items import LinkItem, NodeItem
from cmn_studio.ui.canvas.model.document import Document
from cmn_studio.ui.canvas.model.faces import face
from cmn_studio.ui.canvas.model.graph import Kind, Link, NodeId
from cmn_studio.ui.canvas.model.layout import BAND_GAP, COLUMN_GAP, ROW_GAP, Size, arrange
from cmn_studio.ui.graphs.edge import curve, elbows
from cmn_studio.ui.graphs.theme import Theme, plain_tooltip

_LANE = 4.0
_LONGEST_TOOLTIP = 600


class Board:
    def __init__(self, scene: QGraphicsScene, theme: Theme, document: Document) -> None:
        self.nodes: dict[NodeId, NodeItem] = {}
        self.links: list[LinkItem] = []
        self._lit: NodeId | None = None
        self._scene = scene
        self._theme = theme
        self._document = document

    def rebuild(self) -> None:
        """Nodes that were there before keep their place and their selection."""
        places = {node_id: item.pos() for node_id, item in self.nodes.items()}
        selected = self.selected_nodes()
        self.nodes, self.links = {}, []
        self._lit = self._lit if self._lit in self._document.graph.nodes else None
        self._scene.clear()
        graph, unfinished = self._document.graph, self._document.unfinished
        links = list(graph.links())
        used, read = graph.upstream(*graph.answers()), {link.source for link in links}
        for node_id, node in graph.nodes.items():
            item = NodeItem(self._theme, node_id, face(graph, node_id), node.kind is Kind.ANSWER)
            item.linked = {*node.inputs, *([None] if node_id in read else [])}
            item.is_lit = node_id == self._lit
            item.is_idle = node_id not in used
            item.is_faulty = unfinished is not None and unfinished.node == node_id
            item.setToolTip(self._tooltip(item))
            item.setPos(places.get(node_id, QPointF()))
            self._scene.addItem(item)
            item.setSelected(node_id in selected)
            self.nodes[node_id] = item
        for link in links:
            self.links.append(LinkItem(self._theme, link, self._route(link)))
            self._scene.addItem(self.links[-1])

    def arrange(self, room: Size) -> None:
        graph = self._document.graph
        inputs = {
            node_id: [
                graph.nodes[node_id].inputs[row.port.name]
                for row in item.face.rows
                if row.port and row.port.name in item.linked
            ]
            for node_id, item in self.nodes.items()
        }
        sizes = {n: Size(item.rect.width(), item.rect.height()) for n, item in self.nodes.items()}
        for node_id, corner in arrange(inputs, sizes, room).items():
            self.nodes[node_id].setPos(*corner)
        self.reroute()

    def place(self, node_id: NodeId, near: QPointF) -> None:
        """Put a node at a point, or as little below it as keeps it clear of the others."""
        item = self.nodes[node_id]
        item.setPos(near)
        others = [each.box for each in self.nodes.values() if each is not item]
        for box in sorted(others, key=QRectF.top):
            if box.adjusted(-4, -4, 4, 4).intersects(item.box):
                item.setY(box.bottom() + ROW_GAP)
        self.reroute()

    def after(self, node_id: NodeId) -> QPointF:
        return self.nodes[node_id].box.topRight() + QPointF(COLUMN_GAP, 0)

    def reroute(self) -> None:
        for item in self.links:
            item.set_path(self._route(item.link))

    def node_at(self, point: QPointF) -> NodeItem | None:
        return next((i for i in reversed(self.nodes.values()) if i.box.contains(point)), None)

    def port_at(self, point: QPointF) -> tuple[NodeId, str | None] | None:
        found = ((n, port) for n, item in self.nodes.items() for port in item.ports_near(point))
        return next(found, None)

    def selected_nodes(self) -> list[NodeId]:
        return [node_id for node_id, item in self.nodes.items() if item.isSelected()]

    def select(self, node_ids: Collection[NodeId]) -> None:
        self._scene.clearSelection()
        for node_id in node_ids:
            self.nodes[node_id].setSelected(True)

    def light(self, node_id: NodeId | None) -> None:
        self._lit = node_id
        for each, item in self.nodes.items():
            item.is_lit = each == node_id
        self._scene.update()

    def _route(self, link: Link) -> QPainterPath:
        start = self.nodes[link.source].port_point(None)
        end = self.nodes[link.target].port_point(link.port)
        if end.x() > start.x() - COLUMN_GAP / 2:
            return curve(start, end)
        # Links that run back keep to lanes of their own, so that they do not merge.
        lane = _LANE * self._lane(link)
        right, left = start.x() + 9 + lane, end.x() - 9 - lane
        y = self._clear_height(left, right, start.y(), end.y()) - lane
        corners = [(right, start.y()), (right, y), (left, y), (left, end.y())]
        return elbows([start, *(QPointF(*corner) for corner in corners), end])

    def _lane(self, link: Link) -> int:
        def band(node_id: NodeId) -> bool:
            return abs(self.nodes[node_id].y() - self.nodes[link.target].y()) < 3 * BAND_GAP

        sources = dict.fromkeys(
            each.source
            for each in self._document.graph.links()
            if band(each.target)
            and self.nodes[each.target].x() < self.nodes[each.source].box.right()
        )
        return list(sources).index(link.source) % 3

    def _clear_height(self, left: float, right: float, start: float, end: float) -> float:
        """The middle of the widest gap between the nodes that a level line has to pass."""
        boxes = [item.box for item in self.nodes.values()]
        boxes = sorted((b for b in boxes if b.right() > left and b.left() < right), key=QRectF.top)
        gaps, floor = [], boxes[0].bottom() if boxes else start
        for box in boxes:
            if floor < box.top() and min(start, end) < box.top() < max(start, end):
                gaps.append((round(box.top() - floor), (floor + box.top()) / 2))
            floor = max(floor, box.bottom())
        return max(gaps)[1] if gaps else floor + BAND_GAP / 2

    def _tooltip(self, item: NodeItem) -> str:
        takes = dict.fromkeys(row.port.sort.value for row in item.face.rows if row.port)
        return plain_tooltip(
            (self._document.goal_of(item.node_id) or item.face.rows[0].text)[:_LONGEST_TOOLTIP],
            f"Takes {'; '.join(takes)}." if takes else "",
            f"Gives {item.face.output.value}." if item.face.output else "",
            "It leads to no answer yet, so it is not part of the query." if item.is_idle else "",
        )
