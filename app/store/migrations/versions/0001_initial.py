"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "answers",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("first_id", sa.Text(), nullable=False),
        sa.Column("last_id", sa.Text(), nullable=False),
        sa.Column("ending", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("examined", sa.Boolean(), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
        sa.Column("keep_seconds", sa.Double(), nullable=False),
        sa.Column("keep_until", sa.Double(), nullable=False),
        sa.Column("people", sa.Text(), nullable=False),
        sa.Column("listings", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("pk", name="pk_answers"),
    )
    op.create_index("ix_answers_first_id", "answers", ["first_id"])
    op.create_index("ix_answers_job_id", "answers", ["job_id"])
    op.create_index("ix_answers_last_id", "answers", ["last_id"])
    op.create_table(
        "claims",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("call", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("micro_usd", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("job_id", "number", name="pk_claims"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_claims_day", "claims", ["day"])
    op.create_table(
        "days",
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("micro_usd", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", name="pk_days"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("parent_id", sa.Text(), nullable=True),
        sa.Column("idempotency_key", sa.Text(), nullable=True),
        sa.Column("request_digest", sa.Text(), nullable=True),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("crashes", sa.Integer(), nullable=False),
        sa.Column("last_seq", sa.Integer(), nullable=False),
        sa.Column("search_calls", sa.Integer(), nullable=False),
        sa.Column("rekognition_calls", sa.Integer(), nullable=False),
        sa.Column("llm_calls", sa.Integer(), nullable=False),
        sa.Column("free_calls", sa.Integer(), nullable=False),
        sa.Column("micro_usd", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("ended_at", sa.Double(), nullable=True),
        sa.Column("budgets", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["parent_id"], ["jobs.id"], name="fk_jobs_parent_id", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("owner", "idempotency_key", name="uq_jobs_owner_idempotency_key"),
    )
    op.create_index("ix_jobs_owner_created_at", "jobs", ["owner", "created_at"])
    op.create_index("ix_jobs_parent_id", "jobs", ["parent_id"])
    op.create_index("ix_jobs_status_created_at", "jobs", ["status", "created_at"])
    op.create_table(
        "leads",
        sa.Column("wikidata_id", sa.Text(), nullable=False),
        sa.Column("scouted_at", sa.Double(), nullable=False),
        sa.Column("next_offset", sa.Integer(), nullable=True),
        sa.Column("files", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("wikidata_id", name="pk_leads"),
    )
    op.create_table(
        "leases",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_leases"),
    )
    op.create_table(
        "non_people",
        sa.Column("wikidata_id", sa.Text(), nullable=False),
        sa.Column("learned_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("wikidata_id", name="pk_non_people"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "paces",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("starts", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_paces"),
    )
    op.create_table(
        "pairs",
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.Column("other", sa.BigInteger(), nullable=False),
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("person", "other", "photo", name="pk_pairs"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "people",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("photo_count", sa.Integer(), nullable=False),
        sa.Column("forgotten", sa.Boolean(), nullable=False),
        sa.Column("learned_at", sa.Double(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("wikidata_id", sa.Text(), nullable=True),
        sa.Column("recognition_id", sa.Text(), nullable=True),
        sa.Column("imdb_id", sa.Text(), nullable=True),
        sa.Column("aliases", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("sitelinks", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("pk", name="pk_people"),
    )
    op.create_table(
        "photos",
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("original", sa.BigInteger(), nullable=True),
        sa.Column("standing", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("rejected", sa.Boolean(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("found_at", sa.Double(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("listing", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["original"], ["photos.pk"], name="fk_photos_original"),
        sa.PrimaryKeyConstraint("pk", name="pk_photos"),
        sa.UniqueConstraint("id", name="uq_photos_id"),
        sa.UniqueConstraint("sha256", name="uq_photos_sha256"),
    )
    op.create_index("ix_photos_original", "photos", ["original"])
    op.create_table(
        "rests",
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("service", name="pk_rests"),
    )
    op.create_table(
        "stamp",
        sa.Column("mode", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("mode", name="pk_stamp"),
    )
    op.create_table(
        "addresses",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_addresses_photo"),
        sa.PrimaryKeyConstraint("digest", name="pk_addresses"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "bands",
        sa.Column("band", sa.BigInteger(), nullable=False),
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_bands_photo"),
        sa.PrimaryKeyConstraint("band", "photo", name="pk_bands"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "documents",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.Column("data", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_documents_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("kind", "id", name="pk_documents"),
    )
    op.create_index("ix_documents_expires_at", "documents", ["expires_at"])
    op.create_index("ix_documents_job_id", "documents", ["job_id"])
    op.create_index("ix_documents_owner_kind_updated_at", "documents", ["owner", "kind", "updated_at"])
    op.create_table(
        "events",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_events_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "seq", name="pk_events"),
    )
    op.create_table(
        "holds",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("answer", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["answer"], ["answers.pk"], name="fk_holds_answer", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_holds_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "answer", name="pk_holds"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_holds_answer", "holds", ["answer"])
    op.create_table(
        "job_lookups",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("what", sa.Text(), nullable=False),
        sa.Column("wikidata_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_job_lookups_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "what", "wikidata_id", name="pk_job_lookups"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "job_photos",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_job_photos_job_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_job_photos_photo"),
        sa.PrimaryKeyConstraint("job_id", "photo", name="pk_job_photos"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "person_ids",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["person"], ["people.pk"], name="fk_person_ids_person", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_person_ids"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_person_ids_person", "person_ids", ["person"])
    op.create_table(
        "person_names",
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["person"], ["people.pk"], name="fk_person_names_person", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("folded", "person", name="pk_person_names"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_person_names_person", "person_names", ["person"])
    op.create_table(
        "rejections",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.Column("rejected_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_rejections_photo"),
        sa.PrimaryKeyConstraint("owner", "photo", name="pk_rejections"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_rejections_photo", "rejections", ["photo"])
    op.create_table(
        "sightings",
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.Column("face", sa.Integer(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("box_left", sa.Double(), nullable=False),
        sa.Column("box_top", sa.Double(), nullable=False),
        sa.Column("box_width", sa.Double(), nullable=False),
        sa.Column("box_height", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["person"], ["people.pk"], name="fk_sightings_person"),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_sightings_photo"),
        sa.PrimaryKeyConstraint("photo", "face", name="pk_sightings"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_sightings_person", "sightings", ["person"])
