"""ProbLog's operators: how tightly each binds, and how loose its operands may be."""

from typing import NamedTuple


class Infix(NamedTuple):
    priority: int
    left: int
    right: int


def _infix(priority: int, kind: str, names: str) -> dict[str, Infix]:
    entry = Infix(priority, priority - (kind[0] == "x"), priority - (kind[2] == "x"))
    return dict.fromkeys(names.split(), entry)


CLAUSE_PRIORITY = 1200
ARGUMENT_PRIORITY = 999

INFIX = {
    **_infix(1200, "xfx", ":- <-"),
    **_infix(1100, "xfy", ";"),
    **_infix(1050, "xfy", "-> *->"),
    **_infix(1000, "xfy", ","),
    **_infix(990, "xfx", "::"),
    **_infix(700, "xfx", r"= \= == \== is < > =< >= =:= =\= @< @> @=< @>= =.. =@="),
    **_infix(600, "xfy", ":"),
    **_infix(500, "yfx", r"+ - /\ \/ xor ><"),
    **_infix(400, "yfx", "* / // mod rem div << >>"),
    **_infix(200, "xfx", "**"),
    **_infix(200, "xfy", "^"),
}
POWERS = ("**", "^")
PREFIX = {":-": 1200, "?-": 1200, "\\+": 900, "not": 900, "-": 200, "+": 200, "\\": 200}
