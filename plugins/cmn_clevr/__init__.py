"""The clevr template."""
