"""Uses an installation as its docs say, and notes what a program would rely on."""

import io
import json
import re
import shlex
import zipfile
from dataclasses import replace

from prometheus_client.parser import text_string_to_metric_families

from tests.release import FOLDER
from tests.release.installation import ask, events_in, finished
from tests.release.stories import EXAMPLE, get, pair, post

UNA, ANSEL = "Una Farawaye", "Ansel Puffinwick"
PAGES = ("/", "/history", "/explore", "/batches", "/operator", "/docs", "/healthz")
REFUSALS = {
    "An unknown id": get("/api/searches/no-such-search"),
    "An unknown parameter": get("/api/searches?colour=red"),
    "An unknown host": get("/api/searches", {"Host": "unknown.example"}),
    "A failing service": get("/api/leads?a=Ada+Example&b=Bo+Sample"),
    "Another site": post("/api/searches", EXAMPLE, {"Sec-Fetch-Site": "cross-site"}),
    "An ambiguous name": post("/api/searches", pair("Juniper Fizzlewick", UNA)),
    "An unknown name": post("/api/searches", pair("Nobody At All", UNA)),
    "An empty name": post("/api/searches", pair("???", UNA)),
    "One person twice": post("/api/searches", pair(UNA, UNA)),
    "No hops": post("/api/searches", pair(UNA, ANSEL, hopLimit=0)),
    "Avoiding an end": post("/api/searches", pair(UNA, ANSEL, avoid=[UNA])),
    "A huge budget": post("/api/searches", pair(UNA, ANSEL, budgets={"searchCalls": 10**6})),
    "Bad JSON": post("/api/searches", None, {"Content-Type": "application/json"}) | {"content": "{"},
    "Plain text": post("/api/searches", None, {"Content-Type": "text/plain"}) | {"content": "text"},
}
COMMAND_LINES = f"""
    --version
    find '{UNA}' '{ANSEL}' --json
    find '{UNA}' '{ANSEL}' --json --no-reuse --search-calls 0
    find 'Juniper Fizzlewick' '{UNA}' --json
    find --hop-limit 7
    batch people.csv --to '{ANSEL}' --json
    batch no-such-list.csv
    history --json
    export --around '{UNA}' --out around.graphml
    leads 'Ada Example' 'Bo Sample' --json
    screen no-such-file.jpg --json
    annotate run context --text 'A gala.' --json
    annotate results no-such-run --json
    reel no-such-search --out reel.json
    forget '{ANSEL}' --yes
    backup monday.db
    restore monday.db
    restore monday.db --replace
    worker
""".strip().split("\n    ")
"""Run in this order, on one demo database."""


def observe(demo):
    """`values` must stay as they are, and `examples` must keep their fields."""
    inputs, values, examples = demo.describe(), {}, {}
    with replace(demo, settings=demo.settings | {"SAMEFRAME_SEARCHES_PER_HOUR": "2"}).serving() as client:
        openapi = client.get("/openapi.json").json()
        _observe_server(client, values, examples)
    _observe_commands(demo, values, examples)
    return {"openapi": openapi, "inputs": inputs, "values": values, "examples": examples}


def _observe_server(client, values, examples):
    requests = {f"GET {page}": get(page) for page in PAGES} | REFUSALS
    values |= {name: ask(client, request) for name, request in requests.items()}
    values["The header Sameframe-Mode"] = client.get("/api/status").headers.get("Sameframe-Mode")

    address = f"/api/searches/{finished(client, '/api/searches', pair(ANSEL, UNA))['id']}"
    for event in events_in(client.get(f"{address}/events").text):
        examples.setdefault(f"The event {event['event']}", event["data"])
    with zipfile.ZipFile(io.BytesIO(client.get(f"{address}/export.zip").content)) as pack:
        values |= {f"The pack's {name}": True for name in pack.namelist() if "/" not in name}
    graphml = client.get(f"{address}/export.graphml").text
    values |= {f"The GraphML attribute {name}": True for name in re.findall(r'attr\.name="(\w+)"', graphml)}

    values["Too many searches"] = [ask(client, post("/api/searches", pair(UNA, ANSEL))) for _ in "123"][-1]
    for family in text_string_to_metric_families(client.get("/metrics").text):
        if family.name.startswith("sameframe_") and not family.name.endswith("_created"):
            labels = {label: True for sample in family.samples for label in sample.labels}
            values[f"The metric {family.name}"] = {"type": family.type, "labels": labels}


def _observe_commands(demo, values, examples):
    (demo.folder / "people.csv").write_text(f"Name\n{UNA}\n")
    for line in COMMAND_LINES:
        ran = demo.run(*shlex.split(line))
        values[f"sameframe {line}: the exit code"] = ran.returncode
        if "--json" in line:
            examples[f"sameframe {line}: the output"] = json.loads(ran.stdout or "null")
    slow = replace(demo, settings=demo.settings | {"SAMEFRAME_DEMO_DELAY": "100"})
    values["sameframe find: the exit code after Ctrl-C"] = slow.interrupt("find", "--no-reuse")

    (demo.folder / ".env").write_bytes((FOLDER / "settings.env").read_bytes())
    ran = replace(demo, settings={}).run("spend")
    values["Every setting in .env"] = [ran.returncode, ran.stderr, (demo.folder / "elsewhere.db").exists()]
