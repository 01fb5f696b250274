"""Makes the shipped vocabulary and heads from GQA: ``python -m cmn_photos.train``."""
