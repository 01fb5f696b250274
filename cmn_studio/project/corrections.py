"""The commands that add and delete corrections, with the labels that those bring."""

import json
from collections.abc import Collection, Sequence

from sqlalchemy import select

from cmn_studio.errors import StudioError
from cmn_studio.project.annotations import AnnotationWriter, atom_of, read_labels
from cmn_studio.project.history import Change
from cmn_studio.project.records import Label, Region
from cmn_studio.project.regions import keep_regions
from cmn_studio.project.schema import LabelRow, QuestionRow, SampleRow
from cmn_studio.project.store import Store


def add_correction(
    store: Store,
    sample_id: int,
    query: str,
    answer: str,
    *,
    regions: Sequence[Region] = (),
    label: Label | None = None,
    replaces: Sequence[Label] = (),
) -> int:
    """Store the right answer to a query, even if it repeats an earlier one, and return its id.

    Those ``regions`` whose names are new are stored, so that the names keep their meaning.
    ``label`` takes the place of ``replaces`` and of any label about the same fact.
    """
    with store.change(f"Correct {query}") as change:
        if not change.connection.scalar(select(SampleRow.id).filter_by(id=sample_id)):
            raise StudioError("the corrected image is no longer in the project")
        keep_regions(change, sample_id, regions)
        added = [label] if label else []
        replaced = _remove_labels(change, sample_id, [*replaces, *added])
        _add_new_labels(change, sample_id, added)
        row = {
            "sample_id": sample_id,
            "text": "",
            "query": query,
            "answer": answer,
            "is_correction": True,
            "added_labels": _encode(added),
            "replaced_labels": _encode(replaced),
        }
        return change.insert(QuestionRow, [row])[0]


def delete_correction(store: Store, question_id: int) -> None:
    """Delete a correction and the label that it added, and bring back those that it replaced."""
    with store.change("Delete a correction") as change:
        wanted = select(QuestionRow).filter_by(id=question_id, is_correction=True)
        if not (row := change.connection.execute(wanted).first()):
            raise StudioError(f"the project has no correction number {question_id}")
        change.delete(QuestionRow, [question_id])
        added, replaced = _decode(row.added_labels), _decode(row.replaced_labels)
        if not _hand_on(change, row.sample_id, question_id, added, replaced):
            _remove_labels(change, row.sample_id, added)
            _add_new_labels(change, row.sample_id, replaced)


def _hand_on(
    change: Change, sample_id: int, question_id: int, added: list[Label], replaced: list[Label]
) -> bool:
    """If a later correction replaced ``added``, let it stand, as replacing ``replaced`` instead."""
    later = (
        select(QuestionRow.id, QuestionRow.replaced_labels)
        .filter_by(sample_id=sample_id, is_correction=True)
        .where(QuestionRow.id > question_id)
        .order_by(QuestionRow.id)
    )
    for heir_id, encoded in change.connection.execute(later).all():
        theirs = _decode(encoded)
        if (others := [label for label in theirs if label not in added]) != theirs:
            change.update(QuestionRow, {heir_id: {"replaced_labels": _encode(others + replaced)}})
            return True
    return False


def _add_new_labels(change: Change, sample_id: int, labels: Collection[Label]) -> None:
    stored = set(map(atom_of, read_labels(change.connection, sample_id).values()))
    new = {atom_of(label): label for label in labels if atom_of(label) not in stored}
    writer = AnnotationWriter(change)
    writer.add_labels(sample_id, new.values())
    writer.flush()


def _remove_labels(change: Change, sample_id: int, labels: Collection[Label]) -> list[Label]:
    """Remove and return the stored labels that are about the same facts as ``labels``."""
    atoms = set(map(atom_of, labels))
    stored = read_labels(change.connection, sample_id)
    removed = {id_: label for id_, label in stored.items() if atom_of(label) in atoms}
    change.delete(LabelRow, removed)
    return list(removed.values())


def _encode(labels: Sequence[Label]) -> str:
    return json.dumps([(label.predicate, label.arguments, label.holds) for label in labels])


def _decode(encoded: str | None) -> list[Label]:
    return [Label(name, tuple(args), holds) for name, args, holds in json.loads(encoded or "[]")]
