import itertools

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cmn_studio.logic.vocabulary import Argument, Predicate
from cmn_studio.ui.canvas import QueryCanvas
from cmn_studio.ui.canvas.model.catalogue import catalogue, search
from cmn_studio.ui.graphs.view import MIN_FIT_SCALE
from tests.ui.canvas.user import User
from tests.ui.canvas.worlds import VOCABULARY

COUNTING = "count(_Q, (shape(_Q, cube), color(_Q, red)), Count)"


@pytest.fixture
def user(qtbot):
    canvas = QueryCanvas()
    qtbot.addWidget(canvas)
    canvas.resize(620, 200)
    canvas.set_vocabulary(VOCABULARY)
    canvas.show()
    yield User(canvas)
    if popup := QApplication.activePopupWidget():
        popup.close()


def test_a_clevr_question_is_built_with_the_mouse_alone(user):
    user.add("objects")
    chain = ["objects", "shape", "the one", "left of", "color", "count", "answer"]
    for after, label in itertools.pairwise(chain):
        assert user.edits == []
        user.append(after, label)
    user.choose("color", 1, "blue")
    user.choose("left of", 0, "front of")
    assert user.edits == [
        "unique(_A, shape(_A, cube)), count(_B, (left(_B, _A), color(_B, red)), Count)",
        "unique(_A, shape(_A, cube)), count(_B, (left(_B, _A), color(_B, blue)), Count)",
        "unique(_A, shape(_A, cube)), count(_B, (front(_B, _A), color(_B, blue)), Count)",
    ]


def test_two_branches_are_compared(user):
    user.canvas.resize(900, 400)
    user.add("color")
    user.append("color", "count")
    user.append("count", "compare")
    user.append("same", "answer")
    assert user.status() == "“same” needs an input."
    user.add("shape", at=(100, 300))
    user.append("shape", "count")
    user.drag(user.port("count", index=1), user.port("same", "1"))
    user.choose("same", 0, "greater")
    assert user.edits[-1] == (
        "count(_A, color(_A, red), _B), count(_C, shape(_C, cube), _D), _B > _D"
    )


def test_tab_and_a_search_put_a_node_into_the_chain(user):
    user.canvas.set_query(COUNTING)
    user.click(user.body("shape"))
    user.press(Qt.Key.Key_Tab)
    user.type("larg")
    assert user.edits == ["count(_A, (shape(_A, cube), size(_A, large), color(_A, red)), Count)"]


def test_a_port_offers_only_nodes_that_can_follow_it(user):
    user.canvas.set_query(COUNTING)
    user.click(user.port("count"))
    labels = {entry.label for entry in QApplication.activePopupWidget().found}
    assert "compare" in labels
    assert not labels & {"objects", "left of", "its color"}


def test_a_search_without_a_match_adds_nothing(user):
    user.canvas.add_node()
    user.type("zebra")
    user.press(Qt.Key.Key_Escape)
    assert user.canvas.is_empty()
    assert QApplication.activePopupWidget() is None


def test_a_drop_down_changes_one_word_of_the_text(user):
    user.canvas.set_query("color(X, C), left(X, _Y), shape(_Y, cube)")
    user.choose("shape", 1, "sphere")
    assert user.edits == ["color(X, C), left(X, _Y), shape(_Y, sphere)"]


def test_a_shared_variable_is_split_when_same_becomes_different(user):
    user.canvas.set_query("size(o1, _V), size(o2, _V)")
    user.choose("same", 0, "different")
    assert user.edits == [r"size(o1, _A), size(o2, _B), _A \= _B"]


def test_the_answer_is_named_after_what_is_asked(user):
    user.canvas.set_query("color(o1, Color)")
    user.choose("its color", 0, "its size")
    user.open_field("answer", 1)
    user.type("how big")
    user.open_field("answer", 1)
    user.type("Big")
    assert user.edits == ["size(o1, Size)", "size(o1, Big)"]
    assert user.refusals == ["An answer's name is one word that starts with a capital letter."]


def test_a_typed_value_is_checked(user):
    user.canvas.set_query("shape(X, cube)")
    for text in ("Cone", "cone(", "cone"):
        user.choose("shape", 1, "Other…")
        user.type(text)
    assert user.edits == ["shape(X, cone)"]
    assert len(user.refusals) == 2


