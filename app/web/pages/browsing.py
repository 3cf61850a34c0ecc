"""Looking through what is already stored: one's own searches, and the graph around a person."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.common.callers import Caller
from app.errors import BadInput, ServiceError, UnresolvedName
from app.evidence.identity import may_be_same
from app.evidence.people import Person
from app.evidence.views import PersonView
from app.search.request import LONGEST_NAME
from app.service.people import GraphEdge, GraphView
from app.service.searches import SearchStatus
from app.web.deps import CallerDep, ProductDep
from app.web.pages.rendering import PageDep
from app.wiring import Product

router = APIRouter(include_in_schema=False)

MAX_PEOPLE_DRAWN = 36
_MAX_RECENT_PEOPLE = 12

Text = Annotated[str, Query(max_length=LONGEST_NAME)]


@dataclass(frozen=True)
class Neighbour:
    person: PersonView
    edge: GraphEdge


@router.get("/history")
async def history_page(
    page: PageDep,
    product: ProductDep,
    caller: CallerDep,
    before: datetime | None = None,
    status: Annotated[list[SearchStatus] | None, Query()] = None,
) -> Response:
    if not caller.may_search:
        return page.render("sign-in.html")
    history = await product.searches.history(caller, before=before, statuses=status or ())
    return page.render("history.html", history=history, statuses=status or [])


@router.get("/explore")
async def explore_page(
    page: PageDep, product: ProductDep, caller: CallerDep, person: Text = "", name: Text = ""
) -> Response:
    if not caller.may_search:
        return page.render("sign-in.html")
    if not person and not name.strip():
        return page.render("explore-start.html", message=None, people=await _recent_people(product, caller))
    try:
        if not person or not await product.store.evidence.person(person):
            person = await _stored_id(product, (await product.people.resolve(caller, [person or name]))[0])
        graph = await product.people.graph(caller, person, MAX_PEOPLE_DRAWN)
    except UnresolvedName as error:
        message = error.message if error.choices else f"I know of nobody called “{error.typed}”."
        return page.render("explore-start.html", message=message, people=error.choices)
    except ServiceError as error:
        return page.render("explore-start.html", message=error.message, people=())
    except BadInput:
        message = "No search has seen that person in a photo yet."
        return page.render(
            "explore-start.html", message=message, people=await _recent_people(product, caller)
        )
    faces = _faces(graph)
    photos = await product.store.evidence.photos(list(faces.values()), caller.owner)
    return page.render("explore.html", graph=graph, faces=faces, photos=photos, neighbours=_neighbours(graph))


@router.get("/explore/edge")
async def edge_fragment(page: PageDep, product: ProductDep, caller: CallerDep, a: Text, b: Text) -> Response:
    return page.render("parts/edge.html", hop=await product.people.edge(caller, a, b))


async def _stored_id(product: Product, named: Person) -> str:
    """Someone for whom Rekognition gives no Wikidata id is stored under Rekognition's own."""
    evidence = product.store.evidence
    if await evidence.person(named.id):
        return named.id
    seen = {p.id for name in named.names for p in await evidence.people_named(name) if may_be_same(named, p)}
    return seen.pop() if len(seen) == 1 else named.id


async def _recent_people(product: Product, caller: Caller) -> list[PersonView]:
    history = await product.searches.history(caller)
    people = {p.id: p for search in history.searches if search.chain for p in search.chain.people}
    return list(people.values())[:_MAX_RECENT_PEOPLE]


def _faces(graph: GraphView) -> dict[str, str]:
    """By person id, the photo that their face is cut from."""
    return {end: edge.photo_id for edge in reversed(graph.edges) for end in (edge.from_id, edge.to_id)}


def _neighbours(graph: GraphView) -> list[Neighbour]:
    people = {person.id: person for person in graph.people}
    edges = [edge for edge in graph.edges if edge.from_id == graph.centre.id]
    edges.sort(key=lambda edge: (edge.photo_count, edge.confidence), reverse=True)
    return [Neighbour(people[edge.to_id], edge) for edge in edges]
