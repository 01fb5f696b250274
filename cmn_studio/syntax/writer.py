"""Writes terms and clauses as text that reads back the same."""

import re

from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import NIL, Struct, Term, Text, Var, join, make_list, split_list
from cmn_studio.syntax.operators import ARGUMENT_PRIORITY, CLAUSE_PRIORITY, INFIX, PREFIX
from cmn_studio.syntax.tokens import ESCAPES, is_variable

_WORD = re.compile(r"[^\W\d]\w*")
_ESCAPED = {
    quote: str.maketrans({char: f"\\{code}" for code, char in ESCAPES.items() if char != other})
    for quote, other in ("'\"", "\"'")
}


def write(term: Term, *, spaced: bool = False) -> str:
    """As ProbLog prints it, or ``spaced`` as people type it."""
    return _write(term, CLAUSE_PRIORITY, spaced)


def write_clause(clause: Clause) -> str:
    weights = clause.weights
    if clause.learnable:
        weights = tuple(
            Struct("t", (Var("_") if kind == "unknown" else weight,)) if kind else weight
            for weight, kind in zip(weights, clause.learnable, strict=True)
        )
    if neural := clause.neural:
        given = (neural.module, make_list(neural.inputs), neural.output, neural.values)
        weights = (Struct("nn", tuple(arg for arg in given if arg is not None)),)
    weighted = [Struct("::", pair) for pair in zip(weights, clause.heads, strict=False)]
    head = join(weighted or clause.heads, ";")
    whole = head if clause.body is None else Struct(":-", (head, clause.body))
    return write(whole, spaced=True) + "."


def _write(term: Term, loosest: int, spaced: bool) -> str:
    if isinstance(term, Var):
        return term.name
    if isinstance(term, str):
        return _name(term)
    if not isinstance(term, Struct):
        return repr(term)
    if term.name == "." and len(term.args) == 2:
        return _list(term, spaced)
    if term.name in INFIX and len(term.args) == 2:
        text, priority = _infix(term, spaced), INFIX[term.name].priority
    elif term.name == "\\+" and len(term.args) == 1:
        priority = PREFIX[term.name]
        negated = _write(term.args[0], priority, spaced)
        text = f"\\+ {negated}" if spaced or negated[0] == "(" else f"\\+{negated}"
    else:
        args = [_write(arg, ARGUMENT_PRIORITY, spaced) for arg in term.args]
        # After an unquoted not, the commas would be read as one conjunction.
        is_prefix = term.name in PREFIX and len(args) == 1
        functor = term.name if is_prefix else "'[]'" if term.name == NIL else _name(term.name)
        return f"{functor}({(', ' if spaced else ',').join(args)})"
    return f"({text})" if priority > loosest else text


def _infix(term: Struct, spaced: bool) -> str:
    name, infix = term.name, INFIX[term.name]
    parts, rest = [term.args[0]], term.args[1]
    while name in (",", ";") and type(rest) is Struct and (rest.name, len(rest.args)) == (name, 2):
        parts.append(rest.args[0])
        rest = rest.args[1]
    texts = [_write(part, infix.left, spaced) for part in parts]
    texts.append(_write(rest, infix.right, spaced))
    if name == "," or (name == ";" and not spaced):
        return f"{name} ".join(texts)
    # Without spaces, a sign on the right could fuse with the operator.
    apart = spaced or name.isalpha() or name in (":-", "<-") or texts[-1][0] in "-+\\"
    return (f" {name} " if apart else name).join(texts)


def _list(term: Struct, spaced: bool) -> str:
    items, tail = split_list(term)
    text = ", ".join(_write(item, ARGUMENT_PRIORITY, spaced) for item in items)
    return f"[{text}]" if tail == NIL else f"[{text} | {_write(tail, ARGUMENT_PRIORITY, spaced)}]"


def _name(name: str) -> str:
    if isinstance(name, Text):
        return '"' + name.translate(_ESCAPED['"']) + '"'
    if name in (NIL, "!") or (_WORD.fullmatch(name) and not is_variable(name) and name != "not"):
        return str(name)
    return "'" + name.translate(_ESCAPED["'"]) + "'"
