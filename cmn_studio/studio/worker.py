"""Starts the worker process, sends it calls and replaces it when it dies. No torch, no Qt."""

import itertools
import pickle
import signal
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from threading import RLock, Thread
from typing import IO

from cmn_studio.errors import StudioError
from cmn_studio.studio.worker_messages import (
    Begun,
    Call,
    Cancel,
    Died,
    Dropped,
    Failed,
    Progressed,
    Reply,
    Request,
    read_messages,
)

CLOSING_SECONDS = 3.0
SAVING_SECONDS = 60.0
DURABLE_RETRIES = 5
_NOT_REPEATED = ("fine_tune", "import_paths", "retrieve")

Listener = Callable[[Reply | Died], None]
Streams = tuple[IO[bytes], IO[bytes]]


class Worker:
    """``listener`` is called from a thread of this object, and must not block.

    With ``host``, the streams for requests and replies, a running process is the first worker.
    """

    def __init__(self, device: str | None = None, host: Streams | None = None) -> None:
        self.listener: Listener = lambda message: None
        self._device = device
        self._lock = RLock()
        self._ids = itertools.count(1)
        self._open: dict[int, Request] = {}
        self._deaths: Counter[int] = Counter()
        self._cancelled: set[int] = set()
        self._closed = False
        self._process: _Channel | None = None
        with self._lock:  # It may die at once, and must be recorded before its death is.
            if host:
                self._process = _Channel(host, self._receive, self._recover)
            self._running()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def submit(self, call: Call) -> int:
        """Returns at once, with the id that the replies will carry."""
        with self._lock:
            request = Request(next(self._ids), call)
            if not self._closed:
                self._running().send(request)
                self._open[request.id] = request
        return request.id

    def cancel(self, request_id: int) -> None:
        with self._lock:
            if request_id in self._open and self._process:
                self._cancelled.add(request_id)
                self._process.send(Cancel(request_id))

    def close(self) -> None:
        """Waits for the durable calls, abandons the rest, and leaves no process."""
        with self._lock:
            self._closed = True
            process, self._process = self._process, None
            saving = any(request.call.durable for request in self._open.values())
        if process:
            process.stop(SAVING_SECONDS if saving else CLOSING_SECONDS)

    def _running(self) -> "_Channel":
        if self._process is None:
            self._process = _Process(self._device, self._receive, self._recover)
        return self._process

    def _receive(self, reply: Reply) -> None:
        if not isinstance(reply, Progressed):
            with self._lock:
                self._open.pop(reply.id, None)
                self._deaths.pop(reply.id, None)
                self._cancelled.discard(reply.id)
        elif isinstance(begun := reply.progress.detail, Begun):
            with self._lock:
                call = replace(self._open[reply.id].call, begun_at=begun.revision)
                self._open[reply.id] = Request(reply.id, call)
            return
        self.listener(reply)

    def _recover(self, reason: str, had_replied: bool) -> None:
        with self._lock:
            if self._closed:
                return
            self._process = None
            self.listener(Died(reason))
            # One that dies while starting would die again, so it waits until it is needed.
            if had_replied:
                self._running()
            for request in list(self._open.values()):
                self._deaths[request.id] += 1
                if request.id in self._cancelled:
                    self._receive(Dropped(request.id))
                elif self._deaths[request.id] <= _retries(request.call):
                    self._running().send(request)
                else:
                    self._receive(Failed(request.id, StudioError(f"the worker {reason}")))


def _retries(call: Call) -> int:
    """Any call may be what kills the worker, so none is repeated for ever."""
    if call.durable:
        return DURABLE_RETRIES
    return 0 if call.operation in _NOT_REPEATED else 1


class _Channel:
    """One life of the worker. It ends by itself when its requests are closed."""

    pid: int | None = None

    def __init__(
        self,
        streams: Streams,
        on_reply: Callable[[Reply], None],
        on_exit: Callable[[str, bool], None],
    ) -> None:
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._writer = _start(lambda: self._write(streams[0]))
        self._reader = _start(lambda: self._read(streams[1], on_reply, on_exit))

    def send(self, message: Request | Cancel) -> None:
        self._outbox.put(pickle.dumps(message))

    def stop(self, patience: float) -> None:
        self._outbox.put(None)
        self._writer.join(patience)

    def _cause_of_end(self) -> str:
        return "was your script, which has ended"

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            for message in iter(self._outbox.get, None):
                stream.write(message)
                stream.flush()

    def _read(
        self,
        stream: IO[bytes],
        on_reply: Callable[[Reply], None],
        on_exit: Callable[[str, bool], None],
    ) -> None:
        had_replied = False
        with stream:
            for reply in read_messages(stream):
                had_replied = True
                on_reply(reply)
        cause = self._cause_of_end()
        self._outbox.put(None)
        on_exit(cause, had_replied)


class _Process(_Channel):
    def __init__(
        self,
        device: str | None,
        on_reply: Callable[[Reply], None],
        on_exit: Callable[[str, bool], None],
    ) -> None:
        # -P keeps the current folder, which may be a stranger's project, off the import path.
        command = [sys.executable, "-P", "-m", "cmn_studio.studio.worker_main", device or ""]
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        self.pid = self._child.pid
        self._last_words: deque[str] = deque(maxlen=1)
        self._relay = _start(self._relay_errors)
        assert self._child.stdin
        assert self._child.stdout
        super().__init__((self._child.stdin, self._child.stdout), on_reply, on_exit)

    def stop(self, patience: float) -> None:
        self._outbox.put(None)
        try:
            self._child.wait(patience)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        self._reader.join(CLOSING_SECONDS)

    def _cause_of_end(self) -> str:
        code = self._child.wait()
        self._relay.join(CLOSING_SECONDS)
        return describe_exit(code, "".join(self._last_words))

    def _relay_errors(self) -> None:
        assert self._child.stderr
        with self._child.stderr as stream:
            for raw in stream:
                line = raw.decode(errors="replace")
                if line.strip():
                    self._last_words.append(line.strip())
                with suppress(OSError, ValueError):
                    sys.stderr.write(line)


def describe_exit(code: int, last_words: str) -> str:
    """Completes the sentence "the worker ..."."""
    if code >= 0:
        return f"exited with code {code}" + (f": {last_words}" if last_words else "")
    if code == -signal.SIGKILL:
        return "was killed, which often means that memory ran out"
    return f"was ended by signal {-code} ({signal.strsignal(-code)})"


def _start(work: Callable[[], None]) -> Thread:
    thread = Thread(target=work, daemon=True)
    thread.start()
    return thread
