"""Everything that answering a query about one sample needs."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from cmn_studio.engine.graph import Choice
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.inference import Inference
from cmn_studio.engine.intake import Feed
from cmn_studio.engine.questions import Posed
from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import BOX
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Struct, Term, arguments, indicator, replace_names
from cmn_studio.modules.calls import Alias, Weigher
from cmn_studio.modules.devices import threads_for
from cmn_studio.modules.twins import Named, twin_truths
from cmn_studio.syntax.writer import write

REGIONS_INPUT, BOXES_INPUT = "$regions", "$boxes"

_posed_with_links: WeakKeyDictionary[Grounder, dict[str, Posed]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Labelling:
    """Known truths. For a ``complete`` predicate, whatever is not known to hold is false."""

    truths: Mapping[Term, bool] = field(default_factory=dict)
    complete: Container[str] = ()
    borrowed: Mapping[Term, bool] = field(default_factory=dict)
    """For a choice with no label: those of another clause on the same module and input."""

    def shared(self, program: Program, named: Named) -> Labelling:
        return replace(self, borrowed=twin_truths(self.truths, program, named))

    def allowed(self, choice: Choice) -> list[int] | None:
        """The values that the labels leave open to a module's choice; None if they say nothing."""
        if choice.call is None or not (self.truths or self.complete):
            return None
        default = False if indicator(choice.atoms[0])[0] in self.complete else None
        borrows = self.borrowed and not any(atom in self.truths for atom in choice.atoms)
        truths = self.borrowed if borrows else self.truths
        known = [truths.get(atom, default) for atom in choice.atoms]
        true = [value for value, truth in enumerate(known) if truth]
        if len(true) > 1:
            both = " and ".join(write(choice.atoms[value], spaced=True) for value in true)
            raise StudioError(f"the labels {both} exclude each other")
        known += [None] * (choice.size - len(known))
        left = true or [value for value, truth in enumerate(known) if truth is None]
        return left if 0 < len(left) < choice.size else None


class Layout(NamedTuple):
    """How the terms that rules give to modules lead to a sample's inputs."""

    regions: tuple[str, ...]
    named: tuple[tuple[Term, str], ...]
    own: tuple[str, ...]

    def alias(
        self, first_row: int = 0, places: Mapping[str, tuple[str, int]] | None = None
    ) -> Alias:
        """For inputs that hold the rows of other samples too.

        ``places`` has, for each of the sample's own inputs, the input and row that hold it.
        """
        rows = {name: row for row, name in enumerate(self.regions, first_row)}
        known: dict[Term, Term] = {
            Struct(BOX[0], (n,)): Struct(BOXES_INPUT, (rows[n],)) for n in rows
        }
        if self.own:
            terms: dict[Term, Term] = {region: term for term, region in self.named}
            own = places or {name: (name, 0) for name in self.own}
            return lambda term: known.get(term) or _placed(terms.get(term, term), own)
        known |= {name: Struct(REGIONS_INPUT, (row,)) for name, row in rows.items()}
        known |= {term: known[region] for term, region in self.named}
        return lambda term: known.get(term, term)


def _placed(term: Term, places: Mapping[str, tuple[str, int]]) -> Term:
    place = places.get(indicator(term)[0])
    return Struct(place[0], (place[1], *arguments(term))) if place else term


