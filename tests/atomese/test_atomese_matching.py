"""What patterns match, by hand and against a matcher that tries every binding."""

import itertools
import random

import pytest

import cmn_studio as cmn
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.queries import ground
from cmn_studio.engine.rules import RuleBase
from cmn_studio.logic.program import linked, read_clauses
from cmn_studio.syntax.notations import read_query
from cmn_studio.syntax.writer import write

NAMES = "".join(f'(define {name} (Concept "{name}"))' for name in "abcd")
NAMES += "".join(f'(define {name} (Variable "${name}"))' for name in "xyz")
NAMES += "".join(f'(define {name} (Predicate "{name}"))' for name in "pq")


def program(atomese, problog=""):
    files = read_clauses(NAMES + atomese, "a.scm"), read_clauses(problog, "b.pl")
    return cmn.Program(linked(files))


def answers(atomese, query, problog=""):
    return {a.term: round(a.probability, 9) for a in cmn.solve(program(atomese, problog), query)}


CHAIN = "(Inheritance a b) (Inheritance b c)"
NUMBERS = "(Number 1) (Number 2) (Number 3)"
WHOLE = '(TypedVariable x (Type "NumberNode"))'


@pytest.mark.parametrize(
    ("knowledge", "query", "expected"),
    [
        (CHAIN, "(Get (Inheritance a x))", ["b"]),
        (CHAIN, "(Get (Inheritance x x))", []),
        (CHAIN, "(Get (VariableList y x) (Inheritance x y))", ["[b, a]", "[c, b]"]),
        (
            CHAIN,
            "(Bind (And (Inheritance x y) (Inheritance y z)) (Inheritance x z))",
            ["is_a(a,c)"],
        ),
        (CHAIN, "(Bind (Inheritance x y) d)", ["d"]),
        (CHAIN, "(Get (And (Not (Equal x a)) (Inheritance x y)))", ["[b, c]"]),
        (CHAIN, "(Get (And (Absent (Member x d)) (Inheritance x b)))", ["a"]),
        (
            CHAIN,
            '(Get (TypedVariable x (Type "ConceptNode")) (Not (Inheritance x b)))',
            ["b", "c", "d"],
        ),
        (
            CHAIN,
            '(Get (TypedVariable x (Type "InheritanceLink")) (Present x))',
            ["is_a(a,b)", "is_a(b,c)"],
        ),
        ("(Similarity b a)", "(Get (Similarity x y))", ["[a, b]", "[b, a]"]),
        ("(Similarity b a)", "similarity(b, X)", ["similarity(b,a)"]),
        ("(Set c a b)", "(Get (Set x b a))", ["c"]),
        ("(List (Set b a) c)", "(Get (List (Set a x) y))", ["[b, c]"]),
        ("(Evaluation p (List a b))", "(Get (List a x))", ["b"]),
        ("(Evaluation p (List a b))", "(Get (Evaluation p x))", ["[a, b]"]),
        ("(Evaluation p a)", "(Get (Evaluation p (List x)))", ["a"]),
        ("(Evaluation p a) (Evaluation q b)", "(Get (Evaluation x a))", ["predicate(p)"]),
        ("(Member (Evaluation p a) d)", "(Get (Member (Evaluation x y) d))", ["[predicate(p), a]"]),
        (
            "(Implication p q) (Evaluation q b)",
            "(Get (And (Implication p x) (Evaluation x y)))",
            ["[predicate(q), b]"],
        ),
        ('(Member (Predicate "a") b) (Member a c)', "(Get (Member a x))", ["c"]),
        (
            "(Member p b) (Member a b) (Member (Number 1) b)",
            '(Get (TypedVariable x (Type "Concept")) (Member x b))',
            ["a"],
        ),
        ('(Member (Number "7.0") a)', "(Get (Member (Number 7) x))", ["a"]),
        (
            '(Evaluation (Predicate "is") (List a b))',
            '(Get (Evaluation (Predicate "is") (List a x)))',
            ["b"],
        ),
        ('(Evaluation (Predicate "query") a)', "(Get (Evaluation x a))", ["predicate(query)"]),
        ('(Execution (Schema "f") (List a) b)', '(Get (Execution (Schema "f") (List a) x))', ["b"]),
        (NUMBERS, f"(Get {WHOLE} (GreaterThan (Times x x) (Number 3)))", ["2", "3"]),
        (NUMBERS, f"(Get {WHOLE} (Equal (Divide (Number 6) x) (Minus (Number 5) x)))", ["2", "3"]),
        (NUMBERS, f"(Bind {WHOLE} (Present x) (Times x x))", ["1", "4", "9"]),
        ("", "(Get (Equal x (Plus (Number 1) (Number 2) (Number 3))))", ["6"]),
        ("", "(Get (And (Equal x (Divide (Number 6) (Number 2))) (Equal x (Number 3))))", ["3"]),
        (NUMBERS, "(Get (GreaterThan x (Number 2)))", ["3"]),
        ("", "(cog-execute! (Minus (Number 3)))", ["-3"]),
        ("", "(Bind (Equal (Plus (Number 0.1) (Number 0.2)) (Number 0.3)) a)", ["a"]),
    ],
)
def test_patterns(knowledge, query, expected):
    assert answers(knowledge, query) == dict.fromkeys(expected, 1)


