import json
import random
import re

import pytest
import torch
from torch import nn

import cmn_studio as cmn
from cmn_studio.cli.app import run
from cmn_studio.explain import stable_search
from cmn_studio.plugin import resource
from cmn_studio.project import commands
from tests.benchmarks import answer_sets
from tests.test_docs import blocks

SAMPLE = "held_out_001"
ADDITION = resource("examples", "addition.lp")


@pytest.fixture(scope="module")
def sudoku():
    rules = cmn.Program.from_file(resource("examples", "sudoku.lp"))
    return cmn.Model(rules, {"digit": nn.Identity()})


@pytest.fixture
def project(tmp_path):
    with cmn.Project.create(tmp_path / "digits", "digits") as project:
        project.import_paths([ADDITION])
        yield project


def misread_board():
    cells = answer_sets.filled_board(random.Random(1))
    board = torch.eye(9)[torch.tensor(cells) - 1] * 0.91 + 0.01
    board[40] = 0.01
    board[40, cells[40] - 1], board[40, cells[41] - 1] = 0.13, 0.8
    return cells, board


def test_the_constraints_overrule_a_misread_cell(sudoku):
    cells, board = misread_board()
    (best,) = sudoku.most_probable(board=board[None])
    assert answer_sets.numbers_in(best) == cells
    assert best.probability == pytest.approx(0.92**80 * 0.13, rel=1e-4)
    (cell,) = best.overruled
    assert (cell.favourite, cell.chosen) == tuple(f"digit(40,board,{cells[n]})" for n in (41, 40))
    assert (cell.favourite_probability, cell.chosen_probability) == pytest.approx((0.8, 0.13))
    assert not best.caveats
    (none,) = sudoku.most_probable("digit(0, board, 1), digit(1, board, 1)", board=board[None])
    assert none.proved
    assert not none.found


def test_a_search_that_is_cut_short_says_so(sudoku, monkeypatch):
    monkeypatch.setattr(stable_search, "SECONDS", 0.2)
    noise = torch.randn(1, 81, 9, generator=torch.Generator().manual_seed(0)).softmax(-1)
    (best,) = sudoku.most_probable(board=noise)
    assert not best.proved
    assert "time limit" in best.caveats[0]


def test_boards_of_mnist_digits_are_read_better_with_the_constraints(shared):
    train, test = (
        answer_sets.mnist(shared / "data" / "mnist", split) for split in ("train", "t10k")
    )
    net = answer_sets.trained_reader(*train, 5000, steps=300)
    result = answer_sets.sudoku(net, test, 10)
    assert result.constrained >= 9
    assert result.alone <= 3


def test_the_tree_and_the_gradients_show_the_rule_as_written(project):
    why = project.explain("total(S)", SAMPLE)
    (proof,) = why.tree.nodes[why.tree.root].proofs
    assert (proof.rule, proof.position.line) == (ADDITION.read_text().splitlines()[4], 5)
    assert int(proof.bindings["A"]) + int(proof.bindings["B"]) == int(why.answer)
    assert {why.tree.nodes[child].regions for child in proof.children} == {("o0",), ("o1",)}
    flow = project.gradient_flow(":- not total(9).", SAMPLE, "yes")
    assert [(rule.rule, rule.gradient) for rule in flow.rules] == [(proof.rule, pytest.approx(-1))]
    (step,) = project.explain("digit_net(0, X, 3)", SAMPLE).steps
    assert step.attention.keys() == {"o0", "o1"}
    assert not project.problems()
    assert not [each for each in project.vocabulary() if each.name.startswith("$")]


def test_an_observation_is_a_label_that_trains(project):
    sample = next(each.name for each in project.store.samples() if each.split == "train")
    label = f":- not total({project.ask('total(S)', sample)[0].options[1].term})."
    project.correct(label, sample, "yes")
    before = project.ask(label, sample)[0].answers[0].probability
    project.keep(project.fine_tune(["digit_net"], steps=15, every_correction=True))
    assert project.ask(label, sample)[0].answers[0].probability > before


def test_an_imported_question_may_be_an_observation(project, tmp_path):
    (table := tmp_path / "q.csv").write_text(f"image,query,answer\n{SAMPLE},:- total(18).,yes\n")
    project.import_paths([table])
    (own,) = (each for each in project.evaluate("test").outcomes if each.query.startswith(":-"))
    assert own.predicted == "yes"


