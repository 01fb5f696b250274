"""A fine-tuning run from start to finish: examples, training, before and after."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from torch import nn

from cmn_studio.engine.semantics import check_semantics, for_training, learns_formula
from cmn_studio.errors import MissingInput, StudioError
from cmn_studio.learn import blame, training
from cmn_studio.learn.replay import (
    MOST_REPLAY_SAMPLES,
    denial_batches,
    has_enough,
    replay_batches,
    steadying_batches,
)
from cmn_studio.modules.devices import threads_for
from cmn_studio.modules.learnable import MODUS_PONENS, learnt_values
from cmn_studio.modules.situation import Situation
from cmn_studio.modules.weights import dump_weights
from cmn_studio.progress import track
from cmn_studio.studio.inspection import by_sample, evaluate
from cmn_studio.studio.lessons import Lessons, lessons_from
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.supervision import Supervision, divide
from cmn_studio.studio.views import ModuleInfo, Run
from cmn_studio.words import counted, listed

_MOST_BLAMING_SAMPLES = 100


def module_infos(situations: Situations, semantics: str) -> list[ModuleInfo]:
    """Blame comes from the newest corrections, or where there are none from imported data."""
    data = divide(situations.store, every_correction=False)
    corrections = [question for question in data.questions if question.is_correction]
    newest = list(by_sample(corrections or data.questions).values())[-_MOST_BLAMING_SAMPLES:]
    labelled = [] if corrections else data.labelled[:_MOST_BLAMING_SAMPLES]
    few = replace(data, questions=[q for some in newest for q in some], labelled=labelled)
    modules = _trainable(situations.modules, semantics)
    lessons = lessons_from(situations, few, semantics) if modules else Lessons()
    batches = training.make_batches(lessons.corrections or lessons.imported)
    shares = blame.blame(blame.revised_beliefs(batches, situations.modules), modules)
    suspects = _suspected(shares)
    return [
        ModuleInfo(
            name,
            sum(p.numel() for p in module.parameters()),
            shares[name],
            name in suspects,
            learnt_values(module),
        )
        for name, module in modules.items()
    ]


def fine_tune(
    situations: Situations,
    chosen: Sequence[str] | None,
    steps: int | None,
    every_correction: bool,
    semantics: str,
) -> Run:
    started = time.perf_counter()
    modules = situations.modules
    check_semantics(semantics)
    semantics = for_training(semantics)
    trainable = _trainable(modules, semantics)
    _check_request(trainable, chosen, steps)
    data = divide(situations.store, every_correction=every_correction)
    lessons = lessons_from(situations, data, semantics)
    notes = [*_held_out_notes(data), *lessons.notes()]
    if not (lessons.corrections or lessons.imported):
        advice = "there is nothing to train on: correct an answer on a training image first."
        raise StudioError(" ".join([advice, *notes]))
    corrections, imported = map(training.make_batches, (lessons.corrections, lessons.imported))
    with threads_for(modules.values()):
        revised = blame.revised_beliefs(corrections or imported, modules)
        chosen = chosen or _suspected(blame.blame(revised, trainable)) or list(trainable)
        taught = (choice for batch in (*corrections, *imported) for choice in batch.choices)
        some = _some_training_samples(situations, data)
        corrected = {example.situation.image for example in lessons.corrections}
        steady = steadying_batches([each for each in some if each.image not in corrected], chosen)
        replay = replay_batches(some, chosen, revised)
        denials = denial_batches(some, (choice for choice in taught if choice.module in chosen))
        curriculum = training.Curriculum(corrections, imported, replay, steady, denials)
        tuned = training.fine_tune(curriculum, modules, chosen, steps)
        if unmet := [example.name for example in training.unmet(corrections, tuned)]:
            notes.append(f"Still less likely than not, though corrected: {listed(unmet)}.")
    before, after = (
        evaluate(
            situations, data.held_out, "modules", semantics, used, f"Held-out questions, {when}"
        )
        for when, used in (("before", modules), ("after", tuned))
    )
    weights = {name: dump_weights(tuned[name]) for name in chosen}
    seconds = time.perf_counter() - started
    learnt = {key: value for name in chosen for key, value in learnt_values(tuned[name]).items()}
    examples = curriculum.examples
    return Run(tuple(chosen), examples, tuple(notes), seconds, before, after, weights, learnt)


def _held_out_notes(data: Supervision) -> Iterator[str]:
    unused = Counter(data.samples[q.sample_id].split for q in data.held_out if q.is_correction)
    if data.leaking:
        names = listed([sample.name for sample in data.leaking])
        yield f"Left out, for sharing an image with a held-out sample: {names}."
    if unused["test"]:
        yield f"Held out, as test images never train: {counted(unused['test'], 'correction')}."
    if unused["val"]:
        corrections = counted(unused["val"], "correction")
        yield f"Held out, on val images: {corrections}; train --keep would use them."


def _some_training_samples(situations: Situations, data: Supervision) -> list[Situation]:
    found: list[Situation] = []
    drawn = random.Random(0).sample(data.pool, min(MOST_REPLAY_SAMPLES, len(data.pool)))
    for sample in track(drawn, "Choosing what to rehearse"):
        with suppress(MissingInput):
            found.append(situations.of(sample, "modules")[0])
        if has_enough(found):
            break
    return found


def _suspected(shares: Mapping[str, float]) -> list[str]:
    """The formula has no beliefs to blame, and is trained whenever it is in use."""
    return blame.suspected(shares) + [MODUS_PONENS] * (MODUS_PONENS in shares)


def _trainable(modules: Mapping[str, nn.Module], semantics: str) -> dict[str, nn.Module]:
    return {
        name: module
        for name, module in modules.items()
        if hasattr(module, "embed_words") or any(p.requires_grad for p in module.parameters())
        if name != MODUS_PONENS or learns_formula(semantics)
    }


def _check_request(
    trainable: Mapping[str, nn.Module], chosen: Sequence[str] | None, steps: int | None
) -> None:
    if not trainable:
        raise StudioError(
            "this project has no module with weights that can be trained, and no rule has t(...)"
        )
    if chosen is not None and (not chosen or set(chosen) - trainable.keys()):
        unknown = "".join(
            f"there is no module {name}; " for name in chosen if name not in trainable
        )
        raise StudioError(f"{unknown}choose among {', '.join(trainable)}")
    if steps is not None and steps < 1:
        raise StudioError("a run needs at least one step")
