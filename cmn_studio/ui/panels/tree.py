"""The inference tree of the chosen answer."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent

from cmn_studio.explain.views import TreeNode
from cmn_studio.ui.graphs import TreeView
from cmn_studio.ui.panels.answers import absence
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.widgets.controls import column
from cmn_studio.ui.widgets.frames import Content, Page


class TreePanel(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__("Inference tree")
        self._studio = studio
        self._shown: object = None
        self.view = TreeView()
        self.content = Content(self.view)
        self.setLayout(column(self.content))
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._follow)
        self.view.node_selected.connect(self._select)
        self.view.unfold_requested.connect(studio.inspection.unfold)
        self.view.source_requested.connect(studio.knowledge.position_requested)
        studio.inspection.explained.connect(self._soon.start)
        studio.picture.crops_changed.connect(self._soon.start)
        studio.workspace.opening_changed.connect(self._soon.start)
        studio.selection.regions_changed.connect(self._highlight)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        inspection, picture = self._studio.inspection, self._studio.picture
        if not self.isVisible():
            return
        explanation = inspection.explanation
        tree = explanation.tree if explanation else None
        nothing = "There is no proof to show. The tab Why not shows where the query fails."
        self.content.set_hint(
            absence(self._studio) or (nothing if explanation and not tree else "")
        )
        self.content.set_stale(inspection.stale)
        # The tree and the crops arrive apart, and must be of one image.
        if explanation and (explanation.result.image != inspection.image or picture.is_loading):
            return
        if (tree, picture.crops) != self._shown:
            self._shown = (tree, picture.crops)
            self.view.show_tree(tree, picture.crops)
            self._highlight()

    def _select(self, node: TreeNode) -> None:
        self._studio.selection.select_regions(node.regions)
        self._studio.selection.select_module(node.module)

    def _highlight(self) -> None:
        self.view.highlight_regions(set(self._studio.selection.regions))
