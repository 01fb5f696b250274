"""Points out names in a query that can match nothing, which would otherwise be a silent zero."""

import difflib
import re
from collections.abc import Iterator, Sequence

from cmn_studio.engine.graph import Choice
from cmn_studio.engine.queries import ground
from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.program import Program, library
from cmn_studio.logic.terms import Struct, Term, arguments, indicator, is_ground, split_list
from cmn_studio.logic.vocabulary import MAX_LISTED_VALUES, vocabulary
from cmn_studio.modules.situation import Situation
from cmn_studio.modules.twins import twins_among
from cmn_studio.syntax.writer import write

REGION_NAME = re.compile(r"o[0-9]+")


def unknown_names(situation: Situation, query: Term) -> list[str]:
    absent = sorted(regions_named(query) - set(situation.regions)) if situation.image else []
    faults = [no_region(name, situation) for name in absent]
    faults += _misspelt_predicates(situation, query)
    faults += unknown_values(situation.grounder.base.program, query)
    for check in (_broken_words, _unknown_concepts):
        faults += check(situation, query)
    return list(dict.fromkeys(faults))


def read_twice(situation: Situation, choices: Sequence[Choice]) -> list[str]:
    """Each clause chooses for itself, even where two give one module the same input."""
    found = []
    for twins in twins_among(choices, situation.named):
        names = sorted({indicator(choice.atoms[0])[0] for choice in twins})
        if len(names) > 1 and not _are_labelled_alike(situation, twins):
            found.append(
                f"{' and '.join(names)} read {twins[0].module} on the same input, but count as "
                "independent and can disagree; define one by the other"
            )
    return list(dict.fromkeys(found))


def _are_labelled_alike(situation: Situation, choices: Sequence[Choice]) -> bool:
    first, *others = map(situation.labelling.allowed, choices)
    return len(first or ()) == 1 and all(other == first for other in others)


def regions_named(term: Term) -> set[str]:
    names, pending = set(), [term]
    for part in pending:
        if type(part) is Struct:
            pending.extend(part.args)
        elif isinstance(part, str) and REGION_NAME.fullmatch(part):
            names.add(str(part))
    return names


def no_region(name: str, situation: Situation) -> str:
    known = ", ".join(situation.regions) or "none"
    return f"{situation.image or 'the project'} has no region {name}; its regions are {known}"


def suggestion(given: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(given, known, n=1)
    return f"did you mean {nearest[0]}?" if nearest else f"it can be {', '.join(known[:12])}"


def _misspelt_predicates(situation: Situation, query: Term) -> Iterator[str]:
    """In Atomese an unknown predicate is no fault: it has no match."""
    program = situation.grounder.base.program
    known = program.predicates, BUILT_IN, goals.REDEFINABLE, library().predicates
    for goal in () if program.unknown_fails else goals.calls(query, program.predicates):
        name, arity = key = indicator(goal)
        if type(goal) is Struct and name[0] != "$" and not any(key in each for each in known):
            arities = dict(program.predicates.keys())
            for near in difflib.get_close_matches(name, arities, n=1, cutoff=0.85):
                yield f"nothing is stored for {name}/{arity}; did you mean {near}/{arities[near]}?"


def unknown_values(program: Program, query: Term) -> Iterator[str]:
    """Only where one module alone defines a predicate are its values all known."""
    defined = program.predicates
    for goal in goals.calls(query, defined):
        clauses = defined.get(indicator(goal), ())
        if len(clauses) == 1 and (neural := clauses[0].neural) and neural.values is not None:
            values = split_list(neural.values)[0]
            for place, given in zip(arguments(clauses[0].heads[0]), arguments(goal), strict=True):
                if place == neural.output and values and is_ground(given) and given not in values:
                    hint = suggestion(write(given), [write(value) for value in values])
                    yield f"{indicator(goal)[0]} has no value {write(given)}; {hint}"


def _broken_words(situation: Situation, query: Term) -> Iterator[str]:
    """Without quotes, ``t-shirt`` is a subtraction."""
    program = situation.grounder.base.program
    for goal in goals.calls(query, program.predicates):
        for clause in program.rules.get(indicator(goal), ()):
            words = clause.neural.words if clause.neural else ()
            for place, given in zip(arguments(clause.heads[0]), arguments(goal), strict=False):
                if place in words and type(given) is Struct:
                    yield f"{write(given)} is not one word; put it in quotes: '{write(given)}'"


def _unknown_concepts(situation: Situation, query: Term) -> Iterator[str]:
    """Where names choose the modules that pass tensors, a misspelt one leaves no proof at all."""
    program = situation.grounder.base.program
    if all(clause.is_random for clause in program.module_clauses):
        return
    if ground(situation.grounder, query, []).answers[0].derivations:
        return
    known = {(p.name, len(p.arguments)): p.arguments for p in vocabulary(program)}
    for goal in goals.calls(query, program.predicates):
        for place, given in zip(known.get(indicator(goal), ()), arguments(goal), strict=False):
            is_listed = place.kind == "name" and len(place.values) < MAX_LISTED_VALUES
            if is_listed and isinstance(given, str) and given not in place.values:
                hint = suggestion(given, [str(value) for value in place.values])
                yield f"{indicator(goal)[0]} has no value {write(given)}; {hint}"
