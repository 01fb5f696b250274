"""Why an answer is missing or improbable, as plain data and as an outline to read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cmn_studio.errors import Position

LIKELY = 0.5
"""From this probability on, a goal holds."""

Cause = Literal["holds", "no_rule", "misspelt", "conflicting_labels", "contradiction", "closest"]
Status = Literal["holds", "improbable", "failed", "untried"]
Number = Callable[[float], str]


@dataclass(frozen=True)
class Finding:
    """A goal and how it fares. An ``untried`` one lacks a value, or is past the budget."""

    term: str
    status: Status
    probability: float | None
    regions: tuple[str, ...] = ()
    position: Position | None = None
    source: str | None = None
    """The name of a module, ``label`` or ``fact``; None where rules decide."""
    instead: tuple[Finding, ...] = ()
    """What holds in its place: a rival value, what is negated, or what is counted."""
    attempts: tuple[Attempt, ...] = ()
    """Where it breaks its proof, the closest proofs of the goal itself."""


@dataclass(frozen=True)
class Attempt:
    """A way through the body of ``rule``, or else through the query or a nested goal."""

    rule: str | None
    position: Position | None
    bindings: Mapping[str, str]
    literals: tuple[Finding, ...]
    clash: tuple[str, ...] = ()
    """Two of the literals that cannot hold together."""


@dataclass(frozen=True)
class WhyNot:
    """``answer`` is None for any answer, and ``probability`` where the query cannot be asked."""

    answer: str | None
    probability: float | None
    cause: Cause
    summary: str
    attempts: tuple[Attempt, ...] = ()
    """Closest first."""
    conflicts: tuple[Finding, ...] = ()
    """Labels that exclude each other, pair by pair."""
    method: str = ""
    notes: tuple[str, ...] = ()
    can_be_expected: bool = True
    """False for an answer that the query cannot take, so that it has no suspects either."""


class Line(NamedTuple):
    depth: int
    text: str
    figure: str
    status: Status | None
    regions: tuple[str, ...]
    position: Position | None
    source: str | None = None


def outline(why: WhyNot, number: Number = "{:.3g}".format) -> list[Line]:
    labels = [_line(label, 0, number, "labelled ")._replace(status=None) for label in why.conflicts]
    return [*labels, *_attempt_lines(why.attempts, 0, number)]


def _attempt_lines(attempts: Sequence[Attempt], depth: int, number: Number) -> Iterator[Line]:
    for place, attempt in enumerate(attempts, 1):
        values = ", ".join(f"{name} = {value}" for name, value in attempt.bindings.items())
        title = f"by {attempt.rule}" if attempt.rule else f"Proof {place}"
        title += f" with {values}" if values and not attempt.rule else ""
        regions = tuple(dict.fromkeys(r for each in attempt.literals for r in each.regions))
        yield Line(depth, title, "", None, regions, attempt.position)
        for literal in attempt.literals:
            yield _line(literal, depth + 1, number)
            for other in literal.instead:
                yield _line(other, depth + 2, number, "found ")._replace(status=None)
            yield from _attempt_lines(literal.attempts, depth + 2, number)
        if attempt.clash:
            text = f"never both: {' and '.join(attempt.clash)}"
            yield Line(depth + 1, text, "", "failed", regions, attempt.position)


def _line(finding: Finding, depth: int, number: Number, prefix: str = "") -> Line:
    figure = {"failed": "fails", "untried": "not tried"}.get(finding.status)
    figure = figure or number(finding.probability or 0)
    where = finding.regions, finding.position, finding.source
    return Line(depth, prefix + finding.term, figure, finding.status, *where)
