"""One reader for each file format. Readers give plain entries and never see the database."""
