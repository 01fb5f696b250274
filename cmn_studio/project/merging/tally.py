"""Gathers an import's report."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.naming import listing
from cmn_studio.project.records import ImportReport


class Tally:
    def __init__(self) -> None:
        self.added: Counter[str] = Counter()
        self.read: Counter[str] = Counter()
        self._faults: list[str] = []
        self._skipped: dict[str, list[str]] = defaultdict(list)
        self._notes: dict[str, list[str]] = defaultdict(list)

    def count(self, file: Contents) -> None:
        """Report a file's format, and whatever its reader left out or assumed."""
        if file.format:
            self.read[file.format] += 1
        for reason, item in file.skipped:
            self.skip(reason, item)
        for remark, item in file.notes:
            self.note(remark, item)

    def flag(self, message: str) -> None:
        """Report something on a line of its own."""
        self._faults.append(message)

    def skip(self, reason: str, item: str) -> None:
        """Report one of many; all that share a reason share a line."""
        self._skipped[reason].append(item)

    def note(self, remark: str, item: str) -> None:
        """Report something that was imported, though not quite as it was written."""
        self._notes[remark].append(item)

    def report(self) -> ImportReport:
        skipped = (*self._faults, *grouped(self._skipped))
        return ImportReport(dict(+self.added), skipped, dict(+self.read), grouped(self._notes))


def grouped(items_by_reason: Mapping[str, list[str]]) -> tuple[str, ...]:
    return tuple(
        f"{reason} ({len(items)}): {listing(list(dict.fromkeys(items)))}"
        for reason, items in items_by_reason.items()
    )
