"""Figures on photos that the heads were not fitted to, each beside a simple baseline."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from cmn_photos.boxes import centre, overlap
from cmn_photos.features import BOX, EMBEDDING, dot
from cmn_photos.train import examples, fit
from cmn_photos.train.hierarchy import Hierarchy
from cmn_photos.train.scenes import Scene
from cmn_photos.vocabulary import Vocabulary
from cmn_photos.weights import Heads


def cross_validate(
    scenes: Sequence[Scene], vocabulary: Vocabulary, hierarchy: Hierarchy, folds: int
) -> Iterator[str]:
    parts = [scenes[fold::folds] for fold in range(folds)]
    judged = []
    for held_out in parts:
        rest = [scene for part in parts if part is not held_out for scene in part]
        judged.append(_judge(fit.fit_heads(rest, vocabulary, hierarchy), held_out, hierarchy))
    names, attributes, relations, likenesses = map(torch.cat, zip(*judged, strict=True))
    ordered = [scene for part in parts for scene in part]
    yield _names(names, examples.image_names(ordered, hierarchy), hierarchy)
    yield from _attributes(attributes, examples.attributes(ordered, hierarchy), hierarchy)
    yield from _relations(relations, examples.relations(ordered, hierarchy), hierarchy)
    yield _likenesses(likenesses, examples.likenesses(ordered, hierarchy))


def average_precision(scores: Tensor, labels: Tensor) -> float:
    ranked = labels.flatten()[scores.flatten().argsort(descending=True, stable=True)]
    precisions = ranked.cumsum(dim=0) / torch.arange(1, len(ranked) + 1)
    return float((precisions * ranked).sum() / ranked.sum())


def f1_score(chances: Tensor, labels: Tensor) -> float:
    said = chances > 0.5
    return float(2 * (said * labels).sum() / (said.sum() + labels.sum()))


@torch.no_grad()
def _judge(heads: Heads, scenes: Sequence[Scene], hierarchy: Hierarchy) -> tuple[Tensor, ...]:
    detected = torch.stack([scene.detected for scene in scenes])
    pairs = examples.likenesses(scenes, hierarchy).regions
    return (
        fit.names_in_images(heads, detected, hierarchy.nouns, hierarchy.implications()),
        fit.attributes(heads, torch.cat([s.objects for s in scenes]), list(hierarchy.families)),
        fit.relations(heads, *pairs),
        heads.similar_net(*pairs),
    )


def _names(chances: Tensor, found: examples.Examples, hierarchy: Hierarchy) -> str:
    whole = ~hierarchy.background()
    chances, labels = chances[:, whole], found.labels[:, whole]
    precision, f1 = average_precision(chances, labels), f1_score(chances, labels)
    return f"names in a photo: average precision {precision:.2f}, F1 {f1:.2f}"


def _attributes(chances: Tensor, found: examples.Examples, hierarchy: Hierarchy) -> Iterator[str]:
    for family in dict.fromkeys(hierarchy.families.values()):
        own = [other == family for other in hierarchy.families.values()]
        rows = found.labels[:, own].any(dim=1)
        labels, scores = found.labels[rows][:, own], chances[rows][:, own]
        right = labels.gather(1, scores.argmax(dim=1, keepdim=True)).mean()
        yield (
            f"{family} of {len(labels)} objects: {right:.0%} right, "
            f"F1 {f1_score(scores, labels):.2f} (the commonest: {labels.mean(dim=0).max():.0%})"
        )


def _relations(chances: Tensor, found: examples.Examples, hierarchy: Hierarchy) -> Iterator[str]:
    first, second = (regions[:, BOX] for regions in found.regions)
    across, down = (centre(first, axis) - centre(second, axis) for axis in (0, 1))
    cues = (overlap(first, second), across, -across, down, -down, -across.hypot(down))
    for column, relation in enumerate(hierarchy.relations):
        known = found.known[:, column]
        scores, labels = chances[known, column], found.labels[known, column]
        said = (scores > 0.5).float()
        baseline = max(average_precision(cue[known], labels) for cue in cues)
        yield (
            f"{relation}, {labels.sum():.0f} labels: average precision "
            f"{average_precision(scores, labels):.3f} (the best single box measure: "
            f"{baseline:.3f}); yes for {said[labels > 0].mean():.0%} of them "
            f"and {said[labels == 0].mean():.1%} of the other pairs"
        )


def _likenesses(chances: Tensor, found: examples.Examples) -> str:
    cosines = dot(*(regions[:, EMBEDDING] for regions in found.regions))
    return (
        f"similar: average precision {average_precision(chances, found.labels):.2f} (the cosine: "
        f"{average_precision(cosines, found.labels):.2f}), F1 {f1_score(chances, found.labels):.2f}"
    )
