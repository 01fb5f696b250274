"""Labels, buttons and layouts with the window's conventions built in."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from cmn_studio.ui import wording
from cmn_studio.ui.style import theme
from cmn_studio.ui.style.icons import icon, set_icon

Margins = tuple[int, int, int, int]
STRETCH = None


class Label(QLabel):
    """Plain text, whatever it looks like. ``tone`` is one of those in the style sheet."""

    def __init__(self, text: str = "", tone: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("tone", tone)
        self.setText(text)

    def say(self, text: str, tone: str | None = None) -> None:
        self.setText(text)
        if tone is not None and tone != self.property("tone"):
            restyle(self, "tone", tone)


class ElidedLabel(Label):
    """One line that gives way when space is short, with the whole text in its tooltip."""

    def __init__(self, text: str = "", tone: str = "") -> None:
        super().__init__(text, tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def say(self, text: str, tone: str | None = None) -> None:
        super().say(text, tone)
        self.setToolTip(wording.tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Choice(QComboBox):
    """A combo box that draws its own arrow, which a style sheet could take only from a file."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setMaxVisibleItems(20)
        # Letters and digits are the window's keys, and a focused combo box would search with them.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    def set_items(self, items: list[str], current: str | None) -> None:
        """Leaves an open list alone if its items are the same."""
        if items != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(items)
        self.setEnabled(bool(items))
        self.setCurrentIndex(items.index(current) if current in items else -1)

    def make_flexible(self, characters: int) -> None:
        """For users' text, which must not decide how wide a panel is."""
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        place = QRect(self.width() - 19, (self.height() - 16) // 2, 16, 16)
        with QPainter(self) as painter:
            icon("chevron-down", theme.current().muted).paint(painter, place)


class CheckBox(QCheckBox):
    """Draws its own tick, as ``Choice`` draws its arrow."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.isChecked():
            place = QRect(1, (self.height() - 12) // 2, 12, 12)
            with QPainter(self) as painter:
                icon("check-bold", theme.current().on_accent).paint(painter, place)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet selects on."""
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(icon_name: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    set_icon(widget, icon_name)
    widget.setIconSize(QSize(16, 16))
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.clicked.connect(lambda: on_click())
    return widget


def action_button(action: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setIconSize(QSize(16, 16))
    widget.setAccessibleName(action.iconText())
    return widget


def action_push_button(action: QAction, text: str, *, primary: bool = False) -> QPushButton:
    widget = button(text, action.trigger, primary=primary)
    widget.setToolTip(action.toolTip())
    widget.setEnabled(action.isEnabled())
    action.enabledChanged.connect(widget.setEnabled)
    return widget


def row(
    *parts: QWidget | QBoxLayout | None, margins: Margins = (0, 0, 0, 0), gap: int = 6
) -> QHBoxLayout:
    """``STRETCH`` and elided labels take the spare room."""
    layout = QHBoxLayout()
    _fill(layout, parts, margins, gap)
    for part in parts:
        if isinstance(part, ElidedLabel):
            layout.setStretchFactor(part, 1)
    return layout


def column(
    *parts: QWidget | QBoxLayout | None, margins: Margins = (0, 0, 0, 0), gap: int = 0
) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, margins, gap)
    return layout


def _fill(
    layout: QBoxLayout, parts: tuple[QWidget | QBoxLayout | None, ...], margins: Margins, gap: int
) -> None:
    layout.setContentsMargins(*margins)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
