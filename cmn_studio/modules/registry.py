"""Finds the modules that a program names, among those given and those of plug-ins."""

from collections.abc import Iterable, Mapping

from torch import nn

from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Struct
from cmn_studio.plugin import load_module


def with_plugins(program: Program, given: Mapping[str, nn.Module]) -> dict[str, nn.Module]:
    loaded = {name: load_module(name) for name in sorted(named_modules(program) - given.keys())}
    return {**given, **{name: module for name, module in loaded.items() if module is not None}}


def named_modules(program: Program) -> set[str]:
    names = (clause.neural.module for clause in program.module_clauses if clause.neural)
    return {str(name) for name in names if isinstance(name, str)}


def attachments(names: Iterable[str]) -> list[Clause]:
    """The facts of ``attached/1``."""
    concepts = (int(name) if name.isascii() and name.isdigit() else name for name in names)
    return [Clause((Struct("attached", (concept,)),)) for concept in concepts]
