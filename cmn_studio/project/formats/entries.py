"""What readers find in files, before it is matched with what the project has."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cmn_studio.plugin import Split
from cmn_studio.project.records import Label, Region, Size


@dataclass(frozen=True, slots=True)
class ImageEntry:
    path: Path
    content_hash: str
    size: Size


@dataclass(frozen=True, slots=True)
class SceneEntry:
    """Annotations of the image with that file name, or with a path that ends that way.

    Labels refer to regions by name; merging may rename both. ``complete`` has the name and arity
    of each fully labelled predicate. An ``exclusive`` one holds for one last argument at most.
    ``size`` is that of the image on which the boxes were drawn; ``relative`` boxes are fractions
    of it. ``file`` is the image itself, where the reader knows it. A ``stand_in`` is used for as
    long as the project has no other image for the sample.
    """

    image: str
    split: Split | None
    regions: Sequence[Region]
    labels: Sequence[Label]
    complete: frozenset[tuple[str, int]] = frozenset()
    exclusive: frozenset[str] = frozenset()
    size: Size | None = None
    relative: bool = False
    file: Path | None = None
    stand_in: ImageEntry | None = None


@dataclass(frozen=True, slots=True)
class QuestionEntry:
    image: str
    split: Split | None
    text: str
    query: str | None
    answer: str | None
    is_correction: bool = False


class Part(NamedTuple):
    """One input of a sample. ``image`` and ``file`` are as in a ``SceneEntry``."""

    name: str
    image: str
    file: Path | None = None


@dataclass(frozen=True, slots=True)
class SampleEntry:
    """A sample of several images. The file's scenes and questions know it by ``name``."""

    name: str
    split: Split | None
    parts: Sequence[Part]


@dataclass(frozen=True, slots=True)
class Contents:
    """All that one file holds, unless it is an image. ``knowledge`` is checked ProbLog text.

    ``skipped`` has a reason and an example for each thing left out, and ``notes`` the same for
    each thing assumed or simplified. ``format`` names the file's kind in the report.
    ``images`` are those that were extracted from the file.
    """

    source: Path
    scenes: Sequence[SceneEntry] = ()
    questions: Sequence[QuestionEntry] = ()
    knowledge: str | None = None
    skipped: Sequence[tuple[str, str]] = ()
    notes: Sequence[tuple[str, str]] = ()
    format: str = ""
    images: Sequence[ImageEntry] = ()
    samples: Sequence[SampleEntry] = ()
