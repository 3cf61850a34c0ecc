import json
import re
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx
import pytest

from app.demo import Demo
from tests.annotations.samples import OWN_MODEL, UUID
from tests.commands import run_command
from tests.product import client_for, offline_environment, open_app, quick_pictures, quick_stop

__all__ = ["quick_pictures", "quick_stop"]


@pytest.fixture
def serve():
    """Opens the demo, with any of its services swapped, and gives a client with the `product` behind it.

    The model that sees also reads the user's own files.
    """

    @asynccontextmanager
    async def serving(settings=None, **swapped):
        swapped.setdefault("files_model", swapped.get("seeing_model", Demo(0).model))
        async with (
            open_app(lambda ours: replace(ours, **swapped), **(settings or {})) as app,
            client_for(app) as client,
        ):
            client.base_url = client.base_url.join("/api")
            client.product = app.state.product
            yield client

    return serving


@pytest.fixture
def own_model(respx_mock):
    """The server at `OWN_MODEL`. It gives one answer, which fits each schema that these tests use."""

    def reply(request):
        images = re.findall(r"Image UUID: ([0-9a-f-]{36})", request.content.decode())
        document = dict.fromkeys(("topic", "occasion", "place", "date"), "Gala")
        answer = {
            "document": document | {"venue": {"town": "Cork"}, "tags": []},
            "per_image": [{UUID: uuid, "formality": "formal", "place": 1} for uuid in images],
        }
        usage = {"prompt_tokens": 900, "completion_tokens": 100}
        return httpx.Response(
            200, json={"choices": [{"message": {"content": json.dumps(answer)}}], "usage": usage}
        )

    respx_mock.route(host="127.0.0.1").pass_through()
    return respx_mock.route(host="model.example").mock(side_effect=reply)


@pytest.fixture
def sameframe(own_model):
    """Runs the command with a model set and no AWS keys, and gives its exit code, output and progress."""

    def run(*arguments, **settings):
        ran = run_command(*arguments, environment=offline_environment(**OWN_MODEL | settings))
        return ran.returncode, ran.stdout, ran.stderr

    return run
