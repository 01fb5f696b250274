"""What each kind of goal does to the rows of a body."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from cmn_studio.engine.budget import SOLUTION_COST
from cmn_studio.engine.frames import Arguments, Frame, Pattern, unified
from cmn_studio.engine.graph import Atom, Choice, Leaf, module_call
from cmn_studio.engine.tables import Ledger, Row, Table
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic import arithmetic
from cmn_studio.logic.clauses import Clause, check_probabilities, distribution
from cmn_studio.logic.modes import Rows
from cmn_studio.logic.terms import NIL, Indicator, Struct, Term, is_ground, looseness, split_list
from cmn_studio.syntax.writer import write

Expression = Callable[[Frame], int | float]

_READS_PER_STEP = 6


@dataclass(slots=True)
class Direct:
    """A goal that needs no table."""

    position: Position | None

    def advance(self, rows: list[Row], ledger: Ledger) -> list[Row]:
        raise NotImplementedError


@dataclass(slots=True)
class Test(Direct):
    holds: Callable[[Frame], bool]

    def advance(self, rows: list[Row], ledger: Ledger) -> list[Row]:
        holds = self.holds
        return [row for row in rows if holds(row[0])]


@dataclass(slots=True)
class Evaluate(Direct):
    result: Pattern
    expression: Expression

    def advance(self, rows: list[Row], ledger: Ledger) -> list[Row]:
        expression, slot, after = self.expression, self.result.slots[0], []
        for frame, premises in rows:
            value = expression(frame)
            if type(value) is int and type(frame) is list and slot >= 0 and frame[slot] is None:
                bound = frame.copy()
                bound[slot] = value
                after.append((bound, premises))
            elif (matched := self.result.match(frame, (arithmetic.as_term(value),))) is not None:
                after.append((matched, premises))
        return after


@dataclass(slots=True)
class Relate(Direct):
    args: Pattern
    relation: Callable[..., Rows]
    walks_lists: bool

    def advance(self, rows: list[Row], ledger: Ledger) -> list[Row]:
        after = []
        for frame, premises in rows:
            for matched in self._solutions(frame, ledger):
                if matched is not None:
                    after.append((matched, premises))
        return after

    def _solutions(self, frame: Frame, ledger: Ledger) -> Iterator[Frame | None]:
        plain = self.args.plain(frame)
        opened, args = self.args.open(frame) if plain is None else (frame, plain)
        ledger.budget.spend(
            looseness(args) + (self.walks_lists and _items(args) // _READS_PER_STEP)
        )
        for values in self.relation(*args):
            ledger.budget.spend(SOLUTION_COST + (self.walks_lists and 2 * _new_items(args, values)))
            if plain is None:
                yield unified(
                    opened, cast("tuple[Term, ...]", args), cast("tuple[Term, ...]", values)
                )
            else:
                yield self.args.match(frame, values)


def _items(terms: Iterable[Term | None]) -> int:
    return sum(len(split_list(term)[0]) for term in terms if type(term) is Struct)


def _new_items(given: Arguments, values: Arguments) -> int:
    return _items(new for old, new in zip(given, values, strict=True) if new is not old)


@dataclass(slots=True)
class Embed(Direct):
    """Binds the output of an ``nn/3`` clause to the term that stands for the module's tensor."""

    call: Pattern
    output: Pattern

    def advance(self, rows: list[Row], ledger: Ledger) -> list[Row]:
        after = []
        for frame, premises in rows:
            module, *inputs = _ground(self.call.canonical(frame), "the inputs of a module")
            if (matched := self.output.match(frame, (module_call(module, inputs),))) is not None:
                after.append((matched, premises))
        return after


