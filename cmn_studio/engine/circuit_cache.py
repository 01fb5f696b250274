"""Keeps circuits that were slow to compile on disk, by the structure of their gates."""

import hashlib
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import platformdirs

from cmn_studio.engine.circuit import Circuit
from cmn_studio.engine.compile import compile_exact
from cmn_studio.engine.gates import Gates
from cmn_studio.engine.semantics import Budget

_FORMAT = 1
"""Raise this when the compiler would give another result."""
_FEWEST_GATES = 64
_WORTH_KEEPING_SECONDS = 0.02
MAX_BYTES = 1 << 30
MAX_ENTRIES = 2000


def folder() -> Path:
    return platformdirs.user_cache_path("cmn-studio", appauthor=False) / "circuits"


def cached_circuit(gates: Gates, budget: Budget) -> Circuit | None:
    """``compile_exact``. That nothing fits the budget is remembered too."""
    if len(gates.code) < _FEWEST_GATES:
        return compile_exact(gates, budget)
    digest = hashlib.sha256(repr((_FORMAT, budget, len(gates.code), len(gates.roots))).encode())
    for array in (gates.code, gates.roots, gates.offsets):
        digest.update(array.tobytes())
    entry = folder() / f"{digest.hexdigest()}.npz"
    # The archive's checksums catch a damaged entry, which is then compiled again.
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), entry.open("rb") as file:
        stored = np.load(file)
        return Circuit(int(gates.offsets[-1]), *stored.values()) if stored.files else None
    started = time.thread_time()
    circuit = compile_exact(gates, budget)
    if time.thread_time() - started > _WORTH_KEEPING_SECONDS:
        with suppress(OSError):
            _keep(entry, circuit)
    return circuit


def _keep(entry: Path, circuit: Circuit | None) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=entry.parent, delete=False) as file:
        np.savez(file, *(circuit.arrays if circuit else ()))
    Path(file.name).replace(entry)
    newest_first = sorted(
        ((p.stat(), p) for p in entry.parent.iterdir()), key=lambda e: -e[0].st_mtime
    )
    total = 0
    for count, (status, path) in enumerate(newest_first):
        total += status.st_size
        if total > MAX_BYTES or count >= MAX_ENTRIES:
            path.unlink()
