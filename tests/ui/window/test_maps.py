from PySide6.QtCore import QPointF

from cmn_demo.scenes import true_scene

QUERY = "scene(_A), attend(_A, cube, _B), attend(_A, round_shape, _C), exist(_C)"


def brightness(view, solid):
    point = view.transform().map(QPointF(*solid["pixel_coords"][:2]))
    return view.grab().toImage().pixelColor(point.toPoint()).greenF()


def test_each_step_lays_its_map_on_the_image(user, tmp_path):
    user.open(tmp_path / "maps", "tbd")
    user.studio.inspect("scene_001.jpg", QUERY, "image")
    user.inspection.run()
    user.settle()
    view, chips, selection = user.bench.image.view, user.bench.steps.chips, user.studio.selection
    assert [chip.text() for chip in chips] == ["scene", "cube", "sphere", "cylinder", "or"]
    assert not any(chip.icon().isNull() for chip in chips)
    (cube,) = (each for each in true_scene("scene_001.jpg")["objects"] if each["shape"] == "cube")
    ignored = brightness(view, cube)
    user.click(chips[1])
    attended = brightness(view, cube)
    selection.toggle_overlay()
    assert ignored < brightness(view, cube) < attended
    selection.toggle_overlay()
    selection.select_goal("attend(_A, round_shape, _C)")
    assert selection.step.caption == "or"
    selection.move_step(-1)
    assert chips[3].isChecked()
