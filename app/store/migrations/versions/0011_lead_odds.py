"""Count how each kind of lead fares, and remember the leads that failed."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "lead_odds",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("tries", sa.BigInteger(), nullable=False),
        sa.Column("hits", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("kind", name="pk_lead_odds"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "failed_leads",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("failed_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_failed_leads"),
        sqlite_with_rowid=False,
    )
