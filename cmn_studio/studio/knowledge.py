"""A project's knowledge files as a program, read again only where they have changed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import Lock
from weakref import WeakValueDictionary

from cmn_studio.errors import StudioError
from cmn_studio.files import read_text
from cmn_studio.logic import checks
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import EVIDENCE, QUERY, Program
from cmn_studio.logic.terms import Indicator, indicator
from cmn_studio.logic.vocabulary import REGION
from cmn_studio.project.store import Store
from cmn_studio.studio.knowledge_files import Stamp, stamps
from cmn_studio.syntax.notations import linked, read_clauses

_FACTS_CHECKED = 2000
"""Of each predicate in each file. Further ground facts call nothing, so they hold no fault."""


class Source:
    """One text of one file. The threads of a process share it, so it is parsed once."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self._parsing = Lock()
        self._parsed: list[Clause] | StudioError | None = None
        self._abridged: list[Clause] | None = None

    def clauses(self) -> list[Clause]:
        with self._parsing:
            if self._parsed is None:
                try:
                    self._parsed = read_clauses(self.text, str(self.path))
                except StudioError as error:
                    self._parsed = StudioError(error.message, error.position)
        if isinstance(self._parsed, StudioError):
            raise StudioError(self._parsed.message, self._parsed.position)
        return self._parsed

    def abridged(self) -> list[Clause]:
        if self._abridged is None:
            seen: Counter[Indicator] = Counter()
            self._abridged = [clause for clause in self.clauses() if _is_checked(clause, seen)]
        return self._abridged


def _is_checked(clause: Clause, seen: Counter[Indicator]) -> bool:
    seen[key := indicator(clause.heads[0])] += 1
    return seen[key] <= _FACTS_CHECKED or key in (QUERY, *EVIDENCE) or not clause.is_ground_fact


_sources: WeakValueDictionary[tuple[Path, str], Source] = WeakValueDictionary()
_programs: WeakValueDictionary[object, Program] = WeakValueDictionary()
_finding, _indexing = Lock(), Lock()


def _source(path: Path, text: str) -> Source:
    with _finding:
        return _sources.setdefault((path, text), Source(path, text))


def _shared_program(sources: tuple[Source, ...], declared: tuple[Indicator, ...]) -> Program:
    """One for all threads, since each would spend seconds on indexing a million facts."""
    clauses = [source.clauses() for source in sources]
    with _indexing:
        if (program := _programs.get((sources, declared))) is None:
            program = _programs[sources, declared] = Program(linked(clauses), declared)
    return program


class Knowledge:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: dict[str, tuple[Stamp | None, Source]] = {}
        self._drafts: dict[str, Source] = {}
        self._last_readable: dict[str, Source] = {}
        self._current: tuple[object, Program] | None = None

    def sources(self) -> list[Source]:
        """The files as they are on disk now, in order of name."""
        return [self._stored(*file) for file in self._stamps().items()]

    def last_readable(self) -> list[Source]:
        """As ``sources``, with the last text that could be read in place of a half-typed one."""
        self._readable({})
        return [source for _, source in sorted(self._last_readable.items())]

    def program(self) -> Program:
        """The same object for as long as nothing has changed."""
        return self._program(self.sources())

    def readable_part(self, drafts: Mapping[str, str]) -> tuple[Program, list[StudioError]]:
        """The files that can be read, with ``drafts`` in place of some, and why others cannot."""
        sources, faults = self._readable(drafts)
        try:
            return self._program(sources), faults
        except StudioError as error:
            return self._program([]), [*faults, error]

    def problems(self, drafts: Mapping[str, str]) -> list[StudioError]:
        sources, faults = self._readable(drafts)
        try:
            clauses = linked(source.abridged() for source in sources)
        except StudioError as error:
            return faults or [error]
        # An unreadable file may define whatever the others seem to lack.
        return faults or list(checks.problems(Program(clauses, self._declared())))

    def _declared(self) -> list[Indicator]:
        return [REGION, *sorted(self._store.label_predicates())]

    def _program(self, sources: Iterable[Source]) -> Program:
        parts = tuple(sources), tuple(self._declared())
        if self._current is None or self._current[0] != parts:
            self._current = parts, _shared_program(*parts)
        return self._current[1]

    def _readable(self, drafts: Mapping[str, str]) -> tuple[list[Source], list[StudioError]]:
        folder, stored = self._store.knowledge_folder, self._stamps()
        if drafts:  # Kept, since a draft is usually the next text on disk.
            self._drafts = {name: _source(folder / name, text) for name, text in drafts.items()}
        sources, faults = [], []
        for name in {**stored, **drafts}:
            try:
                source = self._drafts[name] if name in drafts else self._stored(name, stored[name])
                source.clauses()
                sources.append(source)
                self._last_readable[name] = source
            except StudioError as error:
                faults.append(error)
        return sources, faults

    def _stamps(self) -> dict[str, Stamp]:
        found = stamps(self._store.knowledge_folder)
        self._read = {name: read for name, read in self._read.items() if name in found}
        self._last_readable = {n: s for n, s in self._last_readable.items() if n in found}
        return found

    def _stored(self, name: str, stamp: Stamp) -> Source:
        if name not in self._read or self._read[name][0] != stamp:
            path, trusted = self._store.knowledge_folder / name, None if stamp.is_recent else stamp
            self._read[name] = trusted, _source(path, read_text(path))
        return self._read[name][1]
