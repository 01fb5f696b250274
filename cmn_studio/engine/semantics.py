"""The names of the semantics and the sizes of the budgets, which need no torch to be listed."""

from cmn_studio.errors import StudioError

SEMANTICS = ("auto", "exact", "product", "crisp")

# Budgets are steps of the diagram compiler per variable order; a step makes one edge.
INTERACTIVE_BUDGET = 1 << 17
DEFAULT_BUDGET = 1 << 24
EXACT_BUDGET = 1 << 26


def check_semantics(name: str) -> None:
    if name not in SEMANTICS:
        raise StudioError(f"the semantics {name!r} is not supported; use {', '.join(SEMANTICS)}")
