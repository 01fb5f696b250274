"""What a report is about."""

from dataclasses import dataclass
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.explain.views import Explanation, GradientFlow
from cmn_studio.studio.views import Facts, RegionView

HTML = ".html"


@dataclass(frozen=True)
class Finding:
    """``flow`` is there if an answer is expected."""

    explanation: Explanation
    regions: tuple[RegionView, ...]
    flow: GradientFlow | None
    facts: Facts


def ending_of(out: Path, *endings: str) -> str:
    """Which of them ``out`` has, in any letter case."""
    if (ending := out.suffix.lower()) not in endings:
        raise StudioError(f"cannot write {out}: its name must end in {' or '.join(endings)}")
    return ending
