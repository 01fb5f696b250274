import json
import sys
import textwrap
import threading

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch import nn

import cmn_studio as cmn
from cmn_studio.project.images import load_image
from cmn_studio.studio.live import hosting
from tests.test_docs import ROOT, blocks

RULES = """
nn(net, [X], D, [0, 1, 2]) :: digit(X, D).
total(S) :- digit(digits(0), A), digit(digits(1), B), S is A + B.
"""

WINDOW = """
import json, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from cmn_studio.ui import hosted, places
from cmn_studio.ui.app import open_window
sys.path.insert(0, {root!r})
from tests.ui.window.driver import Driver, wait_until

worker, application = hosted.parent_as_worker(), QApplication([])
user = Driver(open_window(worker, places.of_path(Path(sys.argv[1]))))
wait_until(lambda: user.workspace.folder)
user.settle()
seen = {{}}
{steps}
Path({out!r}).write_text(json.dumps(seen))
user.window.close_soon()
wait_until(user.window.isHidden)
worker.close()
"""


@pytest.fixture
def in_window(monkeypatch, tmp_path):
    """Has the real window take some steps. Returns what reads the ``seen`` that they fill."""

    def script(steps):
        out = tmp_path / "seen.json"
        text = WINDOW.format(root=str(ROOT), steps=textwrap.dedent(steps), out=str(out))
        monkeypatch.setattr(hosting, "WINDOW", (sys.executable, "-c", text))
        return lambda: json.loads(out.read_text())

    return script


