"""The commands of the knowledge editor. A key after a tab works while the editor has the focus."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cmn_studio.ui.actions import Command, Menu

if TYPE_CHECKING:
    from cmn_studio.ui.window import MainWindow


def knowledge_menu(window: MainWindow) -> Menu:
    studio = window.studio

    def editing(name: str, title: str, key: str) -> Command:
        def run() -> None:
            window.workbench.focus("knowledge")
            window.workbench.knowledge.editor.keys[key]()

        return Command(name, f"{title}\t{key}", run, enabled=lambda: studio.knowledge.names)

    def show_graph() -> None:
        window.workbench.knowledge.show_concepts()

    entries = [
        Command(
            "concept_graph",
            "Concept Graph",
            show_graph,
            ("Ctrl+Shift+K",),
            "graph-outline",
            lambda: studio.workspace.folder,
        ),
        None,
        editing("find_text", "Find and Replace…", "Ctrl+F"),
        editing("next_match", "Next Match", "F3"),
        editing("previous_match", "Previous Match", "Shift+F3"),
        None,
        editing("complete", "Complete", "Ctrl+Space"),
        editing("toggle_comment", "Comment or Uncomment", "Ctrl+/"),
        None,
        editing("go_to_definition", "Go to Definition", "F12"),
        editing("go_to_line", "Go to Line…", "Ctrl+J"),
        editing("next_problem", "Next Problem", "F8"),
        editing("next_page", "Next Page of a Long File", "Ctrl+PgDown"),
        editing("previous_page", "Previous Page of a Long File", "Ctrl+PgUp"),
    ]
    return Menu("&Knowledge", entries)
