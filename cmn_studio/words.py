"""Phrases for messages."""

from collections.abc import Mapping, Sequence
from itertools import islice

_MOST_LISTED = 3
_MOST_VALUES = 12


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return "; ".join(items[:_MOST_LISTED]) + (f"; and {more:,} more" if more > 0 else "")


def plain_word(word: str) -> str:
    """One spelling for ``traffic_light``, ``Traffic Light`` and ``traffic light``."""
    return " ".join(word.replace("_", " ").lower().split()) or word


def spellings(word: str) -> list[str]:
    """The ways in which tables commonly write a word."""
    plain = plain_word(word)
    cases = (plain, plain.capitalize(), plain.title(), plain.upper())
    return list(dict.fromkeys(case.replace(" ", gap) for gap in " _" for case in cases))


def valued(values: Mapping[str, float]) -> list[str]:
    """A line for each of the first few."""
    lines = [f"{name} = {value:.3f}" for name, value in islice(values.items(), _MOST_VALUES)]
    return lines + [f"and {len(values) - len(lines):,} more"] * (len(values) > len(lines))
