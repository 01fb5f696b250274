"""Training examples, and batches in which each has a circuit of its own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from cmn_studio.engine import pln
from cmn_studio.engine.circuit import concatenate
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.graph import (
    Atom,
    Choice,
    Node,
    breadth_first,
    children,
    choices_in,
    conjunction,
    negation,
)
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.intake import Feed
from cmn_studio.engine.queries import ground
from cmn_studio.engine.questions import Posed
from cmn_studio.engine.semantics import Budget, for_training
from cmn_studio.engine.tape import side_by_side
from cmn_studio.errors import UnlearntWord
from cmn_studio.logic.clauses import Clause, Neural
from cmn_studio.logic.terms import Term, indicator, variables
from cmn_studio.modules.calls import Alias, Weigher
from cmn_studio.modules.situation import Labelling, Situation, as_one_sample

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
    situation: Situation,
    query: str,
    answer: str,
    semantics: str = "auto",
    *,
    is_concept: bool = False,
) -> Example | None:
    """None where no output of the modules could lead to the answer."""
    semantics = for_training(semantics)
    situation = situation.under(semantics)
    posed = situation.pose(query)
    if answer not in posed.options:
        return None
    target = posed.options[answer]
    inference = _inference_of(target, posed.given, semantics)
    if len(learnt(situation, inference.choices)) < len(inference.choices):
        return None
    inference = situation.settle(inference)
    if inference.is_impossible:
        return None
    return Example(f"{query} = {answer} on {situation.image}", situation, inference, not is_concept)


@lru_cache(maxsize=128)
def _inference_of(target: Node, given: Node | None, semantics: str) -> Inference:
    """A data set may give thousands of samples one query, with a few answers."""
    return Inference([target], given, semantics, TRAINING_BUDGET, smooth=True)


def concept_example(situation: Situation, labelling: Labelling) -> Example | None:
    """None where the labels say nothing about any module's output."""
    if any(c.neural and c.neural.words for c in situation.grounder.base.program.neural_clauses):
        # Annotators box their own classes only, and any other word may name what they left out.
        labelling = Labelling(labelling.truths)
    labelled = {indicator(fact)[0] for fact in labelling.truths}
    choices: list[Choice] = []
    for clause in situation.grounder.base.program.neural_clauses:
        key, neural = indicator(clause.heads[0]), clause.neural
        if neural and neural.words:
            # It could be asked about any word, so only its labelled facts are grounded.
            facts = [fact for fact in labelling.truths if indicator(fact) == key]
            choices += learnt(situation, choices_of(situation, clause, facts))
        elif (
            neural
            and not neural.reads_boxes_only
            and (key[0] in labelled or key[0] in labelling.complete)
        ):
            choices += choices_of(situation, clause, clause.heads)
    allowed = {choice: labelling.allowed(choice) for choice in choices}
    roots = [one_of(choice, values) for choice, values in allowed.items() if values]
    if not roots:
        return None
    return Example(f"the labels of {situation.image}", situation, Inference(roots), False)


def learnt(situation: Situation, choices: Sequence[Choice]) -> list[Choice]:
    """Without those that ask a module about a word that it refuses."""

    @cache
    def knows(module: str, word: Term) -> bool:
        embed: Any = getattr(situation.modules.get(module), "embed_words", None)
        with suppress(UnlearntWord):
            return embed is None or embed([str(word)]) is not None
        return False

    return [c for c in choices if all(knows(c.module or "", word) for word in c.words)]


def one_of(choice: Choice, values: Sequence[int]) -> Node:
    """The node that holds when a choice takes one of these values."""
    if len(values) == 1 and values[0] < len(choice.leaves):
        return choice.leaves[values[0]]
    return negation(*(conjunction(leaf) for leaf in choice.leaves if leaf.value not in values))


def module_choices(situation: Situation, matters: Callable[[Neural], bool]) -> list[Choice]:
    """What the modules decide about the sample's regions."""
    clauses = situation.grounder.base.program.neural_clauses
    wanted = [clause for clause in clauses if clause.neural and matters(clause.neural)]
    return [choice for clause in wanted for choice in choices_of(situation, clause, clause.heads)]


@lru_cache(maxsize=8)
def _asked_choices(queries: tuple[Posed, ...]) -> dict[Clause, list[Choice]]:
    """One walk serves all clauses, of which a board has one for each cell."""
    found: dict[Clause, list[Choice]] = {}
    for choice in choices_in(breadth_first(a for posed in queries for a in posed.options.values())):
        found.setdefault(choice.clause, []).append(choice)
    return found


def choices_of(situation: Situation, clause: Clause, goals: Iterable[Term]) -> list[Choice]:
    """The choices that a module's clause makes for instances of its head."""
    if clause.body is None:
        # Only queries tell which inputs it takes.
        return _asked_choices(tuple(situation.posed.values())).get(clause, [])
    leaves = (
        premises[-1]
        for goal in goals
        for answer in ground(situation.grounder, goal, list(dict.fromkeys(variables(goal)))).answers
        for atom in children(answer)
        if type(atom) is Atom
        for used, _, premises in atom.derivations
        if used is clause
    )
    return choices_in(leaves)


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
        evidence = []
        row = root = 0
        examples = sorted(examples, key=lambda example: bool(example.inference.tape))
        for example in examples:
            situation, inference = example.situation, example.inference
            self.choices += inference.choices
            places, own = {}, situation.layout.own
            for name, tensor in situation.inputs.items():
                # Only tensors of one shape can be joined.
                key = f"{name} {list(tensor.shape[1:])} {tensor.dtype}" if name in own else name
                places[name] = key, len(inputs[key])
                inputs[key].append(tensor)
            aliases += [situation.layout.alias(row, places)] * len(inference.choices)
            row += len(situation.regions)
            count = len(inference.roots)
            roots += range(root, root + count)
            evidence += [root + count if inference.is_conditional else -1] * count
            self.examples += [example] * count
            root += count + inference.is_conditional
        circuits = [each.inference.circuit for each in examples if each.inference.circuit]
        tapes = [each.inference.tape for each in examples if each.inference.tape]
        self._circuit = concatenate(circuits) if circuits else None
        self._tape = side_by_side(tapes) if tapes else None
        widths = [each.inference.width for each in examples]
        self._widths = [sum(widths[: len(circuits)]), sum(widths[len(circuits) :])]
        self._weigher = Weigher(self.choices, aliases)
        self._inputs = {k: torch.cat(v).to(self.device) for k, v in inputs.items()}
        self._roots, self._evidence = torch.tensor(roots), torch.tensor(evidence)
        self.is_answer = torch.tensor([example.is_answer for example in self.examples])

    def feed(self, modules: Mapping[str, nn.Module]) -> Feed:
        feed = self._weigher(modules, as_one_sample(self._inputs), self.device)
        return feed.replacing(feed.weights() + _FLOOR)

    def log_likelihoods(self, feed: Feed) -> Tensor:
        for_circuit, for_tape = feed.split(self._widths)
        parts = [evaluate(self._circuit, for_circuit)[1][0]] if self._circuit else []
        if self._tape:
            parts.append((pln.evaluate(self._tape, for_tape)[0][0] + _FLOOR).log())
        logs = nn.functional.pad(torch.cat(parts), (0, 1)).cpu()
        return logs[self._roots] - logs[self._evidence]
