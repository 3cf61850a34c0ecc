"""Let a walk of the graph leave out photos by licence or year, and hold supplied photos."""

import json

import sqlalchemy as sa
from alembic import op

from app.evidence.filters import is_free

revision = "0006"
down_revision = "0005"

_PAGE = 2000


def upgrade() -> None:
    _add_filters()
    _add_supplied_photos()


def _add_filters() -> None:
    op.add_column("photos", sa.Column("free", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("photos", sa.Column("taken_year", sa.Integer))
    photos = sa.table("photos", sa.column("pk"), sa.column("listing"), sa.column("free"))
    page = sa.select(photos.c.pk, photos.c.listing).order_by(photos.c.pk).limit(_PAGE)
    connection, last = op.get_bind(), 0
    while rows := connection.execute(page.where(photos.c.pk > last)).all():
        free = [pk for pk, listing in rows if is_free(json.loads(listing).get("licence"))]
        connection.execute(sa.update(photos).where(photos.c.pk.in_(free)).values(free=True))
        last = rows[-1].pk


def _add_supplied_photos() -> None:
    op.add_column("photos", sa.Column("supplied", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "trials",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.Column("pair", sa.Text(), nullable=False),
        sa.Column("refused_from", sa.Double()),
        sa.Column("photo", sa.BigInteger()),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_trials_photo"),
        sa.PrimaryKeyConstraint("sha256", name="pk_trials"),
    )
    op.create_table(
        "supplied_photos",
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.Column("agreed", sa.Boolean()),
        sa.Column("others", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_supplied_photos_photo"),
        sa.PrimaryKeyConstraint("photo", name="pk_supplied_photos"),
    )
    op.create_table(
        "suppliers",
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_suppliers_photo"),
        sa.PrimaryKeyConstraint("photo", "owner", name="pk_suppliers"),
        sqlite_with_rowid=False,
    )
