"""The worker's promises: order, cancelling, and ending with the window."""

import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import pytest

from cmn_studio.errors import Position, StudioError
from cmn_studio.progress import Progress, checkpoint, report
from cmn_studio.project import database
from cmn_studio.project.store import Store
from cmn_studio.studio import worker_main, worker_operations
from cmn_studio.studio.project import Project
from cmn_studio.studio.worker import Worker, _Process, describe_exit
from cmn_studio.studio.worker_messages import (
    Call,
    Cancel,
    Died,
    Dropped,
    Failed,
    Finished,
    Lane,
    Progressed,
    Request,
    read_messages,
)

PATIENCE = 60


class Script:
    """Stands in for the project, with operations whose timing a test controls."""

    def __init__(self, device):
        self.was_locked = False

    def run(self, call):
        (value,) = call.arguments
        if value == "endless":
            report(Progress("working", 0, 1, "begun"))
            while True:
                time.sleep(0.005)
                checkpoint()
        if value == "locked once":
            if self.was_locked:
                return "saved"
            self.was_locked = True
            report(Progress("saving", 0, 1, "locked"))
            raise StudioError(database._CAUSES[sqlite3.SQLITE_BUSY])
        if value == "bad input":
            raise StudioError("no such thing", Position("query", 1, 4))
        return 1 / value


class Lanes:
    """A server in this process, behind real pipes."""

    def __init__(self):
        (requests, self._requests), (self._replies, replies) = pipe(), pipe()
        server = worker_main.Server(replies, Project)
        self._thread = Thread(target=server.serve, args=(requests,), daemon=True)
        self._thread.start()
        self._incoming = read_messages(self._replies)

    def send(self, message):
        pickle.dump(message, self._requests)
        self._requests.flush()

    def ask(self, id_, lane, value, operation="divide"):
        self.send(Request(id_, Call(lane, Path(), operation, (value,))))

    def hear(self):
        return next(self._incoming)

    def close(self):
        self._requests.close()
        self._thread.join(PATIENCE)


def pipe():
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


@pytest.fixture
def lanes(monkeypatch):
    monkeypatch.setattr(worker_main, "Operator", Script)
    lanes = Lanes()
    yield lanes
    lanes.close()


def test_training_streams_progress_blocks_no_query_and_can_be_cancelled(lanes):
    lanes.ask(1, Lane.TRAINING, "endless")
    assert lanes.hear() == Progressed(1, Progress("working", 0, 1, "begun"))
    lanes.ask(2, Lane.QUERIES, 4)
    assert lanes.hear() == Finished(2, 0.25)
    lanes.send(Cancel(1))
    assert lanes.hear() == Dropped(1)


def test_an_edit_runs_beside_an_import_and_waits_only_if_that_holds_the_database(lanes):
    lanes.ask(1, Lane.FILES, "endless")
    lanes.hear()
    lanes.ask(2, Lane.EDITS, 4)
    assert lanes.hear() == Finished(2, 0.25)
    lanes.send(Request(3, Call(Lane.EDITS, Path(), "divide", ("locked once",), durable=True)))
    assert lanes.hear().progress.detail == "locked"
    lanes.send(Cancel(1))
    assert [lanes.hear(), lanes.hear()] == [Dropped(1), Finished(3, "saved")]


def test_the_newest_query_wins_but_only_over_its_own_kind(lanes):
    lanes.ask(1, Lane.QUERIES, "endless")
    lanes.hear()
    lanes.ask(2, Lane.QUERIES, 2, operation="other")
    lanes.ask(3, Lane.QUERIES, 4)
    assert [lanes.hear() for _ in range(3)] == [Dropped(1), Finished(2, 0.5), Finished(3, 0.25)]


def test_edits_all_run_in_order_and_faults_come_back_as_data(lanes):
    for id_, value in enumerate([1, "bad input", 0, 2]):
        lanes.ask(id_, Lane.EDITS, value)
    first, refused, broken, last = (lanes.hear() for _ in range(4))
    assert (first, last) == (Finished(0, 1), Finished(3, 0.5))
    assert str(refused.error) == "query:1:4: no such thing"
    assert "ZeroDivisionError" in broken.error.message


@pytest.fixture
def folder(tmp_path):
    Store.create(tmp_path / "project", "blank").close()
    return tmp_path / "project"


def saving(folder, title):
    return Call(Lane.EDITS, folder, "save_query", (title, "true"), durable=True)


