"""Serper, Brave, Rekognition, Gemini, Commons, Wikidata and an image host, for a few invented people."""

import base64
import io
import json
import math
import random
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

from PIL import Image, ImageChops, ImageStat

ADA, BO, CY, DI, ED = "Ada Example", "Bo Sample", "Cy Bridgé", "Di Alone", "Ed Extra"
FLO, GUS, HAL, IDA, JO = "Flo Failing", "Gus Gone", "Hal Held", "Ida Tagged", "Jo Tagged"
KIT, LU, MO = "Kit Unfinished", "Lu Unfinished", "Mo 莫 O'Hare"
NAN, OZ, PAM, QI, RAY, SAL = "Nan Own", "Oz Own", "Pam Agreed", "Qi Agreed", "Ray Waiting", "Sal Waiting"
TAM, UMA, VAL, WES, XAN = "Tam Dismissed", "Uma Dismissed", "Val Pair", "Wes Pair", "Xan Third"
YAN, ZED, ART, BEA = "Yan Free", "Zed Free", "Art Doubted", "Bea Doubted"
_ON_WIKIDATA = (
    *(ADA, BO, CY, DI, ED, FLO, GUS, HAL, IDA, JO, KIT, LU),
    *(NAN, OZ, PAM, QI, RAY, SAL, TAM, UMA, VAL, WES, XAN, YAN, ZED, ART, BEA),
)
IDS = {name: f"Q{n}" for n, name in enumerate(_ON_WIKIDATA, 9001)}
"""Only Rekognition knows Mo. Recordings hold these ids, so add people at the end."""

PHOTOS = {
    1: (ADA, CY),
    2: (CY, BO, MO),
    3: (ADA, CY),
    4: (ADA, BO),
    5: (DI, ED),
    6: (GUS, HAL),
    7: (IDA, JO),
    8: (KIT, LU),
    9: (NAN, OZ),
    10: (PAM, QI),
    11: (RAY, SAL),
    12: (TAM, UMA),
    13: (VAL, WES, XAN),
    14: (YAN, ZED),
    15: (ART, BEA),
}
COMPOSITE, ONLY_A_LEAD, SLOW, FREE, DOUBTED = 4, 7, 8, 14, 15
OPERATORS, AGREED, NEVER_AGREED, DISMISSED, THIRD_FACE = SUPPLIED = range(9, 14)
_ON_COMMONS = (ONLY_A_LEAD, FREE)
_GRID = (8, 6)


def draw(number):
    """A blur, with nothing in it that looks like a seam."""
    dice, jpeg = random.Random(number), io.BytesIO()
    cells = bytes(dice.randint(40, 215) for _ in range(_GRID[0] * _GRID[1]))
    Image.frombytes("L", _GRID, cells).resize((240, 180)).save(jpeg, "JPEG", quality=60)
    return jpeg.getvalue()


def _thumbnail(jpeg):
    return Image.open(io.BytesIO(jpeg)).convert("L").resize(_GRID)


def _statement(item_id):
    return {"rank": "normal", "mainsnak": {"snaktype": "value", "datavalue": {"value": {"id": item_id}}}}


