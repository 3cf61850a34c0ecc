"""What the recording has a release store, and the requests whose replies it then keeps."""

import io
import json
import time
import wave

from tests.release import services as cast
from tests.release.installation import finished

OPERATOR_TOKEN, MEMBER_TOKEN, LATECOMER_TOKEN = (
    f"{who}-token-for-tests" for who in ("operator", "member", "late")
)
OPERATOR, MEMBER, LATECOMER = (
    {"Authorization": f"Bearer {token}"} for token in (OPERATOR_TOKEN, MEMBER_TOKEN, LATECOMER_TOKEN)
)
ACCESS = {
    "SAMEFRAME_OPERATOR_TOKEN": OPERATOR_TOKEN,
    "SAMEFRAME_TOKENS": f"{MEMBER_TOKEN},{LATECOMER_TOKEN}",
    "SAMEFRAME_PUBLIC": "true",
}
FOLDERS = "/api/annotations/batches"
EXAMPLE = {"personA": "Marigold Thistlewhip", "personB": "Barnaby Barnaclebeard"}
SCHEMA = {
    "name": "Dress code",
    "instructions": "Say how formal the occasion is.",
    "jsonSchema": {
        "type": "object",
        "properties": {
            "document": {"type": "object", "properties": {"dress_code": {"type": ["string", "null"]}}},
            "per_image": {"type": "object", "properties": {"formality": {"enum": ["casual", "formal"]}}},
        },
    },
    "justifications": {"per_image.formality": {"enabled": False, "customPrompt": "Mark the clothes."}},
}


def get(url, headers=None):
    return {"method": "GET", "url": url, "headers": headers or {}}


def post(url, body, headers=None):
    return {"method": "POST", "url": url, "json": body, "headers": headers or {}}


def pair(a, b, **options):
    return {"personA": a, "personB": b, "options": options}


def in_the_demo(client):
    """Stores one search, and gives the requests to record."""
    search = finished(client, "/api/searches", EXAMPLE)
    address, hop = f"/api/searches/{search['id']}", search["chain"]["hops"][0]
    photo = f"/api/photos/{hop['photo']['id']}"
    box = hop["photo"]["faces"][0]["box"]
    return [
        get(address),
        get(f"{address}/events"),
        get(f"{photo}/picture?width=320"),
        get(f"{photo}/faces/{hop['fromId']}"),
        get(f"{photo}/face?left={box['left']}&top={box['top']}"),
        get(f"/s/{search['id']}"),
        get(f"/s/{search['id']}/card.png"),
    ]


def in_live_mode(client, installation, services):
    """Stores one of everything. Gives the ids that the tests need, and the requests to record."""
    client.headers.update(OPERATOR)
    ids, requests = _searches(client, installation, services)
    requests += _supplied_photos(client, ids, services)
    requests += _batches(client, ids)
    requests += _conversation(client, ids)
    requests += _annotations(client, ids, services)
    requests += _folders(client, ids, installation, services)
    requests += _reel(client, ids, installation)
    requests += _other_callers(client, ids)
    del client.headers["Authorization"]
    return ids, requests


