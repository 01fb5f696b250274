from cmn_digits.samples import SUM


def test_a_sample_of_several_images_is_shown_as_one_sheet(user, tmp_path):
    user.open(tmp_path / "digits", "digits")
    user.studio.inspect("held_out_002", SUM, "tree")
    user.settle()
    shown = user.studio.picture
    assert shown.picture.size.toTuple() == (3 * 28 + 2 * 2, 28)
    assert shown.picture.image.width() > 1000
    assert list(shown.crops) == ["o0", "o1", "o2"]