def test_any_word_can_be_typed_where_hundreds_are_known(user):
    words = Argument("name", tuple(f"thing{number}" for number in range(500)), takes_any_word=True)
    name = Predicate("name", (Argument("region", ()), words), "name_net", None)
    user.canvas.set_vocabulary([*VOCABULARY, name])
    user.canvas.set_query("name(X, thing1)")
    user.open_field("name", 1)
    user.type("traffic light")
    user.open_field("name", 1)
    QTest.keyClicks(QApplication.activePopupWidget().line, "g49")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        user.press(key)
    assert user.edits == ["name(X, 'traffic light')", "name(X, thing49)"]
    entries = catalogue(user.canvas.document.graph)
    for word, literal in (("Sea horse", "'sea horse'"), ("thing499", "thing499")):
        assert [entry.node.literals for entry in search(entries, word)] == [{"1": literal}]


def test_a_goal_node_takes_any_text(user):
    user.canvas.set_query("count(_A, object(_A), _N), Twice is _N * 2")
    node = user.body("Twice is _N * 2")
    QTest.mouseDClick(user.canvas.viewport(), Qt.MouseButton.LeftButton, pos=node)
    user.type("Twice is _N + _N")
    assert user.edits == ["count(_A, object(_A), _B), Twice is _B + _B"]


@pytest.mark.parametrize(
    ("source", "target", "port", "reason"),
    [
        ("objects", "color", "1", "“color” takes a value, not objects. Ask for a value first."),
        ("count", "shape", "0", "A link cannot lead back to where it came from."),
    ],
)
def test_a_wrong_link_is_refused_with_its_reason(user, source, target, port, reason):
    user.canvas.set_query(COUNTING)
    links = set(user.canvas.document.graph.links())
    viewport, end = user.canvas.viewport(), user.port(target, port)
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=user.port(source))
    QTest.mouseMove(viewport, end)
    assert user.status() == reason
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=end)
    assert user.refusals == [reason]
    assert set(user.canvas.document.graph.links()) == links


def test_a_lifted_link_leaves_the_text_until_it_is_put_back(user):
    user.canvas.set_query(COUNTING)
    user.drag(user.port("count", "0"), QPoint(300, 160))
    assert (user.edits, user.status()) == ([], "“count” needs an input.")
    user.canvas.set_query(COUNTING)
    assert user.node("count").is_faulty
    user.drag(user.port("count", "0"), user.body("shape"))
    assert user.edits == ["count(_A, shape(_A, cube), Count)"]
    assert user.node("color").is_idle


def test_an_answer_that_turns_into_yes_or_no_keeps_its_links(user):
    user.canvas.set_query("color(X, red)")
    user.append("answer", "not")
    user.add("is there any", at=(100, 150))
    user.drag(user.port("is there any"), user.port("answer", "0"))
    assert len(user.canvas.board.links) == 3
    assert user.status() == "“is there any” needs an input."


def test_escape_puts_a_lifted_link_back(user):
    user.canvas.set_query(COUNTING)
    viewport, away = user.canvas.viewport(), QPoint(300, 160)
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=user.port("count", "0"))
    QTest.mouseMove(viewport, away)
    user.press(Qt.Key.Key_Escape)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=away)
    assert [link.isVisible() for link in user.canvas.board.links] == [True] * 4


def test_deleting_a_step_joins_its_neighbours(user):
    user.canvas.set_query(COUNTING)
    user.click(user.body("shape"))
    user.press(Qt.Key.Key_Delete)
    assert user.edits == ["count(_A, color(_A, red), Count)"]


def test_a_link_is_selected_and_deleted(user):
    user.canvas.set_query(COUNTING)
    user.click((user.port("shape") + user.port("color", "0")) / 2)
    user.press(Qt.Key.Key_Delete)
    assert user.edits == ["count(_A, color(_A, red), Count)"]
    assert user.node("shape").is_idle


def test_emptying_the_canvas_empties_the_text(user):
    user.canvas.set_query(COUNTING)
    user.drag(QPoint(2, 2), QPoint(615, 170))
    user.press(Qt.Key.Key_Delete)
    assert user.edits == [""]
    assert user.canvas.is_empty()


