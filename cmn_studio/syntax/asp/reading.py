"""Reads one answer-set file, as far as that is possible without the others."""

from collections.abc import Iterator

import clingo
from clingo.ast import AST, ASTType

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.clauses import Clause, Learnable, check_probabilities
from cmn_studio.logic.terms import Indicator, Real, Term
from cmn_studio.syntax.asp.ground_program import MARK, Unlinked
from cmn_studio.syntax.asp.parsing import Sources, descendants
from cmn_studio.syntax.asp.scanning import Alternative, Scanner
from cmn_studio.syntax.asp.symbols import to_term

NN: Indicator = ("nn", 2)


def read_file(text: str, name: str) -> list[Clause]:
    scanner = Scanner(text, name)
    sources = Sources([scanner.file])
    mentions: dict[Indicator, Position] = {}
    heads: set[Indicator] = set()
    for statement in sources.statements():
        if statement.ast_type == ASTType.Program and statement.name != "base":
            raise StudioError("only #program base is supported", sources.position(statement))
        if statement.ast_type == ASTType.ShowTerm:
            message = "#show with a term is not supported; derive an atom, and #show name/arity"
            raise StudioError(message, sources.position(statement))
        if statement.ast_type == ASTType.Defined:
            heads.add((statement.name, statement.arity))
        if statement.ast_type == ASTType.Rule:
            own = list(_predicates(statement))
            heads.update(_predicates(statement.update(body=[])) if statement.body else own)
            for key in own:
                if key not in mentions:
                    mentions[key] = sources.position(statement)
    whole = Unlinked(
        (MARK,),
        position=Position(name, 1, 1),
        file=scanner.file,
        mentions=mentions,
        concludes=frozenset(heads),
    )
    return [*map(_probabilistic, scanner.probabilistic), whole]


def head_atom(rule: AST) -> AST | None:
    """The term of a head that is one atom."""
    head = rule.head
    if head.ast_type != ASTType.Literal or head.sign:
        return None
    atom = head.atom
    return atom.symbol if atom.ast_type == ASTType.SymbolicAtom else None


def _predicates(rule: AST) -> Iterator[Indicator]:
    fact = None if rule.body else head_atom(rule)
    terms = [fact] if fact else [atom.symbol for atom in descendants(rule, ASTType.SymbolicAtom)]
    for term in terms:
        kind = term.ast_type
        if kind == ASTType.Pool:
            terms.extend(term.arguments)
        elif kind == ASTType.Function:
            yield term.name, len(term.arguments)
        else:
            yield "-", 1


def _probabilistic(alternatives: list[Alternative]) -> Clause:
    position = alternatives[0].position
    weights = tuple(Real(each.probability) for each in alternatives)
    check_probabilities(weights, position)
    kinds: list[Learnable | None] = ["given" if a.is_learnable else None for a in alternatives]
    learnable = tuple(kinds) if any(kinds) else ()
    return Clause(tuple(map(_atom, alternatives)), None, weights, None, position, learnable)


def _atom(alternative: Alternative) -> Term:
    try:
        symbol = clingo.parse_term(alternative.atom, logger=lambda *_: None)
    except RuntimeError:
        symbol = clingo.Number(0)
    if symbol.type != clingo.SymbolType.Function or not symbol.name:
        message = "a probabilistic rule lists atoms without variables, and has no body"
        raise StudioError(message, alternative.position)
    return to_term(symbol, {})
