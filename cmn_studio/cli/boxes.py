"""The command that draws, moves and deletes boxes."""

from typing import Annotated, Literal

from typer import Argument, Option

import cmn_studio as cmn
from cmn_studio.cli.options import Device, Folder, Json
from cmn_studio.cli.output import emit
from cmn_studio.errors import StudioError

_NEEDED = {
    "add": {"--box"},
    "move": {"--box", "--region"},
    "name": {"--region", "--name"},
    "delete": {"--region"},
}


def box(
    action: Annotated[Literal["add", "move", "name", "delete"], Argument(help="What to do.")],
    folder: Folder,
    image: Annotated[str, Option(metavar="NAME", help="An image's file name or relative path.")],
    corners: Annotated[
        tuple[float, float, float, float] | None,
        Option("--box", metavar="X1 Y1 X2 Y2", help="Opposite corners, in the upright image."),
    ] = None,
    region: Annotated[str | None, Option(help="The region to change, such as o3.")] = None,
    name: Annotated[str | None, Option(help="What the box holds, such as dog.")] = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Add, move, name or delete a box in an image."""
    _check(action, {"--box": corners, "--region": region, "--name": name})
    with cmn.Project(folder, device=device) as project:
        if corners and region:
            project.move_box(image, region, corners)
        elif corners:
            region = project.draw_box(image, corners, name)
        elif region and name:
            project.name_box(image, region, name)
        elif region:
            project.delete_box(image, region)
        sample = project.store.sample(image)
        stored = {each.name: each.box for each in project.store.annotations(sample.id).regions}
    place = stored.get(region or "") if action != "delete" else None
    at = f" is at {' '.join(f'{edge:g}' for edge in place)}" if place else " is deleted"
    lines = [f"The box {region} of {sample.name}{at}."]
    lines += ["Boxes are labels: they answer with --facts both or labels, and they train."]
    emit(as_json, {"image": sample.name, "region": region, "box": place}, lines)


def _check(action: str, options: dict[str, object]) -> None:
    given = {option for option, value in options.items() if value}
    if missing := _NEEDED[action] - given:
        raise StudioError(f"box {action} needs {' and '.join(sorted(missing))}")
    if extra := given - _NEEDED[action] - ({"--name"} if action == "add" else set()):
        raise StudioError(f"box {action} takes no {' or '.join(sorted(extra))}")
