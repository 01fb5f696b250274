"""Copies of users' modules, which may hold things that cannot be copied."""

import copy
from collections.abc import Mapping
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn


def copies_of(modules: Mapping[str, nn.Module], *, share: bool = False) -> dict[str, nn.Module]:
    """Parts that modules have in common stay so. With ``share``, tensors are not copied."""
    kept: dict[int, Any] = {}
    for part in (part for module in modules.values() for part in module.modules()):
        for value in vars(part).values():
            kept |= _stand_ins(value)
        if share:
            kept |= {id(t): t for t in chain(part.parameters(False), part.buffers(False))}
    copies = copy.deepcopy(dict(modules), kept)
    for parameter in (p for module in copies.values() for p in module.parameters()):
        if not parameter.is_leaf:  # TorchScript copies its parameters differentiably.
            parameter.detach_().requires_grad_()
    return copies


def _stand_ins(value: object) -> dict[int, Any]:
    """For an activation that a module has kept, and for what has no copy, such as a lock."""
    if isinstance(value, Tensor):
        return {} if value.is_leaf else {id(value): value.detach()}
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return {key: own for item in items for key, own in _stand_ins(item).items()}
    if isinstance(value, nn.Module | torch.ScriptModule) or hasattr(value, "__deepcopy__"):
        return {}
    try:
        copy.copy(value)
    except TypeError:
        return {id(value): value}
    return {}
