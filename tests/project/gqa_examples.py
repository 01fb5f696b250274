import json
import re


def thing(name, x, y, *attributes, relations=None):
    links = [{"name": name, "object": other} for name, other in (relations or {}).items()]
    box = {"x": x, "y": y, "w": 30, "h": 20}
    return {"name": name, **box, "attributes": list(attributes), "relations": links}


def program(text):
    """From "select: dog > exist: ?". A step takes the one before it, or those in brackets."""
    steps = []
    for index, step in enumerate(text.split(" > ")):
        operation, argument, given = re.fullmatch(r"(.*?):\s*(.*?)\s*(\[.*\])?", step).groups()
        inputs = json.loads(given) if given else [] if operation == "select" else [index - 1]
        steps.append({"operation": operation, "argument": argument, "dependencies": inputs})
    return steps
