"""Sum and addition as one would write them in torch, with no reasoner."""

from collections.abc import Callable

import torch
from torch import Tensor

from tests.benchmarks.engines.measure import Unavailable
from tests.benchmarks.engines.workloads import Inputs, Workload


def by_hand(workload: Workload, device: torch.device) -> Callable[[Inputs], Tensor]:
    """A function from the inputs to ``[batch, answers]``, with the sums in rising order."""
    size = workload.size
    if workload.family == "sum" and isinstance(size, int):
        places = [_places(9 * done + 1, 10, device) for done in range(1, size)]
        return lambda inputs: _sum(inputs["digits"], places)
    if workload.family == "addition":
        of_digits, with_carry = _places(10, 10, device), _places(19, 2, device)
        return lambda inputs: _addition(inputs, of_digits, with_carry)
    raise Unavailable("not written")


def _places(first: int, second: int, device: torch.device) -> Tensor:
    return (torch.arange(first)[:, None] + torch.arange(second)).flatten().to(device)


def _add(first: Tensor, second: Tensor, places: Tensor) -> Tensor:
    """The distribution of the sum of two numbers, each ``[batch, values]``."""
    total = first.new_zeros(len(first), first.shape[1] + second.shape[1] - 1)
    return total.index_add(1, places, (first[:, :, None] * second[:, None]).flatten(1))


def _sum(digits: Tensor, places: list[Tensor]) -> Tensor:
    total, *others = digits.unbind(1)
    for digit, place in zip(others, places, strict=True):
        total = _add(total, digit, place)
    return total


def _addition(inputs: Inputs, of_digits: Tensor, with_carry: Tensor) -> Tensor:
    a, b = inputs["a"], inputs["b"]
    columns = _add(a.flatten(0, 1), b.flatten(0, 1), of_digits).unflatten(0, a.shape[:2])
    *targets, last = inputs["target"].unbind(1)
    carry = a.new_zeros(len(a), 2)
    carry[:, 0] = 1
    for column, target in zip(columns.unbind(1), targets, strict=True):
        carry = (_add(column, carry, with_carry).view(-1, 2, 10) * target[:, None]).sum(2)
    return (carry * last[:, :2]).sum(1, keepdim=True)
