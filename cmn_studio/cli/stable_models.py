"""The command that finds the most probable stable model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cmn_studio as cmn
from cmn_studio.cli import reports
from cmn_studio.cli.options import Device, Facts, Image, Json
from cmn_studio.cli.output import emit
from cmn_studio.errors import StudioError
from cmn_studio.explain.stable_views import NO_ANSWER_SETS, StableModel


def stable_model(
    paths: Annotated[
        list[Path], Argument(metavar="PROJECT|FILE...", help="A project, or rule files.")
    ],
    image: Image = None,
    observe: Annotated[
        str | None, Option(metavar="O", help="Constraints or a goal that the model must meet.")
    ] = None,
    facts: Facts = "modules",
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Find the most probable stable model of an answer-set program, and what it overruled."""
    if len(paths) == 1 and paths[0].is_dir():
        with cmn.Project(paths[0], device=device) as project:
            if image is None and project.store.counts()["images"]:
                raise StudioError("say which image with --image NAME")
            model = project.most_probable(image, observe, facts=facts)
    elif image is not None:
        raise StudioError("--image needs a project in place of the files")
    else:
        program = cmn.Program.from_file(*paths)
        for clause in program.module_clauses:
            message = "the program needs modules: use cmn.Model, or a project"
            raise StudioError(message, clause.position)
        (model,) = cmn.Model(program, device=device).most_probable(observe)
    if model is None:
        raise StudioError(NO_ANSWER_SETS)
    emit(as_json, {**vars(model), "found": model.found}, _lines(model))


def _lines(model: StableModel) -> Iterator[str]:
    if not model.found:
        yield from model.caveats
        return
    yield f"Probability {model.probability:.4g}"
    yield " ".join(model.atoms)
    yield from ["\nOverruled"] * bool(model.overruled)
    for each in model.overruled:
        chosen = f"{each.chosen} {each.chosen_probability:.4g}"
        favourite = f"{each.favourite} {each.favourite_probability:.4g}"
        yield f"  {chosen}, not {favourite}  {' '.join(each.regions)}".rstrip()
    yield from reports.hint_lines(model.caveats)
