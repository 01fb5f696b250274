"""Checks a user's right answer against its query, and stores it."""

import re

from cmn_studio.engine.questions import NO, YES, Posed
from cmn_studio.errors import StudioError
from cmn_studio.explain.hints import (
    REGION_NAME,
    no_region,
    regions_named,
    suggestion,
    unknown_names,
)
from cmn_studio.modules.situation import Situation
from cmn_studio.project import commands
from cmn_studio.project.records import Sample
from cmn_studio.project.regions import NAME
from cmn_studio.studio.labels import concept_label
from cmn_studio.studio.perception import has_images
from cmn_studio.studio.situations import Situations

_TRUTHS = {YES: YES, "true": YES, NO: NO, "false": NO}


def correct(
    situations: Situations,
    sample: Sample,
    query: str,
    answer: str,
    semantics: str = "auto",
    *,
    is_only_name: bool = False,
) -> str:
    """Returns the answer as it is stored. A name that is asked for replaces the region's others."""
    if has_images(sample) and situations.has_modules:
        situation, regions = situations.for_labels(sample)
    else:
        situation, regions = situations.of(sample, "labels")
    posed = situation.under(semantics).pose(query)
    for fault in unknown_names(situation, posed.grounding.goal):
        raise StudioError(fault)
    named = regions_named(posed.grounding.goal)
    answer = read_answer(situation, posed, answer)
    label, rivals = concept_label(situations.program, query, answer) or (None, [])
    if label and label.predicate == NAME and (is_only_name or posed.grounding.variables):
        labels = situations.store.annotations(sample.id).labels
        own = (NAME, label.arguments[:1], True)
        rivals += [
            x for x in labels if (x.predicate, x.arguments[:1], x.holds) == own and x != label
        ]
    commands.add_correction(
        situations.store,
        sample.id,
        query.strip(),
        answer,
        regions=regions if named or answer in situation.regions else (),
        label=label,
        replaces=rivals,
    )
    return answer


def read_answer(situation: Situation, posed: Posed, answer: str) -> str:
    """The option that ``answer`` spells.

    A number need not be among the options: a count can be more than the regions that were found.
    """
    answer, variables = answer.strip(), posed.grounding.variables
    if len(variables) > 1:
        names = " and ".join(variable.name for variable in variables)
        raise StudioError(
            f"the query asks for {names}; to give one answer, start all names but one with _"
        )
    if not variables:
        if answer.lower() not in _TRUTHS:
            raise StudioError(f"the answer to this query is yes or no, not {answer!r}")
        return _TRUTHS[answer.lower()]
    options = list(posed.options)
    spelt = {option.lower(): option for option in options} | {option: option for option in options}
    if known := spelt.get(answer, spelt.get(answer.lower())):
        return known
    are_numbers = all(type(atom.args[0]) is int for atom in posed.options.values())
    if are_numbers and re.fullmatch(r"[0-9]{1,18}", answer):
        return str(int(answer))
    if REGION_NAME.fullmatch(answer) and answer not in situation.regions:
        raise StudioError(no_region(answer, situation))
    # Without a module in the proofs, the options are only what is true now.
    is_open = not options or (not situation.sees_pixels and not are_numbers)
    if answer and is_open:
        return answer
    raise StudioError(f"{variables[0].name} cannot be {answer!r}; {suggestion(answer, options)}")
