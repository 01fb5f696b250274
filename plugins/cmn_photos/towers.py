"""The image and text towers of OWL-ViT. Each is loaded once, when it is first needed."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional

from cmn_photos.download import MODEL, WEIGHTS, model_folder
from cmn_studio.plugin import Progress, StudioError, report

_SIDE = 768
_MEAN = (0.48145466, 0.4578275, 0.40821073)
_SPREAD = (0.26862954, 0.26130258, 0.27577711)
_MOST_TOKENS = 16
_TELLING_TENSOR = "class_head.dense0.weight"
_ITS_DIGEST = "8239d1be5721185b"
_loading = Lock()
_tokenising = Lock()


class Patches(NamedTuple):
    """One candidate region per patch. A word's logit is ``(embedding @ word + shift) * scale``."""

    embeddings: Tensor
    shifts: Tensor
    scales: Tensor
    boxes: Tensor
    """Left, top, right, bottom, as shares of the image."""


@torch.no_grad()
def see(image: Tensor) -> Patches:
    with _loading:
        model = _image_tower(image.device)
    pixels = _pixels(image).to(model.layer_norm.weight.dtype)
    hidden = model.image_embedder(pixels)[0].flatten(1, 2).float()
    centres, sizes = model.box_predictor(hidden, hidden)[0].chunk(2, dim=1)
    head = model.class_head
    return Patches(
        functional.normalize(head.dense0(hidden[0]), dim=1),
        head.logit_shift(hidden[0])[:, 0],
        functional.elu(head.logit_scale(hidden[0]))[:, 0] + 1,
        torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clamp(0, 1),
    )


@torch.no_grad()
def read(phrases: Sequence[str]) -> Tensor:
    """Unit vectors, on the CPU. Only the start of a long phrase counts."""
    with _loading:
        tokeniser, model = _text_tower()
    with _tokenising:
        tokens = tokeniser(
            list(phrases),
            padding=True,
            truncation=True,
            max_length=_MOST_TOKENS,
            return_tensors="pt",
        )
    pooled = model.text_model(tokens.input_ids, tokens.attention_mask).pooler_output
    return functional.normalize(model.text_projection(pooled), dim=1)


def _pixels(image: Tensor) -> Tensor:
    resized = functional.interpolate(
        image[None].float(), (_SIDE, _SIDE), mode="bicubic", antialias=True
    )
    mean, spread = resized.new_tensor([_MEAN, _SPREAD])[..., None, None]
    return torch.div(resized.clamp(0, 255) / 255 - mean, spread)


@cache
def _image_tower(device: torch.device) -> Any:
    model = _load(_checked_folder(), without="owlvit.text_model").to(device)
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        model.owlvit.vision_model.bfloat16()
        model.layer_norm.bfloat16()
    return model


@cache
def _text_tower() -> tuple[Any, Any]:
    folder = _checked_folder()
    model = _load(folder, without="owlvit.vision_model")
    from transformers import CLIPTokenizer

    return CLIPTokenizer.from_pretrained(folder, local_files_only=True), model.owlvit


def _checked_folder() -> Path:
    """The shipped vocabulary and calibration hold for one set of weights only."""
    if find_spec("transformers") is None:
        raise StudioError(
            "the photos template needs transformers: pip install 'cmn-studio[photos]'"
        )
    folder = model_folder()
    try:
        with safe_open(folder / WEIGHTS, "pt") as weights:
            telling = weights.get_tensor(_TELLING_TENSOR).float().numpy().tobytes()
    except (OSError, SafetensorError) as error:
        raise StudioError(f"cannot read {folder / WEIGHTS}: {error}") from None
    if hashlib.sha256(telling).hexdigest()[:16] != _ITS_DIGEST:
        raise StudioError(f"{folder / WEIGHTS} holds other weights than those of {MODEL}")
    return folder


# A tower that was made in inference mode could not be used outside it.
@torch.inference_mode(False)
def _load(folder: Path, without: str) -> Any:
    report(Progress("Loading OWL-ViT", 0, 0))
    import transformers

    logging: Any = transformers.logging
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        model: Any = transformers.OwlViTForObjectDetection.from_pretrained(
            folder, local_files_only=True, use_safetensors=True
        )
    except (OSError, ValueError) as error:
        raise StudioError(f"cannot load {MODEL} from {folder}: {error}") from None
    finally:
        if had_bars:
            logging.enable_progress_bar()
    model.set_submodule(without, nn.Identity())
    return model.eval().requires_grad_(False)
