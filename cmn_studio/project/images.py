"""The one image reader, so that the window and the modules see the same pixels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from cmn_studio.errors import StudioError
from cmn_studio.files import content_hash
from cmn_studio.project.records import Size

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)
# Pillow goes by content, and would hand PostScript in a file named .png to an interpreter.
_FORMATS = ("PNG", "JPEG", "AVIF", "BMP", "GIF", "PPM", "TIFF", "WEBP")


def load_image(path: Path | str) -> Image.Image:
    """The first frame as 8-bit sRGB, upright by its EXIF tag, with white behind transparency."""
    with _reporting(path), Image.open(path, formats=_FORMATS) as image:
        return _as_rgb(ImageOps.exif_transpose(image))


def split_suffix(name: str) -> tuple[str, str]:
    """A name without an image's suffix, and that suffix in lower case, if it has one."""
    stem, _, ending = name.rpartition(".")
    suffix = f".{ending.lower()}"
    return (stem, suffix) if stem and suffix in IMAGE_SUFFIXES else (name, "")


def examine(path: Path) -> tuple[str, Size]:
    """An image file's content hash and upright size."""
    with _reporting(path):
        content = path.read_bytes()
    return content_hash(content), upright_size(content, path)


def upright_size(content: bytes, name: Path | str) -> Size:
    """Also makes the cheapest check that the image is whole."""
    with _reporting(name), Image.open(io.BytesIO(content), formats=_FORMATS) as image:
        width, height = image.size
        if image.format == "PNG" and b"eXIf" not in content:
            # PNG's own method would decode the pixels, to look for a tag behind them.
            exif = Image.Image.getexif(image)
            image.verify()
        else:
            image.draft(None, (1, 1))
            image.load()
            exif = image.getexif()
        on_its_side = exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return (height, width) if on_its_side else (width, height)


@contextmanager
def _reporting(path: Path | str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise StudioError(f"the image {path} is missing; import it from where it is now") from None
    except UnidentifiedImageError:
        raise StudioError(f"cannot read the image {path}: not a known image format") from None
    except Exception as error:  # Pillow's decoders fail on damaged files with many types of error.
        reason = getattr(error, "strerror", None) or error
        raise StudioError(f"cannot read the image {path}: {reason}") from None


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Plain conversion would clip 16-bit grey to white.
        return image.convert("I").point(lambda value: value / 257).convert("RGB")
    if image.mode in ("RGB", "RGBA", "CMYK") and (profile := image.info.get("icc_profile")):
        image = _in_screen_colours(image, profile)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _in_screen_colours(image: Image.Image, profile: bytes) -> Image.Image:
    if image.has_transparency_data:
        image = image.convert("RGBA")
    transform = _to_srgb(profile, image.mode)
    return transform.apply(image) if transform else image


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is sRGB already, or that is damaged."""
    with suppress(ImageCms.PyCMSError, OSError):
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if not ImageCms.getProfileDescription(source).startswith("sRGB"):
            screen, result = ImageCms.createProfile("sRGB"), "RGB" if mode == "CMYK" else mode
            # Without its cache of the last pixel, threads may share a transform.
            return ImageCms.buildTransform(
                source, screen, mode, result, flags=ImageCms.Flags.NOCACHE
            )
    return None
