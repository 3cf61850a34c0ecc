import json
import logging

import pytest
import structlog

from app.common.logs import configure_logs

KEY = 'se/cr"et+key'


@pytest.fixture
def lines(capsys, monkeypatch):
    """Call it with a function that logs, to get the lines written."""
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)

    def written(write):
        configure_logs("info", None, [KEY])
        write()
        return [json.loads(line) for line in capsys.readouterr().err.splitlines()]

    yield written
    logging.captureWarnings(False)
    structlog.reset_defaults()


def test_a_librarys_line_is_json_and_carries_the_search_id(lines):
    with structlog.contextvars.bound_contextvars(search_id="abc"):
        (line,) = lines(lambda: logging.getLogger("botocore").warning("slow %s", "today"))

    assert (line["event"], line["level"], line["search_id"]) == ("slow today", "warning", "abc")


def test_a_key_is_scrubbed_from_values_addresses_and_tracebacks(lines):
    def write():
        try:
            raise RuntimeError(f"refused {KEY}")
        except RuntimeError:
            structlog.get_logger().exception("oops", sent={"key": KEY}, url="/?key=se%2Fcr%22et%2Bkey")

    (line,) = lines(write)

    assert (line["sent"], line["url"]) == ({"key": "[hidden]"}, "/?key=[hidden]")
    assert line["exception"].endswith("RuntimeError: refused [hidden]")
