"""Between clingo's symbols and terms."""

import re
from collections.abc import Iterable

import clingo
from clingo import Symbol, SymbolType

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import Struct, Term, Text, arguments, compound, indicator, join
from cmn_studio.syntax.writer import write

LARGEST_INTEGER = 2**31 - 1
_NAME = re.compile(r"_*[a-z][\w']*", re.ASCII)


def tuple_term(items: Iterable[Term]) -> Term:
    items = list(items)
    return join(items, ",") if len(items) > 1 else compound("()", items)


def to_term(symbol: Symbol, known: dict[Symbol, Term]) -> Term:
    """``known`` remembers, since each look into a symbol is a call into the library."""
    if (term := known.get(symbol)) is None:
        term = known[symbol] = _converted(symbol, known)
    return term


def _converted(symbol: Symbol, known: dict[Symbol, Term]) -> Term:
    kind = symbol.type
    if kind == SymbolType.Number:
        return symbol.number
    if kind == SymbolType.String:
        return Text(symbol.string)
    if kind != SymbolType.Function:
        return str(symbol)
    name, args = symbol.name, [to_term(arg, known) for arg in symbol.arguments]
    term = compound(name, args) if name else tuple_term(args)
    return Struct("-", (term,)) if symbol.negative else term


def to_symbol(term: Term) -> Symbol:
    if isinstance(term, int) and abs(term) <= LARGEST_INTEGER:
        return clingo.Number(term)
    if isinstance(term, str):
        is_name = _NAME.fullmatch(term) and not isinstance(term, Text)
        return clingo.Function(str(term)) if is_name else clingo.String(str(term))
    if not isinstance(term, Struct):
        raise StudioError(f"an answer-set program has only 32-bit integers, not {write(term)}")
    if indicator(term) == ("-", 1) and isinstance(inner := term.args[0], str | Struct):
        return clingo.Function(indicator(inner)[0], list(map(to_symbol, arguments(inner))), False)
    if indicator(term) == (",", 2):
        first, rest = map(to_symbol, term.args)
        is_longer = indicator(term.args[1]) == (",", 2)
        return clingo.Tuple_([first, *(rest.arguments if is_longer else [rest])])
    return clingo.Function(term.name, [to_symbol(arg) for arg in term.args])
