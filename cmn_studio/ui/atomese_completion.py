"""What could be typed at the caret in Atomese: types, and the names of nodes."""

import re
from collections.abc import Iterator, Sequence

from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.syntax.atomese.atoms import NODES, SPELLINGS, TYPES, full_name
from cmn_studio.syntax.atomese.expansion import KEYWORDS
from cmn_studio.syntax.atomese.layout import quoted
from cmn_studio.ui.completion import Offer, Spot, best_offers, signature
from cmn_studio.ui.widgets.dialects import ATOMESE

_NAME = re.compile(r'(\w+)[ (]+("[^"\n]*)?$')
_VARIABLE = re.compile(r'Variable(?:Node)?[ (]+"([^"\n]+)"')
_BRACKET, _LINE = "(", "line"
"""As a spot's functor: where a type stands in the Scheme form, and in the indented form."""


def spot_between(before: str, after: str) -> Spot | None:
    """Its functor is the type of the node whose name is typed, or else the kind of place."""
    line = before.rpartition("\n")[2]
    tokens = list(ATOMESE.token.finditer(line))
    if tokens and tokens[-1].lastgroup == "comment":
        return None
    if (name := _NAME.search(line)) and SPELLINGS.get(name[1]) in NODES:
        known = tuple(dict.fromkeys(_VARIABLE.findall(f"{before}\n{after}")))
        return Spot(name[2] or "", SPELLINGS[name[1]], 0, known)
    if not tokens or tokens[-1].lastgroup not in ("keyword", "name") or line.count('"') % 2:
        return None
    is_bracketed = re.search(r"(?<!\w)\($", line[: tokens[-1].start()])
    return Spot(tokens[-1][0], _BRACKET if is_bracketed else _LINE, 0, ())


def wants_concepts(spot: Spot, vocabulary: Sequence[Predicate]) -> bool:
    return spot.functor == "Concept"


def offers(spot: Spot, vocabulary: Sequence[Predicate], concepts: Sequence[str]) -> list[Offer]:
    return best_offers(spot, _candidates(spot, vocabulary, concepts))


def _candidates(
    spot: Spot, vocabulary: Sequence[Predicate], concepts: Sequence[str]
) -> Iterator[tuple[str, Offer]]:
    def name(text: str, note: str) -> tuple[str, Offer]:
        return text, Offer(quoted(text), text, note)

    if spot.functor in (_BRACKET, _LINE):
        for kind in sorted(TYPES):
            text = kind if spot.functor == _BRACKET else full_name(kind)
            yield text, Offer(text, text, "node" if kind in NODES else "link")
        yield from ((k, Offer(k, k, "Scheme")) for k in KEYWORDS if spot.functor == _BRACKET)
    elif spot.functor == "Variable":
        yield from (name(variable, "variable") for variable in spot.variables)
    elif spot.functor == "Predicate":
        yield from (name(each.name, signature(each)) for each in vocabulary)
    elif spot.functor == "Type":
        yield from (name(full_name(kind), "type") for kind in sorted(NODES))
    elif spot.functor == "Concept":
        yield from (name(concept, "concept") for concept in concepts)
        values = ((v, each) for each in vocabulary for a in each.arguments for v in a.values)
        yield from (name(value, each.name) for value, each in values if isinstance(value, str))
