"""Answer questions from pixels alone, on the quarter of CLEVR's images that training set aside.

CMN_STUDIO_DATA=DATA python tests/benchmarks/clevr_pixels.py WEIGHTS

WEIGHTS is the --hold-out folder of ``python -m cmn_clevr.train``. The shipped weights have
seen these images, so their score here would mean nothing.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

from cmn_clevr import template_with
from cmn_clevr.train.examples import split_records
from cmn_studio import Project


def write_questions(data: Path, images: list[str], file: Path) -> None:
    source = data / "questions" / "CLEVR_train_questions.json"
    questions = json.loads(source.read_text(encoding="utf-8"))["questions"]
    wanted = [question for question in questions if question["image_filename"] in images]
    file.write_text(json.dumps({"questions": wanted}), encoding="utf-8")


def measure(data: Path, images: list[str], weights: Path, scratch: Path) -> dict[str, object]:
    """No scene graph is imported, so neither boxes nor labels can help."""
    write_questions(data, images, scratch / "questions.json")
    files = [data / "images" / "train" / image for image in images]
    Project.create(scratch / "project", "clevr").close()
    with Project(scratch / "project", template=template_with(weights)) as project:
        project.import_paths([*files, scratch / "questions.json"], "test")
        start = time.perf_counter()
        evaluation = project.evaluate()
    return {
        "images": len(images),
        "questions": len(evaluation.outcomes),
        "errors": evaluation.errors,
        "accuracy": evaluation.accuracy,
        "approximate": sum(not outcome.exact for outcome in evaluation.outcomes),
        "seconds": round(time.perf_counter() - start, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    weights = parser.parse_args().weights
    if "CMN_STUDIO_DATA" not in os.environ:
        parser.error("set CMN_STUDIO_DATA to the folder that holds data/clevr")
    data = Path(os.environ["CMN_STUDIO_DATA"]) / "data" / "clevr"
    images = [record["image_filename"] for record in split_records(data)[1]]
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(data, images, weights, Path(scratch))))


if __name__ == "__main__":
    main()
