"""The canvas widget: turns the mouse and keys into edits of the query."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QGraphicsView, QMenu, QWidget

from cmn_studio.errors import StudioError
from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.ui.canvas.board import Board
from cmn_studio.ui.canvas.items import NodeItem
from cmn_studio.ui.canvas.model.catalogue import Entry, catalogue
from cmn_studio.ui.canvas.model.document import Change, Document
from cmn_studio.ui.canvas.model.faces import Row
from cmn_studio.ui.canvas.model.graph import NodeId
from cmn_studio.ui.canvas.model.layout import Size
from cmn_studio.ui.canvas.popups import NodePalette, edit_field
from cmn_studio.ui.canvas.wire import Wire
from cmn_studio.ui.graphs.footer import Note
from cmn_studio.ui.graphs.view import GraphView

_EXTENT = 20_000
_BORDER = 24
_EMPTY = "Double-click or press Tab to add a node, or type a query."
_HELP = "Double-click or Tab adds a node. Drag from a port to link it."


class QueryCanvas(GraphView):
    """``query_edited`` only ever carries a whole query, or nothing once the canvas is emptied."""

    footer_floats = True
    query_edited = Signal(str)
    goal_selected = Signal(str)
    refused = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__("Query canvas", _EMPTY, parent)
        self.document = Document()
        self.board = Board(self.scene(), self.theme, self.document)
        self._wire: Wire | None = None
        self._pressed_at = QPoint()
        self._is_hand_placed = False
        self.setSceneRect(-_EXTENT, -_EXTENT, 2 * _EXTENT, 2 * _EXTENT)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragMode(QGraphicsView.DragMode.RubberBandDrag)

    def set_vocabulary(self, vocabulary: Sequence[Predicate]) -> None:
        self._follow(self.document.set_vocabulary(vocabulary))

    def set_query(self, text: str) -> None:
        """Show a query, without emitting. Text that does not parse is ignored."""
        self._follow(self.document.set_text(text))

    def select_goal(self, goal: str | None) -> None:
        """Light up the node of a goal, without emitting.

        What the user has picked to edit stays picked for as long as they work on the canvas.
        """
        nodes = self.document.nodes_of(goal) if goal else []
        picked = [node for node in self.board.selected_nodes() if node in nodes]
        self.board.light(next(iter(picked or nodes), None))
        if not picked and not self.hasFocus() and QApplication.activePopupWidget() is None:
            self.board.select(())
            if nodes:
                self._bring_into_view(nodes[0])

    def add_node(self) -> None:
        """Open the palette. The new node continues from the selected one, where it can."""
        selected = self.board.selected_nodes()
        if len(selected) == 1:
            self._open_palette(self.board.after(selected[0]), selected[0])
        else:
            self._open_palette(self.mapToScene(_BORDER, _BORDER), None)

    def arrange(self) -> None:
        """Lay the nodes out afresh."""
        room = self.viewport().size() - QSize(0, self.covered_height())
        self.board.arrange(Size(room.width() - 2 * _BORDER, room.height() - _BORDER / 2))
        self._is_hand_placed = False
        self.fit()
        self._show_status()

    def restyle(self) -> None:
        super().restyle()
        if not self.is_empty():
            self._follow(Change.FIELDS)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and not event.modifiers():
            # Qt would move the focus on Tab before keyPressEvent saw it. Shift+Tab still does.
            if (event.type(), event.key()) == (QEvent.Type.KeyPress, Qt.Key.Key_Tab):
                self.add_node()
                return True
            # While a link is dragged, Esc must not go to the window's own shortcut.
            if event.type() == QEvent.Type.ShortcutOverride and self._wire:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._delete_selection()
        elif event.key() == Qt.Key.Key_L and not event.modifiers():
            self.arrange()
        elif event.key() == Qt.Key.Key_Escape and self._wire:
            self._redraw()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not (self.is_empty() or self._is_hand_placed or self.is_steered or self._wire):
            self.arrange()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        port = self.board.port_at(self.scene_point(event))
        if port and event.button() == Qt.MouseButton.LeftButton and not self.wants_pan(event):
            self._wire = Wire(self.board, self.document, self.theme, *port)
            self.scene().addItem(self._wire.edge)
            self._wire.follow(self.scene_point(event))
        elif self._wire is None:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wire:
            self._show_status(self._wire.follow(self.scene_point(event)))
            return
        super().mouseMoveEvent(event)
        if self.scene().mouseGrabberItem():
            self._is_hand_placed |= self._has_dragged(event)
            self.board.reroute()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._wire:
            self._drop(self._wire, self.scene_point(event), self._has_dragged(event))
            return
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton and not self._has_dragged(event)
        if is_click and not self.wants_pan(event) and not event.modifiers():
            self._click(self.scene_point(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.scene_point(event)
        is_plain = event.button() == Qt.MouseButton.LeftButton and not self.wants_pan(event)
        if not is_plain or self.board.port_at(point):
            self.mousePressEvent(event)
        elif item := self.board.node_at(point):
            self._edit(item, item.field_at(point) or item.face.rows[0])
        else:
            self._open_palette(point, None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        point = self.mapToScene(event.pos())
        if (item := self.itemAt(event.pos())) and not item.isSelected():
            self.scene().clearSelection()
            item.setSelected(True)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Add node…\tTab", partial(self._open_palette, point, None))
        delete = menu.addAction("Delete\tDel", self._delete_selection)
        delete.setEnabled(bool(self.scene().selectedItems()))
        menu.addAction("Lay out\tL", self.arrange)
        menu.addAction("Fit\tF", self.fit)
        menu.popup(event.globalPos())

    def _click(self, point: QPointF) -> None:
        if item := self.board.node_at(point):
            self._edit(item, item.field_at(point))
            if goal := self.document.goal_of(item.node_id):
                self.goal_selected.emit(goal)

    def _edit(self, item: NodeItem, row: Row | None) -> None:
        if row and row.field and QApplication.activePopupWidget() is None:
            box = self.mapFromScene(item.field_box(row)).boundingRect()
            on_screen = QRect(self.viewport().mapToGlobal(box.topLeft()), box.size())
            store = partial(self._store, item.node_id, row.field.port)
            edit_field(self, row.field, on_screen, store)

    def _drop(self, wire: Wire, point: QPointF, has_dragged: bool) -> None:
        link, refusal = wire.link_at(point), wire.refusal_at(point)
        if refusal:
            self._refuse(refusal)
        elif has_dragged and link != wire.lifted:
            if wire.lifted:
                self.document.graph.unlink(wire.lifted)
            if link:
                self.document.graph.link(link)
            self._commit()
        else:
            self._redraw()
            if wire.port is None and wire.lifted is None:
                point = point if has_dragged else self.board.after(wire.node)
                self._open_palette(point, wire.node, must_follow=True)

    def _open_palette(
        self, point: QPointF, source: NodeId | None, *, must_follow: bool = False
    ) -> None:
        entries = catalogue(self.document.graph)
        if source is not None:
            fitting = [each for each in entries if self.document.can_follow(source, each.node)]
            entries = fitting + [each for each in entries if not (must_follow or each in fitting)]
        palette = NodePalette(self, self.theme, entries, partial(self._add, point, source))
        corner, area = self.mapFromScene(point), self.viewport().rect()
        corner = corner if area.contains(corner) else area.center()
        palette.open_at(self.viewport().mapToGlobal(corner))

    def _add(self, point: QPointF, source: NodeId | None, entry: Entry) -> None:
        is_appended = source in self.board.nodes and point == self.board.after(source)
        node_id = self.document.add(entry.node, after=source)
        self._is_hand_placed |= bool(self.board.nodes) and not is_appended
        self._commit(added=(node_id, point))

    def _delete_selection(self) -> None:
        if self.scene().selectedItems():
            for item in self.board.links:
                if item.isSelected():
                    self.document.graph.unlink(item.link)
            self.document.remove(self.board.selected_nodes())
            self._commit()

    def _store(self, node_id: NodeId, port: str | None, text: str) -> None:
        try:
            self.document.set_field(node_id, port, text)
        except StudioError as error:
            self._refuse(f"{error.message[0].upper()}{error.message[1:]}.")
        else:
            self._commit()

    def _commit(self, added: tuple[NodeId, QPointF] | None = None) -> None:
        has_changed = self.document.commit()
        self._redraw()
        if added:
            self.board.place(*added)
            self.board.select(added[:1])
            if not self._is_hand_placed:
                self.arrange()
            self._bring_into_view(added[0])
        if has_changed:
            self.query_edited.emit(self.document.text)

    def _bring_into_view(self, node_id: NodeId) -> None:
        box = self.board.nodes[node_id].box
        self.ensureVisible(box.adjusted(0, 0, 0, self.covered_height() / self.zoom), _BORDER, 8)
        self._show_status()

    def _follow(self, change: Change) -> None:
        if change is Change.STRUCTURE:
            self.board.select(())
            self.board.light(None)
            # An open editor would write to a node that is gone.
            if (popup := QApplication.activePopupWidget()) and popup.parent() is self:
                popup.close()
        if change is not Change.NOTHING:
            self._redraw()
            if change is Change.STRUCTURE or not (self._is_hand_placed or self.is_steered):
                self.arrange()

    def _refuse(self, reason: str) -> None:
        self._redraw()
        self.refused.emit(reason)

    def _redraw(self) -> None:
        self._wire = None
        self.board.rebuild()
        self._show_status()

    def _show_status(self, refusal: str | None = None) -> None:
        problem = refusal or self.document.problem()
        lowest = self.mapFromScene(self.content_rect().bottomLeft()).y()
        has_room = self.board.nodes and lowest < self.height() - self.theme.small.height
        self.set_notes([Note(problem or _HELP, warns=bool(problem))] if problem or has_room else [])

    def _has_dragged(self, event: QMouseEvent) -> bool:
        travel = event.position().toPoint() - self._pressed_at
        return travel.manhattanLength() >= QApplication.startDragDistance()
