"""The light and dark themes."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    base: str
    raised: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    tint: str
    """The accent at its weakest, behind whatever is selected."""
    good: str
    bad: str
    warning: str
    literal: str


DARK = Theme(
    name="dark",
    window="#22252b",
    base="#1a1c21",
    raised="#2e323a",
    line="#383c45",
    text="#dfe2e8",
    muted="#9aa1ae",
    faint="#666c78",
    accent="#5b9dff",
    on_accent="#0d1524",
    tint="#26374f",
    good="#5fc48b",
    bad="#f47b74",
    warning="#e3b461",
    literal="#c4a2f5",
)
LIGHT = Theme(
    name="light",
    window="#f2f3f5",
    base="#ffffff",
    raised="#e7e9ed",
    line="#d3d6dc",
    text="#1f232a",
    muted="#5d6573",
    faint="#9ba1ac",
    accent="#2368d9",
    on_accent="#ffffff",
    tint="#dde9fc",
    good="#1b7f47",
    bad="#c5362e",
    warning="#96620a",
    literal="#7a42c4",
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT)}

_current = DARK


def current() -> Theme:
    return _current


def of_desktop() -> Theme:
    return LIGHT if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else DARK


def apply(theme: Theme) -> None:
    """Widgets that cache colours hear of it through ``QEvent.PaletteChange``."""
    global _current
    _current = theme
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(_interface_font())
    application.setPalette(_palette(theme))
    sheet = Path(__file__).with_name("window.qss").read_text(encoding="utf-8")
    application.setStyleSheet(Template(sheet).substitute(asdict(theme)))


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def _interface_font() -> QFont:
    font = QApplication.font()
    # Without a desktop to name one, Qt falls back on a face too wide for dense panels.
    if font.family() == "Sans Serif" and QFontDatabase.hasFamily("Inter"):
        font.setFamily("Inter")
    font.setFeature(QFont.Tag("calt"), 0)  # Rules contain "->" and "2x3", which must stay so.
    return font


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    roles = {
        theme.window: (role.Window,),
        theme.base: (role.Base,),
        theme.raised: (role.Button, role.AlternateBase, role.ToolTipBase, role.Light),
        theme.line: (role.Mid, role.Midlight, role.Dark, role.Shadow),
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        theme.muted: (role.PlaceholderText,),
        theme.accent: (role.Highlight, role.Accent, role.Link, role.LinkVisited),
    }
    palette = QPalette()
    for colour, targets in roles.items():
        for target in targets:
            palette.setColor(target, QColor(colour))
    palette.setColor(role.HighlightedText, QColor(theme.on_accent))
    for target in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, target, QColor(theme.faint))
    return palette
