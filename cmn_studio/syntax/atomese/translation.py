"""Between a query in Atomese and the same query in ProbLog."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.terms import (
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    join,
    make_list,
    numbered,
    operands,
    variables,
)
from cmn_studio.syntax.atomese.atoms import Atom, link_of
from cmn_studio.syntax.atomese.catalogue import Catalogue
from cmn_studio.syntax.atomese.declarations import free_names
from cmn_studio.syntax.atomese.goal_atoms import GoalAtoms, declaration
from cmn_studio.syntax.atomese.patterns import negation
from cmn_studio.syntax.atomese.queries import compile_query, goal_of

_OF_TERMS = {("=:=", 2): "=", ("=\\=", 2): "\\="}


def query_atom(goal: Term) -> Atom:
    """The plainest atom that reads back as the very same goal."""
    goal = _normal(goal)
    names = _renamed(variables(goal), lambda name: "$" + (name.lstrip("_") or "any"))
    conjuncts = operands(goal, ",")
    for kind in ("And", "SequentialAnd"):
        clauses = [GoalAtoms(names, kind).goal(conjunct) for conjunct in conjuncts]
        if _reads_back(atom := _query(goal, kind, clauses, names), goal):
            return atom
    # Some goal depends on what is still unbound when it runs, which only ProbLog can say.
    for count, conjunct in enumerate(conjuncts, 1):
        start = join(conjuncts[:count], ",")
        if not _reads_back(_query(goal, kind, clauses[:count], names), start):
            clauses[count - 1] = GoalAtoms(names, kind).literal(conjunct)
    return _query(goal, kind, clauses, names)


def _query(goal: Term, kind: str, clauses: list[Atom], names: Mapping[Var, str]) -> Atom:
    """``clauses`` may be only the first of the goal's."""
    pattern = clauses[0] if len(clauses) == 1 else link_of(kind, *clauses)
    free = free_names(pattern)
    used = [variable for variable in names if names[variable] in free]
    shown = [v for v in goals.answer_variables(goal) if v in used]
    asked, hidden = (
        [Atom("Variable", names[variable]) for variable in some]
        for some in (shown, [variable for variable in used if variable not in shown])
    )
    if not asked:
        return link_of("Satisfaction", *[declaration(hidden)] if hidden else [], pattern)
    if not hidden:
        return link_of("Get", declaration(asked), pattern)
    result = asked[0] if len(asked) == 1 else link_of("List", *asked)
    return link_of("Bind", declaration([*asked, *hidden]), pattern, result)


def _reads_back(atom: Atom, goal: Term) -> bool:
    with suppress(StudioError):
        return numbered([_normal(goal_of(compile_query(atom, Catalogue(None))))]) == numbered(
            [goal]
        )
    return False


def _normal(goal: Term) -> Term:
    """One spelling for the goals that mean just the same."""
    kind, args = goals.connective(goal), arguments(goal)
    if kind == goals.AND:
        return join(_counts_compared(map(_normal, operands(goal, ","))), ",")
    if kind == goals.OR:
        return join(map(_normal, operands(goal, ";")), ";")
    if kind == goals.NOT:
        return negation(_normal(args[0]))
    if kind in (goals.COUNT, goals.UNIQUE):
        own = list(dict.fromkeys(variables(args[0])))
        counted = own[0] if len(own) == 1 else make_list(own)
        return Struct(kind[0], (counted, _normal(args[1]), *args[2:]))
    if indicator(goal) == goals.FORALL:
        return _normal(Struct(goals.NOT[0], (goals.called_goal(goal) or "fail",)))
    return Struct("call", (goal,)) if type(goal) is Var else goal


def _counts_compared(conjuncts: Iterable[Term]) -> Iterator[Term]:
    """Counts are whole numbers, which are equal just when they are the same term."""
    counts: set[Term] = set()
    for goal in conjuncts:
        key, args = indicator(goal), arguments(goal)
        counts.update(args[2:] if key == goals.COUNT else ())
        are_whole = all(type(arg) is int or arg in counts for arg in args)
        yield Struct(_OF_TERMS[key], args) if key in _OF_TERMS and are_whole else goal


def problog_names(goal: Term) -> dict[Var, Var]:
    """For each variable of a goal read from Atomese, one that ProbLog can read."""

    def spelt(name: str) -> str:
        word = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        word = word[0].upper() + word[1:] if word[:1].isalpha() else f"V{word}"
        return f"_{word}" if name.startswith("_") else word

    return {old: Var(new) for old, new in _renamed(variables(goal), spelt).items()}


def _renamed(found: Iterable[Var], spelt: Callable[[str], str]) -> dict[Var, str]:
    """Those of an answer choose first."""
    names: dict[str, Var] = {}
    for variable in sorted(dict.fromkeys(found), key=lambda v: v.name.startswith("_")):
        name, number = spelt(variable.name), 1
        while name in names:
            name = f"{spelt(variable.name)}{(number := number + 1)}"
        names[name] = variable
    return {variable: name for name, variable in names.items()}
