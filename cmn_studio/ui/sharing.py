"""The commands that save a report of what is on screen, or a picture of one view."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from cmn_studio.errors import StudioError
from cmn_studio.project.records import ExportReport
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.actions import Command, Menu
from cmn_studio.ui.graphs.view import GraphView
from cmn_studio.ui.snapshots import save_view
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.widgets.frames import Content

if TYPE_CHECKING:
    from cmn_studio.ui.window import MainWindow

REPORTS = {"HTML report (*.html)": "html"}
PICTURES = {"PNG image (*.png)": "png", "SVG drawing (*.svg)": "svg"}
PANELS = {
    "image": "Image",
    "query": "Query Canvas",
    "answers": "Answers",
    "tree": "Inference Tree",
    "gradients": "Gradient Flow",
    "suspects": "Suspects",
    "gallery": "Gallery",
    "curves": "Training Curves",
}
"""Titles by the workbench's names."""


class Sharing:
    def __init__(self, window: MainWindow) -> None:
        self._window, self._studio = window, window.studio
        self._folder = Path.home()

    def commands(self) -> list[Command | Menu]:
        inspection = self._studio.inspection
        views = [
            Command(f"picture_{name}", f"{title}…", partial(self._ask_for_panel, name))
            for name, title in PANELS.items()
        ]
        whole = Command("picture_window", "Whole Window…", self._ask_for_window)
        report = Command(
            "save_report",
            "Save Report…",
            partial(self._ask, "Report", REPORTS, self._save_report),
            ("Ctrl+Shift+E",),
            "file-document-outline",
            lambda: inspection.explanation and not inspection.stale,
        )
        return [report, Menu("Save as PNG or SVG", [*views, None, whole])]

    def _ask_for_panel(self, name: str) -> None:
        # A panel fills itself only while it is in view, which it can do behind the dialog.
        panel = self._window.workbench.reveal(name)
        self._ask(PANELS[name], PICTURES, lambda out: self._save(_view_of(panel), out))

    def _ask_for_window(self) -> None:
        self._ask("Window", PICTURES, partial(self._save, self._window))

    def _ask(self, title: str, kinds: Mapping[str, str], then: Callable[[Path], None]) -> None:
        def accept() -> None:
            out = Path(dialog.selectedFiles()[0])
            self._folder = out.parent
            try:
                then(out)
            except StudioError as error:
                self._refuse(error)

        dialog = QFileDialog(self._window, f"Save {title}", str(self._folder), ";;".join(kinds))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(kinds.values())))
        dialog.selectFile(title.lower().replace(" ", "-"))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
        dialog.accepted.connect(accept)
        dialog.open()

    def _save(self, view: QWidget, out: Path) -> None:
        save_view(view, out)
        self._studio.workspace.informed.emit(f"Saved {out}")

    def _save_report(self, out: Path) -> None:
        """The explanation itself is sent: asked afresh, a sampled one would have other numbers."""
        workspace, inspection, blame = (
            self._studio.workspace,
            self._studio.inspection,
            self._studio.blame,
        )
        if not (inspection.explanation and inspection.fresh):
            raise StudioError("the answer on screen is out of date")

        def done(report: ExportReport) -> None:
            workspace.informed.emit("; ".join((f"Saved {out}", *report.notes)))

        is_wanted = blame.is_chosen or inspection.stored_answer or blame.flow
        arguments = (out, inspection.explanation, blame.expected if is_wanted else None)
        task = Task(done, self._refuse, title="Saving the report")
        workspace.request(Lane.FILES, task, "report_of", *arguments, **inspection.reasoning)

    def _refuse(self, error: StudioError) -> None:
        self._studio.workspace.warned.emit(f"Not saved: {error}")


def _view_of(panel: QWidget) -> QWidget:
    """Its graph, or else the panel itself, with the legend and the method that stand around it."""
    content, graph = panel.findChild(Content), panel.findChild(GraphView)
    if content and content.hint:
        raise StudioError(f"the view is empty. {content.hint}")
    if graph and graph.is_empty():
        raise StudioError("the view is empty")
    if graph and not graph.isEnabled():
        raise StudioError("the view is out of date")
    return graph or panel
