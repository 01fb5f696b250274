"""Uses the window as a person does, with clicks and keys."""

import math
import time

from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit

from cmn_demo.scenes import true_scene
from cmn_studio.ui.places import Destination

LEFT = Qt.MouseButton.LeftButton
NO_BUTTON = Qt.MouseButton.NoButton


def wait_until(condition, seconds=60):
    """Runs a real event loop: ``QTest.qWait`` would starve the window's Python threads."""
    deadline = time.monotonic() + seconds
    loop, poll = QEventLoop(), QTimer(interval=2)
    poll.timeout.connect(loop.quit)
    poll.start()
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the window never reached the expected state")
        loop.exec()


def pause(seconds):
    end = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() >= end)


class Driver:
    def __init__(self, window):
        self.window, self.bench, self.studio = window, window.workbench, window.studio
        self.workspace, self.inspection = self.studio.workspace, self.studio.inspection

    def open(self, folder, template=None):
        self.workspace.open(Destination(folder, template))
        wait_until(lambda: self.workspace.destination is None)
        assert self.workspace.folder == folder, self.window.notice.text.text()
        self.settle()

    def settle(self):
        """Waits until every edit is stored and the query is answered or refused."""
        studio, inspection = self.studio, self.inspection
        wait_until(
            lambda: (
                not (self.workspace.is_editing or studio.picture.is_loading)
                and (inspection.fresh or (inspection.error and inspection.stale))
                and not studio.link.is_awaiting("regions", "questions", "catalogue", "problems")
                and not studio.link.is_awaiting("import_paths", "export", "stored_boxes")
            )
        )
        QApplication.processEvents()

    def press(self, keys):
        QApplication.processEvents()  # A dialog or list that has closed hands the focus back.
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            wait_until(self.window.isActiveWindow)
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT)

    def click_row(self, view, row):
        index = view.model().index(row, 0)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())

    def click_region(self, name):
        view = self.bench.image.view
        place = view.place_of(name)
        points = (
            place.topLeft() + (place.bottomRight() - place.topLeft()) * share
            for share in (0.5, 0.3, 0.7, 0.1, 0.9)
        )
        point = next(point for point in points if view.region_at(point) == name)
        QTest.mouseClick(view, LEFT, pos=point.toPoint())

    def drag(self, start, end):
        """Between two points of the inspected image, in its pixels."""
        view = self.bench.image.view
        first, last = (view.transform().map(QPointF(*point)) for point in (start, end))
        for kind, point, button, held in (
            (QEvent.Type.MouseButtonPress, first, LEFT, LEFT),
            (QEvent.Type.MouseMove, last, NO_BUTTON, LEFT),
            (QEvent.Type.MouseButtonRelease, last, LEFT, NO_BUTTON),
        ):
            event = QMouseEvent(kind, point, point, button, held, Qt.KeyboardModifier.NoModifier)
            QApplication.sendEvent(view, event)

    def draw(self, start, end, name=""):
        self.press("R")
        self.drag(start, end)
        line = QApplication.activePopupWidget().line
        QTest.keyClicks(line, name)
        QTest.keyClick(line, Qt.Key.Key_Return)
        self.settle()

    def find(self, query):
        self.inspection.set_query(query)
        self.press("Ctrl+G")
        wait_until(lambda: not self.studio.retrieval.is_running)

    def click_menu(self, menu, text):
        wait_until(menu.isVisible)
        (action,) = (action for action in menu.actions() if action.text() == text)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def choose(self, choice, text):
        """By keys, since a list that has only just opened ignores clicks."""
        self.click(choice)
        downs = [Qt.Key.Key_Down] * choice.findText(text)
        for key in (Qt.Key.Key_Home, *downs, Qt.Key.Key_Return):
            QTest.keyClick(choice.view(), key)
        assert choice.currentText() == text
        self.settle()

    def answer_dialog(self, text):
        (dialog,) = (d for d in self.window.findChildren(QDialog) if d.isVisible())
        field = dialog.findChild(QLineEdit)
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def ask(self, query):
        self.press("Ctrl+L")
        self.press("Ctrl+A")
        self.type(query)
        self.settle()

    def answers(self):
        return {row.title: row.figure for row in self.bench.answers.list.rows}


def true_color(image, region):
    def distance(solid):
        return math.dist(solid["bbox"], region.box)

    return min(true_scene(image)["objects"], key=distance)["color"]


def correct_colors(user, budget):
    """Corrects the wrong colours of the image on screen, by click and by digit in turn."""
    for region in user.inspection.regions:
        (concept,) = (each for each in region.concepts if each.name == "color")
        truth = true_color(user.inspection.image, region)
        if budget and max(concept.options, key=concept.options.get) != truth:
            user.click_region(region.name)
            if budget % 2:
                user.press(str(list(concept.options).index(truth) + 1))
            else:
                (view,) = (v for v in user.bench.region.concepts if v.concept.name == "color")
                user.click(view.chips[truth])
            budget -= 1
    return budget


def correct_training_images(user, most):
    """Goes through the demo's training images, and returns how many corrections it made."""
    user.choose(user.bench.images.subset, "Training")
    user.click_row(user.bench.images.view, 0)
    budget = most
    for _ in range(user.studio.images.rowCount()):
        user.settle()
        assert user.workspace.split_of(user.inspection.image) == "train"
        if not (budget := correct_colors(user, budget)):
            break
        user.press("D")
    user.settle()
    return most - budget
