"""Tests what the settings name, and says how to mend what fails.

Each request is built, sent and read by the code that a search uses, so what would fail a search fails here.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, replace
from enum import StrEnum

from app.adapters import Adapters, DailyQuota, daily_quota, open_adapters
from app.budget import FreeLedger, Wallet
from app.common.metrics import Metrics
from app.common.wording import listed
from app.doctor.checks import Check, Concern, Say, live_checks, wikimedia_checks
from app.errors import BadSettings, DailyCapReached, ServiceError
from app.photos.loader import PictureLoader
from app.providers import google, openai, serper
from app.providers.base import VISION_REMEDY
from app.providers.rekognition import IAM_POLICY
from app.settings import Settings
from app.store import Store
from app.wiring import picture_cache

_ATTACH_POLICY = f"Attach this IAM policy to the user or role that Sameframe runs as:\n{IAM_POLICY}"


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
        live = live_checks(adapters, pictures, say)
        free = wikimedia_checks(adapters.wikimedia.index, adapters.wikimedia.catalogue, pictures)
        announce(checks := list(free if settings.demo else live))
        for finding in (*_settings_advice(settings), *_services_advice(settings, adapters), database):
            yield finding
        if store and not settings.demo:
            yield _spending(await store.spending.today(), settings.daily_spend_usd)
        if store and (quota := daily_quota(settings, adapters, store)):
            yield await _quota(quota)
        if store and paid:
            await store.service_states.note(serper.LONG_PAGES, None)  # the account may have been paid for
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
        yield _advise(f"Google is among the image sources. {google.ENDED}", google.USE_SERPER)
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
    if unpriced and not openai.is_loopback(settings.openai_url or openai.URL):
        price = openai.UNKNOWN_PRICE
        message = (
            f"No prices are set for {settings.openai_model}, so a million tokens count as ${price.read:g} in "
            f"and ${price.written:g} out."
        )
        remedy = "Set SAMEFRAME_OPENAI_USD_PER_MILLION_IN and SAMEFRAME_OPENAI_USD_PER_MILLION_OUT."
        yield _advise(message, remedy)
