"""From the rule file to the first answer, each time in a new process."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import torch

from cmn_studio.engine.warm_up import warm_up
from tests.benchmarks.engines.measure import Settings, Unavailable, in_new_process, timed
from tests.benchmarks.engines.tables import WRONG, Row, milliseconds
from tests.benchmarks.engines.workloads import Workload, digit_sum

_ALLOWED_GROWTH = 1.5
_REPEATS = 3
_ROUNDING = 1e-6

NOTE = """Milliseconds from reading the rules to the probabilities, with the kernels loaded.
The first start has an empty circuit cache, and the second has what the first left.
Processor time leaves out the wait for a busy machine."""
SCENE_NOTE = """Milliseconds from reading the rules to the probabilities, with the kernels loaded
and an empty circuit cache, and for the same call again. The error is the largest of `auto`."""


class _Start(NamedTuple):
    seconds: float
    processor_seconds: float
    again_seconds: float
    method: str
    nodes: int
    terms: int
    answers: dict[str, list[list[float]]]
    """For each answer, every sample's probability, lower bound and upper bound."""


def rows(workloads: Sequence[Workload], settings: Settings) -> Iterator[Row]:
    for workload in workloads:
        with tempfile.TemporaryDirectory() as cache:
            work = partial(_start, workload, "auto", settings.device, cache)
            first, second = in_new_process(work, settings), in_new_process(work, settings)
        trial = workload.trial_nodes
        yield {
            "Workload": workload.name,
            "First start": milliseconds(first.seconds),
            "Processor time": milliseconds(first.processor_seconds),
            "Second start": milliseconds(second.seconds),
            "Method": first.method,
            "Products": f"{first.terms:,}",
            "Nodes": f"{first.nodes:,}",
            "Nodes allowed": _allowance(first.nodes, trial) if trial else "no limit",
        }


def scene_rows(workloads: Sequence[Workload], settings: Settings) -> Iterator[Row]:
    for workload in workloads:
        auto, exact = (_try(workload, semantics, settings) for semantics in ("auto", "exact"))
        yield {
            "Workload": workload.name,
            "Batch": str(workload.batch),
            "`auto`": _times(auto),
            "Method": auto.method if isinstance(auto, _Start) else "none",
            "Error": _error(auto, exact),
            "`exact`": _times(exact),
            "Nodes": f"{exact.nodes:,}" if isinstance(exact, _Start) else "none",
        }


def load_kernels(device: torch.device) -> None:
    """Those of a GPU load only when a circuit runs there, so one runs that no table times."""
    warm_up()
    digit = digit_sum(1)
    digit.model()(digit.query, **digit.inputs(device))


def _allowance(nodes: int, trial_nodes: int) -> str:
    allowed = int(_ALLOWED_GROWTH * trial_nodes)
    return f"{allowed:,}" + (", exceeded" if nodes > allowed else "")


def _try(workload: Workload, semantics: str, settings: Settings) -> _Start | Unavailable:
    with tempfile.TemporaryDirectory() as cache:
        work = partial(_start, workload, semantics, settings.device, cache)
        try:
            return in_new_process(work, settings)
        except Unavailable as failure:
            return failure


def _times(start: _Start | Unavailable) -> str:
    if isinstance(start, Unavailable):
        return str(start)
    return f"{milliseconds(start.seconds)}, then {milliseconds(start.again_seconds)}"


def _error(auto: _Start | Unavailable, exact: _Start | Unavailable) -> str:
    if isinstance(auto, Unavailable) or isinstance(exact, Unavailable):
        return "not compared"
    if auto.answers.keys() != exact.answers.keys():
        return f"{WRONG}: other answers"
    found, low, high = torch.tensor([auto.answers[key] for key in exact.answers]).unbind(1)
    truth = torch.tensor(list(exact.answers.values()))[:, 0]
    outside = int(((truth < low - _ROUNDING) | (truth > high + _ROUNDING)).sum())
    return f"{(found - truth).abs().max():.4f}, {outside} of {truth.numel()} outside the interval"


def _start(workload: Workload, semantics: str, device: torch.device, cache: str) -> _Start:
    os.environ["XDG_CACHE_HOME"] = cache
    load_kernels(device)
    inputs = workload.inputs(device)
    processor = time.process_time()
    reading, model = timed(partial(workload.model, semantics), device)
    ask = partial(model, workload.query, **inputs)
    answering, result = timed(ask, device)
    processor = time.process_time() - processor
    again = min(timed(ask, device)[0] for _ in range(_REPEATS))
    circuit = model.compiled(workload.query).inference.circuit
    nodes, terms = (circuit.rows, len(circuit.left)) if circuit else (0, 0)
    bounded = torch.stack([result.probabilities, result.low, result.high]).permute(2, 0, 1)
    answers = dict(zip(map(str, result.answers), bounded.tolist(), strict=True))
    return _Start(reading + answering, processor, again, result.method, nodes, terms, answers)
