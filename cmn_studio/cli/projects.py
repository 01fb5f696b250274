"""Commands that make, fill and describe a project."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cmn_studio as cmn
from cmn_studio.cli.options import Device, Facts, Folder, Json, Semantics, SplitName
from cmn_studio.cli.output import emit
from cmn_studio.studio.exporting import EXPORT_FORMATS

_MOST_SKIPPED_SHOWN = 20
_FORMATS_HELP = " ".join(f"{name}: {text}." for name, text in EXPORT_FORMATS.items())


def new(
    folder: Folder,
    template: Annotated[
        str, Option(metavar="NAME", help="One that `cmn-studio plugins` lists.")
    ] = "blank",
    as_json: Json = False,
) -> None:
    """Make a project in a new or empty folder."""
    with cmn.Project.create(folder, template) as project:
        data = {"project": str(project.store.folder), "template": template, **project.info()}
    emit(as_json, data, [f"Made the {template} project {folder}."])


def import_(
    folder: Folder,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files and folders.")],
    split: Annotated[SplitName | None, Option(help="The split of the imported samples.")] = None,
    classes: Annotated[
        bool | None,
        Option(help="Whether folders name classes. Default: only within train, val and test."),
    ] = None,
    fps: Annotated[
        float, Option(metavar="RATE", help="Frames to take from each second of a video.")
    ] = 1,
    as_json: Json = False,
) -> None:
    """Import images, videos, annotations, questions and knowledge, in any order."""
    with cmn.Project(folder) as project:
        report = project.import_paths(paths, split, classes=classes, fps=fps)
    added = _counts(report.added)
    lines = [f"Imported. New or changed {added}." if added else "Nothing new."]
    lines += [f"Files read: {_counts(report.read)}."] if report.read else []
    lines += [f"Note: {note}" for note in report.notes]
    lines += [f"Skipped: {reason}" for reason in report.skipped[:_MOST_SKIPPED_SHOWN]]
    if (more := len(report.skipped) - _MOST_SKIPPED_SHOWN) > 0:
        lines.append(f"... and {more:,} more; --json lists them all.")
    emit(as_json, asdict(report), lines)


def export(
    folder: Folder,
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write; for yolo, a folder.")],
    format: Annotated[str, Option(metavar="NAME", help=_FORMATS_HELP)],
    query: Annotated[str | None, Option(help="For csv: what to ask of each image.")] = None,
    facts: Facts = "modules",
    semantics: Semantics = "auto",
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Write boxes, questions, weights or the results of a query for other programs."""
    with cmn.Project(folder, device=device) as project:
        report = project.export(out, format, query=query, facts=facts, semantics=semantics)
    paths = [str(path) for path in report.paths]
    lines = [f"Wrote {', '.join(paths)}. It holds {_counts(report.counts) or 'nothing'}."]
    lines += [f"Note: {note}" for note in report.notes]
    emit(as_json, {**asdict(report), "paths": paths}, lines)


def info(folder: Folder, as_json: Json = False) -> None:
    """Count what a project holds, and list its saved queries, weights and faulty rules."""
    with cmn.Project(folder) as project:
        counts, queries = project.info(), project.store.saved_queries()
        template, problems = project.store.template, [str(fault) for fault in project.problems()]
        current = project.store.weights()
        weights = [
            {"version": v.id, "created": v.created, "note": v.note, "in_use": v == current}
            for v in project.store.weights_history()
        ]
    lines = [f"{'template':<12}{template:>10}"]
    lines += [f"{kind:<12}{count:>10,}" for kind, count in counts.items()]
    lines += [f"\n{title}\n  {query}" for title, query in queries.items()]
    for version in weights:
        in_use = " (in use)" if version["in_use"] else ""
        lines.append(f"\nweights {version['version']}{in_use}: {version['note']}")
    lines += [f"\nproblem: {problem}" for problem in problems]
    emit(
        as_json,
        {
            "template": template,
            **counts,
            "queries": queries,
            "weights": weights,
            "problems": problems,
        },
        lines,
    )


def restore(
    folder: Folder,
    version: Annotated[
        int | None, Argument(help="As info lists it. Default: the template's.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Go back to an earlier version of the weights."""
    with cmn.Project(folder) as project:
        project.restore(version)
    emit(as_json, {"version": version}, ["Restored; undo takes it back."])


def undo(folder: Folder, as_json: Json = False) -> None:
    """Undo the last change to a project."""
    with cmn.Project(folder) as project:
        title = project.store.undo()
    emit(as_json, {"undone": title}, [f"Undid: {title}" if title else "Nothing to undo."])


def redo(folder: Folder, as_json: Json = False) -> None:
    """Make an undone change again."""
    with cmn.Project(folder) as project:
        title = project.store.redo()
    emit(as_json, {"redone": title}, [f"Redid: {title}" if title else "Nothing to redo."])


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{kind}: {count:,}" for kind, count in counts.items() if count)
