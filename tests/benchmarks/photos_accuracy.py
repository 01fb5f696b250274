"""How well the photos template does on COCO photos, on which nothing in it was fitted.

    python tests/benchmarks/photos_accuracy.py DATA/coco

Every figure comes from queries on a new project. The annotations are read only for the truth.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import cmn_studio as cmn
from cmn_photos.train.measure import average_precision, f1_score

GROUPS = ("animal", "vehicle", "food", "furniture", "appliance", "electronic")


def read_truth(folder):
    """The number of each class and group in each photo, and where a crowd makes it unknown."""
    counts, crowds = defaultdict(Counter), set()
    for file in sorted(folder.glob("annotations/instances_*.json")):
        data = json.loads(file.read_bytes())
        photos = {image["id"]: image["file_name"] for image in data["images"]}
        classes = {category["id"]: category for category in data["categories"]}
        for box in data["annotations"]:
            photo, category = photos[box["image_id"]], classes[box["category_id"]]
            counts[photo].update({category["name"], category["supercategory"]})
            if box["iscrowd"]:
                crowds.add((photo, category["name"]))
    return counts, crowds, [category["name"] for category in classes.values()]


def presence(project, counts, word):
    """The chance that each photo has the thing, and whether it does."""
    hits = project.retrieve(f"name(_X, '{word}')")
    chances = {Path(hit.image).name: hit.probability for hit in hits}
    return torch.tensor([[chances[photo], counts[photo][word] > 0] for photo in sorted(chances)]).T


def count_errors(project, counts, crowds, word):
    """The likeliest count less the true one, and the true one, where the thing is present."""
    found = {
        Path(hit.image).name: int(hit.answer.split()[-1])
        for hit in project.retrieve(f"count(X, name(X, '{word}'), N)")
    }
    present = [photo for photo in found if counts[photo][word] and (photo, word) not in crowds]
    return [(found[photo] - counts[photo][word], counts[photo][word]) for photo in present]


def describe_counts(pairs):
    errors, truths = torch.tensor(pairs).float().T
    return (
        f"{len(pairs)} cases, {(errors == 0).float().mean():.0%} exact, mean error "
        f"{errors.abs().mean():.2f}, bias {errors.mean():+.2f} "
        f"(always saying 1: {(truths == 1).float().mean():.0%}, {(truths - 1).mean():.2f})"
    )


def measure(project, folder):
    counts, crowds, classes = read_truth(folder)
    precisions = {group: average_precision(*presence(project, counts, group)) for group in GROUPS}
    print(*(f"{group} {precision:.3f}" for group, precision in precisions.items()), sep=", ")
    print(f"mean average precision {sum(precisions.values()) / len(GROUPS):.3f}")
    chances, truths = torch.cat([presence(project, counts, word) for word in classes], dim=1)
    said = chances > 0.5
    print(
        f"yes or no over {len(classes)} classes: F1 {f1_score(chances, truths):.3f}, "
        f"precision {truths[said].mean():.3f}, recall {said[truths > 0].float().mean():.3f}"
    )
    errors = {word: count_errors(project, counts, crowds, word) for word in classes}
    print("counts:", describe_counts([pair for pairs in errors.values() for pair in pairs]))
    for word in sorted(classes, key=lambda word: -len(errors[word]))[:8]:
        print(f"  {word}:", describe_counts(errors[word]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path, help="a folder with annotations/ and folders of photos")
    folder = parser.parse_args().coco
    with TemporaryDirectory() as empty, cmn.Project.create(empty, "photos") as project:
        project.import_paths(sorted(folder.glob("*/*.jpg")))
        measure(project, folder)


if __name__ == "__main__":
    main()
