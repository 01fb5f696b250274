"""Turns the engine's tensors into answers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import torch

from cmn_studio.engine.inference import Estimate
from cmn_studio.engine.semantics import Budget
from cmn_studio.explain.hints import unknown_names
from cmn_studio.explain.views import Answer, Result, Value
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax.writer import write


def answers_from(
    named: Iterable[tuple[str, Mapping[str, Value]]], estimate: Estimate, exact: bool
) -> list[Answer]:
    """An answer for each term and its bindings, from the estimate's first roots."""
    probabilities, logs, low, high = (tensor[0].tolist() for tensor in estimate)
    # Rounding can carry a sum of weights a hair past 1.
    return [
        Answer(
            term,
            bindings,
            min(probabilities[root], 1.0),
            min(logs[root], 0.0) if logs[root] > -math.inf else None,
            exact,
            min(low[root], 1.0),
            min(high[root], 1.0),
        )
        for root, (term, bindings) in enumerate(named)
    ]


@torch.no_grad()
def ask(situation: Situation, query: str, semantics: str, budget: Budget | None) -> Result:
    posed = situation.pose(query)
    grounding, inference = posed.grounding, posed.inference(semantics, budget)
    estimate = inference(situation.weights(inference.choices))
    atoms = list(posed.options.values())
    bindings = [grounding.bindings(atom) for atom in atoms]
    options = answers_from(zip(posed.options, bindings, strict=True), estimate, inference.exact)
    instances = zip(options, atoms if grounding.variables else atoms[:1], strict=False)
    answers = [replace(option, term=write(grounding.term(atom))) for option, atom in instances]
    return Result(
        query,
        situation.image,
        tuple(variable.name for variable in grounding.variables),
        tuple(sorted(answers, key=lambda answer: -answer.rank)),
        inference.method,
        tuple(sorted(options, key=lambda answer: -answer.rank)),
        min(float(estimate.probabilities[0, -1]), 1.0),
        (*situation.caveats, *unknown_names(situation, grounding.goal)),
    )
