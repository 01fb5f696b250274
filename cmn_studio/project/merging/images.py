"""Matches image files with samples: by place, then by content, then by an awaited name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.entries import ImageEntry
from cmn_studio.project.merging.catalogue import Catalogue, Draft
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.naming import listing, name_parts


def merge_images(catalogue: Catalogue, images: Sequence[ImageEntry], tally: Tally) -> None:
    images = _keep_known(catalogue, images, tally)
    images = _relink_missing(catalogue, images, tally)
    images = _link_awaited(catalogue, images, tally)
    _add_new(catalogue, images, tally)


def _keep_known(
    catalogue: Catalogue, images: Sequence[ImageEntry], tally: Tally
) -> list[ImageEntry]:
    by_path = {draft.path: draft for draft in catalogue if draft.path}
    for image in images:
        if draft := by_path.get(image.path):
            if draft.content_hash == image.content_hash:
                tally.skip("images already in the project", draft.name)
            else:
                tally.added["changed images"] += 1
            catalogue.place(draft, image)
    return [image for image in images if image.path not in by_path]


def _relink_missing(
    catalogue: Catalogue, images: Sequence[ImageEntry], tally: Tally
) -> list[ImageEntry]:
    hashes = {image.content_hash for image in images}
    missing: dict[str | None, list[Draft]] = defaultdict(list)
    for draft in catalogue:
        if draft.path and draft.content_hash in hashes and not draft.path.exists():
            missing[draft.content_hash].append(draft)
    # Identical pictures go to their own names first, and only then count as renamed.
    for renamed in (False, True):
        rest = []
        for image in images:
            lost = missing.get(image.content_hash, [])
            if found := next((d for d in lost if renamed or d.file_name == _name(image)), None):
                lost.remove(found)
                catalogue.place(found, image)
                tally.added["relinked images"] += 1
            else:
                rest.append(image)
        images = rest
    return rest


def _link_awaited(
    catalogue: Catalogue, images: Sequence[ImageEntry], tally: Tally
) -> list[ImageEntry]:
    unclaimed: dict[str, dict[ImageEntry, None]] = defaultdict(dict)
    for image in images:
        unclaimed[_name(image)][image] = None
    awaited = [draft for draft in catalogue if not draft.path and draft.file_name in unclaimed]
    for draft in sorted(awaited, key=lambda draft: -draft.name.count("/")):
        namesakes = unclaimed[draft.file_name]
        fitting = [image for image in namesakes if draft.fits(image.path.as_posix())]
        if len({image.content_hash for image in fitting}) > 1:
            raise StudioError(
                f"the project has annotations for {draft.name}, which could be any of "
                f"{listing([str(image.path) for image in fitting])}; import the right one first"
            )
        if fitting:
            del namesakes[fitting[0]]
            catalogue.place(draft, fitting[0])
            tally.added["images"] += 1
    return [image for image in images if image in unclaimed[_name(image)]]


def _add_new(catalogue: Catalogue, images: Sequence[ImageEntry], tally: Tally) -> None:
    # A copy under another name is a sample of its own, since annotations may use that name.
    originals = {(draft.file_name, draft.content_hash): draft for draft in catalogue}
    for image in images:
        key = _name(image), image.content_hash
        if original := originals.get(key):
            tally.skip("copies of images already in the project", str(image.path))
            catalogue.place(original, replace(image, path=original.path or image.path))
        else:
            originals[key] = Draft(image.path.name)
            catalogue.place(originals[key], image)
            tally.added["images"] += 1


def _name(image: ImageEntry) -> str:
    return name_parts(image.path.name)[-1]
