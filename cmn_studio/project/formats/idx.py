"""Reads MNIST's idx files. Images and labels meet by name: ``train-00007``."""

import gzip
import math
import re
import struct
import zlib
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash, reporting
from cmn_studio.plugin import DigitTask, Split
from cmn_studio.progress import track
from cmn_studio.project.extraction import Extraction, safe_name
from cmn_studio.project.formats import idx_groups
from cmn_studio.project.formats.entries import Contents, SceneEntry
from cmn_studio.project.formats.idx_groups import DIGIT, FULLY_LABELLED
from cmn_studio.project.formats.places import split_named
from cmn_studio.project.formats.shapes import CLASS, OBJECT
from cmn_studio.project.records import Label, Region

FILE_NAME = re.compile(r"(.*?)[-_.]?(images|labels)?[-_.]?idx\d[-_.]ubyte(\.gz)?", re.IGNORECASE)
MOST_ITEMS, MOST_BYTES = 1_000_000, 2**30

_WHOLE_IMAGE = (Region("o0", (0, 0, 1, 1)),)
_DIGIT_LABELS = [(Label(OBJECT, ("o0",)), Label(DIGIT, ("o0", digit))) for digit in range(10)]


def read(
    path: Path, extraction: Extraction, task: DigitTask | None, user_split: Split | None
) -> Contents:
    shape, data = _load(path)
    prefix = safe_name(FILE_NAME.sub(r"\1", path.name) or "image")
    word = re.split("[-_.]", prefix)[-1]
    split: Split | None = "test" if word == "t10k" else split_named(word)
    digits = max(5, len(str(shape[0] - 1)))
    names = [f"{prefix}-{index:0{digits}d}.pgm" for index in range(shape[0])]
    if len(shape) == 1 and task:
        return idx_groups.of_labels(path, names, user_split or split, data, task)
    if len(shape) == 1:
        return _labels(path, names, split, data)
    _, height, width = shape
    header, step = f"P5 {width} {height} 255\n".encode(), width * height
    folder = content_hash(data)[:16]
    images = [
        extraction.add(folder, name, header + data[i * step : (i + 1) * step], (width, height))
        for i, name in enumerate(track(names, f"Reading {path.name}"))
    ]
    if task:
        return idx_groups.of_images(path, images, split, task)
    scenes = [SceneEntry(each.path.name, split, (), (), file=each.path) for each in images]
    return Contents(path, scenes, images=images, format="idx images")


def _labels(path: Path, names: list[str], split: Split | None, data: bytes) -> Contents:
    pairs = zip(names, data, strict=True)
    if max(data, default=0) >= len(_DIGIT_LABELS):
        remark = "labels above 9, so read as class(Number) rather than as digits"
        scenes = [SceneEntry(name, split, (), [Label(CLASS, (value,))]) for name, value in pairs]
    else:
        remark = "labels from 0 to 9, read as digit(o0, Digit)"
        complete, exclusive = FULLY_LABELLED, frozenset({DIGIT})
        scenes = [
            SceneEntry(n, split, _WHOLE_IMAGE, _DIGIT_LABELS[v], complete, exclusive, relative=True)
            for n, v in pairs
        ]
    return Contents(path, scenes, notes=[(remark, path.name)], format="idx labels")


def _load(path: Path) -> tuple[tuple[int, ...], bytes]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with reporting("read", path), opener(path, "rb") as file:
            if (magic := file.read(4)) not in (b"\0\0\x08\x01", b"\0\0\x08\x03"):
                raise StudioError(f"{path}: this is no idx file of 8-bit images or labels")
            shape = struct.unpack(f">{magic[3]}I", file.read(4 * magic[3]))
            if shape[0] > MOST_ITEMS or (length := math.prod(shape)) > MOST_BYTES:
                raise StudioError(f"{path}: an idx file may hold {MOST_ITEMS:,} items and 1 GiB")
            data = file.read(length + 1)
    except (EOFError, struct.error, zlib.error):
        raise StudioError(f"{path}: the file is cut short or damaged") from None
    if len(data) != length or 0 in shape[1:]:
        raise StudioError(f"{path}: the file is not as long as its header says")
    return shape, data
