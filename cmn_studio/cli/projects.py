"""Commands that make, fill and describe a project."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cmn_studio as cmn
from cmn_studio.cli.options import Folder, Json, SplitName
from cmn_studio.cli.output import emit

_MOST_SKIPPED_SHOWN = 20


def new(
    folder: Folder,
    template: Annotated[
        str, Option(metavar="NAME", help="blank, clevr, demo or a plug-in's.")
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
    as_json: Json = False,
) -> None:
    """Import images, CLEVR scenes and questions, and knowledge, in any order."""
    with cmn.Project(folder) as project:
        report = project.import_paths(paths, split)
    added = ", ".join(f"{kind}: {count:,}" for kind, count in report.added.items() if count)
    lines = [f"Imported. New or changed {added}." if added else "Nothing new."]
    lines += [f"Skipped: {reason}" for reason in report.skipped[:_MOST_SKIPPED_SHOWN]]
    if (more := len(report.skipped) - _MOST_SKIPPED_SHOWN) > 0:
        lines.append(f"... and {more:,} more; --json lists them all.")
    emit(as_json, {"added": report.added, "skipped": report.skipped}, lines)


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
