"""What the window remembers of the user, whichever project is open."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from cmn_studio.ui import places


class Preferences(QSettings):
    def __init__(self) -> None:
        super().__init__(str(places.preferences_file()), QSettings.Format.IniFormat)

    @property
    def last_project(self) -> Path | None:
        return Path(last) if (last := self.text("last_project")) else None

    def text(self, key: str) -> str:
        return value if isinstance(value := self.value(key), str) else ""

    def state(self, key: str) -> QByteArray:
        """Empty if there is none, which Qt's ``restore`` methods refuse harmlessly."""
        return value if isinstance(value := self.value(key), QByteArray) else QByteArray()
