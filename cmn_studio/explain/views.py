"""Answers and their explanations, as plain data that can cross to another process."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from cmn_studio.errors import Position

Value = str | int | float


@dataclass(frozen=True)
class Answer:
    """One instance of a query. Where it is not ``exact``, the truth lies in ``low`` to ``high``."""

    term: str
    bindings: Mapping[str, Value]
    probability: float
    log_probability: float | None
    exact: bool
    low: float
    high: float
    confidence: float | None = None
    """Under ``pln``, where ``probability`` is the strength."""

    @property
    def rank(self) -> float:
        """A sort key that still tells apart probabilities too small for a float."""
        return -math.inf if self.log_probability is None else self.log_probability


@dataclass(frozen=True)
class Result:
    """A query's answers about one image, or about the knowledge alone, likeliest first."""

    query: str
    image: str | None
    variables: tuple[str, ...]
    answers: tuple[Answer, ...]
    method: str
    """How the numbers were got, in words for the user: "exact", "sampled, 99.99% interval"."""
    options: tuple[Answer, ...]
    """The answers as a person gives them in ``term``: yes and no, or the variables' values."""
    inapplicable: float
    """The probability that a ``unique`` fails, so that the question does not apply."""
    hints: tuple[str, ...] = ()
    """Why the answer may not mean what it seems to: a misspelt value, or missing labels."""

    @property
    def best(self) -> str | None:
        return next((option.term for option in self.options if option.rank > -math.inf), None)


@dataclass(frozen=True)
class Step:
    """One goal of a query: for each region, the chance that ``variable`` can be it so far."""

    goal: str
    """As ``write(goal, spaced=True)`` gives it."""
    caption: str
    variable: str
    attention: Mapping[str, float]
    map: tuple[tuple[float, ...], ...] | None = None
    """A module's own attention over the whole image, as rows from the top."""


@dataclass(frozen=True)
class Proof:
    """One way in which a node holds. ``children`` must hold and ``against`` must not."""

    rule: str | None
    position: Position | None
    bindings: Mapping[str, str]
    children: tuple[str, ...]
    against: tuple[str, ...] = ()


NodeKind = Literal["query", "rule", "fact", "label", "module", "or", "not", "count"]


@dataclass(frozen=True)
class TreeNode:
    """``proofs`` holds the strongest of its ``proof_count`` proofs, strongest first."""

    term: str
    kind: NodeKind
    probability: float
    regions: tuple[str, ...]
    module: str | None
    proofs: tuple[Proof, ...]
    proof_count: int
    confidence: float | None = None
    revised: bool = False
    """Whether ``pln+revision`` merged several of its proofs."""


@dataclass(frozen=True)
class Tree:
    """Nodes by id. A shared node stands once, and a later proof may lead back to an ancestor."""

    root: str
    nodes: Mapping[str, TreeNode]
    method: str


@dataclass(frozen=True)
class Suspect:
    """A fact's probability before and after assuming the expected answer."""

    term: str
    prior: float
    posterior: float
    module: str | None
    regions: tuple[str, ...]


@dataclass(frozen=True)
class FactGradient:
    """``gradient`` is the loss's derivative by the fact's probability: negative pulls it up."""

    term: str
    probability: float
    gradient: float
    module: str | None
    regions: tuple[str, ...]


@dataclass(frozen=True)
class RuleGradient:
    """The loss's derivative by a weight on the whole rule, and the facts that it reads."""

    rule: str
    position: Position | None
    gradient: float
    facts: tuple[str, ...]


Health = Literal["flowing", "frozen", "unreached", "vanishing", "exploding"]


@dataclass(frozen=True)
class ParameterGradient:
    """The norm of the gradient in a module, or in one of its layers."""

    name: str
    norm: float
    health: Health
    layers: tuple["ParameterGradient", ...] = ()


@dataclass(frozen=True)
class GradientFlow:
    """From the loss ``-log P(expected)`` through rules and facts to modules, most affected first.

    ``loss`` is None where the expected answer is impossible, so that nothing flows.
    """

    expected: str
    loss: float | None
    method: str
    rules: tuple[RuleGradient, ...]
    facts: tuple[FactGradient, ...]
    modules: tuple[ParameterGradient, ...]
    suspects: tuple[Suspect, ...]


@dataclass(frozen=True)
class Explanation:
    """``tree`` explains the option ``answer``; it is None where there is no option at all."""

    result: Result
    answer: str | None
    steps: tuple[Step, ...]
    tree: Tree | None
    claim: str | None = None
    """The goal that holds just where ``answer`` is right, in ProbLog."""
