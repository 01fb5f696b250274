"""Reads terms from tokens, by operator precedence."""

import re
from collections.abc import Iterator

from cmn_studio.errors import Position, StudioError
from cmn_studio.logic.terms import (
    NIL,
    Name,
    Struct,
    Term,
    Text,
    Var,
    fresh_variable,
    join,
    make_list,
)
from cmn_studio.syntax.facts import FACT, FactReader
from cmn_studio.syntax.operators import ARGUMENT_PRIORITY, CLAUSE_PRIORITY, INFIX, POWERS, PREFIX
from cmn_studio.syntax.tokens import Token, is_variable, number, quoted_name, tokenize

MAX_NESTING = 150


class Parser:
    def __init__(self, text: str, file: str) -> None:
        self._text, self._file = text.removeprefix("\ufeff"), file
        self._depth = 0
        self._in_goal = False

    def sentences(self) -> Iterator[tuple[Term, Position]]:
        """Each term that a full stop ends, with the place where it starts."""
        self._start(FACT)
        facts = FactReader()
        while self._next.kind != "eof":
            position = self._next.position
            if fact := self._next.fact:
                yield facts.term(fact, position), position
                self._take()
                continue
            self._in_goal = False
            term = self._directive() if self._next.text == ":-" else self._term(CLAUSE_PRIORITY)
            self._expect(".", "an operator or a full stop")
            yield term, position

    def lone_term(self) -> Term:
        """The one term of the whole text; its full stop is optional."""
        self._start(None)
        self._in_goal = True
        term = self._term(CLAUSE_PRIORITY)
        if self._next.kind == "end":
            self._take()
        if self._next.kind != "eof":
            raise self._unexpected("a comma, an operator or the end")
        return term

    def _start(self, fact: re.Pattern[str] | None) -> None:
        self._tokens = tokenize(self._text, self._file, fact)
        self._next: Token = next(self._tokens)

    def _directive(self) -> Term:
        position = self._take().position
        if self._next.kind == "word" and not self._next.opens:
            # Such as "dynamic f/1", whose operator is unknown here.
            raise StudioError(f"the directive {self._next.text} is not supported", position)
        return Struct(":-", (self._term(CLAUSE_PRIORITY),), position)

    def _term(self, loosest: int, *, commas: bool = True) -> Term:
        """Without ``commas``, a comma ends the term, as it does an argument."""
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise StudioError(f"terms nest at most {MAX_NESTING} deep", self._next.position)
        start = self._next.position
        left, priority = self._primary(), 0
        while (infix := INFIX.get(self._next.text)) and priority <= infix.left:
            if infix.priority > loosest or (self._next.text == "," and not commas):
                break
            name = self._take().text
            self._in_goal |= infix.priority == CLAUSE_PRIORITY
            if name in (",", ";"):
                right = join(self._separated(name, infix.left, commas=commas), name)
            else:
                right = self._term(infix.right, commas=commas)
            left, priority = Struct(name, (left, right), start), infix.priority
        self._depth -= 1
        return left

    def _separated(self, separator: str, loosest: int, *, commas: bool = False) -> list[Term]:
        terms = [self._term(loosest, commas=commas)]
        while self._next.text == separator:
            self._take()
            terms.append(self._term(loosest, commas=commas))
        return terms

    def _primary(self) -> Term:
        if not self._starts_term():
            raise self._unexpected("a term")
        token = self._take()
        if token.kind == "number":
            return number(token.text, token.position)
        if token.text == "(":
            term = self._term(CLAUSE_PRIORITY)
            self._expect(")", "an operator or a closing bracket")
            return term
        if token.text == "[":
            return self._list()
        if token.kind == "word" and is_variable(token.text):
            if token.opens:
                raise StudioError(
                    f"{token.text} is a variable; a predicate's name starts in lower case",
                    token.position,
                )
            return fresh_variable() if token.text == "_" else Var(token.text)
        return self._named(token)

    def _named(self, token: Token) -> Term:
        name = quoted_name(token.text) if token.kind == "quoted" else token.text
        if token.opens:
            self._take()
            if token.text in ("\\+", "not"):
                args = [self._term(CLAUSE_PRIORITY)]
            else:
                args = self._separated(",", INFIX[";"].priority)
            self._expect(")", "a comma or a closing bracket")
            return Struct(str(name), tuple(args), token.position)
        if token.text in PREFIX and self._starts_term():
            if token.text == "-" and self._next.kind == "number":
                return self._negative(token.position)
            return Struct(name, (self._term(PREFIX[name]),), token.position)
        if type(name) is Text:
            return name
        if token.kind == "symbol" and name != "!" and self._next.text not in (",", ")", "]"):
            raise StudioError(f"expected a term before {name!r}", token.position)
        if self._in_goal:
            name = Name(name)
            name.position = token.position
        return name

    def _negative(self, position: Position) -> Term:
        digits = self._take()
        if self._next.text not in POWERS:
            return number(f"-{digits.text}", digits.position)
        # As in ProbLog and in mathematics, -2 ** 2 is -4.
        name = self._take().text
        power = number(digits.text, digits.position), self._term(INFIX[name].right)
        return Struct("-", (Struct(name, power, digits.position),), position)

    def _list(self) -> Term:
        if self._next.text == "]":
            self._take()
            return NIL
        items, tail = self._separated(",", ARGUMENT_PRIORITY), make_list([])
        if self._next.text == "|":
            self._take()
            tail = self._term(ARGUMENT_PRIORITY)
        self._expect("]", "a comma or a closing square bracket")
        return make_list(items, tail)

    def _starts_term(self) -> bool:
        token = self._next
        return token.kind not in ("end", "eof") and token.text not in (",", "|", ")", "]")

    def _take(self) -> Token:
        token, self._next = self._next, next(self._tokens)
        return token

    def _expect(self, text: str, description: str) -> None:
        if self._next.text != text:
            raise self._unexpected(description)
        self._take()

    def _unexpected(self, expected: str) -> StudioError:
        found = "the end of the text" if self._next.kind == "eof" else repr(self._next.text[:40])
        return StudioError(f"expected {expected}, but found {found}", self._next.position)
