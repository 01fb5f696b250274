"""What the modules make of each region of a sample."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch

from cmn_studio.engine.graph import Choice
from cmn_studio.engine.questions import NO, YES
from cmn_studio.engine.semantics import INTERACTIVE_BUDGET, pln_variant
from cmn_studio.explain.answers import Wording, ask
from cmn_studio.explain.matches import regions_in_proof
from cmn_studio.learn.examples import module_choices
from cmn_studio.logic.clauses import Neural
from cmn_studio.logic.terms import Term, Var, arguments, compound, indicator, replace_names
from cmn_studio.modules.devices import threads_for
from cmn_studio.modules.situation import REGIONS_INPUT, Labelling, Situation, region_weigher
from cmn_studio.modules.twins import twins_among
from cmn_studio.project.records import Sample
from cmn_studio.studio.labels import OBJECT
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.views import Concept, Facts, Match, RegionView
from cmn_studio.syntax.writer import write

_WORDS_SHOWN = 3


@torch.no_grad()
def region_views(situations: Situations, sample: Sample, facts: Facts) -> tuple[RegionView, ...]:
    situation, regions = situations.of(sample, facts)
    labelling = situations.labelling(situations.store.annotations(sample.id))
    labelling = labelling.shared(situations.program, situation.named)
    choices = module_choices(situation, lambda n: len(n.inputs) == 1 and not n.reads_boxes_only)
    choices = [first for first, *_ in twins_among(choices, situation.named)]
    weights = situation.weights(choices)[0].split([choice.size for choice in choices])
    concepts = defaultdict(list)
    for choice, own in zip(choices, weights, strict=True):
        for name in situation.regions_in(choice.atoms[0])[:1]:
            concepts[name].append(_concept(choice, own.tolist(), labelling))
    captions: dict[str, str] = {}
    for atom, holds in labelling.truths.items() if facts != "modules" else ():
        if holds and indicator(atom) == ("name", 2):
            captions.setdefault(*map(str, arguments(atom)))
    if REGIONS_INPUT in situation.inputs:
        for name, word, concept in _word_concepts(situations.of_regions(1), situation, labelling):
            concepts[name].append(concept)
            captions.setdefault(name, word)
    return tuple(
        RegionView(
            r.name,
            r.box,
            tuple(concepts[r.name]),
            _presence(concepts[r.name]),
            captions.get(r.name, ""),
        )
        for r in regions
    )


@torch.no_grad()
def matches(
    situations: Situations, sample: Sample, query: str, facts: Facts, semantics: str
) -> tuple[Match, ...]:
    situation, regions = situations.for_query(sample, facts, query)
    semantics = semantics if pln_variant(semantics) else "auto"
    situation = situation.under(semantics)
    posed = situation.pose(query)
    best = (
        ask(situation, query, semantics, INTERACTIVE_BUDGET, 1).best
        if posed.grounding.variables
        else YES
    )
    options = Wording(posed, situation.renamed).options()
    captions = regions_in_proof(situation, options[best], semantics) if best else {}
    return tuple(Match(r.name, r.box, captions[r.name]) for r in regions if r.name in captions)


def _presence(concepts: Sequence[Concept]) -> float:
    return next((c.options[YES] for c in concepts if c.name == OBJECT and YES in c.options), 1.0)


def _concept(choice: Choice, weights: Sequence[float], labelling: Labelling) -> Concept:
    name = indicator(choice.atoms[0])[0]
    values = [str(value) for value in choice.values] or [YES, NO]
    columns = zip(*map(arguments, choice.atoms), strict=True)
    asked = compound(name, [same[0] if len(set(same)) == 1 else Var("Value") for same in columns])
    allowed = labelling.allowed(choice) or []
    label = values[allowed[0]] if len(allowed) == 1 else None
    options = dict(zip(values, weights, strict=False))
    return Concept(name, choice.module or "", write(asked, spaced=True), options, label)


def _is_word_of_region(neural: Neural) -> bool:
    return len(neural.inputs) == 2 and len(neural.words) == 1 and neural.output is None


def _word_concepts(
    lone: Situation, situation: Situation, labelling: Labelling
) -> Iterator[tuple[str, str, Concept]]:
    """Each region's likeliest words. The regions are a batch of images with one region each."""
    choices = module_choices(lone, _is_word_of_region)
    if not choices:
        return
    inputs = {name: rows[:, None] for name, rows in situation.inputs.items()}
    with threads_for(lone.modules.values()):
        feed = region_weigher(tuple(choices), lone.layout)(lone.modules, inputs, lone.device)
    chances = feed.weights()[:, ::2].cpu()
    for module in dict.fromkeys(choice.module for choice in choices):
        own = [number for number, choice in enumerate(choices) if choice.module == module]
        best = chances[:, own].topk(min(_WORDS_SHOWN, len(own)))
        for name, places, values in zip(
            situation.regions, *(t.tolist() for t in best[::-1]), strict=True
        ):
            for place, chance in zip(places, values, strict=True):
                atom = replace_names(choices[own[place]].atoms[0], {lone.regions[0]: name})
                yield name, *_word_concept(atom, name, module or "", chance, labelling)


def _word_concept(
    atom: Term, region: str, module: str, chance: float, labelling: Labelling
) -> tuple[str, Concept]:
    word = " ".join(str(arg) for arg in arguments(atom) if arg != region)
    label = {True: YES, False: NO, None: None}[labelling.truths.get(atom)]
    options = {YES: chance, NO: 1 - chance}
    title = f"{indicator(atom)[0]} {word}"
    return word, Concept(title, module, write(atom, spaced=True), options, label)
