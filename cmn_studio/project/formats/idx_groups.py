"""Makes samples of several digits from idx files, for a template that has a task for them."""

from collections.abc import Sequence
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.plugin import DigitTask, Split
from cmn_studio.project.formats.entries import (
    Contents,
    ImageEntry,
    Part,
    QuestionEntry,
    SampleEntry,
    SceneEntry,
)
from cmn_studio.project.formats.shapes import ALL_OBJECTS, OBJECT
from cmn_studio.project.records import Label, Region
from cmn_studio.project.sheets import cells, sheet_size

DIGIT = "digit"
FULLY_LABELLED = ALL_OBJECTS | {(DIGIT, 2)}

_USUAL_SIZE = 28, 28


def of_images(
    path: Path, images: Sequence[ImageEntry], split: Split | None, task: DigitTask
) -> Contents:
    samples = _samples([(image.path.name, image.path) for image in images], split, task)
    left_over = images[len(samples) * len(task.inputs) :]
    notes = [("images left over, each a sample of its own", i.path.name) for i in left_over]
    scenes = [SceneEntry(i.path.name, split, (), (), file=i.path) for i in left_over]
    return Contents(path, scenes, notes=notes, format="idx images", images=images, samples=samples)


def of_labels(
    path: Path, names: Sequence[str], split: Split | None, digits: bytes, task: DigitTask
) -> Contents:
    """Only samples that never train are told their digits; the others have just the answer."""
    if max(digits, default=0) > 9:
        raise StudioError(f"{path} has labels above 9, which are no digits; use a blank project")
    samples, size = _samples([(name, None) for name in names], split, task), len(task.inputs)
    values = [digits[number * size : (number + 1) * size] for number in range(len(samples))]
    questions = [
        QuestionEntry(sample.name, split, task.text, task.query, str(task.answer(own)))
        for sample, own in zip(samples, values, strict=True)
    ]
    is_held_out = split in ("val", "test")
    scenes = _scenes(samples, values, size) if is_held_out else []
    kept = "held out with their digit labels" if is_held_out else "to train without digit labels"
    notes = [(f"samples of {size} digits with the answer to {task.query}, {kept}", path.name)]
    return Contents(path, scenes, questions, notes=notes, format="idx labels", samples=samples)


def _samples(
    images: Sequence[tuple[str, Path | None]], split: Split | None, task: DigitTask
) -> list[SampleEntry]:
    """Neighbours go together, so each image is used once and stays in the split of its file."""
    samples, size = [], len(task.inputs)
    for start in range(0, len(images) - size + 1, size):
        own = images[start : start + size]
        stems = [image.rpartition(".")[0] for image, _ in own]
        name = "+".join([stems[0], *(stem.rpartition("-")[2] for stem in stems[1:])])
        parts = [Part(role, *image) for role, image in zip(task.inputs, own, strict=True)]
        samples.append(SampleEntry(name, split, parts))
    return samples


def _scenes(samples: Sequence[SampleEntry], values: Sequence[bytes], size: int) -> list[SceneEntry]:
    sizes = [_USUAL_SIZE] * size
    regions = [Region(f"o{number}", box) for number, box in enumerate(cells(sizes))]
    objects = [Label(OBJECT, (region.name,)) for region in regions]
    exclusive, whole = frozenset({DIGIT}), sheet_size(sizes)
    scenes = []
    for sample, own in zip(samples, values, strict=True):
        labels = objects + [Label(DIGIT, (r.name, d)) for r, d in zip(regions, own, strict=True)]
        scenes.append(
            SceneEntry(sample.name, sample.split, regions, labels, FULLY_LABELLED, exclusive, whole)
        )
    return scenes
