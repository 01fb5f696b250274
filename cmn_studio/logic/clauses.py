"""Clauses: what every notation is read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.terms import Indicator, Term, Var, arguments, indicator, is_ground, variables

CHOICE_TOLERANCE = 1e-9
_ROUNDING = 1e-15

WORD: Indicator = ("word", 1)
"""As a module's argument, the module's own vector for that word."""
BOX: Indicator = ("box", 1)
"""As a module's argument in a project, a region's box and the size of its image."""

Learnable = Literal["given", "unknown"]
"""``t(0.3)`` or ``t(_)``."""


@dataclass(frozen=True, slots=True)
class Neural:
    """An ``nn`` annotation.

    With neither ``output`` nor ``values``, the module gives the head's probability. With both,
    it chooses one of the values. With ``output`` alone, that is bound to the module's tensor.
    """

    module: Term
    inputs: tuple[Term, ...]
    output: Term | None = None
    values: Term | None = None
    part: tuple[int, int] = 0, 1
    """Which of how many choices this is, where one output of the module holds several."""

    @property
    def reads_boxes_only(self) -> bool:
        """Such a module is geometry: it needs no pixels, and serves labelled boxes too."""
        return bool(self.inputs) and all(indicator(term) == BOX for term in self.inputs)

    @property
    def words(self) -> list[Term]:
        return [arguments(term)[0] for term in self.inputs if indicator(term) == WORD]


class Origin(NamedTuple):
    """The statement, in another notation, that a ground clause is an instance of."""

    position: Position
    text: str
    bindings: tuple[tuple[str, Term], ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Clause:
    """A fact or a rule. Several heads are exclusive, and then each has one of ``weights``.

    Clauses compare by identity: two facts written alike are independent.
    """

    heads: tuple[Term, ...]
    body: Term | None = None
    weights: tuple[Term, ...] = ()
    neural: Neural | None = None
    position: Position | None = None
    learnable: tuple[Learnable | None, ...] = ()
    """For each weight, if any is written with ``t``. ``weights`` then has their starting values."""
    confidence: float = 1.0
    """With the weight as its strength, the truth value under ``pln``. Others ignore it."""
    origin: Origin | None = None

    @property
    def statement(self) -> object:
        """Equal for the clauses that are one rule to their author."""
        return self.origin.position if self.origin else self

    @property
    def is_fact(self) -> bool:
        return self.body is None and self.neural is None

    @property
    def is_ground_fact(self) -> bool:
        """Whether it has one head, and neither a variable nor a body."""
        if self.body is not None or self.neural or len(self.heads) > 1:
            return False
        return is_ground(self.heads[0]) and (not self.weights or is_ground(self.weights[0]))

    @property
    def is_written(self) -> bool:
        """False for the clauses that the engine makes of nested goals."""
        return self.origin is not None or not indicator(self.heads[0])[0].startswith("$")

    @property
    def is_random(self) -> bool:
        if self.neural:
            return self.neural.output is None or self.neural.values is not None
        return bool(self.weights)

    @property
    def annotation(self) -> tuple[Term, ...]:
        """The terms written before ``::``."""
        if not (neural := self.neural):
            return self.weights
        parts = (neural.module, *neural.inputs, neural.output, neural.values)
        return tuple(part for part in parts if part is not None)

    def variables(self) -> list[Var]:
        """Each variable once, in the order in which a derivation lists their values."""
        body = () if self.body is None else (self.body,)
        return list(dict.fromkeys(variables(*self.heads, *self.annotation, *body)))


def check_probabilities(probabilities: Sequence[float], position: Position | None) -> None:
    for probability in probabilities:
        if not 0 <= probability <= 1:
            raise StudioError(f"a probability lies between 0 and 1, not {probability}", position)
    if (total := sum(probabilities)) > 1 + CHOICE_TOLERANCE:
        raise StudioError(
            f"the probabilities of an exclusive choice sum to {total:.12g}, which is more than 1",
            position,
        )


def distribution(probabilities: Sequence[float]) -> tuple[float, ...]:
    """The weights of a choice's heads, and of none of them if they leave room; they sum to 1."""
    weights = [float(probability) for probability in probabilities]
    # Only a sum can be 1 but for rounding; a lone 0.9999999999 means what it says.
    if (rest := 1 - sum(weights)) > _ROUNDING * len(weights) or len(weights) == 1:
        weights.append(max(rest, 0.0))
    total = sum(weights)
    return tuple(weight / total for weight in weights)
