"""A project's boxes as formats for object detection see them, and what those leave out."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from cmn_studio.errors import StudioError
from cmn_studio.progress import track
from cmn_studio.project.boxes import clipped, has_area
from cmn_studio.project.formats.shapes import ATTRIBUTE, CROWD, NAME, OBJECT, Shape
from cmn_studio.project.images import examine
from cmn_studio.project.merging.tally import grouped
from cmn_studio.project.records import Annotations, Input, Label, Sample, Size
from cmn_studio.project.store import Store

UNNAMED = "object"


@dataclass(frozen=True, slots=True)
class Picture:
    """Each shape has one name. ``complete`` says that the image has no other objects."""

    sample: Sample
    size: Size | None
    shapes: list[Shape]
    complete: bool


class Objects:
    """``held`` are the predicates that the format has a place for, beside objects and names."""

    def __init__(self, store: Store, held: Collection[str] = ()) -> None:
        self._held = {OBJECT, NAME, *held}
        self._notes: dict[str, list[str]] = defaultdict(list)
        if not (samples := store.samples()):
            raise StudioError("the project has no images to export")
        if all(sample.has_parts for sample in samples):
            raise StudioError(
                "this format holds the boxes of single images, "
                "and each of the project's samples has several images"
            )
        for sample in samples:
            if sample.has_parts:
                self.note("samples of several images left out", sample)
        self.pictures = [
            self._picture(sample, store.annotations(sample.id))
            for sample in track(samples, "Collecting boxes")
            if not sample.has_parts
        ]
        self.names = sorted({shape.names[0] for p in self.pictures for shape in p.shapes})

    def note(self, remark: str, sample: Sample) -> None:
        self._notes[remark].append(sample.name)

    def notes(self) -> tuple[str, ...]:
        return grouped(self._notes)

    def _picture(self, sample: Sample, annotations: Annotations) -> Picture:
        size, shapes = _size(sample.inputs[0]), []
        about: dict[object, list[Label]] = defaultdict(list)
        for label in annotations.labels:
            about[next(iter(label.arguments), None)].append(label)
            if label.holds and label.predicate not in self._held:
                self.note(f"{label.predicate} labels left out, for lack of a place", sample)
        for region in annotations.regions:
            labels = about[region.name]
            true = [label for label in labels if label.holds]
            if Label(OBJECT, (region.name,), False) in labels or (region.detected and not true):
                continue
            if has_area(box := clipped(region.box, size)):
                name, crowd = self._name(sample, true), Label(CROWD, (region.name,)) in true
                shapes.append(Shape([name], box, _words(true, ATTRIBUTE), crowd))
            else:
                self.note("boxes without an area inside their image left out", sample)
        return Picture(sample, size, shapes, OBJECT in annotations.complete)

    def _name(self, sample: Sample, labels: list[Label]) -> str:
        names = _words(labels, NAME)
        if not names:
            self.note(f"boxes without a name written as “{UNNAMED}”", sample)
        elif len(names) > 1:
            self.note("boxes with several names written with their newest", sample)
        return names[-1] if names else UNNAMED


def _words(labels: list[Label], predicate: str) -> list[str]:
    return [str(each.arguments[-1]) for each in labels if each.predicate == predicate]


def _size(image: Input) -> Size | None:
    if image.size is None and image.path and image.path.is_file():
        return examine(image.path)[1]
    return image.size
