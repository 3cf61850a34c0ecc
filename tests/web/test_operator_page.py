import re
from dataclasses import replace
from unittest.mock import patch

from app.errors import ServiceError
from tests.product import client_for, finished_search, open_app, open_live_app
from tests.search.stage import ADA, BO, CY, shot
from tests.surveys.scripted import open_scripted

OPERATOR, SERVICE = "the-operators-own-token", "a-services-own-token"


def words_of(reply):
    return " ".join(re.sub("<[^>]+>", " ", reply.text).split())


async def test_only_the_operator_can_open_it_or_sees_the_link():
    async with open_app(operator_token=OPERATOR, tokens=[SERVICE]) as app, client_for(app) as client:
        stranger = await client.get("/operator")
        member, operator = [
            await client.get("/operator", headers={"Authorization": f"Bearer {token}"})
            for token in (SERVICE, OPERATOR)
        ]

    assert "Access token" in stranger.text
    assert (member.status_code, operator.status_code) == (403, 200)
    for words in ("Spent today", 'href="/operator"'):
        assert [words in reply.text for reply in (stranger, member, operator)] == [False, False, True]


async def test_it_shows_the_days_spending_and_how_each_service_last_answered():
    async with open_live_app(daily_spend_usd=2) as app, client_for(app) as client:
        recogniser = app.state.product.adapters.recogniser
        denied = ServiceError(recogniser.name, "access_denied", "It denied access.", remedy="Allow it.")
        unused = words_of(await client.get("/operator"))
        with patch.object(recogniser, "recognise", side_effect=denied):
            failed = await finished_search(client)
        failing = words_of(await client.get("/operator"))
        found = await finished_search(client)
        mended = words_of(await client.get("/operator"))

    assert ("Not called yet" in unused, "Working" in unused) == (True, False)
    assert "Failing It denied access. Allow it." in failing
    assert "Failing" not in mended
    assert f"${failed['spent']['usd'] + found['spent']['usd']:.3f} of the $2.00 cap" in mended
    assert f"Working {found['spent']['rekognitionCalls']} calls today" in mended


async def test_it_shows_a_cooldown_and_ignores_an_error_about_one_picture(client, product):
    source, recogniser = product.adapters.sources[0].name, product.adapters.recogniser.name
    spent = ServiceError(source, "out_of_credit", "No credit.", cooldown_seconds=60)
    await product.store.service_states.note(source, spent)
    await product.store.service_states.note(recogniser, ServiceError(recogniser, "bad_image", "Unreadable."))

    page = words_of(await client.get("/operator"))

    assert "In cooldown No credit." in page
    assert "Unreadable." not in page
    await finished_search(client)
    assert "In cooldown" not in words_of(await client.get("/operator"))


async def test_commons_is_listed_while_it_refuses_and_is_working_once_it_answers(respx_mock):
    api = respx_mock.get(path="/w/api.php").respond(403)

    def with_commons(adapters):
        return replace(adapters, catalogue=adapters.wikimedia.catalogue)

    async with open_app(adapt=with_commons) as app, client_for(app) as client:
        await finished_search(client, options={"reuse": False})
        refusing = words_of(await client.get("/operator"))
        api.respond(json={"batchcomplete": True})
        await finished_search(client, options={"reuse": False})
        answering = words_of(await client.get("/operator"))

    assert "Wikimedia Commons Failing Wikimedia Commons refused this client." in refusing
    assert "Wikimedia Commons Working" in answering


async def test_it_shows_how_each_kind_of_lead_has_fared_beside_what_was_assumed():
    async with open_scripted() as scripted:
        titled = [f"{ADA} and {other} at the gala" for other in (BO, CY)]
        scripted.show(shot(ADA, BO, title=titled[0]), shot(ADA, title=titled[1]), shot(CY))
        await scripted.survey(ADA, BO, CY)

        words = words_of(await scripted.client.get("/operator"))

    assert "Caption 2 1 53.0% 52.9%" in words
    assert "Headline 0 0 26.0% 26.0%" in words
