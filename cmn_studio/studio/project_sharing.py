"""The methods of ``Project`` that write an explanation down for other people."""

from pathlib import Path

from cmn_studio.explain.views import Explanation
from cmn_studio.files import write_atomically
from cmn_studio.project.exports.target import write_safely
from cmn_studio.project.records import ExportReport
from cmn_studio.studio.opened import PathLike
from cmn_studio.studio.project_asking import Asking
from cmn_studio.studio.report.finding import HTML, Finding, ending_of
from cmn_studio.studio.views import Facts


class Sharing(Asking):
    def report(
        self,
        out: PathLike,
        query: str,
        image: str | None = None,
        *,
        expected: str | None = None,
        answer: str | None = None,
        proofs: int = 3,
        facts: Facts = "modules",
        semantics: str = "auto",
    ) -> ExportReport:
        """Write what ``explain`` finds as one HTML file. ``expected`` adds whose fault it is."""
        ending_of(Path(out), HTML)
        why = self.explain(
            query, image, answer=answer, proofs=proofs, facts=facts, semantics=semantics
        )
        return write_report(self, Path(out), finding_of(self, why, expected, facts, semantics))


def finding_of(
    project: Asking, why: Explanation, expected: str | None, facts: Facts, semantics: str
) -> Finding:
    query, image, flow = why.result.query, why.result.image, None
    if expected is not None:
        flow = project.gradient_flow(query, image, expected, facts=facts, semantics=semantics)
    return Finding(why, project.regions(image, facts=facts) if image else (), flow, facts)


def write_report(project: Asking, out: Path, finding: Finding) -> ExportReport:
    from cmn_studio.studio.report.page import page

    image = finding.explanation.result.image
    return write_file(project, out, page(finding, project.store.sample(image) if image else None))


def write_file(project: Asking, out: Path, content: bytes) -> ExportReport:
    def write() -> ExportReport:
        write_atomically(out, content)
        return ExportReport((out,), {"reports": 1})

    return write_safely(project.store.folder, out, write)
