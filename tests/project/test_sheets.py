from itertools import combinations

from PIL import Image

from cmn_studio.project.boxes import overlap
from cmn_studio.project.sheets import cells, sheet


def test_one_image_is_its_own_sheet():
    assert cells([(60, 40)]) == [(0, 0, 60, 40)]


def test_a_few_images_make_a_row():
    assert cells([(28, 28)] * 3) == [(0, 0, 28, 28), (30, 0, 58, 28), (60, 0, 88, 28)]


def test_a_board_makes_a_square_in_reading_order():
    board = cells([(28, 28)] * 81)
    assert (board[8], board[9], board[80]) == (
        (240, 0, 268, 28),
        (0, 30, 28, 58),
        (240, 240, 268, 268),
    )


def test_each_image_is_found_whole_in_its_cell():
    images = [Image.new("RGB", (5 + n, 20 - n), (n, 0, 0)) for n in range(11)]
    boxes, whole = cells([image.size for image in images]), sheet(images)
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    assert [whole.crop(box).tobytes() for box in boxes] == [image.tobytes() for image in images]
