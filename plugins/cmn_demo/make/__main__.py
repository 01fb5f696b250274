"""Make the demo's images, its held-out annotations and its under-trained module."""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image

from cmn_clevr.render import render
from cmn_clevr.weights import read_backbone, write_weights
from cmn_demo import COLOR_NET_FILE
from cmn_demo.make.color_net import undertrained_color_net
from cmn_demo.make.questions import questions_about
from cmn_demo.scenes import IMAGES, ZOOM, layout, true_scene
from cmn_studio.plugin import resource


def main() -> None:
    parser = argparse.ArgumentParser("python -m cmn_demo.make", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the folder to fill")
    parser.add_argument("--keep-images", action="store_true", help="render only missing images")
    options = parser.parse_args()
    for split, images in IMAGES.items():
        (options.out / split).mkdir(parents=True, exist_ok=True)
        for file in (options.out / split / image for image in images):
            if not (options.keep_images and file.exists()):
                _write_image(file)
    _write_entries(options.out / "test", "scenes", [true_scene(name) for name in IMAGES["test"]])
    _write_entries(options.out / "test", "questions", questions_about(IMAGES["test"]))
    color_net = undertrained_color_net(read_backbone(resource("clevr")))
    write_weights(color_net, options.out / COLOR_NET_FILE)


def _write_image(file: Path) -> None:
    pixels = render(layout(file.name), zoom=ZOOM, rays=32, roughness=0.07, exposure=1.45)
    Image.fromarray(pixels).save(file, quality=87, subsampling="4:4:4", optimize=True)


def _write_entries(folder: Path, key: str, entries: Sequence[Mapping[str, object]]) -> None:
    """One entry a line, which keeps the file small and its differences readable."""
    lines = ",\n".join(json.dumps(entry) for entry in entries)
    (folder / f"{key}.json").write_text(f'{{"{key}": [\n{lines}\n]}}\n', encoding="utf-8")


if __name__ == "__main__":
    main()
