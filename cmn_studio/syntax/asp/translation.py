"""Turns a ground answer-set program into ordinary clauses.

A rule whose head the random atoms settle stays a rule. A guessed atom holds in some of its
component's stable models, and a further random choice picks one of those, each equally likely.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import PurePath

from cmn_studio.errors import Position
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause, Neural, Origin
from cmn_studio.logic.program import STABLE
from cmn_studio.logic.terms import Struct, Term, Var, join, make_list
from cmn_studio.syntax.asp.ground_program import Case, GroundProgram, Network, Rule
from cmn_studio.syntax.asp.picks import pick, pick_clauses

NEVER = Struct("=", (0, 1))
"""A program may define ``fail``."""
_LONGEST_SPLICED = 3
_SUMMANDS_PER_BLOCK = 12
_BOUND, _FROM, _REST, _VALUE = map(Var, ("Bound", "From", "Rest", "Value"))


def _term(name: str, *args: Term) -> Struct:
    return Struct(name, args)


def _not(parts: Sequence[Term]) -> Term:
    return _term(goals.NOT[0], join(parts, ",")) if parts else NEVER


class Translation:
    """``neural`` has those of the ``clauses`` that are a network's choices."""

    def __init__(self, program: GroundProgram) -> None:
        self._program = program
        self.clauses: list[Clause] = []
        self.neural: list[Clause] = []
        self._required: dict[Term, None] = {}
        self._sums: dict[object, int] = {}
        self._blocks = 0
        self._guesses: dict[int, Origin | None] = {}
        self._derived, self._spliced = _derived(program), _spliced(program)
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
        goal, position = join(body, ",") if body else None, origin.position if origin else None
        self.clauses.append(Clause((head,), goal, (), neural, position, origin=origin))

    def _atom(self, atom: int) -> Term:
        term = self._program.terms.get(atom)
        return _term("$part", atom) if term is None else term

    def _goals(self, literals: Iterable[int]) -> list[Term]:
        found: list[Term] = []
        for literal in literals:
            if (atom := abs(literal)) not in self._derived:
                found += [NEVER] * (literal > 0)  # It has no clause, and may have no predicate.
                continue
            rule = self._spliced.get(atom)
            parts = self._body(rule) if rule else [self._atom(atom)]
            found += parts if literal > 0 else [_not(parts)]
        return found

    def _body(self, rule: Rule) -> list[Term]:
        if rule.weights is None:
            return self._goals(rule.body)
        if rule.bound <= 0:
            return []
        if (key := (rule.body, rule.weights, rule.origin)) not in self._sums:
            self._sums[key] = self._add_sum(rule.body, rule.weights, rule.origin)
        return [_term("$at_least", rule.bound, self._sums[key], 0) if rule.body else NEVER]

    def _add_network(self, network: Network) -> None:
        module, inputs, values, rows, origin = network
        for index, row in enumerate(rows):
            part = index, len(rows)
            if len(values) == 2:  # As in NeurASP, the network gives only the first's probability.
                first, second = map(self._atom, row)
                self.clauses.append(Clause((second,), _not([first]), position=origin.position))
                self._add(first, [], origin, Neural(module, inputs, part=part))
            else:
                neural = Neural(module, inputs, _VALUE, make_list(values), part)
                self._add(_term(module, index, *inputs, _VALUE), [], origin, neural)
            self.neural.append(self.clauses[-1])

    def _add_rule(self, rule: Rule) -> None:
        if guessed := self._program.guessed.intersection(rule.heads):
            for head in guessed:
                self._guesses.setdefault(head, rule.origin)
        elif not rule.heads:
            at = rule.origin.position if rule.origin else None
            broken = _term("$broken", f"{PurePath(at.file).name}:{at.line}" if at else "a, -a")
            self._add(broken, self._body(rule), rule.origin)
            self._required[_not([broken])] = None
        elif rule.heads[0] not in self._spliced:
            self._add(self._atom(rule.heads[0]), self._body(rule), rule.origin)

    def _add_sum(
        self, literals: Sequence[int], weights: Sequence[int], origin: Origin | None
    ) -> int:
        """Defines ``$at_least(Bound, Block, From)``, about the summands from that place on.

        A proof goes from one true summand straight to the next, so that a tree stays shallow.
        Doing so only within a block keeps the work linear. Returns the first block.
        """
        first, totals = self._blocks, list(accumulate(reversed(weights)))[::-1]
        self._blocks += len(weights) // _SUMMANDS_PER_BLOCK + 1
        for number, (literal, weight, total) in enumerate(
            zip(literals, weights, totals, strict=True)
        ):
            block, place = divmod(first * _SUMMANDS_PER_BLOCK + number, _SUMMANDS_PER_BLOCK)
            head, holds = _term("$at_least", _BOUND, block, _FROM), self._goals([literal])
            ahead, reachable = _term("=<", _FROM, place), _term("=<", _BOUND, total)
            self._add(head, [ahead, _term("=<", _BOUND, weight), *holds], origin)
            if total > weight:
                rest = _term("is", _REST, _term("-", _BOUND, weight)), _term(">", _REST, 0)
                later = _term("$at_least", _REST, block, place + 1)
                self._add(head, [ahead, reachable, *rest, *holds, later], origin)
            if number and not place:
                before = _term("$at_least", _BOUND, block - 1, _FROM)
                self._add(before, [reachable, _term("$at_least", _BOUND, block, 0)], origin)
        return first

    def _add_component(self, component: int, cases: Sequence[Case]) -> None:
        self.clauses += pick_clauses(component, {len(case.models) for case in cases} - {1})
        solved, models = _term("$has_model", component), 0
        self._required[solved if cases else NEVER] = None
        for number, (condition, own) in enumerate(cases):
            self._add(case := _term("$case", component, number), self._goals(condition))
            self._add(solved, [case])
            for place, atoms in enumerate(own):
                model = _term("$model", component, models := models + 1)
                self._add(model, [case, pick(component, len(own), place)] if own[1:2] else [case])
                for atom in atoms:
                    self._add(self._atom(atom), [model], self._guesses[atom])

    def _add_refusal(self, message: str, position: Position) -> None:
        """Only a query fails, so that the most probable model can still be asked for."""
        self._required = {(refusal := Struct("$refuse", (message,), position)): None}
        for atom, origin in self._guesses.items():
            self._add(self._atom(atom), [refusal], origin)


def _derived(program: GroundProgram) -> set[int]:
    """The atoms that get a clause."""
    atoms = {*program.facts, *(head for rule in program.rules for head in rule.heads)}
    if not program.refusal:
        atoms -= program.guessed
    models = (model for cases in program.components for case in cases for model in case.models)
    return atoms.union(*program.variables, *models)


def _spliced(program: GroundProgram) -> dict[int, Rule]:
    """The nameless atoms that only abbreviate a short body, which reads better in their place."""
    counts = Counter(head for rule in program.rules for head in rule.heads)
    return {
        head: rule
        for rule in program.rules
        for head in rule.heads
        if counts[head] == 1 and head not in program.terms and head not in program.guessed
        if rule.weights is not None or len(rule.body) <= _LONGEST_SPLICED
    }
