"""Gathers the commands, and turns faults in the input into a message and exit code 2."""

import difflib
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from cmn_studio.cli import (
    atomese,
    boxes,
    concepts,
    learning,
    options,
    plugins,
    projects,
    reasoning,
    stable_models,
)
from cmn_studio.cli.output import progress_bars, with_own_output
from cmn_studio.collector import rare_collections
from cmn_studio.errors import StudioError

USER_FAULT = 2


def window(
    path: Annotated[Path | None, typer.Argument(help="A project or a folder of images.")] = None,
    device: options.Device = None,
) -> None:
    """Open the window. `cmn-studio [PATH]` does the same."""
    if not find_spec("PySide6"):
        raise StudioError("the window needs the extra named window: pip install '.[window]'")
    from cmn_studio.ui.app import run as run_window

    raise typer.Exit(run_window(path, device))


COMMANDS: dict[str, Callable[..., None]] = {
    "window": window,
    "solve": reasoning.solve,
    "new": projects.new,
    "import": projects.import_,
    "info": projects.info,
    "perceive": reasoning.perceive,
    "ask": reasoning.ask,
    "explain": reasoning.explain,
    "atomese": atomese.atomese,
    "stable-model": stable_models.stable_model,
    "correct": learning.correct,
    "train": learning.train,
    "evaluate": learning.evaluate,
    "box": boxes.box,
    "concept": concepts.concept,
    "export": projects.export,
    "plugins": plugins.plugins,
    "restore": projects.restore,
    "undo": projects.undo,
    "redo": projects.redo,
}

app = typer.Typer(
    help="Inspect, correct and fine-tune neuro-symbolic models. With no command, open the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _function in COMMANDS.items():
    app.command(_name)(with_own_output(_function))


def _with_command(arguments: list[str]) -> list[str]:
    """With no command, open the window."""
    first = arguments[0] if arguments else "."
    if first in (*COMMANDS, "-h", "--help"):
        return arguments
    if not (first.startswith("-") or os.path.lexists(first)):
        nearest = difflib.get_close_matches(first, COMMANDS, n=1)
        hint = f"; did you mean {nearest[0]}?" if nearest else ""
        raise StudioError(f"{first} is neither a command nor a folder{hint}")
    return ["window", *arguments]


def run(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        arguments = _with_command(arguments)
        with progress_bars(), nullcontext() if arguments[0] == "window" else rare_collections():
            app(arguments, prog_name="cmn-studio")
    except StudioError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(USER_FAULT)
