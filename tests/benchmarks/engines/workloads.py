"""The programs under ``$CMN_STUDIO_DATA/benchmarks``, with their queries and random inputs."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn

import cmn_studio as cmn

Inputs = dict[str, Tensor]


@dataclass(frozen=True)
class Workload:
    """``trial_nodes`` is the circuit size that the workloads' README gives, where it gives one."""

    family: str
    size: int | str
    query: str
    batch: int = 64
    trial_nodes: int | None = None

    @property
    def name(self) -> str:
        return f"{self.family}-{self.size}"

    @property
    def rules(self) -> Path:
        return Path(os.environ["CMN_STUDIO_DATA"]) / "benchmarks" / f"{self.family}.pl"

    @property
    def modules(self) -> dict[str, nn.Module]:
        return {name: nn.Identity() for name in _FAMILIES[self.family][0]}

    def model(self, semantics: str = "exact") -> cmn.Model:
        return cmn.Model(cmn.Program.from_file(self.rules), self.modules, semantics)

    def inputs(self, device: torch.device | str = "cpu") -> Inputs:
        """The same float32 tensors every time. All but the label need a gradient."""
        torch.manual_seed(0)
        drawn = _FAMILIES[self.family][1](self.batch, self.size)
        return {name: t.to(device).requires_grad_(name != "target") for name, t in drawn.items()}


def _choices(*shape: int) -> Tensor:
    return torch.randn(shape).softmax(-1)


def _addition(batch: int, size: int) -> Inputs:
    """The digits lean towards two numbers with the target as their sum.

    Against a random target, 40 digits would underflow the rivals' float32.
    """
    digits = torch.randint(10, (2, batch, size))
    total = nn.functional.pad(digits.sum(0), (0, 1))
    for place in range(size):
        total[:, place + 1] += total[:, place] // 10
    a, b = (torch.randn(2, batch, size, 10) + 4 * nn.functional.one_hot(digits, 10)).softmax(-1)
    return {"a": a.clone(), "b": b.clone(), "target": nn.functional.one_hot(total % 10, 10).float()}


def _scene(batch: int, _: str) -> Inputs:
    sizes = {"colors": 8, "shapes": 3, "materials": 2}
    attributes = {name: _choices(batch, 10, values) for name, values in sizes.items()}
    return {**attributes, "pairs": torch.rand(batch, 100, 1)}


_FAMILIES: dict[str, tuple[tuple[str, ...], Callable[..., Inputs]]] = {
    "sum": (("digit_net",), lambda batch, size: {"digits": _choices(batch, size, 10)}),
    "addition": (("digit_net", "given"), _addition),
    "grid": (("edge_net",), lambda batch, size: {"edges": torch.rand(batch, 2 * size**2, 1)}),
    "sudoku": (("cell_net",), lambda batch, _: {"cells": _choices(batch, 16, 4)}),
    "scene": (("color_net", "shape_net", "material_net", "left_net"), _scene),
}


def digit_sum(size: int, trial_nodes: int | None = None) -> Workload:
    return Workload("sum", size, f"total({size}, S)", trial_nodes=trial_nodes)


def addition(size: int, trial_nodes: int | None = None) -> Workload:
    return Workload("addition", size, f"adds_up({size})", trial_nodes=trial_nodes)


MAIN = (
    digit_sum(2),
    digit_sum(15, trial_nodes=1097),
    addition(15, trial_nodes=496),
    Workload("grid", 5, "crossing(5)", trial_nodes=1149),
    Workload("grid", 6, "crossing(6)", trial_nodes=4971),
    Workload("sudoku", 4, "valid", trial_nodes=503),
)
OTHER_DIGITS = tuple(make(size) for make in (digit_sum, addition) for size in (7, 13, 40))
OTHER_BATCHES = tuple(replace(workload, batch=batch) for batch in (1, 4096) for workload in MAIN)
SCENES = tuple(
    Workload("scene", name, query, batch)
    for name, query in (
        ("exists", "red_cube_left_of_metal_sphere"),
        ("count", "count(X, picked(X), N)"),
    )
    for batch in (1, 64)
)
LONG_ADDITION = addition(100)