def test_each_choice_about_a_board_has_the_region_of_its_cell(tmp_path):
    rules = "nn(m(4, board), [a, b, c]).\n:- m(I, board, V), m(I + 1, board, V), I > 0."
    board = torch.zeros(4, 1, 6, 6)
    board[:, 0, 0, :3] = torch.tensor([[9, 0, 0], [9, 0, 0], [0, 9, 0], [0, 2, 1.0]])

    class Corner(nn.Module):
        def forward(self, boards):
            return boards[:, :, 0, 0, :3].softmax(-1)

    model = cmn.Model(cmn.Program.from_text(rules, "row.lp"), {"m": Corner()})
    query, data = "m(0, board, V)", [{"board": board}]
    with cmn.inspect(model, data, query, project=tmp_path / "row", window=False) as project:
        (cell,) = project.most_probable("0.png").overruled
        assert (cell.chosen, cell.regions) == ("m(3,board,c)", ("o3",))
        assert [len(region.concepts) for region in project.regions("0.png")] == [1] * 4


def test_the_command_finds_the_model_of_files_and_of_a_project(project, capsys):
    def command(*arguments):
        with pytest.raises(SystemExit) as stopped:
            run(["stable-model", *map(str, arguments)])
        printed = capsys.readouterr()
        return printed.err if stopped.value.code else printed.out

    coin, folder = resource("examples", "coin.lp"), project.store.folder
    assert command(coin, "--observe", ":- not win.") == "Probability 0.3\nheads win\n"
    assert "needs modules" in command(ADDITION)
    assert "--image" in command(folder)
    found = json.loads(command(folder, "--image", SAMPLE, "--observe", "total(18)", "--json"))
    assert "total(18)" in found["atoms"]
    assert all(
        re.fullmatch(r"digit_net\(0,digits\(.\),9\)", o["chosen"]) for o in found["overruled"]
    )


def test_the_manual_s_example_runs():
    (example,) = blocks("answer-sets.md", "python")
    exec(example, names := {})
    assert names["net"][0].weight.grad.any()
    assert "addition(3)" in names["best"].atoms


@pytest.mark.parametrize("label", ["digit(o1, D)", "digit_net(0, digits(1), D)"])
def test_a_label_reaches_every_clause_on_that_module_and_input(project, label):
    project.correct("digit(o0, D)", SAMPLE, "1")
    for value in ("3", "8"):
        project.correct(label, SAMPLE, value)
    for query in ("sum(S)", "total(S)"):
        (best, *_) = project.ask(query, SAMPLE, facts="both")[0].options
        assert (best.term, best.probability) == ("9", pytest.approx(1))
    assert "total(9)" in project.most_probable(SAMPLE, facts="both").atoms
    assert [[c.label for c in r.concepts] for r in project.regions(SAMPLE)] == [["1"], ["8"]]


def test_an_answer_that_reads_one_output_twice_says_so(project):
    (hint,) = project.ask("total(_A), sum(_B), _A \\= _B", SAMPLE)[0].hints
    assert hint.startswith("digit and digit_net read digit_net on the same input")
    assert not project.ask("total(S)", SAMPLE)[0].hints


def test_an_import_names_each_notation(project, tmp_path):
    for name, text in (("a.lp", "a."), ("b.SCM", '(Concept "b")'), ("c.pl", "c.")):
        (tmp_path / name).write_text(text)
    report = project.import_paths([tmp_path / name for name in ("a.lp", "b.SCM", "c.pl")])
    assert all(name in repr(report) for name in ("NeurASP", "Atomese", "Prolog"))


def test_an_answer_in_atomese_can_be_observed(project):
    total = '(Evaluation (Predicate "total") (Variable "$S"))'
    why = project.explain(f"(Get {total})", SAMPLE, answer="18")
    assert "total(18)" in project.most_probable(SAMPLE, why.claim).atoms
    why = project.explain(f"(Satisfaction {total})", SAMPLE, answer="no")
    assert not project.most_probable(SAMPLE, why.claim).found


@pytest.mark.parametrize("semantics", ["exact", "pln", "product"])
def test_yes_no_and_does_not_apply_share_one_whole(project, semantics):
    commands.write_knowledge(project.store, "c.lp", "0.6 h. 0.3 g. :- g.")
    (result,) = project.ask("h", SAMPLE, semantics=semantics)
    assert sum(o.probability for o in result.options) + result.inapplicable == pytest.approx(1)


def test_the_divisor_is_no_suspect(tmp_path):
    with cmn.Project.create(tmp_path / "coin") as own:
        commands.write_knowledge(own.store, "coin.lp", "@0.6 heads. {p; q} :- heads.")
        assert [each.term for each in own.gradient_flow("p", None, "yes").suspects] == ["heads"]
