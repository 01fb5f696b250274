"""The window of ``cmn.inspect``: its worker is the process that started it."""

import os
import sys
from pathlib import Path

from cmn_studio.errors import StudioError
from cmn_studio.studio.worker import Worker
from cmn_studio.ui.app import run


def parent_as_worker() -> Worker:
    # Keep the pipe to ourselves, so that nothing printed can corrupt a request.
    requests = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return Worker(host=(requests, os.fdopen(os.dup(sys.stdin.fileno()), "rb")))


if __name__ == "__main__":
    try:
        sys.exit(run(Path(sys.argv[1]), None, parent_as_worker()))
    except StudioError as error:
        sys.exit(str(error))
