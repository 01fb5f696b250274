"""The project folder: its database, undoable commands and file formats."""
