"""Between stored labels and the engine's terms."""

import re

from cmn_studio.engine.queries import plain_value
from cmn_studio.logic import goals
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import (
    Real,
    Term,
    Var,
    arguments,
    compound,
    indicator,
    is_ground,
    split_list,
    substitute,
)
from cmn_studio.logic.unify import resolve, unify
from cmn_studio.project.records import Label, Value
from cmn_studio.syntax.atomese import goal_of
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.problog import read_term
from cmn_studio.syntax.writer import write
from cmn_studio.words import plain_word

OBJECT = "object"
SAME_WORD = "same_word", 2
_INDEXED_INPUT = re.compile(r"[a-z][A-Za-z0-9_]*\([0-9]{1,9}(,[0-9]{1,9})*\)")
"""A label stores a term such as ``digits(0)`` as its text."""


def term_of(label: Label) -> Term:
    return compound(label.predicate, map(_argument, label.arguments))


def _argument(value: Value) -> Term:
    if isinstance(value, str) and _INDEXED_INPUT.fullmatch(value):
        return read_term(value)
    return Real(value) if isinstance(value, float) else value


def plainly_spelt(program: Program, fact: Term) -> Term:
    """Labels keep their spelling, but where a module reads a word, ``Dog`` means ``dog``."""
    for clause in program.rules.get(indicator(fact), ()):
        if clause.neural and (words := clause.neural.words):
            pairs = zip(arguments(clause.heads[0]), arguments(fact), strict=True)
            args = (
                _usual(program, a) if p in words and isinstance(a, str) else a for p, a in pairs
            )
            return compound(indicator(fact)[0], args)
    return fact


def _usual(program: Program, word: str) -> Term:
    plain = plain_word(word)
    known = SAME_WORD in program.predicates and program.index.candidates(SAME_WORD, (plain, None))
    pairs = (arguments(clause.heads[0]) for clause, _ in known or () if clause.is_ground_fact)
    return next((usual for other, usual in pairs if other == plain), plain)


def concept_label(program: Program, query: str, answer: str) -> tuple[Label, list[Label]] | None:
    """If an answer settles one output of a module, that label and the labels that it rules out."""
    goal = goal_of(read_query(query, program.predicates))
    unknown = goals.answer_variables(goal, program.predicates)
    holds = bool(unknown) or answer == "yes"
    for clause in program.predicates.get(indicator(goal), ()):
        if not (clause.neural and clause.is_random):
            continue
        head, output = clause.heads[0], clause.neural.output
        outcomes = [head]
        if type(output) is Var and clause.neural.values is not None:
            outcomes = [substitute(head, {output: v}) for v in split_list(clause.neural.values)[0]]
        values = {str(arg): arg for outcome in outcomes for arg in arguments(outcome)}
        atom = substitute(goal, dict.fromkeys(unknown[:1], values.get(answer, answer)))
        for outcome in outcomes if _is_storable(atom) else ():
            if (bound := unify((outcome,), (atom,))) is not None:
                rivals = [resolve(other, bound) for other in outcomes if other != outcome]
                return _label(atom, holds), [_label(rival, True) for rival in rivals if holds]
    return None


def _is_storable(atom: Term) -> bool:
    return is_ground(atom) and all(
        isinstance(arg, str | int | float) or _INDEXED_INPUT.fullmatch(write(arg))
        for arg in arguments(atom)
    )


def _label(atom: Term, holds: bool) -> Label:
    return Label(indicator(atom)[0], tuple(map(plain_value, arguments(atom))), holds)
