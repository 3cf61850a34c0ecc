"""Changes to the demo's services, for the states that the demo never reaches by itself."""

import asyncio
from dataclasses import replace
from io import BytesIO

from PIL import Image

from app.adapters import WikimediaServices
from app.errors import ServiceError
from app.evidence.people import Person
from app.evidence.photos import Listing
from app.leads.mentions import Lead
from app.leads.ports import Files
from app.names.resolver import Match
from app.photos.download import Download
from app.search.ports import Results

MARKUP = '<img src=x onerror="window.hacked=1"></script>\''
HOSTILE_NAME = f"Ansel {MARKUP}"
_ANSEL = "Ansel Puffinwick"


class Wrapped:
    def __init__(self, inner):
        self._inner = inner

    def __getattr__(self, name):
        return getattr(self._inner, name)


class Source(Wrapped):
    """Can be held, emptied or made to fail. Photos of Ansel come with markup and `javascript:` addresses."""

    def __init__(self, inner):
        super().__init__(inner)
        self.open = asyncio.Event()
        self.queries = 0
        self.reset()

    def reset(self):
        self.failure = None
        self.barren = False
        self.open.set()

    def hold(self):
        """Until `open` is set. Then it finds nothing, which spares drawing the pictures."""
        self.open.clear()
        self.barren = True

    async def search(self, query):
        self.queries += 1
        await self.open.wait()
        if self.failure:
            raise self.failure
        if self.barren:
            return Results([], self.usd)
        listings = (await self._inner.search(query)).listings
        return Results([_hostile(each) if _ANSEL in each.title else each for each in listings], self.usd)


def _hostile(listing):
    script = "javascript:window.hacked=1"
    title = f"{listing.title} {MARKUP}"
    licence = f"{MARKUP} non-commercial"  # Any other label counts as free, and these photos are not.
    return replace(listing, title=title, author=MARKUP, licence=licence, page_url=script, licence_url=script)


def _renamed(person):
    return (
        replace(person, name=HOSTILE_NAME, aliases=(_ANSEL,), description=MARKUP)
        if person.name == _ANSEL
        else person
    )


class Index(Wrapped):
    async def people(self, ids):
        return {key: _renamed(person) for key, person in (await self._inner.people(ids)).items()}

    # The store takes a name from any look-up, and keeps it for every later test on the same site.
    describe = people

    async def people_titled(self, titles):
        return {key: _renamed(person) for key, person in (await self._inner.people_titled(titles)).items()}


class DownIndex(Wrapped):
    async def search(self, text):
        raise ServiceError("wikidata", "refused", "Wikidata refused the request.")


class Recogniser(Wrapped):
    async def recognise(self, jpeg):
        found = await self._inner.recognise(jpeg)
        return replace(found, sightings=tuple(replace(s, person=_renamed(s.person)) for s in found.sightings))


class RecogniserWithoutLinks(Wrapped):
    """Rekognition gives no Wikidata address for some people."""

    async def recognise(self, jpeg):
        found = await self._inner.recognise(jpeg)
        bare = (
            replace(s, person=Person(s.person.name, recognition_id=f"r{s.person.id}"))
            for s in found.sightings
        )
        return replace(found, sightings=tuple(bare))


class Wikimedia:
    """Three people who are not in the demo's cast, and two files that join them."""

    name = "commons"
    busy = False
    _people = (Person("Ada Example", "Q1"), Person("Bo Sample", "Q2"), Person("Cy Bridge", "Q3"))
    _files = (("M1", ("Ada Example", "Cy Bridge")), ("M2", ("Bo Sample", "Cy Bridge")))

    async def search(self, text):
        return [Match(p.id, p.name) for p in self._people if p.name.lower().startswith(text.lower())]

    async def people(self, ids):
        return {person.id: person for person in self._people if person.id in ids}

    async def with_word(self, word, fuzzy=False):
        return []

    describe = people

    async def people_titled(self, titles):
        return {person.name: person for person in self._people if person.name in titles}

    async def mentioning(self, names, offset=0):
        leads = (
            Lead(
                Listing(
                    "commons",
                    f"https://files.test/{key}",
                    f"https://commons.test/{key}",
                    key,
                    "Dot Lens",
                    "CC BY 4.0",
                    notes=categories,
                ),
                key,
            )
            for key, categories in self._files
            if set(names) <= set(categories)
        )
        return Files(tuple(leads), None)

    async def tagged(self, *_):
        return Files((), None)

    filed_under = tagged

    async def get(self, url, **limits):
        jpeg = BytesIO()
        Image.linear_gradient("L").resize((600, 400)).convert("RGB").save(jpeg, "JPEG")
        return Download(jpeg.getvalue(), "image/jpeg", url)


def stand_ins(adapters):
    wikimedia = Wikimedia()
    return replace(
        adapters,
        sources=(Source(adapters.sources[0]),),
        index=Index(adapters.index),
        recogniser=Recogniser(adapters.recogniser),
        wikimedia=WikimediaServices(wikimedia, wikimedia, wikimedia),
    )
