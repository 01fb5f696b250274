"""A query as a person answers it: with yes or no, or with the values of its variables."""

from cmn_studio.engine.graph import Atom, conjunction, negation
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.queries import ground, ground_evidence
from cmn_studio.engine.semantics import Budget
from cmn_studio.logic import goals
from cmn_studio.logic.program import STABLE
from cmn_studio.logic.terms import join
from cmn_studio.syntax import atomese
from cmn_studio.syntax.notations import read_query

YES, NO = "yes", "no"
_LARGEST_KEPT_CIRCUIT = 500_000


class Posed:
    """A grounded query. Where a ``unique`` fails it does not apply, and is neither yes nor no."""

    def __init__(self, grounder: Grounder, query: str) -> None:
        self.query = query
        goal = read_query(query, grounder.base.program.predicates)
        self.grounding = grounding = ground(grounder, goal)
        self.given = ground_evidence(grounder)
        required = goals.presupposition(grounding.goal, grounder.base.program.predicates)
        has_models = STABLE in grounder.base.program.predicates
        condition = join(required, ",")
        condition = atomese.as_query(condition) if grounding.asked else condition
        applies = ground(grounder, condition, []).answers if required or has_models else ()
        self.inapplicable = negation(*applies) if applies else Atom("fail", ())
        self.options: dict[str, Atom] = {}
        if grounding.variables:
            self.options = {self.option_name(answer): answer for answer in grounding.answers}
        else:
            holds = grounding.answers[0]
            self.options = {YES: holds, NO: conjunction(*applies, negation(holds))}
        self._inferences: dict[tuple[str, Budget | None], Inference] = {}

    def inference(self, semantics: str, budget: Budget | None) -> Inference:
        """Its roots are the options, and then that the query does not apply."""
        if (inference := self._inferences.get((semantics, budget))) is None:
            roots = [*self.options.values(), self.inapplicable]
            inference = Inference(roots, self.given, semantics, budget)
            if not inference.circuit or len(inference.circuit.left) <= _LARGEST_KEPT_CIRCUIT:
                self._inferences[semantics, budget] = inference
        return inference

    def option_name(self, answer: Atom) -> str:
        bindings = self.grounding.bindings(answer)
        if len(self.grounding.variables) == 1:
            return str(next(iter(bindings.values()), "_"))
        return ", ".join(f"{name} = {value}" for name, value in bindings.items()) or "_"
