"""Writes terms and clauses as text that reads back the same."""

import re
from collections.abc import Generator, Iterable
from typing import TypeAlias

from cmn_studio.logic.bookkeeping import readable
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import (
    NIL,
    Real,
    Struct,
    Term,
    Text,
    Var,
    indicator,
    join,
    make_list,
    split_list,
)
from cmn_studio.syntax.operators import ARGUMENT_PRIORITY, CLAUSE_PRIORITY, INFIX, POWERS, PREFIX
from cmn_studio.syntax.tokens import ESCAPES, is_variable
from cmn_studio.trampoline import unwind

_WORD = re.compile(r"[^\W\d]\w*")
_ESCAPED = {
    quote: str.maketrans({char: f"\\{code}" for code, char in ESCAPES.items() if char != other})
    for quote, other in ("'\"", "\"'")
}

_Writing: TypeAlias = Generator[tuple[Struct, int], str, str]
"""Asks for the text of each compound part, at a priority, and returns that of the whole."""


def write(term: Term, *, spaced: bool = False) -> str:
    """As ProbLog prints it, or ``spaced`` as people type it."""
    if not isinstance(term, Struct):
        return _atomic(term)
    # Grounding can nest terms far deeper than Python's stack allows.
    return unwind(_compound(term, CLAUSE_PRIORITY, spaced), lambda part: _compound(*part, spaced))


def write_clause(clause: Clause) -> str:
    if clause.origin:
        return clause.origin.text
    weights = clause.weights
    if clause.learnable:
        weights = tuple(
            Struct("t", (Var("_") if kind == "unknown" else weight,)) if kind else weight
            for weight, kind in zip(weights, clause.learnable, strict=True)
        )
    if clause.confidence < 1:
        weights = tuple(Struct("stv", (weight, Real(clause.confidence))) for weight in weights)
    if neural := clause.neural:
        given = (neural.module, make_list(neural.inputs), neural.output, neural.values)
        weights = (Struct("nn", tuple(arg for arg in given if arg is not None)),)
    weighted = [Struct("::", pair) for pair in zip(weights, clause.heads, strict=False)]
    head = join(weighted or clause.heads, ";")
    whole = head if clause.body is None else Struct(":-", (head, readable(clause.body)))
    return write(whole, spaced=True) + "."


def _atomic(term: Term) -> str:
    if isinstance(term, Var):
        return term.name
    return _name(term) if isinstance(term, str) else repr(term)


def _texts(terms: Iterable[Term], loosest: int) -> Generator[tuple[Struct, int], str, list[str]]:
    texts = []
    for term in terms:
        texts.append((yield term, loosest) if isinstance(term, Struct) else _atomic(term))
    return texts


def _compound(term: Struct, loosest: int, spaced: bool) -> _Writing:
    if term.name == "." and len(term.args) == 2:
        return (yield from _list(term))
    if term.name in INFIX and len(term.args) == 2:
        text, priority = (yield from _infix(term, spaced)), INFIX[term.name].priority
    elif indicator(term) == ("\\+", 1) and (spaced or loosest > ARGUMENT_PRIORITY):
        priority = PREFIX[term.name]
        (negated,) = yield from _texts(term.args, priority)
        text = f"\\+ {negated}" if spaced or negated[0] == "(" else f"\\+{negated}"
    else:
        args = yield from _texts(term.args, ARGUMENT_PRIORITY)
        if indicator(term) == ("-", 1) and _starts_with_name(term.args[0]):
            text, priority = f"-{args[0]}", PREFIX["-"]
        else:
            return f"{_functor(term)}({(', ' if spaced else ',').join(args)})"
    return f"({text})" if priority > loosest else text


def _functor(term: Struct) -> str:
    # After an unquoted not, the commas would be read as one conjunction.
    if term.name in PREFIX and len(term.args) == 1:
        return term.name
    return "'[]'" if term.name == NIL else _name(term.name)


def _infix(term: Struct, spaced: bool) -> _Writing:
    name, infix = term.name, INFIX[term.name]
    parts, rest = [term.args[0]], term.args[1]
    while name in (",", ";") and type(rest) is Struct and (rest.name, len(rest.args)) == (name, 2):
        parts.append(rest.args[0])
        rest = rest.args[1]
    texts = (yield from _texts(parts, infix.left)) + (yield from _texts([rest], infix.right))
    if name in POWERS and texts[0][0] == "-":
        texts[0] = f"({texts[0]})"
    if name == "," or (name == ";" and not spaced):
        return f"{name} ".join(texts)
    # Without spaces, a sign on the right could fuse with the operator.
    fuses = texts[-1][0] in "+\\" or (texts[-1][0] == "-" and name in ("<", ":"))
    apart = spaced or fuses or name.isalpha() or name in (":-", "<-")
    return (f" {name} " if apart else name).join(texts)


def _list(term: Struct) -> _Writing:
    items, tail = split_list(term)
    *texts, rest = yield from _texts([*items, tail], ARGUMENT_PRIORITY)
    return f"[{', '.join(texts)}]" if tail == NIL else f"[{', '.join(texts)} | {rest}]"


def _starts_with_name(term: Term) -> bool:
    name = term.name if isinstance(term, Struct | Var) else str(term)
    return not isinstance(term, int | float) and _is_word(name) and name not in INFIX


def _is_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text)) and text != "not"


def _name(name: str) -> str:
    if isinstance(name, Text):
        return '"' + name.translate(_ESCAPED['"']) + '"'
    if name in (NIL, "!") or (_is_word(name) and not is_variable(name)):
        return str(name)
    return "'" + name.translate(_ESCAPED["'"]) + "'"
