"""Adds what the readers found to a project, whatever the format, without duplicates."""
