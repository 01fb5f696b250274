"""The boxes on the inspected image, detected and stored, and the edits to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from cmn_studio.explain.views import Tree
from cmn_studio.project.records import Box
from cmn_studio.studio.views import RegionView
from cmn_studio.studio.worker_messages import Lane
from cmn_studio.studio.worker_views import StoredBox
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.link import Task
from cmn_studio.ui.state.selection import Selection
from cmn_studio.ui.state.workspace import Workspace

LEAST_PRESENCE = 0.3
LEAST_ATTENTION = 0.1
CROWD, SHOWN_OF_A_CROWD = 12, 5


class Shown(NamedTuple):
    """``seen`` is the region that answers are about, and ``stored`` the box that a person gave."""

    seen: Box | None
    stored: Box | None
    caption: str


class Boxes(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, inspection: Inspection, selection: Selection) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection, self._selection = workspace, inspection, selection
        self.stored: dict[str, StoredBox] = {}
        self.words: dict[str, None] = {}
        """The names of the stored boxes that have been on screen."""
        self.is_drawing = self.shows_doubtful = False
        inspection.image_changed.connect(self._leave)
        workspace.opened.connect(self.words.clear)
        workspace.changed.connect(self._load)
        for signal in (
            inspection.regions_changed,
            selection.step_changed,
            selection.regions_changed,
        ):
            signal.connect(self.changed)

    @property
    def shown(self) -> Mapping[str, Shown]:
        own = {
            name: each for name, each in self.stored.items() if not (each.detected or each.denied)
        }
        shown = {name: Shown(None, each.box, each.caption) for name, each in own.items()}
        wanted = self._needed() | self._surest()
        for region in self._inspection.regions:
            name = region.name
            if name in own:
                shown[name] = Shown(region.box, own[name].box, own[name].caption or region.caption)
            elif name in wanted:
                shown[name] = Shown(region.box, None, _caption(region, self.stored.get(name)))
        return dict(sorted(shown.items(), key=lambda item: (len(item[0]), item[0])))

    @property
    def selected(self) -> str | None:
        """The one box that can be moved, resized or deleted."""
        names = self._selection.regions
        return names[0] if len(names) == 1 and names[0] in self.shown else None

    def toggle_drawing(self) -> None:
        self.is_drawing = not self.is_drawing
        self.changed.emit()

    def toggle_doubtful(self) -> None:
        self.shows_doubtful = not self.shows_doubtful
        self.changed.emit()

    def step(self, by: int) -> None:
        if names := list(self.shown):
            current = next((name for name in self._selection.regions if name in names), None)
            start = names.index(current) if current else -1 if by > 0 else 0
            self._selection.select_regions([names[(start + by) % len(names)]])

    def draw(self, image: str, box: Box, word: str) -> None:
        def select(name: str) -> None:
            if not self._workspace.has_backbone:  # The modules alone could not see the box.
                self._inspection.set_reasoning(facts="labels")
            if image == self._inspection.image:
                self._selection.select_regions([name])

        self._workspace.edit("draw_box", image, box, word or None, done=select)

    def move(self, name: str, box: Box) -> None:
        # Shown at once, or the box would jump back until the edit is stored.
        before = self.stored.get(name, StoredBox(name, box, ()))
        self.stored[name] = replace(before, box=box, detected=False, denied=False)
        self._workspace.link.abandon(lambda call: call.operation == "stored_boxes")
        self._workspace.edit("move_box", self._inspection.image, name, box, failed=self._load)
        self.changed.emit()

    def name(self, region: str, word: str) -> None:
        if word and (image := self._inspection.image):
            self._workspace.edit("name_box", image, region, word)

    def delete(self) -> None:
        if name := self.selected:
            self._workspace.edit("delete_box", self._inspection.image, name)
            self._selection.select_regions(())

    def _needed(self) -> set[str]:
        """The regions that are shown however doubtful they are."""
        inspection, step = self._inspection, self._selection.step
        if self.shows_doubtful:
            return {region.name for region in inspection.regions}
        explanation, needed = inspection.explanation, set(self._selection.regions)
        needed |= {name for name, each in self.stored.items() if each.words}
        if step and explanation and explanation.result.image == inspection.image:
            needed |= {name for name, value in step.attention.items() if value >= LEAST_ATTENTION}
            needed |= _proved_by(explanation.tree) if explanation.tree else set()
        return needed

    def _surest(self) -> set[str]:
        denied = {name for name, each in self.stored.items() if each.denied}
        regions = self._inspection.regions
        likely = [r for r in regions if r.presence >= LEAST_PRESENCE and r.name not in denied]
        if len(regions) > CROWD and any(region.caption for region in regions):
            likely = nlargest(SHOWN_OF_A_CROWD, likely, key=lambda region: region.presence)
        return {region.name for region in likely}

    def _leave(self) -> None:
        self._accept(())
        self._load()

    def _load(self) -> None:
        workspace = self._workspace
        workspace.link.abandon(lambda call: call.operation == "stored_boxes")
        if (row := workspace.row_of.get(self._inspection.image or "")) is not None:
            sample_id = workspace.catalogue.ids[row]
            workspace.request(Lane.READS, Task(self._accept), "stored_boxes", sample_id)

    def _accept(self, stored: Sequence[StoredBox]) -> None:
        self.stored = {each.name: each for each in stored}
        self.words |= dict.fromkeys(word for each in stored for word in each.words)
        self.changed.emit()


def _caption(region: RegionView, stored: StoredBox | None) -> str:
    """Of a detection, with what a person has said of it."""
    if stored is None:
        return region.caption
    if stored.denied:
        return "deleted"
    if region.caption in ("", *stored.words):
        return f"{stored.caption} ✓"
    return f"{region.caption} → {stored.caption}"


def _proved_by(tree: Tree) -> set[str]:
    """The regions that the goals of the strongest proof name."""
    proofs = tree.nodes[tree.root].proofs[:1]
    goals = (
        tree.nodes[child] for proof in proofs for child in proof.children if child in tree.nodes
    )
    return {name for goal in goals if goal.kind not in ("count", "not") for name in goal.regions}
