"""An answer with its attention and its tree, all read from the one proof graph."""

from collections.abc import Mapping

import torch

from cmn_studio.engine.graph import Node
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.questions import NO, YES
from cmn_studio.engine.semantics import Budget
from cmn_studio.explain.answers import ask
from cmn_studio.explain.attention import foci
from cmn_studio.explain.proofs import ranking_of
from cmn_studio.explain.tree import TreeOutline
from cmn_studio.explain.views import Explanation, Step
from cmn_studio.modules.situation import Situation


@torch.no_grad()
def explain(
    situation: Situation,
    query: str,
    semantics: str,
    budget: Budget | None,
    *,
    answer: str | None,
    proofs: int,
    unfolded: Mapping[str, int],
) -> Explanation:
    result = ask(situation, query, semantics, budget)
    posed = situation.pose(query)
    if answer not in posed.options:
        answer = result.options[0].term if result.options else None
    steps = foci(situation, posed.grounding.goal)
    roots: list[Node] = [atom for step in steps for atom in step.atoms.values()]
    outline = None
    if answer is not None:
        # "No" has no proof of its own: what explains it is how near "yes" comes.
        root = posed.options[YES if answer == NO and not result.variables else answer]
        ranking = ranking_of(situation, root)
        term = posed.grounding.term(root)
        outline = TreeOutline(situation, ranking, root, term, proofs, unfolded)
        roots += outline.nodes
    inference = situation.settle(Inference(roots, posed.given, semantics, budget))
    values = inference(situation.weights(inference.choices)).probabilities[0].clamp(max=1)
    chance = dict(zip(roots, values.tolist(), strict=True))
    if outline:
        # Sampled afresh, the root would differ a little from the answer beside it.
        shown = {posed.options[option.term]: option.probability for option in result.options}
        chance[outline.nodes[0]] = shown[root]
    views = [
        Step(goal, caption, name, {region: chance[atom] for region, atom in atoms.items()})
        for goal, caption, name, atoms in steps
    ]
    method = result.method if inference.exact else inference.method
    tree = outline.tree(chance.__getitem__, method) if outline else None
    return Explanation(result, answer, tuple(views), tree)
