"""Reads classes and splits from the names of the folders that images are in."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from cmn_studio.project.formats.entries import Contents, SceneEntry
from cmn_studio.project.formats.places import IMAGES, split_around, split_named
from cmn_studio.project.formats.shapes import CLASS
from cmn_studio.project.formats.yolo import CLASS_LIST
from cmn_studio.project.records import Label

_PARTS_OF_DATA_SETS = {
    *("annotation", "ann", "depth", "frame", "gt", "image", "img", "jpegimage", "label"),
    *("mask", "photo", "picture", "rgb", "segmentation", "thumbnail"),
}


def read(
    images: Sequence[Path], files: Sequence[Contents], named: Collection[Path], classes: bool | None
) -> list[Contents]:
    """One ``Contents`` for each folder that says something about its images.

    With ``classes`` None, folders are classes only in the layout ``train/cat``, ``train/dog``.
    """
    by_folder = defaultdict(list)
    for image in images:
        by_folder[image.parent].append(image)
    boxed = {scene.file.parent for f in files for scene in f.scenes if scene.file and scene.regions}
    data_sets = {file.source.parent for file in files if file.format == CLASS_LIST}
    holds_classes = cache(_holds_classes)
    found, unsure = [], []
    for folder, paths in by_folder.items():
        possible = classes is None and folder not in boxed and _could_be_class(folder)
        if classes or (
            possible and split_named(folder.parent.name) and holds_classes(folder.parent)
        ):
            found.append(_class(folder, paths))
        elif data_sets.intersection(folder.parents) and (split := split_around(paths[0], IMAGES)):
            found.append(
                Contents(folder, [SceneEntry(p.name, split, (), (), file=p) for p in paths])
            )
        elif possible and folder.parent in named and not files:
            unsure.append(folder)
    if len(unsure) > 1:
        remark = "folders not taken as classes; --classes takes them"
        found += [Contents(folder, notes=[(remark, folder.name)]) for folder in unsure]
    return found


def _class(folder: Path, paths: Sequence[Path]) -> Contents:
    split, labels = split_named(folder.parent.name), [Label(CLASS, (folder.name,))]
    exclusive = frozenset({CLASS})
    scenes = [SceneEntry(p.name, split, (), labels, exclusive=exclusive, file=p) for p in paths]
    notes = [("folders taken as classes; --no-classes leaves them", folder.name)]
    return Contents(folder, scenes, notes=notes)


def _holds_classes(folder: Path) -> bool:
    return sum(_could_be_class(each) and each.is_dir() for each in folder.glob("[!.]*")) > 1


def _could_be_class(folder: Path) -> bool:
    name = folder.name.lower()
    return name.removesuffix("s") not in _PARTS_OF_DATA_SETS and not split_named(name)
