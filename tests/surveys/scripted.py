"""The whole product, in live mode, on a small scripted web."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from unittest.mock import patch

import httpx

from app.names.resolver import Match
from app.wiring import Product
from tests.product import client_for, open_live_app
from tests.search.stage import ScriptedWeb
from tests.simulation.services import Directory, Outside


class Index(Directory):
    """It knows everyone who is in a shot."""

    busy = False

    async def search(self, text):
        return [Match(self.outside.person(text).id, text)] if self.outside.web.shots_of(text) else []

    async def with_word(self, word, *, fuzzy=False):
        return []


async def finish(client, path, **body):
    started = await client.post(path, json=body)
    assert started.status_code == 202, started.text
    return (await client.get(started.headers["location"], params={"wait": 60})).json()


async def exported(client, survey, extension="json"):
    reply = await client.get(f"/api/surveys/{survey['id']}/export.{extension}")
    assert reply.status_code == 200, reply.text
    return reply.json() if extension == "json" else reply.content


def pairs(*names):
    return {frozenset(pair) for pair in names}


@dataclass
class Scripted:
    product: Product
    client: httpx.AsyncClient
    outside: Outside

    def show(self, *shots):
        self.outside.web.shots.extend(shots)

    @property
    def paid(self):
        return self.outside.bill["query"], self.outside.bill["recognition"]

    async def survey(self, *people, usd=1, grow=None, **options):
        return await finish(self.client, "/api/surveys", people=people, usd=usd, grow=grow, options=options)

    async def edges(self, survey, *, in_doubt=False):
        edges = (await exported(self.client, survey))["edges"]
        return pairs(*((edge["from"], edge["to"]) for edge in edges if bool(edge["doubt"]) == in_doubt))


@asynccontextmanager
async def open_scripted(outside=None, **settings):
    outside = outside or Outside(ScriptedWeb())
    with patch("app.wiring._services", return_value=outside.services()):
        async with (
            open_live_app(lambda adapters: replace(adapters, index=Index(outside)), **settings) as app,
            client_for(app) as client,
        ):
            yield Scripted(app.state.product, client, outside)
