import random
import re
from contextlib import suppress

import pytest

import cmn_studio as cmn
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.queries import ground_own_queries
from cmn_studio.engine.rules import RuleBase
from cmn_studio.plugin import resource
from cmn_studio.syntax import atomese
from cmn_studio.syntax.writer import write_clause


def stated(text):
    clauses = cmn.Program.from_text(text, "a.scm").clauses
    return [write_clause(c) for c in clauses if not isinstance(c, atomese.Implied)]


@pytest.mark.parametrize(
    "text",
    [
        '(Evaluation (stv 0.5 0.9) (Predicate "hunts") (List (Concept "owl é") (Number 7)))',
        '(EvaluationLink(PredicateNode "hunts")(ListLink(ConceptNode"owl é")(NumberNode'
        ' "7.0"))(stv .5 .9))',
        '\ufeff; a "(\r\nEvaluationLink (stv 0.5 0.9)\r\n\tPredicateNode "hunts" ;'
        ' )\r\n\r\n\tListLink\r\n\t\tConceptNode "owl é"\r\n\t\tNumberNode 7',
        'EvaluationLink <0.5, 0.9>\n  PredicateNode "hunts"\n  ListLink(ConceptNode("owl é"),'
        ' NumberNode("7"))\n',
        "EvaluationLink(PredicateNode('hunts'),\nListLink(ConceptNode('owl é'),"
        " NumberNode(7)), stv(0.5, 0.9))",
        '   EvaluationLink\n     (stv 0.5 0.9)\n     (Predicate "hunts")\n     (List (Concept'
        ' "owl é")\n (Number 7))',
        '#| (a |# (use-modules (opencog)) (define (f x) (let* ((n "hunts") (p (Predicate n)))'
        ' (Evaluation p x (stv 0.5 0.9))))\n(f (List (Concept "owl é") (Number 7))) *unspecified*',
    ],
)
def test_every_form_gives_the_same_clause(text):
    assert stated(text) == ["stv(0.5, 0.9) :: hunts('owl é', 7)."]


DOUBLING = '(define a0 (Concept "a"))' + "".join(
    f"(define a{n + 1} (List a{n} a{n}))" for n in range(60)
)
CALLING = "(define (f0) 1)" + "".join(f"(define (f{n + 1}) (f{n}) (f{n}))" for n in range(60))
X, A = '(Variable "$x")', '(Concept "a")'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{A}\n  (Member {A}\n{A}", r"a.scm:2:3: this \( is never closed"),
        (f"{A})", r"1:14: this \) closes nothing"),
        ('(Concept "a)', "1:10: this text or comment has no end"),
        (f"(Inheritence {A} {A})", "Inheritence is not supported; did you mean Inheritance"),
        (f"(PutLink {A} {A})", "PutLink is not supported"),
        (f"(Inheritance {A})", "InheritanceLink takes 2 atoms, not 1"),
        ('ListLink\n    ConceptNode "a"\n  ConceptNode "b"', "3:3: this line is indented unlike"),
        ("(Concept dog)", "dog is not defined; a name goes in quotes"),
        ('(Concept "a" (stv 1.5 1))', "between 0 and 1, not 1.5"),
        ('(Number "seven")', "'seven' is not a number"),
        ('(system "ls")', "system is not supported"),
        ('(load "other.scm")', "load is not supported"),
        ("(define (f) (f)) (f)", "does one use itself"),
        (DOUBLING, "expand to more than"),
        (CALLING + "(f60)", "expand to more than"),
        ("(List " * 500, "nest more than 100 deep"),
        (f"(Not (Member {A} {A}))", "a stated NotLink is not supported"),
        (f'(Get {X} (Member {X} (Variable "$y")))', r"\$y is not declared"),
        (f"(Bind (Absent (List {X})) {X})", r"\$x is in the result"),
        (f'(Evaluation (GroundedPredicate "scm:f") {X})', '"scm:f" is not supported'),
        (f"(Get (Set {X} {''.join(f'(Number {n})' for n in range(12))}))", "more than 1,000 ways"),
        (
            f'(Evaluation (GroundedPredicate "py:CogModule.callMethod") (List {A} (Concept'
            f' "cuda")))',
            "another method",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named_and_located(text, message):
    with pytest.raises(cmn.StudioError, match=message) as raised:
        stated(text)
    assert raised.value.position.file == "a.scm"


@pytest.mark.parametrize(
    "query",
    [
        "(X = 1 ; X = 2)",
        "(List is 1 + 1)",
        "X is 3",
        "N mod 2 =:= 0",
        "G",
        "(a ; b)",
        "define(x)",
        "(Count > 1)",
        "X ; Y",
    ],
)
def test_problog_is_not_taken_for_atomese(query):
    assert not atomese.recognises(query)


def mutated(rng, texts):
    tokens, donor = (re.findall(r'"[^"\n]*"|\w+|\s+|.', rng.choice(texts)) for _ in range(2))
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(tokens))
        alike = [token for token in donor if token[0].isupper() == tokens[place][0].isupper()]
        tokens[place : place + rng.randint(0, 1)] = rng.sample(alike or donor, rng.randint(0, 1))
    return "".join(tokens)


def test_damaged_texts_raise_nothing_but_studio_errors():
    rng, paths = random.Random(0), resource("examples", "atomese").glob("*.[as]*")
    texts = [re.sub(";.*", "", path.read_text()) for path in sorted(paths)]
    for _ in range(1000):
        with suppress(cmn.StudioError):
            program = cmn.Program.from_text(mutated(rng, texts), "a.scm")
            ground_own_queries(Grounder(RuleBase(program)))