def _searches(client, installation, services):
    def search(status, body, path="/api/searches", headers=None):
        ended = finished(client, path, body, headers)
        assert ended["status"] == status, ended
        return ended

    repeatable = post(
        "/api/searches", pair(cast.ADA, cast.BO, hopLimit=4), OPERATOR | {"Idempotency-Key": "one"}
    )
    found = search("found", repeatable["json"], headers=repeatable["headers"])
    budgets = {"searchCalls": 2, "freeCalls": 0}
    not_found = search("not_found", pair(cast.DI, cast.BO, avoid=[cast.HAL], budgets=budgets))
    ids = {
        "found": found["id"],
        "notFound": not_found["id"],
        "continued": search("not_found", {}, f"/api/searches/{not_found['id']}/continue")["id"],
        "failed": search("failed", pair(cast.FLO, cast.ED, budgets={"freeCalls": 0}))["id"],
        "withLeads": search("not_found", pair(cast.IDA, cast.ED, budgets={"searchCalls": 0}))["id"],
        "via": search("found", pair(cast.ADA, cast.BO, via=[cast.CY], budgets={"usd": 0.25}))["id"],
        "free": search("found", pair(cast.YAN, cast.ZED, freeOnly=True, takenFrom=2010, takenTo=2015))["id"],
        "doubted": search("not_found", pair(cast.ART, cast.BEA, budgets=budgets))["id"],
    }
    (free,) = client.get(f"/api/searches/{ids['free']}").json()["chain"]["hops"]
    assert client.get(f"/api/searches/{ids['doubted']}").json()["unconfirmedChain"]

    forgotten = search("found", pair(cast.GUS, cast.HAL))
    assert installation.run("forget", cast.GUS, "--yes").returncode == 0

    started = client.post("/api/searches", json=pair(cast.KIT, cast.HAL)).json()
    assert services.stalled.acquire(timeout=60)
    ids["cancelled"] = client.post(f"/api/searches/{started['id']}/cancel").json()["id"]

    address = f"/api/searches/{found['id']}"
    return ids, [
        *(get(f"/api/searches/{id_}{part}", OPERATOR) for id_ in ids.values() for part in ("", "/events")),
        get(f"{address}/events", OPERATOR | {"Last-Event-ID": "100000"}),
        get(f"{address}/export.json", OPERATOR),
        get(f"{address}/export.csv", OPERATOR),
        get(address),
        get(f"/s/{found['id']}"),
        get("/api/searches", OPERATOR),
        get(f"/api/people/{cast.IDS[cast.CY]}/graph", OPERATOR),
        *(get(f"/api/photos/{hop['photo']['id']}/picture") for hop in (*found["chain"]["hops"], free)),
        repeatable,
        repeatable | {"json": pair(cast.ADA, cast.CY)},
        get(f"/api/searches/{forgotten['id']}", OPERATOR),
        post("/api/searches", pair(cast.GUS, cast.ADA), OPERATOR),
    ]


def _supplied_photos(client, ids, services):
    def supply(number, caller, names=None):
        body = pair(*(names or cast.PHOTOS[number][:2]))
        url = f"{services.url}/pictures/{number}.jpg"
        return finished(client, "/api/searches", body | {"photoUrl": url}, caller)

    callers = {n: OPERATOR if n in (cast.OPERATORS, cast.THIRD_FACE) else MEMBER for n in cast.SUPPLIED}
    searches = {number: supply(number, caller) for number, caller in callers.items()}
    photos = {number: search["chain"]["hops"][0]["photo"]["id"] for number, search in searches.items()}
    for number in (cast.AGREED, cast.DISMISSED):
        client.put(f"/api/photos/{photos[number]}/agreement").raise_for_status()
    relied_on_it = finished(client, "/api/searches", pair(*cast.PHOTOS[cast.DISMISSED]))
    client.delete(f"/api/photos/{photos[cast.DISMISSED]}/agreement").raise_for_status()
    refused = supply(cast.OPERATORS, OPERATOR, (cast.NAN, cast.PAM))
    assert (relied_on_it["status"], refused["status"]) == ("found", "failed")

    ids["supplied"] = {n: {"search": searches[n]["id"], "photo": photos[n]} for n in cast.SUPPLIED}
    return [
        *(get(f"/api/searches/{searches[number]['id']}", caller) for number, caller in callers.items()),
        *(get(f"/api/photos/{photos[number]}/picture", caller) for number, caller in callers.items()),
        *(get(f"/api/searches/{search['id']}", OPERATOR) for search in (relied_on_it, refused)),
    ]


def _batches(client, ids):
    people = [cast.ADA, cast.CY, cast.DI, cast.GUS, "Nobody At All"]
    body = {"people": people, "to": cast.BO, "usd": 0.5, "options": {"budgets": {"searchCalls": 1}}}
    request = post("/api/batches", body, OPERATOR | {"Idempotency-Key": "batch"})
    batch = finished(client, request["url"], body, request["headers"])
    statuses = [row["status"] for row in batch["rows"]]
    assert statuses == ["found", "found", "not_found", "invalid", "unknown"], batch
    of_pairs = finished(client, "/api/batches", {"pairs": [[cast.PAM, cast.QI]]}, MEMBER)
    ids["batch"] = batch["id"]
    return [
        request,
        get("/api/batches", OPERATOR),
        *(get(f"/api/batches/{batch['id']}{part}", OPERATOR) for part in ("", "/events", "/export.csv")),
        get(f"/api/searches/{batch['rows'][1]['searchId']}", OPERATOR),
        get(f"/api/batches/{of_pairs['id']}", MEMBER),
        get(f"/api/batches/{of_pairs['id']}", LATECOMER),
    ]


