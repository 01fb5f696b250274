"""Drawing, moving and deleting boxes."""

import pytest
from PIL import ExifTags, Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cmn_studio.project.records import Label
from cmn_studio.project.store import Store
from cmn_studio.studio.views import RegionView


@pytest.fixture
def sheet(weather, tmp_path):
    """A project with no backbone, and one image of 200 x 100."""
    Image.new("RGB", (200, 100), "grey").save(tmp_path / "sheet.png")
    weather.workspace.import_paths([tmp_path / "sheet.png"])
    weather.settle()
    weather.click(weather.bench.image.view)
    return weather


def notes(user):
    with Store(user.workspace.folder) as store:
        return store.annotations(store.sample(user.inspection.image).id)


def boxes(user):
    return {region.name: region.box for region in notes(user).regions}


def test_an_inverted_box_is_put_right_and_an_overflowing_one_is_clipped(sheet):
    sheet.draw((150, 80), (50, 20), "traffic light")
    sheet.draw((170, 10), (200.08, 30))
    assert boxes(sheet) == {"o0": (50, 20, 150, 80), "o1": (170, 10, 200, 30)}
    assert Label("name", ("o0", "traffic light")) in notes(sheet).labels
    assert sheet.bench.image.view.beliefs == {"o0": "traffic light"}
    sheet.ask("name(X, 'traffic light')")
    assert sheet.answers() == {"o0": "1.000"}


def test_each_move_resize_and_deletion_is_one_step_to_undo(sheet):
    sheet.draw((50, 20), (150, 80), "dog")
    states = [boxes(sheet)]
    for start, end in (((100, 50), (190, 50)), ((100, 20), (120, 40))):
        sheet.drag(start, end)
        sheet.settle()
        states.append(boxes(sheet))
    assert states[1:] == [{"o0": (100, 20, 200, 80)}, {"o0": (120, 40, 200, 80)}]
    sheet.press("Del")
    sheet.settle()
    assert (notes(sheet).labels, sheet.bench.image.view.stored) == ((), {})
    for state in (*reversed(states), {}):
        sheet.press("Ctrl+Z")
        sheet.settle()
        assert boxes(sheet) == sheet.bench.image.view.stored == state


def test_a_click_draws_nothing_and_leaving_the_name_out_keeps_the_box(sheet):
    sheet.press("R")
    sheet.drag((50, 20), (50.5, 20))
    assert QApplication.activePopupWidget() is None
    sheet.drag((50, 20), (90, 60))
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)
    sheet.settle()
    assert notes(sheet).labels == (Label("object", ("o0",)),)


def test_a_rotated_photo_is_upright_in_the_view_the_box_and_the_crop(weather, tmp_path):
    photo, tags = Image.new("RGB", (60, 40), "white"), Image.Exif()
    photo.paste("black", (0, 0, 20, 10))
    tags[ExifTags.Base.Orientation] = 6
    photo.save(tmp_path / "turned.jpg", exif=tags)
    weather.workspace.import_paths([tmp_path / "turned.jpg"])
    weather.settle()
    view = weather.bench.image.view
    weather.click(view)
    weather.draw((30, 0), (45, 20))
    assert boxes(weather) == {"o0": (30, 0, 40, 20)}
    assert view.grab().toImage().pixelColor(view.place_of("o0").center().toPoint()).value() < 60
    crop = weather.studio.picture.crops["o0"].toImage()
    assert crop.pixelColor(crop.rect().center()).value() < 60


def test_a_drawn_box_shows_although_the_modules_alone_answer(demo):
    demo.draw((2, 2), (30, 30), "speck")
    (name,) = demo.studio.selection.regions
    assert name not in {region.name for region in demo.inspection.regions}
    assert demo.bench.image.view.stored[name] == (2, 2, 30, 30)


def test_a_photo_shows_its_five_surest_regions(weather):
    crowd = (RegionView(f"o{n}", (n, 0, 40, 9), (), 0.5 + n / 100, "dog") for n in range(24))
    weather.inspection.regions = tuple(crowd)
    assert list(weather.studio.boxes.shown) == ["o19", "o20", "o21", "o22", "o23"]
    weather.inspection.regions = ()


def test_doubtful_regions_hide_until_they_are_asked_for(weather):
    doubtful = RegionView("o1", (0, 0, 5, 5), (), presence=0.05)
    weather.inspection.regions = (RegionView("o0", (0, 0, 9, 9), ()), doubtful)
    assert list(weather.studio.boxes.shown) == ["o0"]
    weather.press("H")
    assert list(weather.studio.boxes.shown) == ["o0", "o1"]
    weather.press("H")
    weather.studio.selection.select_regions(["o1"])
    assert list(weather.studio.boxes.shown) == ["o0", "o1"]
    weather.inspection.regions = ()
