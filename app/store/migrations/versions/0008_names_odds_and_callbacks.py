"""Name tables and columns for what they hold, and add cooldowns, the odds of leads and callbacks."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.rename_table("paces", "rate_limits")
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE rate_limits RENAME CONSTRAINT pk_paces TO pk_rate_limits")
    op.execute("ALTER TABLE answers RENAME COLUMN ending TO suffix")
    op.execute("ALTER TABLE leads RENAME COLUMN scouted_at TO read_at")
    for table in ("leads", "non_people", "job_lookups"):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN wikidata_id TO subject")

    op.add_column("service_states", sa.Column("cooldown_until", sa.Double()))
    op.execute(
        "UPDATE service_states"
        " SET cooldown_until = (SELECT until FROM rests WHERE rests.service = service_states.service)"
        " WHERE failure IS NOT NULL AND service IN ('google', 'serper', 'brave')"
    )
    op.drop_table("rests")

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

    op.add_column("jobs", sa.Column("callback", sa.Text))
    op.create_table(
        "deliveries",
        sa.Column("job_id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "status", "url")),
        sa.Column("ended_at", sa.Double, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False, index=True),
    )
