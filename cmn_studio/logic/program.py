"""Programs: clauses gathered by predicate."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.files import read_text
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, indicator
from cmn_studio.syntax.problog import read_clauses

QUERY: Indicator = ("query", 1)
EVIDENCE: tuple[Indicator, ...] = (("evidence", 1), ("evidence", 2))


class Program:
    """Facts and rules. A ``declared`` predicate may have no clauses, and is then just false."""

    def __init__(self, clauses: Iterable[Clause] = (), declared: Iterable[Indicator] = ()) -> None:
        self.clauses = tuple(clauses)
        self.predicates: dict[Indicator, list[Clause]] = {key: [] for key in declared}
        self.learnable_clauses = tuple(clause for clause in self.clauses if clause.learnable)
        self.neural_clauses = tuple(c for c in self.clauses if c.neural and c.is_random)
        for clause in self.clauses:
            for key in {indicator(head) for head in clause.heads}:
                self.predicates.setdefault(key, []).append(clause)

    @classmethod
    def from_text(cls, text: str, name: str = "rules") -> Program:
        """Read ProbLog. ``name`` stands for the file in messages."""
        return cls(read_clauses(text, name))

    @classmethod
    def from_file(cls, *paths: str | os.PathLike[str]) -> Program:
        """Read one or more ProbLog files as one program."""
        programs = [cls.from_text(_read(Path(path)), str(path)) for path in paths]
        return cls(clause for program in programs for clause in program.clauses)


@cache
def library() -> Program:
    return Program.from_text(_read(Path(__file__).with_name("lists.pl")), "library(lists)")


def _read(path: Path) -> str:
    if path.suffix.lower() in (".scm", ".atomese", ".lp"):
        raise StudioError(f"{path}: Atomese and answer-set programs are not supported")
    return read_text(path)
