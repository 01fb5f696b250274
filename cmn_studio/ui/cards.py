"""The strips above the panels: the tour, and notices that must not be missed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from cmn_studio.ui import wording
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import Label, button, column, icon_button, row

NOTICE_LINES = 4
NOTICE_LINE_LENGTH = 400


class TourCard(QFrame):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._workspace = studio, studio.workspace
        self._index = 0
        self.setObjectName("card")
        self.setAccessibleName("Tour")
        self.title = Label(tone="title")
        self._place = Label(tone="muted")
        self._text = Label(wrap=True)
        self._text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back = button("Back", lambda: self._visit(self._index - 1))
        self.show_me = button("Show me", lambda: self._visit(self._index))
        self.next = button("Next", self._advance)
        self.dismiss = icon_button("close", "Dismiss the tour; Help brings it back", self._dismiss)
        words = column(row(self.title, self._place, None, gap=8), self._text, gap=1)
        layout = row(words, margins=(12, 5, 6, 6), gap=24)
        layout.addLayout(row(self.back, self.show_me, self.next, self.dismiss))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        self._workspace.opened.connect(self._offer)

    def start(self) -> None:
        self._workspace.remember("tour_dismissed", False)
        self._visit(0)

    def _offer(self) -> None:
        self.hide()
        if self._workspace.tour and not self._workspace.settings.get("tour_dismissed"):
            # The first time, the window shows what the first card speaks of.
            (self._show if "view" in self._workspace.settings else self._visit)(0)

    def _advance(self) -> None:
        if self._index + 1 < len(self._workspace.tour):
            self._visit(self._index + 1)
        else:
            self._dismiss()

    def _visit(self, index: int) -> None:
        self._show(index)
        stop = self._workspace.tour[index]
        self._studio.selection.forget_concept()  # So that the boxes follow the stop's query.
        self._studio.inspect(stop.image, stop.query, stop.panel)
        if stop.expected is not None:
            self._studio.blame.choose(stop.expected)

    def _show(self, index: int) -> None:
        self._index, stops = index, self._workspace.tour
        self.title.say(stops[index].title)
        self._text.say(stops[index].text)
        self._place.say(f"{index + 1} of {len(stops)}")
        self.back.setEnabled(index > 0)
        self.next.setText("Next" if index + 1 < len(stops) else "Done")
        self.show()

    def _dismiss(self) -> None:
        self._workspace.remember("tour_dismissed", True)
        self.hide()


class ModelNotice(QFrame):
    """Stands for as long as the model cannot be had, however many images wait for it."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._perception = studio.perception
        self.setObjectName("notice")
        self.setAccessibleName("Notice about the model")
        self.text = _notice_text()
        self.retry = button("Try Again", self._perception.retry)
        layout = row(self.text, self.retry, margins=(10, 5, 6, 5))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        self._perception.changed.connect(self._follow)

    def _follow(self) -> None:
        error = self._perception.error
        self.text.say(wording.sentence(wording.located(error)) if error else "")
        self.setVisible(error is not None)


def _notice_text() -> Label:
    text = Label(wrap=True)
    text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return text


class Notice(QFrame):
    """Stays until it is dismissed. A second notice joins the first instead of hiding it."""

    def __init__(self) -> None:
        super().__init__()
        self._messages: list[str] = []
        self.setObjectName("notice")
        self.setAccessibleName("Notice")
        self.text = _notice_text()
        self.dismiss = icon_button("close", "Dismiss", self.clear)
        layout = row(self.text, self.dismiss, margins=(10, 5, 6, 5))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(self, message: str) -> None:
        self._messages = [message, *(old for old in self._messages if old != message)]
        lines = [line[:NOTICE_LINE_LENGTH] for line in "\n".join(self._messages).splitlines()]
        hidden = len(lines) - NOTICE_LINES
        more = [f"…and {hidden} more; point here to read them"] if hidden > 0 else []
        self.text.say("\n".join(lines[:NOTICE_LINES] + more))
        self.text.setToolTip(wording.tooltip("\n".join(lines[:50])) if more else "")
        self.show()

    def clear(self) -> None:
        self._messages = []
        self.text.say("")
        self.hide()
