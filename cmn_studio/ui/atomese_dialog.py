"""The query as Atomese: to read, copy and save."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QWidget

from cmn_studio.errors import StudioError
from cmn_studio.files import write_atomically
from cmn_studio.syntax.atomese import write_query
from cmn_studio.ui.actions import Command
from cmn_studio.ui.dialogs import Dialog
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.code_edit import CodeEdit
from cmn_studio.ui.widgets.controls import Choice, Label, button

SCHEME, INDENTED = "Scheme form", "Indented form"
_SUFFIXES = {SCHEME: "scm", INDENTED: "atomese"}


class AtomeseExport:
    """The Query menu's commands. They use the form that was last chosen."""

    def __init__(self, window: QWidget, studio: Studio) -> None:
        self._window, self._studio = window, studio
        self.form = SCHEME

    def commands(self) -> list[Command]:
        def has_query() -> bool:
            return bool(self._studio.workspace.folder and self._studio.inspection.query.strip())

        return [
            Command(
                "show_atomese", "Show as Atomese…", self.show, ("Ctrl+Shift+A",), "", has_query
            ),
            Command("copy_atomese", "Copy as Atomese", self.copy, ("Ctrl+Shift+C",), "", has_query),
            Command("save_atomese", "Save as Atomese…", self.save, enabled=has_query),
        ]

    def text(self) -> str | None:
        """None, after saying why, if the query cannot be read."""
        try:
            return write_query(self._studio.inspection.query, indented=self.form == INDENTED)
        except StudioError as error:
            self._say(f"Cannot write the query as Atomese: {error.message}")
            return None

    def show(self) -> None:
        if self.text():
            AtomeseDialog(self._window, self).open()

    def copy(self) -> None:
        if text := self.text():
            QGuiApplication.clipboard().setText(text)
            self._say("Copied the query as Atomese")

    def save(self) -> None:
        if not (text := self.text()):
            return
        suffix = _SUFFIXES[self.form]
        dialog = QFileDialog(self._window, "Save as Atomese", str(Path.home() / f"query.{suffix}"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.fileSelected.connect(lambda name: self._write(Path(name), text))
        dialog.open()

    def _write(self, path: Path, text: str) -> None:
        try:
            write_atomically(path, f"{text}\n".encode(errors="replace"))
            self._say(f"Wrote {path}")
        except StudioError as error:
            self._say(error.message)

    def _say(self, message: str) -> None:
        self._studio.workspace.informed.emit(message)


class AtomeseDialog(Dialog):
    def __init__(self, parent: QWidget, export: AtomeseExport) -> None:
        super().__init__(parent, "Query as Atomese", "Copy")
        self._export = export
        self.setMinimumSize(760, 480)
        self.cancel.setText("Close")
        self.choice = Choice("Form of Atomese")
        self.choice.set_items(list(_SUFFIXES), export.form)
        self.text = CodeEdit("The query as Atomese")
        self.text.setReadOnly(True)
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.save = button("Save…", self._save)
        self.save.setAutoDefault(False)
        self.buttons.insertWidget(0, self.save)
        self.form.addRow(self.choice, Label("The query box takes it back as it is.", tone="muted"))
        self.form.addRow(self.text)
        self.choice.currentTextChanged.connect(self._show)
        self.accepted.connect(export.copy)
        self._show(export.form)

    def _show(self, form: str) -> None:
        self._export.form = form
        self.text.setPlainText(self._export.text() or "")

    def _save(self) -> None:
        self.reject()
        self._export.save()
