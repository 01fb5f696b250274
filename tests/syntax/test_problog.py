import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cmn_studio as cmn
from cmn_studio.logic.terms import Real, Struct, Var, make_list
from cmn_studio.syntax.operators import INFIX, PREFIX
from cmn_studio.syntax.problog import read_clauses, read_term
from cmn_studio.syntax.writer import write, write_clause

NAMES = st.sampled_from(["a", "[]", "is", "not", "Big", "é", "-", ","]) | st.text(max_size=4)
TERMS = st.recursive(
    NAMES | st.integers() | st.floats(-1e9, 1e9).map(Real) | st.sampled_from("XY").map(Var),
    lambda terms: st.one_of(
        st.builds(Struct, NAMES, st.lists(terms, min_size=1, max_size=3).map(tuple)),
        st.builds(Struct, st.sampled_from(sorted(INFIX)), st.tuples(terms, terms)),
        st.builds(Struct, st.sampled_from(sorted(PREFIX)), st.tuples(terms)),
        st.builds(make_list, st.lists(terms, max_size=3), terms),
    ),
    max_leaves=8,
)
PIECES = [
    *"abX_1.,;()[]|'\"% \n-",
    "::",
    ":-",
    "\\+",
    "0.5",
    "nn(",
    "count(",
    "query(",
    " is ",
    ". ",
]


@settings(max_examples=500)
@given(TERMS, st.booleans())
def test_a_written_term_reads_back_the_same(term, spaced):
    assert read_term(write(term, spaced=spaced)) == term


@settings(max_examples=300)
@given(st.lists(TERMS, min_size=1, max_size=3), st.booleans())
def test_a_fact_reads_the_same_by_the_quick_route(args, spaced):
    fact = Struct("f", tuple(args))
    _, clause = read_clauses(f"a.\n 0.5::{write(fact, spaced=spaced)}. % b", "f")
    assert (clause.heads, clause.weights, clause.position) == ((fact,), (0.5,), ("f", 2, 2))


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_clauses_that_write_back_or_our_own_error(text):
    with contextlib.suppress(cmn.StudioError):
        for written in map(write_clause, read_clauses(text, "fuzz")):
            assert [write_clause(clause) for clause in read_clauses(written, "again")] == [written]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.\nb :- c\nd.", "f:3:1: expected an operator or a full stop, but found 'd'"),
        ("a.\nb(1, 2.", "f:2:7: expected a comma or a closing bracket"),
        ("a :- b", "f:1:6: expected .* but found the end of the text"),
        ("a :- , b.", "f:1:6: expected a term"),
        ("a('b).", "f:1:3: this quote is never closed"),
        ("a(‘b’).", "f:1:3: this is a typographic quote"),
        ("/* a.", "f:1:1: this comment is never closed"),
        ("Red(x).", "f:1:1: Red is a variable"),
        ("1.5::a.", "f:1:1: a probability lies between 0 and 1"),
        ("0,5::a.", "f:1:1: .*decimal point"),
        ("a; 0.5::b.", "f:1:1: each head of an exclusive choice needs a probability"),
        ("nn(net, X) :: a(X).", r"f:1:1: write nn\(module"),
        ("X = 1.", "f:1:1: X=1 cannot be the head"),
        ("a.\n:- dynamic f/1.", "f:2:1: the directive dynamic is not supported"),
        (":- use_module(library(db)).", r"f:1:1: the directive use_module.*db.* is not supported"),
        (":- use_module('tools.py').", "f:1:1: .* is not supported; .* reads no other file"),
        ("s:a.", "f:1:1: a scope, as in s:a, is not supported"),
        ("s --> a.", "f:1:3: a grammar rule .* is not supported"),
        ("?::a.", "f:1:1: a decision .* is not supported"),
        ("x ~ normal(0, 1).", "f:1:3: a distribution .* is not supported"),
        ("t(sum<X>) :- a(X).", "f:1:6: an aggregate .* is not supported"),
        ("a(1e999).", "f:1:1: this number is too large"),
        ("a(b,).", "f:1:5: expected a term"),
        ("a(" * 500, "terms nest at most"),
    ],
)
def test_faults_are_located(text, message):
    with pytest.raises(cmn.StudioError, match=message):
        read_clauses(text, "f")


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "règles.pl"
    path.write_bytes("\ufeff% é\r\n0.5::été.\r\nquery(été).\r\n".encode())
    (answer,) = cmn.solve(cmn.Program.from_file(path))
    assert (answer.term, answer.probability) == ("été", 0.5)
