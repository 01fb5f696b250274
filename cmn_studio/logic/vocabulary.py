"""What a program can be asked: its predicates, with what their arguments stand for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import networkx as nx
from networkx.utils import UnionFind

from cmn_studio.errors import Position
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import EVIDENCE, QUERY, Program
from cmn_studio.logic.terms import Indicator, Struct, Term, Var, arguments, indicator, split_list
from cmn_studio.words import plain_word

REGION: Indicator = ("region", 1)
"""Lists the regions of the current image."""

Kind = Literal["region", "number", "name", "any"]
Place = tuple[Indicator, int]
MAX_LISTED_VALUES = 200
MAX_LISTED_WORDS = 5000
_FACTS_READ = 20_000
"""Of each predicate; far more values than are listed."""
_ATTRIBUTE = "attribute"


@dataclass(frozen=True)
class Argument:
    kind: Kind
    values: tuple[str | int | float, ...]
    """Values that it is known to take; there may be others."""
    takes_any_word: bool = False


@dataclass(frozen=True)
class Predicate:
    name: str
    arguments: tuple[Argument, ...]
    module: str | None
    position: Position | None


def vocabulary(program: Program) -> list[Predicate]:
    """Arguments that a rule joins with one variable are taken to be of one kind."""
    same: UnionFind[object] = UnionFind()
    own: dict[object, dict[Term, None]] = {}
    for clause in _telling_clauses(program):
        for place, term in _places(clause, program):
            if type(term) is Var:
                same.union(place, (clause, term))
                if clause.neural and term == clause.neural.output and clause.neural.values:
                    listed = split_list(clause.neural.values)[0]
                    own.setdefault(place, {}).update(dict.fromkeys(listed))
            else:
                own.setdefault(place, {})[term] = None
    pooled: dict[object, dict[Term, None]] = {}
    for known_place, terms in own.items():
        pooled.setdefault(same[known_place], {}).update(terms)

    words = _words(program)

    def argument(place: Place) -> Argument:
        if place in words:
            return Argument("name", words[place][:MAX_LISTED_WORDS], takes_any_word=True)
        if same[place] == same[REGION, 0]:
            return Argument("region", ())
        terms = own.get(place) or pooled.get(same[place], {})
        values = [term for term in terms if isinstance(term, str | int | float)]
        names = sum(isinstance(value, str) for value in values)
        kind: Kind = "name" if names == len(values) else "any" if names else "number"
        plain = [str(v) if isinstance(v, str) else v for v in values[:MAX_LISTED_VALUES]]
        return Argument(kind if values else "any", tuple(plain))

    return [
        Predicate(
            key[0],
            tuple(argument((key, index)) for index in range(key[1])),
            next((str(c.neural.module) for c in clauses[:_FACTS_READ] if c.neural), None),
            clauses[0].position if clauses else None,
        )
        for key, clauses in program.predicates.items()
        if key not in (QUERY, *EVIDENCE, goals.NOT, goals.DIRECTIVE) and not key[0].startswith("$")
    ]


def _places(clause: Clause, program: Program) -> Iterator[tuple[Place, Term]]:
    body = () if clause.body is None else goals.calls(clause.body, program.predicates)
    for atom in (*clause.heads, *body):
        if (key := indicator(atom)) in program.predicates:
            for index, term in enumerate(arguments(atom)):
                yield (key, index), term


def _telling_clauses(program: Program) -> dict[Clause, None]:
    """Every rule, and each predicate's first facts."""
    first = (clause for clauses in program.predicates.values() for clause in clauses[:_FACTS_READ])
    rules = (clause for clauses in program.rules.values() for clause in clauses)
    return dict.fromkeys((*first, *rules))


def _words(program: Program) -> dict[Place, tuple[str, ...]]:
    """The values to offer where a module takes any ``word(W)``, and in rules that pass W on."""
    open_ended = {
        (indicator(clause.heads[0]), index)
        for clause in program.neural_clauses
        for index, term in enumerate(arguments(clause.heads[0]))
        if clause.neural and Struct("word", (term,)) in clause.neural.inputs
    }
    if not open_ended:
        return {}
    words = {place: known for place, known in _known_words(program).items() if place in open_ended}
    for clause in (rule for rules in program.rules.values() for rule in rules):
        places = list(_places(clause, program))
        passed = {term: words[place] for place, term in places if place in words}
        for index, term in enumerate(arguments(clause.heads[0])):
            if type(term) is Var and term in passed:
                words.setdefault((indicator(clause.heads[0]), index), passed[term])
    return words


def _known_words(program: Program) -> dict[Place, tuple[str, ...]]:
    """Whatever is a kind of ``attribute`` describes things, and the other concepts name them."""
    pairs = [(kind, parent) for kind, parent in _names(program, ("is_a", 2))]
    hierarchy: nx.DiGraph[str] = nx.DiGraph(pairs)
    hierarchy.add_node(_ATTRIBUTE)
    attributes = nx.ancestors(hierarchy, _ATTRIBUTE)
    # "colour" is a sort of attribute, and nothing has it as one.
    sorts = {_ATTRIBUTE, *(k for k in hierarchy.predecessors(_ATTRIBUTE) if hierarchy.in_degree(k))}
    describing = attributes | sorts
    # An orange is a fruit as well as a colour.
    things = (w for w in hierarchy if w not in describing or set(hierarchy[w]) - describing)
    return {
        (("name", 2), 1): tuple(things),
        (("attr", 2), 1): tuple(w for w in hierarchy if w in attributes and w not in sorts),
        (("rel", 3), 1): tuple(dict.fromkeys(word for (word,) in _names(program, ("relation", 1)))),
    }


def _names(program: Program, key: Indicator) -> Iterator[list[str]]:
    for clause in program.predicates.get(key, [])[:_FACTS_READ]:
        names = [plain_word(term) for term in arguments(clause.heads[0]) if isinstance(term, str)]
        if clause.is_fact and len(names) == key[1]:
            yield names
