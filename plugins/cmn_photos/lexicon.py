"""Turns words into vectors. The text tower reads a word only once on each computer."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self

import platformdirs
import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from cmn_photos import towers
from cmn_photos.download import REVISION
from cmn_studio.plugin import track

# OWL-ViT learnt bare words from one data set and prompted words from another, so the two differ.
# The wording of the prompt makes next to no difference.
NOUN_PROMPTS = {"{}": 0.4, "a photo of a {}.": 0.6}
ADJECTIVE_PROMPTS = {"{}": 1.0}
_WORDS_AT_ONCE = 64


class Lexicon:
    """A word's vector is the weighted mean over ``prompts``. Copies of a module share it."""

    def __init__(self, prompts: Mapping[str, float], known: Mapping[str, Tensor]) -> None:
        self._prompts, self._known = prompts, dict(known)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def vectors(self, words: Sequence[str]) -> Tensor:
        """Unit vectors ``[words, size]``, on the CPU."""
        if new := [w for w in dict.fromkeys(words) if w not in self._known and not self._recall(w)]:
            for start in track(range(0, len(new), _WORDS_AT_ONCE), "Reading new words"):
                some = new[start : start + _WORDS_AT_ONCE]
                for word, vector in zip(some, embed(some, self._prompts), strict=True):
                    self._remember(word, vector)
        return torch.stack([self._known[word] for word in words])

    def _recall(self, word: str) -> bool:
        # The cache is only a shortcut: a lost or damaged entry is computed again.
        with suppress(OSError, safetensors.SafetensorError, KeyError):
            self._known[word] = safetensors.torch.load(self._entry(word).read_bytes())["vector"]
        return word in self._known

    def _remember(self, word: str, vector: Tensor) -> None:
        self._known[word], entry = vector, self._entry(word)
        with suppress(OSError):
            entry.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=entry.parent, delete=False) as file:
                file.write(safetensors.torch.save({"vector": vector}))
            Path(file.name).replace(entry)

    def _entry(self, word: str) -> Path:
        name = hashlib.sha256(ascii((REVISION, self._prompts, word)).encode()).hexdigest()[:32]
        return platformdirs.user_cache_path("cmn-studio") / "words" / f"{name}.safetensors"


def embed(words: Sequence[str], prompts: Mapping[str, float]) -> Tensor:
    parts = [
        weight * towers.read([prompt.format(word) for word in words])
        for prompt, weight in prompts.items()
    ]
    return functional.normalize(torch.stack(parts).sum(dim=0), dim=1)
