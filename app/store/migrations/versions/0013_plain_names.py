"""Name tables and columns for what they hold, and update old digests, tickets and conversations."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    connection = op.get_bind()
    op.rename_table("paces", "rate_limits")
    op.execute("ALTER TABLE answers RENAME COLUMN ending TO suffix")
    op.execute("ALTER TABLE leads RENAME COLUMN scouted_at TO read_at")
    for table in ("leads", "non_people", "job_lookups"):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN wikidata_id TO subject")
    if connection.dialect.name == "postgresql":
        op.execute("ALTER TABLE rate_limits RENAME CONSTRAINT pk_paces TO pk_rate_limits")
    if sa.inspect(connection).has_table("procrastinate_jobs"):
        op.execute("UPDATE procrastinate_jobs SET queue_name = 'search' WHERE queue_name = 'default'")

    # Digests are now made from another text. Only the kind is kept, so a retry still gets its first job.
    op.execute("UPDATE jobs SET request_digest = kind || ' ' WHERE request_digest IS NOT NULL")

    documents = sa.table("documents", sa.column("kind"), sa.column("id"), sa.column("data"))
    conversations = documents.c.kind == "conversation"
    stateless = sa.select(documents.c.id, documents.c.data).where(
        conversations, ~documents.c.data.contains('"state":{')
    )
    for id_, text in connection.execute(stateless).all():
        data = json.loads(text)
        stored = json.dumps(data | {"state": _state_of(data)}, ensure_ascii=False, separators=(",", ":"))
        connection.execute(
            sa.update(documents).where(conversations, documents.c.id == id_).values(data=stored)
        )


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
