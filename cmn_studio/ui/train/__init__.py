"""The panels of Train."""
