"""Training on a sum so long that its probability is far below float32."""

from collections.abc import Iterator, Sequence
from functools import partial

import torch

from cmn_studio import Model
from tests.benchmarks.engines.by_hand import by_hand
from tests.benchmarks.engines.contestants import (
    Outcome,
    disagreement,
    leaves_of,
    through_normalisation,
)
from tests.benchmarks.engines.first_answers import load_kernels
from tests.benchmarks.engines.measure import Settings, race, timed
from tests.benchmarks.engines.tables import Row, agreement, milliseconds
from tests.benchmarks.engines.workloads import Inputs, Workload

NOTE = """Milliseconds for forward plus backward of the mean negative log-probability of a wrong
target, from float32 inputs. The reference is hand-written torch in float64."""


def rows(workloads: Sequence[Workload], settings: Settings) -> Iterator[Row]:
    for workload in workloads:
        load_kernels(settings.device)
        inputs = workload.inputs(settings.device)
        inputs["target"] = inputs["target"].roll(1, dims=0)
        steps = {
            "ours": partial(_ours, workload.model(), workload.query, inputs),
            "reference": partial(_reference, workload, inputs, settings.device),
        }
        first, found = timed(steps["ours"], settings.device)
        difference = disagreement(found, steps["reference"]())
        seconds = race(steps, settings)
        yield {
            "Workload": workload.name,
            "Batch": str(workload.batch),
            "First step": milliseconds(first),
            "Later steps": milliseconds(seconds["ours"]),
            "Reference": milliseconds(seconds["reference"]),
            "Loss": f"{-found.values.mean():.1f}",
            "Difference": agreement(difference, "the reference"),
        }


def _ours(model: Model, query: str, inputs: Inputs) -> Outcome:
    logs = model(query, **inputs).log_probabilities
    return Outcome(logs, torch.autograd.grad(-logs.mean(), leaves_of(inputs)))


def _reference(workload: Workload, inputs: Inputs, device: torch.device) -> Outcome:
    logs = by_hand(workload, device)({name: t.double() for name, t in inputs.items()}).log()
    leaves = leaves_of(inputs)
    return Outcome(logs, through_normalisation(torch.autograd.grad(-logs.mean(), leaves), leaves))
