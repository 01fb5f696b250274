"""Renders the samples of a new project, as images and a table that ``import`` reads."""

import csv
from pathlib import Path
from random import Random

from cmn_digits.render import Font, draw
from cmn_studio.plugin import track

SUM_TEXT, SUM = "What is the sum of the digits?", "sum(Sum)"
UNSEEN_ONE_IN = 8
"""The share of digits in the font that the shipped weights have not seen."""

_LENGTHS = 2, 2, 3, 2, 4


def input_names(count: int) -> tuple[str, ...]:
    return tuple(f"digits({place})" for place in range(count))


def true_digits(name: str) -> list[tuple[int, Font]]:
    """What the sample of this name shows."""
    random, length = Random(name), _LENGTHS[int(name.rpartition("_")[2]) % len(_LENGTHS)]
    return [
        (random.randrange(10), "sans" if random.randrange(UNSEEN_ONE_IN) else "typewriter")
        for _ in range(length)
    ]


def write_samples(prefix: str, count: int, folder: Path) -> None:
    folder.mkdir(parents=True)
    names = [f"{prefix}_{number:03d}" for number in range(count)]
    columns = ["sample", "question", "query", "answer", *input_names(max(_LENGTHS))]
    with (folder / "samples.csv").open("w", newline="", encoding="utf-8") as table:
        rows = [_render(name, folder) for name in track(names, "Drawing digits")]
        csv.writer(table).writerows([columns, *rows])


def _render(name: str, folder: Path) -> list[str]:
    digits, random = true_digits(name), Random(f"distort {name}")
    files = [f"{name}_{place}.png" for place in range(len(digits))]
    for file, (digit, font) in zip(files, digits, strict=True):
        draw(digit, font, random).save(folder / file, compress_level=1)
    return [name, SUM_TEXT, SUM, str(sum(digit for digit, _ in digits)), *files]
