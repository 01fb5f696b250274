"""Where modules and circuits run."""

import torch

from cmn_studio.errors import StudioError


def choose_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or else the GPU where there is one."""
    if name is None or name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, dtype=torch.float64, device=name).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise StudioError(f"the device {name} cannot be used: {reason}") from None


def device_name(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
