import pickle

import pytest
from problog import get_evaluatable
from problog.program import PrologString

import cmn_studio as cmn
from cmn_studio.engine import joins
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.queries import ground
from cmn_studio.engine.rules import RuleBase
from cmn_studio.logic import checks
from cmn_studio.logic.terms import numbered
from cmn_studio.project import commands
from cmn_studio.syntax.problog import read_query, read_term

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
        ("", "sort([10, 9, 2.5], L), arg(N, f(a, b), b)", {("[2.5, 9, 10]", 2): 1}),
        ("", "_G = (member(X, [1, 2]), X > 1), _G", {(2,): 1}),
        ("", "append([[1], [2, 3]], L), nth1(2, M, x, L)", {("[1, 2, 3]", "[1, x, 2, 3]"): 1}),
        ("", "X is 3e-20 / 3, atom_number('2.5', Y)", {(1e-20, 2.5): 1}),
        ("nth0(_, _, mine).", "member(X, [a]), nth0(0, [a], Y)", {("a", "mine"): 1}),
        ("all(a, b, c). call(x).", "all(X, b, c), call(Y)", {("a", "x"): 1}),
        (LIKES, "findall(N, count(X, likes(X, _), N), L)", {("[1]",): 0.5, ("[2]",): 0.5}),
        ("0.5::a. 0.5::b. c :- a; b. evidence(c, true).", "a", {(): 2 / 3}),
    ],
)
def test_answers(text, query, expected):
    assert by_binding(text, query) == pytest.approx(expected)


def assert_as_in_problog(text):
    text = f":- use_module(library(lists)). :- use_module(library(apply)). {text}"
    theirs = get_evaluatable().create_from(PrologString(text)).evaluate()
    expected = {numbered([read_term(str(term))]): value for term, value in theirs.items()}
    found = {numbered([read_term(term)]): value for term, value in solve(text).items()}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    "goal",
    [
        "A is 0.1 + 0.2, B is -2 ** 2, C is -7 // 2, D is 4 / 2, E is sign(-2.0), X = [A,B,C,D,E]",
        "f(a, b) =.. L, T =.. L, functor(T, N, A), arg(2, T, B), X = [L, N, A, B]",
        "compare(A, 1, 1.0), compare(B, a, f(a)), X = A-B",
        "length(X, 2)",
        "subsumes_term(f(_), f(a)), callable(a), is_list([a | _]), succ(X, 3)",
        "between(3, 1, X)",
        "reverse([1, 2, 3], L), last(L, A), nth0(1, L, B), nth1(1, L, C, R), X = [A, B, C | R]",
        "numlist(1, 4, L), sum_list(L, A), max_list(L, B), max_member(L, C), X = [A, B, C]",
        "flatten([a, [b, [c, []]], a], L), list_to_set(L, X), is_set(X)",
        "subtract([a, b, a], [b], A), union([a, b], [c, a], B), intersection(A, B, X)",
        "memberchk(f(A), [g, f(1), f(2)]), delete([f(1), g], f(_), B), selectchk(g, B, C), X = A-C",
        "append([A, B], [1, 2]), prefix(A, [1]), same_length(A, B), X = A-B",
        "findall(P, permutation([1, 2, 3], P), X)",
        "findall(A-B, (select(A, [1, 2], B); nextto(A, B, [3, 4, 5])), X)",
        "findall(Y, member(Y, [b, a, b]), X)",
        "findall(Y-Z, (member(Y, [a, b, a]), member(Z, [1, 2])), X)",
        r"findall(Y, (member(Y, [c, a, b, a]), \+ Y = b), X)",
        "findall(L, (between(1, 2, N), findall(Y, between(1, N, Y), L)), X)",
        "all(a, between(1, 2, _), X)",
        "all(Y, fail, X); all_or_none(Y, fail, X)",
        "G = member(X), call(G, [1, 2]), forall(member(Y, [2, 3]), Y > X)",
        "maplist(plus(1), [1, 2], L), foldl(plus, L, 0, S), partition(integer, [S, a], X, _)",
        "select_uniform(i, [a, b, c], A, R), select_uniform(i, R, B, _), X = A-B",
        "select_weighted(i, [(1, a), (3, b), (4, c)], X, _)",
    ],
)
def test_built_ins_agree_with_problog(goal):
    assert_as_in_problog(f"q(X) :- {goal}. query(q(_)).")


