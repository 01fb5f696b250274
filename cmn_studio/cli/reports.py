"""Answers and explanations as lines of text."""

import math
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from cmn_studio.explain.views import Answer, GradientFlow, Result, Step, Tree
from cmn_studio.explain.why_not_views import WhyNot, outline
from cmn_studio.studio.views import Concept, RegionView

_MOST_SHOWN = 8
_ATTENDED = 0.05
_WEAKEST_SHOWN = 1e-3
NEAR_ZERO = 0.05


def summary(result: Result) -> dict[str, object]:
    return {
        "answer": result.best,
        "inapplicable": result.inapplicable,
        "method": result.method,
        "hints": result.hints,
    }


def bindings(answer: Answer) -> str:
    return ", ".join(f"{name} = {value}" for name, value in answer.bindings.items())


def answer_lines(named: Sequence[tuple[str, Answer]], top: int | None = None) -> list[str]:
    shown = named[:top]
    width = min(max((len(name) for name, _ in shown), default=0), 60)
    lines = [f"{name:<{width}}  {_probability(answer)}" for name, answer in shown]
    if more := len(named) - len(shown):
        lines.append(f"... and {more:,} more")
    return lines or ["No answer: nothing satisfies the query."]


def result_lines(result: Result, top: int = _MOST_SHOWN) -> list[str]:
    lines = answer_lines([(bindings(o) or o.term, o) for o in result.options], top)
    if result.inapplicable >= 0.0005:
        lines.append(f"The question does not apply: {result.inapplicable:.4g}")
    return [
        f"{result.image or 'knowledge alone'} ({result.method})",
        *lines,
        *hint_lines(result.hints),
    ]


def hint_lines(hints: Sequence[str]) -> list[str]:
    return [f"Note: {hint}" for hint in hints]


def region_lines(regions: Sequence[RegionView]) -> Iterator[str]:
    if regions:
        yield "\nRegions (left, top, right, bottom)"
    for region in regions:
        box = " ".join(f"{edge:4.0f}" for edge in region.box)
        yield f"  {region.name:<4}{box}  {'  '.join(map(_belief, region.concepts))}".rstrip()


def _belief(concept: Concept) -> str:
    if "yes" in concept.options:
        return f"{concept.name} {concept.options['yes']:.2f}"
    value = max(concept.options, key=concept.options.__getitem__)
    return f"{value} {concept.options[value]:.2f}"


def step_lines(steps: Sequence[Step]) -> Iterator[str]:
    if steps:
        yield "\nAttention"
    width = max((len(step.caption) for step in steps), default=0)
    for step in steps:
        yield f"  {step.caption:<{width}}  {step.variable}: {_attended(step)}"


def _attended(step: Step) -> str:
    if cells := [value for row in step.map or () for value in row]:
        share = sum(value > 0.5 for value in cells) / len(cells)
        return f"a map, at most {max(cells):.2f}, above 0.5 on {share:.1%} of the image"
    ranked = sorted(step.attention.items(), key=lambda item: -item[1])
    return "  ".join(f"{name} {p:.2f}" for name, p in ranked if p >= _ATTENDED) or "nothing"


def tree_lines(tree: Tree) -> Iterator[str]:
    """A node is spelt out once. Further proofs appear unless they rest on something negligible."""
    yield f"\nInference tree ({tree.method})"
    seen: set[str] = set()
    pending: list[tuple[int, str, str | None]] = [(1, "", tree.root)]
    while pending:
        depth, text, name = pending.pop()
        if name is None:
            yield "  " * depth + text
            continue
        node = tree.nodes[name]
        source = node.module or (node.kind if node.kind in ("fact", "label") else None)
        source = "revision" if node.revised else source
        confidence = "" if node.confidence is None else f", confidence {node.confidence:.3f}"
        line = f"{'  ' * depth}{text}{node.probability:.3f}{confidence}  {node.term}"
        yield f"{line}  [{source}]" if source else line
        if name not in seen:
            seen.add(name)
            pending += reversed([(depth + d, *rest) for d, *rest in _below(tree, name)])  # type: ignore[misc]


def _below(tree: Tree, name: str) -> Iterator[tuple[int, str, str | None]]:
    node = tree.nodes[name]
    shown = [
        proof
        for number, proof in enumerate(node.proofs)
        if not number or all(tree.nodes[c].probability >= _WEAKEST_SHOWN for c in proof.children)
    ]
    for number, proof in enumerate(shown, 1):
        parts = [f"proof {number} of {node.proof_count:,}"] * (node.proof_count > 1)
        if (node.kind == "rule" or node.revised) and proof.rule:
            parts.append(f"by {proof.rule}")
        if parts:
            yield 1, ", ".join(parts), None
        for child in proof.children:
            # Nearly every module's fact rests on its region being an object.
            if not node.module or tree.nodes[child].probability < 1 - _ATTENDED:
                yield 1 + bool(parts), "", child
        yield from ((1 + bool(parts), "but not: ", child) for child in proof.against)


def may_be_missing(result: Result, expected: str | None) -> bool:
    """Whether the expected answer, or else yes or every value, is not plainly among the likely."""
    wanted = expected if expected or result.variables else "yes"
    return not any(o.probability >= NEAR_ZERO and wanted in (None, o.term) for o in result.options)


def why_not_lines(why: WhyNot) -> Iterator[str]:
    yield f"\nWhy not {why.answer or 'any answer'} ({why.method}): {why.summary}"
    for line in outline(why):
        mark = {None: "", "holds": "+ ", "untried": "? "}.get(line.status, "- ")
        at = line.position if line.status != "holds" else None
        where = ", ".join(filter(None, (line.source, at and f"{PurePath(at.file).name}:{at.line}")))
        parts = mark + line.text, line.figure, where and f"[{where}]"
        yield "  " * (line.depth + 1) + "  ".join(filter(None, parts))
    yield from hint_lines(why.notes)


def flow_lines(flow: GradientFlow) -> Iterator[str]:
    if flow.loss is None:
        yield f"\nThe answer {flow.expected} is impossible, whatever the uncertain facts are."
        return
    yield f"\nSuspects if the answer is {flow.expected} ({flow.method}): before -> after"
    for suspect in flow.suspects[:_MOST_SHOWN]:
        module = f"  [{suspect.module}]" if suspect.module else ""
        yield f"  {suspect.prior:.3f} -> {suspect.posterior:.3f}  {suspect.term}{module}"
    yield f"\nGradient of the loss {flow.loss:.4g}"
    yield from (f"  {rule.gradient:+10.3g}  {rule.rule}" for rule in flow.rules)
    yield from (f"  {fact.gradient:+10.3g}  {fact.term}" for fact in flow.facts[:_MOST_SHOWN])
    yield from (f"  {part.norm:10.3g}  {part.name} ({part.health})" for part in flow.modules)


def _probability(answer: Answer) -> str:
    text = f"{answer.probability:.8g}"
    if answer.probability < 1e-300 and answer.log_probability is not None:
        exponent, fraction = divmod(answer.log_probability / math.log(10), 1)
        text = f"{10**fraction:.8g}e{exponent:.0f}"
    if answer.confidence is not None:
        return f"strength {text}, confidence {answer.confidence:.8g}"
    if answer.exact:
        return text
    if (answer.low, answer.high) == (0, 1):
        return f"{answer.probability:.4g} (an approximation, with no bound)"
    return f"{answer.probability:.4g} (not exact: {answer.low:.4g} to {answer.high:.4g})"
