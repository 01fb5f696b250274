"""A user's ``Dataset`` as the samples of a project."""

import hashlib
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Number
from threading import Lock
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from cmn_studio.engine.questions import NO, YES, Posed
from cmn_studio.errors import MissingInput, StudioError, UsersFault
from cmn_studio.plugin import Cell, OwnInputs
from cmn_studio.project import sheets
from cmn_studio.studio.live import pictures

_ITEMS_IN_FINGERPRINT = 16


class Items:
    """The first ``limit`` items. ``depths`` has the inputs that the rules read; see ``parts``."""

    def __init__(self, dataset: Any, depths: Mapping[str, int], limit: int | None) -> None:
        if not (hasattr(dataset, "__len__") and hasattr(dataset, "__getitem__")):
            hint = "; for a DataLoader, give its .dataset" if hasattr(dataset, "dataset") else ""
            raise StudioError(f"the data set needs a length and items by index{hint}")
        self._dataset, self.depths = dataset, depths
        self.total = len(dataset)
        self.count = self.total if limit is None else min(self.total, limit)
        if self.count < 1:
            raise StudioError("there are no items to show")
        self._reading = Lock()
        self._kept: dict[int, Mapping[str, Any]] | None = None
        if self._digest(0) != self._digest(0):
            self._kept = {}  # It has a source of chance of its own, so each item is read once.

    def name(self, index: int) -> str:
        return f"{index:0{len(str(self.total - 1))}}.png"

    def item(self, index: int) -> Mapping[str, Any]:
        try:
            with self._reading, _seeded(index):
                item = (self._kept or {}).get(index) or self._dataset[index]
                if self._kept is not None:
                    self._kept[index] = item
        except Exception as error:
            raise UsersFault(f"item {index} of the data set", error) from error
        if not isinstance(item, Mapping):
            wanted = ", ".join(f'"{name}": ...' for name in self.depths)
            raise StudioError(
                f"item {index} of the data set is a {type(item).__name__}; "
                f"it must be a dictionary of inputs, such as {{{wanted}}}"
            )
        return item

    def inputs(self, sample: str) -> OwnInputs:
        number = sample.removesuffix(".png")
        if not (number.isascii() and number.isdigit() and int(number) < self.total):
            raise MissingInput(f"{sample} is no item of the data set")
        tensors = self._tensors(self.item(int(number)))
        parts = pictures.parts(tensors, self.depths)
        boxes = sheets.cells([pictures.size(part) for _, _, part in parts])
        cells = (Cell(name, at, box) for (name, at, _), box in zip(parts, boxes, strict=True))
        return OwnInputs(tensors, tuple(cells))

    def picture(self, item: Mapping[str, Any]) -> Image.Image:
        parts = pictures.parts(self._tensors(item), self.depths)
        if not parts:
            raise StudioError("the query gives no input of the data set to a module")
        return sheets.sheet([pictures.picture(part) for _, _, part in parts])

    def fingerprint(self) -> str:
        """Tells one data set from another by its length and the inputs of some items."""
        spread = sorted(
            {*np.linspace(0, self.total - 1, _ITEMS_IN_FINGERPRINT, dtype=int).tolist()}
        )
        return hashlib.sha256(b"%d" % self.total + b"".join(map(self._digest, spread))).hexdigest()[
            :12
        ]

    def _digest(self, index: int) -> bytes:
        digest = hashlib.sha256()
        for name, tensor in sorted(self._tensors(self.item(index)).items()):
            if name in self.depths or tensor.numel() > 1:  # A lone number is a label.
                digest.update(name.encode() + tensor.double().numpy(force=True).tobytes())
        return digest.digest()

    def _tensors(self, item: Mapping[str, Any]) -> dict[str, Tensor]:
        tensors = {
            str(name): torch.as_tensor(value.copy() if isinstance(value, np.ndarray) else value)
            for name, value in item.items()
            if isinstance(value, Tensor | Number)
            or (isinstance(value, np.ndarray) and value.dtype.kind in "biuf")
        }
        for name in self.depths.keys() - tensors.keys():
            found = f"a {type(item[name]).__name__}" if name in item else "missing"
            raise StudioError(
                f"the rules read the input {name}, which must be a tensor but is {found}; "
                f"the items have {', '.join(map(str, item))}"
            )
        return tensors


def stated_answer(posed: Posed, value: Any) -> str:
    """An item's right answer as a person would give it."""
    if isinstance(value, Tensor | np.ndarray | np.generic):
        if len(values := value.reshape(-1).tolist()) != 1:
            raise StudioError(f"an item's answer must be one value, not {len(values)}")
        (value,) = values
    if not posed.grounding.variables:
        if (truth := {True: YES, False: NO, YES: YES, NO: NO}.get(value)) is None:
            raise StudioError(f"the answer to this query is yes or no, not {value!r}")
        return truth
    is_whole = isinstance(value, float) and value.is_integer() and str(value) not in posed.options
    return str(int(value) if is_whole else value)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Random transforms then give the modules the very picture that is on screen."""
    generator = torch.default_generator
    states = generator.get_state(), random.getstate(), np.random.get_state()
    generator.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        generator.set_state(states[0])
        random.setstate(states[1])
        np.random.set_state(states[2])
