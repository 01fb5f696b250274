"""The attention maps that modules pass to one another on the way to an answer."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from cmn_studio.engine.graph import Atom, Count, Leaf, Node, breadth_first, choices_in
from cmn_studio.explain.attention import MAX_STEPS
from cmn_studio.explain.proofs import ProofRanking
from cmn_studio.explain.tensors import module_of, shortened, tensors_in, values_of
from cmn_studio.explain.views import Step
from cmn_studio.logic import goals
from cmn_studio.logic.terms import (
    Indicator,
    Term,
    arguments,
    is_ground,
    split_list,
    substitute,
)
from cmn_studio.modules.situation import BOXES_INPUT, REGIONS_INPUT, Situation
from cmn_studio.syntax.writer import write

MAX_CELLS = 64
"""Along each side. A finer map is averaged down to this."""


class _Origin(NamedTuple):
    goal: str
    caption: str


def map_steps(situation: Situation, ranking: ProofRanking, root: Atom) -> tuple[Step, ...]:
    """A step for each map in the root's strongest proof; none where modules pass no maps."""
    if not (situation.sees_pixels and _passes_tensors(root)):
        return ()
    origins = _origins(ranking, root, situation.grounder.base.program.predicates)
    names = {v: k.name for proof in ranking.best(root, 1) for k, v in proof.bindings.items()}
    values = zip(origins, values_of(situation, list(origins)), strict=True)
    maps = [(term, value) for term, value in values if _is_map(value)][:MAX_STEPS]
    steps, made = [], Counter[str]()
    for term, value in maps:
        made[module := module_of(term)] += 1
        name = names.get(term, f"<{module}>" if made[module] == 1 else f"<{module} {made[module]}>")
        cells = _over_image(value, _extent(situation, term)).double().round(decimals=3)
        steps.append(Step(*origins[term], name, {}, tuple(map(tuple, cells.tolist()))))
    return tuple(steps)


@lru_cache(maxsize=8)
def _passes_tensors(root: Atom) -> bool:
    bound = (value for _, frame, _ in root.derivations for value in frame if value is not None)
    given = (choice.call.args[1] for choice in choices_in(breadth_first([root])) if choice.call)
    return bool(tensors_in([*bound, *given]))


def _origins(
    ranking: ProofRanking, root: Atom, defined: Container[Indicator]
) -> dict[Term, _Origin]:
    """For each tensor in order of making, the query's goal that first needs it."""
    found: dict[Term, _Origin] = {}
    seen: set[Node] = {root}
    for proof in ranking.best(root, 1):
        calls = list(goals.calls(proof.clause.body or "true", defined))
        written = {substitute(goal, proof.bindings): goal for goal in reversed(calls)}
        for premise in proof.premises:
            goal = write(shortened(_as_written(premise, written)), spaced=True)
            for node in _premises_first(ranking, premise, seen):
                for tensor in filter(is_ground, tensors_in(_terms(node))):
                    found.setdefault(tensor, _Origin(goal, _caption(tensor, node)))
    return found


def _as_written(premise: Node, written: Mapping[Term, Term]) -> Term:
    if type(premise) is Atom:
        term = premise.term
        return premise.shorthand.goal if premise.shorthand else written.get(term, term)
    return premise.goal if type(premise) is Count else "true"


def _premises_first(ranking: ProofRanking, start: Node, seen: set[Node]) -> Iterator[Node]:
    pending = [(start, False)]
    while pending:
        node, is_complete = pending.pop()
        if is_complete:
            yield node
        elif node not in seen:
            seen.add(node)
            pending += [(node, True), *((n, False) for n in reversed(_premises(ranking, node)))]


def _premises(ranking: ProofRanking, node: Node) -> list[Node]:
    """A negation rests on the nearest miss."""
    if type(node) is Count:
        return [*sorted(node.members, key=ranking.strength, reverse=True)[: node.number or 1]]
    proofs = ranking.best(node, 1) if type(node) is Atom else []
    return [premise for proof in proofs for premise in proof.premises]


def _terms(node: Node) -> tuple[Term, ...]:
    if type(node) is Leaf:
        return node.choice.call.args[1:] if node.choice.call else ()
    return node.args if type(node) is Atom else ()


def _caption(tensor: Term, maker: Node) -> str:
    """The module, and what else the goal that made the tensor says: ``relate left``."""
    module, terms = module_of(tensor), _terms(maker)
    inputs = split_list(arguments(tensor)[1])[0]
    words = [t for t in terms if isinstance(t, str) and t not in module and t not in inputs]
    return " ".join([module.replace("_", " "), *(words if tensor in terms else ())])


def _is_map(value: Tensor) -> bool:
    is_plane = value.ndim >= 2 and value.shape[:-2].numel() == 1 and min(value.shape[-2:]) > 1
    return is_plane and bool(((value >= 0) & (value <= 1)).all())


def _extent(situation: Situation, tensor: Term) -> list[float]:
    """What the regions behind a map cover: left, top, right and bottom as shares of the image."""
    rows = [situation.regions.index(name) for name in situation.regions_in(tensor)]
    if not rows or BOXES_INPUT not in situation.inputs:
        return [0, 0, 1, 1]
    if (features := situation.inputs.get(REGIONS_INPUT)) is not None:
        # A backbone that sees only whole images gives every box the same features.
        rows = [n for n, own in enumerate(features) if any(own.equal(features[r]) for r in rows)]
    boxes = situation.inputs[BOXES_INPUT][rows]
    shares = (boxes[:, :4] / boxes[:, 4:].repeat(1, 2)).clamp(0, 1)
    return torch.cat([shares[:, :2].amin(dim=0), shares[:, 2:].amax(dim=0)]).tolist()


def _over_image(value: Tensor, extent: list[float]) -> Tensor:
    """The map in its place on a grid over the whole image, which is 0 elsewhere."""
    rows, down = _axis(value.shape[-2], *extent[1::2])
    columns, across = _axis(value.shape[-1], *extent[::2])
    grid = torch.zeros(rows, columns)
    plane = value.reshape(1, *value.shape[-2:]).float().cpu()
    height, width = grid[down, across].shape
    grid[down, across] = functional.adaptive_avg_pool2d(plane, (height, width))[0]
    return grid


def _axis(cells: int, start: float, end: float) -> tuple[int, slice]:
    whole = round(cells / max(end - start, cells / MAX_CELLS))
    first = min(round(start * whole), whole - 1)
    return whole, slice(first, max(round(end * whole), first + 1))
