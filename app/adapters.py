"""Builds the outside services that the settings name, or the demo's stand-ins for them."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Literal

import httpx
from pydantic import SecretStr

from app.leads.ports import Catalogue
from app.llm import LanguageModel, Price
from app.names import NameIndex
from app.photos.cutouts import CutoutModel
from app.photos.download import Downloader, GuardedDownloader
from app.photos.supplied import FindFile
from app.providers.brave import Brave
from app.providers.commons import Commons
from app.providers.gemini import FREE_CALLS_PER_DAY, Gemini
from app.providers.google import Google
from app.providers.llama import Llama
from app.providers.openai import OpenAICompatible
from app.providers.rekognition import AwsAccess, Rekognition
from app.providers.searxng import Searxng
from app.providers.serper import Serper
from app.providers.wikidata import Wikidata
from app.providers.wikimedia import SharedLimiterFactory, Wikimedia, user_agent
from app.proxies import Proxies, RoutingTransport
from app.rate_limits import LocalRateLimiter
from app.search.ports import ImageSource, Recogniser
from app.settings import Settings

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
    free_calls_per_day: int = 0
    """The quota of the seeing model's free tier, if it has one."""
    cutouts: CutoutModel | None = None
    find_file: FindFile | None = None
    """For a supplied Commons file, even if Commons is not among the sources."""


@asynccontextmanager
async def open_adapters(
    settings: Settings, shared_limiter: SharedLimiterFactory = lambda *_: None
) -> AsyncIterator[Adapters]:
    """Calls nothing. Without `shared_limiter`, rate limits hold for this process alone."""
    async with AsyncExitStack() as stack:
        proxies = Proxies.from_environment()
        client = await stack.enter_async_context(
            httpx.AsyncClient(transport=RoutingTransport(proxies, _POOL))
        )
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
            find_thumbnail=commons.thumbnail_of,
        )
        stack.push_async_callback(downloader.aclose)
        free = WikimediaServices(commons, Wikidata(wikimedia, url=settings.wikidata_url), downloader)
        builders = (_gemini, _llama, _openai) if not settings.demo or settings.demo_pays_for_files else ()
        models = {model.name: model for build in builders if (model := build(settings, client))}
        seeing_model = next((model for model in models.values() if model.sees), None)
        if settings.demo:
            yield _demo(settings, free, seeing_model)
            return

        rate = settings.rekognition_per_second
        limiter = shared_limiter(Rekognition.name, rate, 1) or LocalRateLimiter(rate, 1)
        rekognition = Rekognition(AwsAccess(region=settings.aws_region), limiter)
        stack.push_async_callback(rekognition.aclose)
        yield Adapters(
            sources=tuple(_source(name, settings, client) for name in settings.sources if name != "commons"),
            catalogue=commons if "commons" in settings.sources else None,
            recogniser=rekognition,
            downloader=downloader,
            index=free.index,
            planner_model=models.get(settings.planner_in_use),
            seeing_model=seeing_model,
            files_model=seeing_model,
            wikimedia=free,
            free_calls_per_day=FREE_CALLS_PER_DAY if Gemini.name in models else 0,
            cutouts=None if settings.screen_cutouts is False else CutoutModel(),
            find_file=commons.file,
        )


def _demo(settings: Settings, free: WikimediaServices, files_model: LanguageModel | None) -> Adapters:
    from app.demo import Demo

    demo = Demo(settings.demo_delay)
    return Adapters(
        sources=(demo.source,),
        catalogue=None,
        recogniser=demo.recogniser,
        downloader=demo.downloader,
        index=demo.index,
        planner_model=None,
        seeing_model=demo.model,
        files_model=files_model,
        wikimedia=free,
        examples=demo.examples,
    )


def _source(
    name: Literal["google", "serper", "brave", "searxng"], settings: Settings, client: httpx.AsyncClient
) -> ImageSource:
    match name:
        case "google":
            key, engine_id = _reveal(settings.google_api_key), _reveal(settings.google_engine_id)
            return Google(client, key=key, engine_id=engine_id, url=settings.google_url)
        case "serper":
            return Serper(client, key=_reveal(settings.serper_api_key), url=settings.serper_url)
        case "brave":
            return Brave(client, key=_reveal(settings.brave_api_key), url=settings.brave_url)
        case "searxng":
            return Searxng(client, url=_reveal(settings.searxng_url), engines=settings.searxng_engines)


def _gemini(settings: Settings, client: httpx.AsyncClient) -> LanguageModel | None:
    if not settings.gemini_api_key:
        return None
    key = _reveal(settings.gemini_api_key)
    return Gemini(client, key=key, model=settings.gemini_model, url=settings.gemini_url)


def _llama(settings: Settings, client: httpx.AsyncClient) -> LanguageModel | None:
    if not settings.cloudflare_api_token:
        return None
    account_id, token = _reveal(settings.cloudflare_account_id), _reveal(settings.cloudflare_api_token)
    return Llama(client, account_id=account_id, token=token, url=settings.cloudflare_url)


def _openai(settings: Settings, client: httpx.AsyncClient) -> LanguageModel | None:
    if not settings.openai_model:
        return None
    read, written = settings.openai_usd_per_million_in, settings.openai_usd_per_million_out
    return OpenAICompatible(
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
