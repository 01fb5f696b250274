"""The dialogs that export, and that report on an import."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from cmn_studio.project.records import ImportReport
from cmn_studio.studio.exporting import EXPORT_FORMATS, EXPORT_SUFFIXES
from cmn_studio.ui import wording
from cmn_studio.ui.dialogs import Dialog, ask_paths, typed_path
from cmn_studio.ui.state.workspace import Workspace
from cmn_studio.ui.widgets.controls import Choice, Label, icon_button, row

RESULTS = "csv"


class ExportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        query: str,
        reasoning: Mapping[str, str],
        kind: str = next(iter(EXPORT_FORMATS)),
    ) -> None:
        super().__init__(parent, "Export", "Export")
        self._workspace, self._query, self._reasoning = workspace, query.strip(), reasoning
        self.kind = Choice("Format")
        self.kind.set_items(list(EXPORT_FORMATS), kind)
        self.out = QLineEdit(str(Path.home() / f"{workspace.title}-export{EXPORT_SUFFIXES[kind]}"))
        self.out.setAccessibleName("Where to write")
        self.summary = Label(tone="muted", wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        browse = icon_button("folder-open-outline", "Choose where to put it", self._browse)
        self.form.addRow("Write to", row(self.out, browse))
        self.form.addRow("Format", self.kind)
        self.form.addRow("", self.summary)
        self.kind.currentTextChanged.connect(self._rename)
        self.out.textChanged.connect(self._describe)
        self.accepted.connect(self._export)
        self._describe()
        self.out.setFocus()

    def _rename(self, kind: str) -> None:
        text = self.out.text()
        suffix = Path(text).suffix
        stem = text.removesuffix(suffix) if suffix in EXPORT_SUFFIXES.values() else text
        self.out.setText(stem + EXPORT_SUFFIXES[kind])
        self._describe()

    def _browse(self) -> None:
        def place(parents: list[Path]) -> None:
            self.out.setText(str(parents[0] / typed_path(self.out.text()).name))

        ask_paths(self, "Put the Export In", place, folder=True)

    def _describe(self) -> None:
        kind, text = self.kind.currentText(), self.out.text().strip()
        lines = [f"{EXPORT_FORMATS[kind]}."]
        if kind == RESULTS:
            lines.append(" ".join(self._query.split())[:200] or "Type a query first.")
        if exists := bool(text) and _is_file(typed_path(text)):
            lines.append("That file exists, and will be replaced.")
        self.summary.say("\n".join(lines), "warning" if exists else "muted")
        self.confirm.setText("Replace" if exists else "Export")
        self.confirm.setEnabled(bool(text and (kind != RESULTS or self._query)))

    def _export(self) -> None:
        kind = self.kind.currentText()
        options = {"query": self._query, **self._reasoning} if kind == RESULTS else {}
        self._workspace.export(typed_path(self.out.text()), kind, **options)


def _is_file(path: Path) -> bool:
    with suppress(OSError):  # The export names what is wrong with the path.
        return path.is_file()
    return False


class ImportReportDialog(Dialog):
    def __init__(self, parent: QWidget, report: ImportReport) -> None:
        super().__init__(parent, "Last Import", "Close")
        self.cancel.hide()
        self.setMinimumWidth(640)
        self.skipped = QPlainTextEdit("\n".join(report.skipped), readOnly=True)
        self.skipped.setAccessibleName("What was skipped, and why")
        self.form.addRow("Read", Label(wording.tally(report.read) or "Nothing", wrap=True))
        self.form.addRow("Added", Label(wording.tally(report.added) or "Nothing new", wrap=True))
        self.form.addRow("Skipped", self.skipped if report.skipped else Label("Nothing"))
        if report.notes:
            self.form.addRow("Notes", Label("\n".join(report.notes), wrap=True))
