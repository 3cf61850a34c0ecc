"""Builds the product from its settings, once, and closes it again."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from typing import Any, Literal, Self, TypeVar, cast

from app import features
from app.adapters import Adapters, daily_quota, open_adapters
from app.budget import Budgets
from app.common.callers import Caller, ClientRateLimiter, Role
from app.common.metrics import Metrics
from app.common.scratch import remove_abandoned
from app.common.shapes import Shape
from app.common.tasks import stop_tasks
from app.common.wording import DEMO_NOTICE
from app.errors import BadSettings
from app.exports.pack import Packs
from app.jobs.manager import JobManager
from app.names.lookup import People
from app.names.resolver import NameResolver
from app.photos.gallery import ImageCache, Photos
from app.photos.loader import Backpressure, PictureCache, PictureLoader
from app.photos.scene_check import ModelSceneChecker
from app.photos.supplied import SuppliedPictureFinder
from app.planner import ModelPlanner
from app.search.ports import Services
from app.settings import Settings
from app.store import Retention, Store

S = TypeVar("S")

ProcessKind = Literal["server", "worker", "command", "reader"]
"""On SQLite a server runs every job, a command runs only its own, and a reader runs none and takes no lock.
On PostgreSQL only a worker runs jobs."""


class Prices(Shape):
    """List prices in dollars."""

    search_call: float
    """Of the dearest image source in use."""
    rekognition_call: float


class Limits(Shape):
    default_budgets: Budgets
    max_budgets: Budgets
    searches_per_hour: int
    daily_spend_usd: float


class ServerView(Shape):
    version: str
    mode: str
    """`live` or `demo`."""
    demo: bool
    notice: str | None
    """In demo mode, says that all of it is invented."""
    examples: tuple[tuple[str, str], ...]
    """Pairs of names to try."""
    prices: Prices
    limits: Limits
    sign_in_offered: bool
    """Whether the server has any tokens."""


class StatusView(ServerView):
    role: Role
    may_search: bool
    signed_in: bool


class Product:
    def __init__(
        self, settings: Settings, store: Store, adapters: Adapters, closing: AsyncExitStack, *, worker: bool
    ) -> None:
        self.settings = settings
        self.store = store
        self.adapters = adapters
        self.closing = closing
        """For a feature's service that has something to close."""
        self.server = _describe(settings, adapters)
        self.metrics = Metrics(store.service_states.note)
        self.lookups = ClientRateLimiter(settings.lookups_per_minute, 60, "look-ups a minute")
        names = NameResolver(adapters.index, strict=settings.demo, metrics=self.metrics)
        self.people = People(names, store, self.lookups, demo=settings.demo)

        cache = picture_cache(settings)
        self.pictures = PictureLoader(
            adapters.downloader, cache, backpressure=Backpressure(), kept=store.pictures
        )
        closing.push_async_callback(self.pictures.aclose)
        self.images = ImageCache()
        self.photos = Photos(store, self.pictures, self.images, self.lookups)
        self.packs = Packs(self.photos, self.lookups)
        self.search_services = _services(settings, adapters, self.pictures, store)

        self.jobs = JobManager(
            store,
            settings,
            self.metrics,
            self.server.limits.max_budgets,
            worker=worker,
            chores=[lambda: asyncio.to_thread(cache.sweep), lambda: asyncio.to_thread(remove_abandoned)],
            callback_sender=adapters.callback_sender,
        )
        self._built: dict[object, Any] = {}

    def service(self, build: Callable[[Self], S]) -> S:
        """The one instance of a feature's class, such as a kind of job. It is built when first needed."""
        if build not in self._built:
            self._built[build] = build(self)
        return cast(S, self._built[build])

    def status(self, caller: Caller) -> StatusView:
        server, signed_in = dict(self.server), self.server.sign_in_offered and caller.is_trusted
        return StatusView(**server, role=caller.role, may_search=caller.may_search, signed_in=signed_in)


