"""The goals that need all of a table's answers: negation, counting and ``findall``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from cmn_studio.engine import listing
from cmn_studio.engine.budget import SOLUTION_COST, TABLE_COST
from cmn_studio.engine.frames import Arguments, Frame, Pattern
from cmn_studio.engine.graph import Atom, Count, Derivation, Node, conjunction
from cmn_studio.engine.steps import Call
from cmn_studio.engine.tables import Ledger, Row, Table
from cmn_studio.errors import StudioError
from cmn_studio.logic import goals
from cmn_studio.logic.modes import wrong_argument
from cmn_studio.logic.terms import (
    NIL,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    looseness,
    make_list,
    renamed,
    split_list,
    substitute,
)
from cmn_studio.syntax.writer import write

MAX_UNCERTAIN_ELEMENTS = 16


@dataclass(slots=True)
class Aggregate(Call):
    """``goal`` is what was written, and ``shown`` has the values of ``names``."""

    goal: Term
    names: list[Var]
    shown: Pattern

    def conclude(self, row: Row, table: Table, ledger: Ledger) -> Iterator[Row]:
        """What follows from ``row`` and a complete table."""
        raise NotImplementedError

    def _known(self, frame: Frame) -> dict[Var, Term]:
        values = zip(self.names, self.shown.canonical(frame), strict=True)
        return {name: value for name, value in values if type(value) is not Var}

    def _count(self, frame: Frame, members: Sequence[Atom], number: int) -> Count:
        certain = number == len(members) and all(member.certain for member in members)
        return Count(tuple(members), number, certain, self.goal, self._known(frame))


@dataclass(slots=True)
class Negate(Aggregate):
    def conclude(self, row: Row, table: Table, ledger: Ledger) -> Iterator[Row]:
        answers = tuple(table.answers)
        if not any(atom.certain for atom in answers):
            yield row[0], (*row[1], self._count(row[0], answers, 0))


@dataclass(slots=True)
class Tally(Aggregate):
    """``count/3``, whose ``result`` is the number, or ``unique/2``, whose result is the member.

    The table's last argument is what is counted. Unbound shared variables form groups.
    """

    result: Pattern
    unique: bool

    def key(self, frame: Frame) -> Arguments:
        return (*Call.key(self, frame), None)

    def conclude(self, row: Row, table: Table, ledger: Ledger) -> Iterator[Row]:
        if not table.all_ground:
            raise StudioError(
                f"the goal of {write(self.goal, spaced=True)} leaves a variable unbound"
            )
        frame, premises = row
        shared = self.args.canonical(frame)
        groups: dict[tuple[Term, ...], list[Atom]] = {} if looseness(shared) else {shared: []}
        # A group exists only where it has a member, and so is never counted as zero.
        least = 0 if groups else 1
        if least and self.result.canonical(frame) == (0,) and not self.unique:
            raise StudioError("a count of 0 needs its shared variables bound by an earlier goal")
        for atom in table.answers:
            groups.setdefault(atom.args[:-1], []).append(atom)
        for values, group in groups.items():
            members = tuple(group)
            if (grouped := self.args.match(frame, values)) is None:
                continue
            certain = sum(member.certain for member in members)
            if self.unique:
                yield from self._sole_members(grouped, premises, members, certain)
                continue
            for number in range(max(least, certain), len(members) + 1):
                if (matched := self.result.match(grouped, (number,))) is not None:
                    ledger.budget.spend(SOLUTION_COST)
                    yield matched, (*premises, self._count(matched, members, number))

    def _sole_members(
        self, frame: Frame, premises: tuple[Node, ...], members: Sequence[Atom], certain: int
    ) -> Iterator[Row]:
        one = self._count(frame, members, 1)
        for member in members:
            matched = self.result.match(frame, member.args[-1:])
            if matched is not None and certain == member.certain:
                yield matched, (*premises, member, one)


@dataclass(slots=True)
class Gather(Aggregate):
    """``findall/3``, ``all/3`` or ``all_or_none/3``: a row for each list that a world can give."""

    template: Pattern
    result: Pattern

    def conclude(self, row: Row, table: Table, ledger: Ledger) -> Iterator[Row]:
        frame, premises = row
        (wanted,) = self.result.canonical(frame)
        if (tail := split_list(wanted)[1]) != NIL and type(tail) is not Var:
            raise wrong_argument("a list or a variable for its result", wanted)
        kind = indicator(self.goal)
        by_proof = kind == goals.FINDALL
        elements = listing.each_proof(table, ledger) if by_proof else listing.each_answer(table)
        values = [self._value(frame, element.answer) for element in elements]
        ways: dict[Term, list[Derivation]] = {}
        for listed, reasons in self._selections(elements):
            items = [value for value, is_listed in zip(values, listed, strict=True) if is_listed]
            ledger.budget.spend(TABLE_COST + len(items))
            if items or kind != goals.ALL:
                ways.setdefault(make_list(items), []).extend(conjunction(*reasons).derivations)
        for found, derivations in ways.items():
            if (matched := self.result.match(frame, (found,))) is not None:
                args = arguments(substitute(self.goal, self._known(matched)))
                certain = not derivations[0][2]
                yield matched, (*premises, Atom(kind[0], args, None, derivations, certain))

    def _value(self, frame: Frame, answer: Atom) -> Term:
        matched = self.args.match(frame, answer.args)
        assert matched is not None
        return renamed(self.template.canonical(matched))[0]

    def _selections(
        self, elements: list[listing.Element]
    ) -> Iterator[tuple[list[bool], list[Node]]]:
        """Which elements are listed, and the nodes that must hold for that."""
        switches: dict[listing.Condition, tuple[Node, Node]] = {}
        reads: list[tuple[listing.Condition, bool]] = []
        for _, node, condition in elements:
            opposite = frozenset((other, not holds) for other, holds in condition)
            is_opposite = len(condition) == 1 and opposite in switches
            if condition and not is_opposite and condition not in switches:
                absent = Count((node,), 0, False, Struct(goals.NOT[0], (node.term,)), {})
                switches[condition] = absent, node
            reads.append((opposite, False) if is_opposite else (condition, True))
        if len(switches) > MAX_UNCERTAIN_ELEMENTS:
            raise StudioError(
                f"a {indicator(self.goal)[0]} with more than {MAX_UNCERTAIN_ELEMENTS} uncertain "
                f"elements is not supported, and this one has {len(switches)}; "
                "count/3 has no such limit"
            )
        for states in product((True, False), repeat=len(switches)):
            is_on = dict(zip(switches, states, strict=True))
            listed = [is_on.get(condition, True) == wanted for condition, wanted in reads]
            yield listed, [switches[condition][state] for condition, state in is_on.items()]
