"""Reads and writes a folder of weights."""

import hashlib
from pathlib import Path

from safetensors.torch import load, load_file, save_file
from torch import nn

from cmn_clevr.backbone import ClevrBackbone
from cmn_clevr.heads import new_heads

BACKBONE_FILE = "backbone.safetensors"
HEADS_FILE = "heads.safetensors"
# Part of the cache key: raise it when the code, rather than the weights, changes the features.
_FEATURES_VERSION = 1


def read_backbone(folder: Path) -> ClevrBackbone:
    content = (folder / BACKBONE_FILE).read_bytes()
    backbone = ClevrBackbone(
        f"clevr-{_FEATURES_VERSION}-{hashlib.sha256(content).hexdigest()[:16]}"
    )
    backbone.load_state_dict(load(content))
    return backbone.requires_grad_(False)


def read_heads(folder: Path) -> dict[str, nn.Module]:
    heads = new_heads()
    heads.load_state_dict(load_file(folder / HEADS_FILE))
    return dict(heads.items())


def write_weights(module: nn.Module, file: Path) -> None:
    """Half precision halves the download, and is finer than the bfloat16 used in training."""
    state = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).contiguous()
        for name, tensor in module.state_dict().items()
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    save_file(state, file)
