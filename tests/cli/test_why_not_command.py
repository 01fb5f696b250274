import json

import pytest

import cmn_studio as cmn
from cmn_studio.cli.app import run


def test_explain_says_why_not_only_near_zero(tmp_path, capsys):
    cmn.Project.create(folder := tmp_path / "project", "blank").close()
    (folder / "knowledge" / "a.pl").write_text("0.9::age(ann, 3).\nold(X) :- age(X, A), A > 50.")

    def explain(*arguments):
        with pytest.raises(SystemExit) as stopped:
            run(["explain", str(folder), *arguments])
        assert stopped.value.code == 0
        return capsys.readouterr().out

    assert "- 3 > 50  fails  [a.pl:2]" in explain("old(ann)")
    assert "why_not" not in json.loads(explain("age(ann, A)", "--json"))
    why = json.loads(explain("age(ann, A)", "--expected", "three", "--json"))["why_not"]
    assert why["attempts"][0]["literals"][0]["instead"][0]["term"] == "age(ann, 3)"
