"""The unverified preview: what Wikimedia Commons suggests about two real people. It spends nothing."""

import asyncio
import hashlib
import hmac
import secrets
import time
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from urllib.parse import urlencode

from cachetools import TTLCache

from app.budget import FreeLedger, Wallet
from app.common.callers import Caller
from app.common.rate_limits import Requester, on_behalf_of
from app.errors import NotFound, ServiceError
from app.evidence.people import Person, fold
from app.evidence.photos import Listing
from app.evidence.views import PersonView
from app.leads.ports import Files
from app.leads.preview import LeadPreview, LeadStep, LeadView, preview_leads
from app.names.lookup import LONGEST_WAIT_SECONDS, People, require_two_names, require_two_people
from app.names.resolver import NameResolver
from app.photos.commons_files import COMMONS
from app.photos.loader import PictureLoader
from app.store import Store
from app.store.retention import DAY
from app.wiring import Product, picture_cache

PATH = "/api/leads/picture"
DEFAULT_WIDTH = 960

LONGEST_SECONDS = 90
# Commons is blamed for a missing first result only if it has had this long, outside our own queue.
_COMMONS_SECONDS = 10
_KEPT_SECONDS = 600
# With no contact, Wikimedia's rate limit makes the smaller number take about a minute.
_CALLS_WITH_CONTACT = 60
_CALLS_WITHOUT = 17

_TO_GO_LIVE = "To verify it, put AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in .env and search for the two."
_TO_SEARCH = "To verify it, search for the two: Rekognition then checks every face."
_CONTACT_ADVICE = (
    "Wikimedia allows 10 calls a minute until SAMEFRAME_CONTACT holds your email address, and then 200, "
    "with which a preview looks further and takes seconds."
)
_QUEUE_ADVICE = (
    "Nothing has been read yet, because other requests were ahead in this server's queue for Wikimedia. "
    "Ask again in a minute."
)


class LeadPictures:
    """Fetches only addresses that it has signed, or it would be anyone's image proxy."""

    def __init__(self, product: Product) -> None:
        self._settings = settings = product.settings
        self._pictures = PictureLoader(
            product.adapters.wikimedia.downloader, picture_cache(settings), threads=1
        )
        product.closing.push_async_callback(self._pictures.aclose)
        self._images = product.images

    def address_of(self, image_url: str) -> str:
        signature = self._sign(image_url, _today())
        return f"{self._settings.root_path}{PATH}?{urlencode({'source': image_url, 'signature': signature})}"

    async def picture(self, image_url: str, signature: str, width: int | None = None) -> bytes:
        """A JPEG. Raises NotFound, or PhotoSkipped if the host does not give it."""
        valid = (self._sign(image_url, day).encode() for day in (_today(), _today() - 1))
        if not any(hmac.compare_digest(each, signature.encode()) for each in valid):
            raise NotFound("That picture is not from a recent preview.")

        async def load() -> bytes:
            return (await self._pictures.fetch(Listing(COMMONS, image_url))).jpeg

        return await self._images.resized(image_url, load, width or DEFAULT_WIDTH)

    def _sign(self, image_url: str, day: int) -> str:
        return hmac.new(self._key, f"{day} {image_url}".encode(), "sha256").hexdigest()[:32]

    @cached_property
    def _key(self) -> bytes:
        """Processes with the same operator's token honour each other's signatures."""
        if not (token := self._settings.operator_token):
            return secrets.token_bytes(32)
        # Signatures are public, so testing a guess at the secret against one must be slow.
        return hashlib.scrypt(token.get_secret_value().encode(), salt=PATH.encode(), n=2**14, r=8, p=1)


