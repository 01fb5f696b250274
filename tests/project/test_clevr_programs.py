import pytest

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import arguments
from cmn_studio.project.formats.clevr_programs import translate
from cmn_studio.syntax.problog import read_query
from tests.project.examples import program

TRANSLATIONS = {
    "scene count": "count(_A, object(_A), Count)",
    "scene exist": "object(_A)",
    "scene filter_size:small filter_shape:cube unique relate:left filter_color:red unique "
    "query_material": (
        "unique(_A, (size(_A, small), shape(_A, cube))), "
        "unique(_B, (left(_B, _A), color(_B, red))), material(_B, Material)"
    ),
    "scene filter_shape:cube unique same_color count": (
        "unique(_A, shape(_A, cube)), count(_B, (color(_A, _C), color(_B, _C), _B \\= _A), Count)"
    ),
    "scene filter_color:red scene filter_shape:cube filter_size:large union@1,4 count "
    "scene filter_shape:sphere count greater_than@6,9": (
        "count(_A, (color(_A, red) ; shape(_A, cube), size(_A, large)), _N), "
        "count(_B, shape(_B, sphere), _M), _N > _M"
    ),
    "scene filter_color:red unique query_size scene filter_shape:cube unique query_size "
    "equal_size@3,7": (
        "unique(_A, color(_A, red)), size(_A, _V), unique(_B, shape(_B, cube)), size(_B, _V)"
    ),
    "scene unique relate:left filter_color:red scene unique relate:front intersect@3,6 exist": (
        "unique(_A, object(_A)), unique(_B, object(_B)), "
        "left(_C, _A), front(_C, _B), color(_C, red)"
    ),
    "scene unique relate:left union@0,2 filter_size:small count": (
        "unique(_A, object(_A)), count(_B, ((object(_B) ; left(_B, _A)), size(_B, small)), Count)"
    ),
    "scene filter_color:red unique filter_shape:cube@0 unique equal_object@2,4": (
        "unique(_A, color(_A, red)), unique(_B, shape(_B, cube)), _A = _B"
    ),
    "scene count equal_integer@1,1": (
        "count(_A, object(_A), _N), count(_B, object(_B), _M), _N =:= _M"
    ),
}


@pytest.mark.parametrize(("steps", "query"), TRANSLATIONS.items(), ids=range(len(TRANSLATIONS)))
def test_translation(steps, query):
    assert translate(program(steps)) == query
    assert read_query(query)


@pytest.mark.parametrize("value", ["Teal", "_", "light blue", "it's", "x), fail, y(z", "a\\", "3"])
def test_a_value_is_never_read_as_syntax(value):
    steps = program("scene filter_color:red exist")
    steps[1]["value_inputs"] = [value]
    assert arguments(read_query(translate(steps)))[1] == value


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("scene filter_mood:glad", 'step 1 of the program: the function "filter_mood" is unknown'),
        ("scene count@1", "must be indexes of earlier steps"),
        ("scene count@-1", "must be indexes of earlier steps"),
        ("scene query_color", "query_color takes an object, but is given a set"),
        ("scene filter_color count", "filter_color takes one value"),
        ("scene unique relate:above count", 'the relation "above" is none of'),
        ("scene unique", "ends in unique, which gives no answer"),
        ("scene " + " ".join(f"union@{i},{i}" for i in range(60)), "longer than 200 steps"),
    ],
    ids=range(8),
)
def test_a_malformed_program_is_explained(steps, message):
    with pytest.raises(StudioError, match=message):
        translate(program(steps))
