"""The colours of attention, as Qt's."""

from PySide6.QtGui import QColor

from cmn_studio.studio import colours
from cmn_studio.studio.colours import NEUTRAL as NEUTRAL
from cmn_studio.studio.colours import strength as strength


def viridis(value: float) -> QColor:
    return QColor(*colours.viridis(value))


def faded(value: float) -> QColor:
    return QColor(*colours.faded(value))


def ink_on(colour: QColor) -> QColor:
    return QColor(colours.ink_on((colour.red(), colour.green(), colour.blue())))
