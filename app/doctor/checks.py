"""What a check and a finding are, and the check of each service."""

import asyncio
import io
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any

from PIL import Image

from app.adapters import Adapters
from app.budget import Budgets, Call, Spent, Wallet
from app.errors import InvalidAnswer, PhotoSkipped, ServiceError
from app.evidence.chains import Chain, Edge, Proof
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Sighting
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.leads.ports import Catalogue
from app.leads.reader import with_thumbnails
from app.llm import LanguageModel, Question, Reply
from app.names import NameIndex
from app.photos.cutouts import CutoutModel
from app.photos.prepare import prepare
from app.photos.scene_check import scene_question
from app.planner.plan import Candidate, PlanTask
from app.planner.planner import plan_question, summary_question
from app.search.ports import ImageSource, Picture, Pictures, Recogniser

# Two people whom any working source has photos of.
FAMOUS, COMPANION = Person("Barack Obama", "Q76"), Person("Joe Biden")
_QUERY = Query((FAMOUS, COMPANION), "event")
# Enough to outlast Wikimedia's "search is busy". A paid call is made once, as its stated cost assumes.
_FREE_ATTEMPTS = 3
_PHOTO_ID = "6f1c2b9e-4d0a-4c57-9b83-2a7e5d1f0c46"
_COLLAGE_ID = "b83d5a17-92ce-4e60-a1f4-7c09e6d2358b"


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
    run: Callable[[Wallet], Awaitable[Finding]]
    most_usd: float = 0


class _Unseeing(Exception):
    pass


def demo_checks(adapters: Adapters) -> Iterator[Check]:
    yield _index_check(adapters.wikimedia.index)
    yield _catalogue_check(adapters.wikimedia.catalogue)


def live_checks(adapters: Adapters, pictures: Pictures) -> Iterator[Check]:
    picture, recogniser = _blank_picture(), adapters.recogniser
    recognise = partial(_check_recogniser, recogniser, picture)
    yield Check(recogniser.name, "a recognition", recognise, recogniser.usd)
    yield _index_check(adapters.index)
    if adapters.catalogue:
        yield _catalogue_check(adapters.catalogue, pictures)
    for source in adapters.sources:
        yield Check(source.name, "a query", partial(_check_source, source, pictures), source.usd)


def _blank_picture() -> Picture:
    blank = io.BytesIO()
    Image.new("RGB", (640, 400), "grey").save(blank, "JPEG")
    return prepare(blank.getvalue())


async def _check_recogniser(recogniser: Recogniser, picture: Picture, wallet: Wallet) -> Finding:
    send = partial(recogniser.recognise, picture.jpeg)
    await wallet.pay(Call.REKOGNITION, recogniser.name, recogniser.usd, send, attempts=1)
    return Finding(recogniser.name, Health.OK, "It took our credentials and read a picture.")


def _index_check(index: NameIndex) -> Check:
    async def run(wallet: Wallet) -> Finding:
        call = wallet.free_caller(index.name, attempts=_FREE_ATTEMPTS)
        await call(partial(index.search, FAMOUS.name))
        await call(partial(index.people, [FAMOUS.id]))
        await call(partial(index.sitelinks, [FAMOUS.name]))
        return Finding(index.name, Health.OK, "It answered.")

    return Check(index.name, "a name and a person's record", run)


def _catalogue_check(catalogue: Catalogue, pictures: Pictures | None = None) -> Check:
    async def run(wallet: Wallet) -> Finding:
        call = wallet.free_caller(catalogue.name, attempts=_FREE_ATTEMPTS)
        if not (leads := (await call(partial(catalogue.mentioning, [FAMOUS.name]))).leads):
            return _no_photos(catalogue.name)
        await call(partial(catalogue.filed_under, [FAMOUS.name], [COMPANION.name]))
        await call(partial(catalogue.depicts, [lead.id for lead in leads]))
        if pictures is None:
            return Finding(catalogue.name, Health.OK, "It gave the files and their tags.")
        ready = await with_thumbnails(leads[:IMAGES_PER_PAID_QUERY], catalogue, call)
        return await _check_download(catalogue.name, [lead.listing for lead in ready], pictures)

    return Check(catalogue.name, "a page of files", run)


def _no_photos(service: str) -> Finding:
    message = f"It answered, but has no photo of {FAMOUS.name}."
    return Finding(service, Health.NOTE, message, "Check its address, and what it is set up to search.")