class Bars(torch.utils.data.Dataset):
    """A digit is the place of a bright bar. Noise stands for a random transform."""

    def __len__(self):
        return 45

    def __getitem__(self, index):
        digits, images = (index % 3, index // 3 % 3), 0.2 * torch.rand(2, 1, 6, 6)
        for image, digit in zip(images, digits, strict=True):
            image[:, 2 * digit] += 0.7 + 0.1 * np.random.rand()
        return {"digits": images, "sum": np.int64(sum(digits)), "note": "text"}


def bars_model():
    torch.manual_seed(0)
    net = nn.Sequential(nn.Flatten(), nn.Dropout(), nn.Linear(36, 3), nn.Softmax(-1))
    return cmn.Model(cmn.Program.from_text(RULES), {"net": net}), net


def opened(model, folder, dataset=None, **options):
    options = {"query": "total(S)", "answer": "sum", "window": False, **options}
    return cmn.inspect(model, dataset or Bars(), project=folder, **options)


def test_the_docs_page_runs_and_the_window_shows_the_live_model(in_window, tmp_path, monkeypatch):
    seen = in_window("""
        explanation = user.inspection.explanation
        seen["answers"] = {a.term: a.probability for a in explanation.result.answers}
        seen["regions"] = [[c.query for c in r.concepts] for r in user.inspection.regions]
        seen["tree"] = {n.term: n.regions for n in explanation.tree.nodes.values() if n.module}
        seen["torch"] = "torch" in sys.modules
        user.inspection.correct("digit(digits(1), D)", "00.png", "7")
    """)
    monkeypatch.chdir(tmp_path)
    examples, names = blocks("own-models.md", "python"), {}
    assert len([line for line in examples[0].splitlines() if line.strip()]) < 20
    for example in examples:
        exec(example, names)
    own = names["model"]("total(S)", digits=names["dataset"][0]["digits"][None])
    expected = {f"total({n})": p for n, p in enumerate(own.probabilities[0].tolist())}
    assert seen()["answers"] == pytest.approx(expected, abs=1e-6)
    assert seen()["regions"] == [["digit(digits(0), Value)"], ["digit(digits(1), Value)"]]
    assert sorted(seen()["tree"].values()) == [["o0"], ["o1"]]
    assert not seen()["torch"]
    (result,) = names["project"].ask("digit(digits(1), D)", "00.png", facts="both")
    assert (result.best, result.answers[0].probability) == ("7", 1.0)


def test_an_exception_shows_with_its_traceback(in_window, tmp_path):
    class Broken(nn.Module):
        def forward(self, image):
            return image.no_such_method()

    seen = in_window('seen["text"] = user.window.traceback.text.toPlainText()')
    opened(cmn.Model(cmn.Program.from_text(RULES), {"net": Broken()}), tmp_path / "p", window=True)
    lines = seen()["text"].splitlines()
    assert "test_live.py" in lines[1]
    assert "return image.no_such_method()" in lines[2]
    assert lines[-2].startswith("AttributeError")
    assert lines[-1] == "while asking about 00.png"


def test_without_a_display_the_cause_is_named(tmp_path, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(cmn.StudioError, match="no display"):
        opened(bars_model()[0], tmp_path / "p", window=True)


def test_fine_tuning_leaves_the_model_and_exports_under_its_keys(tmp_path):
    model, net = bars_model()
    before = {key: value.clone() for key, value in net.state_dict().items()}
    with opened(model, tmp_path / "p") as project:
        run = project.fine_tune()
        project.keep(run)
        assert run.before.accuracy < project.evaluate().accuracy == 1
    assert net.training
    assert all(torch.equal(before[key], value) for key, value in net.state_dict().items())
    assert all(parameter.grad is None for parameter in net.parameters())
    with cmn.Project(tmp_path / "p") as without_script:
        without_script.export(tmp_path / "w.safetensors", "weights")
        with pytest.raises(cmn.StudioError, match="live in your script"):
            without_script.ask("total(S)", "00.png")
    with opened(model, tmp_path / "p") as again:
        assert (again.evaluate().accuracy, again.info()["questions"]) == (1, 45)
    net.load_state_dict(load_file(tmp_path / "w.safetensors"))
    assert model.eval()("total(S)", digits=Bars()[5]["digits"][None]).probabilities.argmax() == 3
    with opened(model, tmp_path / "p") as retrained:
        assert retrained.store.weights() is None


def test_the_picture_is_what_the_module_gets_despite_random_transforms(tmp_path):
    model, _ = bars_model()
    state = torch.get_rng_state()
    project = opened(model, tmp_path / "p")
    assert torch.equal(state, torch.get_rng_state())
    tensors, cells = project.template.read_sample("04.png")
    crop = load_image(project.store.sample("04.png").inputs[0].path).crop(cells[1].box)
    assert np.array(crop)[..., 0] / 255 == pytest.approx(tensors["digits"][1, 0].numpy(), abs=0.003)


def test_rules_edited_in_the_window_stand_until_the_script_changes_its_own(tmp_path):
    model, net = bars_model()
    rules = opened(model, tmp_path / "p").store.knowledge_folder / "rules.pl"
    rules.write_text(RULES + "edited.")
    assert opened(model, tmp_path / "p").ask("edited", "00.png")[0].best == "yes"
    opened(cmn.Model(cmn.Program.from_text(RULES + "newer."), {"net": net}), tmp_path / "p")
    assert rules.read_text() == RULES + "newer."


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ([(torch.zeros(2, 36), 1)], 'dictionary of inputs, such as {"digits"'),
        (
            [{"images": torch.zeros(2, 36), "sum": 1}],
            "input digits, which must be a tensor but is missing",
        ),
        ([{"digits": torch.zeros(2, 36)}], "no entry 'sum'"),
        (torch.utils.data.DataLoader(Bars()), "give its .dataset"),
        (torch.utils.data.Subset(Bars(), range(9)), "about other data"),
    ],
)
def test_data_that_does_not_fit_is_named(tmp_path, dataset, message):
    opened(bars_model()[0], tmp_path / "p", limit=1)
    with pytest.raises(cmn.StudioError, match=message):
        opened(bars_model()[0], tmp_path / "p", dataset)


