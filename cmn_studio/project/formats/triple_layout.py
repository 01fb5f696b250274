"""Works out which columns of a table hold a fact's head, relation, tail and probability."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cmn_studio.project.formats.fact_text import IS_A, predicate_name, table_name
from cmn_studio.project.formats.table_rows import (
    Row,
    columns_of,
    fault,
    possible_headers,
    unused_columns,
)
from cmn_studio.project.images import IMAGE_SUFFIXES

_TITLES = {
    "head": ("head", "subject", "headentity", "entity1", "node1", "child", "hyponym", "start",
             "from", "source", "subj", "s", "h"),
    "relation": ("relation", "predicate", "relationship", "rel", "relationtype", "property",
                 "edge", "type", "label", "pred", "p", "r"),
    "tail": ("tail", "object", "tailentity", "entity2", "node2", "parent", "hypernym", "end",
             "to", "target", "value", "obj", "o", "t"),
    "weight": ("probability", "prob", "weight", "confidence", "score", "strength", "w"),
}  # fmt: skip
_SURE_TITLES = {"relation": _TITLES["relation"][:3]}
_KIN = {"kin": ("child", "parent")}
_NUMBER = re.compile(r"([-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)\s*(%?)")
_VERB = re.compile(r"(is|are|can|has|have)[ _]\w|(is|are|has|have)$", re.IGNORECASE)
_MOST_RELATIONS = 50
_FEWER = 10


class Layout(NamedTuple):
    """Without a ``relation`` column, the file's name is the predicate."""

    width: int
    arguments: tuple[int, ...]
    relation: int | None = None
    weight: int | None = None
    unused: Sequence[tuple[str, str]] = ()

    def reading(self, path: Path) -> str:
        """Such as "read as relation(column 1, column 3), relation in column 2"."""
        name = predicate_name(table_name(path)) if self.relation is None else "relation"
        arguments = ", ".join(f"column {column + 1}" for column in self.arguments)
        roles = {"relation": self.relation, "probability": self.weight}
        others = [f", {role} in column {at + 1}" for role, at in roles.items() if at is not None]
        return f"read as {name}({arguments}){''.join(others)}"


def number(cell: str) -> float | None:
    """With a decimal point or comma, or as a percentage."""
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    return float(match[1].replace(",", ".")) / (100 if match[2] else 1)


def is_about_images(row: Row) -> bool:
    """Such as a list of their classes, which is no knowledge."""
    return any(cell.lower().endswith(tuple(IMAGE_SUFFIXES)) for cell in row.cells)


def header_of(first: Sequence[Row]) -> Row | None:
    return next(filter(_named_columns, possible_headers(first, _TITLES)), None)


def from_header(header: Row) -> Layout:
    columns = _named_columns(header)
    arguments, unused = (columns["head"], columns["tail"]), unused_columns(header, columns)
    relation, weight = columns.get("relation"), columns.get("weight")
    return Layout(len(header.cells), arguments, relation, weight, unused)


def _named_columns(row: Row) -> dict[str, int]:
    columns = columns_of(row, _TITLES)
    if {"head", "tail"} <= columns.keys():
        if "relation" in columns or 1 in columns.values() or len(row.cells) > 4:
            return columns
        # "source, interaction, target" is a header, but "parent, has, child" is a fact.
        return {} if columns_of(row, _KIN) else {"relation": 1, **columns}
    # As in "drug, relation, disease". A last cell may well be the tail of a fact.
    known: dict[str, int] = {r: columns[r] for r in ("relation", "weight") if r in columns}
    rest = [index for index in range(len(row.cells)) if index not in known.values()]
    if len(rest) == 2 and columns_of(row, _SURE_TITLES).get("relation") in (0, 1):
        return {**known, "head": rest[0], "tail": rest[1]}
    return {}


def shape_of(first: Sequence[Row]) -> tuple[int, int] | None:
    """The first line and the width of a table with no header, if it looks like one of facts."""
    widths = Counter(len(row.cells) for row in first if len(row.cells) > 1)
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    if not 2 <= width <= 4:
        return None
    full = [row for row in first if len(row.cells) == width]
    measurements = width > 2 and number(full[-1].cells[1]) is not None
    if measurements or (width == 4 and number(full[0].cells[3]) is None):
        return None
    # Some rows of a weighted table may have no weight.
    start = next(row for row in first if len(row.cells) >= min(width, 3))
    return start.line, width


def from_content(path: Path, rows: Sequence[Row], width: int) -> Layout:
    weight = 3 if width == 4 else None
    if width == 2:
        return Layout(width, (0, 1))
    if width == 3 and _ends_in_probabilities(rows):
        if predicate_name(table_name(path)) == IS_A:
            return Layout(width, (0, 1), weight=2)
        message = (
            "the third column could hold tails or probabilities; "
            "add the header head, relation, tail or head, tail, probability"
        )
        raise fault(path, rows[0], message)
    heads, middles, tails = (len({row.cell(column) for row in rows}) for column in range(3))
    verbs = [sum(bool(_VERB.match(row.cell(column))) for row in rows) for column in (0, 1)]
    crowded = middles > _MOST_RELATIONS
    if verbs[0] > verbs[1] + len(rows) / 4 or (crowded and heads * _FEWER <= middles):
        return Layout(width, (0, 1, 2), weight=weight)
    if crowded and tails * _FEWER <= middles:
        return Layout(width, (0, 1), 2, weight)
    return Layout(width, (0, 2), 1, weight)


def _ends_in_probabilities(rows: Sequence[Row]) -> bool:
    values = [number(cell) for cell in {row.cell(2) for row in rows} if cell]
    known = [value for value in values if value is not None and 0 <= value <= 1]
    return len(known) == len(values) and any(0 < value < 1 for value in known)
