"""Turns the engine's tensors into answers."""

import math
from collections.abc import Container, Iterable, Mapping

import numpy as np
import torch
from numpy.typing import NDArray

from cmn_studio.engine.estimates import Estimate
from cmn_studio.engine.graph import Atom
from cmn_studio.engine.inference import EXACT
from cmn_studio.engine.questions import NO, YES, Posed
from cmn_studio.engine.semantics import Budget
from cmn_studio.explain.hints import read_twice, unknown_names
from cmn_studio.explain.views import Answer, Result, Value
from cmn_studio.logic.terms import Struct, Term, replace_names
from cmn_studio.modules.situation import Situation
from cmn_studio.syntax import asp
from cmn_studio.syntax.writer import write


def answers_from(
    named: Iterable[tuple[str, Mapping[str, Value]]], estimate: Estimate, exact: bool
) -> list[Answer]:
    """An answer for each term and its bindings, from the estimate's first roots."""
    (row,) = rows_of(estimate)
    return [
        _answer(term, bindings, row[root], exact) for root, (term, bindings) in enumerate(named)
    ]


def rows_of(estimate: Estimate) -> NDArray[np.float64]:
    """``[samples, roots, tensors]``. Rounding can carry a sum of weights a hair past 1."""
    rows = np.stack([tensor.double().numpy(force=True) for tensor in estimate.tensors()], axis=2)
    np.minimum(rows, (1.0, 0.0, 1.0, 1.0, 1.0)[: rows.shape[2]], out=rows)
    return rows


def _answer(
    term: str, bindings: Mapping[str, Value], numbers: NDArray[np.float64], exact: bool
) -> Answer:
    probability, log, *rest = numbers.tolist()
    return Answer(term, bindings, probability, log if log > -math.inf else None, exact, *rest)


class Wording:
    """Words a query's answers, each once however many samples it is asked about."""

    def __init__(self, posed: Posed, renamed: Mapping[Term, Term] | None = None) -> None:
        self._posed, self._renamed = posed, renamed
        self._atoms = list(posed.options.values())
        self._variables = tuple(variable.name for variable in posed.grounding.variables)
        self._known: dict[int, tuple[str, str, dict[str, Value]]] = {}

    def result(
        self,
        image: str | None,
        row: NDArray[np.float64],
        method: str,
        hints: tuple[str, ...],
        most: int | None = None,
    ) -> Result:
        """From one of ``rows_of``. Of a query with variables, only the ``most`` likeliest."""
        ranked = np.argsort(-row[:-1, 1], kind="stable")[: most if self._variables else None]
        answers, options = [], []
        for root in ranked.tolist():
            option, term, bindings = self._words(root)
            options.append(_answer(option, bindings, row[root], method == EXACT))
            if self._variables or option == YES:
                answers.append(_answer(term, bindings, row[root], method == EXACT))
        query, inapplicable = self._posed.query, float(row[-1, 0])
        if method != EXACT and not self._variables:
            # Strengths and degrees are not shares of one whole, so it gets only what is left.
            inapplicable = min(inapplicable, max(1 - float(row[:-1, 0].sum()), 0.0))
        return Result(
            query,
            image,
            self._variables,
            tuple(answers),
            method,
            tuple(options),
            inapplicable,
            hints,
        )

    def options(self) -> dict[str, Atom]:
        """The posed query's options, under the names that its results use."""
        if not self._renamed:
            return self._posed.options
        return {self._words(root)[0]: atom for root, atom in enumerate(self._atoms)}

    def mentions(self, regions: Container[Term]) -> bool:
        values = (value for atom in self._atoms for value in atom.args)
        return any(value in regions or type(value) is Struct for value in values)

    def _words(self, root: int) -> tuple[str, str, dict[str, Value]]:
        if root not in self._known:
            atom, grounding = self._atoms[root], self._posed.grounding
            if self._renamed:
                atom = Atom(atom.name, tuple(replace_names(a, self._renamed) for a in atom.args))
            option = self._posed.option_name(atom) if self._variables else (YES, NO)[root]
            self._known[root] = option, write(grounding.term(atom)), grounding.bindings(atom)
        return self._known[root]


@torch.no_grad()
def ask(
    situation: Situation, query: str, semantics: str, budget: Budget | None, most: int | None = None
) -> Result:
    situation = situation.under(semantics)
    posed = situation.pose(query)
    inference = situation.settle(posed.inference(semantics, budget))
    (row,) = rows_of(inference(situation.feed(inference.choices)))
    program = situation.grounder.base.program
    hints = (*situation.caveats, *unknown_names(situation, posed.grounding.goal))
    hints += (*read_twice(situation, inference.choices), *asp.notes(program.predicates))
    return Wording(posed, situation.renamed).result(
        situation.image, row, inference.method, hints, most
    )