def _today() -> int:
    return int(time.time() // DAY)


class ShownLead(LeadView):
    picture_url: str
    """Where Sameframe serves its picture, for a day or more."""


class ShownStep(LeadStep):
    lead: ShownLead


class Preview(LeadPreview):
    """Real photos, linked only by captions and tags. It has no scores and no boxes, and is never a chain."""

    steps: tuple[ShownStep, ...]
    samples: tuple[ShownLead, ...]
    """Files about either end."""
    advice: tuple[str, ...]
    """How to verify it, and how to make it quicker."""
    demo: bool
    """The server is in demo mode, so it cannot verify. The preview itself is real."""


class Previews:
    """It knows the real Wikidata and the real Commons, in demo mode too."""

    def __init__(self, product: Product) -> None:
        settings, store, wikimedia = product.settings, product.store, product.adapters.wikimedia
        self.pictures = LeadPictures(product)
        names = NameResolver(wikimedia.index, strict=True, metrics=product.metrics)
        self._people = People(names, store, product.lookups, demo=False)
        self._catalogue = wikimedia.catalogue
        self._directory = wikimedia.index
        self._recent = _RecentAnswers(store)
        self._evidence = store.evidence
        self._metrics = product.metrics
        self._calls = _CALLS_WITH_CONTACT if settings.contact else _CALLS_WITHOUT
        self._demo_example = next(iter(product.adapters.examples), None)
        self._advice = (
            _TO_GO_LIVE if self._demo_example else _TO_SEARCH,
            *([] if settings.contact else [_CONTACT_ADVICE]),
        )
        self._finished: TTLCache[tuple[str, str], LeadPreview] = TTLCache(200, _KEPT_SECONDS)

    async def resolve(
        self, caller: Caller, typed: Sequence[str], *, seconds: float = LONGEST_WAIT_SECONDS
    ) -> list[Person]:
        """Raises BadInput, Busy after `seconds`, or ServiceError within seconds if there is no network."""
        with self._offering_the_cast():
            return await self._people.resolve(caller, typed, seconds=seconds)

    async def growing(
        self, caller: Caller, a: str, b: str, *, seconds: float = LONGEST_SECONDS
    ) -> AsyncGenerator[Preview]:
        """Resolve the names, then give fuller and fuller previews: at least one, and none after `seconds`."""
        deadline = asyncio.get_running_loop().time() + seconds
        require_two_names(a, b)
        first, second = await self.resolve(caller, [a, b], seconds=min(seconds, LONGEST_WAIT_SECONDS))
        require_two_people(first, second)
        return self._look(caller, first, second, deadline)

    async def _look(self, caller: Caller, a: Person, b: Person, deadline: float) -> AsyncGenerator[Preview]:
        if kept := await self._kept(a, b):
            yield await self._shown(caller, kept)
            return
        requester, wallet = Requester(caller.owner), Wallet(FreeLedger(self._calls), self._metrics)
        look = preview_leads(a, b, self._catalogue, self._directory, self._recent, wallet)
        seconds = deadline - asyncio.get_running_loop().time()
        latest = await self._next(look, requester, wallet, deadline)
        if latest is None and seconds - requester.queued_seconds < _COMMONS_SECONDS:
            unread = LeadPreview(
                person_a=PersonView.of(a),
                person_b=PersonView.of(b),
                complete=False,
                people=(),
                steps=(),
                samples=(),
                done=False,
            )
            yield await self._shown(caller, unread, _QUEUE_ADVICE)
        elif latest is None:
            remedy = " ".join(("Try again in a minute.", *self._advice[1:]))
            raise ServiceError(
                "commons", "timeout", "Wikimedia Commons did not answer in time.", remedy=remedy
            )
        while latest:
            if latest.done:
                self._finished[a.id, b.id] = latest
            yield await self._shown(caller, latest)
            latest = await self._next(look, requester, wallet, deadline)

    async def _next(
        self, look: AsyncIterator[LeadPreview], requester: Requester, wallet: Wallet, deadline: float
    ) -> LeadPreview | None:
        with (
            on_behalf_of(requester),
            wallet.charging_extra_calls(),
            self._offering_the_cast(),
            suppress(TimeoutError),
        ):
            async with asyncio.timeout_at(deadline):
                return await anext(look, None)
        return None

    async def _kept(self, a: Person, b: Person) -> LeadPreview | None:
        kept = self._finished.get((a.id, b.id))
        if kept and await self._evidence.forgotten([Person(p.name, p.wikidata_id) for p in kept.people]):
            return None
        return kept

    async def _shown(self, caller: Caller, preview: LeadPreview, *more_advice: str) -> Preview:
        forgotten = await self._evidence.forgotten_names()
        others = {fold(person.name) for person in (preview.person_a, preview.person_b, *preview.people)}

        def shown(lead: LeadView) -> ShownLead:
            fields = dict(lead) | {"title": forgotten.redact(lead.title, others)}
            return ShownLead(**fields, picture_url=self.pictures.address_of(lead.image_url))

        ours = {
            "steps": [dict(step) | {"lead": shown(step.lead)} for step in preview.steps],
            "samples": [shown(lead) for lead in preview.samples if not forgotten.are_in(lead.title, others)],
            "advice": tuple(filter(None, map(caller.advice, (*self._advice, *more_advice)))),
            "demo": self._demo_example is not None,
        }
        return Preview.model_validate(dict(preview) | ours)

    @contextmanager
    def _offering_the_cast(self) -> Iterator[None]:
        try:
            yield
        except ServiceError as error:
            if self._demo_example:
                a, b = self._demo_example
                error.remedy += f" The demo's invented cast needs no network: try {a} and {b}."
            raise


class _RecentAnswers:
    """The previews' `LeadStore`. It is in memory, since a demo's database must hold nothing real."""

    def __init__(self, store: Store) -> None:
        self._evidence = store.evidence
        self._people: TTLCache[str, Person | None] = TTLCache(5000, _KEPT_SECONDS)

    async def files(self, keys: Collection[str]) -> Mapping[str, Files]:
        return {}

    async def keep_files(self, key: str, files: Files) -> None:
        """A finished preview is kept whole, so its pages need not be."""

    async def known(self, wikidata_ids: Collection[str]) -> Mapping[str, Person | None]:
        known = {key: self._people[key] for key in wikidata_ids if key in self._people}
        forgotten = await self._evidence.forgotten([person for person in known.values() if person])
        return {key: None if person in forgotten else person for key, person in known.items()}

    known_titles = known

    async def learn(self, people: Mapping[str, Person]) -> None:
        self._people.update({**people, **{person.name: person for person in people.values()}})

    async def learn_non_people(self, ids_or_titles: Collection[str]) -> None:
        self._people.update(dict.fromkeys(ids_or_titles))
