"""How soon a stored chain comes back through each interface: `python -m benchmarks.interfaces --help`.

Each runs a whole search that needs no outside call, in the stores of `benchmarks.store`. The server, the
commands and `sameframe mcp` are real processes. It needs Linux and the `mcp` extra.
"""

import asyncio
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import httpx
import typer
from httpx_sse import aconnect_sse
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from app.web.advertising import running_server
from benchmarks.store import apart, fill, id_of, print_table, settings_for

COMMAND = str(Path(sys.executable).with_name("sameframe"))
STARTS = 9
"""How many times to time what starts a process."""

Pair = tuple[str, str]
Search = Callable[[Pair], Awaitable[str]]
"""Gives the search's status."""


def processor_seconds() -> float:
    """Of this process and its children, whether they are running or have ended."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() + ended.ru_utime + ended.ru_stime
    for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        fields = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()
        seconds += (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds


async def timed(search: Search, pairs: list[Pair]) -> str:
    await search(pairs[0])  # The first call loads what it needs.
    waits, before = [], processor_seconds()
    for pair in pairs:
        began = time.perf_counter()
        if (status := await search(pair)) != "found":
            raise SystemExit(f"A stored chain did not come back: {pair} is {status}.")
        waits.append(time.perf_counter() - began)
    used = (processor_seconds() - before) / len(pairs)
    return f"{statistics.median(waits) * 1000:.0f} / {used * 1000:.0f}"


async def start(http: httpx.AsyncClient, pair: Pair) -> str:
    body = {"personA": pair[0], "personB": pair[1], "options": {"budgets": {"usd": 0}}}
    return (await http.post("/api/searches", json=body)).raise_for_status().headers["location"]


async def over_rest(http: httpx.AsyncClient, pair: Pair) -> str:
    return str((await http.get(await start(http, pair), params={"wait": 30})).json()["status"])


async def over_sse(http: httpx.AsyncClient, pair: Pair) -> str:
    async with aconnect_sse(http, "GET", f"{await start(http, pair)}/events") as stream:
        return [event.event async for event in stream.aiter_sse()][-1]


async def over_mcp(agent: Client, pair: Pair) -> str:
    result = await agent.call_tool("find_chain", {"personA": pair[0], "personB": pair[1], "usd": 0})
    return str(result.content if result.is_error else result.structured_content["status"])


async def by_command(folder: Path, pair: Pair) -> str:
    arguments = [COMMAND, "find", *pair, "--usd", "0", "--json"]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, check=False)  # noqa: ASYNC221
    return str(json.loads(done.stdout)["status"])


async def by_new_agent(folder: Path, pair: Pair) -> str:
    async with desktop_agent(folder) as agent:
        return await over_mcp(agent, pair)


@asynccontextmanager
async def desktop_agent(folder: Path) -> AsyncIterator[Client]:
    server = StdioServerParameters(command=COMMAND, args=["mcp"], env=dict(os.environ), cwd=folder)
    with tempfile.TemporaryFile("w") as log:
        async with Client(stdio_client(server, log)) as agent:
            yield agent


@asynccontextmanager
async def serving(folder: Path) -> AsyncIterator[str]:
    process = subprocess.Popen([COMMAND, "serve", "--port", "0"], cwd=folder, stderr=subprocess.DEVNULL)  # noqa: ASYNC220
    try:
        while not (server := running_server(settings_for(folder))):
            if process.poll() is not None:
                raise SystemExit("The server did not start.")
            await asyncio.sleep(0.1)
        yield server.url
    finally:
        process.terminate()
        process.wait()


async def measure(folder: Path, candidates: list[Pair]) -> dict[str, str]:
    for name in [name for name in os.environ if name.startswith("SAMEFRAME_")]:
        del os.environ[name]
    chosen = settings_for(folder).model_dump(exclude_unset=True, exclude_none=True)
    os.environ.update({f"SAMEFRAME_{name.upper()}": str(value) for name, value in chosen.items()})
    times = {}

    async def time_processes(where: str) -> None:
        async with desktop_agent(folder) as agent:
            times[f"`sameframe mcp`, {where}"] = await timed(partial(over_mcp, agent), pairs)
        for name, search in {"`sameframe mcp`": by_new_agent, "`sameframe find`": by_command}.items():
            times[f"{name} with its start-up, {where}"] = await timed(partial(search, folder), pairs[:STARTS])

    async with serving(folder) as url, httpx.AsyncClient(base_url=url, timeout=60, trust_env=False) as http:
        pairs = [pair for pair in candidates if await over_rest(http, pair) == "found"]
        times["REST"] = await timed(partial(over_rest, http), pairs)
        times["SSE"] = await timed(partial(over_sse, http), pairs)
        async with Client(f"{url}/mcp") as agent:
            times["/mcp"] = await timed(partial(over_mcp, agent), pairs)
        await time_processes("through the server")
    await time_processes("alone")
    return {"Pairs with a chain": str(len(pairs)), **times}


def main(
    sightings: Annotated[list[int] | None, typer.Option(min=1000, show_default="1000, 1000000")] = None,
    searches: Annotated[int, typer.Option(min=10)] = 60,
    keep: Annotated[
        Path | None, typer.Option(help="A folder to keep the stores in, for the next run.")
    ] = None,
) -> None:
    """Time stored chains over REST, SSE and MCP, and with the command."""
    columns = {}
    with tempfile.TemporaryDirectory() as temporary:
        for size in sightings or (1000, 1_000_000):
            folder = (keep or Path(temporary)).resolve() / str(size)
            pairs = [(id_of(a), id_of(b)) for a, b in apart(fill, folder, size, searches).to_link]
            columns[f"{size:,}"] = asyncio.run(measure(folder, pairs))
    caption = "Milliseconds: median wait / mean processor time of the caller and Sameframe together"
    print_table("Sightings", columns, caption)


if __name__ == "__main__":
    typer.run(main)
