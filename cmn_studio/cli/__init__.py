"""The command line."""

import gc


def main() -> None:
    # Imported here, because the worker process loads this package too.
    from cmn_studio.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # Spares a last collection, which would take 0.2 s.
