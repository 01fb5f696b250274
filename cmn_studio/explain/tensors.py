"""Terms that stand for modules' outputs: finding them, reading their values and showing them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from torch import Tensor, nn

from cmn_studio.engine.graph import MODULE_CALL, Choice, module_call
from cmn_studio.logic.clauses import Clause
from cmn_studio.logic.terms import Struct, Term, Var, arguments, indicator, make_list, split_list
from cmn_studio.modules.situation import Situation


def is_tensor(term: Term) -> bool:
    return indicator(term) == (MODULE_CALL, 2)


def module_of(tensor: Term) -> str:
    return str(arguments(tensor)[0])


def shortened(term: Term) -> Term:
    """For display: ``<red>`` stands for an output of the module ``red``, whatever it was given."""
    if type(term) is not Struct or not tensors_in([term]):
        return term
    if is_tensor(term):
        return Var(f"<{module_of(term)}>")
    items, tail = split_list(term)
    if items:
        return make_list(map(shortened, items), shortened(tail))
    return Struct(term.name, tuple(map(shortened, term.args)))


def tensors_in(terms: Iterable[Term]) -> list[Term]:
    """Each once, and after those that it is made from."""
    found: list[Term] = []
    seen: set[Term] = set()
    pending = [(term, False) for term in reversed(list(terms))]
    while pending:
        term, is_complete = pending.pop()
        if is_complete:
            found.append(term)
        elif type(term) is Struct and term not in seen:
            seen.add(term)
            pending += [(term, True)] * is_tensor(term)
            pending += [(part, False) for part in reversed(term.args)]
    return found


def values_of(situation: Situation, tensors: Sequence[Term]) -> list[Tensor]:
    """Each is handed to a probe, as it would be to another module."""
    choices = _probing(tuple(tensors))
    probes = {str(choice.module): _Probe() for choice in choices}
    replace(situation, modules={**situation.modules, **probes}).weights(choices)
    return [probe.value for probe in probes.values()]


class _Probe(nn.Module):
    def forward(self, values: Tensor) -> Tensor:
        self.value = values[0]
        return values.new_ones(1, 1).float()


@lru_cache(maxsize=8)
def _probing(tensors: tuple[Term, ...]) -> list[Choice]:
    calls = (module_call(f"$probe {number}", [term]) for number, term in enumerate(tensors))
    return [Choice(Clause((call,)), (call,), 2, call) for call in calls]
