"""Reads ProbLog clauses and queries, with DeepProbLog's ``nn`` annotations."""

from dataclasses import replace

from cmn_studio.collector import paused_collector
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic import arithmetic, goals
from cmn_studio.logic.clauses import Clause, Learnable, Neural, check_probabilities
from cmn_studio.logic.terms import (
    NIL,
    Real,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    is_ground,
    operands,
    position_of,
    split_list,
    variables,
)
from cmn_studio.syntax.operators import INFIX
from cmn_studio.syntax.parser import Parser
from cmn_studio.syntax.writer import write

_RESERVED = {
    *((name, 0) for name in ("true", "fail", "false")),
    *((name, 1) for name in ("\\+", "not", ":-", "?-")),
    *((name, 2) for name in (".", *INFIX)),
}
_BUILT_IN_LIBRARIES = (Struct("library", ("lists",)), Struct("library", ("apply",)))


def read_clauses(text: str, file: str) -> list[Clause]:
    """Raises a located ``StudioError`` at the first fault."""
    with paused_collector():
        sentences = Parser(text, file).sentences()
        return [clause for sentence in sentences if (clause := _sentence(*sentence))]


def read_query(text: str, file: str = "query") -> Term:
    """A goal, with or without ``?-`` and the full stop."""
    if not text.strip():
        raise StudioError("the query is empty")
    goal = read_term(text, file)
    goal = arguments(goal)[0] if indicator(goal) == ("?-", 1) else goal
    _check_body(goal, Position(file, 1, 1))
    return goal


def read_term(text: str, file: str = "term") -> Term:
    return Parser(text, file).lone_term()


def _sentence(term: Term, position: Position) -> Clause | None:
    key = indicator(term)
    if key in (goals.DIRECTIVE, ("?-", 1)):
        return _directive(arguments(term)[0], position)
    # Most of a large file is facts, and these two tests spare them the general route.
    if _is_plain_head(term):
        return Clause((term,), None, (), None, position)
    if key == ("::", 2):
        weight, head = arguments(term)
        if type(weight) is Real and 0 <= weight <= 1 and _is_plain_head(head):
            return Clause((head,), None, (weight,), None, position)
    return _clause(term, position)


def _is_plain_head(term: Term) -> bool:
    return isinstance(term, Struct | str) and indicator(term) not in _RESERVED


def _directive(goal: Term, position: Position) -> Clause | None:
    text, name = write(goal), indicator(goal)[0]
    imported = arguments(goal)[0] if name == "use_module" and arguments(goal) else None
    if imported in _BUILT_IN_LIBRARIES or text == "unknown(error)":
        return None
    if text == "unknown(fail)":
        return Clause((Struct(goals.DIRECTIVE[0], (goal,)),), position=position)
    if name in ("use_module", "consult", "ensure_loaded", "load_external", "."):
        hint = "the list libraries are built in, and a program reads no other file"
    else:
        hint = "to ask a query, write query(Goal)."
    raise StudioError(f"the directive {text} is not supported; {hint}", position)


def _clause(term: Term, position: Position) -> Clause:
    head, body = term, None
    if indicator(term) in ((":-", 2), ("<-", 2)):
        head, body = arguments(term)
        _check_body(body, position)
    choices = operands(head, ";")
    weighted = [arguments(choice) for choice in choices if indicator(choice) == ("::", 2)]
    if not weighted and len(choices) == 1:
        return Clause((_head(head, position),), body, position=position)
    if len(weighted) < len(choices):
        raise StudioError("each head of an exclusive choice needs a probability", position)
    weights = tuple(weight for weight, _ in weighted)
    heads = tuple(_head(atom, position) for _, atom in weighted)
    if any(indicator(weight)[0] == "nn" for weight in weights):
        if len(heads) > 1:
            raise StudioError("an nn clause has one head; list its values in nn/4", position)
        return Clause(heads, body, neural=_neural(weights[0], position), position=position)
    if any(type(weight) is Struct and weight.name == "stv" for weight in weights):
        strengths, confidence = _truth_values(weights, position)
        return replace(_weighted(heads, body, strengths, position), confidence=confidence)
    return _weighted(heads, body, weights, position)


