"""What can only be worked out from all files: which statement stands, and what names call."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import (
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    compound,
    indicator,
    join,
)
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.atoms import NODES, Atom, link_of
from cmn_studio.syntax.atomese.catalogue import Catalogue, Predicates
from cmn_studio.syntax.atomese.clauses import Definitions, Implied, Stated, Unlinked
from cmn_studio.syntax.atomese.declarations import declared_inside, free_names
from cmn_studio.syntax.atomese.patterns import Patterns
from cmn_studio.syntax.atomese.queries import compile_query, scope_variables, split_scope
from cmn_studio.syntax.atomese.statements import is_between_predicates, replaces, weighed

_OURS = frozenset({Stated, Implied, Unlinked, Definitions})


def link(clauses: list[Clause], promised: Iterable[Indicator]) -> list[Clause]:
    """``promised`` are the predicates that get their clauses later, from another notation."""
    if _OURS.isdisjoint(map(type, clauses)):
        return clauses
    kept = _standing(clauses)
    waiting = [clause for clause in kept if isinstance(clause, Unlinked)]
    kept = [clause for clause in kept if not isinstance(clause, Unlinked)]
    if not waiting:
        return kept
    predicates: defaultdict[Indicator, list[Clause]] = defaultdict(list)
    for clause in kept:
        for head in clause.heads:
            predicates[indicator(head)].append(clause)
    for key in promised:
        predicates[key].append(Clause((_most_general(key),), "true"))
    written = [clause.atom for clause in waiting if clause.body]
    rules = [*_with_arguments(written, predicates), *_between_nodes(written, predicates)]
    catalogue = Catalogue(predicates)
    made = [clause for rule in rules for clause in _rule_clauses(rule, catalogue)]
    for query in (clause.atom for clause in waiting if not clause.body):
        goal = compile_query(query, catalogue)
        made.append(Clause((Struct("query", (goal,)),), position=query.position))
    return [*kept, *made, *_undefined(made, predicates)]


def check(clauses: list[Clause]) -> None:
    """Raises those faults of one file's rules and queries that no other file can mend."""
    catalogue = Catalogue(None)
    for clause in clauses:
        if isinstance(clause, Unlinked) and not clause.body:
            compile_query(clause.atom, catalogue)
        elif isinstance(clause, Unlinked):
            rule = clause.atom
            list(
                _rule_clauses(_scoped(rule, 1) if is_between_predicates(rule) else rule, catalogue)
            )


def _standing(clauses: list[Clause]) -> list[Clause]:
    """One clause for each atom, with the last truth value that it was given."""
    standing: dict[object, Clause] = {}
    for clause in clauses:
        if isinstance(clause, Unlinked) and clause.body:
            if clause.atom.truth or clause.atom not in standing:
                standing[clause.atom] = clause
        elif type(clause) not in (Stated, Implied):
            standing[clause] = clause
        elif replaces(clause, standing.get(clause.heads[0])):
            standing[clause.heads[0]] = clause
    return list(standing.values())


def _with_arguments(rules: list[Atom], predicates: dict[Indicator, list[Clause]]) -> list[Atom]:
    """Spells out each Implication between predicates, and notes what all rules conclude."""
    spelt = [rule for rule in rules if not is_between_predicates(rule)]
    for rule in spelt:
        _note_conclusions(rule, predicates)
    implied: defaultdict[object, list[Atom]] = defaultdict(list)
    for rule in filter(is_between_predicates, rules):
        implied[_premise_name(rule)].append(rule)
    reached = list(dict.fromkeys((naming.predicate_name(key), key[1]) for key in predicates))
    seen, named = set(reached), {name for name, _ in reached}
    unary = (name for name in implied if name not in named)
    while reached or (
        reached := [(str(name), 1) for name in [next(unary, None)] if name is not None]
    ):
        name, arity = reached.pop()
        for rule in implied.get(name, ()):
            spelt.append(scoped := _scoped(rule, arity))
            _note_conclusions(scoped, predicates)
            if (key := (str(rule.children[1].name), arity)) not in seen:
                seen.add(key)
                reached.append(key)
            named.add(key[0])
        named.add(name)
    return spelt


