"""One search, read directly and through nginx at the same time."""

import asyncio
import shutil
import socket
from contextlib import ExitStack, suppress

import httpx

from benchmarks.stress.audits import audit_logs, audit_streams
from benchmarks.stress.processes import Stuck, until
from benchmarks.stress.readers import Reader
from benchmarks.stress.report import Report
from benchmarks.stress.rig import Rig

LONGEST_LAG_SECONDS = 0.25

_SITES = {
    "default": "",
    "gzip": "gzip on; gzip_types *;",
    "deaf": "gzip on; gzip_types *; proxy_ignore_headers X-Accel-Buffering;",
}


async def run(rig: Rig, report: Report, scale: float) -> None:
    web = await rig.serve()
    sites = await _start_nginx(rig, web.url)
    await rig.steer(hold=True)
    search = await rig.search(web.url)
    direct, buffered = Reader(search.id), Reader(search.id, gzip=True)
    ways = {
        "with gzip asked of Sameframe itself": (Reader(search.id, gzip=True), web.url),
        "through nginx with default settings": (Reader(search.id), sites["default"]),
        "through it with gzip asked for": (Reader(search.id, gzip=True), sites["default"]),
        "through an nginx that compresses everything": (Reader(search.id, gzip=True), sites["gzip"]),
    }
    everyone = [(direct, web.url), (buffered, sites["deaf"]), *ways.values()]
    async with asyncio.TaskGroup() as tasks:
        for reader, url in everyone:
            tasks.create_task(reader.follow(url))
        await asyncio.sleep(1)
        await rig.steer()

    def lag(reader: Reader) -> float:
        return max(theirs - ours for theirs, ours in zip(reader.arrivals, direct.arrivals, strict=True))

    # Were the direct stream held back too, every lag would be small.
    spread = direct.arrivals[-1] - direct.arrivals[0]
    report.check(spread > 1, "Events arrive as they happen", f"{len(direct.marks)} over {spread:.1f} s")
    for way, (reader, _) in ways.items():
        measured = (
            f"at most {lag(reader) * 1000:.0f} ms later, {'' if reader.compressed else 'not '}compressed"
        )
        report.check(lag(reader) < LONGEST_LAG_SECONDS, f"And at once {way}", measured)
    claim = "As a control, an nginx that ignores X-Accel-Buffering holds them back"
    report.check(lag(buffered) > LONGEST_LAG_SECONDS, claim, f"up to {lag(buffered):.1f} s")
    await audit_streams(rig, report, [reader for reader, _ in everyone])
    audit_logs(rig, report)


async def _start_nginx(rig: Rig, upstream: str) -> dict[str, str]:
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        raise Stuck("nginx is not installed. On Debian: apt-get install nginx-light")
    with ExitStack() as stack:
        ports = {
            site: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for site in _SITES
        }
    servers = (
        f"server {{ listen 127.0.0.1:{ports[site]}; location / {{ proxy_pass {upstream}; {more} }} }}"
        for site, more in _SITES.items()
    )
    folders = (f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = rig.folder / "nginx.conf"
    config.write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {' '.join([*folders, *servers])} }}\n"
    )
    rig.spawn("nginx", [nginx, "-p", str(rig.folder), "-c", str(config), "-e", "stderr"])
    sites = {site: f"http://127.0.0.1:{port}" for site, port in ports.items()}

    async def answers() -> bool:
        with suppress(httpx.ConnectError):
            return (await rig.client.get(f"{sites['default']}/healthz")).is_success
        return False

    await until("nginx to start", answers, 10)
    return sites
