"""Time the reasoner beside KLay, DeepProbLog and hand-written torch, and print Markdown tables.

    pip install -e '.[benchmark]' && pip install --no-deps deepproblog==2.1.0
    CMN_STUDIO_DATA=DATA python -m tests.benchmarks.engines

DeepProbLog is installed without its dependencies because it asks for torchvision, which only its
examples use. The exit status is 1 if any values or gradients disagree.
"""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

import torch

from cmn_studio.modules.devices import choose_device, device_name
from tests.benchmarks.engines import first_answers, long_addition, throughput, workloads
from tests.benchmarks.engines.measure import Settings, keep_freed_memory
from tests.benchmarks.engines.tables import Row, print_table
from tests.benchmarks.engines.workloads import Workload

TABLES = {
    "main": ("Forward plus backward", throughput.NOTE, workloads.MAIN),
    "digits": ("Other numbers of digits", "As for the main workloads.", workloads.OTHER_DIGITS),
    "batches": ("Other batch sizes", "As for the main workloads.", workloads.OTHER_BATCHES),
    "first": ("Rules to first answer", first_answers.NOTE, workloads.MAIN),
    "scene": ("Scene queries", first_answers.SCENE_NOTE, workloads.SCENES),
    "long": ("100-digit addition", long_addition.NOTE, (workloads.LONG_ADDITION,)),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    add("--workloads", nargs="+", default=["*"], metavar="NAME", help="such as sum-15 or 'grid-*'")
    rivals = list(throughput.RIVALS)
    add("--engines", nargs="*", choices=rivals, default=rivals, help="those to run beside ours")
    add("--device", default="cpu")
    add("--threads", type=int, default=1)
    add("--seconds", type=float, default=1.0, help="of timing for each engine and workload")
    add(
        "--limit", type=float, default=60.0, help="seconds allowed to DeepProbLog or a first answer"
    )
    options = parser.parse_args()
    if "CMN_STUDIO_DATA" not in os.environ or not workloads.MAIN[0].rules.is_file():
        parser.error("set CMN_STUDIO_DATA to the folder that holds benchmarks/sum.pl")
    known = [workload for table in options.tables for workload in TABLES[table][2]]
    for pattern in options.workloads:
        if not matching(known, [pattern]):
            names = ", ".join(dict.fromkeys(workload.name for workload in known))
            parser.error(f"no workload matches {pattern}; these tables have {names}")
    return options


def matching(known: Sequence[Workload], patterns: Sequence[str]) -> list[Workload]:
    return [workload for workload in known if any(fnmatch(workload.name, p) for p in patterns)]


def hardware(device: torch.device) -> str:
    details = Path("/proc/cpuinfo")
    if device.type == "cpu" and details.is_file():
        for line in details.read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return device_name(device)


def versions() -> Iterator[str]:
    yield f"Python {platform.python_version()}"
    for package in ("torch", "numba", "triton", "klaycircuits", "deepproblog"):
        try:
            yield f"{package} {metadata.version(package)}"
        except metadata.PackageNotFoundError:
            yield f"no {package}"


def rows(table: str, options: argparse.Namespace, settings: Settings) -> Iterator[Row]:
    chosen = matching(TABLES[table][2], options.workloads)
    if table == "first":
        return first_answers.rows(chosen, settings)
    if table == "scene":
        return first_answers.scene_rows(chosen, settings)
    if table == "long":
        return long_addition.rows(chosen, settings)
    return throughput.rows(chosen, options.engines, settings)


def main() -> int:
    options = parse()
    settings = Settings(
        choose_device(options.device), options.threads, options.seconds, options.limit
    )
    torch.set_num_threads(settings.threads)
    keep_freed_memory()
    print(f"{hardware(settings.device)}; threads: {settings.threads}; {', '.join(versions())}.")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        right = [print_table(*TABLES[t][:2], rows(t, options, settings)) for t in options.tables]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
