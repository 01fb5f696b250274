"""Alembic migrations, numbered from 0001.

Stored patches name tables and columns, so a migration that changes those of existing content
must also empty the ``commands`` table.
"""
