"""Turns declared commands into Qt actions and menus, and keeps them enabled as they should be."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from cmn_studio.ui import wording
from cmn_studio.ui.style.icons import set_icon

TITLE_LENGTH = 56


@dataclass(frozen=True)
class Command:
    """``subject`` names what the command would act on now, and follows its title."""

    name: str
    title: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    icon: str = ""
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    subject: Callable[[], str | None] | None = None


@dataclass(frozen=True)
class Menu:
    """None among the entries is a separator."""

    title: str
    entries: Sequence["Command | Menu | None"]


class Actions(QObject):
    def __init__(self, window: QMainWindow, menus: Iterable[Menu]) -> None:
        super().__init__(window)
        self._window = window
        self._commands: list[Command] = []
        self._actions: dict[str, QAction] = {}
        for menu in menus:
            self._fill(window.menuBar().addMenu(menu.title), menu)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def refresh(self) -> None:
        for command in self._commands:
            action = self._actions[command.name]
            action.setEnabled(bool(command.enabled()))
            if command.checked:
                action.setChecked(command.checked())
            if command.subject:
                _entitle(action, command, command.subject())

    def _fill(self, target: QMenu, menu: Menu) -> None:
        for entry in menu.entries:
            if entry is None:
                target.addSeparator()
            elif isinstance(entry, Menu):
                self._fill(target.addMenu(entry.title), entry)
            else:
                target.addAction(self._create(entry))

    def _create(self, command: Command) -> QAction:
        action = self._actions[command.name] = QAction(self._window)
        self._commands.append(command)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.setCheckable(command.checked is not None)
        if command.icon:
            set_icon(action, command.icon)
        _entitle(action, command, None)
        action.triggered.connect(lambda: self._run(command))
        return action

    def _run(self, command: Command) -> None:
        command.run()
        self.refresh()


def _entitle(action: QAction, command: Command, subject: str | None) -> None:
    title, _, local_key = command.title.partition("\t")
    if subject:
        line = " ".join(subject.split())
        title += f": {line[: TITLE_LENGTH - 1]}…" if len(line) > TITLE_LENGTH else f": {line}"
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText) or local_key
    action.setText(wording.caption(title) + (f"\t{local_key}" if local_key else ""))
    action.setIconText(wording.caption(title.rstrip("…")))
    action.setToolTip(wording.tooltip(title.rstrip("…") + (f" ({key})" if key else "")))
