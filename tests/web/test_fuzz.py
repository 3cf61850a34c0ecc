"""Schemathesis sends valid and invalid requests to every documented route of a running demo."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx

from tests.product import EXAMPLE, serve_process

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "3")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_request_gets_a_server_error_or_an_undocumented_reply(tmp_path):
    roomy = {"lookups_per_minute": 10**6, "searches_per_hour": 10**6, "max_queue": 10**6}
    with serve_process(tmp_path, **roomy) as server, httpx.Client(base_url=server.url, timeout=60) as client:
        address = client.post("/api/searches", json=EXAMPLE).headers["location"]
        search = client.get(address, params={"wait": 60}).json()
        hop = search["chain"]["hops"][0]
        real = {"search_id": search["id"], "photo_id": hop["photo"]["id"], "person_id": hop["fromId"]}
        # Real ids take the requests past 404. Deleting goes without, or the others would lose them.
        Path("schemathesis.toml").write_text(
            '[[operations]]\nexclude-method = "DELETE"\n[operations.parameters]\n'
            + "".join(f"{name} = {json.dumps(value)}\n" for name, value in real.items())
        )

        # With no network /api/leads rightly answers 502. Its stream takes the same input, and is included.
        fuzzed = subprocess.run(
            [
                *(sys.executable, "-c", "from schemathesis.cli import schemathesis as main; main()", "run"),
                f"{server.url}/openapi.json",
                *("--checks", CHECKS, "--phases", "fuzzing", "--mode", "all"),
                *("--seed", "1", "--max-examples", EXAMPLES, "--suppress-health-check", "all"),
                *("--exclude-path", "/api/leads", "--generation-database", "none", "--no-shrink"),
            ],
            capture_output=True,
            text=True,
            check=False,
        )

        assert fuzzed.returncode == 0, fuzzed.stdout + fuzzed.stderr
        assert sum(line["event"] == "request" for line in server.lines()) > 80
        assert [line for line in server.lines() if line["level"] == "error"] == []
