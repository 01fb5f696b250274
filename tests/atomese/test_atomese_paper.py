"""The queries of Potapov et al., Cognitive Module Networks for Grounded Reasoning."""

import pytest
import torch
from PIL import Image

import cmn_studio as cmn
from cmn_demo.scenes import true_scene
from cmn_studio.plugin import Template, resource
from tests.studio.test_maps import Fixed, Function
from tests.studio.toy_photos import toy_project

EXAMPLES = resource("examples", "atomese")
NOTHING = cmn.Program.from_text("")


def example(name):
    return (EXAMPLES / name).read_text()


class Column(cmn.CogModule):
    """Believes what one column of its input says."""

    def __init__(self, concept, column):
        super().__init__(concept=concept)
        self.column, self.items = column, 0

    def forward(self, features):
        self.items += len(features)
        return features[:, self.column, None]


def test_frames_that_hold_a_helicopter():
    answers = cmn.solve(cmn.Program.from_file(EXAMPLES / "helicopter.atomese"))
    assert [(a.term, a.bindings, a.probability) for a in answers] == [
        ("['frame-03', 'BB-03-11']", {"$Frame": "frame-03", "$BB": "BB-03-11"}, pytest.approx(0.9)),
        ("['frame-05', 'BB-05-07']", {"$Frame": "frame-05", "$BB": "BB-05-07"}, pytest.approx(0.4)),
    ]


def test_the_fat_zebra_runs_only_those_two_modules():
    nets = [Column(name, column) for column, name in enumerate(["zebra", "fat", "boy", "happy"])]
    model = cmn.Model(cmn.Program.from_file(EXAMPLES / "boxes.scm"), nets)
    box1 = torch.tensor([[0.9, 0.5, 0.3, 0.3]], requires_grad=True)
    result = model(example("fat_zebra.atomese"), box1=box1, box2=torch.tensor([[0.2, 0.1, 1, 1]]))
    assert result.probabilities.item() == pytest.approx(1 - 0.55 * 0.98)
    assert [net.items for net in nets] == [2, 2, 0, 0]
    result.probabilities.backward()
    assert box1.grad[0].tolist() == pytest.approx([0.49, 0.882, 0, 0])


def test_the_fat_zebra_in_a_photos_project(tmp_path):
    project, _ = toy_project(tmp_path, images=2, regions=3)
    with project:
        project.import_paths([EXAMPLES / "photos_bridge.pl"])
        asked = project.ask(example("fat_zebra.atomese"))
        nets = project._situations.modules
        assert (list(nets["name_net"].offsets), list(nets["attr_net"].offsets)) == (
            ["zebra"],
            ["fat"],
        )
        native = project.ask("name(_X, zebra), attr(_X, fat)")
    assert {r.image: r.answers[0].probability for r in asked} == pytest.approx(
        {r.image: r.answers[0].probability for r in native}
    )


def test_a_pair_of_digits_that_sum_to_seven():
    nets = [Column(digit, digit) for digit in range(10)]
    first, second = torch.rand(2, 3, 10, generator=torch.Generator().manual_seed(0)).softmax(2)
    result = cmn.Model(NOTHING, nets)(example("digit_sum.atomese"), image1=first, image2=second)
    assert result.answers == [{"$X": x, "$Y": 7 - x} for x in range(8)]
    assert torch.allclose(result.probabilities, first[:, :8] * second[:, :8].flip(1))
    assert [net.items for net in nets] == [6] * 8 + [0, 0]


def test_left_is_answered_by_the_right_module_and_the_tree_shows_it(tmp_path):
    places = Fixed([(0, 0, 9, 9), (20, 0, 29, 9)], [[0.1], [0.9]])
    modules = {"right": Function(lambda a, b: (1 + a - b) / 2)}
    template = Template("", load_backbone=lambda: places, load_modules=lambda: modules)
    Image.new("RGB", (30, 10)).save(tmp_path / "a.png")
    cmn.Project.create(tmp_path / "project").close()
    with cmn.Project(tmp_path / "project", template=template) as project:
        project.import_paths([tmp_path / "a.png", EXAMPLES / "left_by_right.scm"])
        for query in (
            "left(o0, o1)",
            '(Evaluation (Predicate "left") (List (Concept "o0") (Concept "o1")))',
        ):
            tree = project.explain(query, "a.png").tree
            root = tree.nodes[tree.root]
            (proof,) = root.proofs
            (premise,) = (tree.nodes[child] for child in proof.children)
            assert (tree.root, root.probability) == ("left(o0, o1)", pytest.approx(0.9, abs=1e-3))
            assert (proof.children, premise.module) == (("evaluate(right, o1, o0)",), "right")
            assert proof.position.file.endswith("left_by_right.scm")


def test_the_color_of_the_cylinder_is_a_variable_over_attention_modules(tmp_path):
    def cylinders(path):
        return [s["color"] for s in true_scene(path.name)["objects"] if s["shape"] == "cylinder"]

    image = next(
        p for p in sorted(resource("demo", "test").glob("*.[jp]*g")) if len(cylinders(p)) == 1
    )
    with cmn.Project.create(tmp_path / "maps", "tbd") as project:
        project.import_paths([image])
        why = project.explain(example("cylinder_color.atomese"), image.name)
    best, *others = why.result.answers
    assert (best.bindings, len(others)) == ({"$X": cylinders(image)[0]}, 7)
    assert best.probability > 0.5 > others[0].probability
    used = {node.module for node in why.tree.nodes.values()}
    assert "exist" in used
    assert "query_color" not in used


@pytest.mark.parametrize("inner", ["{}", "(List {})"])
@pytest.mark.parametrize(
    "link", ["ExecutionOutput (GroundedSchema", "Evaluation (GroundedPredicate"]
)
def test_tensors_pass_between_nested_calls(inner, link):
    def call(link, module, method, argument):
        parts = f'{module} (Concept "{method}") {inner.format(argument)}'
        return f'({link} "py:CogModule.callMethod") (List {parts}))'

    halved = call(link, '(Concept "half")', "call_forward", '(Concept "image")')
    outer = call("Evaluation (GroundedPredicate", '(Variable "$X")', "call_forward_tv", halved)
    program = cmn.Program.from_text("is_a(red, color). is_a(blue, color).")
    nets = {"half": Function(lambda x: x / 2), "red": Column("", 0), "blue": Column("", 1)}
    query = f'(And {outer} (Inheritance (Variable "$X") (Concept "color")))'
    result = cmn.Model(program, nets)(query, image=torch.tensor([[0.8, 0.2]]))
    assert result.answers == [{"$X": "blue"}, {"$X": "red"}]
    assert result.probabilities[0].tolist() == pytest.approx([0.1, 0.4])


def test_a_predicate_that_is_only_mentioned_does_not_hide_its_module():
    program = cmn.Program.from_text('(Implication (Predicate "ripe") (Predicate "sweet"))', "a.scm")
    query = '(Evaluation (GroundedPredicate "py:ripe") (Concept "fruit"))'
    result = cmn.Model(program, [Column("ripe", 0)])(query, fruit=torch.tensor([[0.25]]))
    assert result.probabilities.item() == 0.25
