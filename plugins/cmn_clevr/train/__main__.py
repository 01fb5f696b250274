"""Train the clevr template's weights from CLEVR's training scenes and rendered ones."""

import argparse
import logging
from pathlib import Path

import torch

from cmn_clevr.backbone import ClevrBackbone
from cmn_clevr.train.batches import Pool
from cmn_clevr.train.examples import (
    Example,
    Record,
    read_records,
    real_example,
    rendered_examples,
    split_records,
)
from cmn_clevr.train.heads import train_heads
from cmn_clevr.train.stages import train_detector, train_examiner
from cmn_clevr.weights import BACKBONE_FILE, HEADS_FILE, read_backbone, write_weights

_BACKBONE_SCENES, _HEAD_SCENES = 4600, 1000
_DETECTOR_STEPS, _EXAMINER_STEPS = 14_000, 24_000
_RATE = 4e-3
# The second round, which adds the quarter set aside, is shorter and gentler than the first.
_SECOND_ROUND = 0.15


def main() -> None:
    options = _parser().parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.manual_seed(0)
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)
    rendered = rendered_examples(range(_BACKBONE_SCENES + _HEAD_SCENES), options.cache)
    rendered, fresh = rendered[:_BACKBONE_SCENES], rendered[_BACKBONE_SCENES:]
    records = read_records(options.data / "scenes" / "CLEVR_train_scenes_no_images.json")
    kept, set_aside = split_records(options.data)
    backbone = ClevrBackbone()
    rounds = (kept, 1.0, options.hold_out), (kept + set_aside, _SECOND_ROUND, options.out)
    for real_records, share, folder in rounds:
        real = [real_example(options.data, record) for record in real_records]
        train_backbone(backbone, Pool(real, rendered), share * options.length, share * _RATE)
        if folder:
            finish(backbone, real + fresh, records, folder)


def train_backbone(backbone: ClevrBackbone, pool: Pool, length: float, rate: float) -> None:
    train_detector(backbone.detector, pool, round(length * _DETECTOR_STEPS), rate)
    train_examiner(backbone.examiner, pool, round(length * _EXAMINER_STEPS), rate)


def finish(
    backbone: ClevrBackbone, examples: list[Example], records: list[Record], folder: Path
) -> None:
    """Save the backbone, and heads fitted to it as it was saved."""
    write_weights(backbone, folder / BACKBONE_FILE)
    # Forked, so that asking for the hold-out weights does not change the final ones.
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        write_weights(train_heads(read_backbone(folder), examples, records), folder / HEADS_FILE)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m cmn_clevr.train", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a CLEVR folder, with images/train and scenes")
    add("--out", type=Path, required=True, help="the folder for the weights")
    add("--hold-out", type=Path, help="a folder for weights that never saw every fourth image")
    add("--cache", type=Path, help="a folder that keeps the rendered images between runs")
    add("--length", type=float, default=1.0, help="multiplies the number of steps")
    return parser


if __name__ == "__main__":
    main()
