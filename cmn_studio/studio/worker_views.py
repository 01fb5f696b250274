"""What the window needs to know of a project, since it never opens the database itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cmn_studio.plugin import Split, TourStop
from cmn_studio.project.records import Box, Sample, WeightsVersion

Source = str | tuple[str, ...]
"""The path of an image, or the paths of those that make one sheet."""


def source_of(sample: Sample) -> Source | None:
    paths = tuple(str(each.path) for each in sample.inputs if each.path)
    if len(paths) < len(sample.inputs):
        return None
    return paths if sample.has_parts else paths[0]


@dataclass(frozen=True)
class Catalogue:
    """The samples, column by column: 100,000 of them unpickle in milliseconds this way."""

    ids: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    splits: tuple[Split | None, ...] = ()
    paths: tuple[Source | None, ...] = ()
    """None where a sample's annotations were imported, and an image was not."""


@dataclass(frozen=True)
class Overview:
    """Everything small that an edit can change."""

    fingerprint: object = None
    """Differs after any change to the project or its knowledge files, by whichever program."""
    undo: str | None = None
    redo: str | None = None
    queries: Mapping[str, str] = field(default_factory=dict)
    knowledge: Mapping[str, str] | None = None
    """None while one of the files cannot be read."""
    questions: int = 0
    corrections: Mapping[int, int] = field(default_factory=dict)
    """How many each sample has, by its id."""
    weights: tuple[WeightsVersion, ...] = ()
    current_weights: int | None = None


@dataclass(frozen=True)
class Opening:
    """What is read once, when a project is opened."""

    overview: Overview = Overview()
    catalogue: Catalogue = Catalogue()
    tour: tuple[TourStop, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    has_backbone: bool = False


@dataclass(frozen=True)
class StoredBox:
    """A box that was drawn, moved or imported, or a detection that is named or ``denied``."""

    name: str
    box: Box
    words: tuple[str, ...]
    detected: bool = False
    denied: bool = False

    @property
    def caption(self) -> str:
        return ", ".join(self.words)
