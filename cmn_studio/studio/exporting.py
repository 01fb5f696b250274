"""Writes what a project holds, or what it answers, in other programs' formats."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cmn_studio.errors import StudioError
from cmn_studio.files import write_atomically
from cmn_studio.project.naming import listing
from cmn_studio.project.records import ExportReport

if TYPE_CHECKING:
    from cmn_studio.explain.views import Result
    from cmn_studio.project.exports.results import ResultRow
    from cmn_studio.studio.project import Project
    from cmn_studio.studio.views import Facts

EXPORT_FORMATS = {
    "coco": "Boxes and their names, as one COCO JSON file",
    "yolo": "Images, boxes and their names, as a YOLO folder",
    "clevr": "Questions and answers, as a CLEVR-style JSON file",
    "csv": "The results of a query over all images, as a CSV file",
    "weights": "The weights in use, as one safetensors file",
}
EXPORT_SUFFIXES = {
    "coco": ".json",
    "yolo": "",
    "clevr": ".json",
    "csv": ".csv",
    "weights": ".safetensors",
}
"""The usual ending of each format's file. A format without one writes a folder."""

KEY_PREFIXES = "key prefixes"
"""A setting: what stands before each module's keys in the network that it came from."""

_ALIASES = {"questions": "clevr"}
_MOST_HINTS = 5


def export(
    project: Project, out: Path, format: str, query: str | None, facts: Facts, semantics: str
) -> ExportReport:
    # The window reads the tables above, and must not load the database's libraries.
    from cmn_studio.project.exports import coco, questions, yolo
    from cmn_studio.project.exports.target import write_safely

    writers = {
        "coco": lambda: coco.write(project.store, out),
        "yolo": lambda: yolo.write(project.store, out),
        "clevr": lambda: questions.write(project.store, out),
        "csv": lambda: _write_results(project, out, query or "", facts, semantics),
        "weights": lambda: _write_weights(project, out),
    }
    name = _ALIASES.get(format.lower(), format.lower())
    if name not in writers:
        raise StudioError(f"the formats are {', '.join(EXPORT_FORMATS)}, not {format!r}")
    if name == "csv" and not query:
        raise StudioError("the format csv holds the results of a query; give one (--query)")
    if name != "csv" and query:
        raise StudioError(f"a query goes with the format csv only; {name} holds the whole project")
    return write_safely(project.store.folder, out, writers[name])


def _write_results(
    project: Project, out: Path, query: str, facts: Facts, semantics: str
) -> ExportReport:
    from cmn_studio.project.exports.results import write

    results = project.ask(query, facts=facts, semantics=semantics)
    report = write([row for result in results for row in _rows(result)], out)
    answered = {result.image for result in results}
    notes = list(dict.fromkeys(hint for result in results for hint in result.hints))[:_MOST_HINTS]
    if absent := [each.name for each in project.store.samples() if each.name not in answered]:
        notes.append(f"images left out, since they are missing ({len(absent)}): {listing(absent)}")
    return replace(report, notes=tuple(notes))


def _rows(result: Result) -> list[ResultRow]:
    """One for each answer. An image without any keeps a row, with an empty answer."""
    from cmn_studio.project.exports.results import ResultRow

    image = result.image or ""
    answers = result.options if result.variables else result.answers
    rows = [
        ResultRow(
            image,
            a.term if result.variables else "yes",
            a.probability,
            a.exact,
            a.low,
            a.high,
            a.confidence,
        )
        for a in answers
    ]
    return rows or [ResultRow(image, None if result.variables else "yes", 0.0, True, 0.0, 0.0)]


def _write_weights(project: Project, out: Path) -> ExportReport:
    from safetensors.torch import load, save

    modules = project.module_weights()
    if not modules:
        raise StudioError("the project has no module with weights")
    prefixes = project.store.setting(KEY_PREFIXES, {})
    tensors = {
        prefixes.get(module, f"{module}.") + parameter: tensor
        for module, content in modules.items()
        for parameter, tensor in load(content).items()
    }
    write_atomically(out, save(tensors))
    return ExportReport((out,), {"modules": len(modules), "tensors": len(tensors)})
