"""Keep the size of each image. Those already imported get theirs when imported again."""

from alembic import op
from sqlalchemy import Boolean, Column, Integer

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("inputs", Column("width", Integer))
    op.add_column("inputs", Column("height", Integer))
    op.add_column("inputs", Column("size_is_assumed", Boolean))
    op.execute("DELETE FROM commands")
