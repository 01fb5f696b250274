"""The share of GQA programs that translate, and the accuracy on those that have a scene.

CMN_STUDIO_DATA=DATA python tests/benchmarks/gqa.py [--facts labels modules] [--show]

From pixels, no scene graph is imported, so neither boxes nor labels can help.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from cmn_studio import Project
from cmn_studio.project.formats import gqa_questions
from cmn_studio.project.formats.entries import Contents
from cmn_studio.project.formats.json_values import load_json

DATA = Path(os.environ["CMN_STUDIO_DATA"]) / "data"
WITH_SCENES = DATA / "gqa" / "val_questions_with_programs.json"
WITHOUT_SCENES = DATA / "gqa" / "val_questions_with_programs_no_images.json"
SCENES = DATA / "gqa" / "val_sceneGraphs.json"


def read_file(path: Path) -> Contents:
    return gqa_questions.read(path, load_json(path))


def coverage(scratch: Path) -> None:
    files = [read_file(path) for path in (WITH_SCENES, WITHOUT_SCENES)]
    queries = [question.query for file in files for question in file.questions]
    print(f"translated: {sum(map(bool, queries))} of {len(queries)}")
    for reason, number in Counter(r for file in files for r, _ in file.skipped).most_common():
        print(f"{number:6} {reason}")
    distinct, image = set(filter(None, queries)), files[0].questions[0].image
    with Project.create(scratch / "coverage", "photos") as project:
        project.import_paths([SCENES])
        for query in distinct:
            project.ask(query, image, facts="labels")
    print(f"all {len(distinct)} distinct queries ground on the scene of {image}")


def accuracy(folder: Path, facts: str, knowledge: list[Path], show: bool) -> None:
    questions = read_file(WITH_SCENES).questions
    images = [DATA / "gqa" / "images" / question.image for question in questions]
    with Project.create(folder, "photos") as project:
        project.import_paths(
            [WITH_SCENES, *knowledge, *([SCENES] if facts == "labels" else images)]
        )
        start = time.process_time()
        outcomes = project.evaluate(facts=facts).outcomes
    print(
        f"{facts}, {'with' if knowledge else 'without'} vqar_kb: "
        f"{sum(outcome.right for outcome in outcomes)} right of {len(outcomes)} translated "
        f"of {len(questions)}; {sum(outcome.predicted is None for outcome in outcomes)} with no "
        f"answer; {time.process_time() - start:.0f} s of processor time"
    )
    for outcome in outcomes if show else ():
        print(f"  {outcome.text} {outcome.expected} / {outcome.predicted}: {outcome.query}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", nargs="*", default=["labels", "modules"])
    parser.add_argument("--show", action="store_true", help="list each question and its answers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        coverage(Path(scratch))
        for facts in options.facts:
            for knowledge in ([], [DATA / "vqar_kb"]):
                folder = Path(scratch) / f"{facts}-{len(knowledge)}"
                accuracy(folder, facts, knowledge, options.show)


if __name__ == "__main__":
    main()
