"""The command that tries each plug-in."""

from collections.abc import Callable

import cmn_studio as cmn
from cmn_studio import plugin
from cmn_studio.cli.options import Json
from cmn_studio.cli.output import emit
from cmn_studio.errors import StudioError


def plugins(as_json: Json = False) -> None:
    """List the installed templates and modules, with the traceback of any that fails to load."""
    found = [_tried("template", name, _summary) for name in plugin.template_names()]
    found += [_tried("module", name, _class) for name in plugin.module_names()]
    lines = []
    for each in found:
        lines.append(f"{each['kind']:<10}{each['name']:<18}{each['error'] or each['summary']}")
        lines += (each["traceback"] or "").splitlines()
    emit(as_json, {"plugins": found}, lines)


def _summary(name: str) -> str:
    template = plugin.load_template(name)
    with plugin.blaming(f"the template {name}"):
        cmn.Program.from_file(*template.knowledge)
        template.load_modules()
    return template.summary


def _class(name: str) -> str:
    return type(plugin.load_module(name)).__name__


def _tried(kind: str, name: str, describe: Callable[[str], str]) -> dict[str, str | None]:
    blank = {"kind": kind, "name": name, "summary": None, "error": None, "traceback": None}
    try:
        return {**blank, "summary": describe(name)}
    except StudioError as error:
        return {**blank, "error": error.message, "traceback": error.traceback}