def titles(folder):
    with Store(folder) as store:
        return list(store.saved_queries())


def test_a_killed_worker_is_replaced_and_edits_survive_it_and_the_close(folder):
    worker, heard = Worker("cpu"), SimpleQueue()
    worker.listener = heard.put
    os.kill(worker.pid, signal.SIGSTOP)
    first = worker.submit(saving(folder, "a"))
    training = worker.submit(Call(Lane.TRAINING, folder, "fine_tune"))
    os.kill(worker.pid, signal.SIGKILL)
    died, failed, finished = (heard.get(timeout=PATIENCE) for _ in range(3))
    assert died == Died("was killed, which often means that memory ran out")
    assert (type(failed), failed.id) == (Failed, training)
    assert finished == Finished(first, None)
    pid = worker.pid
    for title in "bcd":
        worker.submit(saving(folder, title))
    worker.close()
    assert titles(folder) == list("abcd")
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_an_edit_that_was_stored_but_not_confirmed_is_not_repeated(folder, monkeypatch):
    receive, heard, lost = Worker._receive, SimpleQueue(), []

    def lose_the_reply(worker, reply):
        if isinstance(reply, Finished) and reply.id == 3 and not lost:
            lost.append(reply)
            os.kill(worker.pid, signal.SIGKILL)
        else:
            receive(worker, reply)

    monkeypatch.setattr(Worker, "_receive", lose_the_reply)
    worker = Worker("cpu")
    worker.listener = heard.put
    for call in (
        saving(folder, "a"),
        saving(folder, "b"),
        Call(Lane.EDITS, folder, "undo", durable=True),
    ):
        worker.submit(call)
    while not (isinstance(last := heard.get(timeout=PATIENCE), Finished) and last.id == 3):
        pass
    worker.close()
    assert lost == [Finished(3, "Save the query “b”")]
    assert titles(folder) == ["a"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a.\nb(X) :- c(X, d\n\n% Next.\ne(f).\n", 2),
        ("b :- c(d,\ne(X) :-\n    f(X).\n", 1),
        ("b :- c\nd.\n", 1),
        ("b :-\nc,\nd ).\n", 3),
        ("b :-\n    c,\n    ).\n", 3),
    ],
)
def test_an_unfinished_clause_is_blamed_and_not_the_next(folder, text, line):
    with Project(folder) as project:
        (problem,) = worker_operations.problems(project, {"draft.pl": text})
    assert problem.position.line == line


def test_a_worker_that_cannot_start_says_why_and_is_not_restarted_for_ever(folder, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "nonsense")
    worker, heard = Worker(), SimpleQueue()
    worker.listener = heard.put
    worker.submit(Call(Lane.READS, folder, "info"))
    while isinstance(last := heard.get(timeout=PATIENCE), Died):
        pass
    assert last.error.message.startswith("the worker exited with code 1: ")
    assert worker.pid is None


def test_a_worker_that_dies_before_its_start_returns_is_not_taken_for_alive(monkeypatch):
    start, readers = _Process.__init__, []

    def start_slowly(process, *arguments):
        start(process, *arguments)
        readers.append(process._reader)
        process._reader.join(0.5)

    monkeypatch.setenv("PYTHONHASHSEED", "nonsense")
    monkeypatch.setattr(_Process, "__init__", start_slowly)
    worker = Worker()
    readers[0].join(PATIENCE)
    assert worker.pid is None


KILLED_WINDOW = """
import os, sys, time
from pathlib import Path
from cmn_studio.studio.worker import Worker
from cmn_studio.studio.worker_messages import Call, Lane

worker = Worker("cpu")
worker.listener = lambda reply: os.kill(os.getpid(), 9)
print(worker.pid, flush=True)
for title in range(30):
    worker.submit(Call(Lane.EDITS, Path(sys.argv[1]), "save_query", (str(title), "a"), {}, True))
time.sleep(60)
"""


def is_running(pid):
    """An orphan that nobody has reaped has ended all the same."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_killed_window_leaves_no_worker_and_its_edits_are_finished(folder):
    ran = subprocess.run([sys.executable, "-c", KILLED_WINDOW, folder], stdout=subprocess.PIPE)
    assert ran.returncode == -signal.SIGKILL
    deadline = time.monotonic() + PATIENCE
    while is_running(int(ran.stdout)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert titles(folder) == [str(number) for number in range(30)]


def test_a_crash_is_named():
    assert "Segmentation fault" in describe_exit(-signal.SIGSEGV, "")
