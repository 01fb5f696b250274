"""The window's commands, each declared once with its menu, keys, icon and condition."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from importlib import metadata
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from cmn_studio.ui import dialogs
from cmn_studio.ui.actions import Command, Menu
from cmn_studio.ui.atomese_dialog import AtomeseExport
from cmn_studio.ui.history_commands import history_commands
from cmn_studio.ui.knowledge_menu import knowledge_menu
from cmn_studio.ui.learning_menus import correct_menu, train_menu
from cmn_studio.ui.photo_menus import boxes_menu, file_menu, gallery_commands
from cmn_studio.ui.sharing import Sharing
from cmn_studio.ui.style import theme

if TYPE_CHECKING:
    from cmn_studio.ui.window import MainWindow


def menus(window: MainWindow) -> list[Menu]:
    builders = (
        _file,
        _edit,
        _view,
        _go,
        _query,
        knowledge_menu,
        boxes_menu,
        correct_menu,
        train_menu,
        _help,
    )
    return [build(window) for build in builders]


def _file(window: MainWindow) -> Menu:
    menu = file_menu(window)
    *before, separator, quitting = menu.entries
    return replace(menu, entries=[*before, *Sharing(window).commands(), separator, quitting])


def _edit(window: MainWindow) -> Menu:
    studio, workspace = window.studio, window.studio.workspace

    def cancel() -> None:
        # Leaving a text field must not cost a run, an import or the check of the questions.
        studio.cancel(answer_only=isinstance(window.focusWidget(), QLineEdit | QPlainTextEdit))
        window.workbench.setFocus()  # Out of any text field, so that letters are keys again.

    def new_file() -> None:
        prompt = "Name of the new file of rules"
        dialogs.ask_text(
            window, "Create Knowledge File", prompt, studio.knowledge.create, "rules.pl"
        )

    entries = [
        *history_commands(studio),
        None,
        Command("new_file", "New Knowledge File…", new_file, (), "plus", lambda: workspace.folder),
        None,
        Command("cancel", "Cancel", cancel, ("Esc",), "close"),
    ]
    return Menu("&Edit", entries)


def _view(window: MainWindow) -> Menu:
    selection = window.studio.selection

    def mode(name: str, title: str, key: str, icon: str) -> Command:
        run = partial(window.set_mode, name)
        return Command(name, title, run, (key,), icon, checked=lambda: window.mode == name)

    def panel(name: str, title: str, key: str) -> Command:
        return Command(f"show_{name}", title, lambda: window.workbench.focus(name), (key,))

    def look(choice: theme.Theme) -> Command:
        title, run = f"{choice.name.title()} Theme", partial(window.set_theme, choice)
        return Command(choice.name, title, run, checked=lambda: theme.current() is choice)

    entries = [
        mode("inspect", "Inspect", "Ctrl+1", "magnify"),
        mode("train", "Train", "Ctrl+2", "chart-line"),
        mode("gallery", "Gallery", "G", "view-grid-outline"),
        None,
        panel("images", "Filter Images", "Ctrl+F"),
        panel("query", "Query", "Ctrl+L"),
        panel("knowledge", "Knowledge", "Ctrl+K"),
        panel("tree", "Inference Tree", "Ctrl+3"),
        panel("why_not", "Why Not", "Ctrl+7"),
        panel("gradients", "Gradient Flow", "Ctrl+4"),
        panel("suspects", "Suspects", "Ctrl+5"),
        replace(
            panel("stable", "Stable Model", "Ctrl+6"),
            enabled=lambda: window.workbench.stable.is_relevant,
        ),
        None,
        Command(
            "fit", "Fit to View", lambda: window.workbench.fit(), ("F",), "fit-to-screen-outline"
        ),
        Command(
            "overlay",
            "Attention Overlay",
            selection.toggle_overlay,
            ("V",),
            "layers-outline",
            checked=lambda: selection.overlay,
        ),
        Command(
            "beliefs",
            "Beliefs on the Boxes",
            selection.toggle_beliefs,
            ("B",),
            "tag-text-outline",
            checked=lambda: selection.beliefs,
        ),
        None,
        *map(look, theme.THEMES.values()),
    ]
    return Menu("&View", entries)


def _go(window: MainWindow) -> Menu:
    studio, selection = window.studio, window.studio.selection
    moves = [
        ("image", "AD", studio.images.step, lambda: studio.inspection.image),
        ("region", "WS", studio.boxes.step, lambda: studio.boxes.shown),
        ("step", ",.", selection.move_step, lambda: selection.steps),
    ]
    entries: list[Command | None] = []
    for noun, keys, move, enabled in moves:
        for word, by, key, side in (
            ("previous", -1, keys[0], "left"),
            ("next", 1, keys[1], "right"),
        ):
            title, run = f"{word} {noun}".title(), partial(move, by)
            entries.append(
                Command(f"{word}_{noun}", title, run, (key,), f"chevron-{side}", enabled)
            )
        entries.append(None)
    return Menu("&Go", entries[:-1])


def _query(window: MainWindow) -> Menu:
    workspace, inspection = window.studio.workspace, window.studio.inspection

    def has_query() -> bool:
        return bool(workspace.folder and inspection.query.strip())

    def add_node() -> None:
        window.workbench.reveal("query")
        window.workbench.query.canvas.add_node()

    def save() -> None:
        query = inspection.query
        dialogs.ask_text(
            window,
            "Save Query",
            "Title. A saved query with the same title is replaced.",
            lambda title: workspace.edit("save_query", title, query),
            inspection.saved_title or "",
        )

    entries = [
        Command(
            "run",
            "Run with the Full Budget",
            inspection.run,
            ("Ctrl+Return", "Ctrl+Enter"),
            "play-outline",
            has_query,
        ),
        *gallery_commands(window),
        Command("add_node", "Add Node…\tTab", add_node, (), "plus", lambda: workspace.folder),
        None,
        Command("save_query", "Save Query…", save, ("Ctrl+S",), "bookmark-plus-outline", has_query),
        Command(
            "delete_query",
            "Delete Saved Query",
            lambda: workspace.edit("delete_query", inspection.saved_title),
            icon="trash-can-outline",
            enabled=lambda: inspection.saved_title,
        ),
        None,
        *AtomeseExport(window, window.studio).commands(),
        None,
        Command(
            "evaluate",
            "Check All Stored Questions",
            window.studio.verdicts.evaluate,
            enabled=lambda: workspace.overview.questions,
        ),
    ]
    return Menu("&Query", entries)


def _help(window: MainWindow) -> Menu:
    workspace = window.studio.workspace

    def about() -> None:
        project = f" Project folder: {workspace.folder}" if workspace.folder else ""
        window.notice.say(f"CMN Studio {metadata.version('cmn-studio')}, MIT licence.{project}")

    entries = [
        Command(
            "tour",
            "Show the Tour",
            lambda: window.tour.start(),
            ("F1",),
            "map-marker-path",
            lambda: workspace.tour,
        ),
        Command("about", "About CMN Studio", about),
    ]
    return Menu("&Help", entries)
