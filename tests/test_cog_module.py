import copy
import json
import sys

import pytest
import torch
from torch import nn

import cmn_studio as cmn
from cmn_studio import plugin
from cmn_studio.cli.app import run


def existing(base):
    class ZebraNet(base):
        def __init__(self, width):
            super().__init__()
            self.concept = nn.Parameter(torch.randn(width))
            self.calls = []

        def forward(self, features):
            self.calls.append(features)
            return (features @ self.concept).sigmoid()

    return ZebraNet


def test_changing_the_base_class_changes_nothing_else():
    plain, attached = existing(nn.Module)(3), existing(cmn.CogModule)(3)
    attached.load_state_dict(plain.state_dict())
    image = torch.randn(2, 3)
    assert torch.equal(attached(image), plain(image))
    assert (attached.attached_to(), copy.deepcopy(attached.attach(7)).attached_to()) == (
        "zebra_net",
        7,
    )


def test_a_variable_chooses_the_module_and_only_demanded_ones_run():
    nets = {name: existing(cmn.CogModule)(3).attach(name) for name in ("red", "Light Blue", "fat")}
    program = cmn.Program.from_text("is_a(red, color). is_a('Light Blue', color).")
    image = torch.randn(4, 3)
    result = cmn.Model(program, nets.values())("is_a(C, color), evaluate(C, image)", image=image)
    assert [len(net.calls) for net in nets.values()] == [1, 1, 0]
    expected = torch.stack([nets[answer["C"]](image) for answer in result.answers], dim=1)
    assert torch.allclose(result.probabilities, expected)


def test_tensors_pass_unconverted_and_gradients_come_back():
    class Widen(cmn.CogModule, nn.Linear):
        pass

    widen, judge = Widen(2, 3).double(), existing(cmn.CogModule)(3).double()
    image = torch.randn(4, 2, dtype=torch.float64)
    model = cmn.Model(cmn.Program(), nn.Sequential(widen, judge))
    model(judge.evaluate(widen.execute("image")), image=image).probabilities.sum().backward()
    assert torch.equal(judge.calls[0], widen(image))
    (expected,) = torch.autograd.grad(judge(widen(image)).sum(), widen.weight)
    assert torch.allclose(widen.weight.grad, expected)


def test_modules_attached_to_numbers_can_be_counted_with():
    model = cmn.Model(cmn.Program(), [existing(cmn.CogModule)(1).attach(n) for n in range(4)])
    result = model("attached(X), attached(Y), X + Y =:= 5, evaluate(X, a)", a=torch.ones(1, 1))
    assert result.answers == [{"X": 2, "Y": 3}, {"X": 3, "Y": 2}]


@pytest.mark.parametrize(
    ("modules", "message"),
    [
        ([nn.Identity()], "Identity is attached to no concept"),
        ([cmn.CogModule("a"), cmn.CogModule("a")], "two modules are attached to a"),
    ],
)
def test_modules_without_a_concept_of_their_own_are_refused(modules, message):
    with pytest.raises(cmn.StudioError, match=message):
        cmn.Model(cmn.Program(), modules)


@pytest.fixture
def _installed(tmp_path, monkeypatch):
    (tmp_path / "sound_plugin.py").write_text(
        "import torch\nprint('loaded')\nmake = torch.nn.Sigmoid\n"
    )
    (tmp_path / "broken_plugin.py").write_text("raise OSError('no weights here')\n")
    (info := tmp_path / "strangers-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: strangers\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        f"[{plugin.MODULES}]\nsquash = sound_plugin:make\nbad_net = broken_plugin:make\n"
        f"[{plugin.TEMPLATES}]\nbad = broken_plugin:TEMPLATE\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.usefixtures("_installed")
def test_a_failing_plugin_is_reported_and_the_rest_work(tmp_path, capsys):
    model = cmn.Model(cmn.Program.from_text("nn(squash, [X]) :: wet(X)."))
    assert model("wet(x)", x=torch.zeros(1, 1)).probabilities.item() == 0.5
    with pytest.raises(cmn.StudioError, match=r"plug-in bad_net .* no weights here"):
        cmn.Model(cmn.Program.from_text("nn(bad_net, [X]) :: wet(X)."))
    with pytest.raises(cmn.StudioError, match=r"plug-in bad .* no weights here"):
        cmn.Project.create(tmp_path / "p", "bad")
    del sys.modules["sound_plugin"]
    capsys.readouterr()
    with pytest.raises(SystemExit) as ending:
        run(["plugins", "--json"])
    found = {each["name"]: each for each in json.loads(capsys.readouterr().out)["plugins"]}
    assert not ending.value.code
    assert {name for name, each in found.items() if each["error"]} == {"bad", "bad_net"}
    assert "broken_plugin.py" in found["bad"]["traceback"]
    assert found["squash"]["summary"] == "Sigmoid"


def test_another_bases_arguments_and_a_part_called_execute_are_left_alone():
    class Base(nn.Module):
        def __init__(self, mode="slow"):
            super().__init__()
            self.mode, self.execute = mode, nn.ReLU()

    class Net(cmn.CogModule, Base):
        pass

    net = copy.deepcopy(Net("fast"))
    assert (net.mode, net.attached_to(), net.execute(-torch.ones(1)).item()) == ("fast", "net", 0)