def test_tests_wait_for_their_variables_in_any_order():
    knowledge = "(Member (Number 3) a) (Member (Number 4) a) (Member (Number 1) b)"
    clauses = "(Equal z (Plus x y))", "(GreaterThan z (Number 4))", "(Member x a)", "(Member y b)"
    for order in itertools.permutations(clauses):
        query = f"(Get (VariableList x y z) (And {' '.join(order)}))"
        assert answers(knowledge, query) == {"[4, 1, 5]": 1}


def test_a_stored_link_matches_whatever_its_strength():
    knowledge = "(Member (stv 0 1) a d) (Member b d (stv 0.25 0.5)) (List a) (List b) (List c)"
    assert answers(knowledge, "(Get (Member x d))") == {"a": 0, "b": 0.25}
    assert answers(knowledge, "(Get (And (List x) (Absent (Member x d))))") == {"c": 1}
    assert answers(knowledge, "(Get (And (List x) (Not (Member x d))))") == {
        "a": 1,
        "b": 0.75,
        "c": 1,
    }


def test_an_atom_is_one_fact_with_its_last_truth_value():
    texts = (
        "(Member (stv 0.5 0.1) a b) (Member (stv 0.2 0.3) a b)",
        "(List (Member a b)) (Member a b)",
    )
    joined = cmn.Program(linked(read_clauses(NAMES + text, "a.scm") for text in texts))
    (fact,) = joined.predicates["member_of", 2]
    assert (fact.weights, fact.confidence) == ((0.2,), 0.3)
    twice = "(Evaluation p a)" + "(Implication (stv 0.5 0.9) p q)" * 2
    assert answers(twice, "q(X)") == {"q(a)": 0.5}


def test_truth_values_of_nodes_rules_and_bare_links():
    known = program('(Concept "A" (stv 0.3 0.4)) (Implication (stv (t 0.5) 0.9) p q) (Member a b)')
    keys = ("concept", 1), ("implies", 2), ("q", 1), ("member_of", 2)
    found = [c for key in keys for c in known.predicates[key]]
    assert [(write(c.heads[0]), c.weights, c.confidence, c.learnable) for c in found] == [
        ("concept('A')", (0.3,), 0.4, ()),
        ("implies(p,q)", (0.5,), 0.9, ("given",)),
        ("q(X)", (0.5,), 0.9, ("given",)),
        ("member_of(a,b)", (), 0, ()),
    ]


