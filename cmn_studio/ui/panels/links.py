"""The links of the concept graph as a list, the folded ones included, and the bar that adds one."""

from collections.abc import Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QWidget

from cmn_studio.studio.neighbourhood import IS_A, Branch, Link, Neighbourhood
from cmn_studio.ui.graphs.concept_items import weight, whereabouts
from cmn_studio.ui.state.concepts import Browsing
from cmn_studio.ui.state.knowledge import Knowledge
from cmn_studio.ui.widgets.concept_field import ConceptField
from cmn_studio.ui.widgets.controls import button, column, icon_button, row
from cmn_studio.ui.widgets.frames import Content, header
from cmn_studio.ui.widgets.rows import Row, RowList
from cmn_studio.words import plain_word


class LinkList(QWidget):
    chosen = Signal()

    def __init__(self, *tools: QWidget) -> None:
        super().__init__()
        self._around: Neighbourhood | None = None
        self.filter = QLineEdit(placeholderText="Filter links", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter links")
        self.list = RowList("Links")
        self._content = Content(self.list)
        self.setLayout(column(header(self.filter, *tools), self._content))
        self.filter.textChanged.connect(self._fill)
        self.list.chosen.connect(self.chosen)

    @property
    def link(self) -> Link | None:
        index = self.list.currentIndex()
        key = self.list.rows[index.row()].key if index.isValid() else None
        return key if isinstance(key, Link) else None

    def show_neighbourhood(self, around: Neighbourhood | None) -> None:
        before, self._around = self._around, around
        if not (before and around and before.concept == around.concept):
            self.filter.clear()
        self._fill()

    def unfold(self, branch: Branch) -> None:
        ends = (branch.concept, branch.relation)
        self.filter.setText(" ".join(ends if branch.outgoing else ends[::-1]))

    def select(self, link: Link) -> None:
        self.filter.clear()
        self.list.select(link)
        self.chosen.emit()

    def _fill(self) -> None:
        text, branches = (
            plain_word(self.filter.text().strip()),
            self._around and self._around.branches,
        )
        rows = [each for branch in branches or () for each in _rows(branch, text)]
        self.list.show_rows(rows, self.link)
        hint = "No link holds this text." if text else "The concept's links are listed here."
        self._content.set_hint("" if rows else hint)
        self.chosen.emit()


def _rows(branch: Branch, text: str) -> Iterator[Row]:
    links = (*branch.links, *branch.rest)
    found = [link for link in links if text in f"{link.source} {link.relation} {link.target}"]
    for link in found:
        detail = f"{branch.title} · {whereabouts(link)}"
        yield Row(link, branch.far_end(link), detail, weight(link))
    if (found or branch.rest) and (more := branch.folded - len(branch.rest)):
        yield Row(None, f"{more:,} more, not listed", branch.title)


class LinkBar(QFrame):
    def __init__(self, browsing: Browsing, knowledge: Knowledge) -> None:
        super().__init__()
        self.setObjectName("card")
        self._browsing = browsing
        self.source = ConceptField("Concept", knowledge)
        self.relation = QComboBox(editable=True)
        self.relation.setAccessibleName("Relation")
        self.relation.setMinimumWidth(180)
        self.target = ConceptField("Other concept", knowledge)
        swap = icon_button("swap-horizontal", "Swap the two concepts", self._swap)
        self.add = button("Add link", self._add, primary=True)
        parts = (
            self.source,
            self.relation,
            self.target,
            swap,
            self.add,
            button("Cancel", self.hide),
        )
        self.setLayout(row(*parts, margins=(10, 5, 6, 5)))
        for field in (self.source, self.target):
            field.returnPressed.connect(self._add)
            field.textChanged.connect(self._check)
        self.relation.currentTextChanged.connect(self._check)
        self.hide()

    def open(self) -> None:
        around = self._browsing.around
        self.relation.clear()
        self.relation.addItems(
            list(dict.fromkeys((IS_A, *(b.relation for b in (around.branches if around else ())))))
        )
        self.source.setText(self._browsing.concept)
        self.target.clear()
        self.show()
        (self.target if self.source.text() else self.source).setFocus()

    def _names(self) -> tuple[str, str, str]:
        return self.source.text().strip(), self.relation.currentText(), self.target.text().strip()

    def _check(self) -> None:
        self.add.setEnabled(all(name.strip() for name in self._names()))

    def _swap(self) -> None:
        source, _, target = self._names()
        self.source.setText(target)
        self.target.setText(source)
        (self.target if target else self.source).setFocus()

    def _add(self) -> None:
        if self.add.isEnabled() and self.isVisible():
            self.hide()
            self._browsing.link(*self._names())
