import time

import pytest

from app.errors import BadSettings
from app.web.server import safe_to_listen
from tests.product import EXAMPLE, HeldSource, client_for, demo_settings, finished_search, open_app

OPERATOR, SERVICE = "the-operators-own-token", "a-services-own-token"
TOKENS = {"operator_token": OPERATOR, "tokens": [SERVICE]}


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


async def role(client, **options):
    return (await client.get("/api/status", **options)).json()["role"]


async def test_on_a_plain_install_everyone_is_the_operator_and_gets_no_cookie(client):
    assert await role(client) == "operator"
    assert not client.cookies


async def test_with_no_tokens_nobody_is_let_in_through_an_address_beyond_loopback(client):
    """As under another ASGI server. The transport is in memory, so nothing is dialled."""
    assert (await client.post("http://192.0.2.7/api/searches", json=EXAMPLE)).status_code == 403


@pytest.mark.parametrize("trusted_proxies", [[], ["127.0.0.1"]])
async def test_with_no_tokens_a_request_that_a_proxy_forwarded_from_elsewhere_is_refused(trusted_proxies):
    elsewhere = [
        {"X-Forwarded-For": "192.0.2.7"},
        {"X-Forwarded-For": "127.0.0.1, 192.0.2.7"},
        [("X-Forwarded-For", "127.0.0.1"), ("X-Forwarded-For", "2001:db8::7")],
        {"X-Forwarded-For": "127.0.0.1", "X-Real-IP": "192.0.2.7"},
        {"Forwarded": 'for=127.0.0.1, For="[2001:db8::7]:4711";proto=https'},
        {"Forwarded": "for=unknown"},
        {"CF-Connecting-IP": "192.0.2.7"},
        {"Via": "1.1 gateway"},
        {"X-Forwarded-Proto": "https"},
        {"Host": "192.0.2.1:8000"},
        {"Host": "frames.example"},
    ]
    here = [
        {"X-Forwarded-For": "127.0.0.1, ::1", "X-Forwarded-Proto": "https", "Host": "frames.example"},
        {"X-Forwarded-For": "::ffff:127.0.0.1", "X-Real-IP": "127.0.0.1:50000"},
        {"Forwarded": 'for="[::1]:4711";proto=http'},
        {"Host": "[::1]:8000"},
    ]
    settings = {"allowed_hosts": ["frames.example"], "trusted_proxies": trusted_proxies}
    async with open_app(**settings) as app, client_for(app) as client:
        for headers in elsewhere:
            refused = await client.post("/api/searches", json=EXAMPLE, headers=headers)
            assert (refused.status_code, "SAMEFRAME_OPERATOR_TOKEN" in refused.text) == (403, True), headers
        page = await client.get("/", headers=elsewhere[0] | {"Accept": "text/html"})
        assert (page.status_code, "SAMEFRAME_OPERATOR_TOKEN" in page.text) == (403, True)
        assert (await client.get("/healthz", headers=elsewhere[0])).status_code == 200
        assert {await role(client, headers=headers) for headers in here} == {"operator"}


async def test_with_tokens_a_stranger_can_read_a_shared_link_and_nothing_more():
    async with (
        open_app(**TOKENS) as app,
        client_for(app, headers=bearing(SERVICE)) as service,
        client_for(app) as stranger,
    ):
        parent = await finished_search(service)
        address = (await service.post(f"/api/searches/{parent['id']}/continue")).headers["location"]
        shared = (await stranger.get(address, params={"wait": 60})).json()
        hop = shared["chain"]["hops"][0]
        photo = f"/api/photos/{hop['photo']['id']}"

        for path in (f"{address}/events", f"{address}/export.csv", f"{photo}/picture", "/healthz"):
            reply = await stranger.get(path)
            assert (reply.status_code, parent["id"].encode() in reply.content) == (200, False), path
        refused = [
            await stranger.post("/api/searches", json=EXAMPLE),
            await stranger.post(f"{address}/cancel"),
            await stranger.post(f"{address}/continue"),
            await stranger.delete(address),
            await stranger.put(f"{photo}/rejection"),
            *[
                await stranger.get(path)
                for path in (
                    *("/api/searches", "/api/people?q=mar", f"/api/people/{hop['toId']}/graph", "/metrics"),
                    *("/api/rejections", "/api/leads?a=x&b=y", "/api/leads/events?a=x&b=y"),
                )
            ],
        ]

    assert (shared["mine"], shared["parentId"]) == (False, None)
    assert {(r.status_code, r.headers["www-authenticate"]) for r in refused} == {(401, "Bearer")}


async def test_visitors_cannot_touch_each_others_searches_but_the_operator_can():
    async with (
        open_app(HeldSource(), public=True, **TOKENS) as app,
        client_for(app) as one,
        client_for(app) as other,
    ):
        address = (await one.post("/api/searches", json=EXAMPLE)).headers["location"]

        assert len((await one.get("/api/searches")).json()["searches"]) == 1
        assert (await other.get("/api/searches")).json()["searches"] == []
        assert (await other.post(f"{address}/cancel")).status_code == 403
        assert (await other.delete(address, headers=bearing(SERVICE))).status_code == 403
        assert (await other.get("/metrics", headers=bearing(SERVICE))).status_code == 403
        assert (await other.post(f"{address}/cancel", headers=bearing(OPERATOR))).status_code == 200
        assert (await one.delete(address)).status_code == 204


async def test_a_visitor_without_cookies_can_still_repeat_a_request_safely():
    async with open_app(HeldSource(), public=True) as app:
        ids = []
        for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2"):
            async with client_for(app, address, headers={"Idempotency-Key": "k"}) as client:
                ids.append((await client.post("/api/searches", json=EXAMPLE)).json()["id"])

    assert ids[0] == ids[1] != ids[2]


