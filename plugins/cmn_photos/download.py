"""Finds the files of OWL-ViT: in a folder that the user names, the hub's cache, or the hub."""

import os
from contextvars import copy_context
from pathlib import Path
from typing import Any

from cmn_studio.plugin import Progress, StudioError, report

MODEL = "google/owlvit-base-patch32"
REVISION = "cbc355fb364588351c5d51c7f74465e8e7ec6f72"
FOLDER_VARIABLE = "CMN_STUDIO_OWLVIT"
WEIGHTS = "model.safetensors"
FILES = (
    "config.json",
    "merges.txt",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "vocab.json",
    WEIGHTS,
)
_PATIENCE_SECONDS = 10
_MEGABYTE = 1_000_000


def model_folder() -> Path:
    """A folder with all of ``FILES``. The network is used only for those that are missing."""
    if named := os.environ.get(FOLDER_VARIABLE):
        return _complete(Path(named).expanduser())
    return [_cached(name) or _download(name) for name in FILES][-1].parent


def _complete(folder: Path) -> Path:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise StudioError(
            f"{FOLDER_VARIABLE} names {folder}, which lacks {', '.join(missing)} of {MODEL}"
        )
    return folder


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(MODEL, name, revision=REVISION)
    return Path(found) if isinstance(found, str) else None


def _download(name: str) -> Path:
    import huggingface_hub as hub

    report(Progress(f"Downloading {MODEL}", 0, 0))
    try:
        # A download retries for a long while. One plain request tells quickly if it can work.
        url = hub.hf_hub_url(MODEL, name, revision=REVISION)
        hub.get_hf_file_metadata(url, timeout=_PATIENCE_SECONDS)
        return Path(hub.hf_hub_download(MODEL, name, revision=REVISION, tqdm_class=_reporter()))
    except (OSError, hub.errors.HTTPError) as error:  # type: ignore[attr-defined]
        raise StudioError(
            f"cannot download {MODEL} (613 MB, needed once): {_cause(error)}. "
            f"Try again, or set {FOLDER_VARIABLE} to a folder with its files"
        ) from None


def _cause(error: Exception) -> str:
    """The hub's own messages are long, and quote the whole address."""
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE forbids it"
    if isinstance(error, HfHubHTTPError):
        return f"the server answered with error {error.response.status_code}"
    return getattr(error, "strerror", None) or "no connection to Hugging Face"


def _reporter() -> Any:
    """A progress bar that draws nothing. The hub may update it from a thread of its own."""
    from huggingface_hub.utils.tqdm import tqdm

    context = copy_context()

    class Reporter(tqdm):
        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            done, total = (int(size or 0) // _MEGABYTE for size in (self.n, self.total))
            context.copy().run(report, Progress(f"Downloading {MODEL} (MB)", done, total))

    return Reporter