def _between_nodes(rules: list[Atom], predicates: dict[Indicator, list[Clause]]) -> list[Atom]:
    """A Predicate that has a truth value of its own passes it along its Implications."""
    implied: defaultdict[Term, list[Atom]] = defaultdict(list)
    for rule in filter(is_between_predicates, rules):
        implied[naming.node_goal(rule.children[0])].append(rule)
    valued, found = [clause.heads[0] for clause in predicates.get(("predicate", 1), ())], []
    for premise in valued:
        for rule in implied.pop(premise, ()):
            found.append(replace(rule, type="ImplicationScope"))
            _note_conclusions(rule, predicates)
            valued.append(naming.node_goal(rule.children[1]))
    return found


def _premise_name(rule: Atom) -> str:
    premise = rule.children[0]
    name = str(premise.name)
    return name.partition(":")[2].strip() if premise.type == "GroundedPredicate" else name


def _scoped(rule: Atom, arity: int) -> Atom:
    names = ["X"] if arity == 1 else [f"X{number + 1}" for number in range(arity)]
    args = link_of("List", *(Atom("Variable", name) for name in names))
    sides = [link_of("Evaluation", side, args, position=side.position) for side in rule.children]
    return Atom("ImplicationScope", "", tuple(sides), rule.truth, rule.position)


def _note_conclusions(rule: Atom, predicates: dict[Indicator, list[Clause]]) -> None:
    names = dict.fromkeys(free_names(rule), ())
    patterns = Patterns(Catalogue(None), names, names)
    for conclusion in _conclusions(rule):
        head = _head(conclusion, patterns, [])
        noted = Clause((head,), "true", **weighed(rule.truth))
        predicates.setdefault(indicator(head), []).append(noted)


def _conclusions(rule: Atom) -> Sequence[Atom]:
    conclusion = rule.children[-1]
    if conclusion.type != "And":
        return [conclusion]
    if rule.truth and (rule.truth.strength < 1 or rule.truth.learnable):
        raise conclusion.fault("a rule with a strength has one conclusion; an And is not supported")
    return conclusion.children


def _head(conclusion: Atom, patterns: Patterns, body: list[Term]) -> Term:
    if conclusion.type in NODES and conclusion.type != "Variable":
        return naming.node_goal(conclusion)
    is_open = conclusion.type == "Evaluation" and conclusion.children[0].type != "Predicate"
    if is_open or conclusion.is_call or conclusion.type in ("Variable", "Not", "Or", "And", "List"):
        what = conclusion.children[0] if is_open else conclusion
        raise conclusion.fault(f"a {what.full_type} as the conclusion of a rule is not supported")
    return patterns.arguments.value(conclusion, body)


def _rule_clauses(rule: Atom, catalogue: Catalogue) -> Iterator[Clause]:
    declaration, (premise, whole) = split_scope(rule, 2)
    types = declared_inside(premise) | scope_variables(rule, declaration, [premise, whole])
    for conclusion in _conclusions(rule):
        patterns = Patterns(catalogue, types, types, free_names(conclusion))
        head = _head(conclusion, patterns, computed := list[Term]())
        patterns.arguments.concluded = indicator(head)
        body = join([*patterns.goals(premise)[0], *computed], ",")
        yield Clause((head,), body, position=rule.position, **weighed(rule.truth))


def _undefined(made: list[Clause], predicates: Predicates) -> list[Clause]:
    """In Atomese, a pattern that nothing is stored for is no fault: it has no match."""
    from cmn_studio.logic.program import library  # Programs are made of what is read here.

    known = predicates, BUILT_IN, goals.REDEFINABLE, library().predicates
    bodies = [arguments(c.heads[0])[0] if c.body is None else c.body for c in made]
    called = (g for body in bodies for g in goals.calls(body, predicates) if type(g) is not Var)
    lacking = (key for key in map(indicator, called) if not any(key in each for each in known))
    return [Implied((_most_general(key),), "fail") for key in dict.fromkeys(lacking)]


def _most_general(predicate: Indicator) -> Term:
    return compound(predicate[0], (Var("_", place) for place in range(predicate[1])))
