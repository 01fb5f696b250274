"""What each kind of goal does to the rows of a body."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from cmn_studio.engine.frames import Arguments, Frame, Pattern, are_plain, unified
from cmn_studio.engine.graph import Atom, Choice, Count, Node, module_call
from cmn_studio.engine.tables import Row
from cmn_studio.errors import Position, StudioError
from cmn_studio.logic import arithmetic
from cmn_studio.logic.builtins import Rows
from cmn_studio.logic.clauses import Clause, check_probabilities, distribution
from cmn_studio.logic.terms import NIL, Indicator, Term, Var, is_ground, split_list
from cmn_studio.syntax.writer import write

Expression = Callable[[Frame], int | float]
Choices = dict[tuple[Clause, tuple[Term, ...]], Choice]


@dataclass(slots=True)
class Direct:
    """A goal that needs no table."""

    position: Position | None

    def advance(self, rows: list[Row], choices: Choices) -> Iterator[Row]:
        raise NotImplementedError


@dataclass(slots=True)
class Test(Direct):
    holds: Callable[[Frame], bool]

    def advance(self, rows: list[Row], choices: Choices) -> Iterator[Row]:
        holds = self.holds
        return (row for row in rows if holds(row[0]))


@dataclass(slots=True)
class Evaluate(Direct):
    result: Pattern
    expression: Expression

    def advance(self, rows: list[Row], choices: Choices) -> Iterator[Row]:
        for frame, premises in rows:
            value = arithmetic.as_term(self.expression(frame))
            if (matched := self.result.match(frame, (value,))) is not None:
                yield matched, premises


@dataclass(slots=True)
class Relate(Direct):
    args: Pattern
    relation: Callable[..., Rows]

    def advance(self, rows: list[Row], choices: Choices) -> Iterator[Row]:
        for frame, premises in rows:
            if (args := self.args.plain(frame)) is not None:
                found = (self.args.match(frame, values) for values in self.relation(*args))
            else:
                opened, terms = self.args.open(frame)
                solutions = cast("Iterator[tuple[Term, ...]]", self.relation(*terms))
                found = (unified(opened, terms, values) for values in solutions)
            yield from ((matched, premises) for matched in found if matched is not None)


@dataclass(slots=True)
class Embed(Direct):
    """Binds the output of an ``nn/3`` clause to the term that stands for the module's tensor."""

    call: Pattern
    output: Pattern

    def advance(self, rows: list[Row], choices: Choices) -> Iterator[Row]:
        for frame, premises in rows:
            module, *inputs = _ground(self.call.canonical(frame), "the inputs of a module")
            if (matched := self.output.match(frame, (module_call(module, inputs),))) is not None:
                yield matched, premises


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

    def advance(self, rows: list[Row], choices: Choices) -> Iterator[Row]:
        for frame, premises in rows:
            key = self.clause, self.identity.canonical(frame)
            if (choice := choices.get(key)) is None:
                choice = choices[key] = self._choice(frame)
            if self.output is None:
                yield frame, (*premises, choice.leaves[self.head])
                continue
            wanted = self.output.canonical(frame)[0]
            is_open = not is_ground(wanted)
            for value, leaf in zip(choice.values, choice.leaves, strict=True):
                if value == wanted:
                    yield frame, (*premises, leaf)
                elif is_open and (matched := self.output.match(frame, (value,))) is not None:
                    yield matched, (*premises, leaf)

    def _choice(self, frame: Frame) -> Choice:
        annotation = self.annotation.canonical(frame)
        if self.output is not None:
            return self._neural_choice(frame, annotation, self.output)
        atoms = self.heads.canonical(frame)
        _ground([atoms[self.head]], "a probabilistic fact")
        if self.clause.neural:
            module, *inputs = _ground(annotation, "the inputs of a module")
            return Choice(self.clause, atoms, 2, module_call(module, inputs))
        weights = [float(arithmetic.evaluate(weight)) for weight in annotation]
        check_probabilities(weights, self.clause.position)
        complete = distribution(weights)
        return Choice(self.clause, atoms, len(complete), None, complete)

    def _neural_choice(self, frame: Frame, annotation: Sequence[Term], output: Pattern) -> Choice:
        module, *inputs = _ground(annotation[:-2], "the inputs of a module")
        values, tail = split_list(annotation[-1])
        if tail != NIL or not values or not is_ground(annotation[-1]):
            raise StudioError("the last argument of nn/4 must list the module's values")
        unbound = type(frame)(frame)
        unbound[output.places[0][1]] = None
        atoms = [self.heads.canonical(output.match(unbound, (v,)) or [])[0] for v in values]
        call = module_call(module, inputs)
        return Choice(self.clause, tuple(atoms), len(atoms), call, values=tuple(values))


