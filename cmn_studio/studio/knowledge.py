"""A project's knowledge files as a program, read again only where they have changed."""

from collections.abc import Mapping

from cmn_studio.errors import StudioError
from cmn_studio.logic import checks
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import Program
from cmn_studio.logic.vocabulary import REGION
from cmn_studio.project.store import Store
from cmn_studio.syntax.problog import read_clauses


class Knowledge:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._parsed: dict[str, tuple[str, list[Clause]]] = {}
        self._current: tuple[object, Program] | None = None

    def program(self) -> Program:
        """The same object for as long as nothing has changed."""
        texts, declared = self._store.knowledge(), self._store.label_predicates()
        if self._current is None or self._current[0] != (texts, declared):
            clauses = [clause for file in texts.items() for clause in self._clauses(*file)]
            self._current = (texts, declared), Program(clauses, [REGION, *sorted(declared)])
        return self._current[1]

    def readable_part(self, drafts: Mapping[str, str]) -> tuple[Program, list[StudioError]]:
        """The files that can be read, with ``drafts`` in place of some, and why others cannot."""
        clauses: list[Clause] = []
        faults: list[StudioError] = []
        try:
            texts = {**self._store.knowledge(), **drafts}
        except StudioError as error:
            texts, faults = dict(drafts), [error]
        for name, text in texts.items():
            try:
                clauses += self._clauses(name, text)
            except StudioError as error:
                faults.append(error)
        return Program(clauses, [REGION, *sorted(self._store.label_predicates())]), faults

    def problems(self, drafts: Mapping[str, str]) -> list[StudioError]:
        program, faults = self.readable_part(drafts)
        # An unreadable file may define whatever the others seem to lack.
        return faults or list(checks.problems(program))

    def _clauses(self, name: str, text: str) -> list[Clause]:
        if name not in self._parsed or self._parsed[name][0] != text:
            path = self._store.knowledge_folder / name
            self._parsed[name] = text, read_clauses(text, str(path))
        return self._parsed[name][1]
