"""Move each stored lead's description and categories into its listing, where a photo keeps them too."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    leads, connection = sa.table("leads", sa.column("wikidata_id"), sa.column("files")), op.get_bind()
    for key in connection.scalars(sa.select(leads.c.wikidata_id)).all():
        this = leads.c.wikidata_id == key
        files = []
        for file_id, listing, tags, *later in json.loads(
            connection.scalars(sa.select(leads.c.files).where(this)).one()
        ):
            notes, width = later or ([], None)
            files.append([file_id, listing | {"notes": notes}, tags, width])
        connection.execute(leads.update().where(this).values(files=json.dumps(files, ensure_ascii=False)))
