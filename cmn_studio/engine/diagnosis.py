"""Names the rules behind a grounding that cannot finish."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from cmn_studio.engine.tables import Table
from cmn_studio.errors import BudgetError, StudioError
from cmn_studio.logic.clauses import Clause
from cmn_studio.syntax.writer import write, write_clause


def endless_grounding(
    open_tables: Sequence[Table], current: Clause | None, fault: str
) -> BudgetError:
    """Blame the rule that has made the most calls and answers that are still unfinished."""
    made = Counter(table.caller[1] for table in open_tables if table.caller)
    made.update(atom.derivations[0][0] for table in open_tables for atom in table.answers)
    if current:
        made[current] += 1.5  # type: ignore[assignment]
    written = [clause for clause, _ in made.most_common() if clause.is_written]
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
    cycle = [clause, *(needs.edges[edge]["clause"] for edge in pairwise(path))]
    rules = [rule for rule in dict.fromkeys(cycle) if rule.is_written]
    listed = "".join(f"\n  {rule.position}: {write_clause(rule)}" for rule in rules)
    return StudioError(
        f"negative cycle: {write(rules[0].heads[0], spaced=True)} depends on its own negation or "
        f"count, through these rules:{listed}",
        rules[0].position,
    )
