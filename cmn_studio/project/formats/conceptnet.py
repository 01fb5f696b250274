"""Reads the English assertions of a ConceptNet dump as certain facts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.fact_text import fact
from cmn_studio.project.formats.table_rows import opened, report_reading

MAX_FACTS = 1_000_000

_ASSERTION = re.compile(rb'/r/[\w/]*\w("?[\t,;]"?)/c/')
_ENGLISH = re.compile(rb'(?<!\[)/r/([^\t]+)\t/c/en/([^/\t]+)[^\t]*\t/c/en/([^/\t\r\n"]+)')
_ENGLISH_TERM = b"/c/en/"
_ABOUT_WORDS = (
    *("RelatedTo", "FormOf", "DerivedFrom", "HasContext"),
    *("EtymologicallyRelatedTo", "EtymologicallyDerivedFrom"),
)
"""Most of the whole dump, and what says least about things."""

_FOREIGN = "lines that are not assertions in English at both ends"
_SAME = "assertions that repeat another, or link two senses of one word"
_EXCESS = f"assertions of {', '.join(_ABOUT_WORDS)}, to stay within the limit on facts"
_LOOSE = (
    "crowd-sourced is_a links such as is_a(male, animal) now widen name/2, and can make it wrong; "
    "remove them in the concept graph, or undo"
)


def read(path: Path, opening: Sequence[bytes]) -> Contents | None:
    if not (first := next(filter(None, map(_ASSERTION.search, opening)), None)):
        return None
    left_out: Counter[str] = Counter()
    facts = _facts(path, first[1], left_out)
    skipped = [(reason, f"{number:,} in {path.name}") for reason, number in (+left_out).items()]
    notes = [("facts are certain, since ConceptNet's weights are no probabilities", path.name)]
    notes += [(_LOOSE, path.name)]
    text = "".join(f"{each}.\n" for each in facts) or None
    return Contents(path, knowledge=text, skipped=skipped, notes=notes, format="ConceptNet")


def _facts(path: Path, separator: bytes, left_out: Counter[str]) -> list[str]:
    things: dict[str, None] = {}
    words: dict[str, None] = {}
    for relation, head, tail in _english(path, separator, left_out):
        kept = words if relation in _ABOUT_WORDS else things
        if kept is words and left_out[_EXCESS]:
            left_out[_EXCESS] += 1
        elif head == tail or (text := fact(relation, head, tail)) in kept:
            left_out[_SAME] += 1
        else:
            kept[text] = None
        if len(things) + len(words) > MAX_FACTS:
            left_out[_EXCESS] += len(words)
            words.clear()
        if len(things) > MAX_FACTS:
            raise StudioError(
                f"{path}: there are over {MAX_FACTS:,} English facts; import a part of the file"
            )
    return [*things, *words]


def _english(path: Path, separator: bytes, left_out: Counter[str]) -> Iterator[list[str]]:
    """The relation, head and tail, with spaces between words and no sense."""
    with opened(path) as (content, file):
        for number, line in enumerate(content, start=1):
            report_reading(path, number, file)
            # Most lines of a whole dump fail the cheap test, and are never searched.
            if _ENGLISH_TERM in line and (match := _ENGLISH.search(line.replace(separator, b"\t"))):
                yield [part.decode().replace("_", " ").strip() for part in match.groups()]
            elif not line.isspace():
                left_out[_FOREIGN] += 1