@pytest.mark.parametrize(
    "clauses",
    [
        "0.3::p(a). 0.2::p(b). 0.4::p(a).",
        "0.2::p(a); 0.3::p(b).",
        r"0.5::f. g :- f. p(a) :- f. p(b) :- \+ g. p(c) :- g.",
        "0.5::f(1). f(2). p(X) :- f(X), X > 1. p(X) :- f(X).",
        r"0.5::f(1). 0.5::p(a) :- f(_). p(b) :- \+ f(1). p(c) :- \+ f(2). p(c).",
        "f(1, a). f(_, b). f(1, c). p(X) :- f(1, X).",
        "0.5::e(a, b). e(b, c). 0.5::e(a, c). r(X, Y) :- e(X, Y). r(X, Y) :- e(X, Z), r(Z, Y)."
        " p(Y) :- r(a, Y).",
        "p(0). p(X) :- p(Y), Y < 3, X is Y + 1.",
        "p(1). p(X) :- p(X).",
    ],
)
@pytest.mark.parametrize("gather", ["findall", "all"])
def test_lists_of_solutions_agree_with_problog(clauses, gather):
    assert_as_in_problog(f"{clauses} q(L) :- {gather}(X, p(X), L). query(q(_)).")


@pytest.mark.parametrize(
    "text",
    [
        r"0.7::b. 0.2::c. 0.5::a :- b. 0.5::\+a :- c. query(a).",
        r"0.5::p(1). p(2). 0.4::\+p(X) :- X > 1. query(p(_)).",
        r":- unknown(fail). 0.5::a. b :- a, \+ c. query(b). query(d).",
        "0.5::p(1). 0.5::p(2). 0.5::a. evidence(p(_)). evidence(a, none). query(p(_)). query(a).",
        r"0.5::p(1). 0.4::p(2). q :- p(_). evidence(\+ q, false). query(\+ p(_)).",
        r"0.5::p(1). 0.3::p(2). holds(G) :- G. query(holds(p(_))). query(holds(p(3))).",
        "0.5::p(1). 0.3::p(2). q :- forall(between(1, 2, X), p(X)). query(q).",
        "same(X, X). p(_) :- fail. query(same(_, _)). query(p(f(_, _))).",
    ],
)
def test_programs_agree_with_problog(text):
    assert_as_in_problog(text)


def test_findall_over_a_cycle_lists_only_what_holds():
    text = "0.5::e(a, b). 0.5::e(b, a). 0.5::e(b, c). r(X, Y) :- e(X, Y); e(X, Z), r(Z, Y)."
    found = by_binding(text, "findall(Y, r(a, Y), _L), sort(_L, S)")
    reached = {(items,): 0.125 for items in ("[b]", "[a, b]", "[b, c]", "[a, b, c]")}
    assert found == pytest.approx({("[]",): 0.5, **reached})


def test_the_tree_tells_the_proofs_of_a_findall_from_their_goal(tmp_path):
    with cmn.Project.create(tmp_path / "blank") as project:
        rules = "0.5::p(a). 0.2::p(a). once_only :- findall(X, p(X), [a]), p(a)."
        commands.write_knowledge(project.store, "rules.pl", rules)
        nodes = project.explain("once_only").tree.nodes
    shown = {"findall(X, p(X), [a])": 0.5, "proof(1, p(a))": 0.5, "p(a)": 0.6}
    assert {name: nodes[name].probability for name in shown} == pytest.approx(shown)


def test_long_lists_and_deep_terms_need_no_python_stack():
    text = f"long([{', '.join(['a'] * 3000)}]). wrap([], z). wrap([_ | T], s(N)) :- wrap(T, N)."
    program = pickle.loads(pickle.dumps(cmn.Program.from_text(text)))
    (answer,) = cmn.solve(program, "long(_L), findall(N, wrap(_L, N), [Deep]), length(_, 3000)")
    assert answer.bindings == {"Deep": "s(" * 3000 + "z" + ")" * 3000}


