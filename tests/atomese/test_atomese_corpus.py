"""The pattern matcher's cases from OpenCog's own tests."""

import json

import cmn_studio as cmn
from cmn_studio.syntax import atomese
from cmn_studio.syntax.writer import write


def as_term(member):
    """An expected atom, as the result of a Bind that always matches."""
    return write(atomese.asked(atomese.read_query(f"(Bind (And) {member})", {})).result)


def test_every_case_is_right(shared):
    folder = shared / "corpus" / "atomese"
    files = json.loads((folder / "INDEX.json").read_text())["files"]
    checked = []
    for name, entry in files.items():
        program = cmn.Program.from_file(folder / name)
        for case in entry["cases"]:
            answers = cmn.solve(program, case["run"])
            expected = sorted(map(as_term, case["expect_set"]))
            assert sorted(answer.term for answer in answers) == expected, (name, case["run"])
            assert all(answer.probability == 1 for answer in answers)
            checked.append(entry["core"])
    assert (checked.count(True), checked.count(False)) == (24, 6)
