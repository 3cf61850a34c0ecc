"""An event stream's reader, on a bare socket: a thousand of httpx's would take a core from the server."""

import asyncio
import socket
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from app.chains.views import SearchView
from benchmarks.stress.processes import Stuck

SEARCH_ENDINGS = SearchView.endings()

Mark = tuple[int, str, int]
"""An event's number, name and checksum."""


def mark(seq: int, name: str, data: bytes) -> Mark:
    # An ending is stored without its data.
    return seq, name, 0 if name in SEARCH_ENDINGS else zlib.crc32(data)


@dataclass
class Reader:
    search_id: str
    gzip: bool = False
    wake: asyncio.Event | None = None
    """If given, it reads nothing past the headers until this is set."""
    marks: list[Mark] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)
    compressed: bool = False

    @property
    def ended(self) -> bool:
        return bool(self.marks) and self.marks[-1][1] in SEARCH_ENDINGS

    async def follow(self, *urls: str, stint: int | None = None) -> None:
        """Read to the ending, reconnecting as a browser does. After `stint` events, change server."""
        turn = 0
        while not self.ended:
            if not await self.read(urls[turn % len(urls)], stint):
                await asyncio.sleep(0.5)
            turn += 1

    async def read(self, url: str, most: int | None = None) -> bool:
        """One connection. False if it broke off, instead of being closed in good order."""
        incoming, outgoing = await self._connect(url)
        enough = len(self.marks) + most if most else None
        with closing(outgoing):
            resume = f"Last-Event-ID: {self.marks[-1][0]}\r\n" if self.marks else ""
            accept = "Accept-Encoding: gzip\r\n" if self.gzip else ""
            request = f"GET /api/searches/{self.search_id}/events HTTP/1.1\r\nHost: localhost\r\n"
            outgoing.write(f"{request}{resume}{accept}\r\n".encode())
            try:
                async for frame in self._frames(incoming):
                    self._note(frame)
                    if len(self.marks) == enough:
                        break
            except (asyncio.IncompleteReadError, ConnectionError):
                return False
        return True

    async def _connect(self, url: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        link = socket.socket()
        link.setblocking(False)
        if self.wake:
            # Loopback's usual buffers would swallow a whole stream, and the server would feel no stall.
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 256)
        await asyncio.get_running_loop().sock_connect(link, ("127.0.0.1", urlsplit(url).port))
        return await asyncio.open_connection(sock=link, limit=1024)

    async def _frames(self, incoming: asyncio.StreamReader) -> AsyncIterator[bytes]:
        head = (await incoming.readuntil(b"\r\n\r\n")).lower()
        if not head.startswith(b"http/1.1 200"):
            raise Stuck(f"A stream was refused: {head.splitlines()[0].decode()}")
        if self.wake:
            await self.wake.wait()
        self.compressed = b"content-encoding: gzip" in head
        inflater, rest = zlib.decompressobj(16 + zlib.MAX_WBITS), b""
        while size := int(await incoming.readuntil(b"\r\n"), 16):
            chunk = (await incoming.readexactly(size + 2))[:-2]
            *frames, rest = (rest + (inflater.decompress(chunk) if self.compressed else chunk)).split(b"\n\n")
            for frame in frames:
                yield frame

    def _note(self, frame: bytes) -> None:
        fields = dict(line.partition(b": ")[::2] for line in frame.split(b"\n"))
        if b"id" in fields:
            self.marks.append(mark(int(fields[b"id"]), fields[b"event"].decode(), fields[b"data"]))
            self.arrivals.append(time.monotonic())
