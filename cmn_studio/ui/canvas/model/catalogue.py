"""The nodes that the palette offers."""

from collections.abc import Iterator
from typing import NamedTuple

from cmn_studio.logic.vocabulary import Predicate
from cmn_studio.ui.canvas.model.conjuncts import is_attribute
from cmn_studio.ui.canvas.model.faces import literal_text, title
from cmn_studio.ui.canvas.model.graph import SAME_AS, Graph, Kind, Node

MOST_FOUND = 100


class Entry(NamedTuple):
    label: str
    summary: str
    node: Node
    listed: bool = True
    """Single values would swamp the list, so they only turn up in a search."""
    open_port: str | None = None
    """A port that takes any word. Such an entry stands for whatever is searched for."""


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
        if not entry.open_port
        and all(word in f"{entry.label} {entry.summary}".lower() for word in text.split())
    ]
    found = sorted(found, key=lambda entry: _distance(entry.label.lower(), text))[:MOST_FOUND]
    known = {(entry.node.name, *entry.node.literals.values()) for entry in found}
    any_word = (entry for entry in entries if entry.open_port)
    return found + [
        entry._replace(label=text, node=_with_word(entry.node, entry.open_port or "", text))
        for entry in any_word
        if (entry.node.name, literal_text(text)) not in known
    ]


def _with_word(node: Node, port: str, word: str) -> Node:
    return Node(node.kind, node.name, node.arity, node.output, {port: literal_text(word)})


def _distance(label: str, text: str) -> tuple[bool, ...]:
    return label != text, not label.startswith(text), text not in label


def _values(predicate: Predicate) -> Iterator[Entry]:
    """The second argument is the value, in ``color(X, red)`` as in ``rel(X, holding, Y)``."""
    name, arity, argument = predicate.name, len(predicate.arguments), predicate.arguments[1]
    for value in argument.values:
        node = Node(Kind.CALL, name, arity, "0", {"1": literal_text(value)})
        yield Entry(str(value), name, node, listed=False)
    if argument.takes_any_word and is_attribute(predicate):
        yield Entry("", f"{name}: a new word", Node(Kind.CALL, name, arity, "0"), False, "1")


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
        yield from _values(predicate)
    elif regions == [True, False, True]:
        yield entry("relation, by its word", 0)
        yield from _values(predicate)
        yield entry(f"whether {name}/{arity} holds", None)
        for index in (1, 2):
            yield entry(f"argument {index + 1} of {name}/{arity}", index)
    elif regions in ([True], [True, True]):
        yield entry("concept" if arity == 1 else "relation", 0)
    else:
        yield entry(f"whether {name}/{arity} holds", None)
        for index in range(arity):
            yield entry(f"argument {index + 1} of {name}/{arity}", index)
