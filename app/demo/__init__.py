"""An invented cast behind the same interfaces as the real services. Nothing here touches the network."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import chain, pairwise, zip_longest
from random import Random
from typing import Any

from app import features
from app.common.llm import Medium, Prompt, Reply
from app.demo.world import CAST, SCENES, SOURCE, Scene, identify
from app.errors import PhotoSkipped, ServiceError
from app.evidence.people import Person, fold
from app.evidence.photos import Sighting
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.leads.ports import Article
from app.names.matching import by_fame
from app.names.resolver import Match
from app.photos.download import MAX_BYTES, Download, OnStart
from app.search.ports import Recognition, Results

_SEARCH_SECONDS = 0.9
_LISTED = [scene for scene in SCENES if scene.listed]

_DOWNLOAD_SECONDS = 0.45
_PICTURES = {
    **{scene.listing.image_url: (scene.picture, "image/webp") for scene in SCENES},
    **{scene.repost.image_url: (scene.reposted_picture, "image/jpeg") for scene in SCENES},
}
_PAGES = {listing.page_url: scene for scene in SCENES for listing in (scene.listing, scene.repost)}

_RECOGNITION_SECONDS = 0.6

_ANSWER_SECONDS = 0.8
_USD_PER_PICTURE = 0.0003
_USD_PER_ANSWER = 0.0004

_PEOPLE = {person.id: person for person in by_fame(character.person for character in CAST.values())}
_EXAMPLES = (("marigold", "barnaby"), ("cosmo", "mimi"), ("odile", "ylva"), ("otis", "hither"))
_UNLISTED = next(scene for scene in SCENES if not scene.listed)


class _Slow:
    """`delay` scales the pauses that make a search watchable. With 0 there are none."""

    def __init__(self, delay: float) -> None:
        self._delay = delay


class DemoSource(_Slow):
    """Image search. Like a real one, it also returns dead links and reposts."""

    name = SOURCE
    states_licences = True
    usd = 0.001
    keep_seconds = 86_400.0

    async def search(self, query: Query) -> Results:
        rng = Random(query.key)
        await asyncio.sleep(self._delay * _SEARCH_SECONDS * rng.uniform(0.7, 1.3))
        ids = sorted(person.id for person in query.people)
        together = [scene for scene in _LISTED if len(ids) > 1 and all(map(scene.shows, ids))]
        in_turn = chain.from_iterable(zip_longest(*(_photos_of(person_id, rng) for person_id in ids)))
        scenes = [*together, *(scene for scene in in_turn if scene and scene not in together)]
        if any(scene.kind == "cut-out" for scene in together):
            # With a true chain in the same results, the search might never need to check the cut-out.
            scenes = [scene for scene in scenes if scene in together or len(scene.characters) == 1]
        listings = [scene.listing for scene in scenes]
        if scenes and (junk := rng.choice((scenes[0].dead_link, scenes[0].repost, None))):
            listings.insert(IMAGES_PER_PAID_QUERY - 1, junk)
        return Results(listings[:IMAGES_PER_PAID_QUERY], self.usd)


def _photos_of(person_id: str, rng: Random) -> list[Scene]:
    """Those with well-known company tend to come first, as in a real ranking."""

    def prominence(scene: Scene) -> float:
        company = (each.person.sitelinks or 0 for each in scene.characters if each.person.id != person_id)
        return max(company, default=20) * rng.uniform(0.6, 1.4)

    scenes = [scene for scene in _LISTED if scene.kind == "real" and scene.shows(person_id)]
    return sorted(scenes, key=prominence, reverse=True)


class DemoDownloader(_Slow):
    """The web: each picture, and the article that it illustrates."""

    async def get(
        self, url: str, *, max_bytes: int = MAX_BYTES, source: str = "", on_start: OnStart | None = None
    ) -> Download:
        if on_start:
            on_start()
        await asyncio.sleep(self._delay * _DOWNLOAD_SECONDS * Random(url).uniform(0.2, 1.8))
        if url in _PICTURES:
            read, content_type = _PICTURES[url]
            return Download(await asyncio.to_thread(read), content_type, url)
        if url in _PAGES:
            return Download(_article(_PAGES[url]).encode(), "text/html; charset=utf-8", url)
        raise PhotoSkipped("gone", "The host answered with status 404.")


def _article(scene: Scene) -> str:
    people = "; ".join(f"{each.person.name}, {each.person.description}" for each in scene.characters)
    paragraphs = (
        f"{scene.title}. The setting is {scene.setting}.",
        f"The picture shows, from left to right: {people}.",
        "This article comes from The Daily Invention, which exists only in Sameframe's demo. "
        "The people, the place and the occasion are all invented.",
    )
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    title = escape(scene.title)
    head = f'<title>{title}</title><meta property="og:image" content="{scene.listing.image_url}">'
    return f"<!doctype html><html>{head}<article><h1>{title}</h1>{body}</article></html>"


class DemoRecogniser(_Slow):
    """Rekognition. It knows the demo's pictures, and nobody in any other."""

    name = "rekognition"
    usd = 0.001
    rate_limiter = None

    async def recognise(self, jpeg: bytes) -> Recognition:
        scene, _ = await asyncio.gather(
            asyncio.to_thread(identify, jpeg), asyncio.sleep(self._delay * _RECOGNITION_SECONDS)
        )
        if scene is None:
            return Recognition(())
        rng = Random(f"scores {scene.number}")
        # Faces are smaller in a crowd, and score lower.
        lowest = 91 if len(scene.characters) < 3 else 84
        sightings, strangers = [], []
        for character, box in zip(scene.characters, scene.faces, strict=True):
            if character.recognised:
                # Rekognition gives a name and ids. The rest has to come from the directory.
                person = replace(character.person, aliases=(), description=None, sitelinks=None)
                sightings.append(Sighting(person, round(rng.triangular(lowest, 99.9, 99), 1), box))
            else:
                strangers.append(box)
        return Recognition(tuple(sightings), tuple(strangers))


