"""Adds and removes links in a file's text."""

import re
from collections.abc import Container, Iterator

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import Struct, Term
from cmn_studio.syntax.atomese.clauses import Stated
from cmn_studio.syntax.atomese.expansion import Expander, Said
from cmn_studio.syntax.atomese.forms import COMMENT, read_statements
from cmn_studio.syntax.atomese.goal_atoms import fact_atom
from cmn_studio.syntax.atomese.layout import write_atom
from cmn_studio.syntax.atomese.statements import clauses_of

_BRACKETED = re.compile(rf"\ufeff?(?:\s|{COMMENT})*+\(", re.DOTALL)
_TEXT_OR_COMMENT = re.compile(rf'"(?:[^"\\]|\\.)*+"|({COMMENT})', re.DOTALL)


def statement(fact: Struct, text: str) -> str:
    """The fact in the form in which ``text`` starts."""
    return write_atom(fact_atom(fact), indented=not _BRACKETED.match(text))


def spans_of(facts: Container[Term], text: str, file: str) -> Iterator[tuple[int, int]]:
    """Where each statement of one of the facts starts and ends. Raises if it says more."""
    expander = Expander(len(text), {})
    for item, start, end in read_statements(text, file):
        expander.state(item)
        said, expander.said = expander.said, []
        stated = [clause for clause in clauses_of(said) if isinstance(clause, Stated)]
        if found := [clause for clause in stated if clause.heads[0] in facts]:
            if len(found) < len(stated) or not _is_one_statement(said):
                message = "this link is written together with something else; remove it by hand"
                raise StudioError(message, found[0].position)
            yield start, end


def comments(text: str, start: int, end: int) -> list[str]:
    found = _TEXT_OR_COMMENT.finditer(text, start, end)
    return [comment[1].rstrip("\r") for comment in found if comment[1]]


def _is_one_statement(said: list[Said]) -> bool:
    return [how for _, how in said] == ["stated"]
