"""Renders the templates, with the filters that put a search into words and place its name tags."""

import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app import features
from app.budget import Budgets, Spent
from app.chat.constraints import held_by
from app.chat.intents import feature_intents
from app.chat.mentions import mention
from app.chat.parser import LONGEST_MESSAGE
from app.common.callers import Caller
from app.common.wording import count, host_of, money, origin, score, taken
from app.evidence.chains import DISCLAIMER
from app.evidence.licences import is_free
from app.evidence.verdicts import headline, remaining, remaining_hop
from app.evidence.views import FaceView, HopView, PhotoView
from app.search.request import LONGEST_NAME
from app.service.exports import Export
from app.service.packs import Manifest
from app.service.searches import SearchView
from app.service.status import Prices, StatusView
from app.web.deps import CallerDep, ProductDep
from app.wiring import Product

_PACKAGE = Path(__file__).parents[2]
# A wheel has templates/ and static/ inside the package. A checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
STATIC = _ROOT / "static"

# A name tag's limits, in fractions of the picture.
_WIDEST = 0.5
_NARROWEST = 0.3
_LOWEST = 0.82


def description(search: SearchView) -> str:
    """For a link's preview on other sites."""
    between = search.chain.people[1:-1] if search.chain and search.verdict != "broken" else ()
    through = between and f"It passes through {', '.join(person.name for person in between)}."
    warning = search.chain and search.chain.warning
    parts = (search.notice, f"{search.outcome}.", through, warning, search.disclaimer)
    return " ".join(part for part in parts if part)


def evidence_key(search: SearchView) -> str:
    """Changes whenever later evidence changes what is shown of a search."""
    known = [(photo.withdrawn, photo.checks) for photo in search.photos]
    return f"{zlib.crc32(repr(known).encode()):x}"


def spending(spent: Spent) -> str:
    queries = count(spent.search_calls, "paid query", "paid queries")
    return f"{queries}, {count(spent.rekognition_calls, 'recognition')}, {money(spent.usd)}"


def price_of(budgets: Budgets, prices: Prices) -> float:
    """Of every query and recognition that the budgets allow. A model's calls are priced by length."""
    return budgets.search_calls * prices.search_call + budgets.rekognition_calls * prices.rekognition_call


@dataclass(frozen=True)
class NameTag:
    """Where a name tag goes on a hop's photo, in fractions of the picture."""

    face: FaceView
    left: float
    top: float
    width: float
    align: Literal["start", "centre", "end"]


def name_tags(photo: PhotoView, hop: HopView) -> list[NameTag]:
    """Left face first. Each tag keeps to its own side of a line between the faces, so they never overlap."""
    faces = sorted(hop.faces_in(photo), key=_centre)
    if not faces:
        return []
    line = min(max(sum(map(_centre, faces)) / len(faces), _NARROWEST), 1 - _NARROWEST)
    return [_name_tag(face, *room) for face, room in zip(faces, ((0, line), (line, 1)), strict=False)]


def _centre(face: FaceView) -> float:
    return face.box.left + face.box.width / 2


def _name_tag(face: FaceView, start: float, end: float) -> NameTag:
    centre = _centre(face)
    top = min(face.box.top + face.box.height, _LOWEST)
    reach = min(centre - start, end - centre)
    if 2 * reach >= _NARROWEST:
        return NameTag(face, centre - reach, top, 2 * reach, "centre")
    width = min(end - start, _WIDEST)
    if centre - start < end - centre:
        return NameTag(face, start, top, width, "start")
    return NameTag(face, end - width, top, width, "end")


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _is_capped_today(search: SearchView) -> bool:
    """The daily cap stopped it, and would stop another try."""
    capped = search.error is not None and search.error.code == "daily_cap"
    return capped and search.ended_at is not None and search.ended_at.date() == datetime.now(UTC).date()


def _is_web_address(address: str | None) -> bool:
    """The demo's addresses are under `.example`, which leads nowhere."""
    host = host_of(address)
    return host is not None and not host.endswith(".example")


@cache
def _templates(root: str) -> Environment:
    """`root` goes before every address of ours. It is a global, since imported macros see nothing else."""
    templates = Environment(
        loader=FileSystemLoader(_ROOT / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests.update(
        free=lambda photo: is_free(photo.licence), web_address=_is_web_address, capped_today=_is_capped_today
    )
    templates.filters.update(
        constraints=held_by,
        counted=count,
        day=_day,
        evidence_key=evidence_key,
        headline=headline,
        mention=mention,
        money=money,
        origin=lambda photo: origin(photo.source, photo.page_url or photo.image_url),
        percent=lambda fraction: f"{fraction:.2%}",
        remaining=remaining,
        remaining_hop=remaining_hop,
        score=score,
        segment=lambda text: quote(text, safe=""),
        spending=spending,
        taken=lambda photo: taken(photo.taken_on, photo.taken_on_source),
    )
    templates.globals.update(
        disclaimer=DISCLAIMER,
        name_tags=name_tags,
        feature_intents=feature_intents(),
        features=list(features.static_folders()),
        longest_message=LONGEST_MESSAGE,
        longest_name=LONGEST_NAME,
    )
    templates.globals["root"] = root
    return templates


def pack_report(export: Export, manifest: Manifest) -> str:
    photos = {photo.id: photo for photo in manifest.photos}
    return _templates("").get_template("pack.html").render(export=export, manifest=manifest, photos=photos)


@dataclass(frozen=True)
class Page:
    """What every template knows: who is asking, and where."""

    status: StatusView
    site: str
    """The address that others reach this server at, with no final slash."""
    root: str
    path: str
    address: str
    """The path with its query, which signing in comes back to."""
    event_names: dict[str, dict[str, list[str]]]
    """By kind of job, for the scripts that follow one."""

    def render(self, template: str, *, code: int = 200, **values: Any) -> HTMLResponse:
        known = {
            "status": self.status,
            "path": self.path,
            "address": self.address,
            "code": code,
            "event_names": self.event_names,
        }
        markup = _templates(self.root).get_template(template).render(**known, **values)
        # A page differs with who is asking, so no shared cache may keep it. After a sign-out, nor may Back.
        keep = "no-store" if self.status.signed_in else "private, no-cache"
        return HTMLResponse(markup, code, {"Cache-Control": keep})


def page_for(request: Request, product: Product, caller: Caller) -> Page:
    site = product.settings.public_url or str(request.base_url).rstrip("/")
    event_names = {
        kind: {"progress": [event.name for event in service.event_types], "endings": service.endings()}
        for kind, service in product.jobs.services.items()
    }
    path, query = request.scope["path"], request.scope["query_string"].decode(errors="replace")
    address = quote(path) + (query and f"?{query}")
    return Page(product.status(caller), site, product.settings.root_path, path, address, event_names)


async def _page(request: Request, product: ProductDep, caller: CallerDep) -> Page:
    return page_for(request, product, caller)


PageDep = Annotated[Page, Depends(_page)]
