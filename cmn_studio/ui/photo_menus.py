"""The commands that bring images in, search them, edit their boxes and write results out."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from cmn_studio.plugin import Split
from cmn_studio.ui import dialogs, places
from cmn_studio.ui.actions import Command, Menu
from cmn_studio.ui.file_dialogs import RESULTS, ExportDialog, ImportReportDialog

if TYPE_CHECKING:
    from cmn_studio.ui.window import MainWindow


def file_menu(window: MainWindow) -> Menu:
    workspace = window.studio.workspace

    def new() -> None:
        dialogs.NewProjectDialog(window, window.open_project).open()

    def choose() -> None:
        dialogs.ask_paths(window, "Open", lambda paths: window.open_path(paths[0]), folder=True)

    def importing(name: str, title: str, key: str, split: Split | None = None) -> Command:
        folder = name != "import_files"
        then = partial(workspace.import_paths, split=split)
        run = partial(dialogs.ask_paths, window, title.rstrip("…"), then, folder=folder)
        icon = "" if split else "folder-plus-outline" if folder else "file-plus-outline"
        return Command(name, title, run, (key,) if key else (), icon, lambda: workspace.folder)

    def report() -> None:
        if workspace.last_import:
            ImportReportDialog(window, workspace.last_import).open()

    def export() -> None:
        inspection = window.studio.inspection
        ExportDialog(window, workspace, inspection.query, inspection.reasoning).open()

    entries = [
        Command("new", "New Project…", new, ("Ctrl+N",), "plus-box-outline"),
        Command(
            "open", "Open Project or Image Folder…", choose, ("Ctrl+O",), "folder-open-outline"
        ),
        Command("demo", "Open the Demo", lambda: window.open_project(places.demo())),
        None,
        importing("import_files", "Import Files…", "Ctrl+I"),
        importing("import_folder", "Import Folder…", "Ctrl+Shift+I"),
        importing("import_test", "Import Folder as Held-Out Test Set…", "", "test"),
        Command(
            "import_report", "Last Import's Report…", report, enabled=lambda: workspace.last_import
        ),
        None,
        Command("export", "Export…", export, ("Ctrl+E",), "export", lambda: workspace.folder),
        None,
        Command("quit", "Quit", window.close, ("Ctrl+Q",)),
    ]
    return Menu("&File", entries)


def gallery_commands(window: MainWindow) -> list[Command]:
    retrieval = window.studio.retrieval

    def find() -> None:
        retrieval.start()
        window.workbench.focus("gallery")

    def export() -> None:
        workspace = window.studio.workspace
        ExportDialog(window, workspace, retrieval.query, retrieval.reasoning, RESULTS).open()

    return [
        Command(
            "find",
            "Find in All Images",
            find,
            ("Ctrl+G",),
            "image-search-outline",
            lambda: retrieval.can_start,
        ),
        Command(
            "export_results", "Export the Results as CSV…", export, enabled=lambda: retrieval.hits
        ),
    ]


def boxes_menu(window: MainWindow) -> Menu:
    studio, boxes, perception = window.studio, window.studio.boxes, window.studio.perception

    def can_name() -> bool:
        known = ((each.name, len(each.arguments)) for each in studio.knowledge.vocabulary)
        is_shown = window.mode == "inspect" and studio.picture.picture is not None
        return is_shown and boxes.selected is not None and ("name", 2) in known

    entries = [
        Command(
            "draw_box",
            "Draw a Box",
            boxes.toggle_drawing,
            ("R",),
            "vector-square-plus",
            lambda: window.mode == "inspect" and studio.inspection.image and studio.picture.picture,
            lambda: boxes.is_drawing,
        ),
        Command(
            "name_box",
            "Name the Region…",
            lambda: window.workbench.image.name_selected(),
            ("N",),
            "form-textbox",
            can_name,
        ),
        Command(
            "delete_box",
            "Delete the Box\tDel",
            boxes.delete,
            icon="trash-can-outline",
            enabled=lambda: window.mode == "inspect" and boxes.selected,
        ),
        None,
        Command(
            "doubtful",
            "Show Doubtful Regions",
            boxes.toggle_doubtful,
            ("H",),
            "eye-plus-outline",
            checked=lambda: boxes.shows_doubtful,
        ),
        None,
        Command(
            "background",
            "Find Regions in the Background",
            perception.toggle_pause,
            ("P",),
            enabled=lambda: studio.workspace.has_backbone,
            checked=lambda: not perception.is_paused,
        ),
        Command(
            "retry", "Load the Model Again", perception.retry, enabled=lambda: perception.error
        ),
    ]
    return Menu("&Boxes", entries)
