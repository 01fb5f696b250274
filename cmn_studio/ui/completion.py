"""What could be typed at the caret: predicates, their arguments' values, concepts, variables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cmn_studio.logic import goals
from cmn_studio.logic.builtins import BUILT_IN
from cmn_studio.logic.terms import Text
from cmn_studio.logic.vocabulary import Argument, Predicate
from cmn_studio.syntax.tokens import TOKEN, is_variable
from cmn_studio.syntax.writer import write
from cmn_studio.words import plain_word

MOST_OFFERED = 50
_BUILT_IN = sorted(key for key in {*BUILT_IN, *goals.REDEFINABLE} if key[0].isalpha() and key[1])


class Offer(NamedTuple):
    text: str
    label: str
    note: str


class Spot(NamedTuple):
    """The caret's place in a clause."""

    typed: str
    """The unfinished word before it, with its opening quote if it has one."""
    functor: str | None
    """The call whose ``argument`` it is in, counted from 0; None where a goal stands."""
    argument: int
    variables: tuple[str, ...]

    @property
    def is_variable(self) -> bool:
        return bool(self.typed) and is_variable(self.typed)

    @property
    def stem(self) -> str:
        return self.typed.lstrip("'\"")


def signature(predicate: Predicate) -> str:
    kinds = ", ".join(argument.kind for argument in predicate.arguments)
    return f"{predicate.name}({kinds})" if kinds else predicate.name


def spot_between(before: str, after: str) -> Spot | None:
    """None in a comment or a number. ``before`` starts at the start of a line."""
    calls: list[tuple[str | None, int]] = []
    names: list[str] = []
    typed, last = "", ""
    for token in TOKEN.finditer(before):
        kind, text, is_last = token.lastgroup, token.group(), token.end() == len(before)
        if kind == "stray" and text in "'\"" and "\n" not in before[token.start() :]:
            typed = before[token.start() :]
            break
        if (kind == "stray" and text == "/") or (is_last and kind in ("comment", "number")):
            return None
        if kind == "word" and is_last:
            typed = text
        elif kind == "word":
            names.append(text)
        elif kind == "end":
            calls, names = [], []
        elif kind == "punctuation":
            _follow(calls, text, last)
        last = text if kind == "word" else ""
    variables = (n for n in (*names, *_words_to_end(after)) if is_variable(n) and n != "_")
    return Spot(typed, *(calls[-1] if calls else (None, 0)), tuple(dict.fromkeys(variables)))


def _follow(calls: list[tuple[str | None, int]], mark: str, word: str) -> None:
    if mark in "([":
        calls.append(("[" if mark == "[" else word or None, 0))
    elif calls and mark in ")]":
        calls.pop()
    elif calls and mark == ",":
        calls[-1] = calls[-1][0], calls[-1][1] + 1


def _words_to_end(text: str) -> Iterator[str]:
    """Up to the full stop, or to a line that starts another clause."""
    for token in TOKEN.finditer(re.split(r"\n\S", text, maxsplit=1)[0]):
        if token.lastgroup == "end":
            return
        if token.lastgroup == "word" and token.start():
            yield token.group()


def wants_concepts(spot: Spot, vocabulary: Sequence[Predicate]) -> bool:
    """Where any name may stand, as opposed to a region, a goal or one of a module's values."""
    if spot.is_variable or _takes_goal(spot):
        return False
    known = list(_arguments(spot, vocabulary))
    open_ended = (a.kind in ("name", "any") and not (p.module and _is_closed(a)) for p, a in known)
    return not known or any(open_ended)


def _is_closed(argument: Argument) -> bool:
    return bool(argument.values) and not argument.takes_any_word


def offers(spot: Spot, vocabulary: Sequence[Predicate], concepts: Sequence[str]) -> list[Offer]:
    return best_offers(spot, _candidates(spot, vocabulary, concepts))


def best_offers(spot: Spot, candidates: Iterable[tuple[str, Offer]]) -> list[Offer]:
    """Best first: what has been typed in full, what starts so, and what has a word that does."""
    found: dict[str, tuple[int, Offer]] = {}
    stem = plain_word(spot.stem)
    for name, offer in candidates:
        if f" {stem}" in f" {(name := plain_word(name))}":
            key = offer.label if offer.note != "concept" and offer.text[-1] == "(" else name
            found.setdefault(key, ((name != stem) + (not name.startswith(stem)), offer))
    return [offer for _, offer in sorted(found.values(), key=lambda f: f[0])][:MOST_OFFERED]


def _candidates(
    spot: Spot, vocabulary: Sequence[Predicate], concepts: Sequence[str]
) -> Iterator[tuple[str, Offer]]:
    variables = [(name, Offer(name, name, "variable")) for name in spot.variables]
    if spot.is_variable:
        yield from variables
    elif _takes_goal(spot):
        yield from _goals(vocabulary) if spot.stem == spot.typed else ()
    else:
        for predicate, argument in _arguments(spot, vocabulary):
            for value in argument.values:
                yield str(value), _constant(value, spot, signature(predicate))
        yield from () if spot.typed else variables
        yield from ((name, _constant(name, spot, "concept")) for name in concepts)


def _takes_goal(spot: Spot) -> bool:
    name = spot.functor
    return name in (None, "not") or any(name == other for other, _ in goals.REDEFINABLE)


def _goals(vocabulary: Sequence[Predicate]) -> Iterator[tuple[str, Offer]]:
    for each in sorted(vocabulary, key=lambda predicate: predicate.name):
        text = write(each.name) + ("(" if each.arguments else "")
        yield each.name, Offer(text, signature(each), each.module or "")
    for name, arity in _BUILT_IN:
        if name != "is" and (name != "call" or arity == 1):
            yield name, Offer(f"{name}(", f"{name}/{arity}", "built in")


def _arguments(spot: Spot, vocabulary: Sequence[Predicate]) -> Iterator[tuple[Predicate, Argument]]:
    for predicate in vocabulary:
        if predicate.name == spot.functor and spot.argument < len(predicate.arguments):
            yield predicate, predicate.arguments[spot.argument]


def _constant(value: str | float, spot: Spot, note: str) -> Offer:
    text = write(Text(value) if spot.typed.startswith('"') else value)
    return Offer(text, text, note)