def _conversation(client, ids):
    message = {"message": f"{cast.ADA} to {cast.BO} without {cast.HAL} for at most $0.10"}
    reply = client.post("/api/chat", json=message, headers={"Idempotency-Key": "chat"}).json()
    ids["conversation"] = reply["conversationId"]
    client.get(f"/api/searches/{reply['search']['id']}", params={"wait": 100})
    for message in (f"why {cast.CY}?", "make a 20 second reel"):
        client.post("/api/chat", json={"message": message, "conversationId": ids["conversation"]})
    return [get(f"/api/chat/{ids['conversation']}", caller) for caller in (OPERATOR, MEMBER)]


def _annotations(client, ids, services):
    base = "/api/annotations"
    ids["schema"] = client.post(f"{base}/schemas", json=SCHEMA).json()["id"]
    files = [("files", ("gala.jpg", services.pictures[1])), ("files", ("toast.wav", _clip()))]
    ids["upload"] = client.post(f"{base}/uploads", data={"text": "Black tie."}, files=files).json()["id"]
    requests = [get(f"{base}/schemas/{ids['schema']}", OPERATOR), get(f"{base}/runs", OPERATOR)]
    options = {"justificationMode": "ALL_WITH_GLOBAL_PROMPT", "globalPrompt": "Cite it."}
    for more in (
        {"asset": {"uploadId": ids["upload"]}},
        {"asset": {"searchId": ids["found"]}, "options": options},
    ):
        headers = OPERATOR | {"Idempotency-Key": f"run-{len(requests)}"}
        request = post(f"{base}/runs", {"schemaId": ids["schema"], **more}, headers)
        run = finished(client, request["url"], request["json"], headers)
        assert run["status"] == "done", run
        requests += [get(f"{base}/runs/{run['id']}", OPERATOR), request]
    return requests


