"""Grounds answer-set files with clingo. ``process`` runs this where it can be stopped."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import clingo
from clingo import Symbol, ast
from clingo.ast import AST, ASTType

from cmn_studio.errors import BudgetError, Position
from cmn_studio.logic.clauses import Origin
from cmn_studio.logic.terms import Term
from cmn_studio.syntax.asp.ground_program import File, GroundProgram, Rule
from cmn_studio.syntax.asp.marking import ALWAYS, Marker
from cmn_studio.syntax.asp.parsing import Sources
from cmn_studio.syntax.asp.reading import head_atom
from cmn_studio.syntax.asp.symbols import to_symbol, to_term
from cmn_studio.syntax.asp.unmarking import Unmarker

MAX_RULES = 200_000
_OUTPUTS_PER_RULE = 2
"""One for its mark and one for its head."""


class Job(NamedTuple):
    """``facts`` and ``given``, the heads of probabilistic clauses, come from other clauses."""

    files: tuple[File, ...]
    facts: tuple[Term, ...]
    given: tuple[tuple[Term, ...], ...]


class _TooLarge(Exception):
    """Stops clingo from a callback."""


class Grounding(clingo.Observer):
    """``position`` is that of the rule that clingo is working on."""

    def __init__(self, job: Job) -> None:
        self._job, self._sources, self._marker = job, Sources(job.files), Marker()
        self._control = clingo.Control(["--warn=none"], logger=self._sources.log)
        self._program = GroundProgram()
        self._stated: dict[Symbol, Origin] = {}
        self._constants: list[str] = []
        self._output: list[Rule] = []
        self._room = _OUTPUTS_PER_RULE * MAX_RULES
        self.position = Position(job.files[0].name, 1, 1)

    def prepare(self) -> None:
        """The part whose time is in proportion to the text."""
        self._room += len(self._job.facts) + _OUTPUTS_PER_RULE * (
            sum(map(len, self._job.given)) + 1
        )
        self._control.register_observer(self, replace=True)
        with self._control.backend() as backend:
            self._add_outside(backend)
        statements = self._sources.statements()
        self._constants = [s.name for s in statements if s.ast_type == ASTType.Definition]
        with self._sources.reporting(), ast.ProgramBuilder(self._control) as builder:
            for statement in statements:
                for each in self._rewritten(statement):
                    builder.add(each)

    def run(self) -> None:
        with self._sources.reporting(), suppress(_TooLarge):
            self._control.ground(context=self)
        if self._room < 0:
            message = f"grounding passes the limit of {MAX_RULES:,} rules at this one"
            raise BudgetError(message, self.position)

    def result(self) -> GroundProgram:
        for name in self._constants:
            if (value := self._control.get_const(name)) is not None:
                self._program.constants[name] = to_term(value, {})
        unmarker = Unmarker(self._program, self._marker.marks, self._stated)
        unmarker.read(self._control.symbolic_atoms, self._output)
        return self._program

    def at(self, mark: Symbol) -> Symbol:
        self.position = self._marker.marks[mark.string].origin.position
        return mark

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self._keep(Rule(tuple(head), tuple(body), choice))

    def weight_rule(
        self, choice: bool, head: Sequence[int], lower_bound: int, body: Sequence[tuple[int, int]]
    ) -> None:
        literals, weights = (tuple(pair[side] for pair in body) for side in (0, 1))
        self._keep(Rule(tuple(head), literals, choice, weights, lower_bound))

    def external(self, atom: int, value: clingo.TruthValue) -> None:
        self._spend(_OUTPUTS_PER_RULE)

    def _keep(self, rule: Rule) -> None:
        self._output.append(rule)
        self._spend(1 + (len(rule.heads) + len(rule.body)) // 16)

    def _spend(self, outputs: int) -> None:
        self._room -= outputs
        if self._room < 0:
            raise _TooLarge

    def _add_outside(self, backend: clingo.Backend) -> None:
        for fact in self._job.facts:
            backend.add_rule([atom := backend.add_atom(to_symbol(fact))], [])
            self._program.facts[atom] = None
        self._output.clear()
        for heads in self._job.given:
            self._program.given.append(tuple(backend.add_atom(to_symbol(h)) for h in heads))
        always = backend.add_atom(clingo.Function(ALWAYS))
        for atom in {always}.union(*self._program.given) - self._program.facts.keys():
            backend.add_external(atom)

    def _rewritten(self, statement: AST) -> list[AST]:
        kind = statement.ast_type
        if kind == ASTType.ShowSignature:
            shown = (statement.name, statement.arity) if statement.positive else ("-", 1)
            self._program.shown = {shown, *(self._program.shown or ())}
        if kind != ASTType.Rule:
            return [statement] if kind == ASTType.Definition else []
        origin = self._sources.origin(statement)
        if fact := self._lone_fact(statement):
            self._stated.setdefault(fact, origin)
            return [statement]
        rules = statement.unpool(condition=False)
        return [each for rule in rules for each in self._marker.rewritten(rule, origin)]

    def _lone_fact(self, rule: AST) -> Symbol | None:
        """Most of a large file is such facts, and they need no mark."""
        if rule.body or not (head := head_atom(rule)):
            return None
        text = str(head)
        if not text.startswith("nn(") and not any(name in text for name in self._constants):
            with suppress(RuntimeError):
                return clingo.parse_term(text, logger=lambda *_: None)
        return None
