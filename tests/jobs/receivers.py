"""A stand-in for the hosts that callbacks are posted to."""

import asyncio
import socket
from dataclasses import replace

import httpx
from standardwebhooks import Webhook

from app.photos.download import GuardedDownloader

SECRET = "whsec_" + "c2FtZWZyYW1l" * 4
HOOK = "https://hooks.example/in/hush-hush?key=hush-hush"
PUBLIC, PRIVATE = "93.184.216.34", "10.1.2.3"


class Internet:
    """A resolver and a host that answers with each of `statuses`, and then with 204. It opens no socket."""

    def __init__(self, *statuses):
        self.statuses = list(statuses)
        self.addresses = {
            "hooks.example": PUBLIC,
            "intranet.example": PRIVATE,
            "commons.wikimedia.org": PUBLIC,
        }
        self.posts = asyncio.Queue()

    def __call__(self, adapters):
        transport = httpx.MockTransport(self._answer)
        sender = GuardedDownloader((), "Sameframe", resolver=self._resolve, transport=transport)
        return replace(adapters, callback_sender=sender)

    async def _resolve(self, host):
        if host not in self.addresses:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [self.addresses[host]]

    async def _answer(self, request):
        self.posts.put_nowait(request)
        status = self.statuses.pop(0) if self.statuses else 204
        if status == "hang":
            await asyncio.Event().wait()
        return httpx.Response(status, headers={"Location": "https://intranet.example/"})

    async def next_body(self):
        post = await asyncio.wait_for(self.posts.get(), 60)
        return Webhook(SECRET).verify(post.content, dict(post.headers))
