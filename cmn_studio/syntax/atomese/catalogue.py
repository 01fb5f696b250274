"""What patterns need to know of a program's predicates, each thing worked out once."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from cmn_studio.logic.bookkeeping import LINKS, STATED, has_valued_links
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Indicator, Term
from cmn_studio.syntax.atomese import naming
from cmn_studio.syntax.atomese.clauses import Implied, Stated

Predicates = Mapping[Indicator, Sequence[Clause]]

_NO_EVALUATIONS = frozenset({*naming.LINK_NAMES.values(), "concept", "predicate", "number_node"})


class Catalogue:
    """``predicates`` is None where the program is not known, and any name may be a predicate's."""

    def __init__(self, predicates: Predicates | None) -> None:
        self._is_open = predicates is None
        self.predicates: Predicates = predicates or {}
        self.has_only_facts = cache(self._has_only_facts)
        self.is_all_atomese = cache(self._is_all_atomese)
        self.is_deducible = cache(self._is_deducible)
        self.heads = cache(self._heads)

    def defines(self, key: Indicator) -> bool:
        """A predicate that patterns only mention has one clause, which fails."""
        if (clauses := self.predicates.get(key)) is None:
            return self._is_open
        return not (len(clauses) == 1 and type(clauses[0]) is Implied and clauses[0].body == "fail")

    @cached_property
    def arities(self) -> dict[str, list[int]]:
        """Of each name that a Predicate can have."""
        found: dict[str, list[int]] = {}
        for key in self.predicates:
            name = naming.predicate_name(key)
            if key[0] not in _NO_EVALUATIONS and (name != key[0] or not naming.is_taken(key)):
                found.setdefault(name, []).append(key[1])
        return found

    def _has_only_facts(self, key: Indicator) -> bool:
        clauses = self.predicates.get((key[0].removeprefix(STATED), key[1]), ())
        return bool(clauses) and all(clause.is_fact for clause in clauses)

    def _is_deducible(self, key: Indicator) -> bool:
        return key[0] in LINKS and key[1] == 2 and has_valued_links(self.predicates, key[0])

    def _is_all_atomese(self, key: Indicator) -> bool:
        return all(isinstance(clause, Stated | Implied) for clause in self.predicates.get(key, ()))

    def _heads(self, key: Indicator) -> set[Term]:
        return {clause.heads[0] for clause in self.predicates.get(key, ())}
