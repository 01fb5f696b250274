"""Reads a table with a row for each sample of several images, and a column for each input."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash
from cmn_studio.progress import track
from cmn_studio.project.formats import question_table, table_rows
from cmn_studio.project.formats.entries import Contents, Part, SampleEntry
from cmn_studio.project.formats.question_table import question_of, split_of
from cmn_studio.project.formats.table_rows import Row
from cmn_studio.project.images import split_suffix
from cmn_studio.project.naming import name_parts

_QUESTION = ("text", "query", "answer", "split")
_TITLES = {
    "name": ("sample", "samplename", "name"),
    **{role: question_table.TITLES[role] for role in _QUESTION},
}
_OF_TRIPLES = {"relation": ("relation", "predicate")}
_MOST_IN_A_NAME = 4


def read(path: Path, first: Sequence[Row]) -> Contents | None:
    """``first`` has the table's opening rows. The header is the one above the first images."""
    start = next((number for number, row in enumerate(first) if _images_in(row)), 0)
    if not start or table_rows.columns_of(header := first[start - 1], _OF_TRIPLES):
        return None
    columns = table_rows.columns_of(header, _TITLES)
    found = {at: row.cells[at] for row in reversed(first[start:]) for at in _images_in(row)}
    found = {at: cell for at, cell in found.items() if at not in columns.values()}
    # A table of questions may give its one image twice: as a name, and as a path.
    shown = ({name_parts(row.cell(at))[-1] for at in found} for row in first[start:])
    is_repeated = table_rows.columns_of(header, {"image": question_table.TITLES["image"]})
    if len(found) < 2 or (is_repeated and all(len(names) == 1 for names in shown)):
        return None
    return _Table(path, header, columns).read()


def _images_in(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if split_suffix(cell)[1]]


class _Table:
    def __init__(self, path: Path, header: Row, columns: Mapping[str, int]) -> None:
        self._path, self._header, self._columns = path, header, columns
        self._rows = table_rows.rows_under(path, header)
        pictured = {at for row in self._rows for at in _images_in(row)} - set(columns.values())
        self._inputs = {header.cell(at): at for at in sorted(pictured)}
        if "" in self._inputs or len(self._inputs) < len(pictured):
            raise table_rows.fault(path, header, "each column of images needs a title of its own")
        self._samples: dict[str, SampleEntry] = {}
        self._folder = cache(lambda name: (path.parent / name).resolve())

    def read(self) -> Contents:
        questions = []
        used = [*self._columns.values(), *self._inputs.values()]
        skipped = table_rows.unused_columns(self._header, {str(at): at for at in used})
        for row in track(self._rows, f"Reading {self._path.name}"):
            table_rows.check_width(self._path, row, len(self._header.cells))
            cells = {role: row.cell(self._columns.get(role)) for role in _QUESTION}
            try:
                name = self._add(row, cells["split"])
                if cells["text"] or cells["query"]:
                    questions.append(question_of(name, **cells))
                elif cells["answer"]:
                    skipped.append(("answers with no query", f"{self._path.name}:{row.line}"))
            except StudioError as error:
                raise table_rows.fault(self._path, row, str(error)) from None
        samples = list(self._samples.values())
        return Contents(
            self._path, questions=questions, skipped=skipped, format="CSV samples", samples=samples
        )

    def _add(self, row: Row, split: str) -> str:
        given = ((name, row.cell(at)) for name, at in self._inputs.items())
        parts = [Part(name, image, self._file(image)) for name, image in given if image]
        if len(parts) < 2:
            raise StudioError("each row of this table needs at least two images")
        name = row.cell(self._columns.get("name")) or _name_of(parts)
        sample = self._samples.setdefault(name, SampleEntry(name, split_of(split), parts))
        if sample.parts != parts:
            raise StudioError(f"an earlier row gives the sample {name} other images")
        if split and sample.split != split_of(split):
            raise StudioError(f"an earlier row gives the sample {name} another split")
        return name

    def _file(self, image: str) -> Path | None:
        folder, slash, name = image.replace("\\", "/").rpartition("/")
        try:
            return path if (path := self._folder(folder + slash) / name).is_file() else None
        except (OSError, ValueError):
            raise StudioError(f"{image!r} cannot be the path of an image") from None


def _name_of(parts: Sequence[Part]) -> str:
    stems = ["/".join(name_parts(split_suffix(part.image)[0])) for part in parts]
    if len(stems) <= _MOST_IN_A_NAME:
        return "+".join(stems)
    return f"{stems[0]}+{content_hash('+'.join(stems).encode())[:12]}"
