"""A small Wikimedia: three people, whom two tagged files link, and a pair of namesakes."""

import io
import re
from contextlib import contextmanager

import httpx
import respx
from PIL import Image

from tests.fakes.wikidata import FakeWikidata, statement
from tests.product import nowhere

HOSTILE_TITLE = "Gala [bold]night \x1b[2J"
_FILES = {1: ("Q1", "Q3"), 2: ("Q3", "Q2")}


def _file(number):
    credit = {"Artist": {"value": "<b>Cy Lens</b>"}, "LicenseShortName": {"value": "CC BY 4.0"}}
    info = {"thumburl": f"{nowhere()}/{number}.jpg", "descriptionurl": f"https://commons.example/{number}"}
    title = f"File:{HOSTILE_TITLE} {number}.jpg"
    return {"pageid": number, "index": number, "title": title, "imageinfo": [info | {"extmetadata": credit}]}


@contextmanager
def fake_wikimedia():
    """Answers at `nowhere()`, and gives the route that serves its API."""
    wikidata = FakeWikidata()
    for id_, name in {"Q1": "Ada Example", "Q2": "Bo Sample", "Q3": "Cy Bridge", "Q4": "Di Alone"}.items():
        wikidata.add(id_, name)
    wikidata.add("Q5", "Jo Twin", description="actor")
    wikidata.add("Q6", "Jo Twin", description="boxer")

    def api(request):
        params = request.url.params
        if "gsrsearch" in params:
            wanted = set(re.findall(r"P180=(Q\d+)", params["gsrsearch"]))
            pages = [_file(number) for number, tags in _FILES.items() if wanted <= set(tags)]
            return httpx.Response(200, json={"query": {"pages": pages}})
        if params.get("ids", "").startswith("M"):
            tags = {
                f"M{n}": {"statements": {"P180": [statement({"id": t}) for t in _FILES[n]]}} for n in _FILES
            }
            return httpx.Response(200, json={"entities": tags})
        return wikidata(request)

    picture = io.BytesIO()
    Image.radial_gradient("L").save(picture, "PNG")
    with respx.mock(base_url=nowhere(), assert_all_called=False) as router:
        router.get(path__regex=r"\.jpg$").respond(content=picture.getvalue())
        yield router.get("/w/api.php").mock(side_effect=api)
