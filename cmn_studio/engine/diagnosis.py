"""Names the rules behind a grounding that cannot finish."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from cmn_studio.engine.tables import Table
from cmn_studio.errors import BudgetError, Position, StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.cycles import cycle_error
from cmn_studio.logic.program import LIBRARY, is_from_library
from cmn_studio.syntax.writer import write_clause


def endless_grounding(
    open_tables: Sequence[Table], current: Clause | None, fault: str
) -> BudgetError:
    """Blame the rule that has made the most calls and answers that are still unfinished."""
    made = Counter(table.caller[1] for table in open_tables if table.caller)
    made.update(atom.derivations[0][0] for table in open_tables for atom in table.answers)
    if current:
        made[current] += 2
    written = [
        clause
        for clause, _ in made.most_common()
        if clause.is_written and clause.body is not None and not is_from_library(clause)
    ]
    if not written:
        return BudgetError(f"grounding stopped: the query {fault}")
    return BudgetError(
        f"grounding stopped: this rule {fault}; give it a bound: {write_clause(written[0])}",
        written[0].position,
    )


def negative_cycle(
    open_tables: Sequence[Table], table: Table, clause: Clause, negated: Table
) -> StudioError:
    """``clause``, solving ``table``, has negated or counted a goal that needs ``table``."""
    import networkx as nx  # Slow to load, and needed only on this path.

    needs: nx.DiGraph[Table] = nx.DiGraph()
    for needed in open_tables:
        for dependent, through in needed.dependents():
            needs.add_edge(dependent, needed, clause=through)
    path = nx.shortest_path(needs, negated, table)
    return cycle_error([clause, *(needs.edges[edge]["clause"] for edge in pairwise(path))])


def locate(error: StudioError, running: Sequence[Table], query: Position | None) -> None:
    """Place a fault of the library, or of a goal made while grounding, at the calling rule."""
    error.position = first_own_place(error.position, running, query)


def first_own_place(
    at: Position | None, running: Sequence[Table], query: Position | None
) -> Position | None:
    callers = (table.caller[1].position for table in reversed(running) if table.caller)
    places = chain([at], callers, [query])
    return next((place for place in places if place and place.file != LIBRARY), None)
