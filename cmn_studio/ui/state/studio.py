"""All of the window's state, wired together."""

from PySide6.QtCore import QObject, Signal

from cmn_studio.errors import StudioError
from cmn_studio.studio.worker import Worker
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.ui.state.blame import Blame
from cmn_studio.ui.state.boxes import Boxes
from cmn_studio.ui.state.image_list import ImageList
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.knowledge import Knowledge
from cmn_studio.ui.state.link import Link, Task
from cmn_studio.ui.state.perception import Perception
from cmn_studio.ui.state.pictures import CurrentPicture, Thumbnails
from cmn_studio.ui.state.preferences import Preferences
from cmn_studio.ui.state.retrieval import Retrieval
from cmn_studio.ui.state.selection import Selection
from cmn_studio.ui.state.training import Training
from cmn_studio.ui.state.verdicts import Verdicts
from cmn_studio.ui.state.workspace import Workspace
from cmn_studio.ui.wording import digit_keys

TILE_SIDE = 288


class Studio(QObject):
    panel_requested = Signal(str)
    """Asks the window to bring forward one of the panels that ``plugin.Panel`` names."""
    device_changed = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.link = Link(worker, self)
        self.workspace = Workspace(self.link, self)
        self.inspection = Inspection(self.workspace)
        self.selection = Selection(self.inspection)
        self.blame = Blame(self.workspace, self.inspection)
        self.verdicts = Verdicts(self.workspace, self.inspection)
        self.knowledge = Knowledge(self.workspace)
        self.training = Training(self.workspace, self.inspection)
        self.images = ImageList(self.workspace, self.inspection, self.verdicts)
        self.thumbnails = Thumbnails(self.workspace)
        self.picture = CurrentPicture(self.workspace, self.inspection)
        self.boxes = Boxes(self.workspace, self.inspection, self.selection)
        self.retrieval = Retrieval(self.workspace, self.inspection)
        self.tiles = Thumbnails(self.workspace, TILE_SIDE)
        self.perception = Perception(self.workspace, self.inspection, self.retrieval)
        self.device = ""
        self.workspace.opened.connect(self._find_device)
        self.device_changed.connect(self.inspection.resume)
        self.link.died.connect(self._warm_up_again)
        self.knowledge.position_requested.connect(lambda _: self.panel_requested.emit("knowledge"))

    def inspect(self, image: str | None, query: str | None, panel: str = "answers") -> None:
        if image in self.workspace.row_of:
            self.inspection.set_image(image)
        if query is not None:
            self.inspection.set_query(query)
        self.panel_requested.emit(panel)

    def label(self, digit: int) -> None:
        """Gives the selected concept the value of that key."""
        concept, image = self.selection.concept, self.inspection.image
        if concept and image and (value := digit_keys(concept).get(str(digit))):
            self.inspection.correct(concept.query, image, value)
            self.selection.select_concept(concept)

    def cancel(self, *, answer_only: bool = False) -> None:
        """Stops the work that the status bar shows, or else clears the selection."""
        answers = (self.inspection.task, self.retrieval.task)
        tasks = [t for t in self.link.titled() if not answer_only or any(t is a for a in answers)]
        if self.boxes.is_drawing:
            self.boxes.toggle_drawing()
        elif tasks:
            self.link.cancel(tasks[-1])
        else:
            self.selection.select_regions(())

    def undo(self) -> None:
        self.knowledge.save()  # The latest edit may still be a draft.
        self.workspace.undo()

    def close(self) -> None:
        self.thumbnails.close()
        self.tiles.close()
        self.picture.close()
        self.workspace.close()

    def _find_device(self) -> None:
        self.workspace.request(Lane.QUERIES, Task(self._set_device, self._lose_device), "device")

    def _warm_up_again(self) -> None:
        # Only after a worker that had started well, or one that cannot start would loop.
        if self.device:
            self._set_device("")
            self._find_device()

    def _set_device(self, device: str) -> None:
        self.device = device
        self.device_changed.emit()

    def _lose_device(self, error: StudioError) -> None:
        self._set_device("")
        self.workspace.warned.emit(str(error))
