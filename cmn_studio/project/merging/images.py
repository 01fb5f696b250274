"""Matches image files with samples: by place, then by content, then by an awaited name."""

from collections import defaultdict
from collections.abc import Sequence

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.entries import ImageEntry
from cmn_studio.project.layout import EXTRACTED, STAND_IN
from cmn_studio.project.merging.catalogue import Catalogue
from cmn_studio.project.merging.drafts import Draft
from cmn_studio.project.merging.namesakes import Namesakes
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
    awaited = [draft for draft in catalogue if not draft.path or _has_stand_in(draft)]
    namesakes = Namesakes((image, image.path.as_posix()) for image in images if awaited)
    claimed = set()
    for draft in sorted(awaited if images else (), key=lambda draft: -draft.name.count("/")):
        found = namesakes.fitting(draft.file_name if draft.path else draft.name)
        fitting = [each for each, _ in found if each not in claimed]
        if draft.path:
            fitting = [image for image in fitting if image.size == draft.size]
        if len({image.content_hash for image in fitting}) > 1:
            raise StudioError(
                f"the project has annotations for {draft.name}, which could be any of "
                f"{listing([str(image.path) for image in fitting])}; import the right one first"
            )
        if fitting:
            claimed.add(fitting[0])
            tally.added["relinked images" if draft.path else "images"] += 1
            catalogue.place(draft, fitting[0])
    return [image for image in images if image not in claimed] if claimed else list(images)


def _has_stand_in(draft: Draft) -> bool:
    return f"/{EXTRACTED}/{STAND_IN}" in draft.location


def _add_new(catalogue: Catalogue, images: Sequence[ImageEntry], tally: Tally) -> None:
    # A copy under another name is a sample of its own, since annotations may use that name.
    originals = {(draft.file_name, draft.content_hash): draft for draft in catalogue}
    for image in images:
        key = _name(image), image.content_hash
        if original := originals.get(key):
            tally.skip("copies of images already in the project", str(image.path))
            catalogue.place_copy(original, image.path)
        else:
            originals[key] = Draft(image.path.name)
            catalogue.place(originals[key], image)
            tally.added["images"] += 1


def _name(image: ImageEntry) -> str:
    return name_parts(image.path.name)[-1]
