"""`sameframe serve`, and commands beside it, as real processes."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.commands import run_command
from tests.product import EXAMPLE, QUICK_STOP_COMMAND, offline_environment, serve_process

TOKEN = "the-operators-own-token"


def command(*arguments, **settings):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*QUICK_STOP_COMMAND, *arguments], env=offline_environment(**settings), **pipes)


def test_commands_go_through_a_running_server_which_then_stops_cleanly(tmp_path):
    with (
        serve_process(tmp_path, QUICK_STOP_COMMAND, demo_delay=100, operator_token=TOKEN) as server,
        httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60) as client,
        command("find", "--json") as find,
        command("serve", "--port", "0") as second,
        ThreadPoolExecutor() as threads,
    ):
        assert "Another Sameframe process" in second.communicate()[1]
        assert any("Looking for" in line for line in find.stderr)
        find.send_signal(signal.SIGINT)
        stopped = json.loads(find.communicate()[0])
        assert (second.returncode, find.returncode, stopped["status"]) == (2, 130, "cancelled")
        assert [search["id"] for search in client.get("/api/searches").json()["searches"]] == [stopped["id"]]

        address = client.post("/api/searches", json=EXAMPLE).headers["location"]
        waiting = threads.submit(client.get, address, params={"wait": 60})
        with client.stream("GET", f"{address}/events") as stream:
            chunks = stream.iter_bytes()
            first = next(chunks)  # the search has begun
            while "sameframe_open_streams 2.0" not in client.get("/metrics").text:
                pass
            server.process.terminate()
            assert b"".join([first, *chunks]).endswith(b"\n\n")

        assert waiting.result().json()["status"] == "running"
        assert server.process.wait(30) == 0

    lines = server.lines()
    assert lines[0]["message"].startswith("Demo mode, because")
    assert lines[-1]["event"] == "stopped"
    assert [line for line in lines if line["level"] == "error"] == []
    assert {line["event"] for line in lines if line.get("search_id") == stopped["id"]} >= {
        "job_ended",
        "request",
    }
    assert TOKEN not in server.log.read_text()


def test_a_command_is_the_operator_on_a_server_that_has_only_other_peoples_tokens(tmp_path):
    with serve_process(tmp_path, tokens=TOKEN) as server:
        environment = offline_environment(tokens=TOKEN)
        search = json.loads(run_command("find", "--json", environment=environment).stdout)
        arguments = ("annotate", "run", "context", "--search", search["id"], "--json")
        annotate = run_command(*arguments, environment=environment)
        theirs = httpx.get(f"{server.url}/api/annotations/runs", headers={"Authorization": f"Bearer {TOKEN}"})
        [server_file] = tmp_path.glob("data/demo/server-*.json")

    assert (annotate.returncode, "through the server" in annotate.stderr) == (0, True), annotate.stderr
    assert json.loads(annotate.stdout)["status"] == "done"
    assert theirs.json() == []
    assert sys.platform == "win32" or server_file.stat().st_mode & 0o077 == 0


def test_ctrl_c_cancels_a_search_that_the_command_runs_itself():
    with command("find", demo_delay=100) as find:
        assert any("Looking for" in line for line in find.stderr)
        find.send_signal(signal.SIGINT)
        out, err = find.communicate()

    assert find.returncode == 130
    assert "The search was stopped." in out
    assert "Traceback" not in err


def test_sigterm_cancels_a_search_that_a_script_put_in_the_background():
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    find = command("find", demo_delay=100)
    signal.signal(signal.SIGINT, before)
    with find:
        assert any("Looking for" in line for line in find.stderr)
        find.terminate()
        out, _ = find.communicate()

    assert "The search was stopped." in out


def test_help_loads_nothing_heavy():
    code = "import sys, app.cli; app.cli.make_cli(); print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)

    assert not {"boto3", "fastapi", "numpy", "PIL", "sqlalchemy", "httpx"} & set(loaded.stdout.split())


def test_a_command_that_goes_through_a_server_loads_no_part_of_one():
    modules = "app.cli.client, app.chains.printing, app.chains.views, app.surveys.views"
    code = f"import sys, {modules}; print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)

    assert not {"app.names", "fastapi", "numpy", "PIL", "sqlalchemy"} & set(loaded.stdout.split())
