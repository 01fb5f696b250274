"""The closest proofs of a goal, followed through rules to the fact or module at fault."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from cmn_studio.engine.graph import Atom, Leaf, conjunction
from cmn_studio.engine.links import LinkRule
from cmn_studio.explain.clashes import any_value, clashing
from cmn_studio.explain.near_misses import Search, Tried, Walk
from cmn_studio.explain.tree import caption
from cmn_studio.explain.why_not_views import LIKELY, Attempt, Finding, Status
from cmn_studio.logic import goals
from cmn_studio.logic.bookkeeping import STATED, readable
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import STABLE, Program, is_from_library
from cmn_studio.logic.terms import (
    Struct,
    Term,
    Var,
    arguments,
    fresh_variable,
    indicator,
    is_ground,
    numbered,
    operands,
    position_of,
    substitute,
    variables,
)
from cmn_studio.logic.unify import Substitution, resolve, unify
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.asp.translation import NEVER
from cmn_studio.syntax.writer import write_clause

MOST_PROOFS = 6
MAX_DEPTH = 8
MAX_RULES = 50
"""Tried for one goal."""
MAX_DESCENTS = 60
_MOST_RIVALS = 6
_MOST_PAIRS = 200


class _Way(NamedTuple):
    clause: Clause | None
    walk: Walk


class Attempts:
    """``knowledge`` has the modules' clauses even where the facts come from labels."""

    def __init__(self, situation: Situation, search: Search, knowledge: Program) -> None:
        self._situation, self._search, self._knowledge = situation, search, knowledge
        self._program = search.program
        self._descents = 0

    def of_query(self, goal: Term, bound: Substitution) -> tuple[Attempt, ...]:
        body = [*operands(goal, ","), *[STABLE[0]] * (STABLE in self._program.predicates)]
        ways = [_Way(None, walk) for walk in self._search.walks(body, bound)]
        return self._closest(ways, MOST_PROOFS, ())

    def _closest(self, ways: list[_Way], most: int, above: tuple[Term, ...]) -> tuple[Attempt, ...]:
        ways = sorted(ways, key=lambda way: self._search.distance(way.walk))[: 3 * MOST_PROOFS]
        judged = zip(ways, self._clashes([way.walk for way in ways]), strict=True)
        chosen = sorted(judged, key=lambda pair: bool(pair[1]))[:most]
        share = max(most // max(len(chosen), 1), 1)
        return tuple(self._attempt(way, clash, share, above) for way, clash in chosen)

    def _clashes(self, walks: Sequence[Walk]) -> list[tuple[Term, ...]]:
        """Those that the text shows, or else two possible goals that hold together in no world."""
        search = self._search
        found: list[tuple[Term, ...]] = []
        pairs: dict[Atom, tuple[int, tuple[Term, Term]]] = {}
        for number, walk in enumerate(walks):
            terms = [search.instance(each.goal, walk.bound) for each in walk.tried]
            found.append(next(iter(clashing(self._knowledge, terms)), ()))
            atoms = zip((each.atom for each in walk.tried), terms, strict=True)
            unsure = [(atom, term) for atom, term in atoms if atom and 0 < search.chances[atom] < 1]
            # A constraint of an answer-set program can forbid a pair too.
            stable = [atom for atom, term in unsure if term == STABLE[0]]
            room = _MOST_PAIRS - len(pairs)
            for (a, first), (b, second) in islice(combinations(unsure, 2), room):
                pairs[conjunction(a, b, *stable)] = number, (first, second)
        if pairs:
            inference, chances = search.estimate(list(pairs), "auto")
            for (number, pair), chance in zip(pairs.values(), chances, strict=True):
                if inference.exact and chance == 0:
                    found[number] = found[number] or pair
        return found

    def _attempt(
        self, way: _Way, clash: tuple[Term, ...], most: int, above: tuple[Term, ...]
    ) -> Attempt:
        clause, (bound, tried) = way
        terms = [self._search.instance(each.goal, bound) for each in tried]
        literals = list(map(self._finding, terms, tried))
        for place in () if clash else _breaks(literals):
            if (key := indicator(terms[place])) in BUILT_IN and key not in self._program.predicates:
                break  # What follows a failed test has values that it was never meant to have.
            literals[place] = self._followed(literals[place], terms[place], most, above)
        values = {v: resolve(v, bound) for v in variables(*(each.goal for each in tried))}
        named = {v.name: _text(t) for v, t in values.items() if v.name != "_" and is_ground(t)}
        rule, at = (write_clause(clause), clause.position) if clause else (None, None)
        shown = (
            each
            for each, term in zip(literals, terms, strict=True)
            if each.status != "holds" or not indicator(readable(term))[0].startswith("$")
        )
        return Attempt(rule, at, named, tuple(shown), tuple(map(_text, clash)))

    def _finding(self, term: Term, tried: Tried) -> Finding:
        regions, at = self._situation.regions_in(term), position_of(tried.goal)
        at = at if at and at.file != "query" else None
        if tried.atom is None:
            status: Status = "failed" if tried.was_run else "untried"
            return Finding(_text(term), status, 0.0 if tried.was_run else None, regions, at)
        chance, source = self._search.chances[tried.atom], None
        if indicator(term) in self._program.predicates:
            (own,) = tried.atom.derivations[0][2]
            assert isinstance(own, Atom)
            clause, _, premises = own.derivations[0]
            at = clause.position if clause.is_fact or clause.neural else at or clause.position
            if clause.neural and premises and type(leaf := premises[-1]) is Leaf:
                allowed = self._situation.labelling.allowed(leaf.choice)
                is_labelled = allowed and (len(allowed) == 1 or leaf.value not in allowed)
                source = "label" if is_labelled else leaf.choice.module
            elif clause.is_fact:
                source = "fact" if clause.position else "label"
        status = "holds" if chance >= LIKELY else "improbable"
        return Finding(_text(term), status, chance, regions, at, source)

    def _followed(
        self, finding: Finding, goal: Term, most: int, above: tuple[Term, ...]
    ) -> Finding:
        (variant,) = numbered([goal])
        if variant in above:
            return finding
        self._descents += 1
        if len(above) >= MAX_DEPTH or self._descents > MAX_DESCENTS:
            self._search.is_cut = True
            return finding
        instead = self._instead(goal)
        ways = list(self._ways(goal, len(instead)))
        if finding.status != "failed":
            # It has proofs, only weak ones. A fact that no one ever stated is not what it lacks.
            whole = [way for way in ways if all(each.atom for each in way.walk.tried)]
            ways = whole if whole or finding.source else ways
        attempts = self._closest(ways, most, (*above, variant))
        return replace(finding, instead=instead[:_MOST_RIVALS], attempts=attempts)

    def _instead(self, goal: Term) -> tuple[Finding, ...]:
        kind, args = goals.connective(goal, self._program.predicates), arguments(goal)
        if kind in (goals.NOT, goals.COUNT, goals.UNIQUE):
            rival: Term | None = goals.subgoals(goal)[0]
        elif (key := indicator(goal)) in self._program.predicates:
            rival = any_value(self._knowledge, goal)
            if rival is None and len(args) > 1 and key not in self._program.rules:
                rival = Struct(key[0], (*args[:-1], Var("Value")))
        else:
            rival = None
        if rival is None:
            return ()
        answers = self._search.answers(rival) or []
        self._search.weigh(atom for _, atom in answers)
        found = [self._finding(resolve(rival, own), Tried(rival, atom)) for own, atom in answers]
        found.sort(key=lambda each: -(each.probability or 0))
        return tuple(each for each in found if each.status == "holds" and each.term != _text(goal))

    def _ways(self, goal: Term, found: int) -> Iterator[_Way]:
        """``found`` is how many members a count has."""
        kind, search = goals.connective(goal, self._program.predicates), self._search
        wanted = arguments(goal)[2] if kind == goals.COUNT else 1
        if kind in (goals.OR, goals.SOME):
            for branch in goals.subgoals(goal):
                yield from (_Way(None, walk) for walk in search.walks(operands(branch, ","), {}))
        elif kind in (goals.COUNT, goals.UNIQUE) and isinstance(wanted, int) and found < wanted:
            walks = search.walks(operands(arguments(goal)[1], ","), {})
            yield from (_Way(None, walk) for walk in walks if self._is_broken(walk))
        elif kind is None:
            for clause, body, bound in self._rules(goal):
                for walk in search.walks(body, bound):
                    if not clause.neural or self._is_broken(walk):
                        yield _Way(clause, walk)

    def _is_broken(self, walk: Walk) -> bool:
        return any(not each.atom or self._search.chances[each.atom] < LIKELY for each in walk.tried)

    def _rules(self, goal: Term) -> Iterator[tuple[Clause, list[Term], Substitution]]:
        name, _ = key = indicator(goal)
        is_internal = name.startswith("$") and key != STABLE and not name.startswith(STATED)
        if is_internal or key not in self._program.rules:
            return
        heads = self._program.index.candidates(key, arguments(goal))
        rules = [(c, n) for c, n in heads if _has_own_body(c)]
        self._search.is_cut |= len(rules) > MAX_RULES
        for clause, number in rules[:MAX_RULES]:
            own = {v: Var(v.name, fresh_variable().serial) for v in clause.variables()}
            bound = unify((substitute(clause.heads[number], own),), (goal,))
            if bound is not None and clause.body is not None:
                yield clause, operands(substitute(clause.body, own), ","), bound


def _has_own_body(clause: Clause) -> bool:
    is_made = isinstance(clause, LinkRule) or is_from_library(clause)
    return clause.body not in (None, NEVER) and not is_made


def _breaks(literals: Sequence[Finding]) -> list[int]:
    """The places of those that do not hold; if all do, that of the least probable."""
    broken = [n for n, each in enumerate(literals) if each.status in ("failed", "improbable")]
    unsure = [(p, n) for n, each in enumerate(literals) if (p := each.probability) and p < 0.95]
    return broken or [place for _, place in sorted(unsure)[:1]]


def _text(term: Term) -> str:
    return "a stable model exists" if term == STABLE[0] else caption(readable(term))