def test_notations_see_each_other():
    rules = "0.5::is_a(c, a). kind(X, Y) :- is_a(X, Y). kind(X, Z) :- is_a(X, Y), kind(Y, Z)."
    knowledge = """(Inheritance (stv 0.8 0.9) a b)
        (ImplicationScope (stv 0.5 1) x
          (Evaluation (Predicate "kind") (List x b)) (Evaluation p x))"""
    assert answers(knowledge, "p(X)", rules) == {"p(a)": 0.4, "p(c)": 0.2}
    query = '(Get (Evaluation (GroundedPredicate "py:kind") (List c x)))'
    assert answers(knowledge, query, rules) == {"a": 0.5, "b": 0.4}


def test_an_implication_between_links_is_a_rule_and_stores_neither():
    rule = "(Implication (stv 0.5 1) (Evaluation p a) (Evaluation q b))"
    assert answers(rule, "q(b)") == {"q(b)": 0}
    assert answers(rule + "(Evaluation p a)", "q(b)") == {"q(b)": 0.5}


def test_a_files_own_queries():
    text = (
        CHAIN
        + """(define (below top) (Get (Inheritance x top))) (define unasked (Get (List x)))
        (cog-execute! (below b)) (Get (Member x y))
        (cog-evaluate! (Satisfaction (Inheritance a c)))"""
    )
    found = [(a.term, a.bindings, a.probability) for a in cmn.solve(program(text))]
    assert found == [("a", {"$x": "a"}, 1), ("is_a(a,c)", {}, 0)]


def test_a_join_of_large_predicates_is_not_their_product():
    links = (
        f'(Member (Concept "b{n}") (Concept "f{n}"))'
        f'(Inheritance (Concept "b{n}") a) (Inheritance (Concept "f{n}") b)'
        for n in range(300)
    )
    known = program("\n".join(links))
    grounder = Grounder(RuleBase(known), budget=60_000)
    query = read_query("(And (Inheritance x b) (Inheritance y a) (Member y x))", known.predicates)
    assert len(ground(grounder, query).answers) == 300


def random_link(rng, leaves, depth=1):
    def child():
        return random_link(rng, leaves, 0) if depth and rng.random() < 0.2 else rng.choice(leaves)

    return rng.choice(["Member", "List", "Set", "Similarity"]), child(), child()


def text_of(atom):
    return atom if isinstance(atom, str) else f"({' '.join(map(text_of, atom))})"


def filled(atom, values):
    if isinstance(atom, str):
        return values.get(atom, atom)
    children = [filled(child, values) for child in atom[1:]]
    return atom[0], *(sorted(children, key=str) if atom[0] in ("Set", "Similarity") else children)


def parts(atom):
    return [atom] if isinstance(atom, str) else [atom, *(p for c in atom[1:] for p in parts(c))]


def holds(clause, values, stored):
    kind, *children = clause
    if kind in ("Choice", "Absent"):
        return any(holds(child, values, stored) for child in children) == (kind == "Choice")
    return filled(clause, values) in stored


def test_random_patterns_match_as_trying_every_binding_does():
    rng, found = random.Random(0), 0
    for _ in range(150):
        links = [random_link(rng, "abc") for _ in range(14)]
        stored = {part for link in links for part in parts(filled(link, {}))}
        first, second, third, fourth = (random_link(rng, "abxyxy") for _ in range(4))
        clauses = [rng.choice([first, ("Choice", first, second)]), ("Absent", third), fourth]
        clauses = [*rng.sample(clauses, 2), ("Present", "x", "y")]
        rng.shuffle(clauses)
        typed = " ".join(f'(TypedVariable {name} (Type "Concept"))' for name in "xy")
        query = f"(Get (VariableList {typed}) {text_of(('And', *clauses))})"
        known = program(" ".join(map(text_of, links)))
        grounding = ground(Grounder(RuleBase(known)), read_query(query, known.predicates))
        expected = [
            (x, y)
            for x, y in itertools.product("abcd", repeat=2)
            if all(c[0] == "Present" or holds(c, {"x": x, "y": y}, stored) for c in clauses)
        ]
        assert [answer.args for answer in grounding.answers] == expected, query
        found += bool(expected)
    assert found > 50