def annotate_folder(installation, services):
    """Gives the batch. Recordings hold the answers for these files, so they must stay as they are."""
    files = {
        "schema.json": json.dumps(SCHEMA).encode(),
        "archive/gala.txt": b"The gala was black tie.",
        "archive/gala.jpg": services.pictures[1],
        "archive/dinner/menu.txt": b"Soup, then speeches.",
        "archive/dinner/toast.wav": _clip(),
        "archive/torn.jpg": b"This is no picture.",
    }
    for name, content in files.items():
        (installation.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (installation.folder / name).write_bytes(content)
    ran = installation.run("annotate", "run", "schema.json", "archive", "--json")
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def _upload_assets(client, caller, *texts):
    return [
        client.post(f"{FOLDERS}/assets", data={"name": text}, files=files, headers=caller).json()
        for text in texts
        for files in [[("files", ("note.txt", text.encode()))]]
    ]


def _folders(client, ids, installation, services):
    """One by the command, and one over REST with a saved schema and options."""
    by_command = annotate_folder(installation, services)
    ids["folderRequest"] = body = {
        "schemaId": ids["schema"],
        "assets": _upload_assets(client, OPERATOR, "White tie."),
        "options": {"justificationMode": "NONE", "includeThoughts": False},
        "usd": 1,
    }
    request = post(FOLDERS, body, OPERATOR | {"Idempotency-Key": "folder"})
    over_rest = finished(client, FOLDERS, body, request["headers"])
    assert (by_command["spent"]["llmCalls"], over_rest["spent"]["llmCalls"]) == (2, 1)
    parts = ("", "/events", "/export.csv", "/export.jsonl")
    return [
        request,
        get(FOLDERS, OPERATOR),
        *(get(f"{FOLDERS}/{by_command['id']}{part}", OPERATOR) for part in parts),
        get(f"{FOLDERS}/{over_rest['id']}", OPERATOR),
        get(f"/api/annotations/runs/{by_command['rows'][0]['runId']}", OPERATOR),
    ]


def _reel(client, ids, installation):
    clips = client.post("/api/reels/clips", files=[("files", ("toast.wav", _clip()))]).json()
    body = {"seconds": 12, "brief": "playful", "uploadId": clips["id"]}
    request = post(f"/api/searches/{ids['found']}/reels", body, OPERATOR | {"Idempotency-Key": "reel"})
    reel = finished(client, request["url"], body, request["headers"])
    video = finished(client, f"/api/reels/{reel['id']}/videos", {"format": "upright"})
    assert (reel["status"], video["status"]) == ("done", "done"), (reel, video)

    from tests.simulation import footage  # needs the `video` extra

    (installation.folder / "rushes").mkdir()
    footage.write(installation.folder / "rushes/harbour.mp4", [4, 4, 4], speech=[(0.5, 3.5)])
    cut = installation.run("reel", "--footage", "rushes", "--llm-calls", "0", "--out", "cut.json")
    assert cut.returncode == 0, cut.stderr
    addresses = (
        f"/api/reels/{json.loads((installation.folder / 'cut.json').read_text())['id']}",
        request["url"],
        f"/api/reels/{reel['id']}",
        f"/api/reels/{reel['id']}/events",
        f"/api/reels/{reel['id']}/clips/clip1",
        f"/api/videos/{video['id']}",
        f"/api/videos/{video['id']}/events",
    )
    return [request, *(get(address, OPERATOR) for address in addresses)]


def _clip(repeats=40):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as writer:
        writer.setparams((1, 1, 2000, 0, "NONE", ""))
        writer.writeframes(bytes(range(100, 150)) * repeats)
    return sound.getvalue()


def _other_callers(client, ids):
    """A member and the operator each reject a photo. A visitor and a browser are known by their cookies."""
    own = finished(client, "/api/searches", pair(cast.ADA, cast.CY), MEMBER)
    client.put(f"/api/photos/{own['chain']['hops'][0]['photo']['id']}/rejection", headers=MEMBER)
    rejected = finished(client, "/api/searches", pair(cast.DI, cast.ED))
    client.put(f"/api/photos/{rejected['chain']['hops'][0]['photo']['id']}/rejection")

    nobody = {"Authorization": ""}
    visitors = finished(client, "/api/searches", pair(cast.CY, cast.BO), nobody)
    visitor = {"Cookie": "; ".join(map("=".join, client.cookies.items()))}
    client.cookies.clear()
    client.post("/api/session", json={"token": MEMBER_TOKEN}, headers=nobody | visitor)
    ids["signedIn"] = {"Cookie": "; ".join(map("=".join, client.cookies.items()))}
    client.cookies.clear()
    return [
        get(f"/api/searches/{own['id']}", MEMBER),
        get(f"/api/searches/{rejected['id']}", OPERATOR),
        get(f"/api/searches/{visitors['id']}", visitor),
        get("/api/rejections", OPERATOR),
        get("/api/rejections", MEMBER),
    ]


def leave_unfinished(client, services):
    """Each of these jobs has paid for something and waits for a service, but for one that is queued."""

    def stalled(path, body):
        started = client.post(path, json=body)
        assert services.stalled.acquire(timeout=60), started.text
        return started.json()["id"]

    client.headers.update(LATECOMER)
    found = finished(client, "/api/searches", pair(cast.CY, cast.BO))
    clips = client.post("/api/reels/clips", files=[("files", ("toast.wav", _clip(30)))]).json()
    assets = _upload_assets(client, LATECOMER, "Morning dress.", "Fancy dress.")
    services.model_answers_left = 1
    ids = {
        "unfinishedFolder": stalled(FOLDERS, {"definition": SCHEMA, "assets": assets}),
        "unfinishedRun": stalled(
            "/api/annotations/runs", {"definition": SCHEMA, "asset": {"text": "Tails."}}
        ),
        "unfinishedReel": stalled(f"/api/searches/{found['id']}/reels", {"uploadId": clips["id"]}),
        "running": stalled("/api/searches", pair(cast.KIT, cast.LU, reuse=False)),
        "queued": client.post("/api/searches", json=pair(cast.BO, cast.ADA)).json()["id"],
    }
    pairs = [[cast.ADA, cast.CY], [cast.LU, cast.KIT]]
    ids["unfinishedBatch"] = client.post("/api/batches", json={"pairs": pairs, "usd": 0.5}).json()["id"]
    time.sleep(4)  # until the other calls have been answered and stored
    return ids
