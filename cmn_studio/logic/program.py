"""Programs: clauses gathered by predicate."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cmn_studio.collector import paused_collector
from cmn_studio.files import read_text
from cmn_studio.logic import goals
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.index import ClauseIndex
from cmn_studio.logic.terms import Indicator, arguments, indicator
from cmn_studio.syntax.notations import linked, read_clauses

QUERY: Indicator = ("query", 1)
EVIDENCE: tuple[Indicator, ...] = (("evidence", 1), ("evidence", 2))
LIBRARY = "library"
_LIBRARY_FILES = "lists.pl", "modules.pl", "links.pl"
STABLE: Indicator = ("$stable", 0)
"""Where a program defines it, every answer needs it too: the world has a stable model."""


class Program:
    """Facts and rules. A ``declared`` predicate may have no clauses, and is then just false.

    Whatever takes time in proportion to the facts is done here, so that no query has to.
    ``rules`` has the clauses with a body, and ``denied`` the predicates with a negated head.
    """

    def __init__(self, clauses: Iterable[Clause] = (), declared: Iterable[Indicator] = ()) -> None:
        self.predicates: dict[Indicator, list[Clause]] = {key: [] for key in declared}
        self.rules: dict[Indicator, list[Clause]] = {}
        self.sources: list[tuple[str, str]] = []
        """The name and text of each file, where it was read from some."""
        self.denied: set[Indicator] = set()
        with paused_collector(settle=True):
            self.clauses = tuple(clauses)
            self.learnable_clauses = tuple(clause for clause in self.clauses if clause.learnable)
            self.module_clauses = tuple(clause for clause in self.clauses if clause.neural)
            self.neural_clauses = tuple(c for c in self.module_clauses if c.is_random)
            self.cellwise = {indicator(c.heads[0]) for c in self.neural_clauses if _has_parts(c)}
            """The predicates whose first argument numbers the choices in one output of a module."""
            for clause in self.clauses:
                self._file(clause)
            self.index = ClauseIndex(self.predicates)

    @property
    def unknown_fails(self) -> bool:
        """Whether it says ``:- unknown(fail).``, the one directive that is kept as a clause."""
        return goals.DIRECTIVE in self.predicates

    def _file(self, clause: Clause) -> None:
        for head in clause.heads:
            filed = self.predicates.setdefault(key := indicator(head), [])
            if not filed or filed[-1] is not clause:
                filed.append(clause)
                if clause.body is not None:
                    self.rules.setdefault(key, []).append(clause)
            if key == goals.NOT:
                self.denied.add(denied := indicator(arguments(head)[0]))
                self.predicates.setdefault(denied, [])

    @classmethod
    def from_text(cls, text: str, name: str = "rules") -> Program:
        """``name`` stands for the file: in messages, and by its ending for the notation."""
        return cls._from_sources([(name, text)])

    @classmethod
    def from_file(cls, *paths: str | os.PathLike[str]) -> Program:
        """Read one or more files, in any notations, as one program."""
        return cls._from_sources([(str(path), read_text(Path(path))) for path in paths])

    @classmethod
    def _from_sources(cls, sources: list[tuple[str, str]]) -> Program:
        with paused_collector(settle=True):
            program = cls(linked(read_clauses(text, name) for name, text in sources))
        program.sources = sources
        return program


def _has_parts(clause: Clause) -> bool:
    return clause.neural is not None and clause.neural.part[1] > 1


@cache
def library() -> Program:
    return Program.from_text(
        "\n".join(read_text(Path(__file__).with_name(n)) for n in _LIBRARY_FILES), LIBRARY
    )


def is_from_library(clause: Clause) -> bool:
    return clause.position is not None and clause.position.file == LIBRARY
