"""The frames around panels: headers, footers, tabs, splitters and the empty state."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGraphicsOpacityEffect,
    QSizePolicy,
    QSplitter,
    QStackedLayout,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from cmn_studio.ui.widgets.controls import Label, column, row

BAR_HEIGHT = 32
STALE_OPACITY = 0.4


def frame(kind: str, layout: QBoxLayout) -> QFrame:
    """``kind`` is its name in the style sheet."""
    widget = QFrame()
    widget.setObjectName(kind)
    widget.setLayout(layout)
    return widget


def header(*parts: QWidget | str | None) -> QFrame:
    """A string is the panel's title."""
    widgets = [Label(part, "title") if isinstance(part, str) else part for part in parts]
    bar = frame("header", row(*widgets, margins=(10, 0, 6, 0)))
    bar.setFixedHeight(BAR_HEIGHT)
    return bar


def footer(*parts: QWidget | None) -> QFrame:
    bar = frame("footer", row(*parts, margins=(10, 4, 6, 4)))
    bar.setMinimumHeight(BAR_HEIGHT)
    bar.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
    return bar


def splitter(name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Each part comes with its share of the room. ``name`` is the key of the saved sizes."""
    widget = QSplitter(orientation)
    widget.setObjectName(name)
    widget.setHandleWidth(1)
    widget.setChildrenCollapsible(False)
    for part, _ in parts:
        widget.addWidget(part)
    # Sizes larger than any screen shrink in proportion, whatever the parts would like to have.
    widget.setSizes([share * 100 for _, share in parts])
    return widget


class Content(QFrame):
    """Shows a widget, or in its place a sentence that says what to do next."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__()
        self.setObjectName("body")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._hint = Label(tone="muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setMargin(16)
        self._hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._widget = widget
        self._fade = QGraphicsOpacityEffect(widget, opacity=STALE_OPACITY)
        self._fade.setEnabled(False)
        widget.setGraphicsEffect(self._fade)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(widget)
        self._stack.addWidget(self._hint)

    @property
    def hint(self) -> str:
        return self._hint.text()

    def set_stale(self, stale: bool) -> None:
        """Fades what is shown, because it no longer answers what is asked."""
        self._fade.setEnabled(stale)
        self._widget.setEnabled(not stale)

    def set_hint(self, hint: str) -> None:
        """An empty hint brings the widget back."""
        self._hint.setText(hint)
        self._stack.setCurrentIndex(1 if hint else 0)


class Page(QWidget):
    """A panel under a tab. Its ``tools`` stand beside the tabs while it is in front."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.title = title
        self.tools = QWidget()

    def set_tools(self, *parts: QWidget | None) -> None:
        self.tools.setLayout(row(*parts, gap=3))


class Tabs(QWidget):
    def __init__(self, *pages: Page) -> None:
        super().__init__()
        self.bar = QTabBar()
        self.bar.setDrawBase(False)
        self.bar.setExpanding(False)
        self.bar.setUsesScrollButtons(False)
        self.bar.setAccessibleName(", ".join(page.title for page in pages))
        self._pages = pages
        self._stack = QStackedWidget()
        for page in pages:
            self.bar.addTab(page.title)
            self._stack.addWidget(page)
        tools = [page.tools for page in pages]
        top = frame("header", row(self.bar, None, *tools, margins=(0, 0, 6, 0)))
        top.setFixedHeight(BAR_HEIGHT)
        self.setLayout(column(top, self._stack))
        self.bar.currentChanged.connect(self._show)
        self._show(0)

    def raise_page(self, page: QWidget) -> None:
        self.bar.setCurrentIndex(self._stack.indexOf(page))

    def _show(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        for page in self._pages:
            page.tools.hide()
        self._pages[index].tools.show()
