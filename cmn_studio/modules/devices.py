"""Where modules and circuits run."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import nn

from cmn_studio.errors import StudioError

_SMALL_MODULES = 1_000_000


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or else the GPU where there is one."""
    if name is None or name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, dtype=torch.float64, device=name).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise StudioError(f"the device {name} cannot be used: {reason}") from None


@contextmanager
def threads_for(modules: Iterable[nn.Module]) -> Iterator[None]:
    """Run small networks on one thread.

    On a busy machine, waiting for a second thread makes each tiny layer take milliseconds.
    """
    threads = torch.get_num_threads()
    if threads == 1 or sum(p.numel() for m in modules for p in m.parameters()) > _SMALL_MODULES:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def device_name(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
