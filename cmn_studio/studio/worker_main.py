"""The worker process: reads requests from standard input and runs them in lanes."""

import faulthandler
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import IO

from cmn_studio.errors import Position, StudioError, UsersFault
from cmn_studio.progress import Cancelled, Progress, Watcher, checkpoint, watched_by
from cmn_studio.studio.project import Project
from cmn_studio.studio.worker_messages import (
    Cancel,
    Dropped,
    Failed,
    Finished,
    Lane,
    Progressed,
    Reply,
    Request,
    read_messages,
)
from cmn_studio.studio.worker_operations import Operator

PROGRESS_SECONDS = 0.05
GIVE_WAY_SECONDS = 0.3
SWITCH_SECONDS = 0.001
_BUSY = "another command is still changing the project"


@dataclass
class Job:
    request: Request
    cancelled: Event = field(default_factory=Event)
    ended: Event = field(default_factory=Event)
    last_report: float = 0.0


class Server:
    def __init__(self, replies: IO[bytes], open_project: Callable[[Path], Project]) -> None:
        self._replies = replies
        self._sending = Lock()
        self._jobs: dict[int, Job] = {}
        self._queues: dict[Lane, SimpleQueue[Job | None]] = {lane: SimpleQueue() for lane in Lane}
        self._threads = [
            Thread(
                target=self._run_lane,
                args=(queue, Operator(open_project)),
                name=lane.value,
                daemon=True,
            )
            for lane, queue in self._queues.items()
        ]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """For a process that goes on: waits for the lanes, which close their projects."""
        for queue in self._queues.values():
            queue.put(None)
        for thread in self._threads:
            thread.join()

    def serve(self, requests: IO[bytes]) -> None:
        """Returns once the window has gone and its durable calls are done."""
        for message in read_messages(requests):
            if not isinstance(message, Cancel):
                self._accept(message)
            elif job := self._jobs.get(message.id):
                job.cancelled.set()
        left = list(self._jobs.values())
        for job in left:
            if not job.request.call.durable:
                job.cancelled.set()
        for job in left:
            if job.request.call.durable:
                job.ended.wait()

    def _accept(self, request: Request) -> None:
        call = request.call
        if call.lane.newest_wins:
            for older in self._jobs_in(call.lane):
                if older.request.call.operation == call.operation:
                    older.cancelled.set()
        job = self._jobs[request.id] = Job(request)
        self._queues[call.lane].put(job)

    def _jobs_in(self, lane: Lane) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.request.call.lane is lane]

    def _run_lane(self, queue: SimpleQueue[Job | None], operator: Operator) -> None:
        while job := queue.get():
            self._send(self._run(job, operator))
            del self._jobs[job.request.id]
            job.ended.set()
        operator.close()

    def _run(self, job: Job, operator: Operator) -> Reply:
        request = job.request
        try:
            with watched_by(Watcher(lambda progress: self._report(job, progress), job.cancelled)):
                checkpoint()
                return Finished(request.id, self._run_beside_imports(job, operator))
        except Cancelled:
            return Dropped(request.id)
        except StudioError as error:
            return _failure(request, error.message, error.position, error.traceback)
        except OSError as error:
            return _failure(request, str(error))
        except Exception as error:
            fault = UsersFault(request.call.operation, error)
            return _failure(request, fault.message, None, fault.traceback)

    def _run_beside_imports(self, job: Job, operator: Operator) -> object:
        """A large import holds the database for longer than a command waits for it."""
        call = job.request.call
        while True:
            imports = self._jobs_in(Lane.FILES) if call.durable else []
            try:
                return operator.run(call)
            except StudioError as error:
                if not imports or _BUSY not in error.message:
                    raise
                imports[0].ended.wait()

    def _report(self, job: Job, progress: Progress) -> None:
        now = time.monotonic()
        if progress.detail is not None or now - job.last_report >= PROGRESS_SECONDS:
            job.last_report = now
            self._send(Progressed(job.request.id, progress))
        for lane in job.request.call.lane.gives_way_to:
            if urgent := self._jobs_in(lane):
                urgent[-1].ended.wait(GIVE_WAY_SECONDS)

    def _send(self, reply: Reply) -> None:
        try:
            message = pickle.dumps(reply)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            message = pickle.dumps(Failed(reply.id, StudioError(f"unsendable result: {error}")))
        try:
            with self._sending:
                self._replies.write(message)
                self._replies.flush()
        except (OSError, ValueError):
            pass  # The window has gone; its durable calls must still run.


def _failure(
    request: Request, message: str, position: Position | None = None, traceback: str = ""
) -> Failed:
    # A subclass of the error may live in a module that the window must not import.
    error = StudioError(message, position)
    error.traceback = traceback
    return Failed(request.id, error)


def main() -> None:
    # Keep the pipe to ourselves, so that a module's print() cannot corrupt a reply.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # Ctrl+C reaches the whole process group, and the window decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable()
    # Threads that spin between torch's operations take cores from the window and other lanes.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    sys.setswitchinterval(SWITCH_SECONDS)
    Server(replies, partial(Project, device=sys.argv[1] or None)).serve(sys.stdin.buffer)
    # A normal exit would wait for, or crash in, a lane that is inside a native kernel.
    os._exit(0)


if __name__ == "__main__":
    main()
