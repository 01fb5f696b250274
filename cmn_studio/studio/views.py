"""What operations on a project return, as plain data that can cross to another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from cmn_studio.project.records import Box

Facts = Literal["modules", "labels", "both"]
"""Where facts about images come from."""
FACTS: tuple[Facts, ...] = get_args(Facts)


@dataclass(frozen=True)
class Concept:
    """What one module believes of a region. To fix it, correct ``query`` to one of ``options``."""

    name: str
    module: str
    query: str
    options: Mapping[str, float]
    label: str | None


@dataclass(frozen=True)
class RegionView:
    name: str
    box: Box
    concepts: tuple[Concept, ...]
    presence: float = 1.0
    """The probability that it is an object at all."""
    caption: str = ""
    """Its likeliest name, where modules read words."""


@dataclass(frozen=True, slots=True)
class Hit:
    """How well one image answers a query: by ``answer``, which is yes or its likeliest values."""

    image: str
    answer: str | None
    probability: float
    rank: float
    """The probability's logarithm, which still tells apart those too small for a float."""
    exact: bool
    low: float
    high: float
    is_none: bool = False
    """The answer is a count of 0, which comes last however sure it is."""
    confidence: float | None = None

    @property
    def order(self) -> tuple[bool, float]:
        """A sort key, best first."""
        return self.is_none, self.rank if self.is_none else -self.rank


@dataclass(frozen=True)
class Match:
    """A region of an image's strongest proof, and the fact about it there."""

    name: str
    box: Box
    caption: str


@dataclass(frozen=True)
class Outcome:
    """How a stored question was answered. ``predicted`` is None where nothing answers it."""

    question_id: int
    image: str
    text: str
    query: str
    expected: str
    predicted: str | None
    exact: bool

    @property
    def right(self) -> bool:
        return self.predicted == self.expected


@dataclass(frozen=True)
class Evaluation:
    outcomes: tuple[Outcome, ...]
    skipped: int = 0
    """Questions left out because their image, or under ``labels`` its labels, is missing."""

    @property
    def errors(self) -> int:
        return sum(not outcome.right for outcome in self.outcomes)

    @property
    def accuracy(self) -> float | None:
        return 1 - self.errors / len(self.outcomes) if self.outcomes else None


@dataclass(frozen=True)
class ModuleInfo:
    """``blame`` is the module's share of the gradient that the stored corrections send."""

    name: str
    parameters: int
    blame: float
    suspected: bool
    values: Mapping[str, float] = field(default_factory=dict)
    """The weights in use, if they are those of rules."""


@dataclass(frozen=True)
class Run:
    """A finished fine-tuning run. Nothing changes until it is kept."""

    modules: tuple[str, ...]
    examples: int
    notes: tuple[str, ...]
    """What the user should know: examples left out, or trained through an approximation."""
    seconds: float
    before: Evaluation
    after: Evaluation
    """Both on the same held-out questions, of which there may be none."""
    weights: Mapping[str, bytes]
    learnt: Mapping[str, float] = field(default_factory=dict)
    """The new values of the weights in rules."""

    @property
    def fixed(self) -> list[Outcome]:
        return self._changed(now_right=True)

    @property
    def broken(self) -> list[Outcome]:
        return self._changed(now_right=False)

    @property
    def is_worse(self) -> bool:
        return self.after.errors > self.before.errors

    def _changed(self, *, now_right: bool) -> list[Outcome]:
        pairs = zip(self.before.outcomes, self.after.outcomes, strict=True)
        return [new for old, new in pairs if new.right == now_right != old.right]
