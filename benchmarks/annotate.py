"""Annotates a folder of articles with two pictures each, and kills the command half way.

With --table, it opens a table of 500 rows in Chromium instead, and scrolls it.

The model is a stand-in on loopback that speaks OpenAI's wire format. It reads each article's number from
its text, and each picture's from its colour, so a result on the wrong file shows.
"""

import argparse
import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from app.common.llm import UUID_FIELD
from app.jobs.batching import ROWS_AT_ONCE

ARTICLES = 200
PICTURE_SIZE = (3000, 2000)
MAX_MEGABYTES = 600
ANSWER_SECONDS = 0.2
TABLE_ROWS = 500
MAX_TASK_MS = 100
"""A longer task is felt as a stall."""

_SAMEFRAME = (sys.executable, "-c", "from app.cli import main; main()")
_NUMBER = {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]}
_WORDY = [f"field_{number}" for number in range(7)]
_SCHEMA = {
    "name": "Numbers",
    "jsonSchema": {"type": "object", "properties": {"document": _NUMBER, "per_image": _NUMBER}},
    "justifications": {"document.number": {"enabled": True}},
}
_PARAGRAPH = (
    "The council met on the quay, heard the harbour master's report, and put off the vote until May. "
)
# Half a screen in each frame.
_SCROLL_TO_THE_END = """async () => {
  const table = document.querySelector(".sheet-scroll");
  const box = table.scrollHeight > table.clientHeight + 9 ? table : document.scrollingElement;
  while (box.scrollTop + box.clientHeight < box.scrollHeight - 9) {
    box.scrollTop += box.clientHeight / 2;
    await new Promise(requestAnimationFrame);
  }
}"""


def write_archive(folder: Path) -> None:
    """Picture `2n` and picture `2n + 1` belong to article `n`."""
    grain = np.random.default_rng(0).integers(96, 128, (*reversed(PICTURE_SIZE), 3), dtype=np.uint8)
    picture = Image.fromarray(grain)
    for number in range(ARTICLES):
        (article := folder / f"article-{number}").mkdir(parents=True)
        body = "".join(f"<p>On day {day}: {_PARAGRAPH * 3}</p>" for day in range(20))
        page = f"<html><body><article><p>This is report number {number}.</p>{body}</article></body></html>"
        (article / "page.html").write_text(page)
        for code in (2 * number, 2 * number + 1):
            colour = tuple(32 * (code >> shift & 7) + 16 for shift in (0, 3, 6))
            picture.paste(colour, (0, 0, 400, 400))
            picture.save(article / f"{code}.jpg", quality=80)


