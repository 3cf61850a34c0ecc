"""Every table. A change here needs a migration.

Times are seconds since the epoch, money is whole micro-dollars, and JSON is text. A column named `pk`
is a row number that never leaves the store.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from app.store.sql import Key, Serial, StorableText

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


def _required(name: str, *definition: Any, **options: Any) -> Column[Any]:
    return Column(name, *definition, nullable=False, **options)


def _part_of(parent: str) -> ForeignKey:
    return ForeignKey(parent, ondelete="CASCADE")


def _clustered(name: str, *columns: Column[Any]) -> Table:
    """A table of small rows, which SQLite then keeps in the order of their primary key."""
    return Table(name, metadata, *columns, sqlite_with_rowid=False)


stamp = Table("stamp", metadata, Column("mode", Text, primary_key=True))

jobs = Table(
    "jobs",
    metadata,
    Column("id", Key, primary_key=True),
    _required("kind", Text),
    _required("status", Text),
    _required("owner", Key),
    Column("parent_id", Key, ForeignKey("jobs.id", ondelete="SET NULL"), index=True),
    Column("idempotency_key", Key),
    Column("request_digest", Key),
    _required("attempt", Integer, default=0),
    _required("crashes", Integer, default=0),
    _required("last_seq", Integer, default=0),
    _required("search_calls", Integer, default=0),
    _required("rekognition_calls", Integer, default=0),
    _required("llm_calls", Integer, default=0),
    _required("free_calls", Integer, default=0),
    _required("micro_usd", BigInteger, default=0),
    _required("created_at", Double),
    Column("started_at", Double),
    Column("ended_at", Double),
    _required("budgets", Text),
    _required("request", Text),
    Column("result", Text),
    Column("error", Text),
    # Perhaps an address, so it is erased a day after the ending.
    Column("client", Key),
    _required("turn", Integer, server_default="0"),
    Column("batch_id", Key),
    Column("batch_row", Integer),
    Column("callback", Text),
    UniqueConstraint("owner", "idempotency_key"),
    Index(None, "batch_id", "batch_row"),
    Index(None, "kind", "turn"),
    Index(None, "client", "kind", "turn"),
    Index(None, "owner", "created_at"),
    Index(None, "status", "created_at"),
)

# Endings that are still to be posted. One outlives its job, so it has no foreign key.
deliveries = Table(
    "deliveries",
    metadata,
    Column("job_id", Key, primary_key=True),
    _required("kind", Text),
    _required("status", Text),
    _required("url", Text),
    _required("ended_at", Double),
    _required("tries", Integer),
    _required("due_at", Double, index=True),
)

events = Table(
    "events",
    metadata,
    Column("job_id", Key, _part_of("jobs.id"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    _required("name", Text),
    _required("data", Text),
)

# Claims outlive their job: deleting a search does not take back what it cost.
claims = _clustered(
    "claims",
    Column("job_id", Key, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    _required("day", Text, index=True),
    _required("call", Text),
    _required("service", Key),
    _required("micro_usd", BigInteger),
)

days = _clustered("days", Column("day", Text, primary_key=True), _required("micro_usd", BigInteger))

# What the visitors at one address have spent.
visitor_days = _clustered(
    "visitor_days",
    Column("day", Text, primary_key=True),
    Column("client", Key, primary_key=True),
    _required("micro_usd", BigInteger),
)

people = Table(
    "people",
    metadata,
    Column("pk", Serial, primary_key=True),
    _required("photo_count", Integer, default=0),
    _required("forgotten", Boolean, default=False),
    Column("learned_at", Double),
    _required("name", StorableText),
    Column("wikidata_id", Key),
    Column("recognition_id", StorableText),
    Column("imdb_id", StorableText),
    _required("aliases", Text),
    Column("description", StorableText),
    Column("sitelinks", Integer),
)

# Every id that a person has had: `Q1`, `rek:abc`, `imdb:nm1`.
person_ids = _clustered(
    "person_ids",
    Column("id", Key, primary_key=True),
    _required("person", BigInteger, _part_of("people.pk"), index=True),
)

person_names = _clustered(
    "person_names",
    Column("folded", Key, primary_key=True),
    Column("person", BigInteger, _part_of("people.pk"), primary_key=True, index=True),
)

photos = Table(
    "photos",
    metadata,
    Column("pk", Serial, primary_key=True),
    _required("id", Key, unique=True),
    _required("sha256", Key, unique=True),
    # Set on a repost, which shares its original's standing and rejections and makes no pairs. A photo that is
    # its own repost is kept only for the results that show it.
    Column("original", BigInteger, ForeignKey("photos.pk"), index=True),
    _required("standing", Text),
    _required("reason", StorableText),
    _required("rejected", Boolean, default=False),
    _required("width", Integer),
    _required("height", Integer),
    _required("found_at", Double),
    _required("fingerprint", LargeBinary),
    _required("query", StorableText),
    _required("listing", Text),
    # Copied from the listing, so that a walk of the graph can obey a search's filters.
    _required("free", Boolean, server_default=false()),
    Column("taken_year", Integer),
    _required("all_recognised", Boolean, server_default=false()),
)

addresses = _clustered(
    "addresses",
    Column("digest", Text, primary_key=True),
    _required("photo", BigInteger, ForeignKey("photos.pk")),
)

bands = _clustered(
    "bands",
    Column("band", BigInteger, primary_key=True),
    Column("photo", BigInteger, ForeignKey("photos.pk"), primary_key=True),
)

sightings = _clustered(
    "sightings",
    Column("photo", BigInteger, ForeignKey("photos.pk"), primary_key=True),
    Column("face", Integer, primary_key=True),
    _required("person", BigInteger, ForeignKey("people.pk"), index=True),
    _required("confidence", Double),
    _required("box_left", Double),
    _required("box_top", Double),
    _required("box_width", Double),
    _required("box_height", Double),
)

# An index for walking the graph: each two people whom a photo proves, in both orders.
pairs = _clustered(
    "pairs",
    Column("person", BigInteger, primary_key=True),
    Column("other", BigInteger, primary_key=True),
    Column("photo", BigInteger, primary_key=True),
    _required("confidence", Double),
)

rejections = _clustered(
    "rejections",
    Column("owner", Key, primary_key=True),
    Column("photo", BigInteger, ForeignKey("photos.pk"), primary_key=True, index=True),
    _required("rejected_at", Double),
)

# Salted digests of people who were recognised in a supplied photo and have no sighting in it, so that
# forgetting one of them withholds the photo. No row is ever added.
face_marks = Table(
    "face_marks",
    metadata,
    Column("photo", BigInteger, ForeignKey("photos.pk"), primary_key=True),
    _required("marks", Text),
)

job_photos = _clustered(
    "job_photos",
    Column("job_id", Key, _part_of("jobs.id"), primary_key=True),
    Column("photo", BigInteger, ForeignKey("photos.pk"), primary_key=True),
)

# The photos that a result shows. Their pictures may be kept for as long as any job holds them.
job_pictures = _clustered(
    "job_pictures",
    Column("job_id", Key, _part_of("jobs.id"), primary_key=True),
    Column("photo_id", Key, primary_key=True, index=True),
)

pictures = Table(
    "pictures",
    metadata,
    Column("photo_id", Key, primary_key=True),
    _required("size", Integer),
    _required("jpeg", LargeBinary),
)

# The Wikidata ids and names that a job read about or looked up itself.
job_lookups = _clustered(
    "job_lookups",
    Column("job_id", Key, _part_of("jobs.id"), primary_key=True),
    Column("what", Text, primary_key=True),
    Column("subject", Key, primary_key=True),
)

answers = Table(
    "answers",
    metadata,
    Column("pk", Serial, primary_key=True),
    _required("job_id", Key, index=True),
    _required("first_id", Key, index=True),
    _required("last_id", Key, index=True),
    _required("suffix", Text),
    _required("source", Key),
    _required("examined", Boolean, default=False),
    _required("asked_at", Double),
    _required("keep_seconds", Double),
    _required("keep_until", Double),
    _required("people", Text),
    Column("listings", Text),
)

# An answer's listings stay for as long as a job that holds them runs.
holds = _clustered(
    "holds",
    Column("job_id", Key, _part_of("jobs.id"), primary_key=True),
    Column("answer", BigInteger, _part_of("answers.pk"), primary_key=True, index=True),
)

# The pages read of one search of Commons. `subject` is the tag that was searched for, or `name:` and the
# folded name.
leads = Table(
    "leads",
    metadata,
    Column("subject", Key, primary_key=True),
    _required("read_at", Double),
    Column("next_offset", Integer),
    _required("files", Text),
)

# How often each kind of lead was tried, and how often it proved the two people whom it named.
lead_odds = _clustered(
    "lead_odds",
    Column("kind", Text, primary_key=True),
    _required("tries", BigInteger),
    _required("hits", BigInteger),
)

# Leads whose pictures are dead or unusable, by a digest of their address.
failed_leads = _clustered(
    "failed_leads", Column("digest", Text, primary_key=True), _required("failed_at", Double)
)

# Wikidata ids, and titles of Wikipedia articles, that are no person's.
non_people = _clustered(
    "non_people", Column("subject", Key, primary_key=True), _required("learned_at", Double)
)

# How each outside service's last call went.
service_states = Table(
    "service_states",
    metadata,
    Column("service", Key, primary_key=True),
    _required("called_at", Double),
    Column("failure", Text),
    Column("cooldown_until", Double),
)

sessions = Table("sessions", metadata, Column("digest", Key, primary_key=True), _required("until", Double))

documents = Table(
    "documents",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Key, primary_key=True),
    _required("owner", Key),
    _required("name", StorableText),
    Column("job_id", Key, _part_of("jobs.id"), index=True),
    _required("created_at", Double),
    _required("updated_at", Double),
    Column("expires_at", Double, index=True),
    _required("data", Text),
    Column("content", LargeBinary),
    Index(None, "owner", "kind", "updated_at"),
)

leases = Table(
    "leases",
    metadata,
    Column("key", Key, primary_key=True),
    _required("holder", Text),
    _required("until", Double),
)

rate_limits = Table("rate_limits", metadata, Column("name", Key, primary_key=True), _required("starts", Text))
