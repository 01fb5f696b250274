"""Makes the vocabulary and fits the heads of the photos template."""

import argparse
from pathlib import Path

import torch

from cmn_photos.train.fit import fit_heads
from cmn_photos.train.hierarchy import Hierarchy
from cmn_photos.train.measure import cross_validate
from cmn_photos.train.scenes import read_scenes
from cmn_photos.vocabulary import read_vocabulary, write_vocabulary
from cmn_photos.weights import VOCABULARY_FILE, read_backbone, write_heads
from cmn_studio.plugin import resource


def main() -> None:
    options = _parser().parse_args()
    torch.set_num_threads(1)  # Sums then have one order, so a run can be repeated exactly.
    options.out.mkdir(parents=True, exist_ok=True)
    hierarchy = Hierarchy(resource("photos", "things.pl"))
    write_vocabulary(hierarchy.vocabulary(), options.out / VOCABULARY_FILE)
    vocabulary = read_vocabulary(options.out / VOCABULARY_FILE)
    scenes = read_scenes(options.gqa, read_backbone(options.out), hierarchy)
    torch.manual_seed(options.seed)
    write_heads(fit_heads(scenes, vocabulary, hierarchy), options.out)
    if options.folds > 1:
        print(*cross_validate(scenes, vocabulary, hierarchy, options.folds), sep="\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m cmn_photos.train", description=__doc__)
    parser.add_argument("gqa", type=Path, help="a folder with images/ and val_sceneGraphs.json")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the weights")
    parser.add_argument("--folds", type=int, default=0, help="also cross-validate in this many")
    parser.add_argument("--seed", type=int, default=0)
    return parser


if __name__ == "__main__":
    main()
