"""Unification."""

from cmn_studio.logic.terms import Struct, Term, Var, indicator, is_ground, map_variables, variables

Substitution = dict[Var, Term]


def unify(left: tuple[Term, ...], right: tuple[Term, ...]) -> Substitution | None:
    """The most general unifier of two rows of terms, to be applied with ``resolve``."""
    bound: Substitution = {}
    pairs = list(zip(left, right, strict=True))
    while pairs:
        a, b = pairs.pop()
        a, b = _walk(a, bound), _walk(b, bound)
        if type(b) is Var:
            a, b = b, a
        if a == b:
            continue
        if type(a) is Var:
            if type(b) is Struct and b.loose and a in variables(resolve(b, bound)):
                return None
            bound[a] = b
        elif type(a) is Struct and type(b) is Struct and indicator(a) == indicator(b):
            pairs.extend(zip(a.args, b.args, strict=True))
        else:
            return None
    return bound


def unifiable(left: Term | None, right: Term | None) -> bool:
    """None is a variable that occurs nowhere else."""
    if left is None or right is None:
        return True
    if is_ground(left) and is_ground(right):
        return left == right
    return unify((left,), (right,)) is not None


def resolve(term: Term, bound: Substitution) -> Term:
    return map_variables(term, lambda var: resolve(bound[var], bound) if var in bound else var)


def _walk(term: Term, bound: Substitution) -> Term:
    while type(term) is Var and term in bound:
        term = bound[term]
    return term