async def _check_source(source: ImageSource, pictures: Pictures, wallet: Wallet) -> Finding:
    service = source.name
    call, attempts = (Call.SEARCH, 1) if source.usd else (Call.FREE, _FREE_ATTEMPTS)
    send = partial(source.search, _QUERY)
    results = await wallet.pay(call, service, source.usd, send, attempts=attempts, price_of=lambda r: r.usd)
    return await _check_download(service, results.listings, pictures)


async def _check_download(service: str, listings: Sequence[Listing], pictures: Pictures) -> Finding:
    if not listings:
        return _no_photos(service)
    for listing in listings[:IMAGES_PER_PAID_QUERY]:
        try:
            await pictures.fetch(listing)
        except PhotoSkipped as error:
            reason, remedy = error.message, "Check that no firewall or proxy keeps this machine from the web."
        except ServiceError as error:
            reason, remedy = error.message, error.remedy
            break
        else:
            return Finding(service, Health.OK, "It found photos, and one was downloaded and decoded.")
    return Finding(service, Health.FAILED, f"It found photos, but none could be used. {reason}", remedy)


def model_checks(adapters: Adapters, say: Callable[[str], object], *, needs_cutouts: bool) -> Iterator[Check]:
    picture = _blank_picture()
    # A local server may answer one request at a time, and a wait for the others would make each late.
    turn = asyncio.Lock()
    if model := adapters.planner_model:
        yield _model_check(model, "a plan", plan_question(_sample_task()), turn)
        yield _model_check(model, "a summary", summary_question(_sample_chain(picture)), turn)
    if model := adapters.seeing_model:
        yield _model_check(model, "a scene check", _scene_test(picture), turn)
    if adapters.cutouts:
        yield _cutouts_check(adapters.cutouts, picture, say, needed=needs_cutouts)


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


def _scene_test(blank: Picture) -> Question[bool]:
    """Two pictures, since some servers take only one. Some others drop them, and the model then guesses."""
    collage, jpeg = Image.new("RGB", (640, 400), "white"), io.BytesIO()
    for place, colour in enumerate(("crimson", "gold", "teal", "navy")):
        collage.paste(Image.new("RGB", (310, 190), colour), (place % 2 * 330, place // 2 * 210))
    collage.save(jpeg, "JPEG")
    question = scene_question({_PHOTO_ID: blank.jpeg, _COLLAGE_ID: jpeg.getvalue()})

    def read(reply: Reply) -> bool:
        vetoes = question.read(reply)
        if _COLLAGE_ID in vetoes and not vetoes[_COLLAGE_ID]:
            raise _Unseeing
        return len(vetoes) == 2

    return Question(question.prompt, read)


def _model_check(model: LanguageModel, asks_for: str, question: Question[Any], turn: asyncio.Lock) -> Check:
    most_usd = model.most_usd(question.prompt)

    async def ask(wallet: Wallet) -> Reply:
        async with turn:
            if most_usd:
                return await wallet.ask(model, question.prompt, attempts=1)
            return await wallet.free_caller(model.name, attempts=1)(partial(model.complete, question.prompt))

    async def run(wallet: Wallet) -> Finding:
        try:
            if not question.read(await ask(wallet)):
                raise InvalidAnswer("it does not say what was asked")
        except _Unseeing:
            message = (
                "It took four coloured panels for a photo of one scene, so it would pass composites too."
            )
            remedy = "Use a model that sees better. With none, the local model checks scenes."
            return Finding(model.name, Health.NOTE, message, remedy)
        except InvalidAnswer as error:
            message = f"It answered, but a search would drop the answer, because {error}."
            remedy = "A search goes on without such an answer. If this happens every time, try another model."
            return Finding(model.name, Health.NOTE, message, remedy)
        except ServiceError as error:
            # A model that was not said to see has only now been found not to, and that is no fault.
            if error.code != "text_only" or model.sees:
                raise
            return Finding(model.name, Health.NOTE, f"{error.message} It only plans.", error.remedy)
        return Finding(model.name, Health.OK, "It answered in time, and in a form that a search can use.")

    return Check(model.name, asks_for, run, most_usd)


def _cutouts_check(
    model: CutoutModel, picture: Picture, say: Callable[[str], object], *, needed: bool
) -> Check:
    async def run(wallet: Wallet) -> Finding:
        try:
            await model.check({_PHOTO_ID: picture.jpeg}, say, math.inf)
        except ServiceError as error:
            if needed:
                raise
            message = f"{error.message} A photo that no vision model checks is marked as unchecked."
            return Finding(model.name, Health.NOTE, message, error.remedy)
        when = (
            "screens every photo of two faces"
            if needed
            else "checks a chain's photos when no vision model can"
        )
        return Finding(model.name, Health.OK, f"It is on this machine, and it {when}.")

    return Check(model.name, "the local model", run)
