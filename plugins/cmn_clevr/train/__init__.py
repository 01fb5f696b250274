"""Makes the shipped weights: ``python -m cmn_clevr.train --help``."""
