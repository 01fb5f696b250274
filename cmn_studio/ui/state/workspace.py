"""The open project, as far as the window knows it, and the edits that change it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from cmn_studio.errors import StudioError
from cmn_studio.plugin import Split, TourStop
from cmn_studio.progress import Progress
from cmn_studio.project.records import ExportReport, FoundImages, ImportReport
from cmn_studio.studio.worker_messages import Call, Lane
from cmn_studio.studio.worker_views import Catalogue, Opening, Overview
from cmn_studio.ui import wording
from cmn_studio.ui.places import Destination
from cmn_studio.ui.state.link import Link, Task

SETTINGS = ("tour_dismissed", "drafts", "view")
WATCH_MILLISECONDS = 1500


class Workspace(QObject):
    opening_changed = Signal()
    leaving = Signal()
    """The last moment to save anything to the project that is open."""
    opened = Signal()
    changed = Signal()
    """After any edit; the next three follow only if their part changed."""
    samples_changed = Signal()
    knowledge_changed = Signal()
    weights_changed = Signal()
    edit_sent = Signal()
    preview_changed = Signal()
    informed = Signal(str)
    warned = Signal(str)

    def __init__(self, link: Link, parent: QObject) -> None:
        super().__init__(parent)
        self.link = link
        self.folder: Path | None = None
        self.title = ""
        self.destination: Destination | None = None
        """The project that is being opened, if any."""
        self.overview = Overview()
        self.catalogue = Catalogue()
        self.row_of: Mapping[str, int] = {}
        self.tour: tuple[TourStop, ...] = ()
        self.settings: dict[str, Any] = {}
        self.has_backbone = False
        self.preview: Path | None = None
        """The first image of an import that is under way."""
        self.last_import: ImportReport | None = None
        self.save_failed = False
        self._awaited_overviews = 0
        self._watch = QTimer(self, interval=WATCH_MILLISECONDS)
        self._watch.timeout.connect(self.look_for_outside_changes)
        link.failed.connect(lambda message: self.warned.emit(wording.sentence(message)))
        link.died.connect(self._report_death)

    @property
    def is_editing(self) -> bool:
        """Whether ``overview`` is about to be replaced."""
        return self._awaited_overviews > 0

    def open(self, destination: Destination) -> None:
        """The present project stays if the new one cannot be opened."""
        if destination.folder == self.folder:
            self._import_images(destination)
            return
        self.destination = destination
        self.opening_changed.emit()
        if destination.template is None:
            self._read(destination)
        else:
            arguments = (destination.template,)
            call = Call(Lane.EDITS, destination.folder, "create", arguments, durable=True)
            self.link.submit(call, Task(lambda _: self._read(destination), self._fail_to_open))

    def close(self) -> None:
        self._watch.stop()
        if self.folder:
            self.leaving.emit()
        self.folder = None
        self.link.close()

    def request(
        self, lane: Lane, task: Task, operation: str, *arguments: Any, **options: Any
    ) -> None:
        if self.folder:
            self.link.submit(Call(lane, self.folder, operation, arguments, options), task)

    def edit(
        self,
        operation: str,
        *arguments: Any,
        done: Callable[[Any], object] = lambda result: None,
        failed: Callable[[], object] = lambda: None,
        samples_too: bool = False,
    ) -> None:
        """Runs a command after all earlier ones, whatever becomes of the worker or the window."""
        if (folder := self.folder) is None:
            return

        def succeed(result: Any) -> None:
            if folder == self.folder:
                self.save_failed = False
                done(result)

        def fail(error: StudioError) -> None:
            self.save_failed = True
            self.warned.emit(f"Not saved: {error}")
            if folder == self.folder:
                failed()

        self.link.submit(
            Call(Lane.EDITS, folder, operation, arguments, durable=True), Task(succeed, fail)
        )
        self._refresh(samples_too=samples_too)
        self.edit_sent.emit()

    def remember(self, key: str, value: Any) -> None:
        """Keeps one of ``SETTINGS`` with the project."""
        if self.folder and self.settings.get(key) != value:
            self.settings[key] = value
            call = Call(Lane.EDITS, self.folder, "set_setting", (key, value), durable=True)
            self.link.submit(call, Task())

    def undo(self) -> None:
        self.edit("undo", done=lambda title: self._say_step("Undid", title), samples_too=True)

    def redo(self) -> None:
        self.edit("redo", done=lambda title: self._say_step("Redid", title), samples_too=True)

    def import_paths(
        self, paths: Sequence[Path], split: Split | None = None, *, again: bool = False
    ) -> None:
        """``again`` looks for new files in a known folder, with no notice if there are none."""

        def fail(error: StudioError) -> None:
            self._set_preview(None)
            self.warned.emit(f"Nothing was imported: {error}")

        def drop() -> None:
            self._set_preview(None)
            self.informed.emit("The import was cancelled")

        task = Task(
            partial(self._report_import, again), fail, drop, self._follow_import, "Importing"
        )
        self.request(Lane.FILES, task, "import_paths", list(paths), split)

    def export(self, out: Path, kind: str, **options: str) -> None:
        def report(result: ExportReport) -> None:
            self._report(f"Exported to {out}: {wording.tally(result.counts)}", result.notes)

        self.request(Lane.FILES, Task(report, title="Exporting"), "export", out, kind, **options)

    def look_for_outside_changes(self) -> None:
        if not self._awaited_overviews:
            self._refresh(samples_too=True)

    def split_of(self, image: str | None) -> Split | None:
        row = self.row_of.get(image or "")
        return None if row is None else self.catalogue.splits[row]

    def _read(self, destination: Destination) -> None:
        """Behind any edits, since they may be for this project."""
        call = Call(Lane.EDITS, destination.folder, "opening", (SETTINGS,))
        self.link.submit(call, Task(partial(self._enter, destination), self._fail_to_open))

    def _enter(self, destination: Destination, opening: Opening) -> None:
        if destination is not self.destination:
            return
        if self.folder:
            self.leaving.emit()
        self.link.abandon(lambda call: True)
        self.folder, self.title, self.destination = destination.folder, destination.title, None
        self.overview, self.tour = opening.overview, opening.tour
        self.settings, self.has_backbone = dict(opening.settings), opening.has_backbone
        self.preview = self.last_import = None
        self._awaited_overviews, self.save_failed = 0, False
        self._set_catalogue(opening.catalogue)
        self.opened.emit()
        self.opening_changed.emit()
        for signal in (self.samples_changed, self.knowledge_changed, self.weights_changed):
            signal.emit()
        self.changed.emit()
        self._watch.start()
        self._import_images(destination)

    def _import_images(self, destination: Destination) -> None:
        if destination.images:
            self.import_paths(destination.images, again=destination.template is None)

    def _fail_to_open(self, error: StudioError) -> None:
        self.destination = None
        self.opening_changed.emit()
        self.warned.emit(str(error))

    def _refresh(self, *, samples_too: bool) -> None:
        """In the lane of edits, so that overviews arrive in the order of the edits themselves."""

        def arrive(overview: Overview | None) -> None:
            self._awaited_overviews -= 1
            if overview and overview != self.overview:
                self._set_overview(overview)
                if samples_too:
                    self.request(Lane.READS, Task(self._update_catalogue), "catalogue")

        def fail(error: StudioError) -> None:
            self._awaited_overviews -= 1
            self.informed.emit(f"Cannot read the project: {error}")

        if self.folder:
            self._awaited_overviews += 1
            # With an earlier overview on its way, what we know now is about to be outdated.
            known = self.overview.fingerprint if self._awaited_overviews == 1 else None
            self.request(Lane.EDITS, Task(arrive, fail), "overview", known)

    def _set_overview(self, overview: Overview) -> None:
        before, self.overview = self.overview, overview
        if overview.knowledge != before.knowledge:
            self.knowledge_changed.emit()
        if (overview.weights, overview.current_weights) != (before.weights, before.current_weights):
            self.weights_changed.emit()
        self.changed.emit()

    def _update_catalogue(self, catalogue: Catalogue) -> None:
        if catalogue != self.catalogue:
            self._set_catalogue(catalogue)
            self.preview = None
            self.samples_changed.emit()

    def _set_catalogue(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.row_of = dict(zip(catalogue.names, range(len(catalogue.names)), strict=True))

    def _say_step(self, verb: str, title: str | None) -> None:
        if title:
            self.informed.emit(f"{verb}: {title}")

    def _follow_import(self, progress: Progress) -> None:
        if isinstance(found := progress.detail, FoundImages) and not self.row_of:
            self._set_preview(found.paths[0])

    def _set_preview(self, path: Path | None) -> None:
        self.preview = path
        self.preview_changed.emit()

    def _report_import(self, again: bool, report: ImportReport) -> None:
        self.last_import, added = report, wording.tally(report.added)
        summary = f"Imported {added}" if added else "Nothing new to import"
        read = f" (read {wording.tally(report.read)})" if report.read else ""
        remarks = [*(f"Skipped: {each}" for each in report.skipped), *report.notes]
        self._report(summary + read, () if again and not added and self.row_of else remarks)
        self._refresh(samples_too=True)
        if not report.added.get("images"):
            self._set_preview(None)

    def _report(self, summary: str, remarks: Sequence[str]) -> None:
        self.informed.emit(summary)
        if remarks:
            self.warned.emit("\n".join((summary, *remarks)))

    def _report_death(self, reason: str) -> None:
        self.warned.emit(f"The worker {reason}. A new one takes over; no saved work is lost.")