@asynccontextmanager
async def open_product(
    settings: Settings,
    *,
    process: ProcessKind = "server",
    adapt: Callable[[Adapters], Adapters] = lambda same: same,
) -> AsyncIterator[Product]:
    """`adapt` lets a test or a benchmark swap outside services. Raises BadSettings."""
    async with AsyncExitStack() as stack:
        store = await open_store(settings)
        stack.push_async_callback(store.aclose)
        adapters = adapt(await stack.enter_async_context(open_adapters(settings, store)))
        product = Product(settings, store, adapters, stack, worker=process == "worker")
        jobs = product.jobs
        if process in ("server", "worker"):  # The others run only the kinds that they start.
            for kind in features.kinds():
                product.service(kind)
        if process == "command":
            stack.push_async_callback(jobs.callbacks.deliver_due)
        elif process != "reader":
            stack.push_async_callback(stop_tasks, asyncio.create_task(jobs.callbacks.keep_delivering()))
        if process != "reader":
            stack.push_async_callback(jobs.runner.stop)
            await jobs.runner.start(resume=process != "command")
        yield product


async def open_store(settings: Settings) -> Store:
    make_data_folder(settings)
    # The demo's money is pretend, so it never runs out. A real model that reads files there is still capped.
    cap = settings.daily_spend_usd if not settings.demo or settings.demo_pays_for_files else None
    retention = Retention(
        unsuccessful_jobs=settings.keep_unsuccessful_days,
        events=settings.keep_events_days,
        picture_bytes=round(settings.keep_pictures_mb * 1e6),
    )
    return await Store.open(
        settings.database,
        mode=settings.mode,
        daily_cap_usd=cap,
        capped_services=("gemini", "llama", "openai") if settings.demo_pays_for_files else None,
        visitor_share=settings.visitor_share,
        retention=retention,
    )


def make_data_folder(settings: Settings) -> None:
    """Raises BadSettings unless files can be written in it."""
    remedy = "Make it writable, or set SAMEFRAME_DATA_DIR to another folder."
    folder, pictures = settings.folder, settings.folder / "pictures"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadSettings(f"The folder {folder} cannot be made: {error.strerror}. {remedy}") from None
    for each in (folder, pictures):
        # Not `tempfile`, which on Windows retries a refusal almost for ever.
        probe = each / f"{uuid.uuid4().hex}.part"
        try:
            if each.is_dir():
                probe.touch()
                probe.unlink()
        except OSError as error:
            raise BadSettings(f"The folder {each} cannot be written to: {error.strerror}. {remedy}") from None


def picture_cache(settings: Settings) -> PictureCache:
    return PictureCache(settings.folder / "pictures")


def _services(settings: Settings, adapters: Adapters, pictures: PictureLoader, store: Store) -> Services:
    quota, checks = daily_quota(settings, adapters, store), adapters.seeing_model
    may_ask = quota.allows_a_plan if quota else None
    return Services(
        sources=adapters.sources,
        recogniser=adapters.recogniser,
        pictures=pictures,
        planner=ModelPlanner(
            adapters.planner_model, least_seconds=settings.least_planner_seconds, may_ask=may_ask
        ),
        directory=adapters.index,
        catalogue=adapters.catalogue,
        scene_checker=ModelSceneChecker(checks) if checks else None,
        local_checker=adapters.cutouts,
        supplied_pictures=SuppliedPictureFinder(adapters.downloader, pictures, adapters.find_file),
    )


def _describe(settings: Settings, adapters: Adapters) -> ServerView:
    most = Budgets(
        search_calls=settings.max_search_calls,
        rekognition_calls=settings.max_rekognition_calls,
        llm_calls=settings.max_llm_calls,
        free_calls=settings.max_free_calls,
    )
    return ServerView(
        version=version("sameframe"),
        mode=settings.mode,
        demo=settings.demo,
        notice=DEMO_NOTICE if settings.demo else None,
        examples=adapters.examples,
        prices=Prices(
            search_call=max((source.usd for source in adapters.sources), default=0),
            rekognition_call=adapters.recogniser.usd,
        ),
        limits=Limits(
            default_budgets=Budgets().within(most),
            max_budgets=most,
            searches_per_hour=settings.searches_per_hour,
            daily_spend_usd=settings.daily_spend_usd,
        ),
        sign_in_offered=bool(settings.operator_token or settings.tokens),
    )
