"""The window's dialogs. None blocks: each calls back, so that answers keep arriving."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from cmn_studio.errors import StudioError
from cmn_studio.plugin import load_template, template_names
from cmn_studio.ui import places
from cmn_studio.ui.places import Destination
from cmn_studio.ui.state.training import Training
from cmn_studio.ui.widgets.controls import Choice, Label, button, column, icon_button, row


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self.form = QFormLayout()
        self.form.setSpacing(8)
        self.confirm = button(verb, self.accept, primary=True)
        self.confirm.setDefault(True)
        self.cancel = button("Cancel", self.reject)
        self.buttons = row(None, self.cancel, self.confirm)
        layout = column(margins=(16, 16, 16, 12), gap=14)
        layout.addLayout(self.form)
        layout.addLayout(self.buttons)
        self.setLayout(layout)


def ask_text(
    parent: QWidget, title: str, prompt: str, then: Callable[[str], object], text: str = ""
) -> None:
    dialog = Dialog(parent, title, title.split()[0])
    field = QLineEdit(text)
    field.setAccessibleName(prompt)
    field.selectAll()
    dialog.form.addRow(Label(prompt))
    dialog.form.addRow(field)
    dialog.confirm.setEnabled(bool(text.strip()))
    field.textChanged.connect(lambda typed: dialog.confirm.setEnabled(bool(typed.strip())))
    dialog.accepted.connect(lambda: then(field.text().strip()))
    dialog.open()
    field.setFocus()


def ask_paths(
    parent: QWidget, title: str, then: Callable[[list[Path]], object], *, folder: bool
) -> None:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    modes = QFileDialog.FileMode
    dialog.setFileMode(modes.Directory if folder else modes.ExistingFiles)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def typed_path(text: str) -> Path:
    return Path.home() / text.strip().removeprefix("~/")


class OpenRunDialog(Dialog):
    """Stands between the user and whatever would lose a run. ``leave`` is that step."""

    def __init__(self, parent: QWidget, training: Training, leave: Callable[[], object]) -> None:
        super().__init__(parent, "Keep the New Weights?", "Keep")
        self._training, self._leave = training, leave
        self.text = Label(wrap=True)
        self.discard = button("Discard", self._discard)
        self.discard.setAutoDefault(False)
        self.buttons.insertWidget(0, self.discard)
        self.form.addRow(self.text)
        self.accepted.connect(lambda: training.keep(leave))
        training.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        run = self._training.run
        self.confirm.setEnabled(run is not None)
        if run is None:
            running = "Fine-tuning is still running. Wait to keep its weights, or discard the run."
            self.text.say(running if self._training.task else self._training.message)
            return
        errors = f" Held-out errors go from {run.before.errors:,} to {run.after.errors:,}."
        self.text.say(
            f"The fine-tuned {', '.join(run.modules)} will be lost unless you keep the run."
            + (errors if run.after.outcomes else "")
        )

    def _discard(self) -> None:
        # The run goes with the project, so it stays if another one fails to open.
        self.reject()
        self._leave()


class NewProjectDialog(Dialog):
    def __init__(self, parent: QWidget, then: Callable[[Destination], object]) -> None:
        super().__init__(parent, "New Project", "Create")
        self.folder = QLineEdit(str(Path.home() / "cmn-project"))
        self.folder.setAccessibleName("Folder of the new project")
        self.template = Choice("Template")
        self.template.set_items(template_names(), places.IMAGE_FOLDER_TEMPLATE)
        self._summary = Label(tone="muted", wrap=True)
        self._summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._summary.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        browse = icon_button("folder-open-outline", "Choose where to put it", self._browse)
        self.form.addRow("New folder", row(self.folder, browse))
        self.form.addRow("Template", self.template)
        self.form.addRow("", self._summary)
        self.template.currentTextChanged.connect(self._describe)
        self.folder.textChanged.connect(self._follow)
        self.accepted.connect(lambda: then(Destination(self._path(), self.template.currentText())))
        self._describe()
        self.folder.setFocus()

    def _path(self) -> Path:
        return typed_path(self.folder.text())

    def _browse(self) -> None:
        def place(parents: list[Path]) -> None:
            self.folder.setText(str(parents[0] / self._path().name))

        ask_paths(self, "Put the Project In", place, folder=True)

    def _describe(self) -> None:
        try:
            self._summary.say(load_template(self.template.currentText()).summary, "muted")
            self._is_loadable = True
        except StudioError as error:
            self._summary.say(str(error), "bad")
            self._is_loadable = False
        self._follow()

    def _follow(self) -> None:
        self.confirm.setEnabled(self._is_loadable and bool(self.folder.text().strip()))
