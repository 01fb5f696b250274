"""Clicks on the cards of a view."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest


def shown(qtbot, view):
    qtbot.addWidget(view)
    view.resize(380, 380)
    view.show()
    return view


def titles(view):
    return [card.content.title for card in view.cards.values()]


def card(view, title):
    return next(card for card in view.cards.values() if card.content.title == title)


def click(view, title, *, fold=False, double=False):
    target = card(view, title)
    view.ensureVisible(target)
    point = view.mapFromScene(target.pos() + QPointF(9 if fold else 60, 8))
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    if double:
        QTest.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)


def record(signal):
    calls = []
    signal.connect(lambda *args: calls.append(args))
    return calls
