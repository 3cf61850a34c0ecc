"""Key a folder's paid answers by the model that gave them, and no longer by the schema's name."""

import hashlib
import json

import sqlalchemy as sa
from alembic import op

from app.settings import load_settings

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    connection = op.get_bind()
    documents = sa.table("documents", *map(sa.column, ("kind", "id", "name", "data", "job_id")))
    jobs = sa.table("jobs", sa.column("id"), sa.column("request"))
    answers = (documents.c.kind == "annotation_answer") & (documents.c.name != "")
    if not (ids := connection.scalars(sa.select(documents.c.id).where(answers)).all()):
        return
    # Only the service was stored, so each answer is taken to be from the model that is set for it now.
    settings = load_settings()
    models = {
        "gemini": (settings.gemini_model or "gemini-3.5-flash-lite").removeprefix("models/"),
        "openai": settings.openai_model,
    }
    stored = sa.select(documents.c.data, jobs.c.request).join_from(
        documents, jobs, jobs.c.id == documents.c.job_id
    )
    for id_ in ids:
        this = answers & (documents.c.id == id_)
        result, request = map(json.loads, connection.execute(stored.where(this)).one())
        schema, service = request["definition"], result["model"]
        del schema["name"]
        schema["jsonSchema"].pop("title", None)
        question = [request["asset"]["uploadId"], service, models.get(service), schema, request["options"]]
        key = hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()
        connection.execute(sa.update(documents).where(this).values(name=key))