def _ground(terms: Sequence[Term], what: str) -> Sequence[Term]:
    if not are_plain(tuple(terms)):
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
        return self.args.canonical(frame) if args is None else args

    def extend(self, row: Row, answers: list[Atom], all_ground: bool, rows: list[Row]) -> None:
        """Add to ``rows`` what follows from ``row`` and the table's answers."""
        frame, premises = row
        if not all_ground or (args := self.args.plain(frame)) is None:
            for atom in answers:
                if (matched := self.args.match(frame, atom.args)) is not None:
                    rows.append((matched, (*premises, atom)))
        elif None not in args:
            rows.append((frame, (*premises, answers[0])))
        else:
            unbound = [place for place in self.args.places if args[place[0]] is None]
            for atom in answers:
                matched = frame.copy()
                for index, slot in unbound:
                    matched[slot] = atom.args[index]
                rows.append((matched, (*premises, atom)))


@dataclass(slots=True)
class Aggregate(Call):
    """A goal that needs all of a table's answers. ``shown`` has the values of ``names``."""

    goal: Term
    names: list[Var]
    shown: Pattern

    def _count(self, frame: Frame, members: Sequence[Atom], number: int) -> Count:
        values = self.shown.canonical(frame)
        known = {k: v for k, v in zip(self.names, values, strict=True) if type(v) is not Var}
        certain = number == len(members) and all(member.certain for member in members)
        return Count(tuple(members), number, certain, self.goal, known)


@dataclass(slots=True)
class Negate(Aggregate):
    def extend(self, row: Row, answers: list[Atom], all_ground: bool, rows: list[Row]) -> None:
        if not any(atom.certain for atom in answers):
            rows.append((row[0], (*row[1], self._count(row[0], answers, 0))))


@dataclass(slots=True)
class Tally(Aggregate):
    """``count/3``, whose ``result`` is the number, or ``unique/2``, whose result is the member.

    The table's last argument is what is counted. Unbound shared variables form groups.
    """

    result: Pattern
    unique: bool

    def key(self, frame: Frame) -> Arguments:
        return (*Call.key(self, frame), None)

    def extend(self, row: Row, answers: list[Atom], all_ground: bool, rows: list[Row]) -> None:
        if not all_ground:
            raise StudioError(
                f"the goal of {write(self.goal, spaced=True)} leaves a variable unbound"
            )
        frame, premises = row
        shared = self.args.canonical(frame)
        groups: dict[tuple[Term, ...], list[Atom]] = {shared: []} if are_plain(shared) else {}
        # A group exists only where it has a member, and so is never counted as zero.
        least = 0 if groups else 1
        if least and self.result.canonical(frame) == (0,) and not self.unique:
            raise StudioError("a count of 0 needs its shared variables bound by an earlier goal")
        for atom in answers:
            groups.setdefault(atom.args[:-1], []).append(atom)
        for values, members in groups.items():
            if (grouped := self.args.match(frame, values)) is None:
                continue
            certain = sum(member.certain for member in members)
            if self.unique:
                rows.extend(self._sole_members(grouped, premises, members, certain))
                continue
            for number in range(max(least, certain), len(members) + 1):
                if (matched := self.result.match(grouped, (number,))) is not None:
                    rows.append((matched, (*premises, self._count(matched, members, number))))

    def _sole_members(
        self, frame: Frame, premises: tuple[Node, ...], members: list[Atom], certain: int
    ) -> Iterator[Row]:
        one = self._count(frame, members, 1)
        for member in members:
            matched = self.result.match(frame, member.args[-1:])
            if matched is not None and certain == member.certain:
                yield matched, (*premises, member, one)
