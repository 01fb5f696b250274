"""From a model, its rules and a data set to the window."""

import os
import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import platformdirs
from torch import nn

from cmn_studio.engine.graph import MODULE_CALL, breadth_first, choices_in
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.questions import Posed
from cmn_studio.engine.rules import RuleBase
from cmn_studio.errors import StudioError
from cmn_studio.logic.clauses import WORD
from cmn_studio.logic.terms import Term, arguments, indicator, split_list
from cmn_studio.model import Model
from cmn_studio.modules.copies import copies_of
from cmn_studio.modules.learnable import MODUS_PONENS, RULE_WEIGHTS
from cmn_studio.modules.registry import attachments
from cmn_studio.plugin import Split, Template
from cmn_studio.project import commands
from cmn_studio.studio.exporting import KEY_PREFIXES
from cmn_studio.studio.live import setup
from cmn_studio.studio.live.data import Items
from cmn_studio.studio.live.hosting import host_window
from cmn_studio.studio.project import Project

_USUAL_ANSWER = "answer"


def inspect(
    model: Model,
    dataset: Any,
    query: str,
    *,
    answer: str | None = None,
    project: str | os.PathLike[str] | None = None,
    split: Split | None = None,
    limit: int | None = 2000,
    window: bool = True,
) -> Project:
    """Open the window on a model, wait until it is closed, and return the project behind it.

    Items of ``dataset`` are dictionaries of inputs. ``answer`` names the entry with the query's
    right answer, if it is not called ``answer``. ``project`` is the folder that keeps corrections
    and fine-tuned weights; by default the data set has one among the user's data. The model
    itself is never changed.
    """
    if not isinstance(model, Model):
        raise StudioError("give a cmn.Model: cmn.Model(program, modules={...})")
    if any(map(nn.parameter.is_lazy, model.parameters())):
        raise StudioError("the model has lazy layers without weights yet: run it once first")
    modules = model.modules_by_name()
    posed = Posed(Grounder(RuleBase(model.program), attachments(modules)), query.strip())
    modules[RULE_WEIGHTS] = model.weights
    modules |= {MODUS_PONENS: model.modus_ponens} if model.modus_ponens else {}
    items = Items(dataset, _depths(posed), limit)
    answer = _answer_entry(items.item(0), answer, posed)
    fingerprint = items.fingerprint()
    own = platformdirs.user_data_path("cmn-studio", appauthor=False) / "inspections"
    with setup.open_store(Path(project or own / f"inspection {fingerprint}"), fingerprint) as store:
        is_new = not store.revision()
        items.count = max(items.count, store.counts()["images"])
        setup.keep_layout(store, items)
        setup.follow_rules(store, model.program)
        setup.follow_weights(store, modules)
        setup.add_samples(store, items, posed, answer, split)
        commands.save_query(store, " ".join(posed.query.split()), posed.query)
        store.set_setting(KEY_PREFIXES, model.prefixes)
        view = {**store.setting("view", {}), "query": posed.query, "semantics": model.semantics}
        store.set_setting("view", view)
        if is_new:
            store.clear_history()
    if items.count < items.total:
        shown = f"{items.count:,} of {items.total:,}"
        print(f"Showing the first {shown} items; limit=None shows all.", file=sys.stderr)
    # Each thread gets modules of its own, which share the user's tensors.
    template = Template(
        "", load_modules=lambda: copies_of(modules, share=True), read_sample=items.inputs
    )
    device = str(next(chain(model.parameters(), model.buffers())).device)

    def open_project(folder: Path) -> Project:
        if folder != store.folder:
            return Project(folder)
        return Project(folder, device=device, template=template)

    if window:
        host_window(store.folder, open_project)
    return open_project(store.folder)


def _depths(posed: Posed) -> dict[str, int]:
    """The inputs that the query's modules read, and the most indices that they give each."""
    choices = choices_in(breadth_first(posed.options.values()))
    depths: dict[str, int] = {}
    for name, indices in map(indicator, _inputs(c.call for c in choices if c.call)):
        depths[name] = max(depths.get(name, 0), indices)
    return depths


def _inputs(terms: Iterable[Term]) -> Iterable[Term]:
    for term in terms:
        if indicator(term) == (MODULE_CALL, 2):
            yield from _inputs(split_list(arguments(term)[1])[0])
        elif not (isinstance(term, int | float) or indicator(term) == WORD):
            yield term


def _answer_entry(item: Mapping[str, Any], named: str | None, posed: Posed) -> str | None:
    if named is not None and named not in item:
        raise StudioError(f"the items have no entry {named!r}, only {', '.join(map(str, item))}")
    if len(posed.grounding.variables) > 1:
        if named is not None:
            raise StudioError("to compare with an answer, the query may ask for one variable only")
        return None
    return named or (_USUAL_ANSWER if _USUAL_ANSWER in item else None)