@dataclass
class Services:
    pictures: dict[int, bytes]
    listing: bool
    """Whether Serper and Commons find anything. When they do not, a photo can only come from the store."""
    url: str = ""
    calls_to_brave: int = 0
    model_answers_left: float = math.inf
    stalled: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))
    """Counts the requests that are never answered: for the slow picture while `listing`, and to the model."""
    closing: threading.Event = field(default_factory=threading.Event)

    def settings(self):
        return {
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_ENDPOINT_URL_REKOGNITION": f"{self.url}/rekognition",
            "SAMEFRAME_MODE": "live",
            "SAMEFRAME_IMAGE_SOURCES": "commons,brave,serper",
            "SAMEFRAME_BRAVE_API_KEY": "test",
            "SAMEFRAME_SERPER_API_KEY": "test",
            "SAMEFRAME_GEMINI_API_KEY": "test",
            "SAMEFRAME_PLANNER": "heuristic",
            "SAMEFRAME_SCREEN_CUTOUTS": "false",
            "SAMEFRAME_REKOGNITION_PER_SECOND": "1000",
            "SAMEFRAME_WIKIMEDIA_PER_MINUTE": "60000",
            "SAMEFRAME_TRUSTED_IMAGE_HOSTS": urlsplit(self.url).netloc,
        } | {
            f"SAMEFRAME_{name.upper()}_URL": f"{self.url}/{name}"
            for name in ("brave", "serper", "gemini", "commons", "wikidata")
        }

    def stall(self):
        self.stalled.release()
        self.closing.wait()

    def picture(self, number):
        if number == SLOW and self.listing:
            self.stall()
        # By the time of the tests the free picture has gone, so only the store can show it.
        return None if number == FREE and not self.listing else self.pictures[number]

    def brave(self, *_):
        self.calls_to_brave += 1
        return 402, {"error": {"code": "QUOTA_LIMITED"}}

    def serper(self, _, body):
        if FLO in body["q"]:
            return 500, {"message": "Internal error."}
        listed = [n for n, names in PHOTOS.items() if any(name in body["q"] for name in names)]
        images = [
            {
                "imageUrl": f"{self.url}/pictures/{number}.jpg",
                "link": f"{self.url}/pages/{number}",
                "title": " and ".join(PHOTOS[number])
                + (": the feud goes on" if number == DOUBTED else ' attend the "Spring Gala" in Lisbon'),
            }
            for number in listed
            if self.listing and number not in (*_ON_COMMONS, *SUPPLIED)
        ]
        return 200, {"searchParameters": {}, "images": images}

    def rekognition(self, _, body):
        number = self._number_of(base64.b64decode(body["Image"]["Bytes"]))
        faces = [
            {
                "Name": name,
                "Id": f"r{name.split()[0]}",
                "Urls": [f"www.wikidata.org/wiki/{IDS[name]}"] if name in IDS else [],
                "MatchConfidence": 99.75 - number / 4 - place,
                "Face": {"BoundingBox": {"Left": 0.1 + place / 4, "Top": 0.3, "Width": 0.2, "Height": 0.25}},
            }
            for place, name in enumerate(PHOTOS[number])
        ]
        return 200, {"CelebrityFaces": faces, "UnrecognizedFaces": []}

    def gemini(self, _, body):
        """One answer serves the scene check and the schema that the recording saves."""
        self.model_answers_left -= 1
        if self.model_answers_left < 0:
            self.stall()
        parts = body["contents"][0]["parts"]
        answer = {"document": {"dress_code": "black tie"}, "per_image": [], "per_audio": []}
        for label, part in pairwise(parts):
            if media := part.get("inlineData"):
                entry = {"_system_asset_source_uuid": re.search(r"[0-9a-f-]{36}", label["text"])[0]}
                data = base64.urlsafe_b64decode(media["data"])
                if data.startswith(b"RIFF"):
                    answer["per_audio"].append(entry | {"transcript": "Good evening."})
                elif (number := self._number_of(data)) != DOUBTED:
                    entry |= {"single_scene": number != COMPOSITE, "formality": "formal"}
                    answer["per_image"].append(entry)
        content = {"role": "model", "parts": [{"text": json.dumps(answer)}]}
        usage = {"promptTokenCount": 1000, "candidatesTokenCount": 100}
        return 200, {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}

    def commons(self, params, _):
        tags = {n: [IDS[name] for name in PHOTOS[n]] for n in _ON_COMMONS if self.listing}
        if params["action"] == "wbgetentities":
            files = {f"M{n}": {"statements": {"P180": list(map(_statement, tags[n]))}} for n in tags}
            return 200, {"entities": files}
        asked = set(re.findall(r"P180=(Q\d+)", params.get("gsrsearch", "")))
        facts = {"Artist": "Pat Lens", "LicenseShortName": "CC BY 4.0", "DateTimeOriginal": "2012-05-06"}
        info = {"extmetadata": {name: {"value": value} for name, value in facts.items()}}
        pages = [
            {"pageid": n, "index": 1, "title": f"File:Premiere {n}.jpg"}
            | {"imageinfo": [info | {"thumburl": f"{self.url}/pictures/{n}.jpg"}]}
            for n in tags
            if asked and asked <= set(tags[n])
        ]
        return 200, {"batchcomplete": True, "query": {"pages": pages}}

    def wikidata(self, params, _):
        if params["action"] == "wbsearchentities":
            return 200, {"search": [{"id": IDS[n], "label": n} for n in IDS if n == params["search"]]}
        people = {
            item_id: {
                "id": item_id,
                "labels": {"en": {"language": "en", "value": name}},
                "descriptions": {"en": {"language": "en", "value": "invented singer"}},
                "claims": {"P31": [_statement("Q5")]},
                "sitelinks": {f"l{n}wiki": {"site": f"l{n}wiki", "title": name} for n in range(20)},
            }
            for name, item_id in IDS.items()
        }
        asked = params.get("ids", "").split("|")
        return 200, {"entities": {id_: people.get(id_, {"id": id_, "missing": ""}) for id_ in asked}}

    def _number_of(self, jpeg):
        def distance(number):
            return ImageStat.Stat(ImageChops.difference(seen, _thumbnail(self.pictures[number]))).sum

        seen = _thumbnail(jpeg)
        return min(self.pictures, key=distance)


@contextmanager
def running_services(folder, *, listing):
    """On a free loopback port, with the pictures of the release in `folder`."""
    services = Services({int(file.stem): file.read_bytes() for file in folder.glob("pictures/*")}, listing)

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            address = urlsplit(self.path)
            _, service, *rest = address.path.split("/")
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if service == "pictures" and (jpeg := services.picture(int(rest[0].removesuffix(".jpg")))):
                return self.send(200, jpeg, "image/jpeg")
            if service in ("pages", "pictures"):
                return self.send(404, b"", "text/html")
            status, body = getattr(services, service)(dict(parse_qsl(address.query)), json.loads(sent or "0"))
            return self.send(status, json.dumps(body).encode(), "application/json")

        do_GET = do_POST = answer

        def send(self, status, body, content_type):
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        services.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield services
        finally:
            services.closing.set()
            server.shutdown()