def test_moved_nodes_stay_until_the_query_changes_shape(user):
    user.canvas.set_query(COUNTING)
    arranged = user.places()
    user.drag(user.body("count"), user.body("count") + QPoint(0, 50))
    moved = user.places()
    assert moved != arranged
    for text in ("count(_Z, (color(_Z,red), shape(_Z,cube)), Count).", "count(_Z, (", COUNTING):
        user.canvas.set_query(text)
        assert user.places() == moved
    user.canvas.set_query(COUNTING.replace("red", "blue"))
    assert (user.places(), user.node("color").face.rows[1].text) == (moved, "blue")
    user.canvas.set_query(COUNTING)
    user.press(Qt.Key.Key_L)
    assert (user.places(), user.edits) == (arranged, [])


def test_selection_goes_by_the_goals_of_the_current_text(user):
    user.canvas.set_query(COUNTING)
    user.canvas.set_query(COUNTING.replace("_Q", "_Thing"))
    user.click(user.body("color"))
    user.canvas.select_goal("shape(_Thing, cube)")
    assert user.node("shape").is_lit
    user.canvas.select_goal(None)
    assert not user.node("shape").is_lit
    assert user.goals == ["color(_Thing, red)"]


def test_a_lit_goal_does_not_take_the_selection_from_the_user(user, qtbot):
    user.canvas.set_query(COUNTING)
    user.canvas.activateWindow()
    user.click(user.body("shape"))
    qtbot.waitUntil(user.canvas.hasFocus)
    user.canvas.select_goal("color(_Q, red)")
    user.press(Qt.Key.Key_Delete)
    assert user.edits == ["count(_A, color(_A, red), Count)"]


def test_a_late_vocabulary_improves_the_reading(user):
    user.canvas.set_vocabulary([])
    user.canvas.set_query("shape(X, cube)")
    user.canvas.set_vocabulary(VOCABULARY)
    assert user.node("shape").face.rows[1].field.choices == (("cube",) * 2, ("sphere",) * 2)
    assert user.edits == []


def test_a_long_question_wraps_and_stays_legible(user):
    user.canvas.set_query(
        "unique(_A, (size(_A, small), color(_A, red), shape(_A, cube))), "
        "unique(_B, (left(_B, _A), size(_B, large), color(_B, blue))), "
        "unique(_C, (front(_C, _B), size(_C, large), color(_C, red))), shape(_C, Shape)"
    )
    canvas = user.canvas
    boxes = [item.box for item in canvas.board.nodes.values()]
    assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
    visible = canvas.mapToScene(canvas.viewport().rect()).boundingRect()
    assert all(visible.contains(box) for box in boxes)
    assert canvas.zoom >= MIN_FIT_SCALE


def test_space_or_the_middle_button_pans_and_f_fits(user):
    user.canvas.set_query(COUNTING)
    start, step = user.body("count"), QPoint(20, 15)
    user.drag(start, start + step, Qt.MouseButton.MiddleButton)
    QTest.keyPress(user.canvas, Qt.Key.Key_Space)
    user.drag(start + step, start + step * 2)
    QTest.keyRelease(user.canvas, Qt.Key.Key_Space)
    assert user.body("count") == start + step * 2
    user.press(Qt.Key.Key_F)
    assert (user.body("count"), user.goals) == (start, [])


def test_the_wheel_zooms_about_the_cursor(user):
    user.canvas.set_query(COUNTING)
    cursor = user.body("count")
    QTest.wheelEvent(user.canvas.windowHandle(), QPointF(cursor), QPoint(0, 240))
    assert user.canvas.zoom > 1.2
    assert (user.body("count") - cursor).manhattanLength() <= 2


def test_only_what_can_follow_a_number_is_offered_after_a_count(user):
    user.add("objects")
    user.append("objects", "count")
    user.click(user.port("count"))
    labels = [entry.label for entry in QApplication.activePopupWidget().found]
    assert labels[:2] == ["answer", "compare"]
    assert not {"the one", "count", "is there any", "each"} & set(labels)


@pytest.mark.parametrize("query", ["", COUNTING])
def test_a_node_added_low_down_is_clear_of_the_footer(user, query):
    canvas = user.canvas
    canvas.set_query(query)
    user.add("objects", at=(30, 5))
    user.add("size", at=(300, canvas.height() - 10))
    lowest = canvas.mapFromScene(user.node("size").box.bottomLeft()).y()
    assert lowest < (canvas.footer.y() if canvas.footer.isVisible() else canvas.height())
