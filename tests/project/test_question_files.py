import csv
import json

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.project import commands
from cmn_studio.project.exports import questions, results
from cmn_studio.project.exports.questions_programs import program_of
from cmn_studio.project.formats import tables
from cmn_studio.project.formats.clevr_programs import translate
from cmn_studio.project.formats.entries import QuestionEntry
from cmn_studio.project.importing import import_paths
from cmn_studio.project.store import Store
from tests.project.examples import write_questions

COUNT = "count(X, (name(X, dog) ; name(X, cat)), N)"
EXPECTED = [
    QuestionEntry("é.jpg", "val", "Any dog, here?", None, "yes"),
    QuestionEntry("007.jpg", None, "", COUNT, "3"),
]


def read(tmp_path, text):
    (tmp_path / "q.csv").write_bytes(text.encode())
    return tables.read(tmp_path / "q.csv")


@pytest.mark.parametrize(
    "text",
    [
        f'image,question,query,answer,split\né.jpg,"Any dog, here?",,yes,val\n007.jpg,,"{COUNT}",3',
        "\ufeffMy questions;;;;\r\n;;;;\r\nSplit;Answer ;File name;QUERY;Question\r\n"
        f'Validation;TRUE;é.jpg;;Any dog, here?\r\n;3,00;007.jpg;"{COUNT}";\r\n;;;;\r\n',
        "id\timage\tquestion\tquery\tanswer\tsplit\n"
        f"1\té.jpg\tAny dog, here?\t\tYes\tVAL\n2\t007.jpg\t\t{COUNT}\t3.0\nTotal\n",
    ],
)
def test_questions_are_read_however_they_were_saved(tmp_path, text):
    assert read(tmp_path, text).questions == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'image,question,query\na.jpg,"two\nlines",\n\na.jpg,,"name(X, )"',
            r"q.csv:5:1: the query",
        ),
        ("image,query,answer\na.jpg,name(X, dog),yes", "q.csv:2:1: .*put quotes around"),
        ("image,question,split\na.jpg,Why?,later", "q.csv:2:1: a split is train, val or test"),
        ("image,question\n,Why?", "q.csv:2:1: this question names no image"),
        ("question,answer\nWhy?,no", "q.csv:1:1: .* needs a column named image"),
    ],
)
def test_a_faulty_question_names_its_line(tmp_path, text, message):
    with pytest.raises(StudioError, match=message):
        read(tmp_path, text)


def asked(store):
    samples = {sample.id: (sample.name, sample.split) for sample in store.samples()}
    return [
        (samples[q.sample_id], q.text, q.query, q.answer, q.is_correction)
        for q in store.questions()
    ]


def test_exported_questions_import_again(store, sample_id, tmp_path):
    records = [
        {"image": "b/é.jpg", "question": "Qué?", "split": "test"},
        {"image": "a.png", "query": "count(_A, color(_A, red), Count)", "answer": 0},
    ]
    import_paths(store, [write_questions(tmp_path / "in.json", *records, records[1])])
    commands.add_correction(store, sample_id, "colour_of(o1, C)", "Red")
    report = questions.write(store, tmp_path / "out.json")
    assert report.counts == {"questions": 3, "corrections": 1}
    written = json.loads((tmp_path / "out.json").read_text())["questions"]
    steps = [step["function"] for step in written[1]["program"]]
    assert steps == ["scene", "filter_color", "count"]
    assert not import_paths(store, [tmp_path / "out.json"]).added
    with Store.create(tmp_path / "other", "blank") as other:
        import_paths(other, [tmp_path / "out.json"])
        assert asked(other) == asked(store)
        regions = other.annotations(other.sample("a.png").id).regions
        assert regions == store.annotations(sample_id).regions


def test_a_project_without_questions_exports_none(store, tmp_path):
    with pytest.raises(StudioError, match="no questions"):
        questions.write(store, tmp_path / "out.json")


@pytest.mark.parametrize(
    "query",
    ["true", "color(o1, C)", "color(X, red)", "name(_A, dog)", "\\+ color(_A, red)", "1 < 2", "X"],
)
def test_other_queries_have_no_program(query):
    assert program_of(query) is None


def test_real_programs_come_back_as_the_same_query(real_data):
    (path,) = (real_data / "clevr").rglob("CLEVR_val_questions.json")
    for record in json.loads(path.read_text())["questions"][:300]:
        query = translate(record["program"])
        assert translate(program_of(query)) == query


def test_results_stay_text_in_a_spreadsheet(tmp_path):
    guarded = ["=1+1", "+a", "-a", "@a", "\t=a", "'a", "007", "1.50", "1e5", "3/4", "mar 1", "TRUE"]
    plain = ["犬", "a, b", 'a "b"', "3", "-3", "007.jpg", "marble", ""]
    rows = [results.ResultRow("=é.jpg", a or None, 0.25, False, 0, 1) for a in guarded + plain]
    assert results.write(rows, tmp_path / "r.csv").counts == {"results": len(rows)}
    assert (tmp_path / "r.csv").read_bytes().startswith(b"\xef\xbb\xbfimage,answer,probability,")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        _, *cells = csv.reader(file)
    assert [row[1] for row in cells] == [f"'{answer}" for answer in guarded] + plain
    assert cells[0] == ["'=é.jpg", "'=1+1", "0.25", "no", "0", "1"]
