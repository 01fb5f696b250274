"""Puts together the situation of a sample from a project's knowledge, labels and modules."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch
from torch import nn

from cmn_studio.errors import StudioError
from cmn_studio.explain.hints import regions_named
from cmn_studio.logic.program import Program
from cmn_studio.logic.terms import Struct, Term, arguments, compound, indicator
from cmn_studio.logic.vocabulary import REGION
from cmn_studio.modules.copies import copies_of
from cmn_studio.modules.features import FeatureCache
from cmn_studio.modules.learnable import RULE_MODULES, rule_modules
from cmn_studio.modules.registry import attachments, named_modules, with_plugins
from cmn_studio.modules.situation import Labelling, Situation
from cmn_studio.modules.weights import load_weights
from cmn_studio.plugin import Template, blaming
from cmn_studio.project.records import Annotations, Region, Sample
from cmn_studio.project.store import Store
from cmn_studio.studio.groundings import Groundings
from cmn_studio.studio.knowledge import Knowledge
from cmn_studio.studio.labels import OBJECT, plainly_spelt, term_of
from cmn_studio.studio.perception import (
    Seen,
    Shown,
    Uncached,
    has_images,
    inputs_of,
    named,
    readable_image,
    see,
)
from cmn_studio.studio.views import FACTS, Facts
from cmn_studio.syntax.notations import read_query


class Situations:
    """Call ``refresh`` before a piece of work, to catch up with changes to the project."""

    def __init__(
        self, store: Store, template: Template, knowledge: Knowledge, device: torch.device
    ) -> None:
        self.store, self.device = store, device
        self._template, self._knowledge = template, knowledge
        self._with_modules = Groundings(Program())
        self._networks: tuple[set[str], dict[str, nn.Module]] | None = None
        self._rule_modules: dict[str, nn.Module] | None = None
        self._weight_files: Mapping[str, Path] = {}

    def refresh(self) -> None:
        if (program := self._knowledge.program()) is not self.program:
            self._with_modules, self._rule_modules = Groundings(program), None
        version = self.store.weights()
        if (files := version.files if version else {}) != self._weight_files:
            self._weight_files, self._networks, self._rule_modules = files, None, None

    @property
    def program(self) -> Program:
        return self._with_modules.program

    @property
    def modules(self) -> dict[str, nn.Module]:
        return self.networks | self._of_rules

    @property
    def networks(self) -> dict[str, nn.Module]:
        wanted = named_modules(self.program)
        if self._networks is None or self._networks[0] != wanted:
            with blaming(f"the template {self.store.template}"):
                own = self._template.load_modules()
            modules = with_plugins(self.program, own)
            modules = {name: own for name, own in modules.items() if name not in RULE_MODULES}
            # A template may lend its own tensors, which stored weights must not overwrite.
            modules = copies_of(modules) if self._weight_files else modules
            self._networks = wanted, self._loaded(modules)
        return self._networks[1]

    @property
    def _of_rules(self) -> dict[str, nn.Module]:
        if self._rule_modules is None:
            modules = rule_modules(self.program)
            # A live model brings what it has learnt already.
            given = self._template.load_modules() if self._template.read_sample else {}
            for name in modules.keys() & given.keys():
                modules[name].load_state_dict(given[name].state_dict())
            self._rule_modules = self._loaded(modules)
        return self._rule_modules

    def _loaded(self, modules: dict[str, nn.Module]) -> dict[str, nn.Module]:
        for name, module in modules.items():
            if name in self._weight_files:
                load_weights(module, self._weight_files[name])
            module.to(self.device).eval()
        return modules

    @property
    def has_modules(self) -> bool:
        """Whether anything gives modules their inputs."""
        return bool(self._template.read_sample or self.features)

    @cached_property
    def features(self) -> FeatureCache | None:
        if self._template.load_backbone is None:
            return None
        with blaming(f"the template {self.store.template}"):
            backbone = self._template.load_backbone()
        kind = FeatureCache if self._template.caches_features else Uncached
        return kind(backbone, self.store.cache_folder, self.device, readable_image)

    def of(self, sample: Sample | None, facts: Facts) -> tuple[Situation, tuple[Region, ...]]:
        if facts not in FACTS:
            raise StudioError(f"facts come from {', '.join(FACTS)}, not from {facts!r}")
        if sample is None:
            return self._situation(None, self._with_modules, Seen()), ()
        notes = self.store.annotations(sample.id)
        if self._template.read_sample and facts != "labels":
            return self._of_own_inputs(sample, notes if facts == "both" else Annotations())
        if facts == "labels" or (facts == "both" and not (has_images(sample) and self.features)):
            regions, known = self._labelled(notes)
            situation = self._situation(sample, self._with_modules.symbolic, Seen(regions), known)
            if OBJECT not in notes.complete:
                amount = "only partly" if notes.labels else "not"
                caveat = (
                    f"{sample.name} is {amount} labelled, and what has no label counts as false"
                )
                situation = replace(situation, caveats=(caveat,))
            return situation, regions
        if notes.labels and not self.features:
            raise StudioError(
                f"the {self.store.template} template has no modules to see images with; "
                "take the facts from labels (--facts labels)"
            )
        seen = self._see(sample, notes, missed=facts == "both")
        if facts == "modules":
            return self._situation(sample, self._with_modules, seen), seen.regions
        known = tuple(fact for fact in self._labelled(notes)[1] if not self._is_neural(fact))
        situation = self._situation(sample, self._with_modules, seen, known, self.labelling(notes))
        return situation, seen.regions

    def for_query(
        self, sample: Sample, facts: Facts, query: str
    ) -> tuple[Situation, tuple[Region, ...]]:
        """As ``of``. Stored names differ from image to image, so numbered ones stand in for them.

        All images with equally many regions then share one grounding.
        """
        situation, regions = self.of(sample, facts)
        if (
            facts != "modules"
            or situation.named
            or regions_named(read_query(query, self.program.predicates))
        ):
            return situation, regions
        shared = self.of_regions(len(regions))
        if shared.regions == situation.regions:
            return situation, regions
        renamed = dict[Term, Term](zip(shared.regions, situation.regions, strict=True))
        return replace(shared, image=sample.name, inputs=situation.inputs, renamed=renamed), regions

    def of_regions(self, count: int, shown: Shown = ()) -> Situation:
        """What all images with so many regions, named from left to right, have in common."""
        regions = tuple(Region(f"o{number}", (0, 0, 0, 0)) for number in range(count))
        seen = Seen(regions, named=named(shown, [region.name for region in regions]))
        return self._situation(None, self._with_modules, seen)

    def for_labels(self, sample: Sample) -> tuple[Situation, tuple[Region, ...]]:
        """What the modules alone make of all regions, labelled or detected."""
        if self._template.read_sample:
            return self._of_own_inputs(sample, Annotations())
        notes = self.store.annotations(sample.id)
        seen = self._see(sample, notes, missed=True)
        return self._situation(sample, self._with_modules, seen), seen.regions

    def _of_own_inputs(
        self, sample: Sample, notes: Annotations
    ) -> tuple[Situation, tuple[Region, ...]]:
        assert self._template.read_sample
        tensors, cells = self._template.read_sample(sample.name)
        regions = tuple(Region(f"o{n}", cell.box, detected=True) for n, cell in enumerate(cells))
        known = tuple(fact.heads[0] for fact in attachments(self.networks))
        labelling = self.labelling(notes)
        situation = self._situation(sample, self._with_modules, Seen(regions), known, labelling)
        named = tuple((compound(c.input, c.indices), f"o{n}") for n, c in enumerate(cells))
        inputs = {**situation.inputs, **{name: tensor[None] for name, tensor in tensors.items()}}
        if not situation.posed:
            for query in self.store.saved_queries().values():
                with suppress(StudioError):  # They tell which module reads which input.
                    situation.pose(query)
        return replace(situation, inputs=inputs, modules=self.modules, named=named), regions

    def _see(self, sample: Sample, notes: Annotations, *, missed: bool) -> Seen:
        return see(self.features, sample, notes.regions, missed=missed) if self.features else Seen()

    def _situation(
        self,
        sample: Sample | None,
        groundings: Groundings,
        seen: Seen,
        known: tuple[Term, ...] = (),
        labelling: Labelling | None = None,
    ) -> Situation:
        names = tuple(region.name for region in seen.regions)
        grounder, posed = groundings.about((*(Struct(REGION[0], (n,)) for n in names), *known))
        needs_networks = groundings.program.neural_clauses or seen.features is not None
        modules = self.modules if needs_networks else self._of_rules
        image = sample.name if sample else None
        labelling = labelling or Labelling()
        inputs = inputs_of(sample, seen) if sample else {}
        return Situation(
            image, grounder, posed, names, inputs, modules, self.device, labelling, named=seen.named
        )

    def _labelled(self, notes: Annotations) -> tuple[tuple[Region, ...], tuple[Term, ...]]:
        """The regions that people have vouched for, and the facts that labels give of them."""
        true = [label for label in notes.labels if label.holds]
        mentioned = {value for label in true for value in label.arguments}
        denied = {
            value
            for label in notes.labels
            if label.predicate == OBJECT and not label.holds
            for value in label.arguments
        }
        regions = tuple(
            region
            for region in notes.regions
            if region.name not in denied and (region.name in mentioned or not region.detected)
        )
        objects = [Struct(OBJECT, (region.name,)) for region in regions]
        terms = (plainly_spelt(self.program, term_of(label)) for label in true)
        facts = [fact for fact in terms if denied.isdisjoint(arguments(fact))]
        return regions, tuple(dict.fromkeys([*objects, *facts]))

    def labelling(self, notes: Annotations) -> Labelling:
        truths = {plainly_spelt(self.program, term_of(x)): x.holds for x in notes.labels}
        return Labelling(truths, notes.complete)

    def _is_neural(self, fact: Term) -> bool:
        return any(clause.neural for clause in self.program.predicates.get(indicator(fact), ()))
