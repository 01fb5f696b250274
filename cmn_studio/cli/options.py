"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from cmn_studio.engine.semantics import SEMANTICS

Folder = Annotated[Path, Argument(metavar="PROJECT", help="The project's folder.")]
Query = Annotated[
    str, Argument(metavar="QUERY", help="A goal or a conjunction, such as 'color(X, red)'.")
]
Image = Annotated[str | None, Option(metavar="NAME", help="An image's file name or relative path.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Semantics = Annotated[str, Option(metavar="|".join(SEMANTICS), help="How probabilities are got.")]
Device = Annotated[str | None, Option(help="A torch device. Default: the GPU where there is one.")]
Facts = Annotated[
    Literal["modules", "labels", "both"], Option(help="Where facts about images come from.")
]
SplitName = Literal["train", "val", "test"]
