"""Prints the grounder's figures: large fact files, deep recursion, endless rules and workloads.

    python tests/benchmarks/knowledge.py [facts] [deep] [endless] [workloads]

Each case runs in a process of its own, so that its peak memory is its own. Times are processor
time. The workloads are read from the folder ``benchmarks`` under ``CMN_STUDIO_DATA``.
"""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import pytest

import cmn_studio as cmn
from cmn_studio.engine.ground import Grounder
from cmn_studio.engine.queries import ground
from cmn_studio.engine.rules import RuleBase
from cmn_studio.syntax.problog import read_query

FACTS = 1_000_000
DEPTH = 100_000

FACT_LINES = {
    "plain": "edge(n{i}, n{j}).",
    "probabilistic": "0.{p}::edge(n{i}, n{j}).",
    "nested": "0.{p}::edge(n{i}, at(n{j}, [{p}])).",
}
DEEP = {
    "counting": (
        "0.99999::step(N). down(0). down(N) :- N > 0, step(N), M is N - 1, down(M).",
        f"down({DEPTH})",
    ),
    "over a list": (
        "build(0, []). build(N, [N | T]) :- N > 0, M is N - 1, build(M, T)."
        " size([], 0). size([_ | T], N) :- size(T, M), N is M + 1.",
        f"build({DEPTH}, _L), size(_L, N)",
    ),
    "left-recursive": (
        f"n(0). n(Y) :- n(X), X < {DEPTH}, Y is X + 1. top :- n(X), X = {DEPTH}.",
        "top",
    ),
    "findall": (
        f"n(X) :- between(1, {DEPTH}, X).",
        "findall(X, n(X), _L), maplist(integer, _L), sum_list(_L, S)",
    ),
}
ENDLESS = {
    "answers": ("n(0). n(Y) :- n(X), Y is X + 1.", "n(Z)"),
    "calls": ("n(X) :- Y is X + 1, n(Y).", "n(0)"),
    "pairs of answers": ("n(1). n(Z) :- n(X), n(Y), Z is X + Y.", "n(Z)"),
    "random calls": ("0.5::n(X) :- Y is X + 1, \\+ n(Y).", "n(0)"),
    "a built-in": ("n(X) :- between(1, inf, X).", "n(Z)"),
    "growing answers": ("n(0). n(s(X)) :- n(X).", "n(Z)"),
    "growing calls": ("n(X) :- n(f(X, X)).", "n(a)"),
    "doubling open calls": ("n(X) :- n(f(X, X)).", "n(Z)"),
    "growing open lists": ("n([]). n([_ | T]) :- n(T).", "n(Z)"),
    "appended lists": ("n(L) :- append(L, [a], M), n(M).", "n([])"),
    "measured lists": ("n(L) :- length(L, N), n([N | L]).", "n([])"),
    "reversed lists": ("n(L) :- reverse([a | L], M), n(M).", "n([])"),
    "findall": ("n(X) :- Y is X + 1, findall(a, n(Y), _).", "n(0)"),
}
WORKLOADS = [
    ("sum.pl", "total(15, S)"),
    ("sum.pl", "total(40, S)"),
    ("addition.pl", "adds_up(15)"),
    ("addition.pl", "adds_up(100)"),
    ("grid.pl", "crossing(6)"),
    ("sudoku.pl", "valid"),
    ("scene.pl", "count(X, picked(X), N)"),
]


@contextmanager
def measured(label):
    start = time.process_time()
    yield
    spent = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{label:58}{spent * 1000:10.1f} ms{peak:8.0f} MB", flush=True)


def grounded(program, query):
    return ground(Grounder(RuleBase(program)), read_query(query))


def facts(kind):
    with measured("facts: the process's first answer, on a one-line program"):
        cmn.solve(cmn.Program.from_text("0.5::a. 0.5::b."), "a; b", device="cpu")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "facts.pl"
        with path.open("w") as file:
            for i in range(FACTS):
                print(FACT_LINES[kind].format(i=i, j=(i * 7 + 1) % FACTS, p=i % 997), file=file)
            print("two(X, Z) :- edge(X, Y), edge(Y, Z).", file=file)
        with measured(f"facts: load a million, {kind}"):
            program = cmn.Program.from_file(path)
    for query in ("two(n5, Z)", "edge(X, n36)"):
        with measured(f"  cmn.solve {query}"):
            cmn.solve(program, query, device="cpu")
    with measured("  cmn.Model two(X, n253)"):
        cmn.Model(program)("two(X, n253)")


def deep(kind):
    text, query = DEEP[kind]
    with measured(f"deep: ground {DEPTH:,} levels, {kind}"):
        (_,) = grounded(cmn.Program.from_text(text), query).answers


def endless(kind):
    text, query = ENDLESS[kind]
    with measured(f"endless: {kind}"), pytest.raises(cmn.StudioError, match="give it a bound"):
        grounded(cmn.Program.from_text(text), query)


def workloads(case):
    file, query = case
    program = cmn.Program.from_file(Path(os.environ["CMN_STUDIO_DATA"]) / "benchmarks" / file)
    with measured(f"workloads: ground {file} {query}"):
        grounded(program, query)


def main():
    groups = {facts: FACT_LINES, deep: DEEP, endless: ENDLESS}
    if "CMN_STUDIO_DATA" in os.environ:
        groups[workloads] = WORKLOADS
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for measure, cases in groups.items():
            if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
                for case in cases:
                    pool.submit(measure, case).result()


if __name__ == "__main__":
    main()
