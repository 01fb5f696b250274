"""The photos template without the large model: its heads, its choice of regions, its knowledge."""

import copy
import subprocess
import sys

import networkx
import pytest
import safetensors.torch
import torch
from torch.nn import functional

from cmn_photos import TEMPLATE, features, towers
from cmn_photos.backbone import REGIONS
from cmn_photos.train.examples import image_names
from cmn_photos.train.hierarchy import Hierarchy
from cmn_photos.train.measure import average_precision, f1_score
from cmn_photos.train.scenes import Scene
from cmn_photos.vocabulary import read_vocabulary
from cmn_photos.weights import VOCABULARY_FILE
from cmn_studio.plugin import UnlearntWord, resource

VOCABULARY = read_vocabulary(resource("photos", VOCABULARY_FILE))
ODD_WORDS = ["st. bernard", "training", "ёж 🦔", "a%2Eb", "a.b", "", "{}"]
IMAGE = torch.full((3, 100, 200), 128, dtype=torch.uint8)


@pytest.fixture
def modules():
    return TEMPLATE.load_modules()


@pytest.fixture
def readings(monkeypatch, tmp_path):
    """Stands in for the text tower, and lists what it was asked to read."""
    phrases = []

    def read(some):
        phrases.extend(some)
        return functional.normalize(torch.randn(len(some), 512), dim=1)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(towers, "read", read)
    return phrases


def candidates(*things):
    """Faint small candidates on a grid, and clear ones for these (noun, box) pairs."""
    corners = torch.cartesian_prod(torch.arange(8), torch.arange(8)) / 8
    boxes = torch.cat([corners, corners + 0.05], dim=1)
    noise = torch.randn(len(boxes), 512, generator=torch.Generator().manual_seed(0))
    embeddings, shifts = functional.normalize(noise, dim=1), torch.full((len(boxes),), -0.6)
    for row, (noun, box) in enumerate(things):
        embeddings[row] = VOCABULARY.noun_vectors[VOCABULARY.nouns.index(noun)]
        boxes[row], shifts[row] = torch.tensor(box), -0.9 - row / 1000
    return towers.Patches(embeddings, shifts, torch.full_like(shifts, 13), boxes)


@pytest.fixture
def regions():
    patches = candidates(("dog", (0, 0, 0.4, 0.5)), ("cat", (0.5, 0.5, 1, 1)))
    return TEMPLATE.load_backbone().describe(IMAGE, patches)[1].float()


def chances(module, regions, word):
    return module(regions, module.embed_words([word]))[:, 0]


