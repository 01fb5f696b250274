"""The command that shows and edits the links of a concept."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import cmn_studio as cmn
from cmn_studio.cli.options import Folder, Json
from cmn_studio.cli.output import emit
from cmn_studio.errors import StudioError

if TYPE_CHECKING:
    from cmn_studio.studio.neighbourhood import Neighbourhood

_Pair = tuple[str, str] | None
_PAIR = "RELATION TARGET"


def concept(
    folder: Folder,
    name: Annotated[str, Argument(metavar="NAME", help="A concept, such as 'traffic light'.")],
    depth: Annotated[int, Option(min=1, max=4, help="How many links to follow.")] = 1,
    link: Annotated[_Pair, Option(metavar=_PAIR, help="Add this link from NAME.")] = None,
    unlink: Annotated[_Pair, Option(metavar=_PAIR, help="Remove this link from NAME.")] = None,
    as_json: Json = False,
) -> None:
    """Show the facts around a concept, after adding or removing one."""
    if link and unlink:
        raise StudioError("give --link or --unlink, not both: each is one step to undo")
    with cmn.Project(folder) as project:
        if link:
            project.link(name, *link)
        if unlink:
            project.unlink(name, *unlink)
        found = project.neighbourhood(name, depth)
        if not (found.branches or unlink):
            similar = ", ".join(project.concepts(name, 5))
            hint = f"; names that hold it: {similar}" if similar else ""
            raise StudioError(f"no fact of the knowledge links {found.concept!r}{hint}")
    emit(as_json, vars(found), _lines(found))


def _lines(found: "Neighbourhood") -> Iterator[str]:
    if not found.branches:
        yield f"{found.concept} has no links left."
    for branch in found.branches:
        yield branch.title
        for link in branch.links:
            weight = f"  {link.probability:.3g}" if link.probability < 1 else ""
            yield f"  {branch.far_end(link)}{weight}"
        if branch.folded:
            yield f"  and {branch.folded:,} more"
    if found.omitted:
        yield f"Further groups of links left out: {found.omitted:,}."
