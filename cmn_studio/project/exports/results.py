"""Writes the results of a query as CSV in which text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cmn_studio.files import write_atomically
from cmn_studio.project.records import ExportReport

_COUNT = re.compile(r"0|-?[1-9][0-9]{0,14}")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CONVERTED = re.compile(
    rf"""[\s=+\-@'#＝＋－＠].*         # a formula, or what hides one
    |[\W\d]*\d[\W\d]*(e[-+]?\d+|[ap]m?)?  # a number, a time or a date
    |\d[\W\d]*{_MONTH}[\W\d]*|{_MONTH}\W*\d[\W\d]*
    |true|false""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


class ResultRow(NamedTuple):
    """``low`` and ``high`` bound a probability that is not exact. Only ``pln`` has a confidence."""

    image: str
    answer: str | None
    probability: float
    exact: bool
    low: float
    high: float
    confidence: float | None = None


def write(rows: Sequence[ResultRow], out: Path) -> ExportReport:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = len(ResultRow._fields) - all(row.confidence is None for row in rows)
    writer.writerow(ResultRow._fields[:columns])
    for image, answer, probability, exact, *numbers in rows:
        answer = answer or ""
        shown = answer if _COUNT.fullmatch(answer) else _as_text(answer)
        cells = [_as_text(image), shown, probability, "yes" if exact else "no", *numbers]
        writer.writerow(cells[:columns])
    # Without the byte-order mark, Excel reads UTF-8 in the system's old code page.
    write_atomically(out, text.getvalue().encode("utf-8-sig"))
    return ExportReport((out,), {"results": len(rows)})


def _as_text(cell: str) -> str:
    """An apostrophe goes before whatever a spreadsheet would run or convert."""
    return f"'{cell}" if _CONVERTED.fullmatch(cell) else cell
