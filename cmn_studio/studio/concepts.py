"""The concepts that the knowledge links: finding them, their neighbourhoods, and editing links."""

import heapq
from collections.abc import Callable
from functools import partial

from cmn_studio.collector import paused_collector
from cmn_studio.errors import StudioError
from cmn_studio.files import reporting
from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.program import EVIDENCE, library
from cmn_studio.logic.terms import Struct, Text, arguments, indicator
from cmn_studio.project.store import Store
from cmn_studio.studio import fact_edits
from cmn_studio.studio.concept_index import Fact, index_of
from cmn_studio.studio.concept_walk import Walk
from cmn_studio.studio.knowledge import Knowledge, Source
from cmn_studio.studio.knowledge_files import is_long
from cmn_studio.studio.neighbourhood import IS_A, MAX_DEPTH, Neighbourhood
from cmn_studio.syntax import atomese
from cmn_studio.syntax.writer import write
from cmn_studio.words import plain_word

__all__ = ["Concepts", "Neighbourhood"]

LINKS_FILE = "links.pl"


class Concepts:
    """All but ``search`` raise the fault of an unreadable file, since it may hold any link."""

    def __init__(self, store: Store, knowledge: Knowledge) -> None:
        self._store, self._knowledge = store, knowledge

    def neighbourhood(self, concept: str, depth: int = 1) -> Neighbourhood:
        """A concept that no fact names has no branches."""
        if not 1 <= depth <= MAX_DEPTH:
            raise StudioError(f"the depth lies between 1 and {MAX_DEPTH}, not {depth}")
        indexes = [index_of(source) for source in self._knowledge.sources()]
        with paused_collector():
            return Walk(indexes).around(_plain(concept, "concept"), depth)

    def search(self, text: str = "", limit: int = 50) -> list[str]:
        """The name itself, names that start with it, and the rest; those with most links first.

        Each is spelt as the knowledge writes it, so that it can be used in a query.
        """
        text, files = plain_word(text.strip()), self._knowledge.last_readable()
        degrees: dict[str, int] = {}
        for source in files:
            for name, facts in index_of(source).around.items():
                if text in name:
                    degrees[name] = degrees.get(name, 0) + len(facts)
        best = heapq.nsmallest(
            limit, degrees, key=lambda n: (n != text, not n.startswith(text), -degrees[n], n)
        )
        return [_spelling(files, name, IS_A) for name in best]

    def link(self, source: str, relation: str, target: str) -> None:
        """Behind the relation's last fact and in its form. An existing link is left as it is."""
        names = _triple(source, relation, target)
        files = self._knowledge.sources()
        if any(_copies(file, names) for file in files):
            return
        lasts = [(file, f) for file in files if (f := index_of(file).last_of.get(names[1]))]
        head = _head(files, names, lasts[-1][1] if lasts else None)
        # Undo keeps a copy of the whole file, so a long one is not rewritten for one line.
        if short := [(file, fact) for file, fact in lasts if not is_long(file.text)]:
            file, after = short[-1][0], short[-1][1].clause.position
        else:
            path = self._store.knowledge_folder / LINKS_FILE
            file, after = next((f for f in files if f.path == path), Source(path, "")), None
        edit = partial(fact_edits.with_clause, clause=write(head, spaced=True) + ".", after=after)
        if _is_atomese(file):
            edit = partial(fact_edits.with_link, fact=head)
        self._rewrite(f"Link {' '.join(names)}", {file: edit})

    def unlink(self, source: str, relation: str, target: str) -> None:
        """Every copy of the fact, in every file."""
        names = _triple(source, relation, target)
        edits: dict[Source, Callable[[str], str]] = {}
        for file in self._knowledge.sources():
            copies = [fact.clause for fact in _copies(file, names)]
            if copies and _is_atomese(file):
                facts = {clause.heads[0] for clause in copies}
                edits[file] = partial(fact_edits.without_links, facts=facts, file=str(file.path))
            elif places := [clause.position for clause in copies if clause.position]:
                edits[file] = partial(fact_edits.without, places=places)
        if not edits:
            raise StudioError(f"no fact of the knowledge says “{' '.join(names)}”")
        self._rewrite(f"Unlink {' '.join(names)}", edits)

    def _rewrite(self, title: str, edits: dict[Source, Callable[[str], str]]) -> None:
        with self._store.change(title) as change:
            for file, edit in edits.items():
                change.write_knowledge(file.path.name, edit(_as_written(file)))


def _is_atomese(file: Source) -> bool:
    return file.path.suffix.lower() in atomese.SUFFIXES


def _as_written(file: Source) -> str:
    """With its own line endings and byte order mark."""
    with reporting("read", file.path):
        text = file.path.read_bytes().decode(errors="replace") if file.path.exists() else ""
    if text.removeprefix(fact_edits.BOM).replace("\r\n", "\n").replace("\r", "\n") != file.text:
        raise StudioError(f"{file.path} has just been changed by another program; try again")
    return text


def _plain(name: str, what: str) -> str:
    if not (plain := plain_word(name.strip())):
        raise StudioError(f"the {what} needs a name")
    return plain


def _triple(source: str, relation: str, target: str) -> tuple[str, str, str]:
    return _plain(source, "concept"), _plain(relation, "relation"), _plain(target, "concept")


def _copies(file: Source, names: tuple[str, str, str]) -> list[Fact]:
    return [fact for fact in index_of(file).around.get(names[0], ()) if fact[:3] == names]


def _head(files: list[Source], names: tuple[str, str, str], model: Fact | None) -> Struct:
    source, relation, target = names
    if model is None:
        ends = (_spelling(files, source, relation), _spelling(files, target, relation))
        return Struct(_new_predicate(files, relation), ends)
    head = model.clause.heads[0]
    quoting = Text if type(arguments(head)[-1]) is Text else str
    ends = (
        quoting(_spelling(files, source, relation)),
        quoting(_spelling(files, target, relation)),
    )
    return Struct(indicator(head)[0], (*arguments(head)[:-2], *ends))


def _spelling(files: list[Source], concept: str, relation: str) -> str:
    """As the knowledge already writes it, since rules join equal spellings only."""
    facts = [fact for file in files for fact in index_of(file).around.get(concept, ())]
    if not facts:
        return concept
    fact = next((fact for fact in facts if fact.relation == relation), facts[0])
    return str(arguments(fact.clause.heads[0])[-2 if fact.source == concept else -1])


def _new_predicate(files: list[Source], relation: str) -> str:
    name = relation.replace(" ", "_")
    if not (name.isidentifier() and name[0].islower()):
        raise StudioError(f"{relation!r} cannot name a relation; use words, such as used_for")
    key = (name, 2)
    if any(key in known for known in (BUILT_IN, EVIDENCE, goals.REDEFINABLE, library().predicates)):
        raise StudioError(f"{name}/2 is built in; give the relation another name")
    for clause in (clause for file in files for clause in file.abridged()):
        if clause.neural and indicator(clause.heads[0]) == key:
            message = f"{name}/2 is about what a module sees; give the relation another name"
            raise StudioError(message, clause.position)
    return name
