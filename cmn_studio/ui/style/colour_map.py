"""Viridis (van der Walt and Smith, CC0): equal steps in value look equally large."""

from PySide6.QtGui import QColor

STOPS = (
    "#440154",
    "#472d7b",
    "#3b528b",
    "#2c728e",
    "#21918c",
    "#28ae80",
    "#5ec962",
    "#addc30",
    "#fde725",
)


def viridis(value: float) -> QColor:
    """The scale is fixed at 0 to 1, so that a colour means the same in every picture."""
    place = min(max(value, 0.0), 1.0) * (len(STOPS) - 1)
    index = min(int(place), len(STOPS) - 2)
    low, high, share = QColor(STOPS[index]), QColor(STOPS[index + 1]), place - index
    return QColor(
        round(low.red() + (high.red() - low.red()) * share),
        round(low.green() + (high.green() - low.green()) * share),
        round(low.blue() + (high.blue() - low.blue()) * share),
    )


def ink_on(colour: QColor) -> QColor:
    """Black or white, whichever reads better."""
    luma = 0.299 * colour.redF() + 0.587 * colour.greenF() + 0.114 * colour.blueF()
    return QColor("#101215" if luma > 0.5 else "#ffffff")
