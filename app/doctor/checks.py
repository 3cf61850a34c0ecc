"""The check of each service. It returns what went well, or raises Concern or ServiceError."""

import asyncio
import io
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from PIL import Image

from app.adapters import Adapters
from app.budget import Budgets, Call, Spent, Wallet
from app.common.llm import LanguageModel, Question, Reply
from app.errors import InvalidAnswer, PhotoSkipped, ServiceError
from app.evidence.chains import Chain, Edge
from app.evidence.people import Person
from app.evidence.photos import Box, Listing, Photo, Proof, Sighting
from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query
from app.leads.ports import Catalogue
from app.names import NameIndex
from app.photos.cutouts import CutoutModel
from app.photos.prepare import prepare
from app.photos.scene_check import scene_question
from app.planner.plan import Candidate, PlanTask
from app.planner.proposing import plan_question, summary_question
from app.search.ports import ImageSource, Picture, Pictures, Recogniser

# Two people whom any working source has photos of.
FAMOUS, COMPANION = Person("Barack Obama", "Q76"), Person("Joe Biden")
_QUERY = Query((FAMOUS, COMPANION), "event")
# Enough to outlast Wikimedia's "search is busy". A paid call is made once, as its stated cost assumes.
_FREE_ATTEMPTS = 3
_PHOTO_ID = "6f1c2b9e-4d0a-4c57-9b83-2a7e5d1f0c46"
_COLLAGE_ID = "b83d5a17-92ce-4e60-a1f4-7c09e6d2358b"

Say = Callable[[str], object]


@dataclass(frozen=True)
class Check:
    """One kind of request to one service."""

    service: str
    asks_for: str
    run: Callable[[Wallet], Awaitable[str]]
    most_usd: float = 0


@dataclass
class Concern(Exception):
    """The service works, but not as well as it should."""

    message: str
    remedy: str


def live_checks(adapters: Adapters, pictures: Pictures, say: Say) -> Iterator[Check]:
    blank = io.BytesIO()
    Image.new("RGB", (640, 400), "grey").save(blank, "JPEG")
    picture, recogniser = prepare(blank.getvalue()), adapters.recogniser
    yield Check(recogniser.name, "a recognition", partial(_recognise, recogniser, picture), recogniser.usd)
    yield from wikimedia_checks(adapters.index, adapters.catalogue, pictures)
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


def wikimedia_checks(index: NameIndex, catalogue: Catalogue | None, pictures: Pictures) -> Iterator[Check]:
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
    collage, jpeg = Image.new("RGB", (640, 400), "white"), io.BytesIO()
    for place, colour in enumerate(("crimson", "gold", "teal", "navy")):
        collage.paste(Image.new("RGB", (310, 190), colour), (place % 2 * 330, place // 2 * 210))
    collage.save(jpeg, "JPEG")
    question = scene_question({_PHOTO_ID: blank.jpeg, _COLLAGE_ID: jpeg.getvalue()})

    def read(reply: Reply) -> None:
        vetoes = question.read(reply)
        if _COLLAGE_ID in vetoes and not vetoes[_COLLAGE_ID]:
            message = "It took four coloured panels for one scene, so it would pass composites too."
            raise Concern(message, "Use a model that sees better. With none, the local model checks scenes.")
        if len(vetoes) < 2:
            raise InvalidAnswer("it does not say what was asked")

    return Question(question.prompt, read)
