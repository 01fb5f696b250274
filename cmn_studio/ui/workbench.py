"""Where each panel stands. No other file knows the layout."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from cmn_studio.ui.actions import Actions
from cmn_studio.ui.panels.answers import AnswersPanel
from cmn_studio.ui.panels.blame import GradientPanel, SuspectsPanel
from cmn_studio.ui.panels.gallery import GalleryPanel
from cmn_studio.ui.panels.image import ImagePanel
from cmn_studio.ui.panels.images import ImagesPanel
from cmn_studio.ui.panels.knowledge import KnowledgePanel
from cmn_studio.ui.panels.outline import OutlinePanel
from cmn_studio.ui.panels.query import QueryPanel
from cmn_studio.ui.panels.questions import QuestionsPanel
from cmn_studio.ui.panels.region import RegionPanel
from cmn_studio.ui.panels.stable_model import StableModelPanel
from cmn_studio.ui.panels.steps import StepsPanel
from cmn_studio.ui.panels.tree import TreePanel
from cmn_studio.ui.panels.why_not import WhyNotPanel
from cmn_studio.ui.state.studio import Studio
from cmn_studio.ui.train.curves import CurvesPanel
from cmn_studio.ui.train.outcome import OutcomePanel
from cmn_studio.ui.train.setup import ModulesPanel, WeightsPanel
from cmn_studio.ui.widgets.controls import column
from cmn_studio.ui.widgets.frames import Tabs, splitter

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workbench(QStackedWidget):
    def __init__(self, studio: Studio, actions: Actions) -> None:
        super().__init__()
        self.images = ImagesPanel(studio, actions)
        self.questions = QuestionsPanel(studio, actions)
        self.outline = OutlinePanel(studio)
        self.image = ImagePanel(studio, actions)
        self.region = RegionPanel(studio, actions)
        self.steps = StepsPanel(studio, actions)
        self.query = QueryPanel(studio, actions)
        self.knowledge = KnowledgePanel(studio, actions)
        self.answers = AnswersPanel(studio, actions)
        self.tree = TreePanel(studio)
        self.why_not = WhyNotPanel(studio)
        self.gradients = GradientPanel(studio)
        self.suspects = SuspectsPanel(studio)
        self.stable = StableModelPanel(studio)
        self.modules = ModulesPanel(studio, actions)
        self.weights = WeightsPanel(studio)
        self.curves = CurvesPanel(studio)
        self.outcome = OutcomePanel(studio, actions)
        self.gallery = GalleryPanel(studio, actions)
        self._scene = QWidget()
        self.modes = {
            "inspect": self._inspect_page(),
            "train": self._train_page(),
            "gallery": self.gallery,
        }
        for page in self.modes.values():
            self.addWidget(page)
        # Without images, their room goes to the query and the knowledge.
        workspace = studio.workspace
        for signal in (workspace.samples_changed, workspace.preview_changed):
            signal.connect(
                lambda: self._scene.setVisible(bool(workspace.row_of or workspace.preview))
            )

    def reveal(self, name: str) -> QWidget:
        """Brings a panel forward by its attribute's name, and returns it."""
        panel: QWidget = self.modules if name == "train" else getattr(self, name)
        self.setCurrentWidget(next(p for p in self.modes.values() if p.isAncestorOf(panel)))
        for tabs in self.findChildren(Tabs):
            if tabs.isAncestorOf(panel):
                tabs.raise_page(panel)
        return panel

    def focus(self, name: str) -> None:
        """Reveals a panel and gives it the keyboard, if it is one to type in."""
        self.reveal(name)
        fields: dict[str, QWidget] = {
            "images": self.images.filter,
            "query": self.query.text,
            "gallery": self.gallery.view,
            "knowledge": self.knowledge.editor,
        }
        fields.get(name, self).setFocus()

    def fit(self) -> None:
        for view in (self.image.view, self.query.canvas, self.tree.view, self.gradients.view):
            view.fit()

    def _inspect_page(self) -> QWidget:
        left = splitter("left", DOWN, (self.images, 60), (Tabs(self.questions, self.outline), 40))
        looking = splitter("scene", ACROSS, (self.image, 72), (self.region, 28))
        self.steps.setFixedHeight(self.steps.sizeHint().height())
        self._scene.setLayout(column(looking, self.steps))
        centre = splitter("centre", DOWN, (self._scene, 54), (Tabs(self.query, self.knowledge), 46))
        reasons = Tabs(self.tree, self.why_not, self.gradients, self.suspects, self.stable)
        offer_stable = partial(reasons.bar.setTabVisible, reasons.bar.count() - 1)
        offer_stable(False)
        self.stable.relevance_changed.connect(offer_stable)
        self.stable.relevance_changed.connect(reasons.bar.updateGeometry)  # Qt forgets to.
        right = splitter("right", DOWN, (self.answers, 28), (reasons, 72))
        return splitter("inspect", ACROSS, (left, 17), (centre, 50), (right, 33))

    def _train_page(self) -> QWidget:
        left = splitter("setup", DOWN, (self.modules, 68), (self.weights, 32))
        return splitter("train", ACROSS, (left, 22), (self.curves, 45), (self.outcome, 33))
