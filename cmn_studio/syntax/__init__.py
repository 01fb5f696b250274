"""One reader and writer per notation."""
