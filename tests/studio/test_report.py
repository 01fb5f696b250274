import base64
import io
import json
import re
from html.parser import HTMLParser

import pytest
from PIL import Image

from cmn_studio import Project
from cmn_studio.cli.app import run
from cmn_studio.errors import StudioError
from cmn_studio.project import commands

QUERY = "count(X, cool(X), N)"
MARKUP = "<b>&amp;<script>é"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source, self.tags, self.texts = path.read_text(encoding="utf-8"), [], []
        self.feed(self.source)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def named(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def knowing(tmp_path, name, rules):
    project = Project.create(tmp_path / "known")
    commands.write_knowledge(project.store, name, rules)
    return project


def test_a_report_holds_the_whole_explanation_and_nothing_of_the_machine(project, tmp_path):
    project.report(tmp_path / "r.html", QUERY, "rgb.png", expected="2")
    page = Page(tmp_path / "r.html")
    # By hand: the module says softmax(2, 0, 0) of the blue square, so cool has 2 / (e² + 2).
    for text in (QUERY, "Method: exact", "o2 0.21", "0.213", "X = o1", "rules.pl:2", "color_net"):
        assert text in page.text
    assert {"Suspects", "Gradient flow", "Given 2"} <= set(page.texts)
    assert str(tmp_path) not in page.source
    links = [own[key] for _, own in page.tags for key in ("href", "src") if key in own]
    assert all(link.startswith(("#", "data:")) for link in links)
    assert {link[1:] for link in links if link[0] == "#"} <= {own.get("id") for _, own in page.tags}
    (stored,) = page.named("image")
    image = Image.open(io.BytesIO(base64.b64decode(stored["href"].partition(",")[2])))
    assert image.getpixel((image.width // 2, 5)) == pytest.approx((0, 255, 0), abs=3)
    assert "left:66.67%;top:0.00%;width:33.33%;height:100.00%" in page.source


def test_markup_in_names_rules_and_queries_stays_text(project, tmp_path):
    Image.new("RGB", (30, 10), "red").save(image := tmp_path / f"{MARKUP}.png")
    project.import_paths([image])
    commands.write_knowledge(project.store, "<i>.pl", f"is(X, '{MARKUP}', a) :- color(X, red).")
    query = f"is(_X, Word, a), Word = '{MARKUP}'"
    project.report(tmp_path / "r.html", query, image.name, expected=MARKUP)
    page = Page(tmp_path / "r.html")
    assert not any(page.named(tag) for tag in ("b", "i", "script"))
    assert all(text in page.text for text in (query, image.name, "<i>.pl:1"))


def test_a_missing_image_is_said_without_its_path(project, tmp_path):
    project.draw_box("rgb.png", (10, 0, 20, 10))
    (tmp_path / "train" / "rgb.png").unlink()
    with pytest.raises(StudioError, match="take the facts from its labels"):
        project.report(tmp_path / "r.html", QUERY, "rgb.png")
    project.report(tmp_path / "r.html", "region(X)", "rgb.png", facts="labels")
    page = Page(tmp_path / "r.html")
    assert "file is missing" in page.text
    assert "left:33.33%;top:0.00%;width:33.33%;height:100.00%" in page.source
    assert str(tmp_path) not in page.source


@pytest.mark.parametrize(
    ("semantics", "answer"), [("exact", "0.650"), ("min-max", "≈ 0.500"), ("pln", " · conf. ")]
)
def test_answers_from_knowledge_alone_say_how_sure_they_are(tmp_path, semantics, answer):
    with knowing(tmp_path, "a.pl", "0.3::rain. 0.5::hose. wet :- rain. wet :- hose.") as project:
        project.report(tmp_path / "r.html", "wet", semantics=semantics)
    page = Page(tmp_path / "r.html")
    assert answer in page.text
    assert "Image" not in page.texts


def test_a_deep_tree_says_what_it_leaves_out(tmp_path):
    rules = "0.5::n(0). n(N) :- N > 0, M is N - 1, n(M)."
    with knowing(tmp_path, "a.pl", rules) as project:
        project.report(tmp_path / "r.html", "n(100)")
    assert re.search(r"levels deep left out: 76\b", Page(tmp_path / "r.html").text)


def test_a_report_destroys_nothing(project, tmp_path):
    with pytest.raises(StudioError, match=r"must end in \.html"):
        project.report(tmp_path / "r.pdf", QUERY, "rgb.png")
    (out := tmp_path / "r.HTML").write_text("mine")
    with pytest.raises(StudioError):
        project.report(out, "cool(", "rgb.png")
    assert out.read_text() == "mine"
    project.report(out, QUERY, "rgb.png")
    assert (tmp_path / "r.HTML.bak").read_text() == "mine"


def test_the_command_writes_by_the_ending_and_still_prints_its_json(tmp_path, capsys):
    knowing(tmp_path, "a.pl", "0.25::rain.").close()

    def explain(name):
        out = str(tmp_path / name)
        with pytest.raises(SystemExit) as stopped:
            run(["explain", str(tmp_path / "known"), "rain", "--json", "--out", out])
        return stopped.value.code, *capsys.readouterr()

    printed = json.loads(explain("r.json")[1])
    assert printed == json.loads((tmp_path / "r.json").read_text())
    assert printed == json.loads(explain("r.html")[1])
    assert "0.250" in Page(tmp_path / "r.html").texts
    code, output, message = explain("r.pdf")
    assert (code, output) == (2, "")
    assert "must end in .html or .json" in message