async def test_signing_in_gives_a_cookie_that_lapses_with_time_or_with_its_token(monkeypatch):
    async with open_app(**TOKENS) as app, client_for(app) as browser:
        reply = await browser.post("/api/session", json={"token": SERVICE})
        cookie = {"Cookie": reply.headers["set-cookie"].partition(";")[0]}
        assert (reply.json()["signedIn"], await role(browser)) == (True, "member")
        assert "HttpOnly" in reply.headers["set-cookie"]
        assert SERVICE not in reply.headers["set-cookie"]

        assert await role(browser, headers={"Cookie": cookie["Cookie"].replace("=", "=9")}) == "reader"
        with monkeypatch.context() as later:
            later.setattr(app.state.product.store.db, "now", lambda: time.time() + 31 * 86_400)
            assert await role(browser, headers=cookie) == "reader"

    async with open_app(operator_token=OPERATOR) as app, client_for(app) as browser:
        assert await role(browser, headers=cookie) == "reader"


async def test_signing_out_ends_that_session_for_every_copy_of_its_cookie_and_no_other():
    async def sign_in(browser):
        reply = await browser.post("/api/session", json={"token": SERVICE})
        return {"Cookie": reply.headers["set-cookie"].partition(";")[0]}

    async with open_app(**TOKENS) as app, client_for(app) as laptop, client_for(app) as phone:
        replaced, copied, on_the_phone = await sign_in(laptop), await sign_in(laptop), await sign_in(phone)
        assert (await laptop.get("/history")).headers["cache-control"] == "no-store"

        await laptop.delete("/api/session")

    async with open_app(**TOKENS) as restarted, client_for(restarted) as client:
        for cookie in (replaced, copied):
            assert (await client.get("/api/searches", headers=cookie)).status_code == 401
            assert (await client.post("/api/searches", json=EXAMPLE, headers=cookie)).status_code == 401
        assert await role(client, headers=on_the_phone) == "member"


@pytest.mark.parametrize(
    ("asked", "then"),
    [
        ("/s/abc?x=1", "/s/abc?x=1"),
        *(
            (elsewhere, "/")
            for elsewhere in ("//a.example", "/\\a.example", "/\t/a.example", "https://a.example")
        ),
        ("/sign-in?next=/sign-in", "/"),
    ],
)
async def test_signing_in_goes_on_only_to_a_page_of_this_site(asked, then):
    async with open_app(**TOKENS) as app, client_for(app) as client:
        assert f'data-then="{then}"' in (await client.get("/sign-in", params={"next": asked})).text


async def test_wrong_tokens_are_refused_and_then_slowed():
    async with open_app(public=True, **TOKENS) as app, client_for(app) as client:
        replies = [await client.post("/api/session", json={"token": "wrøng"}) for _ in range(5)]
        replies += [await client.get("/api/status", headers=bearing("wrong")) for _ in range(6)]

    assert [reply.status_code for reply in replies] == [401] * 10 + [429]


async def test_another_site_cannot_act_through_a_browser(client):
    foreign = [
        {"Sec-Fetch-Site": "cross-site", "Origin": "https://elsewhere.example"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:3000"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
    ]
    for headers in foreign:
        assert (await client.post("/api/searches", json=EXAMPLE, headers=headers)).json()[
            "code"
        ] == "cross_site"
        assert (await client.get("/api/leads?a=x&b=y", headers=headers)).json()["code"] == "cross_site"
    assert (await client.get("/api/searches")).json()["searches"] == []

    for headers in ({"Sec-Fetch-Site": "same-origin"}, {"Origin": "http://localhost"}):
        started = await client.post("/api/searches", json=EXAMPLE, headers=headers)
        assert (await client.get(started.headers["location"], headers=foreign[0])).status_code == 200


async def test_only_its_own_names_are_answered_so_dns_rebinding_fails():
    named = {"public_url": "https://frames.example", "allowed_hosts": ["web"], "public": True, **TOKENS}
    async with open_app(**named) as app, client_for(app) as client:

        async def status(host, path="/api/status", **headers):
            return (await client.get(path, headers={"Host": host, **headers})).status_code

        for host in ("localhost:8000", "127.0.0.1", "[::1]:8000", "Frames.example", "web:8000"):
            assert await status(host) == 200, host
        for host in ("elsewhere.example", "localhost.elsewhere.example", "127.0.0.1.elsewhere.example", "["):
            assert await status(host) == 403, host
        assert await status("elsewhere.example", "/healthz") == 200
        assert await status("elsewhere.example", **bearing(SERVICE)) == 200
        assert "Secure" in (await client.get("/api/status")).headers["set-cookie"]


async def test_every_reply_has_the_security_headers_and_the_mode(client):
    for path in ("/healthz", "/api/unknown"):
        headers = (await client.get(path)).headers

        assert headers["content-security-policy"].startswith("default-src 'self'")
        assert (headers["x-content-type-options"], headers["sameframe-mode"]) == ("nosniff", "demo")


def test_live_mode_listens_beyond_loopback_only_when_told_who_may_come_in():
    live = demo_settings(mode="live")

    with pytest.raises(BadSettings, match="SAMEFRAME_OPERATOR_TOKEN"):
        safe_to_listen(live, "0.0.0.0")
    assert safe_to_listen(live, "::1") is live
    assert not safe_to_listen(demo_settings(mode="live", tokens=[SERVICE]), "0.0.0.0").public
    assert safe_to_listen(demo_settings(mode="live", public=True), "0.0.0.0").public


def test_a_demo_beyond_loopback_makes_strangers_visitors_and_not_operators():
    assert safe_to_listen(demo_settings(), "0.0.0.0").public
