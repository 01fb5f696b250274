"""One forward and backward pass of each engine, under the same loss."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from cmn_studio.engine.circuit import ONE, Circuit
from tests.benchmarks.engines.by_hand import by_hand
from tests.benchmarks.engines.workloads import Inputs, Workload


class Outcome(NamedTuple):
    """Probabilities ``[batch, answers]``, and the loss's gradients."""

    values: Tensor
    gradients: Sequence[Tensor]


class Contestant(NamedTuple):
    """``step`` is timed. ``comparable`` is not: it restates an outcome as our model gives it."""

    step: Callable[[], Outcome]
    comparable: Callable[[Outcome], Outcome]


class Task:
    """A workload on a device. The loss is the sum of the probabilities times a random ``mix``."""

    def __init__(self, workload: Workload, device: torch.device) -> None:
        self.workload, self.device = workload, device
        self.model, self.inputs = workload.model(), workload.inputs(device)
        self.answers = self.model(workload.query, **self.inputs).answers
        self.mix = torch.randn(workload.batch, len(self.answers)).to(device)
        self.leaves = leaves_of(self.inputs)


def leaves_of(inputs: Inputs) -> list[Tensor]:
    return [tensor for tensor in inputs.values() if tensor.requires_grad]


def differentiate(values: Tensor, mix: Tensor, leaves: Sequence[Tensor]) -> Outcome:
    return Outcome(values, torch.autograd.grad((values * mix).sum(), leaves))


def through_normalisation(gradients: Sequence[Tensor], leaves: Sequence[Tensor]) -> list[Tensor]:
    """Our gradients are those after each choice is divided by its sum, which here is 1."""
    return [
        gradient - (gradient * leaf.detach()).sum(-1, keepdim=True) * (leaf.shape[-1] > 1)
        for gradient, leaf in zip(gradients, leaves, strict=True)
    ]


def disagreement(found: Outcome, expected: Outcome) -> float:
    """The largest difference, relative to its sample's largest value or largest gradient."""
    errors = []
    for pair in (([found.values], [expected.values]), (found.gradients, expected.gradients)):
        a, b = (torch.cat([t.detach().flatten(1) for t in ts], 1).cpu().double() for ts in pair)
        b = b[: len(a)]
        errors.append((a - b).abs().amax(1) / b.abs().amax(1))
    return torch.cat(errors).nan_to_num(torch.inf).max().item()


def ours(task: Task) -> Contestant:
    def step() -> Outcome:
        result = task.model(task.workload.query, **task.inputs)
        return differentiate(result.probabilities, task.mix, task.leaves)

    return Contestant(step, lambda outcome: outcome)


def hand_written(task: Task) -> Contestant:
    function = by_hand(task.workload, task.device)
    order = torch.tensor([answer.get("S", 0) for answer in task.answers], device=task.device)
    mix = task.mix[:, order.argsort()]
    return Contestant(
        lambda: differentiate(function(task.inputs), mix, task.leaves),
        lambda it: Outcome(it.values[:, order], through_normalisation(it.gradients, task.leaves)),
    )


def klay(task: Task) -> Contestant:
    """KLay gets our circuit and its ready float32 weights, so it pays for no module or check."""
    compiled = task.model.compiled(task.workload.query)
    weights = compiled.weigher(task.workload.modules, task.inputs, task.device).weights()
    graphs = task.device.type == "cuda"
    if graphs:
        torch.compiler.reset()  # Past a few circuits, torch would silently stop compiling them.
    module = _to_klay(compiled.inference.circuit).to_torch_module("real", compile=graphs)
    module.to(task.device)
    ready = weights.detach().float().contiguous().requires_grad_()
    # No literal is negated. Left out, these would be computed on every call.
    negated = torch.zeros_like(ready)

    def step() -> Outcome:
        if graphs:
            torch.compiler.cudagraph_mark_step_begin()
        return differentiate(module(ready, negated), task.mix, [ready])

    def comparable(outcome: Outcome) -> Outcome:
        at_weights = outcome.gradients[0].to(weights.dtype)
        return Outcome(outcome.values, torch.autograd.grad(weights, task.leaves, at_weights))

    return Contestant(step, comparable)


def _to_klay(circuit: Circuit) -> Any:
    import klay

    built = klay.Circuit()
    nodes = [built.false_node(), built.true_node()]
    nodes += [built.literal_node(weight + 1) for weight in range(circuit.weights)]
    terms = list(zip(circuit.left.tolist(), circuit.right.tolist(), strict=True))
    for start, end in zip(circuit.starts[:-1], circuit.starts[1:], strict=True):
        factors = [
            [nodes[s] for s in term if s != ONE] or [nodes[ONE]] for term in terms[start:end]
        ]
        nodes.append(built.or_node([built.and_node(both) for both in factors]))
    for root in circuit.roots:
        built.set_root(nodes[root])
    built.remove_unused_nodes()
    return built
