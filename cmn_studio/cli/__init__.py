"""The command line."""


def main() -> None:
    # Imported here, because the worker process loads this package too.
    from cmn_studio.cli.app import run

    run()
