"""An answer-set program before and after grounding, as plain data.

As in clingo, an atom is a positive number, and its negative is the literal ``not atom``.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cmn_studio.errors import Position
from cmn_studio.logic.clauses import Clause, Origin
from cmn_studio.logic.terms import Indicator, Term

MARK = "$answer_sets"


class File(NamedTuple):
    """``text`` is what clingo reads. It has the lines and columns of what was written."""

    name: str
    text: str
    written: str


class Rule(NamedTuple):
    """Without heads it is a constraint. With ``weights``, the body's must reach ``bound``."""

    heads: tuple[int, ...]
    body: tuple[int, ...]
    is_choice: bool = False
    weights: tuple[int, ...] | None = None
    bound: int = 0
    origin: Origin | None = None


class Network(NamedTuple):
    """A ground ``nn`` atom. ``atoms`` has a row for each choice, with an atom for each value."""

    module: str
    inputs: tuple[Term, ...]
    values: tuple[Term, ...]
    atoms: tuple[tuple[int, ...], ...]
    origin: Origin


class Case(NamedTuple):
    """Where the literals of ``condition`` hold, the guessed atoms of each stable model."""

    condition: tuple[int, ...]
    models: list[tuple[int, ...]]


@dataclass
class GroundProgram:
    """``given`` has the heads of each probabilistic clause that came from outside.

    An atom is ``guessed`` if the random atoms do not settle it by themselves. ``components`` lists
    the cases of each independent group of those, unless ``refusal`` says why it cannot.
    """

    terms: dict[int, Term] = field(default_factory=dict)
    facts: dict[int, Origin | None] = field(default_factory=dict)
    """Those without an origin came from outside."""
    rules: list[Rule] = field(default_factory=list)
    networks: list[Network] = field(default_factory=list)
    given: list[tuple[int, ...]] = field(default_factory=list)
    guessed: set[int] = field(default_factory=set)
    components: list[list[Case]] = field(default_factory=list)
    refusal: tuple[str, Position] | None = None
    shown: set[Indicator] | None = None
    constants: dict[Term, Term] = field(default_factory=dict)

    @property
    def variables(self) -> list[tuple[int, ...]]:
        """The atoms of each random variable: first the networks', then the given ones."""
        return [*(row for network in self.networks for row in network.atoms), *self.given]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Unlinked(Clause):
    """A file that waits for the others. It ``mentions`` predicates, each at its first place."""

    file: File
    mentions: Mapping[Indicator, Position]
    concludes: frozenset[Indicator]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Linked(Clause):
    """Keeps the ground program beside its clauses. ``random`` has a clause for each variable."""

    ground: GroundProgram
    random: tuple[Clause, ...]
    predicates: frozenset[Indicator]
    notes: tuple[str, ...]


def linked_part(predicates: Mapping[Indicator, Sequence[Clause]]) -> Linked | None:
    return next((c for c in predicates.get((MARK, 0), ()) if type(c) is Linked), None)
