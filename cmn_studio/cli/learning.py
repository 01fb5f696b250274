"""Commands that correct, fine-tune and measure."""

from typing import Annotated

from typer import Option

import cmn_studio as cmn
from cmn_studio.cli.options import Device, Facts, Folder, Json, Query, Semantics, SplitName
from cmn_studio.cli.output import emit, note
from cmn_studio.words import counted, valued

_MOST_WRONG_SHOWN = 10


def correct(
    folder: Folder,
    query: Query,
    image: Annotated[str, Option(metavar="NAME", help="An image's file name or relative path.")],
    answer: Annotated[str, Option(help="yes or no, or the value of the one answer variable.")],
    semantics: Semantics = "auto",
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Store the right answer to a query about an image."""
    with cmn.Project(folder, device=device) as project:
        stored = project.correct(query, image, answer, semantics=semantics)
        sample, count = project.store.sample(image), project.store.counts()["corrections"]
    if sample.split == "test":
        note(f"{sample.name} is a test image, so this correction will not train.")
    elif sample.split == "val":
        note(f"{sample.name} is a val image, so this correction trains only with train --keep.")
    data = {"image": sample.name, "query": query, "answer": stored, "corrections": count}
    emit(as_json, data, [f"Stored correction {count}: {stored} for {sample.name}."])


def train(
    folder: Folder,
    keep: Annotated[
        bool, Option("--keep", help="Train on every correction; adopt the result, better or not.")
    ] = False,
    module: Annotated[
        list[str] | None, Option(help="A module to train; repeatable. Default: the suspected ones.")
    ] = None,
    steps: Annotated[
        int | None, Option(help="Gradient steps. Default: by the data's size.")
    ] = None,
    semantics: Annotated[
        str, Option(metavar="NAME", help="pln or a variant trains through it; any other, exactly.")
    ] = "auto",
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Fine-tune modules, and adopt the result unless held-out answers get worse."""
    with cmn.Project(folder, device=device) as project:
        run = project.fine_tune(
            module or None, steps=steps, every_correction=keep, semantics=semantics
        )
        if adopted := keep or not run.is_worse:
            project.keep(run)
    trained = f"Trained {', '.join(run.modules)} on {counted(run.examples, 'example')}"
    lines = [f"{trained} in {run.seconds:.1f} s.", *valued(run.learnt), *run.notes]
    if held_out := len(run.before.outcomes):
        lines.append(
            f"Errors on {held_out:,} held-out questions: {run.before.errors} before, "
            f"{run.after.errors} after ({len(run.fixed)} fixed, {len(run.broken)} broken)."
        )
    else:
        lines.append("There are no held-out questions to judge the result by.")
    lines.append("Adopted; undo takes it back." if adopted else "Discarded; --keep would adopt it.")
    data = {
        **{key: getattr(run, key) for key in ("modules", "examples", "seconds", "notes", "learnt")},
        "held_out": held_out,
        "accuracy_before": run.before.accuracy,
        "accuracy_after": run.after.accuracy,
        "fixed": run.fixed,
        "broken": run.broken,
        "adopted": adopted,
    }
    emit(as_json, data, lines)


def evaluate(
    folder: Folder,
    split: Annotated[SplitName | None, Option(help="Default: all answered questions.")] = None,
    facts: Facts = "modules",
    semantics: Semantics = "auto",
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy on the imported questions that have an answer."""
    with cmn.Project(folder, device=device) as project:
        evaluation = project.evaluate(split, facts=facts, semantics=semantics)
    count, accuracy = len(evaluation.outcomes), evaluation.accuracy
    wrong = [outcome for outcome in evaluation.outcomes if not outcome.right]
    inexact = sum(not outcome.exact for outcome in evaluation.outcomes)
    lines = [f"The {f'{split} split' if split else 'project'} has no imported, answered questions."]
    if accuracy is not None:
        lines = [f"{count - len(wrong):,} of {count:,} questions right: {accuracy:.2%}"]
    if inexact:
        lines.append(f"{inexact:,} were ranked by approximate probabilities.")
    if evaluation.skipped:
        lacking = "labels are" if facts == "labels" else "image is"
        lines.append(f"Left out {evaluation.skipped:,} whose {lacking} missing.")
    lines += [
        f"  {o.image}: {o.text or o.query}  expected {o.expected}, got {o.predicted or 'nothing'}"
        for o in wrong[:_MOST_WRONG_SHOWN]
    ]
    data = {"questions": count, "accuracy": accuracy, "skipped": evaluation.skipped}
    emit(as_json, {**data, "approximate": inexact, "wrong": wrong}, lines)
