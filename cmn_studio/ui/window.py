"""The main window: menus, bars and the workbench around one ``Studio``."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from cmn_studio.errors import StudioError
from cmn_studio.plugin import resource
from cmn_studio.ui import places
from cmn_studio.ui.actions import Actions
from cmn_studio.ui.bars import StatusBar, ToolBar
from cmn_studio.ui.cards import ModelNotice, Notice, TourCard
from cmn_studio.ui.dialogs import OpenRunDialog
from cmn_studio.ui.menus import menus
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.style import icons, theme
from cmn_studio.ui.traceback_card import TracebackCard
from cmn_studio.ui.widgets.controls import column
from cmn_studio.ui.widgets.frames import frame
from cmn_studio.ui.workbench import Workbench

TITLE = "CMN Studio"
SHARE_OF_SCREEN = 0.9
SMALL_SCREEN = QSize(1280, 720)


class MainWindow(QMainWindow):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self._preferences = studio.preferences
        self._must_close = False
        theme.apply(theme.THEMES.get(self._preferences.text("theme"), theme.of_desktop()))
        self.setWindowTitle(TITLE)
        self.setWindowIcon(QIcon(str(resource("icon.svg"))))
        self.setAcceptDrops(True)
        self.commands = Actions(self, menus(self))
        self.workbench = Workbench(studio, self.commands)
        self.tour, self.notice = TourCard(studio), Notice()
        self.model_notice, self.traceback = ModelNotice(studio), TracebackCard(studio)
        self.tools, self.status = ToolBar(studio, self.commands), StatusBar(studio, self.commands)
        self.addToolBar(self.tools)
        self.setStatusBar(self.status)
        layout = column(self.tour, self.notice, self.model_notice, self.traceback)
        layout.addWidget(self.workbench, 1)
        self.setCentralWidget(frame("centre", layout))
        # Editors and canvases would swallow dropped files, which are the window's to import.
        for child in self.workbench.findChildren(QWidget):
            child.setAcceptDrops(False)
        self._connect()
        self._restore_layout()
        self.commands.refresh()
        self.workbench.setFocus()

    @property
    def mode(self) -> str:
        current = self.workbench.currentWidget()
        return next(name for name, page in self.workbench.modes.items() if page is current)

    def set_mode(self, name: str) -> None:
        self.workbench.setCurrentWidget(self.workbench.modes[name])

    def set_theme(self, choice: theme.Theme) -> None:
        theme.apply(choice)
        icons.recolour(self)
        self._preferences.setValue("theme", choice.name)
        self.commands.refresh()

    def close_soon(self) -> None:
        """Safe in a signal handler, which may interrupt any other method. Asks nothing."""
        self._must_close = True
        QTimer.singleShot(0, self.close)

    def open_project(self, destination: places.Destination) -> None:
        workspace = self.studio.workspace
        if self.studio.training.is_open and destination.folder != workspace.folder:
            self._ask_about_run(lambda: workspace.open(destination))
        else:
            workspace.open(destination)

    def open_path(self, path: Path) -> None:
        try:
            self.open_project(places.of_path(path))
        except StudioError as error:
            self.notice.say(str(error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths, workspace = _local_paths(event.mimeData()), self.studio.workspace
        try:
            if destination := places.of_drop(paths, workspace.folder):
                self.open_project(destination)
            else:
                workspace.import_paths(paths)
        except StudioError as error:
            self.notice.say(str(error))
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.studio.training.is_open and not self._must_close:
            event.ignore()
            self._ask_about_run(self.close_soon)
            return
        self._preferences.setValue("geometry", self.saveGeometry())
        self._preferences.sync()
        self.hide()
        self.studio.close()
        super().closeEvent(event)

    def _ask_about_run(self, leave: Callable[[], object]) -> None:
        for earlier in self.findChildren(OpenRunDialog):
            earlier.reject()
        OpenRunDialog(self, self.studio.training, leave).open()

    def _connect(self) -> None:
        studio, workspace, inspection = self.studio, self.studio.workspace, self.studio.inspection
        studio.panel_requested.connect(self.workbench.reveal)
        workspace.warned.connect(self.notice.say)
        workspace.opened.connect(self._enter_project)
        for signal in (
            workspace.changed,
            workspace.edit_sent,
            inspection.query_changed,
            inspection.explained,
            inspection.regions_changed,
            inspection.questions_changed,
            studio.selection.regions_changed,
            studio.selection.concept_changed,
            studio.knowledge.drafts_changed,
            studio.knowledge.files_changed,
            studio.training.changed,
            studio.picture.changed,
            studio.boxes.changed,
            studio.perception.changed,
            studio.retrieval.changed,
            self.workbench.currentChanged,
        ):
            signal.connect(self.commands.refresh)

    def _enter_project(self) -> None:
        workspace = self.studio.workspace
        self.notice.clear()
        if self.mode == "gallery":
            self.set_mode("inspect")
        self.setWindowTitle(f"{workspace.title} – {TITLE}")
        self._preferences.setValue("last_project", str(workspace.folder))

    def _restore_layout(self) -> None:
        if not self.restoreGeometry(self._preferences.state("geometry")):
            screen = self.screen().availableSize()
            self.resize((screen * SHARE_OF_SCREEN).expandedTo(screen.boundedTo(SMALL_SCREEN)))
        for splitter in self.workbench.findChildren(QSplitter):
            self._keep_sizes(splitter)

    def _keep_sizes(self, splitter: QSplitter) -> None:
        key, preferences = f"sizes/{splitter.objectName()}", self._preferences
        splitter.restoreState(preferences.state(key))
        splitter.splitterMoved.connect(lambda: preferences.setValue(key, splitter.saveState()))


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
