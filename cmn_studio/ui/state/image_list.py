"""The images that pass the list's filters, as a Qt model that makes no object per row."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt

from cmn_studio.plugin import Split
from cmn_studio.studio.worker_views import Source
from cmn_studio.ui import wording
from cmn_studio.ui.state.inspection import Inspection
from cmn_studio.ui.state.verdicts import Verdicts
from cmn_studio.ui.state.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex
TOP_LEVEL = QModelIndex()
SUBSETS = ("All", "Training", "Held out", "Wrong", "Corrected")


class Entry(NamedTuple):
    name: str
    path: Source | None
    split: Split | None
    corrections: int
    errors: int
    errors_are_stale: bool

    @property
    def description(self) -> str:
        lines = [self.name]
        if self.split in ("val", "test"):
            lines.append(f"held out ({self.split})")
        if self.errors:
            stale = " (out of date)" if self.errors_are_stale else ""
            lines.append(wording.counted(self.errors, "wrong answer") + stale)
        if self.corrections:
            lines.append(wording.counted(self.corrections, "correction"))
        return "\n".join(lines)


class ImageList(QAbstractListModel):
    def __init__(self, workspace: Workspace, inspection: Inspection, verdicts: Verdicts) -> None:
        super().__init__(workspace)
        self._workspace, self._inspection, self._verdicts = workspace, inspection, verdicts
        self._catalogue = workspace.catalogue
        self._rows: Sequence[int] = ()
        self.text, self.subset = "", SUBSETS[0]
        workspace.samples_changed.connect(self._refilter)
        workspace.changed.connect(self._follow_marks)
        verdicts.evaluated.connect(self._follow_marks)

    def set_filter(self, text: str, subset: str) -> None:
        self.text, self.subset = text, subset
        self._refilter()

    def entry(self, row: int) -> Entry:
        catalogue, place = self._catalogue, self._rows[row]
        name = catalogue.names[place]
        return Entry(
            name,
            catalogue.paths[place],
            catalogue.splits[place],
            self._workspace.overview.corrections.get(catalogue.ids[place], 0),
            self._verdicts.errors.get(name, 0),
            self._verdicts.evaluation is None,
        )

    def row_of(self, image: str | None) -> int | None:
        place = self._workspace.row_of.get(image or "", -1)
        row = bisect_left(self._rows, place)
        return row if row < len(self._rows) and self._rows[row] == place else None

    def step(self, by: int) -> None:
        """Inspects the next or previous listed image, also from one that is filtered out."""
        image = self._inspection.image
        row = bisect_left(self._rows, self._workspace.row_of.get(image or "", 0))
        row += by if by < 0 or self.row_of(image) is not None else 0
        if 0 <= row < len(self._rows):
            self._inspection.set_image(self.entry(row).name)

    def rowCount(self, parent: Index = TOP_LEVEL) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self.entry(index.row()).description
        if role == Qt.ItemDataRole.ToolTipRole:
            return wording.tooltip(self.entry(index.row()).description)
        return None

    def _follow_marks(self) -> None:
        if self.subset in ("Wrong", "Corrected"):
            self._refilter()
        if self._rows:
            self.dataChanged.emit(self.index(0), self.index(len(self._rows) - 1))

    def _refilter(self) -> None:
        catalogue = self._workspace.catalogue
        rows: Sequence[int] = range(len(catalogue.names))
        if text := self.text.strip().casefold():
            rows = [row for row, name in enumerate(catalogue.names) if text in name.casefold()]
        if self.subset != "All":
            rows = list(filter(self._subset_test(), rows))
        if rows != self._rows or catalogue is not self._catalogue:
            self.beginResetModel()
            self._catalogue, self._rows = catalogue, rows
            self.endResetModel()

    def _subset_test(self) -> Callable[[int], bool]:
        catalogue = self._workspace.catalogue
        errors, corrections = self._verdicts.errors, self._workspace.overview.corrections
        tests: dict[str, Callable[[int], bool]] = {
            "Training": lambda row: catalogue.splits[row] not in ("val", "test"),
            "Held out": lambda row: catalogue.splits[row] in ("val", "test"),
            "Wrong": lambda row: catalogue.names[row] in errors,
            "Corrected": lambda row: catalogue.ids[row] in corrections,
        }
        return tests[self.subset]
