from cmn_studio.project.boxes import clipped, match_boxes, overlap


def test_overlap_is_intersection_over_union():
    assert overlap((0, 0, 2, 2), (1, 0, 3, 2)) == 2 / 6
    assert overlap((0, 0, 1, 1), (2, 2, 3, 3)) == 0
    assert overlap((1, 1, 1, 1), (1, 1, 1, 1)) == 1


def test_the_best_overlap_wins_and_no_box_is_used_twice():
    a = [(2, 0, 12, 10), (0, 0, 10, 10), (50, 50, 60, 60)]
    b = [(0, 0, 10, 10), (6, 0, 16, 10), (58, 58, 70, 70)]
    assert match_boxes(a, b, 0.3) == {0: 1, 1: 0}
    assert match_boxes(a, b, min_overlap=0.5) == {1: 0}


def test_a_box_is_put_in_order_and_cut_to_the_image():
    assert clipped((150, 80, 50, 20), (200, 100)) == (50, 20, 150, 80)
    assert clipped((-3, 10, 200.08, 101), (200, 100)) == (0, 10, 200, 100)
    assert clipped((-3, 10, 200.08, 101), None) == (0, 10, 200.08, 101)


def test_a_calf_is_not_the_giraffe_that_it_stands_under():
    assert match_boxes([(55, 215, 270, 485)], [(37, 36, 396, 481)]) == {}