def _truth_values(weights: tuple[Term, ...], position: Position) -> tuple[tuple[Term, ...], float]:
    """The strengths, and the one confidence of them all."""
    if any(indicator(weight) != ("stv", 2) for weight in weights):
        raise StudioError("write stv(Strength, Confidence), for each head of a choice", position)
    strengths, confidences = zip(*map(arguments, weights), strict=True)
    for confidence in confidences:
        if not (isinstance(confidence, int | float) and 0 <= confidence <= 1):
            message = f"a confidence is a number from 0 to 1, not {write(confidence)}"
            raise StudioError(message, position)
    if len(set(map(float, confidences))) > 1:
        raise StudioError("the heads of an exclusive choice share one confidence", position)
    return strengths, float(confidences[0])


def _weighted(
    heads: tuple[Term, ...], body: Term | None, weights: tuple[Term, ...], position: Position
) -> Clause:
    if any(type(weight) is Struct and weight.name == "t" for weight in weights):
        starts, learnable = _starting_weights(weights, position)
        return Clause(heads, body, starts, position=position, learnable=learnable)
    _check_weights(weights, position)
    return Clause(heads, body, weights, position=position)


def _head(term: Term, position: Position) -> Term:
    position = position_of(term) or position
    if indicator(term) == goals.AND and isinstance(arguments(term)[0], int):
        raise StudioError("write a probability with a decimal point, not a comma", position)
    if indicator(term) == goals.AND:
        raise StudioError("a clause has one head; is a full stop or :- missing?", position)
    if indicator(term) in (goals.NOT, ("not", 1)) and _is_plain_head(arguments(term)[0]):
        return Struct(goals.NOT[0], arguments(term), position)
    if indicator(term) == goals.SCOPE:
        raise StudioError(f"a scope, as in {write(term)}, is not supported", position)
    if not _is_plain_head(term):
        raise StudioError(f"{write(term)} cannot be the head of a clause", position)
    return term


def _check_body(body: Term, position: Position) -> None:
    # What looks like count/3 or findall/3 may be the program's own predicate.
    for goal in goals.calls(body, defined=goals.REDEFINABLE):
        if isinstance(goal, int | float):
            raise StudioError(f"the number {goal} is not a goal", position)
        if indicator(goal) in ((":-", 2), ("<-", 2), ("::", 2)):
            raise StudioError(
                f"{indicator(goal)[0]} cannot stand inside a goal; is a full stop missing?",
                position_of(goal),
            )


def _starting_weights(
    weights: tuple[Term, ...], position: Position
) -> tuple[tuple[Term, ...], tuple[Learnable | None, ...]]:
    """Weights written ``t(_)`` share equally what the others leave; a lone one takes half."""
    starts: list[Term] = []
    kinds: list[Learnable | None] = []
    for weight in weights:
        is_learnable = indicator(weight) == ("t", 1)
        starts.append(start := arguments(weight)[0] if is_learnable else weight)
        is_unknown = is_learnable and type(start) is Var and start.name.startswith("_")
        kinds.append("unknown" if is_unknown else "given" if is_learnable else None)
        if not (is_unknown or is_ground(start)) or indicator(start)[0] == "t":
            message = f"the weight {write(weight)} is not supported here; write t(_) or t(0.5)"
            raise StudioError(message, position)
    _check_weights(tuple(starts), position)
    left = 1 - sum(arithmetic.evaluate(start) for start in starts if is_ground(start))
    share = Real(max(left, 0) / (max(kinds.count("unknown"), 1) if len(weights) > 1 else 2))
    return tuple(start if is_ground(start) else share for start in starts), tuple(kinds)


def _check_weights(weights: tuple[Term, ...], position: Position) -> None:
    try:
        known = [arithmetic.evaluate(weight) for weight in weights if is_ground(weight)]
    except StudioError as error:
        raise StudioError(f"bad probability: {error.message}", position) from None
    check_probabilities(known, position)


def _neural(annotation: Term, position: Position) -> Neural:
    args = arguments(annotation)
    inputs, tail = split_list(args[1]) if 2 <= len(args) <= 4 else ([], NIL)
    if not inputs or tail != NIL or not isinstance(args[0], str | Var):
        raise StudioError(
            "write nn(module, [Inputs]), nn(module, [Inputs], Output) "
            "or nn(module, [Inputs], Value, [Values])",
            position,
        )
    if len(args) > 2 and (type(args[2]) is not Var or args[2] in variables(*inputs)):
        raise StudioError("the third argument of nn must be a variable of its own", position)
    output, values = (*args[2:], None, None)[:2]
    return Neural(args[0], tuple(inputs), output, values)
