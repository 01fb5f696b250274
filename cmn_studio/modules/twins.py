"""Choices that different clauses make with one module on the same input."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cmn_studio.engine.graph import Choice
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import (
    Term,
    Var,
    arguments,
    indicator,
    is_ground,
    make_list,
    replace_names,
    split_list,
    substitute,
)
from cmn_studio.logic.unify import resolve, unify

Named = Sequence[tuple[Term, str]]
"""Terms that name an input, each with the region that shows it."""


def twins_among(choices: Sequence[Choice], named: Named) -> list[list[Choice]]:
    """The modules' choices, grouped by the output that they read, in their order."""
    regions: dict[Term, Term] = dict(named)
    groups: defaultdict[object, list[Choice]] = defaultdict(list)
    for choice in choices:
        if choice.call and (neural := choice.clause.neural):
            inputs = (regions.get(term, term) for term in split_list(choice.call.args[1])[0])
            groups[choice.module, neural.part, *inputs].append(choice)
    return list(groups.values())


def twin_truths(truths: Mapping[Term, bool], program: Program, named: Named) -> dict[Term, bool]:
    """What labels say of the atoms that other clauses make of the same outputs."""
    sharing: defaultdict[object, list[Clause]] = defaultdict(list)
    for clause in program.neural_clauses if truths else ():
        sharing[_output(clause)].append(clause)
    twins = {clause: group for group in sharing.values() if len(group) > 1 for clause in group}
    return {
        twin: holds
        for atom, holds in (truths.items() if twins else ())
        for clause, _ in program.index.candidates(indicator(atom), arguments(atom))
        if clause in twins
        for twin in _twin_atoms(atom, clause, twins[clause], named)
    }


def _output(clause: Clause) -> object:
    assert clause.neural
    return clause.neural.module, clause.neural.part, len(clause.neural.inputs)


def _twin_atoms(atom: Term, clause: Clause, group: list[Clause], named: Named) -> Iterator[Term]:
    for place, reading in enumerate(_readings(clause)):
        if (bound := unify(reading[:1], (atom,))) is None:
            continue
        inputs = resolve(reading[1], bound)
        for spelt in _spellings(inputs, named) if is_ground(inputs) else ():
            for other in (other for other in group if other is not clause):
                for head, own in _readings(other)[place : place + 1]:
                    if (same := unify((own,), (spelt,))) is not None:
                        yield resolve(head, same)


def _readings(clause: Clause) -> list[tuple[Term, Term]]:
    """For each value, the head and the list of inputs."""
    neural, head = clause.neural, clause.heads[0]
    assert neural
    inputs = make_list(neural.inputs)
    if not isinstance(neural.output, Var) or neural.values is None:
        return [(head, inputs)]
    return [(substitute(head, {neural.output: v}), inputs) for v in split_list(neural.values)[0]]


def _spellings(inputs: Term, named: Named) -> set[Term]:
    items, regions = split_list(inputs)[0], dict(named)
    terms: dict[Term, Term] = {region: term for term, region in named}
    by_region = make_list([regions.get(item, item) for item in items])
    return {inputs, by_region, replace_names(by_region, terms)}
