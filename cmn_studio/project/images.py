"""The one image reader, so that the window and the modules see the same pixels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
    """The first frame as 8-bit RGB, upright by its EXIF tag, with white behind transparency."""
    with _reporting(path), Image.open(path, formats=_FORMATS) as image:
        return _as_rgb(ImageOps.exif_transpose(image))


def examine(path: Path) -> tuple[str, Size]:
    """An image file's content hash and upright size, after the cheapest check that it is whole."""
    with _reporting(path):
        content = path.read_bytes()
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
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
    return content_hash(content), (height, width) if on_its_side else (width, height)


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
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        with suppress(ImageCms.PyCMSError):
            screen = ImageCms.createProfile("sRGB")
            inks = io.BytesIO(profile)
            image = ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
