"""What a plug-in offers. Importing this, or a template, must not import torch or Qt."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module, metadata, resources
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from cmn_studio.errors import StudioError, UnlearntWord, UsersFault
from cmn_studio.progress import Cancelled, Progress, report, track

if TYPE_CHECKING:
    import torch

    from cmn_studio.modules.cog import CogModule

__all__ = [
    "Backbone",
    "CogModule",
    "DigitTask",
    "Progress",
    "Split",
    "StudioError",
    "Template",
    "TourStop",
    "UnlearntWord",
    "load_template",
    "report",
    "resource",
    "template_names",
    "track",
]

Split = Literal["train", "val", "test"]
Panel = Literal["images", "image", "query", "answers", "tree", "gradients", "knowledge", "train"]


class Backbone(Protocol):
    """The frozen part of perception. It runs once per image and its results are cached."""

    @property
    def key(self) -> str:
        """Names the cache, so it must change whenever the features would."""

    def to(self, device: torch.device, /) -> object:
        """Move to a device."""

    def perceive(
        self, image: torch.Tensor, boxes: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return boxes ``[regions, 4]`` and their features ``[regions, size]``.

        ``image`` is upright RGB, uint8, ``[3, height, width]``, on the backbone's device. Boxes
        are left, top, right, bottom in its pixels. Without ``boxes``, detect the regions.
        """


@dataclass(frozen=True)
class TourStop:
    """One card of a template's tour. Its button opens ``image`` and ``query`` in ``panel``."""

    title: str
    text: str
    panel: Panel
    image: str | None = None
    query: str | None = None
    expected: str | None = None
    """The right answer, from which the gradient flow and the suspects start."""


@dataclass(frozen=True)
class DigitTask:
    """Makes the digits of imported idx files into samples, with one image for each of ``inputs``.

    Each is asked ``query``, whose ``answer`` follows from the sample's digits.
    """

    inputs: tuple[str, ...]
    text: str
    query: str
    answer: Callable[[Sequence[int]], object]


class Cell(NamedTuple):
    """Where the picture of a sample shows ``input[indices]``."""

    input: str
    indices: tuple[int, ...]
    box: tuple[float, float, float, float]


class OwnInputs(NamedTuple):
    """A sample's tensors by name, without a batch axis, as modules take them."""

    tensors: Mapping[str, torch.Tensor]
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Template:
    """A kind of project, found through the entry point group ``cmn_studio.templates``."""

    summary: str
    knowledge: tuple[Path, ...] = ()
    """Rule files, copied into each new project."""
    load_backbone: Callable[[], Backbone] | None = None
    load_modules: Callable[[], dict[str, torch.nn.Module]] = dict
    """New modules with their shipped weights, by the names that ``nn`` clauses use.

    A module takes one tensor ``[items, size]`` of region features per argument and returns
    probabilities: ``[items, values]`` for a choice, ``[items, 1]`` for a fact.
    """
    samples: Mapping[Split, Path | Callable[[Path], None]] = field(default_factory=dict)
    """Folders of images and annotations, copied into each new project and imported.

    A function makes the folder that it is given.
    """
    queries: Mapping[str, str] = field(default_factory=dict)
    """Saved queries by title. The window starts on the first."""
    tour: tuple[TourStop, ...] = ()
    read_sample: Callable[[str], OwnInputs] | None = None
    """In place of a backbone: gives a sample's inputs by its name."""
    caches_features: bool = True
    """False for a backbone that takes less time than a cache on disk would."""
    digit_task: DigitTask | None = None


BLANK = Template("No vocabulary and no modules: bring your own knowledge and labels")


LIVE = "live"
"""The template of projects made by ``cmn.inspect``, whose modules and data live in a script."""


def _without_script(sample: str) -> OwnInputs:
    raise StudioError(
        "this project's modules and data live in your script: run its cmn.inspect again, "
        "or take the facts from labels"
    )


TEMPLATES, MODULES = "cmn_studio.templates", "cmn_studio.modules"
"""The entry point groups. A module's entry is a function that makes it."""


def template_names() -> list[str]:
    return sorted(metadata.entry_points(group=TEMPLATES).names)


def load_template(name: str) -> Template:
    if name == LIVE:
        return Template("A model and a data set from a script", read_sample=_without_script)
    for entry in metadata.entry_points(group=TEMPLATES, name=name):
        with blaming(f"the plug-in {entry.name} ({entry.value})"):
            if not isinstance(template := entry.load(), Template):
                raise TypeError(f"a Template was expected, not {type(template).__name__}")
            return template
    known = ", ".join(template_names())
    raise StudioError(f"there is no template named {name!r}; the installed ones are {known}")


def module_names() -> list[str]:
    return sorted(metadata.entry_points(group=MODULES).names)


def load_module(name: str) -> torch.nn.Module | None:
    """A new module from the plug-in of that name, if there is one."""
    for entry in metadata.entry_points(group=MODULES, name=name):
        with blaming(f"the plug-in {entry.name} ({entry.value})"):
            module: torch.nn.Module = entry.load()()
            if not hasattr(module, "state_dict"):
                raise TypeError(f"a torch.nn.Module was expected, not {type(module).__name__}")
            return module
    return None


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Turns an exception in a plug-in into a message that names it."""
    try:
        yield
    except (StudioError, Cancelled):
        raise
    except (Exception, SystemExit) as error:
        raise UsersFault(source, error) from error


def resource(*parts: str) -> Path:
    """A file or folder under ``resources/``."""
    return Path(str(resources.files("cmn_resources"))).joinpath(*parts)


def __getattr__(name: str) -> object:
    # Loaded on first use, since it needs torch.
    if name != "CogModule":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("cmn_studio.modules.cog").CogModule
