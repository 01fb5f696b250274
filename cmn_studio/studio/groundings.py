"""Keeps the groundings that samples share."""

from functools import cached_property

from cmn_studio.engine.budget import GROUNDING_BUDGET
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.questions import Posed
from cmn_studio.engine.rules import RuleBase
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Term

_KEPT_STEPS = 1_500_000
_KEPT_STRUCTURES = 500


class Groundings:
    """Grounding needs symbols only, so samples with the same facts share it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._base = RuleBase(program)
        self._shared: dict[tuple[Term, ...], tuple[Grounder, dict[str, Posed]]] = {}

    @cached_property
    def symbolic(self) -> "Groundings":
        """For the program without the clauses that need pixels, whose predicates labels define."""
        clauses = [c for c in self.program.clauses if not c.neural or c.neural.reads_boxes_only]
        return Groundings(Program(clauses, self.program.predicates))

    def about(self, facts: tuple[Term, ...]) -> tuple[Grounder, dict[str, Posed]]:
        own = self._shared.get(facts)
        steps = sum(grounder.steps for grounder, _ in self._shared.values())
        if steps > _KEPT_STEPS or len(self._shared) > _KEPT_STRUCTURES:
            # One large query must not lose its grounding between two looks at it.
            is_kept = own and own[0].steps < GROUNDING_BUDGET
            self._shared = {facts: own} if own and is_kept else {}
            self._base = self._base if is_kept else RuleBase(self.program)
        if facts not in self._shared:
            self._shared[facts] = Grounder(self._base, [Clause((fact,)) for fact in facts]), {}
        return self._shared[facts]
