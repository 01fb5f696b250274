"""Reads a table of facts, such as "dog, is a, animal, 0.9", as Prolog."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cmn_studio.progress import track
from cmn_studio.project.formats import triple_layout
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.fact_text import RESERVED_NOTE, fact, is_reserved, table_name
from cmn_studio.project.formats.table_rows import Row, check_width, fault, rows_from, rows_under
from cmn_studio.project.formats.triple_layout import Layout

_Remarks = list[tuple[str, str]]
_Facts = list[tuple[str, float]]


def read(path: Path, first: Sequence[Row]) -> Contents | None:
    """``first`` has the table's opening rows."""
    if not first or triple_layout.is_about_images(first[-1]):
        return None
    if header := triple_layout.header_of(first):
        return _contents(path, rows_under(path, header), triple_layout.from_header(header))
    if shape := triple_layout.shape_of(first):
        rows = rows_from(path, shape[0])
        return _contents(path, rows, triple_layout.from_content(path, rows, shape[1]))
    return None


def _contents(path: Path, rows: Sequence[Row], layout: Layout) -> Contents:
    skipped, notes = list(layout.unused), [(layout.reading(path), path.name)]
    facts = list(_facts(path, rows, layout, skipped, notes))
    if layout.weight is not None:
        facts = _strongest(facts, skipped)
    if not facts:
        skipped.append(("tables with no facts", path.name))
    text = "".join(f"{fact}.\n" if p == 1 else f"{p!r}::{fact}.\n" for fact, p in facts)
    return Contents(path, knowledge=text or None, skipped=skipped, notes=notes, format="triples")


def _facts(
    path: Path, rows: Sequence[Row], layout: Layout, skipped: _Remarks, notes: _Remarks
) -> Iterator[tuple[str, float]]:
    own_name = table_name(path)
    for row in track(rows, f"Reading {path.name}"):
        check_width(path, row, layout.width)
        relation = own_name if layout.relation is None else row.cell(layout.relation)
        names = [row.cell(column) for column in layout.arguments]
        if not (relation and names[0] and names[-1]):
            skipped.append(("rows with an empty cell", f"{path.name}:{row.line}"))
            continue
        if not all(names):
            notes.append(('an empty middle cell is stored as ""', f"{path.name}:{row.line}"))
        if is_reserved(relation, len(names)):
            notes.append((RESERVED_NOTE, relation))
        yield fact(relation, *names), _probability(path, row, layout.weight)


def _probability(path: Path, row: Row, column: int | None) -> float:
    if not (cell := row.cell(column)):
        return 1
    value = triple_layout.number(cell)
    if value is None or not 0 <= value <= 1:
        message = (
            f"the weight {cell} is no probability from 0 to 1; "
            "rescale the weights, or delete their column to make the facts certain"
        )
        raise fault(path, row, message)
    return abs(float(f"{value:.15g}"))


def _strongest(facts: _Facts, skipped: _Remarks) -> _Facts:
    """Each fact once, since a repeat would count as an independent chance of it."""
    best: dict[str, float] = {}
    for text, probability in facts:
        if text in best:
            skipped.append(("repeats of a fact, which keeps its highest probability", text))
        best[text] = max(probability, best.get(text, 0))
    return list(best.items())
