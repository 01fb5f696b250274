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
from cmn_studio.errors import StudioError
from cmn_studio.project.formats import gqa_questions
from cmn_studio.project.formats.entries import Contents, QuestionEntry
from cmn_studio.project.formats.json_values import load_json

DATA = Path(os.environ["CMN_STUDIO_DATA"]) / "data"
WITH_SCENES = DATA / "gqa" / "val_questions_with_programs.json"
WITHOUT_SCENES = DATA / "gqa" / "val_questions_with_programs_no_images.json"
SCENES = DATA / "gqa" / "val_sceneGraphs.json"
REFUSED = "(refused)"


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
        asked = [question for question in questions if question.query]
        answers = [answer(project, question, facts) for question in asked]
    right = sum(given == question.answer for question, given in zip(asked, answers, strict=True))
    print(
        f"{facts}, {'with' if knowledge else 'without'} vqar_kb: {right} right of {len(asked)} "
        f"translated of {len(questions)}; {answers.count(None)} with no answer; "
        f"{answers.count(REFUSED)} refused; {time.process_time() - start:.0f} s of processor time"
    )
    for question, given in zip(asked, answers, strict=True) if show else ():
        print(f"  {question.text} {question.answer} / {given}: {question.query}")


def answer(project: Project, question: QuestionEntry, facts: str) -> str | None:
    """As ``Project.evaluate`` gives it, but a query that is refused does not end the run."""
    try:
        return project.ask(question.query, question.image, facts=facts, interactive=True)[0].best
    except StudioError:
        return REFUSED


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
