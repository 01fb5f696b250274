"""Chooses the reader for a file. A new format is one more row in a table here."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cmn_studio.files import read_text
from cmn_studio.plugin import DigitTask, Split
from cmn_studio.project.extraction import Extraction
from cmn_studio.project.formats import (
    clevr_questions,
    clevr_scenes,
    coco,
    cvat,
    gqa_questions,
    gqa_scenes,
    idx,
    label_studio,
    labelme,
    tables,
    video,
    voc,
    yolo,
)
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.json_values import load_json
from cmn_studio.project.formats.xml_values import load_xml
from cmn_studio.syntax.notations import NAMES, SUFFIXES, read_clauses

KNOWN_KINDS = (
    "images, videos, COCO, Pascal VOC, YOLO, LabelMe, CVAT, Label Studio, MNIST idx, "
    "CLEVR and GQA scenes and questions, tables of samples, questions or triples, "
    "ConceptNet, Prolog, Atomese and NeurASP"
)


class Readers:
    """For one import."""

    def __init__(
        self,
        extraction: Extraction,
        fps: float,
        task: DigitTask | None = None,
        split: Split | None = None,
    ) -> None:
        self._read_idx = partial(idx.read, extraction=extraction, task=task, user_split=split)
        self._json_readers: tuple[Callable[[Path, Any], Contents | None], ...] = (
            coco.read,
            partial(labelme.read, extraction=extraction),
            label_studio.read,
            gqa_scenes.read,
            gqa_questions.read,
            clevr_scenes.read,
            clevr_questions.read,
        )
        read_video = partial(video.read, extraction=extraction, rate=fps)
        self._by_suffix: dict[str, Callable[[Path], Contents | None]] = {
            ".json": self._read_json,
            ".xml": _read_xml,
            **dict.fromkeys(SUFFIXES, _read_rules),
            **dict.fromkeys((".txt", ".names", ".yaml", ".yml"), yolo.Reader().read),
            **dict.fromkeys((".csv", ".tsv", ".csv.gz", ".tsv.gz"), tables.read),
            **dict.fromkeys(video.VIDEO_SUFFIXES, read_video),
        }

    def read(self, path: Path, *, named: bool = False) -> Contents | None:
        """None if the file is of no known kind; a ``StudioError`` if it is, but is faulty.

        A folder has text files of every sort, so only one that the user ``named`` may be a table.
        """
        if idx.FILE_NAME.fullmatch(path.name):
            return self._read_idx(path)
        suffix = "".join(path.suffixes[-2 if path.suffix.lower() == ".gz" else -1 :]).lower()
        contents = reader(path) if (reader := self._by_suffix.get(suffix)) else None
        return contents or (tables.read(path) if named and suffix == ".txt" else None)

    def _read_json(self, path: Path) -> Contents | None:
        document = load_json(path)
        return next(filter(None, (read(path, document) for read in self._json_readers)), None)


def _read_xml(path: Path) -> Contents | None:
    root = load_xml(path)
    return None if root is None else voc.read(path, root) or cvat.read(path, root)


def _read_rules(path: Path) -> Contents:
    text = read_text(path)
    read_clauses(text, str(path))
    return Contents(path, knowledge=text, format=NAMES[path.suffix.lower()])