@pytest.mark.parametrize(
    ("query", "answers"), [("two(5, Z)", [(7,)]), ("two(X, 7)", [(5,)]), ("e(X, 7)", [(6,)])]
)
def test_a_query_reads_only_the_facts_that_it_needs(query, answers, monkeypatch):
    monkeypatch.setattr(joins, "MANY_FACTS", 100)
    facts = " ".join(f"0.5::e({i}, {i + 1})." for i in range(1000))
    program = cmn.Program.from_text(f"{facts} two(X, Z) :- e(X, Y), e(Y, Z).")
    grounder = Grounder(RuleBase(program), budget=100)
    assert [atom.args for atom in ground(grounder, read_query(query)).answers] == answers


def test_the_index_narrows_by_every_bound_argument():
    facts = " ".join(f"f({i % 4}, {i // 4 % 4}, {i})." for i in range(1600))
    heads = cmn.Program.from_text(facts).index.candidates(("f", 3), (1, 2, None))
    assert [clause.heads[0].args[2] for clause, _ in heads] == list(range(9, 1600, 16))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a :- \\+ c.\nc :- b.\nb :- a.", [1, 2, 3]),
        ("p(X) :- \\+ q(X).\nq(X) :- p(X).", [1, 2]),
        ("m(a, b). m(b, a).\nwin(X) :- m(X, Y), \\+ win(Y).", [2]),
        ("f(1).\nf(L) :- findall(X, f(X), L).", [2]),
    ],
)
def test_the_checks_spell_out_a_certain_negative_cycle(text, lines):
    (problem,) = checks.problems(cmn.Program.from_text(text))
    assert problem.position.line == lines[0]
    assert [int(rule.split(":")[1]) for rule in problem.message.splitlines()[1:]] == lines


@pytest.mark.parametrize(
    "text",
    [
        r"even(z). even(s(X)) :- \+ even(X).",
        r"even(0). even(N) :- N > 0, M is N - 1, \+ even(M).",
        r"m(a, b). m(b, c). win(X) :- m(X, Y), \+ win(Y).",
        r"a(1). b(2). p(X) :- a(X), \+ q(X). q(X) :- b(X), p(X).",
        r"p(X) :- \+ p(f(X)).",
        r"a :- fail, \+ a.",
    ],
)
def test_the_checks_pass_what_is_locally_stratified(text):
    assert list(checks.problems(cmn.Program.from_text(text))) == []


def test_the_checks_look_inside_meta_calls_and_queries():
    text = "f(1).\ng :- findall(X, ff(X), _), call(f, 1, 2).\nquery(h)."
    found = [str(problem) for problem in checks.problems(cmn.Program.from_text(text))]
    assert found == [
        "rules:2:17: unknown predicate ff/1",
        "rules:2:33: unknown predicate f/2; did you mean f/1?",
        "rules:3:1: unknown predicate h/0",
    ]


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
        ("f :- true, !.", "f", r"rules:1:12: the cut \(!\) is not supported"),
        ("f :- (true -> true; fail).", "f", "rules:1:7: if-then-else .* is not supported"),
        ("f :- s:g.", "f", "rules:1:6: a scope .* is not supported"),
        (":- unknown(fail). f :- consult(g).", "f", "rules:1:24: consult/1 is not supported"),
        ("f :- G =.. [writeln, a], G.", "f", "rules:1:1: writeln/1 is not supported"),
        ("f :- maplist(g, [1]).", "f", "rules:1:1: unknown predicate g/1"),
        ("f(G) :- G.", "f(G)", "rules:1:1: this goal needs something to call"),
        ("f :- member(a, _).", "f", "rules:1:1: this goal needs a complete list"),
        ("f :- findall(a, true, b).", "f", "rules:1:6: this goal needs a list"),
        ("f :- numlist(1, 10000000000, _).", "f", "rules:1:6: .* more than 1,000,000 items"),
        ("0.5::f(X) :- between(1, 30, X).", "findall(X, f(X), L)", "query:1:1: .* not supported"),
        ("g(_). 0.5::f :- g(X).", "f", "rules:1:7: .* one of them is left unbound"),
        ("f(L) :- findall(X, f(X), L).", "f(L)", "negative cycle"),
        (r"a. \+ a :- b.", "a", "rules:1:12: unknown predicate b/0"),
        ("0.5::a. evidence(a, yes).", "a", "rules:1:9: evidence is a goal, and true or false"),
        ("nn(net, [x]) :: f.", "f", "needs the module net"),
        ("f.", None, "there is no query"),
    ],
)
def test_faults_are_named_and_located(text, query, message):
    with pytest.raises(cmn.StudioError, match=message):
        solve(text, query)
