"""Forward plus backward, ours beside the other engines."""

from collections.abc import Iterator, Sequence

from tests.benchmarks.engines import contestants
from tests.benchmarks.engines.contestants import Task, disagreement
from tests.benchmarks.engines.measure import Settings, describe, race
from tests.benchmarks.engines.tables import Row, agreement, milliseconds
from tests.benchmarks.engines.with_deepproblog import SAMPLES, deepproblog
from tests.benchmarks.engines.workloads import Workload

RIVALS = {"klay": "KLay", "torch": "Hand-written torch", "deepproblog": "DeepProbLog"}
_IN_PROCESS = {"klay": contestants.klay, "torch": contestants.hand_written}
_WARM_UP_STEPS = 3
"""torch.compile records its CUDA graphs during the first calls."""

NOTE = f"""Milliseconds for forward plus backward, and in brackets how many times faster ours is.
Ours runs from the rule files through `cmn.Model`; KLay gets our circuit and ready weights.
DeepProbLog runs on the CPU, and its processor time is scaled up from the fastest of {SAMPLES}
samples, without compiling.
The difference is the largest between ours and any other, in values or gradients, relative to
each sample's largest."""


def rows(workloads: Sequence[Workload], rivals: Sequence[str], settings: Settings) -> Iterator[Row]:
    for workload in workloads:
        yield _compare(Task(workload, settings.device), rivals, settings)


def _compare(task: Task, rivals: Sequence[str], settings: Settings) -> Row:
    steps = {"ours": contestants.ours(task).step}
    expected = steps["ours"]()
    seconds, errors, cells = {}, {}, {}
    for rival in rivals:
        try:
            if rival in _IN_PROCESS:
                step, comparable = _IN_PROCESS[rival](task)
                for _ in range(_WARM_UP_STEPS):
                    step()
                errors[rival], steps[rival] = disagreement(comparable(step()), expected), step
            else:
                seconds[rival], outcome = deepproblog(task, settings)
                errors[rival] = disagreement(outcome, expected)
        except Exception as error:
            cells[rival] = describe(error)
    seconds |= race(steps, settings)
    for rival in errors:
        ratio = seconds[rival] / seconds["ours"]
        cells[rival] = f"{milliseconds(seconds[rival])} ({ratio:,.{int(ratio < 100)}f}×)"
    worst = max(errors, key=errors.__getitem__, default=None)
    return {
        "Workload": task.workload.name,
        "Batch": f"{task.workload.batch:,}",
        "Ours": milliseconds(seconds["ours"]),
        **{RIVALS[rival]: cells[rival] for rival in rivals},
        "Difference": agreement(errors[worst], RIVALS[worst]) if worst else "not compared",
    }
