"""Material Design icons in the theme's colours."""

from functools import cache

import qtawesome
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QAbstractButton, QWidget

from cmn_studio.ui.style import theme

_SIDES = (16, 32)
_DISABLED_ALPHA = 80


@cache
def icon(name: str, colour: str) -> QIcon:
    """Rendered once, so that painting a list of them runs no Python."""
    glyph = qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=(colour, _DISABLED_ALPHA))
    rendered = QIcon()
    for side in _SIDES:
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Disabled):
            rendered.addPixmap(glyph.pixmap(side, side, mode), mode)
    return rendered


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    target.setProperty("icon_name", name)
    target.setIcon(icon(name, theme.current().muted))


def recolour(window: QWidget) -> None:
    """Brings every icon given by ``set_icon`` to the current theme."""
    targets: list[QAction | QAbstractButton] = [
        *window.findChildren(QAction),
        *window.findChildren(QAbstractButton),
    ]
    for target in targets:
        if name := target.property("icon_name"):
            set_icon(target, name)
