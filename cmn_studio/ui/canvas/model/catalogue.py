"""The nodes that the palette offers."""

from collections.abc import Iterator
from typing import NamedTuple

from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.ui.canvas.model.conjuncts import is_attribute
from cmn_studio.ui.canvas.model.faces import literal_text, title
from cmn_studio.ui.canvas.model.graph import SAME_AS, Graph, Kind, Node


class Entry(NamedTuple):
    label: str
    summary: str
    node: Node
    listed: bool = True
    """Single values would swamp the list, so they only turn up in a search."""


_GENERAL = (
    Entry("objects", "everything in the image", Node(Kind.OBJECTS)),
    Entry("the one", "unique: exactly one fits", Node(Kind.UNIQUE)),
    Entry("count", "how many there are", Node(Kind.COUNT)),
    Entry("is there any", "exists: yes or no", Node(Kind.EXISTS)),
    Entry("answer", "what the query asks for", Node(Kind.ANSWER)),
    Entry("and", "all of its inputs", Node(Kind.AND)),
    Entry("or", "any of its inputs", Node(Kind.OR)),
    Entry("not", "the opposite, or the rest", Node(Kind.NOT)),
    Entry("compare", "same, different, greater, less", Node(Kind.COMPARE, SAME_AS, 2)),
)
_RARE = (
    Entry("other than", "leaves one object out", Node(Kind.COMPARE, "\\=", 2, "0")),
    Entry("each", "one at a time, for all that follows", Node(Kind.EACH)),
    Entry("constant", "a number, name or region", Node(Kind.CONSTANT, "1")),
    Entry("goal", "any goal, as text", Node(Kind.TEXT, "true")),
)


def catalogue(graph: Graph) -> list[Entry]:
    own = [entry for each in graph.vocabulary.values() for entry in _entries(graph, each)]
    return [*_GENERAL, *own, *_RARE]


def search(entries: list[Entry], text: str) -> list[Entry]:
    """The entries that hold every word, those whose label starts with the text first."""
    text = text.strip().lower()
    if not text:
        return [entry for entry in entries if entry.listed]
    found = [
        entry
        for entry in entries
        if all(word in f"{entry.label} {entry.summary}".lower() for word in text.split())
    ]
    return sorted(found, key=lambda entry: _distance(entry.label.lower(), text))


def _distance(label: str, text: str) -> tuple[bool, ...]:
    return label != text, not label.startswith(text), text not in label


def _entries(graph: Graph, predicate: Predicate) -> Iterator[Entry]:
    name, arity = predicate.name, len(predicate.arguments)
    regions = [argument.kind == "region" for argument in predicate.arguments]

    def entry(summary: str, output: int | None, kind: Kind = Kind.CALL) -> Entry:
        node = Node(kind, name, arity, None if output is None else str(output))
        for index, argument in enumerate(predicate.arguments):
            if kind is Kind.CALL and index != output and not regions[index]:
                first = literal_text(argument.values[0]) if argument.values else "_"
                node.literals[str(index)] = first
        return Entry(title(graph, node), summary, node)

    if is_attribute(predicate):
        yield entry("concept: keeps one value", 0)
        yield entry("ask for the value", 1)
        yield entry("others with that value", None, Kind.ALIKE)
        for value in map(literal_text, predicate.arguments[1].values):
            yield Entry(value, name, Node(Kind.CALL, name, 2, "0", {"1": value}), listed=False)
    elif regions in ([True], [True, True]):
        yield entry("concept" if arity == 1 else "relation", 0)
    else:
        yield entry(f"whether {name}/{arity} holds", None)
        for index in range(arity):
            yield entry(f"argument {index + 1} of {name}/{arity}", index)
