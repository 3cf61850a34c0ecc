"""Drives one installation of Sameframe from outside: a release to record it, or today's code to test it."""

import csv
import hashlib
import io
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 120


@dataclass
class Installation:
    folder: Path
    """Holds its data and its logs."""
    settings: dict[str, str] = field(default_factory=dict)
    python: Path = Path(sys.executable)
    checkout: Path = ROOT
    now: float | None = None
    """Sets its clock, so that what a release stored never grows old enough to expire."""

    def environment(self):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SAMEFRAME_", "AWS_"))}
        return inherited | {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "HF_HUB_OFFLINE": "1",
            "PYTHONPATH": str(self.checkout),
            "SAMEFRAME_DATA_DIR": str(self.folder / "data"),
            **self.settings,
        }

    def start(self, *arguments, **streams):
        code = "from app.cli import main; main()"
        if self.now:
            code = f"import time_machine; time_machine.travel({self.now}).start(); {code}"
        command = [self.python, "-c", code, *arguments]
        streams = streams or {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            command, env=self.environment(), cwd=self.folder, stdin=subprocess.DEVNULL, text=True, **streams
        )

    def run(self, *arguments):
        process = self.start(*arguments)
        output = process.communicate(timeout=PATIENCE_SECONDS)
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    def interrupt(self, *arguments):
        """The exit code of a command that gets Ctrl-C once it has begun to report its progress."""
        process = self.start(*arguments)
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=PATIENCE_SECONDS)
        return process.returncode

    def describe(self):
        script = Path(__file__).with_name("describe.py")
        printed = subprocess.check_output(
            [self.python, "-P", script], env=self.environment(), cwd=self.folder
        )
        return json.loads(printed)

    @contextmanager
    def running(self, command, *arguments):
        """A server or a worker, which is killed afterwards."""
        with (self.folder / f"{command}.log").open("w") as log:
            process = self.start(command, *arguments, stderr=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def log(self, command):
        lines = (self.folder / f"{command}.log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    @contextmanager
    def serving(self):
        """Gives a client. On PostgreSQL, a worker runs beside the server."""
        with ExitStack() as stack:
            if self.settings.get("SAMEFRAME_DATABASE_URL", "").startswith("postgres"):
                stack.enter_context(self.running("worker"))
            yield stack.enter_context(self.server())

    @contextmanager
    def server(self):
        with self.running("serve", "--port", "0") as process:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not (urls := [line["url"] for line in self.log("serve") if line["event"] == "started"]):
                assert process.poll() is None, (self.folder / "serve.log").read_text()
                assert time.monotonic() < deadline, "The server did not start."
                time.sleep(0.02)
            with httpx.Client(base_url=urls[0], timeout=PATIENCE_SECONDS, trust_env=False) as client:
                yield client


@contextmanager
def offline_demo():
    """Settings for a demo with no pauses, whose Wikimedia refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        yield {
            "SAMEFRAME_MODE": "demo",
            "SAMEFRAME_DEMO_DELAY": "0",
            "SAMEFRAME_WIKIMEDIA_PER_MINUTE": "60000",
            "SAMEFRAME_COMMONS_URL": nowhere,
            "SAMEFRAME_WIKIDATA_URL": nowhere,
        }


def finished(client, path, body, headers=None):
    """Starts a job, and gives it once it has ended."""
    started = client.post(path, json=body, headers=headers)
    assert started.status_code == 202, started.text
    return client.get(started.headers["Location"], params={"wait": 100}, headers=headers).json()


def ask(client, request):
    """The reply to a request, as plain data that can be recorded and compared."""
    reply = client.request(**request)
    client.cookies.clear()
    media_type = reply.headers.get("Content-Type", "").partition(";")[0]
    return {"status": reply.status_code, "type": media_type, "body": _body(reply, media_type)}


def _body(reply, media_type):
    match media_type:
        case "application/json":
            return reply.json()
        case "application/problem+json":
            return {"code": reply.json()["code"], "status": reply.json()["status"]}
        case "text/csv":
            return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))
        case _ if reply.url.path.endswith(".jsonl"):
            return [json.loads(line) for line in reply.text.splitlines()]
        case "text/event-stream":
            return events_in(reply.text)
        case _ if media_type.startswith("audio/"):
            return hashlib.sha256(reply.content).hexdigest()
    return None  # pages and pictures may be redrawn


def events_in(text):
    frames = [dict(line.split(": ", 1) for line in frame.splitlines()) for frame in text.split("\n\n")]
    return [frame | {"data": json.loads(frame["data"])} for frame in frames if "data" in frame]
