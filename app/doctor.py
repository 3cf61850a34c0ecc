"""Tests what the settings name, and says how to mend what fails.

Each request is built, sent and read by the code that a search uses, so what would fail a search fails here.
"""

import asyncio
import math
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any

from PIL import Image

from app.adapters import Adapters, DailyQuota, daily_quota, open_adapters
from app.budget import Budgets, Call, FreeLedger, Spent, Wallet
from app.common.llm import LanguageModel, Question, Reply
from app.common.metrics import Metrics
from app.common.wording import listed
from app.errors import BadSettings, DailyCapReached, InvalidAnswer, PhotoSkipped, ServiceError
from app.evidence.graph import Chain, Edge
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Proof, Sighting
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.leads.ports import Catalogue
from app.names.resolver import NameIndex
from app.photos.cutouts import CutoutModel
from app.photos.loader import PictureLoader
from app.photos.prepare import jpeg_of, prepare
from app.photos.scene_check import scene_question
from app.planner.plan import Candidate, PlanTask
from app.planner.questions import plan_question, summary_question
from app.providers import openai
from app.providers.base import VISION_REMEDY
from app.providers.rekognition import IAM_POLICY
from app.providers.web_search import Serper
from app.search.ports import ImageSource, Picture, Pictures, Recogniser
from app.settings import Settings
from app.store import Store
from app.wiring import picture_cache

_ATTACH_POLICY = f"Attach this IAM policy to the user or role that Sameframe runs as:\n{IAM_POLICY}"
# Two people whom any working source has photos of.
FAMOUS, COMPANION = Person("Barack Obama", "Q76"), Person("Joe Biden")
_QUERY = Query((FAMOUS, COMPANION), "event")
# Enough to outlast Wikimedia's "search is busy". A paid call is made once, as its stated cost assumes.
_FREE_ATTEMPTS = 3
_PHOTO_ID = "6f1c2b9e-4d0a-4c57-9b83-2a7e5d1f0c46"
_COLLAGE_ID = "b83d5a17-92ce-4e60-a1f4-7c09e6d2358b"

Say = Callable[[str], object]


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    subject: str
    health: Health
    message: str
    remedy: str = ""
    """It may run to several lines."""


@dataclass(frozen=True)
class Check:
    """One kind of request to one service."""

    service: str
    asks_for: str
    run: Callable[[Wallet], Awaitable[str]]
    """Returns what went well, or raises Concern or ServiceError."""
    most_usd: float = 0


@dataclass
class Concern(Exception):
    """The service works, but not as well as it should."""

    message: str
    remedy: str


async def examine(
    settings: Settings, *, paid: bool, announce: Callable[[Sequence[Check]], object], say: Say
) -> AsyncIterator[Finding]:
    """`announce` hears of the checks before any is run, and `say` of how a download goes."""
    store, database = await _open_store(settings)
    async with (
        aclosing(store) if store else nullcontext(),
        open_adapters(settings, store) as adapters,
        aclosing(PictureLoader(adapters.wikimedia.downloader, picture_cache(settings))) as pictures,
    ):
        live = _live_checks(adapters, pictures, say)
        free = _wikimedia_checks(adapters.wikimedia.index, adapters.wikimedia.catalogue, pictures)
        announce(checks := list(free if settings.demo else live))
        for finding in (*_settings_advice(settings), *_services_advice(settings, adapters), database):
            yield finding
        if store and not settings.demo:
            yield _spending(await store.spending.today(), settings.daily_spend_usd)
        if store and (quota := daily_quota(settings, adapters, store)):
            yield await _quota(quota)
        if store and paid:
            await store.service_states.note(Serper.LONG_PAGES, None)  # the account may have been paid for
        findings = await asyncio.gather(*(_run(check, store, paid, settings.demo) for check in checks))
        for finding in (*_merged(checks, findings), *(await _cooldowns(store, findings) if store else ())):
            yield finding


async def _open_store(settings: Settings) -> tuple[Store | None, Finding]:
    try:
        store = await Store.open(
            settings.database, mode=settings.mode, daily_cap_usd=settings.daily_spend_usd
        )
    except BadSettings as error:
        remedy = "Check SAMEFRAME_DATA_DIR and SAMEFRAME_DATABASE_URL."
        return None, Finding("database", Health.FAILED, error.message, remedy)
    return store, Finding("database", Health.OK, f"{store.db.place} is up to date.")


