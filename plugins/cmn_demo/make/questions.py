"""Questions about the held-out scenes, answered from the true solids rather than by the engine."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, cycle, product
from typing import NamedTuple

from cmn_clevr.camera import DIRECTIONS
from cmn_clevr.scenes import VALUES, Solid
from cmn_demo.scenes import layout

Solids = Sequence[Solid]

_PER_IMAGE = 4
_TONES = {"warm": ("red", "brown", "yellow"), "cool": ("green", "cyan", "blue", "purple")}
_EXTREMES = {"leftmost": "left", "rightmost": "right", "nearest": "front"}
_SIDES = {"left": "left of", "right": "right of", "front": "in front of", "behind": "behind"}


class Question(NamedTuple):
    question: str
    query: str
    answer: str | int


class Mention(NamedTuple):
    """A way to point at exactly one solid."""

    solid: Solid
    attributes: tuple[str, ...]

    def __str__(self) -> str:
        words = [getattr(self.solid, attribute) for attribute in self.attributes]
        return " ".join(["the", *words] + ([] if "shape" in self.attributes else ["object"]))

    def goal(self, variable: str) -> str:
        tests = [f"{name}({variable}, {getattr(self.solid, name)})" for name in self.attributes]
        body = ", ".join(tests)
        return f"unique({variable}, ({body}))" if len(tests) > 1 else f"unique({variable}, {body})"


def questions_about(images: Sequence[str]) -> list[dict[str, str | int]]:
    """Take the families in turn, and from each the answer that it has given least often."""
    rng, families = random.Random("demo questions"), cycle(_FAMILIES)
    given: Counter[tuple[object, str | int]] = Counter()
    entries: list[dict[str, str | int]] = []
    for number, image in enumerate(images, start=1):
        solids = layout(image).solids
        while len(entries) < number * _PER_IMAGE:
            family = next(families)
            if options := list(family(solids)):
                rng.shuffle(options)
                chosen = min(options, key=lambda option: given[family, option.answer])
                given[family, chosen.answer] += 1
                entries.append({"image_filename": image, **chosen._asdict()})
    return entries


def _mentions(solids: Solids, *wordings: tuple[str, ...]) -> Iterator[Mention]:
    """For each solid, the first of the wordings that fits no other."""
    for solid in solids:
        for names in wordings:
            alike = [s for s in solids if all(getattr(s, n) == getattr(solid, n) for n in names)]
            if len(alike) == 1:
                yield Mention(solid, names)
                break


def _by_form(solids: Solids) -> Iterator[Mention]:
    return _mentions(solids, ("shape",), ("size", "shape"), ("material", "shape"))


def _by_color(solids: Solids) -> Iterator[Mention]:
    return _mentions(solids, ("color",), ("size", "color"))


def _along(solid: Solid, direction: str) -> float:
    """Solids never stand level in these scenes, so comparing this decides a relation."""
    return float(solid.centre @ DIRECTIONS[direction])


def _yes_no(truth: bool) -> str:
    return "yes" if truth else "no"


def _color_of(solids: Solids) -> Iterator[Question]:
    for it in _by_form(solids):
        query = f"{it.goal('_A')}, color(_A, Color)"
        yield Question(f"What color is {it}?", query, it.solid.color)


def _form_of(solids: Solids) -> Iterator[Question]:
    for it, name in product(_by_color(solids), ("shape", "material")):
        query = f"{it.goal('_A')}, {name}(_A, {name.title()})"
        yield Question(f"What {name} is {it}?", query, getattr(it.solid, name))


def _count_color(solids: Solids) -> Iterator[Question]:
    for color in VALUES["color"]:
        count = sum(solid.color == color for solid in solids)
        yield Question(f"How many objects are {color}?", f"count(X, color(X, {color}), N)", count)


def _count_tone(solids: Solids) -> Iterator[Question]:
    for tone, colors in _TONES.items():
        count = sum(solid.color in colors for solid in solids)
        yield Question(f"How many objects have a {tone} color?", f"count(X, {tone}(X), N)", count)


def _rolling_color(solids: Solids) -> Iterator[Question]:
    for color in VALUES["color"]:
        truth = any(solid.color == color and solid.shape != "cube" for solid in solids)
        query = f"color(_X, {color}), can_roll(_X)"
        yield Question(f"Is there something {color} that can roll?", query, _yes_no(truth))


def _extreme_color(solids: Solids) -> Iterator[Question]:
    for extreme, direction in _EXTREMES.items():
        color = max((_along(solid, direction), solid.color) for solid in solids)[1]
        query = f"{extreme}(_A), color(_A, Color)"
        yield Question(f"What color is the {extreme} object?", query, color)


def _shared_color(solids: Solids) -> Iterator[Question]:
    for it in _by_form(solids):
        truth = sum(solid.color == it.solid.color for solid in solids) > 1
        query = f"{it.goal('_A')}, same_color(_A, _B)"
        yield Question(f"Is anything else the same color as {it}?", query, _yes_no(truth))


def _count_rolling_beside(solids: Solids) -> Iterator[Question]:
    for it, (side, words) in product(_by_color(solids), _SIDES.items()):
        beside = [solid for solid in solids if _along(solid, side) > _along(it.solid, side)]
        query = f"{it.goal('_A')}, count(X, ({side}(X, _A), can_roll(X)), N)"
        count = sum(solid.shape != "cube" for solid in beside)
        yield Question(f"How many objects {words} {it} can roll?", query, count)


def _tone_between(solids: Solids) -> Iterator[Question]:
    for (one, other), (tone, colors) in product(combinations(_by_form(solids), 2), _TONES.items()):
        low, high = sorted(_along(it.solid, "right") for it in (one, other))
        truth = any(low < _along(s, "right") < high and s.color in colors for s in solids)
        text = f"From left to right, is anything of a {tone} color between {one} and {other}?"
        query = f"{one.goal('_A')}, {other.goal('_B')}, in_between(_X, _A, _B), {tone}(_X)"
        yield Question(text, query, _yes_no(truth))


def _stacking(solids: Solids) -> Iterator[Question]:
    flat = [solid for solid in solids if solid.shape != "sphere"]
    for it in _by_color(solids):
        bears = it.solid in flat and it.solid.size == "large"
        truth = bears and any(solid.size == "small" for solid in flat)
        query = f"{it.goal('_A')}, can_stack_on(_X, _A)"
        yield Question(f"Can anything be stacked on {it}?", query, _yes_no(truth))


_FAMILIES: tuple[Callable[[Solids], Iterator[Question]], ...] = (
    _color_of,
    _count_tone,
    _rolling_color,
    _count_rolling_beside,
    _extreme_color,
    _shared_color,
    _count_color,
    _form_of,
    _tone_between,
    _stacking,
)
