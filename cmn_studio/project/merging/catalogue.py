"""Decides which sample each image and annotation belongs to, and saves the outcome."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split
from cmn_studio.project import naming
from cmn_studio.project.formats.entries import ImageEntry, SampleEntry
from cmn_studio.project.history import Change, Fields
from cmn_studio.project.images import split_suffix
from cmn_studio.project.merging.drafts import Draft, Parts, stored_drafts, whole_size
from cmn_studio.project.merging.namesakes import Namesakes, Nearest
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.schema import InputRow, SampleRow

_INPUT_NAME = "image"


class Catalogue:
    """The project's samples, indexed by file name, with the changes that an import makes."""

    def __init__(self, change: Change, user_split: Split | None, tally: Tally) -> None:
        self._change = change
        self._locator = naming.Locator(change.folder)
        self._user_split = user_split
        self._tally = tally
        self._by_file_name: dict[str, dict[Draft, None]] = defaultdict(dict)
        self._touched: dict[Draft, None] = {}
        self._with_new_image: set[Draft] = set()
        self._by_path: dict[Path, Draft] = {}
        self._copies: list[tuple[Draft, str]] = []
        self._resolved: dict[tuple[str, Path], Draft] = {}
        self._unsaved_parts: list[Draft] = []
        self._nearest: dict[str, Nearest[Draft]] = {}
        images, wholes = stored_drafts(change, self._locator)
        for draft in images:
            self._by_file_name[draft.file_name][draft] = None
        self._by_parts = {whole.parts: whole for whole in wholes}
        self._wholes = {whole.name: whole for whole in wholes}

    def __iter__(self) -> Iterator[Draft]:
        return (draft for group in self._by_file_name.values() for draft in group)

    @property
    def touched(self) -> list[Draft]:
        return list(self._touched)

    def place(self, draft: Draft, image: ImageEntry) -> None:
        """Give a new or stored sample its image file."""
        draft.path, draft.content_hash = image.path, image.content_hash
        draft.size, draft.size_is_assumed = image.size, False
        self._relocate(draft)
        self._by_path[image.path] = draft
        self._with_new_image.add(draft)
        self._touch(draft)

    def place_copy(self, draft: Draft, path: Path) -> None:
        """Let annotations of the file at ``path`` go to the sample of its original."""
        self._by_path[path] = draft
        self._copies.append((draft, path.as_posix()))
        self._with_new_image.add(draft)
        self._touch(draft)

    def resolve(
        self, reference: str, split: Split | None, source: Path, file: Path | None = None
    ) -> Draft:
        """The sample that an annotation in ``source`` is about, which is made if need be.

        Place the imported images first.
        """
        if not file and (reference, source) not in self._resolved and reference in self._wholes:
            self._touch(draft := self._wholes[reference])
        else:
            draft = self._image(reference, source, file)
        draft.split, draft.is_described = draft.split or split, True
        return draft

    def assemble(self, entry: SampleEntry, source: Path) -> None:
        """Find or make the sample of these images, which ``resolve`` then knows by its name."""
        parts = tuple((name, self._image(image, source, file)) for name, image, file in entry.parts)
        whole = self._by_parts.get(parts) or self._new_whole(entry.name, parts)
        self._touch(whole)
        whole.split, whole.size = whole.split or entry.split, whole_size(parts)
        self._resolved[entry.name, source] = whole

    def _new_whole(self, wanted: str, parts: Parts) -> Draft:
        """It takes the place of a sample that questions have named, and that has no image."""
        for name in chain([wanted], (f"{wanted}-{number}" for number in count(2))):
            alike = self._by_file_name.get(naming.name_parts(name)[-1], {})
            holder = next((draft for draft in alike if draft.name == name), None)
            if name not in self._wholes and not (holder and (holder.path or holder.is_part)):
                break
        if holder:
            del alike[holder]
            self._change.delete(InputRow, [holder.input_id])
        whole = self._wholes[name] = self._by_parts[parts] = holder or Draft(name)
        whole.parts = parts
        self._unsaved_parts.append(whole)
        for _, part in parts:
            part.is_part = True
        return whole

    def _image(self, reference: str, source: Path, file: Path | None) -> Draft:
        draft = self._by_path.get(file) if file else self._resolved.get((reference, source))
        if draft is None:
            name = file.as_posix() if file else reference
            draft = self._find(name, source) or self._await(reference)
            self._resolved[reference, source] = draft
            self._touch(draft)
        return draft

    def save(self) -> None:
        """Write the samples, after which each draft that is one has its id."""
        renamed = self._rename()
        stored = [draft for draft in self._touched | renamed if draft.sample_id]
        new = [draft for draft in self._touched if not draft.sample_id and draft.is_sample]
        self._change.update(SampleRow, {each.sample_id: _sample_fields(each) for each in stored})
        sample_ids = self._change.insert(SampleRow, [_sample_fields(draft) for draft in new])
        for draft, sample_id in zip(new, sample_ids, strict=True):
            draft.sample_id = sample_id
        self._save_inputs([draft for draft in new if not draft.parts])
        self._tally.added["samples"] += len(new)

    def _save_inputs(self, alone: list[Draft]) -> None:
        changes = {
            input_id: self._file_fields(draft, is_part=input_id != draft.input_id)
            for draft in self._touched
            for input_id in (draft.input_id, *draft.part_ids)
            if input_id and not draft.parts
        }
        self._change.update(InputRow, changes)
        inputs = [(draft, _INPUT_NAME, draft) for draft in alone]
        inputs += [(whole, *part) for whole in self._unsaved_parts for part in whole.parts]
        rows = [
            {"sample_id": of.sample_id, "name": name, **self._file_fields(image, of is not image)}
            for of, name, image in inputs
        ]
        self._change.insert(InputRow, rows)

    @cached_property
    def _namesakes(self) -> Namesakes[Draft]:
        return Namesakes([*((draft, draft.location) for draft in self), *self._copies])

    def _find(self, reference: str, source: Path) -> Draft | None:
        """Among namesakes: one imported in the same call, then the one nearest to ``source``."""
        if reference not in self._nearest:
            if not (fitting := self._namesakes.fitting(reference)):
                return None
            imported = [each for each in fitting if each.item in self._with_new_image]
            if len(fitting) == 1:
                return self._completed(fitting[0].item, reference)
            self._nearest[reference] = Nearest(imported or fitting)
        nearest = self._nearest[reference].to(source.as_posix())
        spelt_alike = [each for each in nearest if f"/{each.location}".endswith(f"/{reference}")]
        first, *others = dict.fromkeys(each.item for each in spelt_alike or nearest)
        if others:
            candidates = naming.listing([draft.location for draft in (first, *others)])
            raise StudioError(
                f"{source}: the image {reference} could be any of {candidates}; "
                "import this file together with just the images that it describes"
            )
        return first

    def _completed(self, draft: Draft, reference: str) -> Draft:
        """An image that is awaited without its suffix takes the one in ``reference``."""
        if not draft.path and not split_suffix(draft.name)[1]:
            draft.name += reference.removeprefix(split_suffix(reference)[0])
            self._relocate(draft)
        return draft

    def _await(self, reference: str) -> Draft:
        draft = Draft("/".join(naming.name_parts(reference)))
        self._by_file_name[draft.file_name][draft] = None
        self._namesakes.add(draft, draft.location)
        return draft

    def _relocate(self, draft: Draft) -> None:
        self._by_file_name[draft.file_name].pop(draft, None)
        draft.locate()
        self._by_file_name[draft.file_name][draft] = None

    def _touch(self, draft: Draft) -> None:
        if draft in self._touched:
            return
        self._touched[draft] = None
        if self._user_split and not draft.split_by_user:
            draft.split, draft.split_by_user = self._user_split, True
            self._tally.added["splits"] += bool(draft.sample_id)
        elif self._user_split and draft.split != self._user_split:
            reason = (
                f"not moved to {self._user_split}, since a sample keeps its split, {draft.split}"
            )
            self._tally.skip(reason, draft.name)

    def _rename(self) -> dict[Draft, None]:
        """Lengthen or shorten the names that share a file name with a touched sample."""
        renamed: dict[Draft, None] = {}
        samples = (draft for draft in self._touched if draft.is_sample and not draft.parts)
        for file_name in dict.fromkeys(draft.file_name for draft in samples):
            group = [draft for draft in self._by_file_name[file_name] if draft.is_sample]
            names = naming.shortest_names([draft.location for draft in group])
            for draft, name in zip(group, names, strict=True):
                # An awaited image keeps its folders, which will tell it from its namesakes.
                if draft.path and draft.name != name:
                    draft.name, renamed[draft] = name, None
        return renamed

    def _file_fields(self, draft: Draft, is_part: bool) -> Fields:
        path, awaited = draft.path, draft.name if is_part else None
        return {
            "file_name": draft.file_name,
            "relative_path": self._locator.relative(path) if path else awaited,
            "absolute_path": str(path) if path else None,
            "content_hash": draft.content_hash,
            "width": draft.size and draft.size[0],
            "height": draft.size and draft.size[1],
            "size_is_assumed": draft.size_is_assumed,
        }


def _sample_fields(draft: Draft) -> Fields:
    return {"name": draft.name, "split": draft.split, "split_by_user": draft.split_by_user}