async def _run(check: Check, store: Store | None, paid: bool, demo: bool) -> Finding:
    """Its calls are put on record as a search's are, so a source that answers ends its cooldown."""
    if check.most_usd and not (paid and store):
        return Finding(check.service, Health.NOTE, "Not tested, since that costs money.")
    ledger = store.spending.ledger(None) if store and check.most_usd else FreeLedger()
    wallet = Wallet(ledger, Metrics(store.service_states.note if store else None))
    try:
        return Finding(check.service, Health.OK, await check.run(wallet))
    except Concern as concern:
        return Finding(check.service, Health.NOTE, concern.message, concern.remedy)
    except DailyCapReached:
        return Finding(check.service, Health.NOTE, "Not tested, since that would pass today's cap.")
    except ServiceError as error:
        if demo:
            message = f"{error.message} The demo works without it, but previews of real names do not."
            return Finding(check.service, Health.NOTE, message, error.remedy)
        remedy = _ATTACH_POLICY if error.code == "access_denied" else error.remedy
        return Finding(check.service, Health.FAILED, error.message, remedy)


def _merged(checks: Sequence[Check], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Findings that agree become one, which names its requests."""
    for finding in dict.fromkeys(findings):
        requests = [check.asks_for for check, found in zip(checks, findings, strict=True) if found == finding]
        yield replace(finding, message=f"{listed(requests).capitalize()}: {finding.message}")


async def _cooldowns(store: Store, findings: Sequence[Finding]) -> list[Finding]:
    """Those of the services that have not just failed, which say the same."""
    failed = {finding.subject for finding in findings if finding.health is Health.FAILED}
    notes = []
    for state in (await store.service_states.latest()).values():
        if (failure := state.failure) and (until := state.cooldown_until) and failure.service not in failed:
            message = f"{failure.message} Searches work around that until {until:%Y-%m-%d %H:%M} UTC."
            notes.append(Finding(failure.service, Health.NOTE, message, failure.remedy))
    return notes


async def _quota(quota: DailyQuota) -> Finding:
    message = (
        f"{quota.service.capitalize()} is taken to allow {quota.calls} calls a day, and up to "
        f"{await quota.used()} are used. The heuristic plans while the last half go to scene checks."
    )
    remedy = "If that is not your quota, set SAMEFRAME_MODEL_CALLS_PER_DAY to it, or to 0 if you have none."
    return Finding("quota", Health.NOTE, message, remedy)


def _spending(today: float, cap: float) -> Finding:
    message = f"${today:.2f} of today's ${cap:.2f} is spent."
    if today < cap:
        return Finding("spending", Health.OK, message)
    return Finding("spending", Health.NOTE, message, DailyCapReached(cap).remedy)


def _advise(message: str, remedy: str = "") -> Finding:
    """Of something that works, but not as well as it could."""
    return Finding("settings", Health.NOTE, message, remedy)


def _settings_advice(settings: Settings) -> Iterator[Finding]:
    if (path := settings.env_file) and path.is_file():
        yield Finding(".env", Health.OK, f"Settings were read from {path} and the environment.")
    elif path:
        remedy = "Copy .env.example to that path, or run Sameframe in the folder that holds your .env."
        message = f"There is no file {path}, so settings come from the environment alone."
        yield Finding(".env", Health.NOTE, message, remedy)
    if os.environ.get("AWS_PROFILE") and settings.demo:
        remedy = "Set SAMEFRAME_MODE=live to search with that profile."
        yield _advise("AWS_PROFILE is set, but the demo does not use it.", remedy)
    elif os.environ.get("AWS_PROFILE") and os.environ.get("AWS_ACCESS_KEY_ID"):
        remedy = "To use the profile, remove the AWS keys and set SAMEFRAME_MODE=live."
        yield _advise("AWS_PROFILE is set, but it is not used, because AWS_ACCESS_KEY_ID is set too.", remedy)
    yield from map(_advise, settings.warnings)
    if not settings.contact:
        limit = settings.wikimedia_rate_limit
        remedy = "Set SAMEFRAME_CONTACT to your email address or web page, and Wikimedia allows 200."
        yield _advise(f"No contact is set, so we keep to {limit} Wikimedia calls a minute.", remedy)


def _services_advice(settings: Settings, adapters: Adapters) -> Iterator[Finding]:
    if settings.demo:
        remedy = f"To go live, put your AWS keys in .env, or set SAMEFRAME_MODE=live.\n{_ATTACH_POLICY}"
        yield _advise("The demo uses no paid service, so none is tested.", remedy)
        return
    if "google" in settings.sources:
        message = "Google is among the image sources. Google set 2027-01-01 as the end of this API."
        remedy = "Serper has the same results. Set SAMEFRAME_SERPER_API_KEY, and remove Google's settings."
        yield _advise(message, remedy)
    if settings.sources == ("commons",):
        message = "Commons is the only image source. It has almost no press photos, so many pairs are missed."
        remedy = "Set SAMEFRAME_SERPER_API_KEY, and name serper in SAMEFRAME_IMAGE_SOURCES if that is set."
        yield _advise(message, remedy)
    if not adapters.seeing_model and adapters.cutouts:
        message = "No vision model is set. The local model finds composites, but not posters or waxworks."
        yield _advise(message, VISION_REMEDY)
    elif not adapters.seeing_model:
        message = "No model checks scenes, so only the free screen guards against pasted-together pictures."
        yield _advise(message, f"Unset SAMEFRAME_SCREEN_CUTOUTS. {VISION_REMEDY}")
    unpriced = settings.openai_model and settings.openai_usd_per_million_in is None
    if unpriced and not openai.is_loopback(settings.openai_url or openai.SERVICE.url):
        price = openai.UNKNOWN_PRICE
        message = (
            f"No prices are set for {settings.openai_model}, so a million tokens count as ${price.read:g} in "
            f"and ${price.written:g} out."
        )
        remedy = "Set SAMEFRAME_OPENAI_USD_PER_MILLION_IN and SAMEFRAME_OPENAI_USD_PER_MILLION_OUT."
        yield _advise(message, remedy)


def _live_checks(adapters: Adapters, pictures: Pictures, say: Say) -> Iterator[Check]:
    picture, recogniser = prepare(jpeg_of(Image.new("RGB", (640, 400), "grey"))), adapters.recogniser
    yield Check(recogniser.name, "a recognition", partial(_recognise, recogniser, picture), recogniser.usd)
    yield from _wikimedia_checks(adapters.index, adapters.catalogue, pictures)
    for source in adapters.sources:
        yield Check(source.name, "a query", partial(_query, source, pictures), source.usd)
    # A local server may answer one request at a time, and a wait for the others would make each late.
    turn = asyncio.Lock()
    if model := adapters.planner_model:
        yield _model_check(model, "a plan", plan_question(_sample_task()), turn)
        yield _model_check(model, "a summary", summary_question(_sample_chain(picture)), turn)
    if model := adapters.seeing_model:
        yield _model_check(model, "a scene check", _scene_test(picture), turn)
    if cutouts := adapters.cutouts:
        yield Check(cutouts.name, "the local model", partial(_screen, cutouts, picture, say))


def _wikimedia_checks(index: NameIndex, catalogue: Catalogue | None, pictures: Pictures) -> Iterator[Check]:
    yield Check(index.name, "a name and a person's record", partial(_look_up, index))
    if catalogue:
        yield Check(catalogue.name, "a page of files", partial(_read_files, catalogue, pictures))


def _model_check(model: LanguageModel, asks_for: str, question: Question[Any], turn: asyncio.Lock) -> Check:
    return Check(model.name, asks_for, partial(_ask, model, question, turn), model.most_usd(question.prompt))


async def _recognise(recogniser: Recogniser, picture: Picture, wallet: Wallet) -> str:
    send = partial(recogniser.recognise, picture.jpeg)
    await wallet.pay(Call.REKOGNITION, recogniser.name, recogniser.usd, send, attempts=1)
    return "It took our credentials and read a picture."


async def _look_up(index: NameIndex, wallet: Wallet) -> str:
    call = wallet.free_caller(index.name, attempts=_FREE_ATTEMPTS)
    await call(partial(index.search, FAMOUS.name))
    await call(partial(index.people, [FAMOUS.id]))
    await call(partial(index.articles, [FAMOUS.name]))
    return "It answered."


async def _read_files(catalogue: Catalogue, pictures: Pictures, wallet: Wallet) -> str:
    call = wallet.free_caller(catalogue.name, attempts=_FREE_ATTEMPTS)
    leads = (await call(partial(catalogue.mentioning, [FAMOUS.name]))).leads
    await call(partial(catalogue.filed_under, [FAMOUS.name], [COMPANION.name]))
    await call(partial(catalogue.depicts, [lead.id for lead in leads]))
    ready = await call(partial(catalogue.thumbnails, leads[:IMAGES_PER_PAID_QUERY]))
    return await _download(catalogue.name, [lead.listing for lead in ready], pictures)


async def _query(source: ImageSource, pictures: Pictures, wallet: Wallet) -> str:
    call, attempts = (Call.SEARCH, 1) if source.usd else (Call.FREE, _FREE_ATTEMPTS)
    send = partial(source.search, _QUERY)
    found = await wallet.pay(call, source.name, source.usd, send, attempts=attempts, price_of=lambda r: r.usd)
    return await _download(source.name, found.listings, pictures)


async def _download(service: str, listings: Sequence[Listing], pictures: Pictures) -> str:
    if not listings:
        remedy = "Check its address, and what it is set up to search."
        raise Concern(f"It answered, but has no photo of {FAMOUS.name}.", remedy)
    for listing in listings[:IMAGES_PER_PAID_QUERY]:
        try:
            await pictures.fetch(listing)
            return "It found photos, and one was downloaded and decoded."
        except PhotoSkipped as error:
            message = f"It found photos, but none could be used. {error.message}"
    remedy = "Check that no firewall or proxy keeps this machine from the web."
    raise ServiceError(service, "downloads_failed", message, remedy=remedy)


async def _ask(model: LanguageModel, question: Question[Any], turn: asyncio.Lock, wallet: Wallet) -> str:
    ask = partial(wallet.ask, model, question.prompt, attempts=1)
    try:
        async with turn:
            reply = await (ask() if model.most_usd(question.prompt) else model.complete(question.prompt))
        question.read(reply)
    except InvalidAnswer as error:
        remedy = "A search goes on without such an answer. If this happens every time, try another model."
        raise Concern(f"It answered, but a search would drop the answer, because {error}.", remedy) from error
    except ServiceError as error:
        # A model that was not said to see has only now been found not to, and that is no fault.
        if error.code != "text_only" or model.sees:
            raise
        raise Concern(f"{error.message} It only plans.", error.remedy) from error
    return "It answered in time, and in a form that a search can use."


async def _screen(model: CutoutModel, picture: Picture, say: Say, wallet: Wallet) -> str:
    try:
        await model.check({_PHOTO_ID: picture.jpeg}, say, math.inf)
    except ServiceError as error:
        message = f"{error.message} A photo that no vision model checks is marked as unchecked."
        raise Concern(message, error.remedy) from error
    return "It is on this machine, and it read a picture."


def _sample_task() -> PlanTask:
    candidate = Candidate(COMPANION, 2, 96, (), f"Seen with {FAMOUS.name}", seen_with=(FAMOUS,))
    return PlanTask(
        origin=FAMOUS,
        target=Person("Angela Merkel"),
        frontier=FAMOUS,
        hops_used=0,
        hop_limit=6,
        threshold=80,
        budgets=Budgets(),
        spent=Spent(),
        verified_edges=(),
        failed=(),
        candidates=(candidate,),
    )


def _sample_chain(picture: Picture) -> Chain:
    faces = Sighting(FAMOUS, 99, Box(0, 0, 0.5, 1)), Sighting(COMPANION, 96, Box(0.5, 0, 0.5, 1))
    size, now = (picture.width, picture.height), datetime.now(UTC)
    photo = Photo(_PHOTO_ID, picture.sha256, picture.fingerprint, *size, Listing("", ""), "", now, faces)
    return Chain((Edge(FAMOUS, COMPANION, (Proof(photo, faces),)),))


def _scene_test(blank: Picture) -> Question[None]:
    """Two pictures, since some servers take only one. Some others drop them, and the model then guesses."""
    collage = Image.new("RGB", (640, 400), "white")
    for place, colour in enumerate(("crimson", "gold", "teal", "navy")):
        collage.paste(Image.new("RGB", (310, 190), colour), (place % 2 * 330, place // 2 * 210))
    question = scene_question({_PHOTO_ID: blank.jpeg, _COLLAGE_ID: jpeg_of(collage)})

    def read(reply: Reply) -> None:
        vetoes = question.read(reply)
        if _COLLAGE_ID in vetoes and not vetoes[_COLLAGE_ID]:
            message = "It took four coloured panels for one scene, so it would pass composites too."
            raise Concern(message, "Use a model that sees better. With none, the local model checks scenes.")
        if len(vetoes) < 2:
            raise InvalidAnswer("it does not say what was asked")

    return Question(question.prompt, read)
