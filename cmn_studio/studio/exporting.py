"""Writes what a project holds, or what it answers, in other programs' formats."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from cmn_studio.errors import StudioError
from cmn_studio.files import write_atomically
from cmn_studio.project.records import ExportReport

if TYPE_CHECKING:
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


def export(
    project: Project, out: Path, format: str, query: str | None, facts: Facts, semantics: str
) -> ExportReport:
    if format != "weights":
        raise StudioError(f"{format!r} is no format to export")
    return _write_weights(project, out)


def _write_weights(project: Project, out: Path) -> ExportReport:
    from safetensors.torch import load, save

    modules = project.module_weights()
    if not modules:
        raise StudioError("the project has no module with weights")
    tensors = {
        f"{module}.{parameter}": tensor
        for module, content in modules.items()
        for parameter, tensor in load(content).items()
    }
    write_atomically(out, save(tensors))
    return ExportReport((out,), {"modules": len(modules), "tensors": len(tensors)})
