"""CMN Studio: inspect, correct and fine-tune neuro-symbolic models."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cmn_studio.errors import StudioError
    from cmn_studio.logic.program import Program
    from cmn_studio.model import Model
    from cmn_studio.modules.cog import CogModule
    from cmn_studio.studio.live.inspect import inspect
    from cmn_studio.studio.project import Project
    from cmn_studio.studio.solve import solve
    from cmn_studio.syntax.atomese import write_query

__all__ = [
    "CogModule",
    "Model",
    "Program",
    "Project",
    "StudioError",
    "inspect",
    "solve",
    "write_query",
]

# Loaded on first use: the window and ``--help`` must start without torch.
_HOMES = {
    "CogModule": "modules.cog",
    "Model": "model",
    "Program": "logic.program",
    "Project": "studio.project",
    "StudioError": "errors",
    "inspect": "studio.live.inspect",
    "solve": "studio.solve",
    "write_query": "syntax.atomese",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
