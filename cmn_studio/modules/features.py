"""Runs a backbone once per image, and keeps what it found on disk."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from PIL import Image
from torch import Tensor, nn

from cmn_studio.modules.devices import threads_for
from cmn_studio.plugin import Backbone


class Perceived(NamedTuple):
    boxes: Tensor
    features: Tensor


class FeatureCache:
    """Entries go by the image's content, so an edited image is never answered from the cache."""

    def __init__(
        self,
        backbone: Backbone,
        folder: Path,
        device: torch.device,
        load_image: Callable[[Path], Image.Image],
    ) -> None:
        backbone.to(device)
        self._backbone, self._device, self._load_image = backbone, device, load_image
        self._folder = folder / _digest(backbone.key.encode())

    def perceive(self, image: Path, boxes: Sequence[Sequence[float]] | None = None) -> Perceived:
        """The detected regions, or else the given boxes, with their features. On the CPU."""
        entry = self._folder / f"{_digest(image.read_bytes(), repr(boxes).encode())}.safetensors"
        # The cache is only a shortcut: a lost or damaged entry is computed again.
        with suppress(OSError, safetensors.SafetensorError):
            return Perceived(**safetensors.torch.load(entry.read_bytes()))
        pixels = torch.from_numpy(np.array(self._load_image(image))).permute(2, 0, 1)
        given = None if boxes is None else torch.tensor(boxes, device=self._device).float()
        backbone = self._backbone
        threads = threads_for([backbone]) if isinstance(backbone, nn.Module) else nullcontext()
        with torch.no_grad(), threads:
            found = backbone.perceive(pixels.to(self._device), given)
        perceived = Perceived(*(tensor.cpu().contiguous() for tensor in found))
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(safetensors.torch.save(perceived._asdict()))
            Path(file.name).replace(entry)
        return perceived


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32]