def test_loading_and_known_words_need_no_transformers():
    code = (
        "import sys, cmn_photos; assert 'torch' not in sys.modules; t = cmn_photos.TEMPLATE;"
        "b = t.load_backbone(); b.key; b.to('cpu');"
        "t.load_modules()['name_net'].embed_words(['dog']);"
        "assert not {'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_knowledge_is_in_step_with_the_weights(modules):
    hierarchy = Hierarchy(resource("photos", "things.pl"))
    assert hierarchy.relations == modules["rel_net"].relations
    assert hierarchy.nouns == VOCABULARY.nouns
    assert list(hierarchy.families) == VOCABULARY.adjectives
    assert networkx.is_forest(networkx.DiGraph(list(hierarchy.parents.items())))


def test_duplicates_merge_but_neighbours_and_parts_stay(modules):
    patches = candidates(
        ("dog", (0.1, 0.1, 0.4, 0.9)),
        ("dog", (0.1, 0.15, 0.4, 0.9)),
        ("dog", (0.15, 0.1, 0.3, 0.4)),
        ("dog", (0.35, 0.1, 0.7, 0.9)),
        ("hat", (0.15, 0.1, 0.3, 0.3)),
    )
    boxes, found = TEMPLATE.load_backbone().describe(IMAGE, patches)
    sure = modules["object_net"](found.float())[:, 0] > 0.5
    assert len(boxes) == len(found) == REGIONS
    assert sorted(boxes[sure].round().tolist()) == [
        [20, 10, 80, 90],
        [30, 10, 60, 30],
        [70, 10, 140, 90],
    ]


def test_given_boxes_are_objects_and_come_back_unchanged(modules):
    given = torch.tensor([[100.0, 50, 210, 100], [5, 5, 5, 5]])
    backbone, patches = TEMPLATE.load_backbone(), candidates(("cat", (0.5, 0.5, 1, 1)))
    boxes, found = backbone.describe(IMAGE, patches, given)
    assert torch.equal(boxes, given)
    assert found.isfinite().all()
    assert modules["object_net"](found.float()).min() > 0.99
    assert chances(modules["name_net"], found.float(), "cat")[0] > 0.5
    assert backbone.describe(IMAGE, patches, given[:0])[1].shape == (0, found.shape[1])


@pytest.mark.parametrize(
    ("name", "words"),
    [("name_net", ["dog", "cat"]), ("attr_net", ["red", "wet"]), ("rel_net", ["on", "near"])],
)
def test_a_grid_gives_what_single_items_give(modules, regions, name, words):
    module, some = modules[name], regions[:3]
    axes = [some] * (2 if name == "rel_net" else 1) + [module.embed_words(words)]
    spread = [
        axis.reshape(1, *(len(axis) if i == place else 1 for i in range(len(axes))), -1)
        for place, axis in enumerate(axes)
    ]
    rows = torch.cartesian_prod(*(torch.arange(len(axis)) for axis in axes)).T
    items = module(*(axis[row] for axis, row in zip(axes, rows, strict=True)))
    grid = module(*spread)
    assert grid.shape == (1, *map(len, axes), 1)
    torch.testing.assert_close(grid.reshape(-1, 1), items, atol=1e-4, rtol=1e-3)


def test_similarity_is_symmetric(modules, regions):
    table = modules["similar_net"](regions[:, None], regions[None])[..., 0]
    torch.testing.assert_close(table, table.T)
    assert table[0, 0] > table[0, 1] > table[0, 2]


def test_geometry(modules):
    corners = [[0, 0, 100, 100], [10, 10, 30, 30], [110, 0, 150, 100], [300, 200, 400, 300]]
    boxes = torch.tensor([[*box, 400.0, 300] for box in corners])

    def pairs(name):
        table = modules[name](boxes[:, None], boxes[None])[..., 0]
        assert set(table.unique().tolist()) == {0, 1}
        return {f"{one}{other}" for one, other in table.nonzero().tolist() if one != other}

    assert pairs("left_of") == {"10", "02", "03", "12", "13", "23"}
    assert pairs("above_of") == {"10", "12", "03", "13", "23"}
    assert pairs("inside_of") == {"10"}
    assert pairs("near_to") == {"01", "10", "02", "20"}
    assert modules["across"](boxes[2:]).tolist() == [[1, 0], [0, 1]]
    assert modules["down"](boxes[2:]).tolist() == [[1, 0], [0, 1]]


def test_learnt_left_agrees_with_the_boxes(modules, regions):
    net, dog_and_cat = modules["rel_net"], regions[:2]
    assert dog_and_cat[0, features.BOX][0] < dog_and_cat[1, features.BOX][0]
    left = net(dog_and_cat, dog_and_cat.flip(0), net.embed_words(["to the left of"]))
    assert left[0] > 0.5 > left[1]


def test_an_unlearnt_relation_is_refused_with_the_learnt_ones(modules):
    with pytest.raises(UnlearntWord, match=r"'juggling' has not been learnt.*wearing"):
        modules["rel_net"].embed_words(["on", "juggling"])


@pytest.mark.parametrize(
    ("name", "taught", "other"), [("name_net", "horse", "cat"), ("attr_net", "wet", "red")]
)
def test_teaching_a_word_changes_no_other(modules, regions, name, taught, other):
    module = copy.deepcopy(modules[name])
    with torch.inference_mode():
        module.embed_words([taught, other])
    optimiser = torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(50):
        optimiser.zero_grad()
        loss = functional.binary_cross_entropy(
            chances(module, regions[:2], taught), torch.tensor([1.0, 0])
        )
        loss.backward()
        optimiser.step()
    assert chances(modules[name], regions, taught)[0] < 0.5
    assert chances(module, regions, taught)[0] > 0.5 > chances(module, regions, taught)[1]
    assert torch.equal(chances(module, regions, other), chances(modules[name], regions, other))


def test_weights_carry_any_words_and_only_trained_ones(modules, readings):
    module, fresh = modules["name_net"], copy.deepcopy(modules["name_net"])
    shipped, plain = copy.deepcopy(module.state_dict()), module.embed_words(ODD_WORDS)
    assert module.state_dict().keys() == shipped.keys()
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter)
    fresh.load_state_dict(safetensors.torch.load(safetensors.torch.save(module.state_dict())))
    assert len(fresh.state_dict()) == len(shipped) + len(ODD_WORDS)
    assert torch.equal(fresh.embed_words(ODD_WORDS), module.embed_words(ODD_WORDS))
    fresh.load_state_dict(shipped)
    assert torch.equal(fresh.embed_words(ODD_WORDS), plain)


def test_a_word_is_read_once_unless_its_entry_is_damaged(readings, tmp_path):
    first = VOCABULARY.adjective_lexicon().vectors(["rusty", "red", "rusty"])
    assert torch.equal(VOCABULARY.adjective_lexicon().vectors(["rusty"])[0], first[0])
    assert readings == ["rusty"]
    (entry,) = tmp_path.rglob("*.safetensors")
    entry.write_bytes(b"damaged")
    VOCABULARY.adjective_lexicon().vectors(["rusty"])
    assert readings == ["rusty", "rusty"]


def test_the_measures_match_sums_by_hand():
    scores, labels = torch.tensor([0.2, 0.9, 0.6, 0.7]), torch.tensor([0.0, 1, 1, 0])
    assert average_precision(scores, labels) == pytest.approx((1 + 2 / 3) / 2)
    assert f1_score(scores, labels) == pytest.approx(0.8)


@pytest.mark.parametrize("name", ["rel_net", "similar_net"])
def test_correcting_one_pair_leaves_most_others(modules, regions, name):
    def table(module):
        words = [module.embed_words(["holding"])] if name == "rel_net" else []
        return module(regions[:, None], regions[None], *words)[..., 0]

    module = copy.deepcopy(modules[name])
    before = table(module) > 0.5
    optimiser = torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(100):
        if (chance := table(module)[2, 3]) > 0.5:
            break
        optimiser.zero_grad()
        (-chance.log()).backward()
        optimiser.step()
    changed = (table(module) > 0.5) != before
    assert changed[2, 3]
    assert changed.float().mean() < 0.1


def test_a_broad_label_leaves_its_kinds_unknown():
    hierarchy = Hierarchy(resource("photos", "things.pl"))
    scene = Scene(torch.zeros(1), None, ["table", "trees"], None, None)
    found = image_names([scene], hierarchy)
    columns = [hierarchy.nouns.index(noun) for noun in ("furniture", "tree", "desk", "chair")]
    assert found.labels[0, columns].tolist() == [1, 1, 0, 0]
    assert found.known[0, columns].tolist() == [True, True, False, True]
