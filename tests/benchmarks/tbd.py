"""Accuracy of the attention modules, by type of question, through a project and its reasoner.

python tests/benchmarks/tbd.py [--weights FOLDER] [--scenes 200] [--seed final] [--crowded]

It asks the demo's held-out questions, and questions about newly rendered scenes. Their answers
come from the true solids. Settings were chosen with --seed development --no-held-out.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from itertools import combinations, permutations, product
from pathlib import Path

from PIL import Image

from cmn_clevr.camera import DIRECTIONS
from cmn_clevr.render import render
from cmn_clevr.scenes import RELATION_OFFSET, VALUES, random_scene
from cmn_demo.scenes import ZOOM, layout
from cmn_studio import Project
from cmn_studio.plugin import resource
from cmn_tbd import template_with
from cmn_tbd.questions import Chain, write_held_out

WORDS = [word for values in VALUES.values() for word in values]
HELD_OUT_TYPES = {
    "in_between": "between",
    "extreme": "leftmost, rightmost, nearest",
    "relate": "relate, count",
    "same": "same, exist",
    "count": "count",
    "exist": "exist",
    "query": "query",
}


def fitting(solids, *words):
    return {s for s in solids if set(words) <= {getattr(s, name) for name in VALUES}}


def beside(solids, it, side):
    return {s for s in solids if (s.centre - it.centre) @ DIRECTIONS[side] > RELATION_OFFSET}


def mentions(solids, avoiding=None):
    """Each solid that one or two words single out, with those words."""
    names = [name for name in VALUES if name != avoiding]
    for solid in solids:
        for some in (*combinations(names, 1), *combinations(names, 2)):
            words = [getattr(solid, name) for name in some]
            if len(fitting(solids, *words)) == 1:
                yield solid, words
                break


def query(solids, rng):
    for name in VALUES:
        for it, words in mentions(solids, name):
            c = Chain()
            yield c.query(f"query({c.find(*words)}, {name}, V)"), getattr(it, name)


def variable_concept(solids, rng):
    for name in VALUES:
        for it, words in mentions(solids, name):
            c = Chain()
            ending = f"exist({c.attend(c.find(*words), 'V')})"
            yield f"is_a(V, {name}), {c.query(ending)}", getattr(it, name)


def exist(solids, rng):
    for words in product(VALUES["color"], WORDS[8:]):
        c = Chain()
        yield c.query(f"exist({c.find(*words)})"), bool(fitting(solids, *words))


def count(solids, rng):
    for words in [(), *([word] for word in WORDS), *product(VALUES["size"], VALUES["shape"])]:
        c = Chain()
        yield c.query(f"count({c.find(*words)}, N)"), len(fitting(solids, *words))


def relate_count(solids, rng):
    for (it, words), side in product(mentions(solids), DIRECTIONS):
        c = Chain()
        there = c.step("relate", c.find(*words), side)
        yield c.query(f"count({there}, N)"), len(beside(solids, it, side))


def relate_query(solids, rng):
    for (it, words), side, shape in product(mentions(solids), DIRECTIONS, VALUES["shape"]):
        if len(found := fitting(beside(solids, it, side), shape)) == 1:
            c = Chain()
            there = c.attend(c.step("relate", c.find(*words), side), shape)
            yield c.query(f"query({there}, color, V)"), found.pop().color


def same_count(solids, rng):
    for name in VALUES:
        for it, words in mentions(solids, name):
            c = Chain()
            alike = c.step("same", c.find(*words), name)
            yield c.query(f"count({alike}, N)"), len(fitting(solids, getattr(it, name))) - 1


def and_count(solids, rng):
    for pair in permutations(mentions(solids), 2):
        c, sides = Chain(), rng.sample(sorted(DIRECTIONS), 2)
        ends = list(zip(pair, sides, strict=True))
        both = c.step("and", *[c.step("relate", c.find(*words), side) for (_, words), side in ends])
        truth = set.intersection(*(beside(solids, it, side) for (it, _), side in ends))
        yield c.query(f"count({both}, N)"), len(truth)


def or_count(solids, rng):
    for one, other in combinations(WORDS, 2):
        c = Chain()
        either = c.step("or", c.find(one), c.find(other))
        yield c.query(f"count({either}, N)"), len(fitting(solids, one) | fitting(solids, other))


def extreme_query(solids, rng):
    for side in DIRECTIONS:
        c, it = Chain(), next(s for s in solids if not beside(solids, s, side))
        yield c.query(f"query({c.step('extreme', c.scene, side)}, color, V)"), it.color


def compare(solids, rng):
    name = rng.choice(list(VALUES))
    for (one, words), (other, more) in combinations(mentions(solids, name), 2):
        c = Chain()
        ending = f"compare({c.find(*words)}, {name}, {c.find(*more)})"
        yield c.query(ending), getattr(one, name) == getattr(other, name)


def compare_counts(solids, rng):
    for one, other in permutations(WORDS[8:], 2):
        c = Chain()
        ending = f"count({c.find(one)}, _N), count({c.find(other)}, _M), _N > _M"
        yield c.query(ending), len(fitting(solids, one)) > len(fitting(solids, other))


FAMILIES = (
    *(query, variable_concept, exist, count, relate_count, relate_query, same_count),
    *(and_count, or_count, extreme_query, compare, compare_counts),
)


def write_fresh(folder, scenes, seed, crowded):
    """One question of each type about each scene. Each possible answer is as likely as another."""
    folder.mkdir()
    questions = []
    for number in range(scenes):
        name, rng = f"fresh_{seed}_{number}.jpg", random.Random(f"{seed} {number}")
        scene = random_scene(rng, rng.randint(8, 10)) if crowded else layout(name)
        pixels = render(scene, zoom=ZOOM, rays=8, roughness=0.07, exposure=1.45)
        Image.fromarray(pixels).save(folder / name, quality=87, subsampling="4:4:4")
        for family in FAMILIES:
            by_answer = defaultdict(list)
            for text, answer in family(scene.solids, rng):
                by_answer[answer].append(text)
            for answer in rng.sample(list(by_answer), min(1, len(by_answer))):
                asked = {"question": family.__name__, "query": rng.choice(by_answer[answer])}
                questions.append({"image_filename": name, **asked, "answer": answer})
    (folder / "questions.json").write_text(json.dumps({"questions": questions}))


def measure(write, weights, type_of):
    with tempfile.TemporaryDirectory() as scratch:
        write(folder := Path(scratch, "scenes"))
        Project.create(Path(scratch, "project"), "blank").close()
        template = template_with(weights)
        with Project(Path(scratch, "project"), template=template) as project:
            project.import_paths([folder, *template.knowledge], "test")
            outcomes = project.evaluate().outcomes
    asked = Counter(map(type_of, outcomes))
    right = Counter(type_of(outcome) for outcome in outcomes if outcome.right)
    scores = {kind: f"{right[kind]} of {asked[kind]}" for kind in asked}
    return {**scores, "all": f"{right.total()} of {asked.total()}"}


def held_out_type(outcome):
    return next(kind for goal, kind in HELD_OUT_TYPES.items() if f"{goal}(" in outcome.query)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, default=resource("tbd"))
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--seed", default="final")
    parser.add_argument("--crowded", action="store_true", help="8 to 10 solids, however hidden")
    parser.add_argument("--no-held-out", action="store_true")
    options = parser.parse_args()
    fresh = measure(
        lambda folder: write_fresh(folder, options.scenes, options.seed, options.crowded),
        options.weights,
        lambda outcome: outcome.text,
    )
    report = {"fresh": fresh}
    if not options.no_held_out:
        report["held out"] = measure(write_held_out, options.weights, held_out_type)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
