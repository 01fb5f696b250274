"""Module weights as safetensors, which hold no code."""

from pathlib import Path

import safetensors
import safetensors.torch
from torch import nn

from cmn_studio.errors import StudioError


def dump_weights(module: nn.Module) -> bytes:
    # Copied, since safetensors refuses tied weights.
    state = {
        key: value.detach().to("cpu", copy=True).contiguous()
        for key, value in module.state_dict().items()
    }
    return safetensors.torch.save(state)


def load_weights(module: nn.Module, path: Path) -> None:
    try:
        module.load_state_dict(safetensors.torch.load_file(path))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise StudioError(
            f"cannot load the weights {path}: {error}. Restore an earlier version of the weights"
        ) from None
