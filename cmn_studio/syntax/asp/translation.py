"""Turns a ground answer-set program into ordinary clauses.

A rule whose head the random atoms settle stays a rule. A guessed atom holds in some of its
component's stable models, and a further random choice picks one of those, each equally likely.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from pathlib import PurePath

from cmn_studio.errors import Position
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause, Neural
from cmn_studio.logic.program import STABLE
from cmn_studio.logic.terms import Real, Struct, Term, Var, join, make_list
from cmn_studio.syntax.asp.ground_program import Case, GroundProgram, Network, Origin, Rule

_WIDEST_CHOICE = 64
"""A diagram takes time in the square of a choice's values."""
_BOUND, _REST, _VALUE = Var("Bound"), Var("Rest"), Var("Value")


def _term(name: str, *args: Term) -> Struct:
    return Struct(name, args)


def _not(goal: Term) -> Struct:
    return _term(goals.NOT[0], goal)


class Translation:
    """``neural`` has those of the ``clauses`` that are a network's choices."""

    def __init__(self, program: GroundProgram) -> None:
        self._program = program
        self.clauses: list[Clause] = []
        self.neural: list[Clause] = []
        self._required: dict[Term, None] = {}
        self._sums: dict[object, int] = {}
        self._summands = 0
        self._guesses: dict[int, Origin | None] = {}
        self._derived = {*program.facts, *(head for rule in program.rules for head in rule.heads)}
        self._derived.update(*program.variables)
        if not program.refusal:
            self._derived -= program.guessed
            self._derived.update(*(m for c in program.components for _, own in c for m in own))
        for atom, origin in program.facts.items():
            if origin:
                self._add(program.terms[atom], [], origin)
        for network in program.networks:
            self._add_network(network)
        for rule in program.rules:
            self._add_rule(rule)
        for number, cases in enumerate(program.components):
            self._add_component(number, cases)
        if program.refusal:
            self._add_refusal(*program.refusal)
        if self._required:
            self._add(STABLE[0], list(self._required))

    def _add(
        self,
        head: Term,
        body: Sequence[Term],
        origin: Origin | None = None,
        neural: Neural | None = None,
    ) -> None:
        position = origin.position if origin else None
        self.clauses.append(
            Clause((head,), join(body, ",") if body else None, (), neural, position)
        )

    def _atom(self, atom: int) -> Term:
        term = self._program.terms.get(atom)
        return _term("$part", atom) if term is None else term

    def _goals(self, literals: Iterable[int]) -> list[Term]:
        """An atom that nothing derives has no clause, and may have no predicate."""
        return [
            _not(self._atom(-each)) if each < 0 else self._positive(each)
            for each in literals
            if each > 0 or -each in self._derived
        ]

    def _positive(self, atom: int) -> Term:
        return self._atom(atom) if atom in self._derived else _term("=", 0, 1)

    def _add_network(self, network: Network) -> None:
        module, inputs, values, rows, origin = network
        for index, row in enumerate(rows):
            part = index, len(rows)
            if len(values) == 2:  # As in NeurASP, the network gives only the first's probability.
                first, second = map(self._atom, row)
                self._add(second, [_not(first)], origin)
                self._add(first, [], origin, Neural(module, inputs, part=part))
            else:
                neural = Neural(module, inputs, _VALUE, make_list(values), part)
                self._add(_term(module, index, *inputs, _VALUE), [], origin, neural)
            self.neural.append(self.clauses[-1])

    def _add_rule(self, rule: Rule) -> None:
        guessed = self._program.guessed
        for head in guessed.intersection(rule.heads):
            self._guesses.setdefault(head, rule.origin)
        if rule.is_choice or len(rule.heads) > 1 or guessed.intersection(rule.heads):
            return
        body = self._goals(rule.body) if rule.weights is None else [self._sum(rule)]
        if rule.heads:
            self._add(self._atom(rule.heads[0]), body, rule.origin)
            return
        at = rule.origin.position if rule.origin else None
        broken = _term("$broken", f"{PurePath(at.file).name}:{at.line}" if at else "a and -a")
        self._add(broken, body, rule.origin)
        self._required[_not(broken)] = None

    def _sum(self, rule: Rule) -> Term:
        """``$at_least(Bound, N)``: summand N and the later ones of its sum reach the bound."""
        weights = rule.weights or ()
        if not self._sums:
            self._add(_term("$at_least", _BOUND, Var("_")), [_term("=<", _BOUND, 0)])
        if (first := self._sums.get((rule.body, weights))) is None:
            first = self._sums[rule.body, weights] = self._summands
            self._summands += len(weights) + 1
            totals = list(accumulate(reversed(weights)))[::-1]
            for number, summand in enumerate(zip(rule.body, weights, totals, strict=True), first):
                self._add_summand(number, *summand, rule.origin)
        return _term("$at_least", rule.bound, first)

    def _add_summand(
        self, number: int, literal: int, weight: int, total: int, origin: Origin | None
    ) -> None:
        head = _term("$at_least", _BOUND, number)
        reachable = [_term(">", _BOUND, 0), _term("=<", _BOUND, total)]
        rest = _term("is", _REST, _term("max", 0, _term("-", _BOUND, weight)))
        counted = [*self._goals([literal]), rest, _term("$at_least", _REST, number + 1)]
        self._add(head, [*reachable, *counted], origin)
        self._add(head, [*reachable, _term("$at_least", _BOUND, number + 1)], origin)

    def _add_component(self, component: int, cases: Sequence[Case]) -> None:
        self._add_picks(component, {len(case.models) for case in cases} - {1})
        solved, models = _term("$has_model", component), 0
        self._required[solved if cases else _term("=", 0, 1)] = None
        for number, (condition, own) in enumerate(cases):
            self._add(case := _term("$case", component, number), self._goals(condition))
            self._add(solved, [case])
            for place, atoms in enumerate(own):
                model = _term("$model", component, models := models + 1)
                pick = _term("$pick", component, len(own), place)
                self._add(model, [case, pick] if len(own) > 1 else [case])
                for atom in atoms:
                    self._add(self._atom(atom), [model], self._guesses[atom])

    def _add_picks(self, component: int, counts: set[int]) -> None:
        """``$pick(C, K, I)`` holds with probability 1/K, for one I of each K.

        One point on a line decides for every K, since a choice for each would multiply a diagram.
        """
        cuts = sorted({Fraction(place, count) for count in counts for place in range(count + 1)})
        shares = self._add_shares(component, [high - low for low, high in pairwise(cuts)])
        for count in sorted(counts):
            ends = [bisect_left(cuts, Fraction(place, count)) for place in range(count + 1)]
            for place, (low, high) in enumerate(pairwise(ends)):
                for share in shares[low:high]:
                    self._add(_term("$pick", component, count, place), share)

    def _add_shares(self, component: int, widths: Sequence[Fraction]) -> list[list[Term]]:
        """For each width, goals that hold with that probability. They exclude one another."""
        if len(widths) <= _WIDEST_CHOICE:
            return [[share] for share in self._add_choice(widths, component, 0)]
        size = math.isqrt(len(widths))
        blocks = [widths[start : start + size] for start in range(0, len(widths), size)]
        coarse = self._add_choice([sum(block, Fraction()) for block in blocks], component, 0)
        return [
            [coarse[number], fine]
            for number, block in enumerate(blocks)
            for fine in self._add_choice(block, component, number + 1)
        ]

    def _add_choice(self, widths: Sequence[Fraction], component: int, block: int) -> list[Term]:
        heads: list[Term] = [_term("$share", component, block, n) for n in range(len(widths))]
        if heads:
            total = sum(widths)
            self.clauses.append(Clause(tuple(heads), None, tuple(Real(w / total) for w in widths)))
        return heads

    def _add_refusal(self, message: str, position: Position) -> None:
        """Only a query fails, so that the most probable model can still be asked for."""
        self._required = {(refusal := Struct("$refuse", (message,), position)): None}
        for atom, origin in self._guesses.items():
            self._add(self._atom(atom), [refusal], origin)
