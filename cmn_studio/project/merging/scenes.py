"""Adds regions and labels to samples. What a sample already has always stands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from sqlalchemy import select, union

from cmn_studio.progress import track
from cmn_studio.project import annotations
from cmn_studio.project.annotations import AnnotationWriter, Predicate, atom_of, predicate_of
from cmn_studio.project.boxes import match_boxes
from cmn_studio.project.formats.entries import SceneEntry
from cmn_studio.project.history import Change
from cmn_studio.project.merging.drafts import Draft
from cmn_studio.project.merging.tally import Tally
from cmn_studio.project.records import Label, Region, Value
from cmn_studio.project.schema import CompleteRow, LabelRow, RegionRow

_ROWS_TO_HOLD = 100_000
_SAME_BOX = 0.8


def merge_scenes(change: Change, scenes: Sequence[tuple[Draft, SceneEntry]], tally: Tally) -> None:
    if not scenes:
        return
    owners = union(*(select(model.sample_id) for model in (RegionRow, LabelRow, CompleteRow)))
    annotated = set(change.connection.scalars(owners))
    writer, unwritten = AnnotationWriter(change), set[int]()
    for draft, scene in track(scenes, "Adding annotations"):
        if not (scene.regions or scene.labels or scene.complete):
            continue
        sample_id = draft.sample_id
        if sample_id in unwritten or len(writer) > _ROWS_TO_HOLD:
            writer.flush()
            unwritten.clear()
        if sample_id in annotated:
            scene = _news(change, draft, scene, tally)
        labels = dict.fromkeys(scene.labels)
        writer.add_regions(sample_id, scene.regions)
        writer.add_labels(sample_id, labels)
        writer.add_complete(sample_id, scene.complete)
        tally.added.update(regions=len(scene.regions), labels=len(labels))
        annotated.add(sample_id)
        unwritten.add(sample_id)
    writer.flush()


def _news(change: Change, draft: Draft, scene: SceneEntry, tally: Tally) -> SceneEntry:
    """The part of a scene that its sample lacks, in the names of the sample's regions."""
    complete = annotations.read_complete(change.connection, draft.sample_id)
    # Otherwise importing a file again would bring back the labels that were corrected since.
    if scene.complete and scene.complete <= complete:
        labels = _further_labels(change, draft, scene, complete, tally)
        return replace(scene, regions=(), labels=labels, complete=frozenset())
    names, regions = _adopt_regions(change, draft.sample_id, scene.regions)
    labels = [
        _renamed(label, names) for label in scene.labels if predicate_of(label) not in complete
    ]
    stored = set(annotations.read_labels(change.connection, draft.sample_id).values())
    labels = [label for label in labels if label not in stored]
    contradicted = _contradicted(labels, stored, scene.exclusive)
    for label in contradicted:
        fact = f"{label.predicate}({', '.join(map(str, label.arguments))})"
        tally.skip("labels that contradict the project's own", f"{fact} in {draft.name}")
    labels = [label for label in labels if label not in contradicted]
    return replace(scene, regions=regions, labels=labels, complete=scene.complete - complete)


def _further_labels(
    change: Change, draft: Draft, scene: SceneEntry, complete: set[Predicate], tally: Tally
) -> list[Label]:
    """Of a second set of boxes, only the kinds of label that the first set did not have."""
    stored = list(annotations.read_regions(change.connection, draft.sample_id).values())
    matches = match_boxes([r.box for r in scene.regions], [r.box for r in stored], _SAME_BOX)
    names: dict[Value, str] = {scene.regions[i].name: stored[j].name for i, j in matches.items()}
    unmatched = {region.name for region in scene.regions} - names.keys()
    labels = [
        _renamed(each, names) for each in scene.labels if unmatched.isdisjoint(each.arguments)
    ]
    known = set(annotations.read_labels(change.connection, draft.sample_id).values())
    kinds = complete | set(map(predicate_of, known))
    further = [label for label in labels if predicate_of(label) not in kinds]
    if unmatched or not known.union(further).issuperset(labels):
        tally.skip("annotations that differ from those that their image already has", draft.name)
    elif not further:
        tally.skip("annotations already in the project", draft.name)
    return further


def _renamed(label: Label, names: Mapping[Value, str]) -> Label:
    return replace(label, arguments=tuple(names.get(value, value) for value in label.arguments))


def _adopt_regions(
    change: Change, sample_id: int, regions: Sequence[Region]
) -> tuple[dict[Value, str], list[Region]]:
    """Return each region's name in the project, and those regions that are new to it."""
    stored = list(annotations.read_regions(change.connection, sample_id).items())
    matches = match_boxes([region.box for region in regions], [each.box for _, each in stored])
    taken = {region.name for _, region in stored}
    reserved = taken | {region.name for region in regions}
    free_names = (name for number in count() if (name := f"o{number}") not in reserved)
    names: dict[Value, str] = {}
    new, confirmed = [], {}
    for index, region in enumerate(regions):
        if index in matches:
            row_id, match = stored[matches[index]]
            names[region.name] = match.name
            if match.detected:
                confirmed[row_id] = annotations.region_fields(replace(region, name=match.name))
        else:
            names[region.name] = next(free_names) if region.name in taken else region.name
            new.append(replace(region, name=names[region.name]))
    change.update(RegionRow, confirmed)
    return names, new


def _contradicted(
    labels: list[Label], stored: set[Label], exclusive: frozenset[str]
) -> list[Label]:
    atoms = set(map(atom_of, stored))
    decided = {
        (label.predicate, label.arguments[:-1])
        for label in stored
        if label.holds and label.predicate in exclusive
    }
    return [
        label
        for label in labels
        if atom_of(label) in atoms
        or (label.holds and (label.predicate, label.arguments[:-1]) in decided)
    ]