class DemoIndex:
    """Wikidata. It knows the cast and nobody else, so a real name gets no invented evidence."""

    name = "demo"
    busy = False

    async def people(self, wikidata_ids: Sequence[str]) -> dict[str, Person]:
        return {id_: _PEOPLE[id_] for id_ in wikidata_ids if id_ in _PEOPLE}

    describe = people

    async def people_titled(self, titles: Sequence[str]) -> dict[str, Person]:
        return {person.name: person for person in _PEOPLE.values() if person.name in titles}

    async def articles(self, titles: Sequence[str]) -> dict[str, Article]:
        people = await self.people_titled(titles)
        return {title: Article(person.id, person.sitelinks or 0) for title, person in people.items()}

    async def with_word(self, word: str, *, fuzzy: bool = False) -> list[str]:
        return [p.id for p in _PEOPLE.values() if any(fold(word) in name.split() for name in p.names)]

    async def search(self, text: str) -> list[Match]:
        """From the start of any word, since the cast's names are new to everyone."""
        start = f" {fold(text)}"
        return [
            Match(person.id, name)
            for person in _PEOPLE.values()
            if (name := next((n for n in (person.name, *person.aliases) if start in f" {fold(n)}"), None))
        ]

    async def by_article(self, language: str, title: str) -> Person | None:
        return None


class DemoModel(_Slow):
    """A scripted model that sees. It knows what is in the demo's pictures, and answers from that."""

    name = model = "demo model"
    sees = True

    def most_usd(self, prompt: Prompt) -> float:
        return _USD_PER_ANSWER + _USD_PER_PICTURE * len(prompt.media)

    async def complete(self, prompt: Prompt) -> Reply:
        answer, _ = await asyncio.gather(
            asyncio.to_thread(_answer, prompt), asyncio.sleep(self._delay * _ANSWER_SECONDS)
        )
        return Reply(json.dumps(answer), self.most_usd(prompt))


def _answer(prompt: Prompt) -> dict[str, Any]:
    if '"single_scene"' in json.dumps(dict(prompt.schema)):
        return _check_scenes(prompt)
    for script in features.load("demo", "answer"):
        if (answer := script(prompt)) is not None:
            return dict(answer)
    raise ServiceError(DemoModel.name, "unscripted", "The demo's model has no script for that question.")


def _check_scenes(prompt: Prompt) -> dict[str, Any]:
    findings = [
        {"_system_asset_source_uuid": label.split()[-1], "single_scene": scene.kind == "real"}
        for label, picture in pairwise(prompt.parts)
        if isinstance(label, str) and isinstance(picture, Medium) and (scene := identify(picture.data))
    ]
    return {"document": {}, "per_image": findings}


class Demo:
    examples = tuple((CAST[a].person.name, CAST[b].person.name) for a, b in _EXAMPLES)
    supplied_example = (
        (_UNLISTED.characters[0].person.name, _UNLISTED.characters[1].person.name),
        _UNLISTED.listing.page_url,
    )
    """Two people, and the address of an article with a photo of them that no search finds."""

    def __init__(self, delay: float = 1) -> None:
        self.source = DemoSource(delay)
        self.recogniser = DemoRecogniser(delay)
        self.downloader = DemoDownloader(delay)
        self.model = DemoModel(delay)
        self.index = DemoIndex()
