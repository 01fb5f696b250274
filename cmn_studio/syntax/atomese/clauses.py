"""Clauses that remember what they were in Atomese."""

from dataclasses import dataclass, field

from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator
from cmn_studio.syntax.atomese.atoms import Atom
from cmn_studio.syntax.atomese.expansion import Value

DEFINITIONS: Indicator = ("$defined", 0)


@dataclass(frozen=True, slots=True, eq=False)
class Stated(Clause):
    """A stored atom. There is one for each, however often it is written."""


@dataclass(frozen=True, slots=True, eq=False)
class Implied(Clause):
    """Bookkeeping that nobody wrote as such: it is neither counted nor drawn."""


@dataclass(frozen=True, slots=True, eq=False)
class Definitions(Implied):
    """What a file defines, for queries to use."""

    values: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, eq=False)
class Unlinked(Clause):
    """A rule or a query, whose goals depend on what all files define."""

    atom: Atom = field(kw_only=True)
