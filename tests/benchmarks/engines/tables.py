"""Markdown tables, printed a row at a time."""

import math
from collections.abc import Iterable

Row = dict[str, str]

WRONG = "WRONG"
_TOLERANCE = 1e-3
"""The rivals work in float32, and normalising cancels the leading digits of their gradients."""


def milliseconds(seconds: float) -> str:
    """Three significant digits, and never an exponent."""
    value = float(f"{seconds * 1000:.3g}")
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def agreement(difference: float, reference: str) -> str:
    shown = f"{difference:.0e}"
    return shown if difference <= _TOLERANCE else f"{WRONG}: {shown} from {reference}"


def print_table(title: str, note: str, rows: Iterable[Row]) -> bool:
    """Print nothing for no rows, and return whether every result was right."""
    right = True
    for number, row in enumerate(rows):
        if number == 0:
            print(f"\n## {title}\n\n{note}\n\n| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(row.values())} |", flush=True)
        right = right and not any(WRONG in cell for cell in row.values())
    return right
