"""The regions that an answer's strongest proof is about."""

from cmn_studio.engine.graph import Atom, Count, Leaf, Node
from cmn_studio.explain.proofs import ranking_of
from cmn_studio.logic.terms import Term, arguments
from cmn_studio.modules.situation import Situation


def regions_in_proof(situation: Situation, root: Atom, semantics: str) -> dict[str, str]:
    """For each region, what the proof's leaves say of it alone: ``dog``, or ``red cube``."""
    ranking = ranking_of(situation, root, semantics)
    words: dict[str, dict[str, None]] = {}
    seen: dict[Node, None] = {root: None}
    for node in (pending := list(seen)):
        premises: list[Node] = []
        if type(node) is Count:
            premises += sorted(node.members, key=ranking.strength, reverse=True)[: node.number]
        elif type(node) is Atom:
            premises += [p for proof in ranking.best(node, 1) for p in proof.premises]
            if not premises or type(premises[-1]) is Leaf:
                _note(node.term, situation.regions_in(node.term), words)
        pending += [premise for premise in dict.fromkeys(premises) if premise not in seen]
        seen.update(dict.fromkeys(premises))
    return {str(situation.shown(region)): " ".join(own) for region, own in words.items()}


def _note(fact: Term, regions: tuple[str, ...], words: dict[str, dict[str, None]]) -> None:
    for region in regions:
        own = words.setdefault(region, {})
        if len(regions) == 1:
            own.update(dict.fromkeys(str(arg) for arg in arguments(fact) if arg != region))