@dataclass(slots=True)
class Choose(Direct):
    """Ends the body of a random clause, which chooses once per binding of ``identity``.

    The clause's ``head`` says which value the row needs, unless there is an ``output`` to bind.
    """

    clause: Clause
    head: int
    identity: Pattern
    heads: Pattern
    annotation: Pattern
    output: Pattern | None

    def advance(self, rows: list[Row], ledger: Ledger) -> list[Row]:
        after: list[Row] = []
        for frame, premises in rows:
            key = self.clause, self.identity.canonical(frame)
            if (choice := ledger.choices.get(key)) is None:
                choice = ledger.choices[key] = self._choice(frame)
                ledger.budget.spend(SOLUTION_COST + len(choice.atoms))
            if self.output is None:
                after.append((frame, (*premises, choice.leaves[self.head])))
                continue
            wanted = self.output.canonical(frame)[0]
            is_open = not is_ground(wanted)
            for value, leaf in zip(choice.values, choice.leaves, strict=True):
                if value == wanted:
                    after.append((frame, (*premises, leaf)))
                elif is_open and (matched := self.output.match(frame, (value,))) is not None:
                    after.append((matched, (*premises, leaf)))
        return after

    def _choice(self, frame: Frame) -> Choice:
        annotation = self.annotation.canonical(frame)
        if self.output is not None:
            return self._neural_choice(frame, annotation, self.output)
        atoms = self.heads.canonical(frame)
        _ground([atoms[self.head]], "a probabilistic fact")
        if self.clause.weights and looseness(self.identity.canonical(frame)):
            raise StudioError(
                "a probabilistic clause chooses once for each value of its variables, "
                "but here one of them is left unbound"
            )
        if self.clause.neural:
            module, *inputs = _ground(annotation, "the inputs of a module")
            return Choice(self.clause, atoms, 2, module_call(module, inputs))
        return _weighted_choice(self.clause, atoms, annotation)

    def _neural_choice(self, frame: Frame, annotation: Sequence[Term], output: Pattern) -> Choice:
        module, *inputs = _ground(annotation[:-2], "the inputs of a module")
        values, tail = split_list(annotation[-1])
        if tail != NIL or not values or not is_ground(annotation[-1]):
            raise StudioError("the last argument of nn/4 must list the module's values")
        unbound = type(frame)(frame)
        unbound[output.slots[0]] = None
        atoms = [self.heads.canonical(output.match(unbound, (v,)) or [])[0] for v in values]
        call = module_call(module, inputs)
        return Choice(self.clause, tuple(atoms), len(atoms), call, values=tuple(values))


def fact_leaf(fact: Clause, ledger: Ledger) -> Leaf:
    """What ``Choose`` would give for a probabilistic fact without variables."""
    if (choice := ledger.choices.get((fact, ()))) is None:
        choice = ledger.choices[fact, ()] = _weighted_choice(fact, fact.heads, fact.weights)
    return choice.leaves[0]


def _weighted_choice(clause: Clause, atoms: tuple[Term, ...], written: Sequence[Term]) -> Choice:
    weights = [float(arithmetic.evaluate(weight)) for weight in written]
    check_probabilities(weights, clause.position)
    complete = distribution(weights)
    return Choice(clause, atoms, len(complete), None, complete)


def _ground(terms: Sequence[Term], what: str) -> Sequence[Term]:
    if looseness(terms):
        shown = ", ".join(write(term) for term in terms)
        raise StudioError(f"{what} must have no unbound variable, but here it is {shown}")
    return terms


@dataclass(slots=True)
class Call:
    """A goal that reads a table."""

    position: Position | None
    predicate: Indicator
    args: Pattern

    def key(self, frame: Frame) -> Arguments:
        args = self.args.plain(frame)
        return self.args.general(frame) if args is None else args

    def extend(self, row: Row, table: Table, answers: list[Atom], rows: list[Row]) -> None:
        """Add to ``rows`` what follows from ``row`` and some of the table's answers."""
        frame, premises = row
        if table.loose or not table.all_ground or type(frame) is not list:
            for atom in answers:
                if (matched := self.args.match(frame, atom.args)) is not None:
                    rows.append((matched, (*premises, atom)))
            return
        slots = self.args.slots
        unbound = [(index, slots[index]) for index, arg in enumerate(table.args) if arg is None]
        for atom in answers:
            matched = frame.copy() if unbound else frame
            for index, slot in unbound:
                matched[slot] = atom.args[index]
            rows.append((matched, (*premises, atom)))
