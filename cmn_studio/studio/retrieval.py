"""One query over many images. Those with equally many regions share all of the reasoning."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from cmn_studio.collector import paused_collector
from cmn_studio.engine import sampling
from cmn_studio.engine.inference import EXACT
from cmn_studio.engine.questions import YES
from cmn_studio.engine.sampled import SAMPLED
from cmn_studio.engine.semantics import brief_budget
from cmn_studio.errors import MissingInput
from cmn_studio.explain import answers
from cmn_studio.explain.hints import regions_named, unknown_names
from cmn_studio.explain.views import Result
from cmn_studio.logic.terms import Term
from cmn_studio.modules.devices import threads_for
from cmn_studio.modules.features import FeatureCache
from cmn_studio.modules.situation import BOXES_INPUT, REGIONS_INPUT, region_weigher
from cmn_studio.progress import Progress, report
from cmn_studio.project.records import Region, Sample
from cmn_studio.studio.perception import Sight, lasting_names, perceive, recall, with_size
from cmn_studio.studio.situations import Situations
from cmn_studio.studio.views import Facts, Hit
from cmn_studio.syntax.notations import read_query

_FIRST_CHUNK, _CHUNK = 32, 256
_WEIGHTS_AT_ONCE = 2_000_000
_ROUNDS_IN_ALL = 20_000
"""Of sampled worlds, shared among the images: about a second. Fewer mean wider intervals."""
_FEWEST_ROUNDS = 2


class Retrieval:
    """Keeps the ``most`` likeliest answers of each image, or all. ``modules`` stand in."""

    def __init__(
        self,
        situations: Situations,
        query: str,
        facts: Facts,
        semantics: str,
        most: int | None,
        modules: Mapping[str, torch.nn.Module] | None = None,
    ) -> None:
        self._situations, self._query, self._facts = situations, query, facts
        self._semantics, self._most, self._modules = semantics, most, modules
        self._missing: MissingInput | None = None
        self._worlds = sampling.WORLDS

    def over(self, samples: Sequence[Sample]) -> list[Result]:
        """Best first. Samples whose image is missing are left out, unless all are.

        Progress reports carry the hits as they come, from cached images first.
        """
        rounds = max(_ROUNDS_IN_ALL // max(len(samples), 1), _FEWEST_ROUNDS)
        self._worlds = min(rounds * sampling.WORLDS_PER_ROUND, sampling.WORLDS)
        results: list[Result] = []
        report(Progress("Asking each image", 0, len(samples), ()))
        for chunk in self.chunks(samples):
            results += chunk
            hits = tuple(map(hit_of, chunk))
            report(Progress("Asking each image", len(results), len(samples), hits))
        if self._missing and not results:
            raise self._missing
        return sorted(results, key=lambda r: [a.rank for a in r.answers[:1]], reverse=True)

    def chunks(self, samples: Sequence[Sample]) -> Iterator[list[Result]]:
        """The results as they come, in no order."""
        cache = self._situations.features if self._facts == "modules" else None
        if cache is None or regions_named(
            read_query(self._query, self._situations.program.predicates)
        ):
            yield from self._in_turn(samples, self._ask_alone)
            return
        uncached: list[Sample] = []
        for start in (0, *range(_FIRST_CHUNK, len(samples), _CHUNK)):
            chunk = samples[start : start + (_CHUNK if start else _FIRST_CHUNK)]
            with paused_collector():
                results = self._ask_cached(cache, chunk, uncached)
            yield results
        yield from self._in_turn(uncached, lambda s: self._ask_alike([(s, perceive(cache, s))]))

    def _in_turn(
        self, samples: Sequence[Sample], ask: Callable[[Sample], list[Result]]
    ) -> Iterator[list[Result]]:
        for sample in samples:
            try:
                yield ask(sample)
            except MissingInput as error:
                self._missing = error

    def _ask_alone(self, sample: Sample) -> list[Result]:
        situation, budget = (
            self._situations.of(sample, self._facts)[0],
            brief_budget(self._semantics),
        )
        situation = replace(situation, modules=self._modules or situation.modules)
        return [answers.ask(situation, self._query, self._semantics, budget, self._most)]

    def _ask_cached(
        self, cache: FeatureCache, samples: Sequence[Sample], uncached: list[Sample]
    ) -> list[Result]:
        alike = defaultdict(list)
        for sample in samples:
            if found := recall(cache, sample):
                alike[len(found.boxes), found.shown].append((sample, found))
            else:
                uncached.append(sample)
        return [result for group in alike.values() for result in self._ask_alike(group)]

    @torch.no_grad()
    def _ask_alike(self, group: Sequence[tuple[Sample, Sight]]) -> list[Result]:
        situation = self._situations.of_regions(len(group[0][1].boxes), group[0][1].shown)
        situation = situation.under(self._semantics)
        posed = situation.pose(self._query)
        inference = posed.inference(self._semantics, brief_budget(self._semantics))
        if len(group) > (size := max(_WEIGHTS_AT_ONCE // (len(inference.choices) + 1), 1)):
            parts = (group[start : start + size] for start in range(0, len(group), size))
            return [result for part in parts for result in self._ask_alike(part)]
        samples, inputs = [sample for sample, _ in group], _inputs(group)
        with threads_for(situation.modules.values()):
            weigher = region_weigher(inference.choices, situation.layout)
            feed = weigher(self._modules or situation.modules, inputs, situation.device)
        rows = answers.rows_of(inference.each(feed, self._worlds))
        hints, wording = (
            tuple(unknown_names(situation, posed.grounding.goal)),
            answers.Wording(posed),
        )
        is_exact = (rows[..., 2] == rows[..., 3]).all(axis=1) & (inference.method == SAMPLED)
        names_regions = wording.mentions(situation.regions)
        results = []
        for sample, row, exact, boxes in zip(
            samples, rows, is_exact, inputs[BOXES_INPUT].numpy(), strict=True
        ):
            own = wording
            if names_regions and (stored := self._stored.get(sample.id)):
                names = lasting_names([tuple(box) for box in boxes[:, :4].tolist()], stored)
                own = answers.Wording(
                    posed, dict[Term, Term](zip(situation.regions, names, strict=True))
                )
            method = EXACT if exact else inference.method
            results.append(own.result(sample.name, row, method, hints, self._most))
        return results

    @cached_property
    def _stored(self) -> dict[int, list[Region]]:
        return self._situations.store.regions()


def hit_of(result: Result) -> Hit:
    image = result.image or ""
    if not result.answers:
        return Hit(image, None, 0.0, -np.inf, result.method == EXACT, 0.0, 0.0)
    best = result.answers[0]
    name = result.options[0].term if result.variables else YES
    is_none = name == "0" and "count(" in best.term
    numbers = best.probability, best.rank, best.exact, best.low, best.high
    return Hit(image, name, *numbers, is_none, best.confidence)


def _inputs(group: Sequence[tuple[Sample, Sight]]) -> dict[str, torch.Tensor]:
    boxes = np.stack([found.boxes for _, found in group])
    features = np.stack([found.features for _, found in group])
    return {
        BOXES_INPUT: with_size(torch.from_numpy(boxes), [sample for sample, _ in group]),
        REGIONS_INPUT: torch.from_numpy(features).float(),
    }
