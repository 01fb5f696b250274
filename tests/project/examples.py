"""Tiny files for the tests to import."""

import json

from PIL import Image

from cmn_studio.project.records import Label

RED, GREEN, YELLOW = (Label("color", ("o0", color)) for color in ("red", "green", "yellow"))


def write_image(path, color="red"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (60, 40), color).save(path)
    return path


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def write_scenes(path, *scenes):
    return write_json(path, {"scenes": scenes})


def write_questions(path, *questions):
    return write_json(path, {"questions": questions})


def thing(color, shape, left):
    box = [left, 0, left + 20, 20]
    return {"color": color, "shape": shape, "size": "large", "material": "metal", "bbox": box}


def scene(image, color="red", **fields):
    return {
        "image_filename": image,
        "objects": [thing(color, "cube", 0), thing("blue", "sphere", 30)],
        "relationships": {"left": [[], [0]], "right": [[1], []], "front": [[], []]},
        **fields,
    }


def question(image, **fields):
    return {"image_filename": image, "question": "How many?", "answer": 2, **fields}


def program(text):
    """Steps written as ``function:value@input,input``; the input defaults to the step before."""
    steps = []
    for index, word in enumerate(text.split()):
        call, _, inputs = word.partition("@")
        function, *values = call.split(":")
        default = [] if function == "scene" else [index - 1]
        inputs = [int(each) for each in inputs.split(",")] if inputs else default
        steps.append({"function": function, "inputs": inputs, "value_inputs": values})
    return steps


def labels_of(store, name):
    return set(store.annotations(store.sample(name).id).labels)


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_coco(path, boxes, size=(60, 40), **fields):
    """``boxes`` has, for each image's name, pairs of a category and left, top, width, height."""
    names = sorted({name for pairs in boxes.values() for name, _ in pairs})
    images = [{"id": n, "file_name": n, "width": size[0], "height": size[1]} for n in boxes]
    annotations = [
        {"image_id": image, "category_id": names.index(name), "bbox": box, **fields}
        for image, pairs in boxes.items()
        for name, box in pairs
    ]
    categories = [{"id": index, "name": name} for index, name in enumerate(names)]
    return write_json(
        path, {"images": images, "annotations": annotations, "categories": categories}
    )


def boxes_of(store, name):
    """Sorted pairs of a name and a box."""
    notes = store.annotations(store.sample(name).id)
    names = dict(label.arguments for label in notes.labels if label.predicate == "name")
    return sorted((names.get(region.name, ""), region.box) for region in notes.regions)


def everything(store):
    samples = store.samples()
    return (
        samples,
        [store.annotations(sample.id) for sample in samples],
        store.questions(),
        store.label_predicates(),
        store.knowledge(),
        list(store.saved_queries().items()),
        store.weights(),
        store.weights_history(),
    )
