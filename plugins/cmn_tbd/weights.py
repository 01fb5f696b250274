"""Makes the modules, and reads a folder of weights."""

import hashlib
from pathlib import Path

from safetensors.torch import load, load_file
from torch import nn

from cmn_clevr.scenes import VALUES
from cmn_tbd.answers import Compare, Count, Exist, Query
from cmn_tbd.attention import And, Attend, Converse, Or, Relate, Relation, Same, Scene, Without
from cmn_tbd.stem import Stem

STEM_FILE = "stem.safetensors"
MODULES_FILE = "modules.safetensors"
RELATIONS = "right", "front"
# Part of the cache key: raise it when the code, rather than the weights, changes the features.
_FEATURES_VERSION = 1


def new_modules() -> nn.ModuleDict:
    modules = [
        *(Attend(value) for values in VALUES.values() for value in values),
        *(Relation(name) for name in RELATIONS),
        *(Same(f"same_{name}") for name in VALUES),
        *(Query(f"query_{name}", len(values)) for name, values in VALUES.items()),
        *(Compare(f"compare_{name}") for name in VALUES),
        *(kind() for kind in (Count, Exist, Scene, Relate, Converse, And, Or, Without)),
    ]
    return nn.ModuleDict({str(module.attached_to()): module for module in modules})


def read_stem(folder: Path) -> Stem:
    content = (folder / STEM_FILE).read_bytes()
    stem = Stem(f"tbd-{_FEATURES_VERSION}-{hashlib.sha256(content).hexdigest()[:16]}")
    stem.load_state_dict(load(content))
    return stem.requires_grad_(False)


def read_modules(folder: Path) -> dict[str, nn.Module]:
    modules = new_modules()
    modules.load_state_dict(load_file(folder / MODULES_FILE))
    return dict(modules.items())
