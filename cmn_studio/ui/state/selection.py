"""The one selection that all views share."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from cmn_studio.explain.views import Step
from cmn_studio.studio.views import Concept, RegionView
from cmn_studio.ui.state.inspection import Inspection


class Selection(QObject):
    """The chosen step and module outlast the image, so that one thing can be checked in many."""

    step_changed = Signal()
    regions_changed = Signal()
    concept_changed = Signal()

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self._inspection = inspection
        self.regions: tuple[str, ...] = ()
        self.overlay = self.beliefs = True
        self._goal: str | None = None
        self._variable: str | None = None
        self._module: str | None = None
        self._concept: str | None = None
        inspection.image_changed.connect(lambda: self.select_regions(()))
        inspection.image_changed.connect(self.step_changed)
        inspection.explained.connect(self.step_changed)
        inspection.query_changed.connect(self.concept_changed)

    @property
    def steps(self) -> tuple[Step, ...]:
        explanation = self._inspection.explanation
        return explanation.steps if explanation else ()

    @property
    def step(self) -> Step | None:
        """The last one, until another is chosen."""
        of_goal = [step for step in self.steps if step.goal == self._goal]
        exact = [step for step in of_goal if step.variable == self._variable]
        # A goal may make several maps, and its result comes last.
        results = [step for step in of_goal if step.map][-1:]
        return next(iter(exact or results or of_goal or self.steps[-1:]), None)

    @property
    def region(self) -> RegionView | None:
        """The first of ``regions``: the one whose concepts are shown."""
        return next((r for r in self._inspection.regions if (r.name,) == self.regions[:1]), None)

    @property
    def concept(self) -> Concept | None:
        """The region's concept that the digit keys answer."""
        return self.concept_of(self.region) if self.region else None

    def concept_of(self, region: RegionView) -> Concept | None:
        """The one last chosen, or else the last that the query names, or else the least sure.

        Among a photo's words, the region's caption comes before the least sure.
        """
        concepts, words = region.concepts, re.findall(r"\w+", self._inspection.query)
        named = [each for each in concepts if each.name == self._concept]
        of_module = [each for each in concepts if each.module == self._module]
        asked = [each for word in words for each in concepts if each.name.split()[-1] == word]
        candidates = named or of_module or asked[-1:] or concepts
        for each in candidates if region.caption else ():
            if each.name.partition(" ")[2] == region.caption:
                return each
        return min(candidates, key=lambda each: max(each.options.values(), default=1), default=None)

    def select_goal(self, goal: str, variable: str | None = None) -> None:
        self._goal, self._variable = goal, variable
        self.step_changed.emit()

    def toggle_overlay(self) -> None:
        self.overlay = not self.overlay
        self.step_changed.emit()

    def toggle_beliefs(self) -> None:
        self.beliefs = not self.beliefs
        self.concept_changed.emit()

    def move_step(self, by: int) -> None:
        if step := self.step:
            target = self.steps[(self.steps.index(step) + by) % len(self.steps)]
            self.select_goal(target.goal, target.variable)

    def select_regions(self, names: Iterable[str]) -> None:
        if (regions := tuple(names)) != self.regions:
            self.regions = regions
            self.regions_changed.emit()

    def select_module(self, module: str | None) -> None:
        if module is not None:
            self._module, self._concept = module, None
            self.concept_changed.emit()

    def select_concept(self, concept: Concept) -> None:
        self._module, self._concept = concept.module, concept.name
        self.concept_changed.emit()

    def forget_concept(self) -> None:
        self._module = self._concept = None
        self.concept_changed.emit()

    def next_concept(self) -> None:
        if self.region and (concept := self.concept):
            concepts = self.region.concepts
            self.select_concept(concepts[(concepts.index(concept) + 1) % len(concepts)])
