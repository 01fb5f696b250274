"""From a query to the roots of its proof graph."""

import gc
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cmn_studio.engine.graph import Atom
from cmn_studio.engine.ground import Grounder
from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import EVIDENCE, QUERY
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    is_ground,
    join,
    operands,
    position_of,
    standard_order,
    substitute,
)
from cmn_studio.syntax.writer import write

Value = str | int | float


@dataclass(frozen=True)
class Grounding:
    """A query's possible answers: an atom each, whose arguments are the variables' values."""

    goal: Term
    variables: tuple[Var, ...]
    answers: tuple[Atom, ...]

    def term(self, answer: Atom) -> Term:
        return substitute(self.goal, self._values(answer))

    def bindings(self, answer: Atom) -> dict[str, Value]:
        named = {v.name: value for v, value in self._values(answer).items() if v.name[0] != "_"}
        return {name: plain_value(value) for name, value in named.items()}

    def _values(self, answer: Atom) -> dict[Var, Term]:
        pairs = zip(self.variables, answer.args, strict=True)
        return {variable: value for variable, value in pairs if type(value) is not Var}


def plain_value(term: Term) -> Value:
    if isinstance(term, int):
        return term
    return (
        float(term)
        if isinstance(term, float)
        else str(term)
        if isinstance(term, str)
        else write(term)
    )


def ground(grounder: Grounder, goal: Term, variables: Sequence[Var] | None = None) -> Grounding:
    """A query without answer variables has one answer, even where it cannot hold."""
    defined = grounder.base.program.predicates
    grounder.base.check(goal)
    variables = goals.answer_variables(goal, defined) if variables is None else variables
    with paused_collector():
        answers = grounder.solve(_project_early(goal, set(variables), defined), variables)
    for atom in answers:
        # It would also stand for answers that are listed apart, and their numbers would be too low.
        if not atom.certain and not all(map(is_ground, atom.args)):
            shown = write(Grounding(goal, tuple(variables), ()).term(atom), spaced=True)
            message = f"the answer {shown} leaves a variable unbound; add a goal that binds it"
            raise StudioError(message, position_of(goal))
    if not answers and not variables:
        answers = [Atom("fail", ())]
    ordered = sorted(answers, key=lambda atom: [standard_order(arg) for arg in atom.args])
    return Grounding(goal, tuple(variables), tuple(ordered))


def ground_own_queries(grounder: Grounder) -> list[Grounding]:
    """The program's ``query/1`` clauses. As in ProbLog, these list what ``_`` stands for too."""
    defined = grounder.base.program.predicates
    asked = [head[0] for clause in defined.get(QUERY, ()) for head in _instances(grounder, clause)]
    return [
        ground(grounder, goal, goals.free_variables(goal, defined, negated=False))
        for goal in dict.fromkeys(asked)
    ]


def ground_evidence(grounder: Grounder) -> Atom | None:
    """What the program's ``evidence`` clauses say, as one atom."""
    observed = []
    for key in EVIDENCE:
        for clause in grounder.base.program.predicates.get(key, ()):
            for goal, *truth in _instances(grounder, clause):
                if not is_ground(goal) or truth not in ([], ["true"], ["false"]):
                    message = "evidence is a goal without variables, and true or false"
                    raise StudioError(message, clause.position)
                observed.append(Struct("\\+", (goal,)) if truth == ["false"] else goal)
    return ground(grounder, join(observed, ",")).answers[0] if observed else None


@contextmanager
def paused_collector() -> Iterator[None]:
    """Building a graph frees nothing, and the cycle collector would take half of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _instances(grounder: Grounder, clause: Clause) -> list[tuple[Term, ...]]:
    head = clause.heads[0]
    if clause.body is None:
        return [arguments(head)]
    bound = goals.free_variables(clause.body, grounder.base.program.predicates, negated=False)
    body = ground(grounder, clause.body, bound)
    return [
        arguments(substitute(head, dict(zip(bound, atom.args, strict=True))))
        for atom in body.answers
        if atom.derivations
    ]


def _project_early(goal: Term, kept: Container[Var], defined: Container[Indicator]) -> Term:
    """Wrap each run of conjuncts that keeps a variable to itself, shortest run first.

    A chain of k relations over n regions then takes k * n**2 rows rather than n**k.
    """
    conjuncts = operands(goal, ",")
    free = [goals.free_variables(conjunct, defined) for conjunct in conjuncts]
    while True:
        spans: dict[Var, tuple[int, int]] = {}
        for index, used in enumerate(free):
            for variable in used:
                spans[variable] = spans.get(variable, (index,))[0], index + 1
        runs = [
            (stop - start, start, stop)
            for variable, (start, stop) in spans.items()
            if variable not in kept and 1 < stop - start < len(conjuncts)
        ]
        if not runs:
            return join(conjuncts, ",")
        _, start, stop = min(runs)
        conjuncts[start:stop] = [Struct(goals.SOME[0], (join(conjuncts[start:stop], ","),))]
        free[start:stop] = [[variable for used in free[start:stop] for variable in used]]
