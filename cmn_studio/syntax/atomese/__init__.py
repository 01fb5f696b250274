"""Atomese, in the Scheme form and the indented form."""

import re
from collections.abc import Mapping

from cmn_studio.collector import paused_collector
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Term
from cmn_studio.syntax.atomese.atoms import Atom
from cmn_studio.syntax.atomese.catalogue import Catalogue, Predicates
from cmn_studio.syntax.atomese.clauses import DEFINITIONS, Definitions, Implied
from cmn_studio.syntax.atomese.expansion import Expander, Value
from cmn_studio.syntax.atomese.forms import COMMENT, read_statements
from cmn_studio.syntax.atomese.layout import write_atom
from cmn_studio.syntax.atomese.linking import check, link
from cmn_studio.syntax.atomese.queries import Asked, as_query, asked, compile_query, goal_of
from cmn_studio.syntax.atomese.statements import clauses_of
from cmn_studio.syntax.atomese.translation import query_atom

__all__ = [
    "SUFFIXES",
    "Asked",
    "Implied",
    "as_query",
    "asked",
    "goal_of",
    "link",
    "read_atom",
    "read_clauses",
    "read_query",
    "recognises",
    "write_query",
]

SUFFIXES = ".scm", ".atomese"
# What follows a capital word tells a type from a ProbLog variable, which an operator follows.
_START = re.compile(
    rf"""\ufeff?(?:\s|{COMMENT})*+(?:
    \#;|\(\s*(?:cog-|use-modules|newline\s*\)|(?:define|let\*?|begin|display)\s+[("\w])
    |\(?\s*[A-Z]\w*+(?:\s*["'(]|\s+(?!(?:is|mod|rem|div|xor)\b)\w)
    |\(?\s*(?:[A-Z]\w*(?:Link|Node)\b|(?:True|False|And|Or|Get|Bind|Satisfaction)\s*(?:[);]|\Z)))""",
    re.VERBOSE | re.DOTALL,
)


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read_clauses(text: str, file: str) -> list[Clause]:
    """Its rules and queries get their goals from ``link``."""
    with paused_collector():
        expander = _expanded(text, file, {})
        check(clauses := clauses_of(expander.said))
    defined = Definitions((DEFINITIONS[0],), values=expander.defined)
    return [*clauses, defined] if expander.defined else clauses


def read_query(text: str, predicates: Predicates) -> Term:
    """A goal whose last conjunct names its result; ``asked`` takes it apart."""
    return compile_query(read_atom(text, predicates), Catalogue(predicates))


def read_atom(text: str, predicates: Predicates) -> Atom:
    """The one atom of a query, which may use what the program's files define."""
    files = [c.values for c in predicates.get(DEFINITIONS, ()) if isinstance(c, Definitions)]
    known = {name: value for values in files for name, value in values.items()}
    atoms = [atom for atom, how in _expanded(text, "query", known).said if how != "named"]
    if not atoms:
        raise StudioError("the query has no atom", Position("query", 1, 1))
    if len(atoms) > 1:
        raise atoms[1].fault("a query is one atom; put these in an And, or indent them under it")
    return atoms[0]


def write_query(query: str, *, indented: bool = False) -> str:
    """A query in any notation as Atomese, which has the same answers."""
    from cmn_studio.syntax import notations  # It chooses among the notations, this one included.

    try:
        atom = (
            read_atom(query, {}) if recognises(query) else query_atom(notations.read_query(query))
        )
    except RecursionError:
        raise StudioError("the query nests too deeply to be written as Atomese") from None
    compile_query(atom, Catalogue(None))  # Refuses what could not be read back.
    return write_atom(atom, indented=indented)


def _expanded(text: str, file: str, known: Mapping[str, Value]) -> Expander:
    expander = Expander(len(text), known)
    for statement in read_statements(text, file):
        expander.state(statement.item)
    return expander
