"""Train the stem and the modules on rendered scenes."""

import argparse
import logging
from pathlib import Path

import torch

from cmn_clevr.weights import write_weights
from cmn_tbd.stem import Stem
from cmn_tbd.train.modules import train_modules
from cmn_tbd.train.scenes import rendered_scenes
from cmn_tbd.train.stem import train_stem
from cmn_tbd.weights import MODULES_FILE, STEM_FILE, new_modules, read_stem

_STEM_SCENES, _MODULE_SCENES = 6000, 1500
_STEM_STEPS, _MODULE_STEPS = 10000, 3000


def main() -> None:
    parser = argparse.ArgumentParser("python -m cmn_tbd.train", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the weights")
    parser.add_argument("--keep-stem", action="store_true", help="train only the modules")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_num_threads(1)
    if not options.keep_stem:
        torch.manual_seed(0)
        train_stem(stem := Stem(), rendered_scenes(range(_STEM_SCENES)), _STEM_STEPS)
        write_weights(stem, options.out / STEM_FILE)
    # These scenes are new to the stem, and so show its mistakes.
    scenes = rendered_scenes(range(_STEM_SCENES, _STEM_SCENES + _MODULE_SCENES))
    torch.manual_seed(0)
    train_modules(modules := new_modules(), read_stem(options.out), scenes, _MODULE_STEPS)
    write_weights(modules, options.out / MODULES_FILE)


if __name__ == "__main__":
    main()
