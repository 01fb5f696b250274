"""The words that are shipped with their vectors. The nouns also tell objects from background."""

import json
from pathlib import Path
from typing import NamedTuple

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from cmn_photos.lexicon import ADJECTIVE_PROMPTS, NOUN_PROMPTS, Lexicon


class Vocabulary(NamedTuple):
    nouns: list[str]
    adjectives: list[str]
    relations: list[str]
    noun_vectors: Tensor
    adjective_vectors: Tensor
    groups: Tensor
    """``[nouns, groups]``, one-hot: the top of the hierarchy that each noun is under."""
    background: Tensor
    """``[nouns]``: 1 for parts and surroundings, 0 for things in their own right."""

    def noun_lexicon(self) -> Lexicon:
        return Lexicon(NOUN_PROMPTS, dict(zip(self.nouns, self.noun_vectors, strict=True)))

    def adjective_lexicon(self) -> Lexicon:
        known = dict(zip(self.adjectives, self.adjective_vectors, strict=True))
        return Lexicon(ADJECTIVE_PROMPTS, known)


def read_vocabulary(file: Path) -> Vocabulary:
    with safe_open(file, "pt") as stored:
        words = json.loads(stored.metadata()["words"])
        names = stored.keys()
        return Vocabulary(**words, **{name: stored.get_tensor(name).float() for name in names})


def write_vocabulary(vocabulary: Vocabulary, file: Path) -> None:
    fields = vocabulary._asdict()
    tensors = {name: value.half() for name, value in fields.items() if isinstance(value, Tensor)}
    words = {name: value for name, value in fields.items() if name not in tensors}
    save_file(tensors, file, {"words": json.dumps(words)})
