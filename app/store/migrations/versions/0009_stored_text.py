"""Bring stored tickets, digests, licences, leads and conversations into today's form."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from app.evidence.filters import is_free

revision = "0009"
down_revision = "0008"

_PAGE = 2000


def upgrade() -> None:
    connection = op.get_bind()
    if sa.inspect(connection).has_table("procrastinate_jobs"):
        op.execute("UPDATE procrastinate_jobs SET queue_name = 'search' WHERE queue_name = 'default'")
    # Digests are now made from another text. Only the kind is kept, so a retry still gets its first job.
    op.execute("UPDATE jobs SET request_digest = kind || ' ' WHERE request_digest IS NOT NULL")
    op.execute("DELETE FROM documents WHERE kind = 'model_quota'")  # nothing reads these
    _mark_free_photos(connection)
    _move_notes_into_listings(connection)
    _give_conversations_a_state(connection)


def _mark_free_photos(connection: sa.Connection) -> None:
    """Those whose licences were taken for unfree."""
    photos = sa.table("photos", sa.column("pk"), sa.column("listing"), sa.column("free", sa.Boolean))
    page = sa.select(photos.c.pk, photos.c.listing).where(~photos.c.free).order_by(photos.c.pk).limit(_PAGE)
    last = 0
    while rows := connection.execute(page.where(photos.c.pk > last)).all():
        free = [pk for pk, listing in rows if is_free(json.loads(listing).get("licence"))]
        connection.execute(sa.update(photos).where(photos.c.pk.in_(free)).values(free=True))
        last = rows[-1].pk


def _move_notes_into_listings(connection: sa.Connection) -> None:
    """Each lead's description and categories go where a photo keeps them too."""
    leads = sa.table("leads", sa.column("subject"), sa.column("files"))
    for subject in connection.scalars(sa.select(leads.c.subject)).all():
        this, files = leads.c.subject == subject, []
        stored = connection.scalars(sa.select(leads.c.files).where(this)).one()
        for file_id, listing, tags, *later in json.loads(stored):
            notes, width = later or ([], None)
            files.append([file_id, listing | {"notes": notes}, tags, width])
        connection.execute(leads.update().where(this).values(files=json.dumps(files, ensure_ascii=False)))


def _give_conversations_a_state(connection: sa.Connection) -> None:
    documents = sa.table("documents", sa.column("kind"), sa.column("id"), sa.column("data"))
    conversations = documents.c.kind == "conversation"
    stateless = conversations & ~documents.c.data.contains('"state":{')
    for id_, text in connection.execute(sa.select(documents.c.id, documents.c.data).where(stateless)).all():
        data = json.loads(text)
        stored = json.dumps(data | {"state": _state_of(data)}, ensure_ascii=False, separators=(",", ":"))
        connection.execute(documents.update().where(conversations, documents.c.id == id_), {"data": stored})


def _state_of(conversation: dict[str, Any]) -> dict[str, Any]:
    turns = conversation.get("turns", [])
    shown: dict[str, Any] = next((t for t in reversed(turns) if t.get("preview") or t.get("searchId")), {})
    choices = (choice for turn in turns for choice in turn.get("choices", ()))
    state = {
        "photosTakenOut": [choice["photoId"] for choice in choices if choice.get("photoId")],
        "draft": turns[-1].get("waiting") if turns else None,
    }
    if shown.get("preview"):
        return state | {"question": shown["preview"], "previewed": True}
    return state | {"searchId": conversation.get("searchId") or shown.get("searchId")}
