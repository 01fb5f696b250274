"""The methods of ``Project`` that answer and explain queries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING

from cmn_studio.engine.semantics import brief_budget, check_semantics
from cmn_studio.errors import StudioError
from cmn_studio.explain.views import Explanation, GradientFlow, Result
from cmn_studio.explain.why_not_views import WhyNot
from cmn_studio.studio.opened import Opened
from cmn_studio.studio.views import Facts, Hit, Match, RegionView

if TYPE_CHECKING:
    from cmn_studio.explain.stable_views import StableModel


class Asking(Opened):
    def regions(self, image: str, *, facts: Facts = "modules") -> tuple[RegionView, ...]:
        from cmn_studio.studio.regions import region_views

        return region_views(self._current(), self.store.sample(image), facts)

    def ask(
        self,
        query: str,
        image: str | None = None,
        *,
        facts: Facts = "modules",
        semantics: str = "auto",
        interactive: bool = False,
        most: int | None = None,
    ) -> list[Result]:
        """One result for ``image``; without it, one for each image that is there, best first.

        With ``interactive``, ``auto`` gives up on an exact answer after a few milliseconds.
        ``most`` limits each result to its likeliest answers.
        """
        from cmn_studio.explain.answers import ask
        from cmn_studio.studio.retrieval import Retrieval

        check_semantics(semantics)
        if image is None and (samples := self.store.samples()):
            return Retrieval(self._current(), query, facts, semantics, most).over(samples)
        budget = brief_budget(semantics) if interactive else None
        return [ask(self._asked(query, image, facts), query, semantics, budget, most)]

    def retrieve(
        self, query: str, *, facts: Facts = "modules", semantics: str = "auto"
    ) -> list[Hit]:
        """Each image's best answer, best first. Progress reports carry the hits as they come."""
        from cmn_studio.studio.retrieval import Retrieval, hit_of

        check_semantics(semantics)
        retrieval = Retrieval(self._current(), query, facts, semantics, most=1)
        return sorted(map(hit_of, retrieval.over(self.store.samples())), key=lambda hit: hit.order)

    def matches(
        self, query: str, image: str, *, facts: Facts = "modules", semantics: str = "auto"
    ) -> tuple[Match, ...]:
        """The regions that the strongest proof of the image's best answer is about."""
        from cmn_studio.studio.regions import matches

        return matches(self._current(), self.store.sample(image), query, facts, semantics)

    def explain(
        self,
        query: str,
        image: str | None = None,
        *,
        answer: str | None = None,
        proofs: int = 1,
        unfolded: Mapping[str, int] = MappingProxyType({}),
        facts: Facts = "modules",
        semantics: str = "auto",
        interactive: bool = False,
    ) -> Explanation:
        """The answers, the attention of each step, and the tree of ``answer`` or else the best.

        Each node lists up to ``proofs`` proofs, or as many as ``unfolded`` gives for its id.
        Without ``image``, this explains the image that answers best.
        """
        from cmn_studio.explain.explanation import explain

        if image is None and self.store.counts()["images"]:
            image = self.retrieve(query, facts=facts, semantics=semantics)[0].image
        budget = brief_budget(semantics) if interactive else None
        situation = self._asked(query, image, facts)
        return explain(
            situation, query, semantics, budget, answer=answer, proofs=proofs, unfolded=unfolded
        )

    def why_not(
        self,
        query: str,
        image: str | None = None,
        answer: str | None = None,
        *,
        facts: Facts = "modules",
        semantics: str = "auto",
    ) -> WhyNot:
        """Why ``answer`` is missing or improbable; without it, why yes or every value is.

        It need not be among the options. Without ``image``, this asks the knowledge alone.
        """
        from cmn_studio.explain.why_not import why_not
        from cmn_studio.studio.corrections import read_answer

        check_semantics(semantics)
        situation = self._situation(image, facts).under(semantics)
        can_be_expected = True
        if answer := (answer or "").strip() or None:
            try:
                answer = read_answer(situation, situation.pose(query), answer)
            except StudioError:
                can_be_expected = False
        labels = []
        if image is not None and facts != "modules":
            notes = self.store.annotations(self.store.sample(image).id)
            labels = [t for t, holds in self._situations.labelling(notes).truths.items() if holds]
        found = why_not(situation, query, answer, semantics, self._situations.program, labels)
        return replace(found, can_be_expected=can_be_expected)

    def most_probable(
        self, image: str | None = None, observation: str | None = None, *, facts: Facts = "modules"
    ) -> StableModel | None:
        """The likeliest stable model, or None if the project has no answer-set program."""
        from cmn_studio.explain.stable_models import of_situation

        return of_situation(self._situation(image, facts), observation)

    def gradient_flow(
        self,
        query: str,
        image: str | None,
        expected: str,
        *,
        facts: Facts = "modules",
        semantics: str = "auto",
    ) -> GradientFlow:
        """The gradient of ``-log P(expected)``, and the facts likeliest to stand in its way."""
        from cmn_studio.explain.gradients import gradient_flow
        from cmn_studio.studio.corrections import read_answer

        situation = self._situation(image, facts).under(semantics)
        if expected not in (posed := situation.pose(query)).options:
            expected = read_answer(situation, posed, expected)
        return gradient_flow(situation, query, expected, semantics)

    def unperceived(self) -> list[str]:
        """The images whose features are not cached yet."""
        from cmn_studio.studio.perception import unperceived

        cache = self._situations.features
        return [s.name for s in unperceived(cache, self.store.samples())] if cache else []

    def perceive(self, images: Sequence[str] | None = None) -> int:
        """Cache the features of these images in turn, or of all. Returns how many were new."""
        from cmn_studio.studio.perception import perceive_all

        cache = self._situations.features
        samples = self.store.samples() if images is None else list(map(self.store.sample, images))
        return perceive_all(cache, samples) if cache else 0

    def device(self) -> str:
        from cmn_studio.modules.devices import device_name

        return device_name(self._situations.device)

    def warm_up(self) -> None:
        """Load the kernels, the backbone and the modules, so that the first query is quick."""
        from cmn_studio.engine.warm_up import warm_up
        from cmn_studio.studio import corrections, tuning  # noqa: F401

        warm_up()
        situations = self._current()
        _ = situations.features, situations.modules
