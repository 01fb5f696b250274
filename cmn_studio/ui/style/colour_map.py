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
NEUTRAL = "#26282c"
FULL_STRENGTH = 0.5


def viridis(value: float) -> QColor:
    """The scale is fixed at 0 to 1, so that a colour means the same in every picture."""
    place = min(max(value, 0.0), 1.0) * (len(STOPS) - 1)
    index = min(int(place), len(STOPS) - 2)
    return _mix(QColor(STOPS[index]), QColor(STOPS[index + 1]), place - index)


def strength(value: float) -> float:
    """How much of its colour a value shows. At 0 none, or every ignored object would be purple."""
    return min(max(value, 0.0) / FULL_STRENGTH, 1.0) ** 2


def faded(value: float) -> QColor:
    """For tags and the legend, which have no object to fade into."""
    return _mix(QColor(NEUTRAL), viridis(value), strength(value))


def _mix(low: QColor, high: QColor, share: float) -> QColor:
    return QColor(
        round(low.red() + (high.red() - low.red()) * share),
        round(low.green() + (high.green() - low.green()) * share),
        round(low.blue() + (high.blue() - low.blue()) * share),
    )


def ink_on(colour: QColor) -> QColor:
    """Black or white, whichever reads better."""
    luma = 0.299 * colour.redF() + 0.587 * colour.greenF() + 0.114 * colour.blueF()
    return QColor("#101215" if luma > 0.5 else "#ffffff")
