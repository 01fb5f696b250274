import re
from pathlib import Path

import pytest

import cmn_studio as cmn

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in blocks("python.md", "python"):
        exec(example, names)
    assert names["net"][0].weight.grad.any()
    assert names["run"].examples == 1


def test_the_first_rules_give_the_answers_worked_out_by_hand():
    answers = cmn.solve(cmn.Program.from_text(blocks("language.md", "prolog")[0]))
    assert {a.term: a.probability for a in answers} == pytest.approx(
        {"wet(b)": 0.9, "wet(c)": 0.54}
    )


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
