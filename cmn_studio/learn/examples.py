"""Training examples, and batches in which each has a circuit of its own."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cmn_studio.engine.circuit import concatenate
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.graph import Choice, Node, breadth_first, choices_in, conjunction, negation
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.queries import ground
from cmn_studio.engine.semantics import Budget
from cmn_studio.logic.clauses import Neural
from cmn_studio.logic.terms import variables
from cmn_studio.modules.calls import Alias, Weigher
from cmn_studio.modules.situation import Labelling, Situation, region_alias

TRAINING_BUDGET = Budget(1 << 15, 4)
_FLOOR = 1e-30
"""A saturated module says exactly 0, and would make the loss of its correction infinite."""


class Example(NamedTuple):
    """Things that should hold of one sample: an answer, or its concept labels."""

    name: str
    situation: Situation
    inference: Inference
    is_answer: bool


def answer_example(
    situation: Situation, query: str, answer: str, *, is_concept: bool = False
) -> Example | None:
    """None where no output of the modules could lead to the answer."""
    posed = situation.pose(query)
    if answer not in posed.options:
        return None
    target = posed.options[answer]
    inference = Inference([target], posed.given, budget=TRAINING_BUDGET, smooth=True)
    if inference.is_impossible:
        return None
    return Example(f"{query} = {answer} on {situation.image}", situation, inference, not is_concept)


def concept_example(situation: Situation, labelling: Labelling) -> Example | None:
    """None where the labels say nothing about any module's output."""
    allowed = {choice: labelling.allowed(choice) for choice in module_choices(situation)}
    roots = [one_of(choice, values) for choice, values in allowed.items() if values]
    if not roots:
        return None
    return Example(f"the labels of {situation.image}", situation, Inference(roots), False)


def one_of(choice: Choice, values: Sequence[int]) -> Node:
    """The node that holds when a choice takes one of these values."""
    if len(values) == 1 and values[0] < len(choice.leaves):
        return choice.leaves[values[0]]
    return negation(*(conjunction(leaf) for leaf in choice.leaves if leaf.value not in values))


def module_choices(
    situation: Situation, matters: Callable[[Neural], bool] = lambda _: True
) -> list[Choice]:
    """What the modules decide about the sample's regions."""
    # A clause without a body has nothing to list its inputs.
    wanted = [
        clause
        for clause in situation.grounder.base.program.neural_clauses
        if clause.neural and matters(clause.neural) and clause.body is not None
    ]
    atoms = [
        atom
        for head in (clause.heads[0] for clause in wanted)
        for atom in ground(situation.grounder, head, list(dict.fromkeys(variables(head)))).answers
    ]
    return [choice for choice in choices_in(breadth_first(atoms)) if choice.clause in wanted]


class Batch:
    """One call per module and one sweep serve all of its examples."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.device = examples[0].situation.device
        self.choices: list[Choice] = []
        self.examples: list[Example] = []
        """The example behind each log-likelihood."""
        aliases: list[Alias] = []
        inputs: defaultdict[str, list[Tensor]] = defaultdict(list)
        roots: list[int] = []
        circuits, evidence = [], []
        row = root = 0
        for example in examples:
            situation, inference = example.situation, example.inference
            assert inference.circuit
            circuits.append(inference.circuit)
            self.choices += inference.choices
            aliases += [region_alias(situation.regions, row)] * len(inference.choices)
            for name, tensor in situation.inputs.items():
                inputs[name].append(tensor)
            row += len(situation.regions)
            count = len(inference.circuit.roots) - inference.is_conditional
            roots += range(root, root + count)
            evidence += [root + count if inference.is_conditional else -1] * count
            self.examples += [example] * count
            root += len(inference.circuit.roots)
        self._circuit = concatenate(circuits)
        self._weigher = Weigher(self.choices, aliases)
        self._inputs = {k: torch.cat(v)[None].to(self.device) for k, v in inputs.items()}
        self._roots, self._evidence = torch.tensor(roots), torch.tensor(evidence)
        self.is_answer = torch.tensor([example.is_answer for example in self.examples])

    def weights(self, modules: Mapping[str, nn.Module]) -> Tensor:
        return self._weigher(modules, self._inputs, self.device).weights() + _FLOOR

    def log_likelihoods(self, weights: Tensor) -> Tensor:
        logs = nn.functional.pad(evaluate(self._circuit, weights)[1][0], (0, 1)).cpu()
        return logs[self._roots] - logs[self._evidence]
