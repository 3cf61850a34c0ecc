"""Posts a job's ending to its `callbackUrl`, at least once, signed as Standard Webhooks specifies."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import structlog
from pydantic import SecretStr
from standardwebhooks import Webhook

from app.common.callers import Caller
from app.common.shapes import Shape
from app.errors import BadInput, DatabaseUnavailable, PhotoSkipped, ServiceError
from app.photos.download import GuardedDownloader
from app.store.deliveries import Deliveries, Delivery

RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600, 2 * 3600, 4 * 3600, 8 * 3600, 9 * 3600)
"""After each failed try. They add up to a day, and time in which no process runs uses none of them."""
_TRIES_AT_ONCE = 32
_PAUSE_SECONDS = 5
_ADVICE = {
    "bad_url": "It must be an http:// or https:// address with no password in it.",
    "private_address": "It is not on the public internet. The operator can allow its host and port in "
    "SAMEFRAME_CALLBACK_HOSTS.",
    "too_slow": "The host did not answer in time.",
}

log = structlog.get_logger()


class EndedJob(Shape):
    id: str
    kind: str
    status: str


class CallbackBody(Shape):
    """It names nobody. Get the job by its id for the result."""

    type: str
    """The kind and the status, such as `search.found`."""
    timestamp: datetime
    """When the job ended."""
    data: EndedJob


class Callbacks:
    def __init__(
        self, deliveries: Deliveries, sender: GuardedDownloader | None, secret: SecretStr | None
    ) -> None:
        """Both are None on a server that has no secret."""
        self._deliveries = deliveries
        self._sender = sender
        self._signer = secret and Webhook(secret.get_secret_value())

    async def check(self, caller: Caller, url: str) -> None:
        """Raises Forbidden or BadInput, unless this caller may have an ending posted there."""
        caller.require_trust("Callbacks")
        if not self._sender:
            message = "This server cannot sign callbacks, because SAMEFRAME_WEBHOOK_SECRET is not set."
            raise BadInput("callbacks_not_set_up", message)
        try:
            await self._sender.check(url)
        except PhotoSkipped as error:
            if not error.temporary:  # A look-up that failed says nothing, and each try checks again.
                raise BadInput("bad_callback", f"`callbackUrl` cannot be used. {_cause(error)}") from None

    async def keep_delivering(self) -> None:
        """Until it is cancelled. A try that is cut short is made again by the next process."""
        slots = asyncio.Semaphore(_TRIES_AT_ONCE)
        async with asyncio.TaskGroup() as tries:
            while self._sender:
                await slots.acquire()
                tries.create_task(self._try(await self._next())).add_done_callback(lambda _: slots.release())

    async def deliver_due(self) -> None:
        """One round of tries, for a command that is about to exit. What fails waits for a later process."""
        due: list[Delivery] = []
        with suppress(DatabaseUnavailable):
            while self._sender and len(due) < _TRIES_AT_ONCE and (delivery := await self._deliveries.take()):
                due.append(delivery)
        await asyncio.gather(*map(self._try, due))

    async def _next(self) -> Delivery:
        while True:
            try:
                await self._deliveries.until_due()
                if delivery := await self._deliveries.take():
                    return delivery
            except DatabaseUnavailable as error:
                log.warning("callbacks_delayed", cause=error.cause)
                await asyncio.sleep(_PAUSE_SECONDS)

    async def _try(self, delivery: Delivery) -> None:
        status, error = 0, None
        try:
            status = await self._post(delivery)
            error = None if httpx.codes.is_success(status) else f"The host answered with status {status}."
        except PhotoSkipped as failure:
            error = _cause(failure)
        except ServiceError:
            error = "The server's proxy did not pass it on."
        except Exception:
            log.exception("callback_crashed", job_id=delivery.job_id)
            error = "Something went wrong inside Sameframe."
        is_last = not error or status == httpx.codes.GONE or delivery.tries > len(RETRY_SECONDS)
        # The address may hold a secret, so it stays out of the log.
        log.info("callback_tried", job_id=delivery.job_id, tries=delivery.tries, error=error)
        with suppress(DatabaseUnavailable):
            wait = None if is_last else RETRY_SECONDS[delivery.tries - 1]
            await self._deliveries.report(delivery, error, wait)

    async def _post(self, delivery: Delivery) -> int:
        assert self._sender
        assert self._signer
        body = CallbackBody(
            type=f"{delivery.kind}.{delivery.status}",
            timestamp=datetime.fromtimestamp(delivery.ended_at, UTC),
            data=EndedJob(id=delivery.job_id, kind=delivery.kind, status=delivery.status),
        ).model_dump_json()
        message_id, now = f"msg_{delivery.job_id}", datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        return await self._sender.post(delivery.url, body.encode(), headers)


def _cause(error: PhotoSkipped) -> str:
    return _ADVICE.get(error.code, error.message)
