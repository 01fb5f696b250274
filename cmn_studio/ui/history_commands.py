"""Undo and redo, for every window that edits the project."""

from cmn_studio.ui.actions import Command
from cmn_studio.ui.state.studio import Studio


def history_commands(studio: Studio) -> list[Command]:
    workspace = studio.workspace
    undo = Command(
        "undo",
        "Undo",
        studio.undo,
        ("Ctrl+Z",),
        "undo",
        # An edit on its way can be undone too, since the undo queues behind it.
        lambda: workspace.overview.undo or workspace.is_editing or studio.knowledge.drafts,
        subject=lambda: workspace.overview.undo,
    )
    redo = Command(
        "redo",
        "Redo",
        workspace.redo,
        ("Ctrl+Shift+Z", "Ctrl+Y"),
        "redo",
        lambda: workspace.overview.redo or workspace.is_editing,
        subject=lambda: workspace.overview.redo,
    )
    return [undo, redo]
