"""Commands that answer queries."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cmn_studio as cmn
from cmn_studio.cli import reports
from cmn_studio.cli.options import Device, Facts, Folder, Image, Json, Query, Semantics
from cmn_studio.cli.output import as_json_text, emit, note
from cmn_studio.studio.report.finding import HTML, Finding, ending_of
from cmn_studio.syntax import asp
from cmn_studio.words import counted, listed


def solve(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Rule files, read as one.")],
    query: Annotated[str | None, Option(help="Ask this instead of the files' queries.")] = None,
    semantics: Semantics = "auto",
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Answer the queries of rule files; needs no project."""
    program = cmn.Program.from_file(*files)
    answers = cmn.solve(program, query, semantics=semantics, device=device)
    for line in reports.hint_lines(asp.notes(program.predicates)):
        note(line)
    emit(as_json, {"answers": answers}, reports.answer_lines([(a.term, a) for a in answers]))


def ask(
    folder: Folder,
    query: Query,
    image: Image = None,
    facts: Facts = "modules",
    semantics: Semantics = "auto",
    top: Annotated[int, Option(min=1, help="Answers to print; --json has all.")] = 20,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Answer a query about one image, or about every image, best first."""
    with cmn.Project(folder, device=device) as project:
        results = project.ask(
            query, image, facts=facts, semantics=semantics, most=None if as_json or image else top
        )
        if image is None and (missing := len(project.store.samples()) - len(results)) > 0:
            note(f"Left out {counted(missing, 'sample')} whose image is missing.")
    found = [(result, answer) for result in results for answer in result.answers]
    found.sort(key=lambda pair: pair[1].rank, reverse=True)
    data: dict[str, object] = {"answers": [{**vars(a), "image": r.image} for r, a in found]}
    if len(results) == 1:
        data |= reports.summary(results[0])
        lines = reports.result_lines(results[0], top)
    else:
        named = [(f"{r.image}  {reports.bindings(a)}".strip(), a) for r, a in found]
        data["hints"] = hints = [h for h in results[0].hints if all(h in r.hints for r in results)]
        lines = [*reports.answer_lines(named, top), *reports.hint_lines(hints)]
    emit(as_json, data, lines)


def perceive(folder: Folder, device: Device = None, as_json: Json = False) -> None:
    """Cache the features of all images now. It can be stopped and run again."""
    with cmn.Project(folder, device=device) as project:
        new, left = project.perceive(), project.unperceived()
    lines = [f"Looked at {counted(new, 'new image')}."]
    lines += [f"Cannot read {listed(left)}."] if left else []
    emit(as_json, {"perceived": new, "unreadable": left}, lines)


def explain(
    folder: Folder,
    query: Query,
    image: Image = None,
    expected: Annotated[
        str | None, Option(metavar="ANSWER", help="The right answer: suspects, why not.")
    ] = None,
    proofs: Annotated[int, Option(min=1, help="Proofs to list for each node.")] = 3,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a report (.html) or the JSON (.json).")
    ] = None,
    facts: Facts = "modules",
    semantics: Semantics = "auto",
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Show why: attention per step, the inference tree, and what stands against an answer."""
    from cmn_studio.studio.project_sharing import finding_of

    if out:
        ending_of(out, HTML, ".json")
    with cmn.Project(folder, device=device) as project:
        why = project.explain(query, image, proofs=proofs, facts=facts, semantics=semantics)
        missing, image = None, why.result.image
        if reports.may_be_missing(why.result, expected):
            missing = project.why_not(query, image, expected, facts=facts, semantics=semantics)
            expected = expected if missing.can_be_expected else None
        finding = finding_of(project, why, expected, facts, semantics)
        data, lines = _finding_data(finding), _finding_lines(finding)
        if missing and (missing.probability or 0) < reports.NEAR_ZERO:
            data["why_not"] = missing
            lines += reports.why_not_lines(missing)
        if out:
            _save(project, out, finding, data)
    emit(as_json, data, lines)


def _save(project: "cmn.Project", out: Path, finding: Finding, data: dict[str, object]) -> None:
    from cmn_studio.studio.project_sharing import write_file, write_report

    if out.suffix.lower() == HTML:
        written = write_report(project, out, finding)
    else:
        text = as_json_text(data)
        written = write_file(project, out, f"{text}\n".encode())
    note("; ".join((f"Wrote {out}", *written.notes)))


def _finding_data(finding: Finding) -> dict[str, object]:
    why, result = finding.explanation, finding.explanation.result
    data = {
        "answers": [{**vars(answer), "image": result.image} for answer in result.answers],
        **reports.summary(result),
        "regions": finding.regions,
        "steps": why.steps,
        "tree": why.tree or {"root": None, "nodes": {}, "method": result.method},
    }
    if flow := finding.flow:
        gradients = {key: value for key, value in vars(flow).items() if key != "suspects"}
        data |= {"suspects": flow.suspects, "gradients": gradients}
    return data


def _finding_lines(finding: Finding) -> list[str]:
    why = finding.explanation
    lines = [*reports.result_lines(why.result), *reports.region_lines(finding.regions)]
    lines += reports.step_lines(why.steps)
    lines += reports.tree_lines(why.tree) if why.tree else []
    lines += reports.flow_lines(finding.flow) if finding.flow else []
    return lines
