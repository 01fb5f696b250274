"""Answers the queries of rule files, with no project."""

import torch

from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.queries import ground, ground_evidence, ground_own_queries
from cmn_studio.engine.rules import RuleBase
from cmn_studio.errors import StudioError
from cmn_studio.explain.answers import answers_from
from cmn_studio.explain.views import Answer
from cmn_studio.logic.program import QUERY, Program
from cmn_studio.modules.calls import Weigher
from cmn_studio.modules.devices import choose_device
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.writer import write


def solve(
    program: Program,
    query: str | None = None,
    *,
    semantics: str = "auto",
    device: str | torch.device | None = None,
) -> list[Answer]:
    """The answers to ``query``, or else to the program's own ``query/1`` clauses."""
    place = choose_device(device)
    grounder = Grounder(RuleBase(program)).under(semantics)
    if query is None and QUERY not in program.predicates:
        raise StudioError(
            "there is no query: add a line query(Goal). or a Get, or give one with --query"
        )
    asked = (
        ground_own_queries(grounder)
        if query is None
        else [ground(grounder, read_query(query, program.predicates))]
    )
    # Two queries in Atomese can have the same result for different reasons.
    found = {
        (write(grounding.term(atom)), grounding.asked): (atom, grounding.bindings(atom))
        for grounding in asked
        for atom in grounding.answers
    }
    roots = [atom for atom, _ in found.values()]
    inference = Inference(roots, ground_evidence(grounder), semantics)
    for choice in inference.choices:
        if "unknown" in choice.clause.learnable:
            message = "t(_) has no value until it is learnt: write t(0.5), or train a cmn.Model"
            raise StudioError(message, choice.clause.position)
        if choice.module:
            message = f"the query needs the module {choice.module}: use cmn.Model, or a project"
            raise StudioError(message, choice.position)
    estimate = inference(Weigher(inference.choices)({}, {}, place))
    named = [(term, bindings) for (term, _), (_, bindings) in found.items()]
    return answers_from(named, estimate, inference.exact)