def test_vectors_and_a_network_of_cog_modules(tmp_path):
    class Sure(cmn.CogModule, nn.Linear):
        def forward(self, features):
            return super().forward(features).sigmoid()

    network = nn.Sequential(Sure(7, 1, concept="zebra"), Sure(7, 1, concept="fat"))
    items = [{"x": torch.randn(7), "answer": n % 2 == 0} for n in range(4)]
    query = "evaluate(zebra, x), evaluate(fat, x)"
    project = opened(
        cmn.Model(cmn.Program(), network), tmp_path / "p", items, query=query, answer=None
    )
    expected = network[0](items[2]["x"]) * network[1](items[2]["x"])
    assert project.ask(query, "2.png")[0].answers[0].probability == pytest.approx(expected.item())
    assert [q.answer for q in project.store.questions()] == ["yes", "no"] * 2
    project.export(tmp_path / "w.safetensors", "weights")
    assert load_file(tmp_path / "w.safetensors").keys() == network.state_dict().keys()


def test_a_later_call_follows_answers_inputs_and_the_split(tmp_path):
    model, items = bars_model()[0], [Bars()[index] for index in range(45)]
    opened(model, tmp_path / "p", items).correct("total(S)", "04.png", 1)
    items[0] = {**items[0], "sum": 4}
    items[1], items[3] = items[3], items[1] | {"sum": 2}
    project = opened(model, tmp_path / "p", items, split="test")
    answers = {o.image: o.expected for o in project.evaluate("test").outcomes}
    assert (len(answers), answers["00.png"], answers["03.png"]) == (45, "4", "2")
    assert (project.info()["images"], project.info()["corrections"]) == (45, 1)
    picture = np.array(load_image(project.store.sample("01.png").inputs[0].path))[:6, :6, 0]
    assert picture / 255 == pytest.approx(items[1]["digits"][0, 0].numpy(), abs=0.003)
    with pytest.raises(cmn.StudioError, match="keeps its split"):
        opened(model, tmp_path / "p", items, split="train")
    items[4] = items[5]
    with pytest.raises(cmn.StudioError, match="item 4 has changed"):
        opened(model, tmp_path / "p", items)


def test_answers_that_the_query_cannot_give_are_refused(tmp_path):
    with pytest.raises(cmn.StudioError, match="such as nine"):
        opened(bars_model()[0], tmp_path / "p", [{**Bars()[0], "sum": "nine"}])


class Awkward(nn.Module):
    """Changes its input, keeps an activation and a lock, and takes any size."""

    def __init__(self, trunk):
        super().__init__()
        self.trunk, self.lock = trunk, threading.Lock()

    def forward(self, image):
        self.last = self.trunk(image.sub_(0.5)[..., :6, :6].flatten(1))
        return self.last.softmax(-1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("prepare", [lambda layer: layer, torch.jit.script])
def test_ordinary_awkward_models_and_data_train(tmp_path, prepare):
    torch.manual_seed(0)
    trunk = prepare(nn.Linear(36, 3))
    net = Awkward(trunk)
    net(torch.zeros(1, 1, 6, 6))
    items = [Bars()[index] for index in range(45)]
    for index, item in enumerate(items):
        item["digits"] = nn.functional.pad(item["digits"], (0, index % 2))
        item["boxes"] = np.zeros((index % 3, 4))[::-1]
    before = items[0]["digits"].clone()
    model = cmn.Model(cmn.Program.from_text(RULES), {"net": net, "twin": Awkward(trunk)})
    project = opened(model, tmp_path / "p", items)
    assert project.ask("total(S)", "00.png") == project.ask("total(S)", "00.png")
    assert project.fine_tune(["net"]).after.accuracy == 1
    assert torch.equal(before, items[0]["digits"])


def test_a_data_set_with_its_own_generator_is_read_once(tmp_path):
    class Noisy(Bars):
        def __getitem__(self, index):
            return {"digits": np.random.default_rng().random((2, 1, 6, 6), np.float32), "sum": 0}

    project = opened(bars_model()[0], tmp_path / "p", Noisy())
    assert project.ask("total(S)", "07.png") == project.ask("total(S)", "07.png")
