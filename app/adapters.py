"""Builds the outside services that the settings name, or the demo's stand-ins for them."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import httpx
from pydantic import SecretStr

from app.common.llm import LanguageModel, Price
from app.common.proxies import Proxies, RoutingTransport
from app.common.rate_limits import LocalRateLimiter
from app.leads.ports import Catalogue
from app.names.resolver import NameIndex
from app.photos.commons_files import FindFile
from app.photos.cutouts import CutoutModel
from app.photos.download import Downloader, GuardedDownloader
from app.providers.commons import Commons
from app.providers.gemini import FREE_CALLS_PER_DAY, Gemini
from app.providers.llama import Llama
from app.providers.openai import OpenAICompatible
from app.providers.rekognition import Rekognition
from app.providers.web_search import Brave, Google, Searxng, Serper
from app.providers.wikidata import Wikidata
from app.providers.wikimedia import Wikimedia, user_agent
from app.search.ports import ImageSource, Recogniser
from app.settings import Settings
from app.store import Store

# httpx's pool does work in proportion to its idle connections on every request.
_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=20)


@dataclass(frozen=True)
class WikimediaServices:
    """The real Wikimedia, in either mode. The unverified preview reads it, and nothing is paid."""

    catalogue: Catalogue
    index: NameIndex
    downloader: Downloader


@dataclass(frozen=True)
class Adapters:
    sources: tuple[ImageSource, ...]
    catalogue: Catalogue | None
    recogniser: Recogniser
    downloader: Downloader
    index: NameIndex
    planner_model: LanguageModel | None
    seeing_model: LanguageModel | None
    """Checks scenes and reads pictures, whichever model plans. Its `sees` turns false if it proves not to."""
    files_model: LanguageModel | None
    """Reads the user's own text and files. It is never the demo's model, which would invent its answers."""
    wikimedia: WikimediaServices
    examples: tuple[tuple[str, str], ...] = ()
    cutouts: CutoutModel | None = None
    find_file: FindFile | None = None
    """For a supplied Commons file, even if Commons is not among the sources."""
    callback_sender: GuardedDownloader | None = None
    """None unless callbacks can be signed."""


@asynccontextmanager
async def open_adapters(settings: Settings, store: Store | None = None) -> AsyncIterator[Adapters]:
    """Calls nothing. Without a store, rate limits and what is learned of a service are not shared."""
    shared_limiter = store.shared_limiter if store else lambda *_: None
    async with AsyncExitStack() as stack:
        proxies = Proxies.from_environment()
        transport = RoutingTransport(proxies, _POOL)
        client = await stack.enter_async_context(httpx.AsyncClient(transport=transport))
        wikimedia = Wikimedia(
            client,
            contact=settings.contact,
            per_minute=settings.wikimedia_rate_limit,
            shared_limiter=shared_limiter,
        )
        commons = Commons(wikimedia, url=settings.commons_url)
        downloader = GuardedDownloader(
            settings.trusted_image_hosts,
            user_agent(settings.contact),
            proxies=proxies,
            find_file=commons.file,
        )
        stack.push_async_callback(downloader.aclose)
        free = WikimediaServices(commons, Wikidata(wikimedia, url=settings.wikidata_url), downloader)
        sender = None
        if settings.webhook_secret:
            sender = GuardedDownloader(settings.callback_hosts, "Sameframe", proxies=proxies)
            stack.push_async_callback(sender.aclose)
        uses_models = not settings.demo or settings.demo_pays_for_files
        models = {model.name: model for model in _models(settings, client)} if uses_models else {}
        seeing_model = next((model for model in models.values() if model.sees), None)
        files_model = seeing_model or next(iter(models.values()), None)
        in_either_mode = partial(Adapters, files_model=files_model, wikimedia=free, callback_sender=sender)
        if settings.demo:
            yield _demo(settings, in_either_mode)
            return

        rate = settings.rekognition_per_second
        limiter = shared_limiter(Rekognition.name, rate, 1) or LocalRateLimiter(rate, 1)
        rekognition = Rekognition(limiter)
        stack.push_async_callback(rekognition.aclose)
        yield in_either_mode(
            sources=tuple(_sources(settings, client, store)),
            catalogue=commons if "commons" in settings.sources else None,
            recogniser=rekognition,
            downloader=downloader,
            index=free.index,
            planner_model=models.get(settings.planner_in_use),
            seeing_model=seeing_model,
            cutouts=CutoutModel() if settings.screen_cutouts else None,
            find_file=commons.file,
        )


def _demo(settings: Settings, in_either_mode: partial[Adapters]) -> Adapters:
    from app.demo import Demo

    demo = Demo(settings.demo_delay)
    return in_either_mode(
        sources=(demo.source,),
        catalogue=None,
        recogniser=demo.recogniser,
        downloader=demo.downloader,
        index=demo.index,
        planner_model=None,
        seeing_model=demo.model,
        examples=demo.examples,
    )


def _sources(settings: Settings, client: httpx.AsyncClient, store: Store | None) -> Iterator[ImageSource]:
    for name in settings.sources:
        match name:
            case "google":
                key, engine_id = _reveal(settings.google_api_key), _reveal(settings.google_engine_id)
                yield Google(client, key=key, engine_id=engine_id, url=settings.google_url)
            case "serper":
                key, states = _reveal(settings.serper_api_key), store.service_states if store else None
                yield Serper(client, key=key, url=settings.serper_url, cooldowns=states)
            case "brave":
                yield Brave(client, key=_reveal(settings.brave_api_key), url=settings.brave_url)
            case "searxng":
                yield Searxng(client, url=_reveal(settings.searxng_url), engines=settings.searxng_engines)


def _models(settings: Settings, client: httpx.AsyncClient) -> Iterator[LanguageModel]:
    if key := settings.gemini_api_key:
        yield Gemini(client, key=_reveal(key), model=settings.gemini_model, url=settings.gemini_url)
    if token := settings.cloudflare_api_token:
        account_id = _reveal(settings.cloudflare_account_id)
        yield Llama(client, account_id=account_id, token=_reveal(token), url=settings.cloudflare_url)
    if settings.openai_model:
        read, written = settings.openai_usd_per_million_in, settings.openai_usd_per_million_out
        yield OpenAICompatible(
            client,
            model=settings.openai_model,
            url=settings.openai_url,
            key=_reveal(settings.openai_api_key) if settings.openai_api_key else None,
            vision=settings.openai_vision,
            price=None if read is None or written is None else Price(read, written),
            least_seconds=settings.openai_timeout_seconds or 0,
        )


def _reveal(value: SecretStr | str | None) -> str:
    assert value is not None, "Settings refuses a service whose keys are half set."
    return value.get_secret_value() if isinstance(value, SecretStr) else value


@dataclass(frozen=True)
class DailyQuota:
    """Keeps the second half of a model's calls each day for scene checks, which have the weaker fallback."""

    store: Store
    service: str
    calls: int
    is_assumed: bool

    async def used(self) -> int:
        """At most. Charges are booked by the UTC day, and a quota's day may begin at midnight Pacific."""
        first = (datetime.fromtimestamp(self.store.db.now(), UTC) - timedelta(hours=8)).date()
        spends = await self.store.spending.recent(2)
        return sum(spend.calls for spend in spends if spend.service == self.service and spend.day >= first)

    async def allows_a_plan(self) -> bool:
        """A key that has answered more than the assumed quota is not a free one."""
        used = await self.used()
        return used < self.calls // 2 or (self.is_assumed and used > self.calls)


def daily_quota(settings: Settings, adapters: Adapters, store: Store) -> DailyQuota | None:
    """Only a model that both plans and checks scenes has a quota to share between the two."""
    model, given = adapters.seeing_model, settings.model_calls_per_day
    if model is None or model is not adapters.planner_model:
        return None
    calls = FREE_CALLS_PER_DAY if given is None and model.name == Gemini.name else given
    return DailyQuota(store, model.name, calls, is_assumed=given is None) if calls else None
