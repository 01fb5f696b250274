"""Fits the heads. GQA leaves much unlabelled, so a true fact has a label only at some rate."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_photos.features import APPEARANCE, EMBEDDING
from cmn_photos.train import examples
from cmn_photos.train.examples import Examples
from cmn_photos.train.hierarchy import Hierarchy
from cmn_photos.train.scenes import Scene
from cmn_photos.vocabulary import Vocabulary
from cmn_photos.weights import Heads

# Assumed rates of labelling.
_OBJECT_RATE = 0.3
_NAME_RATE = 0.8
_BACKGROUND_RATE = 0.5
_MISMATCHES = 0.03
"""The share of regions that lie on an annotated object but show something else."""
_BACKGROUND_WEIGHT = 0.2
_REGION_WEIGHT = 1.0
_UNKNOWN_ATTRIBUTE_WEIGHT = 0.03
_LEAST_ATTRIBUTE_LABELS = 5
_WORD_BIAS_COST = 1.0
_CATEGORY_COST = 3.0
"""A word such as "furniture" is vague, so it counts for little beside its kinds."""
_ATTRIBUTE_COST = 2.0
_PAIR_COST = 2.0
_PAIR_STEPS = 1000
_PAIRS_AT_ONCE = 2048
_STRAY_LABELS = 1e-5


def fit_heads(scenes: Sequence[Scene], vocabulary: Vocabulary, hierarchy: Hierarchy) -> Heads:
    heads = Heads(vocabulary)
    usual = torch.cat([scene.detected for scene in scenes]).mean(dim=0)
    for head in (heads.object_net, heads.name_net, heads.rel_net, heads.similar_net):
        head.usual.copy_(usual[EMBEDDING])
    heads.attr_net.usual.copy_(usual[APPEARANCE])
    heads.attr_net.usual_word.copy_(vocabulary.adjective_vectors.mean(dim=0))
    _fit_objects(heads, examples.detections(scenes))
    _fit_names(heads, scenes, hierarchy)
    _fit_attributes(heads, examples.attributes(scenes, hierarchy), vocabulary.adjectives)
    _fit_relations(heads, examples.relations(scenes, hierarchy))
    _fit_pairs(heads.similar_net, heads.similar_net, examples.likenesses(scenes, hierarchy), 1.0)
    return heads


def names(heads: Heads, regions: Tensor, nouns: Sequence[str], implied: Tensor) -> Tensor:
    """As the rules have it: an object has a name if any kind of that name fits it."""
    own = heads.name_net(regions[..., None, :], heads.name_net.embed_words(nouns))[..., 0]
    return -(_log_not(own) @ implied).expm1()


def names_in_images(heads: Heads, regions: Tensor, nouns: Sequence[str], implied: Tensor) -> Tensor:
    each = heads.object_net(regions) * names(heads, regions, nouns, implied)
    return -_log_not(each).sum(dim=1).expm1()


def attributes(heads: Heads, regions: Tensor, adjectives: Sequence[str]) -> Tensor:
    found: Tensor = heads.attr_net(regions[:, None], heads.attr_net.embed_words(adjectives))
    return found[..., 0]


def relations(heads: Heads, first: Tensor, second: Tensor) -> Tensor:
    words = heads.rel_net.embed_words(heads.rel_net.relations)
    found: Tensor = heads.rel_net(first[:, None], second[:, None], words)
    return found[..., 0]


def _fit_objects(heads: Heads, found: Examples) -> None:
    net = heads.object_net
    _minimise([net.calibration], lambda: _loss(_OBJECT_RATE * net(*found.regions), found))


def _fit_names(heads: Heads, scenes: Sequence[Scene], hierarchy: Hierarchy) -> None:
    """Whole photos teach yes or no. Single regions teach that a second dog counts too."""
    net, nouns, implied = heads.name_net, hierarchy.nouns, hierarchy.implications()
    background = hierarchy.background()
    rates = torch.where(background, _BACKGROUND_RATE, _NAME_RATE)
    weights = torch.where(background, _BACKGROUND_WEIGHT, 1.0)
    images, regions, given = (
        find(scenes, hierarchy)
        for find in (examples.image_names, examples.region_names, examples.object_names)
    )

    def detected_loss() -> Tensor:
        in_images = rates * names_in_images(heads, images.regions[0], nouns, implied)
        in_regions = names(heads, regions.regions[0], nouns, implied)
        return (
            _loss(in_images, images, weights)
            + _REGION_WEIGHT * _loss(_MISMATCHES + (1 - _MISMATCHES) * in_regions, regions, weights)
            + _WORD_BIAS_COST * net.word_bias.square().sum()
        )

    def given_loss() -> Tensor:
        return _loss(names(heads, given.regions[0], nouns, implied), given)

    _minimise([net.calibration, net.word_bias], detected_loss)
    _minimise([net.calibration], given_loss)
    net.lower(hierarchy.categories(), _CATEGORY_COST)


def _fit_attributes(heads: Heads, found: Examples, adjectives: Sequence[str]) -> None:
    net = heads.attr_net
    weighted = found._replace(known=found.known.float().clamp(min=_UNKNOWN_ATTRIBUTE_WEIGHT))
    counts = zip(adjectives, found.labels.sum(dim=0), strict=True)
    net.embed_words([word for word, count in counts if count >= _LEAST_ATTRIBUTE_LABELS])
    offsets = list(net.parameters())

    def loss() -> Tensor:
        fit = _loss(attributes(heads, found.regions[0], adjectives), weighted)
        return fit + _ATTRIBUTE_COST * _size(offsets)

    _minimise([net.calibration], loss)
    _minimise(offsets, loss)


def _fit_relations(heads: Heads, found: Examples) -> None:
    """A first fit tells each relation's rate of labelling (Elkan and Noto, 2008)."""
    judge = partial(relations, heads)
    _fit_pairs(heads.rel_net, judge, found, 1.0)
    with torch.no_grad():
        rates = (judge(*found.regions) * found.labels).sum(dim=0) / found.labels.sum(dim=0)
    _fit_pairs(heads.rel_net, judge, found, rates)


