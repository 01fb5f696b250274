"""An answer with its attention and its tree, all read from the one proof graph."""

from collections.abc import Iterator, Mapping
from weakref import WeakKeyDictionary

import torch

from cmn_studio.engine.inference import EXACT, Inference
from cmn_studio.engine.questions import NO, YES, Posed
from cmn_studio.engine.semantics import Budget
from cmn_studio.explain.answers import Wording, ask, rows_of
from cmn_studio.explain.attention import Focus, foci
from cmn_studio.explain.maps import map_steps
from cmn_studio.explain.proofs import ranking_of
from cmn_studio.explain.tree import Degree, TreeOutline
from cmn_studio.explain.views import Explanation, Step
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.writer import write

_Steps = tuple[list[Focus], Inference]
_known_steps: WeakKeyDictionary[Posed, dict[tuple[str, Budget | None], _Steps]] = (
    WeakKeyDictionary()
)
"""Samples that share a posed query share its steps."""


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
    situation = situation.under(semantics)
    result = ask(situation, query, semantics, budget)
    posed = situation.pose(query)
    options = Wording(posed, situation.renamed).options()
    if answer not in options:
        answer = result.options[0].term if result.options else None
    steps, inference = _steps(situation, posed, semantics, budget)
    step_method, chances = _chances(situation, inference)
    views = tuple(
        Step(
            goal,
            caption,
            name,
            {str(situation.shown(region)): next(chances)[0] for region in atoms},
        )
        for goal, caption, name, atoms in steps
    )
    if answer is None:
        return Explanation(result, None, views, None)
    # "No" has no proof of its own: what explains it is how near "yes" comes.
    option = YES if answer == NO and not result.variables else answer
    root = options[option]
    ranking, term = ranking_of(situation, root, semantics), posed.grounding.term(root)
    outline = TreeOutline(situation, ranking, root, term, proofs, unfolded)
    method, chances = _chances(
        situation, Inference(outline.nodes[1:], posed.given, semantics, budget)
    )
    # Sampled afresh, the root would differ a little from the answer beside it.
    shown = next((o.probability, o.confidence) for o in result.options if o.term == option)
    chance = dict(zip(outline.nodes, (shown, *chances), strict=False))
    method = next((m for m in (method, step_method) if m != EXACT), result.method)
    claim = write(situation.shown(posed.grounding.claim(root)))
    return Explanation(
        result,
        answer,
        map_steps(situation, ranking, root) or views,
        outline.tree(chance.__getitem__, method),
        claim if option == answer else f"\\+ ({claim})",
    )


def _steps(situation: Situation, posed: Posed, semantics: str, budget: Budget | None) -> _Steps:
    known = _known_steps.setdefault(posed, {})
    if (semantics, budget) not in known:
        steps = foci(situation, posed.grounding.goal)
        roots = [atom for step in steps for atom in step.atoms.values()]
        known[semantics, budget] = steps, Inference(roots, posed.given, semantics, budget)
    return known[semantics, budget]


def _chances(situation: Situation, inference: Inference) -> tuple[str, Iterator[Degree]]:
    inference = situation.settle(inference)
    (row,) = rows_of(inference(situation.feed(inference.choices))).tolist()
    return inference.method, ((value, rest[0] if rest else None) for value, _, _, _, *rest in row)
