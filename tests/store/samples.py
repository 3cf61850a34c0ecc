import hashlib
import itertools
import random
import uuid
from dataclasses import replace
from datetime import UTC, datetime

from app.budget import Budgets
from app.evidence.fingerprint import Fingerprint
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Sighting
from app.search.request import SearchRequest

ADA = Person("Ada Example", "Q900000001", "ada1")
BO = Person("Bo Sample", "Q900000002", "bo2")
CY = Person("Cy Bridge", "Q900000003", "cy3")
DI = Person("Di Span", "Q900000004", "di4")
ED = Person("Ed Apart", "Q900000005", "ed5")

_numbers = itertools.count()


def listing(title="At the gala"):
    number = next(_numbers)
    return Listing("google", f"https://img.example/{number}.jpg", f"https://news.example/{number}", title)


def photo(*people, confidence=95.0, **changes):
    """A photo unlike any other."""
    cells = random.Random(next(_numbers)).randbytes(256)
    made = Photo(
        id=str(uuid.uuid4()),
        sha256=hashlib.sha256(cells).hexdigest(),
        fingerprint=Fingerprint(800, 600, cells),
        width=800,
        height=600,
        listing=listing(),
        query=" ".join(person.name for person in people),
        found_at=datetime(2026, 5, 1, 12, tzinfo=UTC),
        sightings=tuple(Sighting(p, confidence, Box(i / 100, 0.2, 0.1, 0.3)) for i, p in enumerate(people)),
    )
    return replace(made, **changes)


def again(original):
    """The same bytes, found and recognised afresh."""
    return replace(original, id=str(uuid.uuid4()), listing=listing())


def repost(original):
    """The same picture in other bytes."""
    return replace(again(original), sha256=uuid.uuid4().hex * 2)


async def new_job(store, owner="me", *, ends=(ADA, BO), kind="search", budgets=None, **options):
    request = SearchRequest(person_a=ends[0], person_b=ends[1])
    job, _ = await store.jobs.create(kind, owner, request, budgets or Budgets(), **options)
    return job


async def running_job(store, owner="me", **options):
    return await store.jobs.begin((await new_job(store, owner, **options)).id)


async def new_search_store(store, owner="me", *, reuse=True, **options):
    return store.for_search(await running_job(store, owner, **options), reuse)


async def between(memory, a, b, *, hops=6, threshold=80, avoid=()):
    """The ids of the photos behind the stored chains."""
    avoided = [person.id for person in avoid]
    return ids(await memory.between([a.id], [b.id], hops=hops, threshold=threshold, avoid=avoided))


def ids(photos):
    return {one.id for one in photos}
