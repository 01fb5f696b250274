"""The worker's operations for the gallery and the boxes."""

from collections import defaultdict
from typing import Any

from cmn_studio.project.regions import NAME, OBJECT
from cmn_studio.project.store import Store
from cmn_studio.studio.project import Project
from cmn_studio.studio.worker_views import StoredBox


def retrieve(project: Project, query: str, **reasoning: Any) -> None:
    """The reports carry every hit, and to unpickle them all again would stall the window."""
    project.retrieve(query, **reasoning)


def stored_boxes(store: Store, sample_id: int) -> tuple[StoredBox, ...]:
    notes = store.annotations(sample_id)
    words, denied = defaultdict(list), set[object]()
    for label in notes.labels:
        if label.predicate == NAME and label.holds and label.arguments[1:]:
            words[label.arguments[0]].append(str(label.arguments[1]))
        elif label.predicate == OBJECT and not label.holds:
            denied.update(label.arguments)
    return tuple(
        StoredBox(r.name, r.box, tuple(words[r.name]), r.detected, r.name in denied)
        for r in notes.regions
        if not r.detected or r.name in denied or words[r.name]
    )
