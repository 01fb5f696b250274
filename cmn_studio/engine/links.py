"""Deduction and inversion, as rules that the grounder chains backwards under ``pln``."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast
from weakref import WeakKeyDictionary

from cmn_studio.engine.frames import Arguments, Layout, Pattern
from cmn_studio.engine.graph import Atom, Derivation, Shorthand
from cmn_studio.engine.rules import Rule, RuleBase
from cmn_studio.engine.steps import Call, Direct, fact_leaf
from cmn_studio.engine.tables import Ledger, Row
from cmn_studio.logic.bookkeeping import LINKS, STATED, has_valued_links
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.index import Head
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Indicator, Struct, Term, Var, is_ground

LONGEST_CHAIN = 8

_A, _B, _C = Var("A"), Var("B"), Var("C")
_PREMISE = "$link"


@dataclass(frozen=True, slots=True, eq=False)
class LinkRule(Clause):
    """Its premises are its links and then their terms, as its formula takes them."""

    formula: Literal["deduction", "inversion"] = "deduction"
    kind: str = ""
    is_final: bool = False
    """Whether it concludes a link that others see, rather than a part of a longer chain."""
    may_share: bool = False
    """Whether two of its conclusions can rest on one link, which revision would count twice."""


def is_partial(atom: Atom) -> bool:
    """Whether it is a link by only some of its proofs, as the premise of a ``LinkRule``."""
    return atom.name.startswith(_PREMISE)


_linked: WeakKeyDictionary[RuleBase, RuleBase | None] = WeakKeyDictionary()


def with_links(base: RuleBase) -> RuleBase:
    """``base`` itself where no link or term has a weight."""
    if base not in _linked:
        kinds = [kind for kind in LINKS if has_valued_links(base.program.predicates, kind)]
        is_needed = kinds and not isinstance(base, _LinkedRules)
        _linked[base] = _LinkedRules(base.program, kinds) if is_needed else None
    return _linked[base] or base


class _LinkedRules(RuleBase):
    """A chain of each length is a predicate, so no table is recursive and the search ends."""

    def __init__(self, program: Program, kinds: Sequence[str]) -> None:
        super().__init__(program)
        self._added: dict[Indicator, list[Head]] = {}
        self._stated_as: dict[Indicator, Indicator] = {}
        self._weighted: dict[Clause, Clause] = {}
        for kind in kinds:
            self._add_rules(kind)

    def candidates(self, predicate: Indicator, args: Arguments) -> Sequence[Head]:
        if predicate[0].startswith(STATED):
            return self.program.index.candidates((predicate[0].removeprefix(STATED), 2), args)
        if (added := self._added.get(predicate)) is None:
            return super().candidates(predicate, args)
        if stated := self._stated_as.get(predicate):
            heads = self.program.index.candidates(stated, args)
            return [*(head for head in heads if head[0].confidence), *added]
        heads = self.program.index.candidates(predicate, args)
        return [*((self._open_to_doubt(clause), head) for clause, head in heads), *added]

    def _open_to_doubt(self, clause: Clause) -> Clause:
        """A link with no truth value may lose to a deduction, so its negation needs a proof too."""
        if clause.confidence == 1 or clause.is_random:
            return clause
        if clause not in self._weighted:
            self._weighted[clause] = replace(clause, weights=(1,))
        return self._weighted[clause]

    def compile(self, clause: Clause, head: int) -> Rule:
        rule = super().compile(clause, head)
        if isinstance(clause, LinkRule):
            terms = (_A, _B, _C) if clause.formula == "deduction" else (_C, _A)
            pattern = Layout(clause.variables()).pattern(terms)
            # The search starts from whichever end is known.
            rule.lookups = cast("list[Call]", list(rule.body))
            rule.body.append(_AddTerms(None, clause, pattern, self.program))
        return rule

    def _add_rules(self, kind: str) -> None:
        chain = {n: f"{_PREMISE} {kind} {n}" for n in range(1, LONGEST_CHAIN + 1)}
        step = f"{_PREMISE} {kind} step"
        rules: dict[str, list[LinkRule]] = {step: [_inversion(kind, chain[1])]}
        for length, name in chain.items():
            halves = [(chain[first], chain[length - first]) for first in range(1, length)]
            rules[name] = [replace(_deduction(kind, *half), may_share=True) for half in halves]
        for name in rules:
            self.shorthands[name, 2] = Shorthand(Struct(kind, (_A, _C)), (_A, _C))
        final = [_inversion(kind, chain[1]), _deduction(kind, step, step)]
        for name in list(chain.values())[2:]:
            final += [*rules[name], replace(_inversion(kind, name), may_share=True)]
        rules[kind] = [replace(rule, is_final=True) for rule in final]
        self._added |= {(name, 2): [(rule, 0) for rule in own] for name, own in rules.items()}
        self._stated_as |= {(name, 2): (kind, 2) for name in (chain[1], step)}


def _deduction(kind: str, first: str, second: str) -> LinkRule:
    body = Struct(",", (Struct(first, (_A, _B)), Struct(second, (_B, _C))))
    return LinkRule((Struct(f"{_PREMISE} {kind}", (_A, _C)),), body, kind=kind)


def _inversion(kind: str, source: str) -> LinkRule:
    head = Struct(f"{_PREMISE} {kind}", (_A, _C))
    return LinkRule((head,), Struct(source, (_C, _A)), formula="inversion", kind=kind)


@dataclass(slots=True)
class _AddTerms(Direct):
    """Ends a ``LinkRule``, and drops the rows from which nothing can follow."""

    rule: LinkRule
    terms: Pattern
    program: Program

    def advance(self, rows: list[Row], ledger: Ledger) -> list[Row]:
        return list(self._completed(rows, ledger))

    def _completed(self, rows: list[Row], ledger: Ledger) -> Iterator[Row]:
        for frame, links in rows:
            names = self.terms.canonical(frame)
            if len(set(names)) < len(names) or not all(map(is_ground, names)):
                continue
            terms = [self._term(name, ledger) for name in names]
            if self.rule.formula == "inversion" and any(term.certain for term in terms):
                continue
            is_in_order = cast("Atom", links[0]).args[0] == names[0]
            premises = (*(links if is_in_order else links[::-1]), *terms)
            if not (self.rule.is_final and all(premise.certain for premise in premises)):
                yield frame, premises

    def _term(self, name: Term, ledger: Ledger) -> Atom:
        """It is ``certain`` only if it has the default truth value."""
        predicate = LINKS[self.rule.kind]
        if (atom := ledger.terms.get(term := Struct(predicate, (name,)))) is None:
            stated: list[Derivation] = [
                (clause, [], (fact_leaf(clause, ledger),))
                for clause, _ in self.program.index.candidates((predicate, 1), (name,))
                if clause.weights and clause.is_ground_fact and clause.heads[0] == term
            ]
            default: Derivation = Clause((term,), confidence=0.0), [], ()
            atom = Atom(predicate, (name,), None, stated or [default], not stated)
            ledger.terms[term] = atom
        return atom
