"""The demo template."""
