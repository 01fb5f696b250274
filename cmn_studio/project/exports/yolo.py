"""Writes a project's images and boxes as a YOLO data set: images, labels and data.yaml."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path

import yaml

from cmn_studio.errors import StudioError
from cmn_studio.files import reporting
from cmn_studio.progress import track
from cmn_studio.project.boxes import scaled
from cmn_studio.project.exports.objects import Objects, Picture
from cmn_studio.project.extraction import safe_name
from cmn_studio.project.formats.places import IMAGES, LABELS
from cmn_studio.project.formats.shapes import Shape
from cmn_studio.project.images import split_suffix
from cmn_studio.project.naming import name_parts
from cmn_studio.project.records import ExportReport, Size
from cmn_studio.project.store import Store

_NO_SPLIT = "unsplit"


def write(store: Store, out: Path) -> ExportReport:
    """The folder is built aside, so that it appears whole or not at all."""
    with reporting("write", out):
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise StudioError(f"{out} is in use; a YOLO data set needs a new or empty folder")
        objects, target = Objects(store), out.resolve()
        target.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as aside:
            counts = _Writer(objects, Path(aside) / "set").write()
            if target.exists():
                target.rmdir()
            (Path(aside) / "set").rename(target)
    return ExportReport((out,), counts, objects.notes())


class _Writer:
    def __init__(self, objects: Objects, folder: Path) -> None:
        self._objects, self._folder = objects, folder
        self._classes = {name: number for number, name in enumerate(objects.names)}
        self._stems: set[str] = set()
        self._counts = Counter(images=0, boxes=0, classes=len(self._classes))

    def write(self) -> dict[str, int]:
        self._folder.mkdir()
        for picture in track(self._objects.pictures, "Writing images and boxes"):
            stem = self._stem(picture)
            self._copy_image(picture, stem)
            self._write_boxes(picture, stem)
        self._write_description()
        return dict(self._counts)

    def _stem(self, picture: Picture) -> str:
        """Its own, even beside an image that differs only in suffix or letter case."""
        *folders, name = map(safe_name, name_parts(split_suffix(picture.sample.name)[0]))
        # Trainers find the labels by replacing the last folder of this name.
        folders = [f"{each}_" if each in (IMAGES, LABELS) else each for each in folders]
        wanted = "/".join([picture.sample.split or _NO_SPLIT, *folders, name])
        choices = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
        stem = next(each for each in choices if each.casefold() not in self._stems)
        if stem != wanted:
            self._objects.note("images renamed, to have a label file of their own", picture.sample)
        self._stems.add(stem.casefold())
        return stem

    def _copy_image(self, picture: Picture, stem: str) -> None:
        if (path := picture.sample.inputs[0].path) and path.is_file():
            shutil.copyfile(path, self._place(IMAGES, stem + path.suffix))
            self._counts["images"] += 1
        else:
            self._objects.note("images not copied, since they are missing", picture.sample)

    def _write_boxes(self, picture: Picture, stem: str) -> None:
        sample, shapes, size = picture.sample, picture.shapes, picture.size
        if shapes and not size:
            self._objects.note("boxes left out, since their image's size is not known", sample)
        elif shapes or picture.complete:
            lines = [_line(shape, size, self._classes) for shape in shapes if size]
            self._place(LABELS, f"{stem}.txt").write_text("".join(lines))
            self._counts["boxes"] += len(lines)
        if not picture.complete:
            remark = "images not fully annotated, whose other objects a trainer takes as background"
            self._objects.note(remark, sample)

    def _write_description(self) -> None:
        splits = {picture.sample.split or _NO_SPLIT for picture in self._objects.pictures}
        folders = {split: f"{IMAGES}/{split}" for split in sorted(splits)}
        if _NO_SPLIT in folders and "train" not in folders:
            folders["train"] = folders.pop(_NO_SPLIT)
        description = {**folders, "names": dict(enumerate(self._classes))}
        text = yaml.safe_dump(description, allow_unicode=True, sort_keys=False)
        (self._folder / "data.yaml").write_text(text, encoding="utf-8")

    def _place(self, kind: str, name: str) -> Path:
        path = self._folder / kind / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _line(shape: Shape, size: Size, classes: Mapping[str, int]) -> str:
    # With one digit more than the edges, the centre is exact and the box stays within the image.
    left, top, right, bottom = (round(side, 7) for side in scaled(shape.box, size, (1, 1)))
    values = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    return f"{classes[shape.names[0]]} {' '.join(f'{value:.8f}' for value in values)}\n"
