"""One module for each version of the project format."""
