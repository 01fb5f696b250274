"""Where each part lies in a region's features."""

from torch import Tensor, einsum

EMBEDDING = slice(0, 512)
COLOURS = slice(512, 528)
"""The square root of each palette colour's share of the box."""
APPEARANCE = slice(0, 528)
SHIFT, SCALE = 528, 529
"""OWL-ViT's logit for a word is ``(embedding @ word + shift) * scale``."""
EVIDENCE = slice(530, 532)
"""The logit of the best noun in the vocabulary, and how much the other nouns add to it."""
RIVALS = slice(530, 534)
"""The evidence, and how far the mean noun and the best background noun trail the best."""
GIVEN = 534
"""1 for a box that someone drew, 0 for a detected one."""
BOX = slice(535, 539)
"""Left, top, right, bottom, as shares of the image."""
GROUPS = slice(539, None)
"""How likely each top of the hierarchy is: animal, clothing and so on."""


def dot(first: Tensor, second: Tensor) -> Tensor:
    """Over the last dimension. On a grid this is a matrix product, with no copy per pair."""
    return einsum("...f,...f->...", first, second)
