"""Keep a cooldown with its service's state, and mark the photos whose licences were taken for unfree."""

import json

import sqlalchemy as sa
from alembic import op

from app.evidence.licences import is_free

revision = "0008"
down_revision = "0007"

_PAGE = 2000


def upgrade() -> None:
    op.add_column("service_states", sa.Column("cooldown_until", sa.Double()))
    op.execute(
        "UPDATE service_states"
        " SET cooldown_until = (SELECT until FROM rests WHERE rests.service = service_states.service)"
        " WHERE failure IS NOT NULL AND service IN ('google', 'serper', 'brave')"
    )
    op.drop_table("rests")
    op.execute("DELETE FROM documents WHERE kind = 'model_quota'")  # nothing reads these

    photos = sa.table("photos", sa.column("pk"), sa.column("listing"), sa.column("free", sa.Boolean))
    page = sa.select(photos.c.pk, photos.c.listing).where(~photos.c.free).order_by(photos.c.pk).limit(_PAGE)
    connection, last = op.get_bind(), 0
    while rows := connection.execute(page.where(photos.c.pk > last)).all():
        free = [pk for pk, listing in rows if is_free(json.loads(listing).get("licence"))]
        connection.execute(sa.update(photos).where(photos.c.pk.in_(free)).values(free=True))
        last = rows[-1].pk
