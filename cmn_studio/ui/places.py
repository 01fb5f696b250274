"""Decides which project a path stands for. Touches no database, so it takes no time."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from cmn_studio.errors import StudioError
from cmn_studio.project.layout import DATABASE

APPLICATION = "cmn-studio"
IMAGE_FOLDER_TEMPLATE = "photos"
LOOSE_PHOTOS = "My photos"


@dataclass(frozen=True)
class Destination:
    """A project to open. With ``template`` it is made first; ``images`` are then imported."""

    folder: Path
    template: str | None = None
    images: tuple[Path, ...] = ()

    @property
    def title(self) -> str:
        is_of_folder = self.folder.parent == data_folder() / "folders"
        return self.folder.name.rpartition("-")[0] if is_of_folder else self.folder.name


def data_folder() -> Path:
    return platformdirs.user_data_path(APPLICATION, appauthor=False)


def preferences_file() -> Path:
    return platformdirs.user_config_path(APPLICATION, appauthor=False) / "window.ini"


def is_project(folder: Path) -> bool:
    return os.access(folder / DATABASE, os.F_OK)


def demo() -> Destination:
    return _own(data_folder() / "demo", "demo")


def at_start(last: Path | None) -> Destination:
    return Destination(last) if last and is_project(last) else demo()


def of_path(path: Path) -> Destination:
    """A project, or a folder of images, whose project lives among the user's data instead."""
    folder = path.expanduser().resolve()
    if folder.name == DATABASE:
        folder = folder.parent
    if is_project(folder):
        return Destination(folder)
    if not os.access(folder, os.F_OK):
        raise StudioError(f"{path} does not exist")
    if not folder.is_dir():
        raise StudioError(f"{path} is neither a project nor a folder of images")
    key = hashlib.sha256(os.fsencode(folder)).hexdigest()[:10]
    project = data_folder() / "folders" / f"{folder.name[:40]}-{key}"
    return _own(project, IMAGE_FOLDER_TEMPLATE, (folder,))


def of_drop(paths: Sequence[Path], open_project: Path | None) -> Destination | None:
    """None if the paths belong in the open project. Photos never belong in the demo."""
    if is_project(paths[0]) or paths[0].name == DATABASE:
        return of_path(paths[0])
    from cmn_studio.project.images import IMAGE_SUFFIXES  # Pillow would delay the worker's start.

    folders = [path for path in paths if path.is_dir()]
    has_images = folders or any(path.suffix.lower() in IMAGE_SUFFIXES for path in paths)
    if open_project and not (has_images and open_project == demo().folder):
        return None
    if len(folders) == 1:
        return replace(of_path(folders[0]), images=tuple(paths))
    return _own(data_folder() / LOOSE_PHOTOS, IMAGE_FOLDER_TEMPLATE, tuple(paths))


def _own(folder: Path, template: str, images: tuple[Path, ...] = ()) -> Destination:
    return Destination(folder, None if is_project(folder) else template, images)
