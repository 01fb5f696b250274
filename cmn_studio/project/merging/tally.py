"""Gathers an import's report."""

from collections import Counter, defaultdict

from cmn_studio.project.naming import listing
from cmn_studio.project.records import ImportReport


class Tally:
    def __init__(self) -> None:
        self.added: Counter[str] = Counter()
        self._faults: list[str] = []
        self._skipped: dict[str, list[str]] = defaultdict(list)

    def flag(self, message: str) -> None:
        """Report something on a line of its own."""
        self._faults.append(message)

    def skip(self, reason: str, item: str) -> None:
        """Report one of many; all that share a reason share a line."""
        self._skipped[reason].append(item)

    def report(self) -> ImportReport:
        lines = [
            f"{reason} ({len(items)}): {listing(list(dict.fromkeys(items)))}"
            for reason, items in self._skipped.items()
        ]
        return ImportReport(dict(+self.added), (*self._faults, *lines))