def _number_in(data_url: str) -> int:
    with Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2]))) as picture:
        colour = np.asarray(picture)[40, 40]
    return sum(int(level) // 32 << shift for level, shift in zip(colour, (0, 3, 6), strict=True))


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.asked: list[int] = []
        self.half_way = threading.Event()

    def answer(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        text = "\n".join(part.get("text", "") for part in parts)
        snippet, number = re.findall(r"(report number (\d+))", text)[0]
        self.asked.append(int(number))
        if len(self.asked) >= ARTICLES // 2:
            self.half_way.set()
        span = {"asset_uuid": re.findall(r"Document UUID: (\S+)", text)[0], "snippet": snippet}
        why = {"reasoning": "It says so.", "text_spans": [span]}
        pictures = [part["image_url"]["url"] for part in parts if "image_url" in part]
        entries = [
            {UUID_FIELD: uuid, "number": _number_in(url)}
            for uuid, url in zip(re.findall(r"Image UUID: (\S+)", text), pictures, strict=True)
        ]
        # Out of order, as a real model's may be.
        document = {"number": int(number), "number_justification": why, **dict.fromkeys(_WORDY, _PARAGRAPH)}
        return {"document": document, "per_image": entries[::-1]}

    def handle_error(self, *_: object) -> None:
        """A killed command leaves its requests unanswered."""


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content = request["messages"][-1]["content"]
        answer = self.server.answer([{"text": content}] if isinstance(content, str) else content)
        time.sleep(ANSWER_SECONDS)
        choice = {"message": {"content": json.dumps(answer)}, "finish_reason": "stop"}
        reply = {"choices": [choice], "usage": {"prompt_tokens": 3000, "completion_tokens": 200}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object, **__: object) -> None:
        pass


def environment_for(folder: Path, model: Model) -> dict[str, str]:
    settings = {
        "mode": "live",
        "data_dir": folder / "data",
        "openai_url": f"http://127.0.0.1:{model.server_port}",
        "openai_model": "stand-in",
        "openai_usd_per_million_in": 0.3,
        "openai_usd_per_million_out": 2.5,
    }
    environment = {f"SAMEFRAME_{name.upper()}": str(value) for name, value in settings.items()}
    return environment | {"PYTHONPATH": str(Path(__file__).parents[1]), "AWS_EC2_METADATA_DISABLED": "true"}


def run_command(folder: Path, model: Model, *, kill: bool = False) -> float:
    """Gives its peak memory in megabytes."""
    command = [*_SAMEFRAME, "annotate", "run", "schema.json", "archive", "--usd", "2", "--out", "results.csv"]
    with (folder / "log").open("wb") as log:
        child = subprocess.Popen(
            command, cwd=folder, env=environment_for(folder, model), stdout=log, stderr=log
        )
    peak = 0
    # Not `ru_maxrss`, which starts from the size of the parent.
    while child.poll() is None:
        found = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
        peak = max([peak, *map(int, found)])
        if kill and model.half_way.is_set():
            child.kill()
        time.sleep(0.02)
    if child.returncode != (-9 if kill else os.EX_OK):
        raise SystemExit(
            f"The command exited with {child.returncode}:\n{(folder / 'log').read_text()[-2000:]}"
        )
    return peak * 1024 / 1e6


def right_rows(table: Path) -> int:
    """Those whose article, pictures and citation are all what their files hold."""
    with table.open(encoding="utf-8-sig", newline="") as file:
        return sum(
            row["file"] == f"article-{number}"
            and (row["document.number"], row["document.number.citations_held"]) == (str(number), "1 of 1")
            and all(
                (row[f"image_{k + 1}"], row[f"image_{k + 1}.number"]) == (f"{code}.jpg", str(code))
                for k, code in enumerate((2 * number, 2 * number + 1))
            )
            for number, row in enumerate(csv.DictReader(file))
        )


def measure(folder: Path, model: Model) -> bool:
    write_archive(folder / "archive")
    (folder / "schema.json").write_text(json.dumps(_SCHEMA))
    size = sum(path.stat().st_size for path in (folder / "archive").glob("*/*"))
    print(f"{ARTICLES} articles, {size / 1e6:.0f} MB on disk")
    peaks, calls, right = [], [], []
    for name, kill in (("Killed half way", True), ("Run again", False), ("Run once more", False)):
        began, before = time.perf_counter(), len(model.asked)
        peaks.append(run_command(folder, model, kill=kill))
        calls.append(len(model.asked) - before)
        print(f"{name:16} {time.perf_counter() - began:4.0f} s  {peaks[-1]:4.0f} MB  {calls[-1]:4} calls")
        if not kill:
            right.append(right_rows(folder / "results.csv"))
    twice = sum(times > 1 for times in Counter(model.asked).values())
    print(f"Right rows: {min(right)} of {ARTICLES}. Asked twice, since the kill lost their answers: {twice}.")
    return min(right) == ARTICLES and max(peaks) < MAX_MEGABYTES and twice <= ROWS_AT_ONCE and not calls[-1]


def measure_table(folder: Path, model: Model) -> bool:
    (folder / "archive").mkdir()
    for number in range(TABLE_ROWS):
        (folder / f"archive/{number}.txt").write_text(f"This is report number {number}. {_PARAGRAPH * 60}")
    fields = {"number": {"type": "integer"}} | {name: {"type": "string"} for name in _WORDY}
    (folder / "schema.json").write_text(json.dumps(_SCHEMA | {"jsonSchema": {"properties": fields}}))
    run_command(folder, model)
    command, environment = [*_SAMEFRAME, "serve", "--port", "0"], environment_for(folder, model)
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stderr=log) as server,
    ):
        try:
            while not (started := re.search(r'"url": "(.*?)"', (folder / "log").read_text())):
                assert server.poll() is None, "The server did not start."
                time.sleep(0.1)
            return browse(started[1]) <= MAX_TASK_MS
        finally:
            server.terminate()


def browse(url: str) -> float:
    """Gives the longest task of the page's main thread, in milliseconds of processor time."""
    longest = 0.0
    steps: dict[str, Callable[[Page], None]] = {"Opening": _open, "Scrolling": _scroll, "Evidence": _choose}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, height in ((1360, 860), (360, 740)):
            page = browser.new_page(viewport={"width": width, "height": height})
            page.goto(f"{url}/annotations")
            for name, step in steps.items():
                browser.start_tracing(page=page, categories=["toplevel"])
                began = time.perf_counter()
                step(page)
                seconds, tasks = time.perf_counter() - began, _tasks_in(browser.stop_tracing())
                longest = max(longest, *tasks)
                long_tasks = (
                    f"{sum(task > 50 for task in tasks)} tasks over 50 ms, the longest {max(tasks):.0f} ms"
                )
                print(f"{width:4} px  {name:10} {seconds:4.1f} s  {long_tasks}")
            page.close()
    return longest


def _tasks_in(trace: bytes) -> list[float]:
    """By processor time, which a busy machine does not stretch."""
    events = json.loads(trace)["traceEvents"]
    mains = {(each["pid"], each["tid"]) for each in events if each["args"].get("name") == "CrRendererMain"}
    tasks = (each for each in events if each["name"] == "ThreadControllerImpl::RunTask")
    return [each.get("tdur", 0) / 1000 for each in tasks if (each["pid"], each["tid"]) in mains]


def _open(page: Page) -> None:
    page.locator(".history a").first.click()
    page.wait_for_function(f"() => document.querySelectorAll('tbody').length === {TABLE_ROWS}")


def _scroll(page: Page) -> None:
    page.evaluate(_SCROLL_TO_THE_END)


def _choose(page: Page) -> None:
    page.click(f'[data-row="{TABLE_ROWS}"][data-column="document.number"]')
    page.wait_for_selector("dialog mark")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="store_true", help="measure the table's page")
    chosen = measure_table if parser.parse_args().table else measure
    with TemporaryDirectory() as folder, Model() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            if not chosen(Path(folder), model):
                raise SystemExit("A target was missed.")
        finally:
            model.shutdown()


if __name__ == "__main__":
    main()
