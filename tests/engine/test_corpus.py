"""ProbLog's own test programs: each is answered as ProbLog answers it, or refused by name."""

import json

import pytest

import cmn_studio as cmn
from cmn_studio.logic.terms import numbered
from cmn_studio.syntax.problog import read_term

ERRORS = {
    "CallModeError": "this goal needs",
    "InconsistentEvidenceError": "evidence is impossible",
    "IndirectCallCycleError": "negative cycle",
    "NegativeCycle": "negative cycle",
    "NonGroundProbabilisticClause": "unbound",
    "NonGroundQuery": "unbound",
    "UnknownClause": "unknown predicate",
}
LACKING = {"consult", "python_extern", "scopes", "library:db", "library:aggregate", "library:cut"}
LACKING_BUILT_INS = {"clause/2", "clause/3", "subquery/2"}


@pytest.fixture(scope="module")
def corpus(shared):
    folder = shared / "corpus" / "problog"
    files = json.loads((folder / "INDEX.json").read_text(encoding="utf-8"))["files"]
    return {folder / name: entry for name, entry in files.items()}


def is_supported(entry):
    return LACKING.isdisjoint(entry["features"]) and LACKING_BUILT_INS.isdisjoint(entry["builtins"])


def by_term(probabilities):
    return {numbered([read_term(term)]): value for term, value in probabilities}


def solve(path):
    return by_term((a.term, a.probability) for a in cmn.solve(cmn.Program.from_file(path)))


def test_every_core_program_is_supported(corpus):
    core = [entry for entry in corpus.values() if entry["core"]]
    assert core
    assert all(map(is_supported, core))


def test_answers_are_problogs(corpus):
    for path, entry in corpus.items():
        if "expected" in entry and is_supported(entry):
            expected = by_term(entry["expected"].items())
            assert solve(path) == pytest.approx(expected, rel=1e-6, abs=1e-7), path.name


def test_faulty_programs_are_refused_for_the_same_reason(corpus):
    for path, entry in corpus.items():
        if "expected_error" in entry:
            with pytest.raises(cmn.StudioError, match=ERRORS[entry["expected_error"]]):
                solve(path)


def test_the_rest_are_refused_by_name_and_place(corpus):
    for path, entry in corpus.items():
        if not is_supported(entry):
            with pytest.raises(cmn.StudioError, match=rf"{path.name}:\d+:\d+: .* is not supported"):
                solve(path)
