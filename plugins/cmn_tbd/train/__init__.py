"""Trains the stem and the modules on rendered scenes."""