def as_one_sample(inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A sample's own tensors are copied, since a user's module may change them in place."""
    shared = REGIONS_INPUT, BOXES_INPUT
    return {name: (own if name in shared else own.clone())[None] for name, own in inputs.items()}


@dataclass(frozen=True)
class Situation:
    """``labelling`` overrules the modules.

    Of ``inputs``, the features and the boxes have a row for each of ``regions``. Any other is the
    sample's own tensor, as a batch of one. ``named`` has terms such as ``digits(0)`` that name an
    input, each with the region that shows it.

    Samples with the same regions and facts share ``grounder`` and ``posed``.
    """

    image: str | None
    grounder: Grounder
    posed: dict[str, Posed]
    regions: tuple[str, ...]
    inputs: Mapping[str, Tensor]
    modules: Mapping[str, nn.Module]
    device: torch.device
    labelling: Labelling = Labelling()
    caveats: tuple[str, ...] = ()
    named: tuple[tuple[Term, str], ...] = ()
    renamed: Mapping[Term, Term] = field(default_factory=dict)
    """Where ``regions`` are only numbered for the reasoner, the names that the user knows."""

    def shown(self, term: Term) -> Term:
        return replace_names(term, self.renamed) if self.renamed else term

    def __post_init__(self) -> None:
        if self.labelling.truths:
            shared = self.labelling.shared(self.grounder.base.program, self.named)
            object.__setattr__(self, "labelling", shared)

    @property
    def layout(self) -> Layout:
        own = tuple(name for name in self.inputs if name not in (REGIONS_INPUT, BOXES_INPUT))
        return Layout(self.regions, self.named, own)

    def under(self, semantics: str) -> Situation:
        """With what only that semantics concludes."""
        if (grounder := self.grounder.under(semantics)) is self.grounder:
            return self
        return replace(self, grounder=grounder, posed=_posed_with_links.setdefault(grounder, {}))

    def pose(self, query: str) -> Posed:
        if query not in self.posed:
            self.posed[query] = Posed(self.grounder, query)
        return self.posed[query]

    @property
    def sees_pixels(self) -> bool:
        return any(name != BOXES_INPUT for name in self.inputs)

    def weights(self, choices: Sequence[Choice]) -> Tensor:
        return self.feed(choices).weights()

    def feed(self, choices: Sequence[Choice]) -> Feed:
        weigher = region_weigher(tuple(choices), self.layout)
        with threads_for(self.modules.values()):
            try:
                feed = weigher(self.modules, as_one_sample(self.inputs), self.device)
            except Exception as error:
                error.add_note(f"while asking about {self.image or 'the knowledge'}")
                raise
            weights = feed.weights()
        allowed = [self.labelling.allowed(choice) for choice in choices]
        if not any(allowed):
            return feed.replacing(weights)
        sizes = [choice.size for choice in choices]
        if feed.confidences is not None:
            parts = feed.confidences.split(sizes, dim=1)
            feed = feed._replace(confidences=torch.cat(list(map(_vouched, parts, allowed)), dim=1))
        parts = weights.split(sizes, dim=1)
        return feed.replacing(torch.cat(list(map(_restricted, parts, allowed)), dim=1))

    def settle(self, inference: Inference) -> Inference:
        """The inference for this sample, with what its geometry leaves open."""
        if not inference.needs_settling:
            return inference
        with torch.no_grad():
            return inference.settled(self.weights(inference.choices))

    def regions_in(self, term: Term) -> tuple[str, ...]:
        found, pending, named = [], [term], dict(self.named)
        for part in pending:
            if part in named:
                found.append(named[part])
            elif type(part) is Struct and indicator(part) in self.grounder.base.program.cellwise:
                # Choice i about the input board is about board(i), where that is shown apart.
                for arg in part.args:
                    cell = Struct(indicator(arg)[0], (*arguments(arg), part.args[0]))
                    pending.append(cell if cell in named else arg)
            elif type(part) is Struct:
                pending.extend(part.args)
            elif part in self.regions:
                found.append(str(part))
        return tuple(dict.fromkeys(found))


@lru_cache(maxsize=16)
def region_weigher(choices: tuple[Choice, ...], layout: Layout) -> Weigher:
    return Weigher(choices, [layout.alias()] * len(choices))


def _vouched(confidences: Tensor, allowed: list[int] | None) -> Tensor:
    return torch.ones_like(confidences) if allowed and len(allowed) == 1 else confidences


def _restricted(weights: Tensor, allowed: list[int] | None) -> Tensor:
    if allowed is None:
        return weights
    mask = torch.zeros_like(weights)
    mask[:, allowed] = 1
    kept = mask if len(allowed) == 1 else mask * weights.clamp(min=torch.finfo(weights.dtype).tiny)
    return kept / kept.sum()
