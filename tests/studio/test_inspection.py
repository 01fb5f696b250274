import math
import shutil

import pytest
import torch

import cmn_studio as cmn
from cmn_studio.project import commands

RED, GREEN, BLUE = torch.tensor([[5.0, 0, 0], [0, 5, 0], [2, 0, 0]]).double().softmax(1).tolist()
"""What the module says of each paint: the chances of red, green and blue."""


def chances(result):
    return {option.term: option.probability for option in result.options}


def near(expected):
    return pytest.approx(expected, rel=1e-5)


def test_regions_are_named_from_left_to_right(project):
    (result,) = project.ask("color(X, green)", "rgb.png")
    assert chances(result) == near({"o0": RED[1], "o1": GREEN[1], "o2": BLUE[1]})
    assert [region.box[0] for region in project.regions("rgb.png")] == [0, 10, 20]


def test_without_an_image_all_are_ranked_and_missing_ones_left_out(project, tmp_path):
    (tmp_path / "train" / "rgb.png").unlink()
    results = project.ask("count(X, color(X, green), 2)")
    assert (results[0].image, len(results)) == ("gbg.png", 7)
    with pytest.raises(cmn.StudioError, match=r"rgb\.png is missing"):
        project.ask("cool(X)", "rgb.png")


def test_a_failed_unique_is_neither_yes_nor_no(project):
    (result,) = project.ask("unique(_A, color(_A, green)), _A = o0", "gbg.png")
    green, blue = GREEN[1], BLUE[1]
    yes = green * (1 - blue) * (1 - green)
    no = yes + (1 - green) ** 2 * blue
    assert chances(result) == near({"yes": yes, "no": no})
    assert result.inapplicable == near(1 - yes - no)


def test_attention_follows_each_step(project):
    steps = project.explain(r"count(X, (cool(X), \+ color(X, blue)), N)", "rgb.png").steps
    assert [step.caption for step in steps] == ["cool", "not color blue"]
    assert steps[0].attention == near({"o0": 1 - RED[0], "o1": 1 - GREEN[0], "o2": 1 - BLUE[0]})
    assert steps[1].attention == near({"o0": RED[1], "o1": GREEN[1], "o2": BLUE[1]})


def test_the_tree_lists_the_strongest_proof_first_and_unfolds(project):
    tree = project.explain("cool(o1)", "rgb.png").tree
    root = tree.nodes[tree.root]
    assert (root.proof_count, len(root.proofs), root.proofs[0].position.line) == (2, 1, 2)
    leaf = tree.nodes[root.proofs[0].children[0]]
    assert (leaf.term, leaf.module, leaf.regions) == ("color(o1, green)", "color_net", ("o1",))
    assert leaf.probability == near(GREEN[1])
    unfolded = project.explain("cool(o1)", "rgb.png", unfolded={tree.root: 2}).tree
    assert unfolded.nodes["color(o1, blue)"].probability == near(GREEN[2])


def test_gradients_and_suspects_follow_from_the_expected_answer(project):
    flow = project.gradient_flow("cool(o2)", "rgb.png", "YES")
    cool = 1 - BLUE[0]
    assert flow.loss == near(-math.log(cool))
    assert [rule.gradient for rule in flow.rules] == near([-0.5, -0.5])
    assert (flow.facts[0].gradient, flow.facts[0].regions) == (near(1 - 1 / cool), ("o2",))
    suspect = flow.suspects[0]
    assert (suspect.term, suspect.prior) == ("color(o2,red)", near(BLUE[0]))
    assert suspect.posterior == pytest.approx(0, abs=1e-9)
    by_logit = [BLUE[0], BLUE[1] - 0.5, BLUE[2] - 0.5]
    assert (flow.modules[0].norm, flow.modules[0].health) == (
        near(math.hypot(*by_logit)),
        "flowing",
    )


def test_a_project_without_images_answers_from_its_knowledge(tmp_path):
    with cmn.Project.create(tmp_path / "blank") as project:
        rules = "0.6::red. 0.5::cube. 0.9::shiny.\ngoal :- red, cube.\ngoal :- red, shiny."
        commands.write_knowledge(project.store, "rules.pl", rules)
        why = project.explain("goal", proofs=5)
        flow = project.gradient_flow("goal", None, "yes")
    assert why.result.answers[0].probability == near(0.57)
    proofs = why.tree.nodes[why.tree.root].proofs
    assert [proof.children for proof in proofs] == [("red", "shiny"), ("red", "cube")]
    slopes = {fact.term: -fact.gradient * 0.57 for fact in flow.facts}
    assert slopes == near({"red": 0.95, "cube": 0.06, "shiny": 0.30})


def test_edits_made_outside_and_a_damaged_cache_are_noticed(project):
    assert project.ask("cool(o1)", "rgb.png")[0].best == "yes"
    (project.store.knowledge_folder / "more.pl").write_text("warm(X) :- color(X, red).")
    for entry in project.store.cache_folder.rglob("*.safetensors"):
        entry.write_bytes(b"damaged")
    assert project.ask("warm(o0)", "rgb.png")[0].best == "yes"
    shutil.rmtree(project.store.cache_folder)
    assert project.ask("warm(o1)", "rgb.png")[0].best == "no"


def test_problems_are_found_in_drafts_and_the_vocabulary_is_typed(project):
    (problem,) = project.problems({"draft.pl": "a.\nb :- colour(_, red)."})
    assert (problem.position.line, problem.position.column) == (2, 6)
    kinds = {p.name: [argument.kind for argument in p.arguments] for p in project.vocabulary()}
    assert kinds == {"color": ["region", "name"], "cool": ["region"]}


@pytest.mark.parametrize(
    ("query", "facts", "hint"),
    [
        ("color(X, redd)", "modules", "color has no value redd; did you mean red?"),
        ("cool(o7)", "modules", "rgb.png has no region o7; its regions are o0, o1, o2"),
        ("cool(X)", "labels", "rgb.png is not labelled, and what has no label counts as false"),
    ],
)
def test_a_zero_that_means_nothing_says_why(project, query, facts, hint):
    assert project.ask(query, "rgb.png", facts=facts)[0].hints == (hint,)


def test_the_regions_of_several_images_are_placed_in_their_sheet(project, tmp_path):
    (tmp_path / "pair.csv").write_text("sample,a,b\npair,train/rgb.png,train/grr.png\n")
    project.import_paths([tmp_path / "pair.csv"])
    assert [region.box[0] for region in project.regions("pair")] == [0, 10, 20, 31, 41, 51]
    (hit,) = (
        hit for hit in project.retrieve("count(X, color(X, green), N)") if hit.image == "pair"
    )
    assert (hit.answer, project.ask("color(o3, C)", "pair")[0].best) == ("2", "green")
    assert "pair" not in project.unperceived()
