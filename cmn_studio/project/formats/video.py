"""Takes frames from a video. Each is labelled ``frame(Video, Number, Seconds)``."""

from __future__ import annotations

import hashlib
import io
import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from cmn_studio.errors import BudgetError, StudioError
from cmn_studio.files import reporting
from cmn_studio.progress import Progress, report
from cmn_studio.project.extraction import Extraction
from cmn_studio.project.formats.entries import Contents, SceneEntry
from cmn_studio.project.records import Label

if TYPE_CHECKING:
    import av

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"}
)
FRAMES_PER_SECOND = 1.0
MOST_FRAMES = 10_000

# FFmpeg goes by content, and a playlist named .mp4 would have it open other files and addresses.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf", "protocol_whitelist": "file"}
_JPEG_QUALITY = 92
_TIME_TOLERANCE = 1e-3  # Some containers round times to milliseconds.


def read(path: Path, extraction: Extraction, rate: float) -> Contents:
    """A damaged or overlong video is skipped, as a damaged image is."""
    import av

    with reporting("read", path), path.open("rb") as file:
        identity = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    images, scenes = [], []
    try:
        for number, seconds, picture in _frames(path, rate):
            picture.save(content := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
            name = f"{path.stem[:100]}_{number:07d}.jpg"
            images.append(extraction.add(identity, name, content.getvalue(), picture.size))
            labels = Label("frame", (path.name, number, seconds)), Label("video", (identity,))
            scenes.append(SceneEntry(name, None, (), labels, file=images[-1].path))
    except av.FFmpegError as error:
        return _unread(path, f"videos that cannot be read: {error.strerror}")
    except BudgetError as error:
        return _unread(path, error.message)
    if not images:
        return _unread(path, "videos without pictures")
    notes = [(f"videos sampled at {rate:g} fps, or at their own rate", path.name)]
    return Contents(path, scenes, images=images, notes=notes, format="video")


def _unread(path: Path, reason: str) -> Contents:
    return Contents(path, skipped=[(reason, path.name)], format="video")


def _frames(path: Path, rate: float) -> Iterator[tuple[int, float, Image.Image]]:
    """The first frame of each period: its number in the video, its time and its picture."""
    import av

    with av.open(str(path), container_options=_OPTIONS, metadata_errors="replace") as container:
        if (stream := next(iter(container.streams.video), None)) is None:
            return
        stream.thread_type = "AUTO"
        own_rate = float(stream.average_rate or stream.guessed_rate or 25)
        duration = (container.duration or 0) / av.time_base
        _check_count(int(duration * min(rate, own_rate)))
        start, last_period, taken = None, -1, 0
        for number, frame in enumerate(container.decode(stream)):
            time = number / own_rate if frame.pts is None else frame.time
            start = time if start is None else start
            report(Progress(f"Reading {path.name}", int(time - start), math.ceil(duration)))
            if (period := math.floor((time - start + _TIME_TOLERANCE) * rate)) > last_period:
                last_period, taken = period, taken + 1
                _check_count(taken)
                yield number, round(time - start, 3), _upright(frame, stream.sample_aspect_ratio)


def _upright(frame: av.VideoFrame, pixel_shape: Fraction | None) -> Image.Image:
    width = max(1, round(frame.width * (pixel_shape or 1)))
    pixels = frame.to_ndarray(width=width, height=frame.height, format="rgb24")
    return Image.fromarray(pixels).rotate(frame.rotation, expand=True)


def _check_count(count: int) -> None:
    if count > MOST_FRAMES:
        raise BudgetError(
            f"videos that would give more than {MOST_FRAMES:,} frames; take fewer with --fps"
        )


def check_rate(rate: float) -> None:
    if not 0 < rate <= 1000:
        raise StudioError(f"frames a second must be above 0 and at most 1000, not {rate:g}")
