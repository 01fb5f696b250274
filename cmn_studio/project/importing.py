"""Imports files and folders of any known kind as one command."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

from cmn_studio.collector import paused_collector
from cmn_studio.errors import StudioError
from cmn_studio.files import reporting
from cmn_studio.plugin import DigitTask, Split
from cmn_studio.progress import Progress, checkpoint, report, track
from cmn_studio.project import layout
from cmn_studio.project.extraction import Extraction
from cmn_studio.project.formats import folders
from cmn_studio.project.formats.entries import Contents, ImageEntry
from cmn_studio.project.formats.readers import KNOWN_KINDS, Readers
from cmn_studio.project.formats.video import FRAMES_PER_SECOND, check_rate
from cmn_studio.project.formats.yolo import CLASS_LIST
from cmn_studio.project.images import IMAGE_SUFFIXES, examine
from cmn_studio.project.merging.knowledge import merge_knowledge
from cmn_studio.project.merging.merge import merge
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.naming import listing
from cmn_studio.project.records import FoundImages, ImportReport
from cmn_studio.project.schema import QuestionRow
from cmn_studio.project.store import Store

_FIRST_IMAGES = 200


def import_paths(
    store: Store,
    paths: Iterable[Path | str],
    split: Split | None = None,
    *,
    classes: bool | None = None,
    fps: float = FRAMES_PER_SECOND,
    task: DigitTask | None = None,
) -> ImportReport:
    """Import everything or, after a ``StudioError``, nothing.

    ``split`` goes to each sample that the files mention, unless the user gave it one before.
    ``classes`` says whether an image's folder names its class; with None the layout decides.
    ``fps`` is how many frames to take from each second of a video.
    ``task`` makes samples of several images from the digits of idx files.
    Before any file is read, one progress report has ``FoundImages`` as its detail, so that the
    first images can be shown from disk while the rest are checked.
    """
    if split not in (None, *get_args(Split)):
        raise StudioError(f"a split is one of {', '.join(get_args(Split))}, not {split!r}")
    check_rate(fps)
    named, tally = dict.fromkeys(_existing(Path(path)) for path in paths), Tally()
    pictures, others = _find(named, tally)
    with Extraction(store.folder) as extraction:
        # Reading comes before the command, which keeps other writers waiting.
        files = _read_files(Readers(extraction, fps, task, split), others, named, tally)
        extracted = [image for file in files for image in file.images]
        images = _read_images([*pictures, *_beside(files, pictures, tally)], tally)
        files += folders.read([image.path for image in images], files, named, classes)
        title = f"Import {listing([path.name for path in named], limit=2)}"
        with store.change(title) as change, paused_collector():
            for file in files:
                tally.count(file)
            if any(file.knowledge is not None for file in files):
                merge_knowledge(change, store.knowledge(), files, named, tally)
            stand_ins = merge(change, [*images, *extracted], files, split, tally)
            extraction.keep([*extracted, *stand_ins])
            checkpoint()
    return tally.report()


def import_entries(
    store: Store,
    title: str,
    images: Sequence[ImageEntry],
    files: Sequence[Contents],
    split: Split | None,
    outdated: Collection[int],
) -> None:
    """For samples that a program has made. The ``outdated`` questions are deleted."""
    with store.change(title) as change, paused_collector():
        change.delete(QuestionRow, outdated)
        merge(change, images, files, split, Tally())


def _find(named: Iterable[Path], tally: Tally) -> tuple[list[Path], list[Path]]:
    """The images and the other files."""
    found = dict.fromkeys(file for path in named for file in _files(path, tally))
    if pictures := [path for path in found if _is_image(path)]:
        first = FoundImages(tuple(pictures[:_FIRST_IMAGES]), len(pictures))
        report(Progress("Reading images", 0, len(pictures), first))
    return pictures, [path for path in found if not _is_image(path)]


def _beside(files: Sequence[Contents], pictures: Sequence[Path], tally: Tally) -> list[Path]:
    """Images that readers found next to their annotations, and that the user did not name."""
    annotations = [file for file in files if not file.images]
    found = [scene.file for file in annotations for scene in file.scenes]
    found += [part.file for file in annotations for each in file.samples for part in each.parts]
    known = set(pictures)
    paths = [path for path in dict.fromkeys(found) if path and path not in known]
    for path in paths:
        tally.note("images found beside their annotations", path.name)
    return paths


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
    for parent, subfolders, names in os.walk(path, onerror=flag, followlinks=True):
        checkpoint()
        if (folder := Path(parent).resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(folder)
        own = layout.OWN_PARTS if layout.DATABASE in names else ()
        subfolders[:] = _visible(subfolders, own)
        if not subfolders and not names and folder == path:
            tally.skip("empty folders", str(path))
        yield from (folder / name for name in _visible(names, own))


def _visible(names: Iterable[str], project_parts: Collection[str]) -> list[str]:
    return sorted(name for name in names if name[0] != "." and name not in project_parts)


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _read_files(
    readers: Readers, paths: Sequence[Path], named: Collection[Path], tally: Tally
) -> list[Contents]:
    files = []
    for path in track(paths, "Reading files"):
        # A pipe or a device would never end.
        if path.is_file() and (contents := readers.read(path, named=path in named)):
            files.append(contents)
        elif path in named:
            raise StudioError(f"cannot import {path}: the known kinds are {KNOWN_KINDS}")
        else:
            tally.skip("files of no known kind", path.name)
    if files and all(file.format == CLASS_LIST for file in files):
        tally.skip("class lists without label files; import their folder", files[0].source.name)
    return files


def _read_images(paths: Sequence[Path], tally: Tally) -> list[ImageEntry]:
    images = []
    tally.read["images"] += len(paths)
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
