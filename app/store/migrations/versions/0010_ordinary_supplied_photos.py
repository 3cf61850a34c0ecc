"""Make supplied photos ordinary ones, and drop their trials and the queue for the operator's agreement."""

import json

import sqlalchemy as sa
from alembic import op

from app.evidence.fingerprint import Fingerprint

revision = "0010"
down_revision = "0009"

_NOT_AGREED = "SELECT photo FROM supplied_photos WHERE agreed IS NOT TRUE"
_ALSO_FOUND = sa.text("""
    SELECT pk, sha256, fingerprint, COALESCE(original, pk) AS original FROM photos
    WHERE NOT supplied AND (sha256 = :sha256 OR pk IN (
        SELECT theirs.photo FROM sightings one JOIN sightings two ON one.photo = two.photo
        JOIN pairs theirs ON theirs.person = one.person AND theirs.other = two.person WHERE one.photo = :pk
    )) ORDER BY pk
""")
_NAMES = sa.text("SELECT name FROM sightings JOIN people ON person = pk WHERE photo = :pk ORDER BY face")
_UNFINISHED = sa.text("SELECT id, request FROM jobs WHERE ended_at IS NULL AND owner != 'operator'")
_jobs = sa.table("jobs", sa.column("id"), sa.column("request"))
_photos = sa.table("photos", *map(sa.column, ("pk", "sha256", "query", "original")))


def upgrade() -> None:
    _set_aside_the_unagreed()
    _make_ordinary()
    op.create_table(
        "face_marks",
        sa.Column("photo", sa.BigInteger(), nullable=False),
        sa.Column("marks", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["photo"], ["photos.pk"], name="fk_face_marks_photo"),
        sa.PrimaryKeyConstraint("photo", name="pk_face_marks"),
    )
    op.execute("INSERT INTO face_marks SELECT photo, others FROM supplied_photos WHERE others != ''")
    for table in ("trials", "suppliers", "supplied_photos"):
        op.drop_table(table)
    op.drop_column("photos", "supplied")


def _set_aside_the_unagreed() -> None:
    """Their suppliers' results stand. As its own repost, with no bands, no search ever meets such a photo."""
    # Anyone else's result that shows one was made before the operator took the agreement back.
    op.execute(f"""
        INSERT INTO rejections SELECT jobs.owner, photos.pk, MAX(jobs.created_at)
        FROM photos JOIN job_pictures ON photo_id = photos.id JOIN jobs ON jobs.id = job_id
        WHERE photos.pk IN ({_NOT_AGREED}) AND original IS NULL
        AND (photos.pk, jobs.owner) NOT IN (SELECT photo, owner FROM suppliers)
        GROUP BY jobs.owner, photos.pk ON CONFLICT DO NOTHING
    """)
    op.execute(f"UPDATE photos SET original = pk WHERE original IS NULL AND pk IN ({_NOT_AGREED})")
    # What the operator has rejected must still be known by its look.
    set_aside = "SELECT pk FROM photos WHERE original = pk AND NOT rejected"
    for table in ("bands", "job_photos"):
        op.execute(f"DELETE FROM {table} WHERE photo IN ({set_aside})")

    connection = op.get_bind()
    for job_id, text in connection.execute(_UNFINISHED).all():
        if (request := json.loads(text)).pop("supply", None):
            connection.execute(_jobs.update().where(_jobs.c.id == job_id).values(request=json.dumps(request)))


def _make_ordinary() -> None:
    connection = op.get_bind()
    for row in connection.execute(sa.text("SELECT * FROM photos WHERE supplied")).all():
        sha256, look = row.sha256.removeprefix("supplied:"), Fingerprint.from_bytes(row.fingerprint)
        copies = [
            found
            for found in connection.execute(_ALSO_FOUND, {"pk": row.pk, "sha256": sha256})
            if found.sha256 == sha256 or look.matches(Fingerprint.from_bytes(found.fingerprint))
        ]
        # Hashes are unique, and are looked up in lower case. In capitals, one gives way to a full record.
        gives_way = row.original == row.pk or any(copy.sha256 == sha256 for copy in copies)
        changes = {
            "sha256": sha256.upper() if gives_way else sha256,
            "query": " ".join(connection.scalars(_NAMES, {"pk": row.pk})),
            # Unless it becomes a repost, one picture would confirm itself.
            "original": row.original or (copies[0].original if copies else None),
        }
        connection.execute(_photos.update().where(_photos.c.pk == row.pk).values(changes))
    reposts = "SELECT pk FROM photos WHERE supplied AND original IS NOT NULL"
    op.execute(f"DELETE FROM pairs WHERE photo IN ({reposts})")
    op.execute("""
        INSERT INTO rejections SELECT owner, original, rejected_at FROM rejections JOIN photos ON pk = photo
        WHERE supplied AND original != pk ON CONFLICT DO NOTHING
    """)
    op.execute(f"DELETE FROM rejections WHERE photo IN ({reposts} AND original != pk)")
