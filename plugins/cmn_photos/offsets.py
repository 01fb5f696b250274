"""What fine-tuning has learnt about single words."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import torch
from torch import Tensor, nn


class WordOffsets(nn.Module):
    """A parameter for each word, zero until it is trained, so no word disturbs another."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.zero: Tensor
        self.register_buffer("zero", torch.zeros(size), persistent=False)
        self.register_state_dict_post_hook(_drop_untrained)  # type: ignore[no-untyped-call]
        self.register_load_state_dict_pre_hook(_accept_any_words)  # type: ignore[no-untyped-call]

    def forward(self, words: Sequence[str]) -> Tensor:
        return torch.stack([self.of(word) for word in words])

    def of(self, word: str) -> Tensor:
        return self.named(_parameter_name(word))

    def named(self, name: str) -> Tensor:
        if (offset := self._parameters.get(name)) is None:
            with torch.inference_mode(False):
                offset = nn.Parameter(torch.zeros_like(self.zero))
            self.register_parameter(name, offset)
        return offset


def _parameter_name(word: str) -> str:
    """Torch allows no dots, and no name that a module already has."""
    return "word:" + quote(word, safe=" ", errors="surrogatepass").replace(".", "%2E")


def _drop_untrained(offsets: WordOffsets, state: dict[str, Tensor], prefix: str, _: Any) -> None:
    for name, offset in offsets.named_parameters():
        if not offset.any():
            del state[prefix + name]


def _accept_any_words(offsets: WordOffsets, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    for key in state:
        if key.startswith(prefix + "word:"):
            offsets.named(key.removeprefix(prefix))
    for name, _offset in offsets.named_parameters():
        state.setdefault(prefix + name, offsets.zero)
