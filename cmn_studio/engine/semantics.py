"""The names of the semantics and the sizes of the budgets, which need no torch to be listed."""

import re
from typing import NamedTuple

from cmn_studio.errors import StudioError

SEMANTICS = ("auto", "exact", "top-k", "product", "min-max", "lukasiewicz", "pln", "crisp")
DEFAULT_PROOFS = 3
MAX_PROOFS = 1000


class Variant(NamedTuple):
    """The options of ``pln``, named as in ``pln+independent+revision``."""

    independent: bool = False
    revision: bool = False
    learnable: bool = False


PLN_VARIANTS = tuple(f"pln+{option}" for option in Variant._fields)


class Budget(NamedTuple):
    """Steps of the diagram compiler for each variable order; a step makes one edge.

    With ``per_gate``, a program that is large but easy gets more. Only the ``finalists`` that
    got furthest are given the whole budget.
    """

    steps: int
    per_gate: int = 0
    finalists: int | None = 2

    def for_gates(self, count: int) -> int:
        return max(self.steps, min(self.per_gate * count, _MOST_STEPS))


_MOST_STEPS = 1 << 26
INTERACTIVE_BUDGET = Budget(1 << 17, 4)
MODEL_BUDGET = Budget(1 << 19, 32)
DEFAULT_BUDGET = Budget(1 << 23, 32)
EXACT_BUDGET = Budget(_MOST_STEPS, finalists=None)


def brief_budget(semantics: str) -> Budget | None:
    """For work that someone waits on, or that repeats for each sample."""
    return None if semantics == "exact" else INTERACTIVE_BUDGET


def proofs_kept(name: str) -> int | None:
    """The k of ``top-k`` or of a name such as ``top-10``; None for other semantics."""
    if name == "top-k":
        return DEFAULT_PROOFS
    match = re.fullmatch(r"top-([1-9][0-9]{0,3})", name)
    return int(match[1]) if match and int(match[1]) <= MAX_PROOFS else None


def pln_variant(name: str) -> Variant | None:
    """None for other semantics."""
    first, *options = name.split("+")
    if first != "pln" or not set(options) <= set(Variant._fields):
        return None
    return Variant(**dict.fromkeys(options, True))


def for_training(name: str) -> str:
    """``pln`` asks something else of the modules. The others only approximate the exact loss."""
    return name if pln_variant(name) else "auto"


def learns_formula(name: str) -> bool:
    return (pln_variant(name) or Variant()).learnable


def check_semantics(name: str) -> None:
    if name not in SEMANTICS and not proofs_kept(name) and not pln_variant(name):
        raise StudioError(
            f"the semantics {name!r} is not supported; use {', '.join(SEMANTICS)}, "
            f"top-1 to top-{MAX_PROOFS}, or pln with any of +{', +'.join(Variant._fields)}"
        )
