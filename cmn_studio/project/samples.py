"""Reads samples from the database, and finds the one that a user names."""

import difflib
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from cmn_studio.collector import paused_collector
from cmn_studio.errors import StudioError
from cmn_studio.project.naming import Locator, ends_with, listing, name_parts
from cmn_studio.project.records import Input, Sample
from cmn_studio.project.schema import InputRow, SampleRow

_NAMES_TO_COMPARE = 500
_INPUT_COLUMNS = (
    *(InputRow.name, InputRow.relative_path, InputRow.absolute_path, InputRow.content_hash),
    *(InputRow.width, InputRow.height, InputRow.size_is_assumed),
)


def read_samples(connection: Connection, folder: Path, *where: ColumnElement[bool]) -> list[Sample]:
    statement = (
        select(SampleRow.id, SampleRow.name, SampleRow.split, *_INPUT_COLUMNS)
        .join_from(SampleRow, InputRow)
        .where(*where)
        .order_by(SampleRow.name, SampleRow.id, InputRow.id)
    )
    locate, samples = Locator(folder).locate, list[Sample]()
    with paused_collector():
        rows: Any = connection.execute(statement).all()
        for id_, name, split, role, relative, absolute, hash_, width, height, assumed in rows:
            path = absolute and locate(relative, absolute)
            image = Input(role, path, hash_, width and (width, height), bool(assumed))
            earlier = samples.pop().inputs if samples and samples[-1].id == id_ else ()
            samples.append(Sample(id_, name, split, (*earlier, image)))
    return samples


def find_sample(connection: Connection, folder: Path, name: str) -> Sample:
    if exact := read_samples(connection, folder, SampleRow.name == name):
        return exact[0]
    owners = select(InputRow.sample_id).filter_by(file_name=name_parts(name)[-1])
    namesakes = read_samples(connection, folder, SampleRow.id.in_(owners))
    found = [sample for sample in namesakes if _answers_to(sample, name)]
    if len(found) == 1:
        return found[0]
    if found:
        candidates = listing([sample.name for sample in found])
        raise StudioError(f"{len(found)} images are named {name}; choose from {candidates}")
    nearest = [sample.name for sample in namesakes] or _nearest_names(connection, name)
    hint = f"; did you mean {listing(nearest)}?" if nearest else ""
    raise StudioError(f"the project has no image named {name}{hint}")


def _answers_to(sample: Sample, name: str) -> bool:
    paths = [str(each.path) for each in sample.inputs if each.path]
    return any(ends_with(path, name) for path in [sample.name, *paths])


def _nearest_names(connection: Connection, name: str) -> list[str]:
    # Comparing with every name of a large project would take seconds.
    names, column = select(SampleRow.name).limit(_NAMES_TO_COMPARE), SampleRow.name
    before = connection.scalars(names.where(column < name).order_by(column.desc())).all()
    after = connection.scalars(names.where(column > name).order_by(column)).all()
    return difflib.get_close_matches(name, [*before, *after], n=1)
