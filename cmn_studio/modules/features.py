"""Runs a backbone once per image, and keeps what it found on disk."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import nn

from cmn_studio.modules.devices import threads_for
from cmn_studio.plugin import Backbone

_perceiving = Lock()
"""A query and the background work often want the same image, and one run of it is enough."""


class Perceived(NamedTuple):
    boxes: NDArray[np.float32]
    features: NDArray[Any]
    """In the backbone's own precision."""


class FeatureCache:
    """Entries go by the image's content, so an edited image is never answered from the cache.

    Each has a second name, made from the file's size and times, that spares reading the image.
    """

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

    def recall(self, image: Path) -> Perceived | None:
        """The detected regions, if they are to be had without reading the image."""
        try:
            return _read(self._by_stamp(image))
        except OSError:
            return None

    def holds(self, image: Path) -> bool:
        return os.path.exists(self._by_stamp(image))  # noqa: PTH110

    def perceive(self, image: Path, boxes: Sequence[Sequence[float]] | None = None) -> Perceived:
        """The detected regions, or else the given boxes, with their features."""
        stamp = self._by_stamp(image)
        if boxes is None and (perceived := _read(stamp)):
            return perceived
        entry = self._folder / f"{_digest(image.read_bytes(), repr(boxes).encode())}.safetensors"
        if (perceived := _read(entry)) is None:
            with _perceiving:
                perceived = _read(entry) or self._keep(entry, self._run_backbone(image, boxes))
        if boxes is None:
            with suppress(OSError):
                Path(stamp).unlink(missing_ok=True)
                os.link(entry, stamp)
        return perceived

    def _by_stamp(self, image: Path) -> str:
        # Strings, because building paths would take as long as reading the entries.
        status = os.stat(image)  # noqa: PTH116
        stamp = f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
        return f"{self._folder}{os.sep}{_digest(os.fsencode(image), stamp.encode())}.link"

    def _run_backbone(self, image: Path, boxes: Sequence[Sequence[float]] | None) -> Perceived:
        pixels = torch.from_numpy(np.array(self._load_image(image))).permute(2, 0, 1)
        given = None if boxes is None else torch.tensor(boxes, device=self._device).float()
        backbone = self._backbone
        threads = threads_for([backbone]) if isinstance(backbone, nn.Module) else nullcontext()
        with torch.no_grad(), threads:
            found, features = backbone.perceive(pixels.to(self._device), given)
        features = features if features.dtype == torch.float16 else features.float()
        return Perceived(
            *(tensor.contiguous().numpy(force=True) for tensor in (found.float(), features))
        )

    def _keep(self, entry: Path, perceived: Perceived) -> Perceived:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(safetensors.numpy.save(perceived._asdict()))
            Path(file.name).replace(entry)
        return perceived


def _read(entry: Path | str) -> Perceived | None:
    # The cache is only a shortcut: a lost or damaged entry is computed again.
    with suppress(OSError, safetensors.SafetensorError), open(entry, "rb", buffering=0) as file:  # noqa: PTH123
        return Perceived(**safetensors.numpy.load(file.read()))
    return None


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32]
