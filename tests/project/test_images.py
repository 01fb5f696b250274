import pytest
from PIL import ExifTags, Image, ImageChops, ImageCms, ImageStat

from cmn_studio.errors import StudioError
from cmn_studio.project.images import examine, load_image


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.avif"])
def test_a_rotated_photo_is_upright(tmp_path, name):
    image, exif = Image.new("RGB", (60, 40)), Image.Exif()
    image.paste("white", (0, 0, 20, 10))
    exif[ExifTags.Base.Orientation] = 6
    image.save(tmp_path / name, exif=exif)
    upright = load_image(tmp_path / name)
    assert upright.size == examine(tmp_path / name)[1] == (40, 60)
    assert upright.point(lambda value: value > 127).getbbox() == (30, 0, 40, 20)


@pytest.mark.parametrize(
    ("mode", "value", "expected"),
    [("I;16", 257 * 100, 100), ("LA", (0, 0), 255), ("RGBA", (9, 9, 9, 255), 9), ("1", 1, 255)],
)
def test_other_modes_become_rgb(tmp_path, mode, value, expected):
    Image.new(mode, (2, 2), value).save(tmp_path / "a.png")
    assert load_image(tmp_path / "a.png").getpixel((0, 0)) == (expected,) * 3


def test_a_fault_names_the_file(tmp_path):
    with pytest.raises(StudioError, match=r"a\.png is missing"):
        load_image(tmp_path / "a.png")
    (tmp_path / "a.png").write_text("not a picture")
    with pytest.raises(StudioError, match=r"a\.png: not a known image format"):
        load_image(tmp_path / "a.png")


def test_real_awkward_images_load_and_all_orientations_agree(real_data):
    images = {path.name: load_image(path) for path in (real_data / "awkward_images").iterdir()}
    assert {image.mode for image in images.values()} == {"RGB"}
    first, *others = (images[f"Landscape_{number}.jpg"].convert("L") for number in range(1, 9))
    for other in others:
        assert ImageStat.Stat(ImageChops.difference(first, other)).mean[0] < 20


def test_a_colour_profile_is_obeyed_unless_it_is_damaged(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    for profile, expected in [(srgb, (255, 0, 0)), (swapped, (0, 0, 255)), (b"?", (255, 0, 0))]:
        image = Image.new("RGBA", (2, 1), "red")
        image.putpixel((1, 0), (0, 0, 0, 0))
        image.save(tmp_path / "a.png", icc_profile=profile)
        loaded = load_image(tmp_path / "a.png")
        assert loaded.getpixel((0, 0)) == pytest.approx(expected, abs=1)
        assert loaded.getpixel((1, 0)) == (255, 255, 255)


def test_real_awkward_images_have_their_sizes_and_colours(real_data):
    folder = real_data / "awkward_images"
    for path in folder.iterdir():
        assert examine(path)[1] == load_image(path).size
    for name in ("Flag_of_the_Netherlands.png", "Flag_of_the_Netherlands-16bit.png"):
        assert load_image(folder / name).getpixel((9, 9)) == pytest.approx((174, 28, 40), abs=1)
    for name in ("blackbug.png", "grey-8bit-alpha.png", "tbgn2c16.png", "5_webp_a.webp"):
        assert load_image(folder / name).getpixel((0, 0)) == (255, 255, 255)
    assert load_image(folder / "palette_mask_2011_000003.png").getpixel((250, 200)) == (
        192,
        128,
        128,
    )
