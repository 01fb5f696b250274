"""The demo's held-out questions, said in terms of attention maps."""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from cmn_studio.plugin import resource

_SIDES = {"leftmost": "left", "rightmost": "right", "nearest": "front"}


class Chain:
    """Writes a query, goal by goal. A map is the name of a variable."""

    def __init__(self) -> None:
        self.scene = "_A"
        self._goals = [f"scene({self.scene})"]

    def step(self, predicate: str, *arguments: str) -> str:
        made = f"_{chr(ord('A') + len(self._goals))}"
        self._goals.append(f"{predicate}({', '.join([*arguments, made])})")
        return made

    def attend(self, given: str, *concepts: str) -> str:
        for concept in concepts:
            given = self.step("attend", given, concept)
        return given

    def find(self, *concepts: str) -> str:
        return self.attend(self.scene, *concepts)

    def query(self, ending: str) -> str:
        return ", ".join([*self._goals, ending])


def write_held_out(folder: Path) -> None:
    """The demo's held-out images, without their scene graphs, which no map could use."""
    folder.mkdir(parents=True)
    source = resource("demo", "test")
    questions = json.loads((source / "questions.json").read_text(encoding="utf-8"))["questions"]
    for image in {question["image_filename"] for question in questions}:
        shutil.copyfile(source / image, folder / image)
    translated = [{**question, "query": translate(question["query"])} for question in questions]
    (folder / "questions.json").write_text(json.dumps({"questions": translated}), encoding="utf-8")


def translate(query: str) -> str:
    """A ``unique`` becomes the map of whatever fits it, so ``it`` and ``other`` are maps."""
    chain, mentioned = Chain(), []
    while found := re.match(r"unique\(_[AB], (\(.+?\)\)|.+?\))\), ", query):
        mentioned.append(chain.find(*re.findall(r"(\w+)\)", found[1])))
        query = query[found.end() :]
    for pattern, ending in _ENDINGS.items():
        if found := re.fullmatch(pattern, query):
            return chain.query(ending(chain, *mentioned, *found.groups()))
    raise ValueError(f"no translation is known for {query}")


def _count_beside(chain: Chain, it: str, side: str) -> str:
    return f"count({chain.attend(chain.step('relate', it, side), 'round_shape')}, N)"


def _between(chain: Chain, it: str, other: str, tone: str) -> str:
    return f"exist({chain.attend(chain.step('in_between', it, other), f'{tone}_color')})"


def _stacking(chain: Chain, it: str) -> str:
    base = chain.attend(it, "large", "flat_topped_shape")
    return f"exist({base}), exist({chain.find('small', 'flat_topped_shape')})"


_ENDINGS: dict[str, Callable[..., str]] = {
    r"(\w+)\(_A, ([A-Z]\w+)\)": lambda chain, it, name, value: f"query({it}, {name}, {value})",
    r"count\(X, color\(X, (\w+)\), N\)": lambda chain, color: f"count({chain.find(color)}, N)",
    r"count\(X, (\w+)\(X\), N\)": lambda chain, tone: f"count({chain.find(f'{tone}_color')}, N)",
    r"color\(_X, (\w+)\), can_roll\(_X\)": lambda chain, color: (
        f"exist({chain.find(color, 'round_shape')})"
    ),
    r"(\w+)\(_A\), color\(_A, Color\)": lambda chain, extreme: (
        f"query({chain.step('extreme', chain.scene, _SIDES[extreme])}, color, Color)"
    ),
    r"same_color\(_A, _B\)": lambda chain, it: f"exist({chain.step('same', it, 'color')})",
    r"count\(X, \((\w+)\(X, _A\), can_roll\(X\)\), N\)": _count_beside,
    r"in_between\(_X, _A, _B\), (\w+)\(_X\)": _between,
    r"can_stack_on\(_X, _A\)": _stacking,
}
