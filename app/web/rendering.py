"""Renders the templates, and an error as a page for a browser that was opening the address."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app import features
from app.budget import Budgets, Spent
from app.common.callers import NOBODY, Caller
from app.common.wording import count, host_of, money, origin, score, service_name, taken
from app.evidence.filters import is_free
from app.evidence.graph import DISCLAIMER
from app.evidence.verdicts import as_it_stands, headline, remaining
from app.exports.formats import EVIDENCE_FORMATS, NETWORK_FORMATS, Export
from app.exports.pack import Manifest
from app.search.request import LONGEST_NAME
from app.web.deps import CallerDep, ProductDep
from app.web.problems import Problem
from app.wiring import Prices, Product

_PACKAGE = Path(__file__).parents[1]
# A wheel has templates/ and static/ inside the package. A checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
STATIC = _ROOT / "static"


def spending(spent: Spent) -> str:
    queries = count(spent.search_calls, "paid query", "paid queries")
    return f"{queries}, {count(spent.rekognition_calls, 'recognition')}, {money(spent.usd)}"


def price_of(budgets: Budgets, prices: Prices) -> float:
    """Of every query and recognition that the budgets allow. A model's calls are priced by length."""
    usd = budgets.search_calls * prices.search_call + budgets.rekognition_calls * prices.rekognition_call
    return usd if budgets.usd is None else min(usd, budgets.usd)


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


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
    templates.tests.update(free=lambda photo: is_free(photo.licence), web_address=_is_web_address)
    templates.filters.update(
        counted=count,
        day=_day,
        headline=headline,
        money=money,
        origin=lambda photo: origin(photo.source, photo.page_url or photo.image_url),
        percent=lambda fraction: f"{fraction:.2%}",
        remaining=remaining,
        as_it_stands=as_it_stands,
        score=score,
        segment=lambda text: quote(text, safe=""),
        service_name=service_name,
        spending=spending,
        taken=lambda photo: taken(photo.taken_on, photo.taken_on_source),
    )
    templates.globals.update(
        disclaimer=DISCLAIMER,
        event_names={
            kind.name: {
                "progress": [event.name for event in kind.event_types],
                "endings": kind.view_type.endings(),
            }
            for kind in features.kinds()
        },
        features=list(features.static_folders()),
        evidence_formats=EVIDENCE_FORMATS,
        network_formats=NETWORK_FORMATS,
        longest_name=LONGEST_NAME,
    )
    templates.globals["root"] = root
    for add_to_templates in features.load(("routes", "pages"), "add_to_templates"):
        add_to_templates(templates)
    return templates


def pack_report(export: Export, manifest: Manifest) -> str:
    photos = {photo.id: photo for photo in manifest.photos}
    return _templates("").get_template("pack.html").render(export=export, manifest=manifest, photos=photos)


class Page:
    """What every template knows: who is asking, and where."""

    def __init__(self, request: Request, product: Product, caller: Caller) -> None:
        self.status = product.status(caller)
        self.site = product.settings.public_url or str(request.base_url).rstrip("/")
        """The address that others reach this server at, with no final slash."""
        self._templates = _templates(product.settings.root_path)
        path, query = request.scope["path"], request.scope["query_string"].decode(errors="replace")
        # Signing in comes back to `address`.
        self._known = {"status": self.status, "path": path, "address": quote(path) + (query and f"?{query}")}

    def render(self, template: str, *, code: int = 200, **values: Any) -> HTMLResponse:
        markup = self._templates.get_template(template).render(**self._known, **values, code=code)
        # A page differs with who is asking, so no shared cache may keep it. After a sign-out, nor may Back.
        keep = "no-store" if self.status.signed_in else "private, no-cache"
        return HTMLResponse(markup, code, {"Cache-Control": keep})


async def _page(request: Request, product: ProductDep, caller: CallerDep) -> Page:
    return Page(request, product, caller)


PageDep = Annotated[Page, Depends(_page)]


def problem_page(request: Request, problem: Problem) -> Response:
    page = Page(request, request.app.state.product, getattr(request.state, "caller", NOBODY))
    if problem.status == 401:
        return page.render("sign-in.html", code=401)
    message = " ".join(filter(None, (problem.detail, problem.remedy)))
    return page.render("problem.html", code=problem.status, message=message)
