"""What a project holds, as plain values that outlive a database session."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cmn_studio.plugin import Split

Box = tuple[float, float, float, float]
"""Left, top, right, bottom, in pixels of the upright image."""

Size = tuple[int, int]
"""Width and height, in pixels of the upright image."""

Value = str | int | float


@dataclass(frozen=True, slots=True)
class Input:
    """One image of a sample. ``path`` is None until the file itself is imported."""

    name: str
    path: Path | None
    content_hash: str | None
    size: Size | None = None
    """Width and height of the upright image, from the file or else from its annotations."""
    size_is_assumed: bool = False
    """Boxes came as fractions, before their image. They are scaled when it comes."""


@dataclass(frozen=True, slots=True)
class Sample:
    """What a query is asked about. ``name`` is unique in the project."""

    id: int
    name: str
    split: Split | None
    inputs: tuple[Input, ...]

    @property
    def has_parts(self) -> bool:
        """Whether it has several images, and so its boxes are in pixels of their sheet."""
        return len(self.inputs) > 1


@dataclass(frozen=True, slots=True)
class Region:
    """A box with a name such as ``o3``, which stays its own within the sample.

    A ``detected`` region came from the backbone rather than from an annotation.
    """

    name: str
    box: Box
    detected: bool = False


@dataclass(frozen=True, slots=True)
class Label:
    """A ground fact about a sample, such as ``color(o3, red)``, said to hold or not."""

    predicate: str
    arguments: tuple[Value, ...]
    holds: bool = True


@dataclass(frozen=True, slots=True)
class Annotations:
    """A sample's stored regions and labels.

    For a predicate in ``complete``, whatever is not labelled is false.
    """

    regions: tuple[Region, ...] = ()
    labels: tuple[Label, ...] = ()
    complete: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Question:
    """An imported question or a user's correction. ``answer`` is written as on the command line."""

    id: int
    sample_id: int
    text: str
    query: str | None
    answer: str | None
    is_correction: bool


@dataclass(frozen=True, slots=True)
class WeightsVersion:
    """Adopted weights: a safetensors file in the project for each fine-tuned module."""

    id: int
    created: str
    note: str
    files: Mapping[str, Path]


@dataclass(frozen=True, slots=True)
class ImportReport:
    """What an import added, as counts by kind, and what it skipped, with the reasons.

    ``read`` counts files by format. ``notes`` says what was assumed or simplified.
    """

    added: Mapping[str, int]
    skipped: tuple[str, ...]
    read: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class FoundImages:
    """The first few of the ``count`` image files that an import is about to check and add."""

    paths: tuple[Path, ...]
    count: int


@dataclass(frozen=True, slots=True)
class ExportReport:
    """The files or folders that were written, counts by kind, and what was left out."""

    paths: tuple[Path, ...]
    counts: Mapping[str, int]
    notes: tuple[str, ...] = ()
