"""Draws the neighbourhood of a concept."""

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainterPath, QResizeEvent

from cmn_studio.studio.neighbourhood import IS_A, Link, Neighbourhood
from cmn_studio.ui.graphs.concept_items import Group, Pill
from cmn_studio.ui.graphs.concept_layout import Side, arrange, sides
from cmn_studio.ui.graphs.edge import Edge, Stroke, curve
from cmn_studio.ui.graphs.footer import Note
from cmn_studio.ui.graphs.view import GraphView
from cmn_studio.words import counted

SIDE_WIDTH, ROW_WIDTH = 250.0, 680.0
_HIERARCHY, _OTHER = Stroke("accent", 1.4), Stroke()
_ROOM_TO_PAN = 600


class ConceptView(GraphView):
    concept_clicked = Signal(str)
    fold_clicked = Signal(object)
    menu_requested = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__("Concept graph", "")
        self.around: Neighbourhood | None = None
        self.pills: list[Pill] = []
        self.groups: list[Group] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_neighbourhood(self, around: Neighbourhood | None) -> None:
        """An edit leaves the zoom alone; another centre or depth is fitted."""
        before, self.around = self.around, around
        if around != before:
            moved = not (before and around) or _view_of(before) != _view_of(around)
            self.is_steered &= not moved
            self._build()

    def mark(self, link: Link | None) -> None:
        for pill in self.pills:
            pill.is_marked = link is not None and pill.link == link
        self.viewport().update()

    def fit(self) -> None:
        """What is too large to fit is shown from its centre."""
        super().fit()
        content, room = self.content_rect(), self.mapToScene(self.viewport().rect()).boundingRect()
        x = content.center().x() if content.width() <= room.width() + 2 else 0
        y = content.center().y() if content.height() <= room.height() + 2 else 0
        self.centerOn(x, y)

    def restyle(self) -> None:
        super().restyle()
        self._build()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self.is_steered:
            self.fit()

    def wants_pan(self, event: QMouseEvent) -> bool:
        is_left = event.button() == Qt.MouseButton.LeftButton
        return super().wants_pan(event) or (
            is_left and not self._pill_at(event.position().toPoint())
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pill = self._pill_at(event.position().toPoint())
        if self.wants_pan(event) or event.button() != Qt.MouseButton.LeftButton or not pill:
            super().mousePressEvent(event)
        elif pill.fold:
            self.fold_clicked.emit(pill.fold)
        else:
            self.concept_clicked.emit(pill.text)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (pill := self._pill_at(event.pos())) and pill.link:
            self.menu_requested.emit(pill.link, event.globalPos())

    def _pill_at(self, point: QPoint) -> Pill | None:
        place = self.mapToScene(point)
        return next((p for p in self.pills if p.sceneBoundingRect().contains(place)), None)

    def _build(self) -> None:
        self.pills, self.groups = [], []
        self.scene().clear()
        if self.around:
            self._lay_out(self.around)
        self.set_notes(self._notes(self.around) if self.around else ())
        room = _ROOM_TO_PAN
        self.setSceneRect(self.content_rect().adjusted(-room, -room, room, room))
        if not self.is_steered:
            self.fit()

    def _lay_out(self, around: Neighbourhood) -> None:
        centre, placing = Pill(self.theme, around.concept), sides(around)
        centre.setPos(-centre.boundingRect().center())
        self.scene().addItem(centre)
        self.pills = [centre]
        bands = [(side, b.distance) for side, b in zip(placing, around.branches, strict=True)]
        for branch, band in zip(around.branches, bands, strict=True):
            share = 0 if band[0] in ("left", "right") else ROW_WIDTH / bands.count(band)
            self.groups.append(Group(self.theme, branch, max(share, SIDE_WIDTH)))
        sized = [(*b, g.boundingRect().size()) for b, g in zip(bands, self.groups, strict=True)]
        corners = arrange(centre.sceneBoundingRect(), sized)
        first = {around.concept: centre}
        for index, group in enumerate(self.groups):
            group.setPos(corners[index])
            self.scene().addItem(group)
            self._join(first[group.branch.concept], group, placing[index])
            for pill in group.pills:
                pill.is_repeat = bool(pill.link) and first.setdefault(pill.text, pill) is not pill
            self.pills += group.pills

    def _join(self, owner: Pill, group: Group, side: Side) -> None:
        path = _path(owner.sceneBoundingRect(), group.sceneBoundingRect(), side)
        stroke = _HIERARCHY if group.branch.relation == IS_A else _OTHER
        self.scene().addItem(Edge(self.theme, path, stroke))

    def _notes(self, around: Neighbourhood) -> list[Note]:
        if not around.branches:
            return [Note("No fact links this concept yet. Add a link with +.")]
        notes = [Note("is a", _HIERARCHY), Note("other relations", _OTHER)]
        if around.omitted:
            notes.append(Note(f"{counted(around.omitted, 'farther group')} left out", warns=True))
        if any(pill.is_repeat for pill in self.pills):
            notes.append(Note("Dashed: also shown elsewhere."))
        return [*notes, Note("Click to recentre, right-click to edit, drag to pan.")]


def _view_of(around: Neighbourhood) -> tuple[str, int]:
    return around.concept, around.depth


def _path(owner: QRectF, group: QRectF, side: Side) -> QPainterPath:
    if side in ("left", "right"):
        start, end = (
            (owner.left(), group.right()) if side == "left" else (owner.right(), group.left())
        )
        return curve(QPointF(start, owner.center().y()), QPointF(end, group.center().y()))
    start, end = (owner.top(), group.bottom()) if side == "above" else (owner.bottom(), group.top())
    here, there, middle = owner.center().x(), group.center().x(), (start + end) / 2
    path = QPainterPath(QPointF(here, start))
    path.cubicTo(QPointF(here, middle), QPointF(there, middle), QPointF(there, end))
    return path
