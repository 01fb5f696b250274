import pytest

import cmn_studio as cmn

COINS = "0.5::heads(a). 0.2::heads(b). heads(c). coin(a). coin(b). coin(c)."
LIKES = "0.5::likes(ann, tea). 0.5::likes(bo, tea). likes(bo, jam)."


def solve(text, query=None, **options):
    answers = cmn.solve(cmn.Program.from_text(text), query, **options)
    return {a.term: a.probability for a in answers}


def by_binding(text, query):
    answers = cmn.solve(cmn.Program.from_text(text), query)
    return {tuple(a.bindings.values()): a.probability for a in answers if a.probability}


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("0.5::a. 0.5::a.", "a", {(): 0.75}),
        ("0.2::a; 0.3::b.", r"\+ a, \+ b", {(): 0.5}),
        ("1/3::a; 1/3::b; 1/3::c.", r"\+ a, \+ b, \+ c", {}),
        ("f(1). f(2). 0.5::a :- f(X).", "a", {(): 0.75}),
        ("f(1). g(2). 0.5::a :- f(X); g(X).", "a", {(): 0.75}),
        ("0.5::f(X).", "f(1), f(2), f(1)", {(): 0.25}),
        ("w(a, 0.3). P::f(X) <- w(X, P).", "f(X)", {("a",): 0.3}),
        (COINS, "count(X, heads(X), N)", {(1,): 0.4, (2,): 0.5, (3,): 0.1}),
        (COINS, r"count(X, (coin(X), \+ heads(X)), N)", {(0,): 0.1, (1,): 0.5, (2,): 0.4}),
        (COINS, "X = a, count(X, coin(X), N)", {("a", 3): 1}),
        (COINS, r"unique(X, (heads(X), X \= c))", {("a",): 0.4, ("b",): 0.1}),
        (LIKES, "count(X, likes(X, _), N)", {(1,): 0.5, (2,): 0.5}),
        (LIKES, "count(X, likes(X, Y), N)", {("jam", 1): 1, ("tea", 1): 0.5, ("tea", 2): 0.25}),
        (LIKES, "likes(_Who, What)", {("jam",): 1, ("tea",): 0.75}),
        (LIKES, r"likes(X, tea), \+ likes(X, jam)", {("ann",): 0.5}),
        ("count(a, b, c).", "count(X, b, c)", {("a",): 1}),
        (r"even(0). even(N) :- N > 0, M is N - 1, \+ even(M).", "even(6)", {(): 1}),
        ("same(X, X).", "same(f(A, b), f(a, B))", {("a", "b"): 1}),
        ('f(1). f(1.0). f("x"). f(x).', "count(X, f(X), N)", {(3,): 1}),
        ("", "append(X, [b], [a, b]), length(X, N)", {("[a]", 1): 1}),
        ("", "X is 7 // 2 + 2 ** 3 - -1 * 4 mod 3, Y is 1 / 4", {(9, 0.25): 1}),
        ("0.5::a. 0.5::b. c :- a; b. evidence(c, true).", "a", {(): 2 / 3}),
    ],
)
def test_answers(text, query, expected):
    assert by_binding(text, query) == pytest.approx(expected)


def test_a_files_own_queries_list_instances_and_failures():
    text = "0.5::f(1). f([a, 'B c']). g :- fail. query(f(_)). query(g). query(f(X)) :- X = 2."
    assert solve(text) == {"f(1)": 0.5, "f([a, 'B c'])": 1, "g": 0, "f(2)": 0}


def test_recursion_needs_no_python_stack():
    text = "0.999::step(N). down(0). down(N) :- N > 0, step(N), M is N - 1, down(M)."
    assert solve(text, "down(5000)") == {"down(5000)": pytest.approx(0.999**5000)}


def test_approximate_semantics_say_so():
    program = cmn.Program.from_text("0.6::a. 0.4::b. 0.9::c. g :- a, b. g :- a, c.")
    (product,) = cmn.solve(program, "g", semantics="product")
    (crisp,) = cmn.solve(program, "g", semantics="crisp")
    assert (product.probability, product.exact) == (pytest.approx(1 - 0.76 * 0.46), False)
    assert (crisp.probability, crisp.exact) == (1, False)


@pytest.mark.parametrize(
    ("text", "query", "message"),
    [
        ("color(a).\nf :- true,\n  colour(a).", "f", "rules:3:3: unknown .* did you mean color/1"),
        ("g(1).\nf :- g.", "f", "rules:2:6: unknown predicate g/0; did you mean g/1"),
        ("f.", "f, h", "query:1:4: unknown predicate h/0"),
        ("f(X) :- X > 1.", "f(Y)", "rules:1:9: arithmetic needs a value"),
        ("f(X) :- X is 1 / 0.", "f(Y)", "rules:1:9: / is not defined for 1 and 0"),
        ("f(X) :- X is a + 1.", "f(Y)", "rules:1:9: a is not a number"),
        ("f(2). f(Y) :- f(X), Y is X * X.", "f(Y)", "rules:1:21: the result of . is too large"),
        ("0.5::f(X).", "f(Y)", "rules:1:1: a probabilistic fact must have no unbound variable"),
        ("0.5::a. f(X) :- a.", "f(Y)", "leaves a variable unbound"),
        ("f(1).", "count(X, f(Y), N)", "X is counted, but no goal gives it a value"),
        ("f(N) :- count(X, f(X), N).", "f(N)", "negative cycle"),
        ("0.5::a. evidence(a). evidence(a, false).", "a", "the evidence is impossible"),
        ("f :- assertz(g).", "f", "assertz/1 is not supported"),
        ("nn(net, [x]) :: f.", "f", "needs the module net"),
        ("f.", None, "there is no query"),
    ],
)
def test_faults_are_named_and_located(text, query, message):
    with pytest.raises(cmn.StudioError, match=message):
        solve(text, query)
