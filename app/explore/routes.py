"""Routes for people and photos, and the page that draws the graph around a person."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from app.chains.service import Searches
from app.common.callers import Caller
from app.errors import BadInput, ServiceError
from app.evidence.identity import may_be_same
from app.evidence.people import Person, UnresolvedName
from app.evidence.views import HopView, PersonView, PhotoView
from app.explore.service import MAX_GRAPH_PEOPLE, Explorer, GraphView
from app.exports.formats import NETWORK_FORMATS, Format
from app.photos.gallery import PendingRejection, Rejection
from app.search.request import LONGEST_NAME
from app.web.deps import CallerDep, ProductDep, Width, jpeg
from app.web.job_routes import exported
from app.web.openapi import PICTURE, file_of, problems
from app.web.rendering import PageDep
from app.wiring import Product

MAX_EXPORTED_PEOPLE = 500

people = APIRouter(prefix="/api/people", tags=["people"])

PersonId = Annotated[
    str, Path(description="The id, or the whole name, of someone who has been seen in a photo.")
]

photos = APIRouter(prefix="/api", tags=["photos"])
Fraction = Annotated[float, Query(ge=0, le=1)]

pages = APIRouter(include_in_schema=False)

MAX_PEOPLE_DRAWN = 36
_MAX_RECENT_PEOPLE = 12

Text = Annotated[str, Query(max_length=LONGEST_NAME)]


@people.get("", responses=problems(502))
async def suggest_people(
    q: Annotated[str, Query(max_length=LONGEST_NAME, description="The start of a name.")],
    product: ProductDep,
    caller: CallerDep,
) -> list[PersonView]:
    """Name suggestions, best known first."""
    return [PersonView.of(person) for person in await product.people.suggest(caller, q)]


@people.get("/{person_id}/graph")
async def get_graph(
    person_id: PersonId,
    product: ProductDep,
    caller: CallerDep,
    limit: Annotated[int, Query(ge=2, le=MAX_GRAPH_PEOPLE, description="The most people.")] = 40,
) -> GraphView:
    """The stored edges around a person, nearest first. It never spends."""
    return await product.service(Explorer).graph(caller, person_id, limit)


@people.get("/{person_id}/edges/{other_id}")
async def get_edge(
    person_id: PersonId, other_id: PersonId, product: ProductDep, caller: CallerDep
) -> HopView:
    """The best stored photos that show both people, up to five. It never spends."""
    return await product.service(Explorer).edge(caller, person_id, other_id)


def _add_export_route(format: Format) -> None:
    @people.get(
        f"/{{person_id:path}}/export.{format.extension}",
        name=f"export_person_{format.extension}".replace(".", "_"),
        response_class=Response,
        responses=file_of(format.media_type),
    )
    async def download(
        person_id: PersonId,
        product: ProductDep,
        caller: CallerDep,
        limit: Annotated[int, Query(ge=2, le=MAX_EXPORTED_PEOPLE, description="The most people.")] = 150,
    ) -> Response:
        """The stored edges around a person, nearest first. It never spends."""
        return await exported(
            product, await product.service(Explorer).export(caller, person_id, limit), format
        )


for each in NETWORK_FORMATS:
    _add_export_route(each)


@photos.get("/photos/{photo_id}", responses=problems(410))
async def get_photo(photo_id: str, product: ProductDep, caller: CallerDep) -> PhotoView:
    """A stored photo's source, faces and checks. It never spends."""
    return await product.photos.view(caller, photo_id)


@photos.get("/photos/{photo_id}/picture", response_class=Response, responses=PICTURE)
async def get_picture(photo_id: str, product: ProductDep, width: Width = None) -> Response:
    """The upright picture that the face boxes refer to. An expired one is fetched and checked again."""
    return jpeg(await product.photos.picture(photo_id, width))


@photos.get("/photos/{photo_id}/faces/{person_id}", response_class=Response, responses=PICTURE)
async def get_face(photo_id: str, person_id: str, product: ProductDep) -> Response:
    """A square crop of one recognised face."""
    return jpeg(await product.photos.face(photo_id, person_id))


@photos.get("/photos/{photo_id}/face", response_class=Response, responses=PICTURE)
async def get_face_at(photo_id: str, left: Fraction, top: Fraction, product: ProductDep) -> Response:
    """The same, by its box. An end who was matched by name has an id that the stored photo lacks."""
    return jpeg(await product.photos.face_at(photo_id, left, top))


@photos.put("/photos/{photo_id}/rejection")
async def reject_photo(photo_id: str, product: ProductDep, caller: CallerDep) -> Rejection:
    """Take a photo out of the evidence: for everyone if the operator asks, else for the caller alone."""
    return await product.photos.reject(caller, photo_id)


@photos.delete("/photos/{photo_id}/rejection")
async def restore_photo(photo_id: str, product: ProductDep, caller: CallerDep) -> Rejection:
    """Undo the caller's rejection."""
    return await product.photos.restore(caller, photo_id)


@photos.get("/rejections", tags=["operator"])
async def list_rejections(product: ProductDep, caller: CallerDep) -> list[PendingRejection]:
    """Photos that others have rejected. The operator agrees by rejecting the photo too."""
    return await product.photos.pending(caller)


@pages.get("/explore")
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
        graph = await product.service(Explorer).graph(caller, person, MAX_PEOPLE_DRAWN)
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
    # By person id, the photo that their face is cut from.
    faces = {end: edge.photo_id for edge in reversed(graph.edges) for end in (edge.from_id, edge.to_id)}
    photos = await product.store.evidence.photos(list(faces.values()), caller.owner)
    owner = None if caller.is_operator else caller.owner
    taken_out = await product.store.evidence.rejected_of([each.id for each in graph.people], owner)
    return page.render("explore.html", graph=graph, faces=faces, photos=photos, taken_out=taken_out)


@pages.get("/explore/edge")
async def edge_fragment(page: PageDep, product: ProductDep, caller: CallerDep, a: Text, b: Text) -> Response:
    return page.render("parts/edge.html", hop=await product.service(Explorer).edge(caller, a, b))


async def _stored_id(product: Product, named: Person) -> str:
    """Someone for whom Rekognition gives no Wikidata id is stored under Rekognition's own."""
    seen = [each.id for each in await product.store.evidence.records_of([named]) if may_be_same(named, each)]
    return seen[0] if len(seen) == 1 else named.id


async def _recent_people(product: Product, caller: Caller) -> list[PersonView]:
    history = await product.service(Searches).page(caller)
    people = {p.id: p for search in history.views if search.chain for p in search.chain.people}
    return list(people.values())[:_MAX_RECENT_PEOPLE]


router = APIRouter()
for part in (people, photos, pages):
    router.include_router(part)