def _fit_pairs(
    net: nn.Module, judge: Callable[..., Tensor], found: Examples, rate: Tensor | float
) -> None:
    layers = nn.ModuleList(part for part in net.children() if isinstance(part, nn.Linear))
    weights = [parameter for parameter in layers.parameters() if parameter.ndim > 1]
    optimiser = torch.optim.Adam(layers.requires_grad_().parameters(), 0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _PAIR_STEPS)
    share = _PAIRS_AT_ONCE / len(found.labels)
    for rows in torch.randint(len(found.labels), (_PAIR_STEPS, _PAIRS_AT_ONCE)):
        some = Examples(
            tuple(r[rows] for r in found.regions), found.labels[rows], found.known[rows]
        )
        optimiser.zero_grad()
        loss = _loss(rate * judge(*some.regions), some) + share * _PAIR_COST * _size(weights)
        loss.backward(inputs=list(layers.parameters()))
        optimiser.step()
        schedule.step()
    layers.requires_grad_(False)


def _minimise(tensors: Sequence[Tensor], loss: Callable[[], Tensor]) -> None:
    """Buffers too are fitted, and are frozen again afterwards."""
    trainable = [tensor.requires_grad for tensor in tensors]
    fitted = [tensor.requires_grad_() for tensor in tensors]
    optimiser = torch.optim.LBFGS(fitted, max_iter=100, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward(inputs=fitted)
        return value

    optimiser.step(evaluate)
    for tensor, was_trainable in zip(tensors, trainable, strict=True):
        tensor.requires_grad_(was_trainable)


def _loss(chances: Tensor, found: Examples, weight: Tensor | float = 1.0) -> Tensor:
    chances = _STRAY_LABELS + (1 - 2 * _STRAY_LABELS) * chances
    weights = weight * found.known.float()
    return functional.binary_cross_entropy(chances, found.labels, weights, reduction="sum")


def _size(tensors: Iterable[Tensor]) -> Tensor:
    return torch.stack([tensor.square().sum() for tensor in tensors]).sum()


def _log_not(chances: Tensor) -> Tensor:
    return (-chances.clamp(max=1 - 1e-6)).log1p()
