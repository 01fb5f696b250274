"""The whole page: the query, the image, the answers and the attention of each step."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from xml.etree.ElementTree import Element, tostring

from cmn_studio.explain.views import Explanation, Result, Step
from cmn_studio.files import read_text
from cmn_studio.plugin import resource
from cmn_studio.project.records import Sample
from cmn_studio.studio.estimates import estimate, probability
from cmn_studio.studio.report.blame import blame_sections
from cmn_studio.studio.report.finding import Finding
from cmn_studio.studio.report.markup import Part, bar, left_out, note, number, section, table, tag
from cmn_studio.studio.report.pictures import Pictures, legend
from cmn_studio.studio.report.tree import tree_section
from cmn_studio.studio.views import Concept, RegionView

MOST_ANSWERS = 15
MOST_REGIONS = 12
LEAST_PRESENCE = 0.3
LEAST_ATTENTION = 0.05
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_FACTS = {"modules": "the modules", "labels": "stored labels", "both": "labels and modules"}


def page(finding: Finding, sample: Sample | None) -> bytes:
    pictures = Pictures(sample, finding.regions)
    body = tag("body", pictures.definition(), tag("main", *_parts(finding, pictures)))
    html = tag("html", _head(finding.explanation.result), body, lang="en")
    return b"<!DOCTYPE html>\n" + bytes(tostring(html, encoding="utf-8", method="html"))


def _head(result: Result) -> Element:
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", **{"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", " – ".join(filter(None, (result.query, result.image)))),
        tag("style", read_text(resource("report.css"))),
    )


def _parts(finding: Finding, pictures: Pictures) -> Iterator[Part]:
    why, result = finding.explanation, finding.explanation.result
    about = f"{result.image}, with facts from {_FACTS[finding.facts]}"
    yield note(f"CMN Studio · {about if result.image else 'from the knowledge alone'}")
    yield tag("h1", tag("code", result.query.strip()))
    answers = _answers(result, finding.flow.expected if finding.flow else None)
    if result.image is None:
        yield answers
    else:
        shown = _notable(finding)
        yield tag("div.pair", _image(shown, pictures), answers)
        yield _attention(why, pictures) if why.steps else None
    yield from blame_sections(finding.flow, pictures) if finding.flow else ()
    yield tree_section(why.tree, why.answer, pictures) if why.tree else None
    if result.image and shown:
        yield _regions(shown, len(finding.regions), pictures)


def _answers(result: Result, expected: str | None) -> Element:
    shown = [o for n, o in enumerate(result.options) if n < MOST_ANSWERS or o.term == expected]
    rows = [(tag("code", o.term), bar(o.probability), number(estimate(o))) for o in shown]
    measure = "Strength" if any(o.confidence is not None for o in shown) else "Probability"
    titles = (", ".join(result.variables) or "Answer", "", measure)
    inapplicable = f"The question does not apply: {probability(result.inapplicable)}."
    return section(
        "Answers",
        table(titles, rows) if rows else tag("p", "No answer: nothing satisfies the query."),
        left_out(len(result.options) - len(shown), "less likely answers"),
        tag("p", inapplicable) if result.inapplicable >= 0.0005 else None,
        tag("p", "Expected: ", tag("code", expected)) if expected else None,
        note(f"Method: {result.method}."),
        *(tag("p.warning", hint) for hint in result.hints),
    )


def _notable(finding: Finding) -> list[RegionView]:
    """The regions that the last step attends to, and then the surest."""
    steps = finding.explanation.steps
    attended = _attended(steps[-1]) if steps else {}
    likely = [r for r in finding.regions if r.presence >= LEAST_PRESENCE or r.name in attended]
    # Only a photo's regions, which have captions, overlap so much that they hide each other.
    most = MOST_REGIONS if any(region.caption for region in likely) else len(likely)
    return nlargest(most, likely, key=lambda r: (attended.get(r.name, 0), r.presence))


def _image(shown: Sequence[RegionView], pictures: Pictures) -> Element:
    missing = tag("p.warning", "The image's file is missing or cannot be read.")
    figure = pictures.figure(dict.fromkeys(region.name for region in reversed(shown)))
    return section("Image", figure, missing if pictures.is_missing else None)


def _attention(why: Explanation, pictures: Pictures) -> Element:
    if any(step.map for step in why.steps):
        meaning = "Each module's own map, along the strongest proof."
    else:
        method = why.tree.method if why.tree else why.result.method
        meaning = (
            "For each region, the chance that the variable can be it after that step. "
            f"Method: {method}. Chances below {LEAST_ATTENTION} are not drawn."
        )
    figures = (_step(count, step, pictures) for count, step in enumerate(why.steps, 1))
    return section("Attention", note(meaning), legend(), tag("div.steps", *figures))


def _step(count: int, step: Step, pictures: Pictures) -> Element:
    attended = _attended(step)
    values = ", ".join(f"{name} {value:.2f}" for name, value in attended.items()) or "no region"
    if (more := sum(v >= LEAST_ATTENTION for v in step.attention.values()) - len(attended)) > 0:
        values += f" and {more:,} more, not drawn"
    if step.map:
        values = f"at most {max(map(max, step.map)):.2f}"
    caption = (f"{count}. ", tag("code", step.caption), tag("small", f"{step.variable}: {values}"))
    figure = pictures.figure(dict(reversed(attended.items())), step.map)
    return tag("figure", figure, tag("figcaption", *caption))


def _attended(step: Step) -> dict[str, float]:
    strongest = nlargest(MOST_REGIONS, step.attention.items(), key=lambda item: item[1])
    return {name: value for name, value in strongest if value >= LEAST_ATTENTION}


def _regions(shown: Sequence[RegionView], count: int, pictures: Pictures) -> Element:
    rows = (
        (
            tag("span.fact", pictures.crops([region.name]), number(region.name), region.caption),
            " · ".join(_belief(concept) for concept in region.concepts if concept.options),
        )
        for region in shown
    )
    listing = table(("Region", "Likeliest values"), rows)
    return section("Regions", listing, left_out(count - len(shown), "less sure regions"))


def _belief(concept: Concept) -> str:
    best = max(concept.options, key=concept.options.__getitem__)
    label = "" if concept.label in (None, best) else f" (labelled {concept.label})"
    return f"{concept.name}: {best} {probability(concept.options[best])}{label}"
