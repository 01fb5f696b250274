"""A fine-tuning run from start to finish: examples, training, before and after."""

import random
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from torch import nn

from cmn_studio.errors import MissingInput, StudioError
from cmn_studio.learn import blame, training
from cmn_studio.learn.examples import Example, answer_example, concept_example
from cmn_studio.learn.replay import REPLAY_SAMPLES, replay_batch
from cmn_studio.modules.devices import threads_for
from cmn_studio.modules.situation import Situation
from cmn_studio.modules.weights import dump_weights
from cmn_studio.progress import checkpoint, track
from cmn_studio.studio.inspection import by_sample, evaluate
from cmn_studio.studio.labels import concept_label
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.supervision import Supervision, divide
from cmn_studio.studio.views import ModuleInfo, Run

_MISSING = "{} sample(s) were left out because the image is missing."
_UNREACHABLE = "{} answer(s) were left out because no output of the modules could give them."
_APPROXIMATE = "{} answer(s) were too large for an exact circuit, and trained under product."
_HELD_OUT = "{} correction(s) are on held-out images, and did not train."
_MOST_BLAMING_SAMPLES = 100


def module_infos(situations: Situations) -> list[ModuleInfo]:
    """Blame comes from the newest corrections, or where there are none from imported data."""
    data = divide(situations.store, every_correction=False)
    asked = [question for question in data.questions if question.is_correction] or data.questions
    newest = dict(list(by_sample(asked).items())[-_MOST_BLAMING_SAMPLES:])
    labelled = [sample for sample in data.labelled if sample.id in newest or not newest]
    questions = [question for some in newest.values() for question in some]
    few = replace(data, questions=questions, labelled=labelled[:_MOST_BLAMING_SAMPLES])
    modules = _trainable(situations.modules)
    examples = _examples(situations, few, Counter()) if modules else []
    revised = blame.revised_beliefs(training.make_batches(examples), situations.modules)
    shares = blame.blame(revised, modules)
    suspects = blame.suspected(shares)
    return [
        ModuleInfo(
            name, sum(p.numel() for p in module.parameters()), shares[name], name in suspects
        )
        for name, module in modules.items()
    ]


def fine_tune(
    situations: Situations, chosen: Sequence[str] | None, steps: int | None, every_correction: bool
) -> Run:
    started = time.perf_counter()
    modules = situations.modules
    trainable = _trainable(modules)
    _check_request(trainable, chosen, steps)
    data = divide(situations.store, every_correction=every_correction)
    notes = Counter({_HELD_OUT: data.unused_corrections})
    examples = _examples(situations, data, notes)
    remarks = tuple(note.format(count) for note, count in notes.items() if count)
    if not examples:
        advice = "there is nothing to train on: correct an answer on a training image first."
        raise StudioError(" ".join([advice, *remarks]))
    batches = training.make_batches(examples)
    revised = blame.revised_beliefs(batches, modules)
    chosen = chosen or blame.suspected(blame.blame(revised, trainable)) or list(trainable)
    replay = replay_batch(_some_training_samples(situations, data), chosen, revised)
    with threads_for(modules.values()):
        tuned = training.fine_tune(batches, modules, chosen, replay, steps)
    before, after = (
        evaluate(situations, data.held_out, "modules", "auto", used, f"Held-out questions, {when}")
        for when, used in (("before", modules), ("after", tuned))
    )
    weights = {name: dump_weights(tuned[name]) for name in chosen}
    count, seconds = sum(len(batch.examples) for batch in batches), time.perf_counter() - started
    return Run(tuple(chosen), count, remarks, seconds, before, after, weights)


def _some_training_samples(situations: Situations, data: Supervision) -> list[Situation]:
    found = []
    drawn = random.Random(0).sample(data.pool, min(REPLAY_SAMPLES, len(data.pool)))
    for sample in track(drawn, "Choosing what to rehearse"):
        with suppress(MissingInput):
            found.append(situations.of(sample, "modules")[0])
    return found


def _trainable(modules: Mapping[str, nn.Module]) -> dict[str, nn.Module]:
    return {k: m for k, m in modules.items() if any(p.requires_grad for p in m.parameters())}


def _check_request(
    trainable: Mapping[str, nn.Module], chosen: Sequence[str] | None, steps: int | None
) -> None:
    if not trainable:
        raise StudioError("this project's template has no module to train")
    if chosen is not None and (not chosen or set(chosen) - trainable.keys()):
        unknown = "".join(
            f"there is no module {name}; " for name in chosen if name not in trainable
        )
        raise StudioError(f"{unknown}choose among {', '.join(trainable)}")
    if steps is not None and steps < 1:
        raise StudioError("a run needs at least one step")


def _examples(situations: Situations, data: Supervision, notes: Counter[str]) -> list[Example]:
    questions = by_sample(data.questions)
    labelled = {sample.id for sample in data.labelled}
    examples: list[Example | None] = []
    for sample_id in track(sorted(labelled | questions.keys()), "Preparing examples"):
        try:
            situation, labelling = situations.for_labels(data.samples[sample_id])
        except MissingInput:
            notes[_MISSING] += 1
            continue
        if sample_id in labelled:
            examples.append(concept_example(situation, labelling))
        for question in questions.get(sample_id, ()):
            checkpoint()
            query, answer = question.query or "", question.answer or ""
            is_label = question.is_correction and concept_label(situations.program, query, answer)
            if not (is_label and sample_id in labelled):
                examples.append(example := answer_example(situation, query, answer))
                notes[_UNREACHABLE] += example is None
                notes[_APPROXIMATE] += example is not None and not example.inference.exact
    return [example for example in examples if example]
