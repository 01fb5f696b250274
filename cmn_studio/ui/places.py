"""Decides which project a path stands for. Touches no database, so it takes no time."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from cmn_studio.errors import StudioError
from cmn_studio.project.layout import DATABASE

APPLICATION = "cmn-studio"
IMAGE_FOLDER_TEMPLATE = "clevr"


@dataclass(frozen=True)
class Destination:
    """A project to open. With ``template`` it is made first; ``images`` are then imported."""

    folder: Path
    template: str | None = None
    images: Path | None = None

    @property
    def title(self) -> str:
        return (self.images or self.folder).name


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
    return _own(project, IMAGE_FOLDER_TEMPLATE, folder)


def _own(folder: Path, template: str, images: Path | None = None) -> Destination:
    return Destination(folder, None if is_project(folder) else template, images)
