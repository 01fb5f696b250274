"""The facts of a file that link two concepts, by concept."""

from collections import defaultdict
from functools import cache
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cmn_studio.collector import paused_collector
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import EVIDENCE
from cmn_studio.logic.terms import NIL, arguments, indicator
from cmn_studio.studio.knowledge import Source
from cmn_studio.syntax.atomese import Implied
from cmn_studio.words import plain_word


class Fact(NamedTuple):
    """``relation(source, target)`` or ``any_name(relation, source, target)``, in plain names."""

    source: str
    relation: str
    target: str
    clause: Clause


class ConceptIndex:
    def __init__(self, clauses: list[Clause]) -> None:
        self.around: dict[str, list[Fact]] = defaultdict(list)
        self.last_of: dict[str, Fact] = {}
        """The last fact of each relation."""
        plain = cache(plain_word)
        for clause in clauses:
            if names := _names(clause):
                relation, source, target = map(plain, names)
                fact = self.last_of[relation] = Fact(source, relation, target, clause)
                self.around[source].append(fact)
                if target != source:
                    self.around[target].append(fact)


def _names(clause: Clause) -> list[str] | None:
    key, args = indicator(clause.heads[0]), arguments(clause.heads[0])
    if (
        key[1] not in (2, 3)
        or key in EVIDENCE
        or not clause.is_ground_fact
        or type(clause) is Implied
    ):
        return None
    names = [arg for arg in args if isinstance(arg, str) and arg.strip() not in ("", NIL)]
    return [key[0], *names][-3:] if len(names) == len(args) else None


_indexes: WeakKeyDictionary[Source, ConceptIndex] = WeakKeyDictionary()
_building = Lock()


def index_of(source: Source) -> ConceptIndex:
    clauses = source.clauses()
    with _building:
        if source not in _indexes:
            with paused_collector(settle=True):
                _indexes[source] = ConceptIndex(clauses)
        return _indexes[source]
