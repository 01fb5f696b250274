"""From a query to the roots of its proof graph."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from cmn_studio.collector import paused_collector
from cmn_studio.engine.graph import Atom
from cmn_studio.engine.ground import Grounder
from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.bookkeeping import readable
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import EVIDENCE, QUERY, STABLE
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    is_ground,
    join,
    map_variables,
    numbered,
    operands,
    position_of,
    standard_order,
    substitute,
)
from cmn_studio.syntax import atomese
from cmn_studio.syntax.atomese.naming import bare
from cmn_studio.syntax.atomese.translation import problog_names
from cmn_studio.syntax.writer import write

Value = str | int | float


@dataclass(frozen=True)
class Grounding:
    """A query's possible answers: an atom each, whose arguments are the variables' values."""

    goal: Term
    variables: tuple[Var, ...]
    answers: tuple[Atom, ...]
    asked: atomese.Asked | None = None
    """Where the query was in Atomese."""

    def term(self, answer: Atom) -> Term:
        """The goal, or the result of a Get or a Bind, with the answer's values.

        What the answer leaves unbound is named X1, X2 and so on, as ProbLog does.
        """
        named = [map_variables(arg, lambda var: Var(f"X{-var.serial}")) for arg in answer.args]
        shown = self.goal
        if self.asked:
            shown = readable(self.goal) if self.asked.result is None else self.asked.result
        return substitute(shown, dict(zip(self.variables, named, strict=True)))

    def claim(self, answer: Atom) -> Term:
        """The goal that says that the answer holds, with variables that ProbLog can read."""
        goal = readable(substitute(self.goal, self._values(answer)))
        return substitute(goal, dict(problog_names(goal))) if self.asked else goal

    def bindings(self, answer: Atom) -> dict[str, Value]:
        named = {v.name: value for v, value in self._values(answer).items() if v.name[0] != "_"}
        return {name: plain_value(bare(v) if self.asked else v) for name, v in named.items()}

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
    if asked := atomese.asked(goal):
        goal, variables = asked.goal, asked.variables(defined) if variables is None else variables
    # In Atomese, a predicate with nothing stored is no fault: it has no match.
    stored = (part for part in goals.calls(goal, defined) if indicator(part) in defined)
    grounder.base.check(join(stored, ",") if asked else goal)
    variables = goals.answer_variables(goal, defined) if variables is None else variables
    with paused_collector():
        solved = _project_early(goal, set(variables), defined)
        solved = Struct(",", (solved, STABLE[0])) if STABLE in defined else solved
        answers = grounder.solve(solved, variables)
    for atom in answers:
        # It would also stand for answers that are listed apart, and their numbers would be too low.
        if not atom.certain and not all(map(is_ground, atom.args)):
            shown = write(Grounding(goal, tuple(variables), ()).term(atom), spaced=True)
            message = f"the answer {shown} leaves a variable unbound; add a goal that binds it"
            raise StudioError(message, position_of(goal))
    if not answers and not variables:
        answers = [Atom("fail", ())]
    ordered = sorted(answers, key=lambda atom: [standard_order(arg) for arg in atom.args])
    return Grounding(goal, tuple(variables), tuple(ordered), asked)


def ground_own_queries(grounder: Grounder) -> list[Grounding]:
    """The program's ``query/1`` clauses. As in ProbLog, one with no answer is listed as failing."""
    asked = {
        goal: clause
        for clause in grounder.base.program.predicates.get(QUERY, ())
        for (written,) in _instances(grounder, clause)
        for goal in _each_negated(grounder, written, clause)
    }
    return [_or_failing(_ground_stated(grounder, *query)) for query in asked.items()]


def ground_evidence(grounder: Grounder) -> Atom | None:
    """What the program's ``evidence`` clauses say, as one atom."""
    observed = evidence_goals(grounder)
    return ground(grounder, join(observed, ","), []).answers[0] if observed else None


def evidence_goals(grounder: Grounder) -> list[Term]:
    return [
        goal
        for key in EVIDENCE
        for clause in grounder.base.program.predicates.get(key, ())
        for args in _instances(grounder, clause)
        for goal in _observed(grounder, clause, *args)
    ]


def _each_negated(grounder: Grounder, goal: Term, clause: Clause) -> list[Term]:
    """As in ProbLog, ``query(\\+ p(_))`` asks about the negation of each instance."""
    if goals.connective(goal) != goals.NOT or is_ground(goal):
        return [goal]
    positive = _ground_stated(grounder, arguments(goal)[0], clause)
    return [Struct(goals.NOT[0], (positive.term(atom),)) for atom in positive.answers] or [goal]


def _or_failing(query: Grounding) -> Grounding:
    if query.asked:
        return query
    return replace(query, answers=query.answers or (Atom("fail", numbered(query.variables)),))


def _observed(grounder: Grounder, clause: Clause, goal: Term, truth: Term = "true") -> list[Term]:
    """As in ProbLog, evidence with variables is about each instance."""
    if truth not in ("true", "false", "none"):
        raise StudioError("evidence is a goal, and true or false", clause.position)
    if truth != "true":
        return [Struct(goals.NOT[0], (goal,))] if truth == "false" else []
    if is_ground(goal):
        return [goal]
    instances = _ground_stated(grounder, goal, clause)
    return [instances.term(atom) for atom in instances.answers] or ["fail"]


def _ground_stated(grounder: Grounder, goal: Term, clause: Clause) -> Grounding:
    """A goal of the program's own. As in ProbLog, its answers list what ``_`` stands for too."""
    defined = grounder.base.program.predicates
    try:
        listed = goals.free_variables(goal, defined, negated=False)
        return ground(grounder, goal, None if atomese.asked(goal) else listed)
    except StudioError as error:
        error.position = error.position or clause.position
        raise


def _instances(grounder: Grounder, clause: Clause) -> list[tuple[Term, ...]]:
    head = clause.heads[0]
    if clause.body is None:
        return [arguments(head)]
    body = _ground_stated(grounder, clause.body, clause)
    return [
        arguments(substitute(head, dict(zip(body.variables, atom.args, strict=True))))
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
