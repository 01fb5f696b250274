"""Works a canvas with real mouse and key events."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, canvas):
        self.canvas = canvas
        self.edits, self.refusals, self.goals = [], [], []
        canvas.query_edited.connect(self.edits.append)
        canvas.refused.connect(self.refusals.append)
        canvas.goal_selected.connect(self.goals.append)

    def node(self, title, index=0):
        items = self.canvas.board.nodes.values()
        return [item for item in items if item.face.rows[0].text == title][index]

    def body(self, title, index=0):
        """A spot that is neither a port nor a field."""
        box = self.node(title, index).box
        return self.canvas.mapFromScene(box.center().x(), box.top() + 0.6)

    def port(self, title, port=None, index=0):
        return self.canvas.mapFromScene(self.node(title, index).port_point(port))

    def places(self):
        return {node: item.pos() for node, item in self.canvas.board.nodes.items()}

    def status(self):
        return self.canvas.footer.notes[0].text

    def click(self, point):
        QTest.mouseClick(self.canvas.viewport(), LEFT, pos=point)

    def drag(self, start, end, button=LEFT):
        viewport = self.canvas.viewport()
        QTest.mousePress(viewport, button, pos=start)
        QTest.mouseMove(viewport, (start + end) / 2)
        QTest.mouseMove(viewport, end)
        QTest.mouseRelease(viewport, button, pos=end)

    def press(self, key):
        QTest.keyClick(QApplication.activePopupWidget() or self.canvas, key)

    def type(self, text):
        line = QApplication.activePopupWidget().line
        QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return)

    def pick(self, label):
        """Click an entry of the open palette."""
        palette = QApplication.activePopupWidget()
        item = palette.list.findItems(label, Qt.MatchFlag.MatchExactly)[0]
        palette.list.scrollToItem(item)
        centre = palette.list.visualItemRect(item).center()
        QTest.mouseClick(palette.list.viewport(), LEFT, pos=centre)

    def add(self, label, at=(30, 20)):
        QTest.mouseDClick(self.canvas.viewport(), LEFT, pos=QPoint(*at))
        self.pick(label)

    def append(self, after, label, index=0):
        self.click(self.port(after, index=index))
        self.pick(label)

    def open_field(self, title, row, index=0):
        item = self.node(title, index)
        box = item.field_box(item.face.rows[row])
        self.click(self.canvas.mapFromScene(box.right() - 8, box.center().y()))

    def choose(self, title, row, label, index=0):
        self.open_field(title, row, index)
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text() == label)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
