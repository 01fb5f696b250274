"""Shows an exception from the user's own code as Python would."""

from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit

from cmn_studio.errors import StudioError
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.style import theme
from cmn_studio.ui.widgets.controls import Label, button, column, icon_button, row

_MOST_LINES = 9


class TracebackCard(QFrame):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.setAccessibleName("Traceback")
        self.text = QPlainTextEdit()
        self.text.setReadOnly(True)
        self.text.setFont(theme.code_font())
        self.text.setAccessibleName("Text of the traceback")
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.text.toPlainText()))
        title = row(
            Label("An exception was raised", "title"),
            None,
            copy,
            icon_button("close", "Dismiss", self.hide),
        )
        self.setLayout(column(title, self.text, margins=(10, 5, 6, 8), gap=4))
        self.hide()
        studio.link.raised.connect(self._show)
        studio.workspace.opened.connect(self.hide)

    def _show(self, error: StudioError) -> None:
        self.text.setPlainText(error.traceback.rstrip())
        lines = min(self.text.blockCount(), _MOST_LINES) + 1
        self.text.setFixedHeight(lines * self.text.fontMetrics().lineSpacing())
        self.show()
        self.text.moveCursor(self.text.textCursor().MoveOperation.End)
