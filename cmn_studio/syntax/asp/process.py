"""Grounds in a process of its own, since nothing can interrupt clingo's grounder from within."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import lru_cache

from cmn_studio.errors import BudgetError, Position, StudioError
from cmn_studio.progress import checkpoint
from cmn_studio.syntax.asp.components import enumerate_models
from cmn_studio.syntax.asp.ground_program import GroundProgram
from cmn_studio.syntax.asp.grounding import Grounding, Job

SECONDS = 8
"""Of processor time."""
GIGABYTES = 2
_SECONDS_PER_LOOK = 0.02


@lru_cache(maxsize=4)
def grounded(job: Job) -> GroundProgram:
    """Cached, since the editor's check and the next query ask for the same."""
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as child:
        try:
            output, errors = _reply(child, pickle.dumps((job, SECONDS)))
        finally:
            child.kill()
    if child.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
        message = f"clingo stopped while grounding: {cause or f'exit code {child.returncode}'}"
        raise StudioError(message, Position(job.files[0].name, 1, 1))
    result: GroundProgram | StudioError = pickle.loads(output)
    if isinstance(result, StudioError):
        raise result
    return result


def _reply(child: subprocess.Popen[bytes], request: bytes) -> tuple[bytes, bytes]:
    assert child.stdin
    with suppress(BrokenPipeError):  # Its standard error says why.
        child.stdin.write(request)
        child.stdin.flush()
    while True:
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=_SECONDS_PER_LOOK)
        checkpoint()


def _answer(result: GroundProgram | StudioError) -> None:
    sys.stdout.buffer.write(pickle.dumps(result))
    sys.stdout.buffer.flush()
    os._exit(0)


def _watch(grounding: Grounding, seconds: float, done: threading.Event) -> None:
    deadline = time.process_time() + seconds
    while not done.wait(_SECONDS_PER_LOOK):
        if time.process_time() > deadline:
            message = f"grounding passes the limit of {seconds:g} s at this rule"
            _answer(BudgetError(message, grounding.position))


def _ground(grounding: Grounding, seconds: float) -> GroundProgram:
    start, done = grounding.position, threading.Event()
    grounding.prepare()
    watcher = threading.Thread(target=_watch, args=(grounding, seconds, done), daemon=True)
    watcher.start()
    grounding.run()
    done.set()
    watcher.join()
    enumerate_models(program := grounding.result(), start)
    return program


def _serve() -> None:
    gc.disable()
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force.
            resource.setrlimit(resource.RLIMIT_AS, (GIGABYTES << 30, GIGABYTES << 30))
    job, seconds = pickle.load(sys.stdin.buffer)
    grounding = Grounding(job)
    try:
        _answer(_ground(grounding, seconds))
    except StudioError as error:
        _answer(type(error)(error.message, error.position or grounding.position))
    except MemoryError:
        message = f"grounding passes the limit of {GIGABYTES} GB at this rule"
        _answer(BudgetError(message, grounding.position))
    except RecursionError:
        _answer(BudgetError("the rules build terms that nest too deeply", grounding.position))


if __name__ == "__main__":
    _serve()
