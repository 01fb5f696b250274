"""Atomese, in the Scheme form and the indented form."""

from collections.abc import Mapping, Sequence

from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term


def read_clauses(text: str, file: str) -> list[Clause]:
    raise StudioError(f"{file}: Atomese cannot be read")


def link(clauses: list[Clause]) -> list[Clause]:
    return clauses


def recognises(text: str) -> bool:
    return False


def read_query(text: str, predicates: Mapping[Indicator, Sequence[Clause]]) -> Term:
    raise StudioError("Atomese cannot be read")
