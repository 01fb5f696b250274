"""The modules that judge one region. Calibration is in buffers, which fine-tuning leaves alone."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from cmn_photos.features import APPEARANCE, EMBEDDING, EVIDENCE, GIVEN, RIVALS, SCALE, SHIFT, dot
from cmn_photos.lexicon import Lexicon
from cmn_photos.offsets import WordOffsets

# The logits that a learnt offset of length 1 is worth. At the usual learning rate a few
# corrections can then overturn a confident answer, and a single step cannot.
_DIRECTION_UNIT = 5.0
_BIAS_UNIT = 1.5
_USUAL_NAME_GAIN = 30.0
_GIVEN_LOGIT = 6.0


class ObjectNet(nn.Module):
    """Is the region a thing at all? A box that someone drew nearly always is."""

    broadcasts = True
    calibration: Tensor
    usual: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("calibration", torch.tensor([1.0, 0.0, 2.0]))
        self.register_buffer("usual", torch.zeros(EMBEDDING.stop))
        self.offset = nn.Parameter(torch.zeros(EMBEDDING.stop + 1))

    def forward(self, region: Tensor) -> Tensor:
        detected = region[..., EVIDENCE] @ self.calibration[:-1] + self.calibration[-1]
        logit = torch.where(region[..., GIVEN] > 0, _GIVEN_LOGIT, detected)
        direction, bias = _in_logits(self.offset, self.usual)
        return (logit + region[..., EMBEDDING] @ direction + bias).sigmoid()[..., None]


class NameNet(nn.Module):
    """Does a word name the object? It competes with the best nouns of the vocabulary."""

    broadcasts = True
    calibration: Tensor
    """A row for detected boxes and one for given boxes: the weights of the word's logit and of
    its rivals, and a bias."""
    word_bias: Tensor
    """OWL-ViT is shy of some words and eager for others. A word's vector tells which."""
    usual: Tensor

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self._lexicon = lexicon
        self.register_buffer("calibration", torch.tensor([[2.0, -1.0, -1.0, 0.0, 0.0, 1.0]] * 2))
        self.register_buffer("word_bias", torch.zeros(EMBEDDING.stop))
        self.register_buffer("usual", torch.zeros(EMBEDDING.stop))
        self.offsets = WordOffsets(EMBEDDING.stop + 1)

    def embed_words(self, words: Sequence[str]) -> Tensor:
        """Each word's vector, the usual product with what was learnt of it, and its bias."""
        vectors = self._lexicon.vectors(words).to(self.usual)
        offsets = self.offsets(words)
        learnt = offsets[:, :-1] * (_DIRECTION_UNIT / _USUAL_NAME_GAIN)
        bias = vectors @ self.word_bias + _BIAS_UNIT * offsets[:, -1]
        return torch.column_stack([vectors + learnt, learnt @ self.usual, bias])

    @torch.no_grad()
    def lower(self, words: Sequence[str], logits: float) -> None:
        for word in words:
            self.offsets.of(word)[-1] -= logits / _BIAS_UNIT

    def forward(self, region: Tensor, word: Tensor) -> Tensor:
        given = region[..., GIVEN, None] > 0
        weights = torch.where(given, self.calibration[1], self.calibration[0])
        gain = weights[..., 0] * region[..., SCALE]
        rivals = (weights[..., 1:-1] * region[..., RIVALS]).sum(dim=-1)
        base = gain * region[..., SHIFT] + rivals + weights[..., -1]
        similarity = dot(region[..., EMBEDDING], word[..., EMBEDDING]) - word[..., -2]
        return (torch.addcmul(base, gain, similarity) + word[..., -1]).sigmoid()[..., None]


class AttrNet(nn.Module):
    """Does a word describe the object? Common attributes are shipped with learnt offsets."""

    broadcasts = True
    calibration: Tensor
    """A gain and a bias."""
    usual: Tensor
    usual_word: Tensor

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self._lexicon = lexicon
        self.register_buffer("calibration", torch.tensor([10.0, -3.0]))
        self.register_buffer("usual", torch.zeros(APPEARANCE.stop))
        self.register_buffer("usual_word", torch.zeros(EMBEDDING.stop))
        self.offsets = WordOffsets(APPEARANCE.stop + 1)

    def embed_words(self, words: Sequence[str]) -> Tensor:
        """Each word's weights for a region's appearance, and its bias."""
        vectors = self._lexicon.vectors(words).to(self.usual) - self.usual_word
        vectors = self.calibration[0] * functional.normalize(vectors, dim=1)
        vectors = functional.pad(vectors, (0, APPEARANCE.stop - EMBEDDING.stop))
        direction, bias = _in_logits(self.offsets(words), self.usual)
        bias = bias + self.calibration[1] - vectors @ self.usual
        return torch.column_stack([vectors + direction, bias])

    def forward(self, region: Tensor, word: Tensor) -> Tensor:
        return (dot(region[..., APPEARANCE], word[..., :-1]) + word[..., -1]).sigmoid()[..., None]


def _in_logits(offset: Tensor, usual: Tensor) -> tuple[Tensor, Tensor]:
    """A direction and a bias. The direction ignores what all regions have in common."""
    direction = _DIRECTION_UNIT * offset[..., :-1]
    return direction, _BIAS_UNIT * offset[..., -1] - direction @ usual
