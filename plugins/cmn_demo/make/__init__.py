"""Makes the demo's files: ``python -m cmn_demo.make --help``."""
