"""Imports files and folders of any known kind as one command."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from cmn_studio.errors import StudioError
from cmn_studio.files import reporting
from cmn_studio.plugin import Split
from cmn_studio.progress import Progress, checkpoint, report, track
from cmn_studio.project import layout
from cmn_studio.project.formats.entries import Contents, ImageEntry
from cmn_studio.project.formats.readers import KNOWN_KINDS, read_file
from cmn_studio.project.images import IMAGE_SUFFIXES, examine
from cmn_studio.project.merging.knowledge import merge_knowledge
from cmn_studio.project.merging.merge import merge
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.naming import listing
from cmn_studio.project.records import FoundImages, ImportReport
from cmn_studio.project.store import Store

_FIRST_IMAGES = 200


def import_paths(
    store: Store, paths: Iterable[Path | str], split: Split | None = None
) -> ImportReport:
    """Import everything or, after a ``StudioError``, nothing.

    ``split`` goes to each sample that the files mention, unless the user gave it one before.
    Before any file is read, one progress report has ``FoundImages`` as its detail, so that the
    first images can be shown from disk while the rest are checked.
    """
    if split not in (None, *get_args(Split)):
        raise StudioError(f"a split is one of {', '.join(get_args(Split))}, not {split!r}")
    named, tally = dict.fromkeys(_existing(Path(path)) for path in paths), Tally()
    found = list(dict.fromkeys(file for path in named for file in _files(path, tally)))
    if pictures := [path for path in found if _is_image(path)]:
        first = FoundImages(tuple(pictures[:_FIRST_IMAGES]), len(pictures))
        report(Progress("Reading images", 0, len(pictures), first))
    # Reading comes before the command, which keeps other writers waiting.
    files = _read_files([path for path in found if not _is_image(path)], named, tally)
    images = _read_images(pictures, tally)
    with store.change(f"Import {listing([path.name for path in named], limit=2)}") as change:
        if any(file.knowledge is not None for file in files):
            merge_knowledge(change, store.knowledge(), files, named, tally)
        merge(change, images, files, split, tally)
        checkpoint()
    return tally.report()


def _existing(path: Path) -> Path:
    with reporting("import", path):
        path.stat()
        # A link to a file keeps its own name, which is the one that annotations use.
        return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _files(path: Path, tally: Tally) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return

    def flag(error: OSError) -> None:
        tally.flag(f"cannot read {error.filename}: {error.strerror}")

    visited = set()
    for parent, folders, names in os.walk(path, onerror=flag, followlinks=True):
        checkpoint()
        if (folder := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(folder)
        own = (*layout.SUBFOLDERS, layout.DATABASE) if layout.DATABASE in names else ()
        folders[:] = _visible(folders, own)
        if not folders and not names and folder == path:
            tally.skip("empty folders", str(path))
        yield from (folder / name for name in _visible(names, own))


def _visible(names: Iterable[str], project_parts: Collection[str]) -> list[str]:
    # SQLite keeps its journal beside the database, under the same name with "-wal" or "-shm".
    return sorted(
        name for name in names if name[0] != "." and name.split("-")[0] not in project_parts
    )


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _read_files(paths: Sequence[Path], named: Collection[Path], tally: Tally) -> list[Contents]:
    files = []
    for path in paths:
        if contents := read_file(path):
            files.append(contents)
            tally.count(contents)
        elif path in named:
            raise StudioError(f"cannot import {path}: the known kinds are {KNOWN_KINDS}")
        else:
            tally.skip("files of no known kind", path.name)
    return files


def _read_images(paths: Sequence[Path], tally: Tally) -> list[ImageEntry]:
    images = []
    # Hashing and decoding release the interpreter's lock.
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        jobs = [(path, pool.submit(examine, path)) for path in paths]
        for path, job in track(jobs, "Reading images"):
            try:
                str(path).encode()
                images.append(ImageEntry(path, *job.result()))
            except UnicodeEncodeError:
                tally.flag(f"the name of the image {str(path)!a} is not UTF-8; rename it")
            except StudioError as error:
                tally.flag(str(error))
    finally:
        pool.shutdown(cancel_futures=True)
    return images
