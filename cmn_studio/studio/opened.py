"""What every part of ``Project`` works on."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cmn_studio.plugin import Template, load_template
from cmn_studio.project.records import Sample
from cmn_studio.project.store import Store
from cmn_studio.studio.knowledge import Knowledge
from cmn_studio.studio.views import Facts

if TYPE_CHECKING:
    from cmn_studio.modules.situation import Situation
    from cmn_studio.studio.situations import Situations

PathLike = str | os.PathLike[str]


class Opened:
    def __init__(
        self, folder: PathLike, *, device: str | None = None, template: Template | None = None
    ) -> None:
        self.store = Store(Path(folder))
        self._device, self._template = device, template
        self._knowledge = Knowledge(self.store)

    @cached_property
    def template(self) -> Template:
        return self._template or load_template(self.store.template)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _situations(self) -> Situations:
        from cmn_studio.modules.devices import choose_device
        from cmn_studio.studio.situations import Situations

        return Situations(self.store, self.template, self._knowledge, choose_device(self._device))

    def _current(self) -> Situations:
        self._situations.refresh()
        return self._situations

    def _asked(self, query: str, image: str | None, facts: Facts) -> Situation:
        if image is None:
            return self._situation(None, facts)
        return self._current().for_query(self.store.sample(image), facts, query)[0]

    def _situation(self, image: str | None, facts: Facts) -> Situation:
        sample: Sample | None = None if image is None else self.store.sample(image)
        return self._current().of(sample, facts)[0]
