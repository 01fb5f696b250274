"""DeepProbLog's exact engine on the same rule files. It takes one sample at a time."""

import time
import warnings
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from tests.benchmarks.engines.contestants import (
    Outcome,
    Task,
    differentiate,
    leaves_of,
    through_normalisation,
)
from tests.benchmarks.engines.measure import Settings, Unavailable, in_new_process
from tests.benchmarks.engines.workloads import Inputs, Workload

SAMPLES = 3

_failures: dict[str, Unavailable] = {}
"""By workload, because a program that does not compile at one batch size will not at another."""


def deepproblog(task: Task, settings: Settings) -> tuple[float, Outcome]:
    """Seconds for the batch, scaled from its fastest few samples, and the outcome of those."""
    name, mix = task.workload.name, task.mix[:SAMPLES].tolist()
    if name in _failures:
        raise _failures[name]
    work = partial(_run, task.workload, [answer.get("S") for answer in task.answers], mix)
    try:
        seconds, values, gradients = in_new_process(work, replace(settings, threads=1))
    except Unavailable as failure:
        _failures[name] = failure
        raise
    outcome = Outcome(torch.tensor(values), [torch.tensor(part) for part in gradients])
    return seconds * task.workload.batch, outcome


def _run(
    workload: Workload, sums: list[Any], mix: list[list[float]]
) -> tuple[float, list[Any], list[Any]]:
    """Results are lists: a tensor would be shared with a process that is about to end."""
    sample: Inputs = {}
    model, query = _compile(workload, sample)
    inputs, times, values, gradients = workload.inputs(), [], [], []
    for number, row in enumerate(torch.tensor(mix)):
        for name, tensor in inputs.items():
            sample[name] = tensor[number].detach().requires_grad_(tensor.requires_grad)
        # A sample takes too long to slip in between other programs' turns on the processor.
        start = time.process_time()
        found = model.solve([query])[0].result
        by_sum = {None if sums == [None] else int(term.args[-1]): p for term, p in found.items()}
        outcome = differentiate(torch.stack([by_sum[s] for s in sums]), row, leaves_of(sample))
        times.append(time.process_time() - start)
        values.append(outcome.values.tolist())
        gradients.append(through_normalisation(outcome.gradients, leaves_of(sample)))
    return min(times), values, [torch.stack(g).tolist() for g in zip(*gradients, strict=True)]


def _compile(workload: Workload, sample: Inputs) -> tuple[Any, Any]:
    """A model that reads its inputs from ``sample``, with the query's circuit in its cache."""
    warnings.filterwarnings("ignore", module="deepproblog")
    from deepproblog.engines import ExactEngine
    from deepproblog.model import Model
    from deepproblog.network import Network
    from deepproblog.query import Query
    from problog.logic import Term

    def read(term: Any) -> tuple[Tensor]:
        return (sample[term.functor][int(term.args[0])],)

    networks = [Network(module, name) for name, module in workload.modules.items()]
    for network in networks:
        network.function = read
    model, query = Model(workload.rules, networks), Query(Term.from_string(workload.query))
    with redirect_stdout(None):  # It would print into the table.
        model.set_engine(ExactEngine(model), cache=True)
    model.solver.cache.get(query)
    return model, query
