"""What built-in predicates take and give, and the checks on their arguments."""

from collections.abc import Iterable

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import NIL, Term, Var, fresh_variable, split_list
from cmn_studio.syntax.writer import write

Argument = Term | None
"""None is an unbound variable that occurs nowhere else in the goal."""
Rows = Iterable[tuple[Argument, ...]]
"""A goal's solutions, each to be unified with its arguments."""

MAX_MADE_ITEMS = 1_000_000


def is_unbound(argument: Argument) -> bool:
    return argument is None or type(argument) is Var


def term_of(argument: Argument) -> Term:
    return fresh_variable() if argument is None else argument


def integer_of(argument: Argument) -> int:
    if type(argument) is not int:
        raise wrong_argument("a whole number", argument)
    return argument


def items_of(argument: Argument) -> list[Term]:
    items, tail = split_list(term_of(argument))
    if tail != NIL:
        raise wrong_argument("a complete list", argument)
    return items


def fresh_variables(count: int) -> list[Term]:
    return [fresh_variable() for _ in range(checked_size(count))]


def checked_size(items: int) -> int:
    """One goal could otherwise fill the memory before the budget is looked at again."""
    if items > MAX_MADE_ITEMS:
        raise StudioError(f"this goal would make a term of more than {MAX_MADE_ITEMS:,} items")
    return items


def wrong_argument(needed: str, argument: Argument) -> StudioError:
    given = "an unbound variable" if is_unbound(argument) else write(term_of(argument))[:60]
    return StudioError(f"this goal needs {needed}, but is given {given}")
