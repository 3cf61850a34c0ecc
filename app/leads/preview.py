"""A free look at what Commons' captions, categories and tags suggest. It is never a chain."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Literal, Self

from pydantic import Field

from app.budget import Call, Wallet
from app.common.shapes import Shape
from app.errors import BudgetSpent
from app.evidence.graph import MAX_HOPS
from app.evidence.people import Person
from app.evidence.vetoes import stated_veto
from app.evidence.views import PersonView
from app.leads.links import LeadGraph
from app.leads.mentions import Lead
from app.leads.ports import Catalogue, Directory, LeadStore
from app.leads.reader import LeadReader, names_to_check
from app.leads.routing import Route, Routes

NOT_VERIFIED = (
    "Not verified. These photos are linked only by the captions, categories and tags that volunteers gave "
    "them on Wikimedia Commons. Nobody's face has been checked, and a caption can be wrong or describe a "
    "statue or a drawing."
)
SAMPLES_PER_END = 2
# For the names on a route that the last page completes, and for a thumbnail.
_CALLS_KEPT_BACK = 2
_ATTEMPTS = 4


class LeadView(Shape):
    id: str
    image_url: str
    page_url: str
    title: str
    author: str | None
    licence: str | None
    licence_url: str | None

    @classmethod
    def of(cls, lead: Lead) -> Self:
        return cls.model_validate(vars(lead.listing) | {"id": lead.id})


class LeadStep(Shape):
    from_: str = Field(validation_alias="from", serialization_alias="from")
    to: str
    from_id: str
    to_id: str
    lead: LeadView


class LeadPreview(Shape):
    person_a: PersonView
    person_b: PersonView
    verified: Literal[False] = False
    note: str = NOT_VERIFIED
    complete: bool
    """The leads link the two people."""
    people: tuple[PersonView, ...]
    steps: tuple[LeadStep, ...]
    samples: tuple[LeadView, ...]
    """Files about either end."""
    done: bool
    """No later preview follows."""


async def preview_leads(
    a: Person, b: Person, catalogue: Catalogue, directory: Directory, store: LeadStore, wallet: Wallet
) -> AsyncIterator[LeadPreview]:
    """A first result as soon as both ends are read, then the last. Raises ServiceError."""
    leads = LeadGraph(lambda lead: not stated_veto(lead.listing, (a, b)))
    leads.names.verify((a, b))
    reader = LeadReader(leads, catalogue, directory, store, wallet, attempts=_ATTEMPTS)
    path: Sequence[str] = ()
    steps: Sequence[Lead] = ()
    with suppress(BudgetSpent):
        await reader.read([a.id])
        await reader.read([b.id])
        yield _view(a, b, leads, path, steps, done=False)
        if reader.may_hide_pair(a.id, b.id):
            await reader.read([a.id, b.id])
        path, steps = await _find_route(a, b, leads, reader, wallet)
    yield _view(a, b, leads, path, steps, done=True)


async def _find_route(
    a: Person, b: Person, leads: LeadGraph, reader: LeadReader, wallet: Wallet
) -> tuple[Sequence[str], Sequence[Lead]]:
    """The people on a route and a file for each step, or nothing once there is no more to read."""
    while True:
        routes = Routes(leads, (a.id, b.id), MAX_HOPS)
        route = next((route for route in routes.across() if _is_plainly_stated(route, leads)), None)
        if route and not all(key in leads.names.people for key in route.path):
            await reader.check(names_to_check(route, routes))
        elif route:
            best = [leads.between(*hop)[0] for hop in pairwise(route.path)]
            shown = {lead.id: lead for lead in await reader.downloadable(best)}
            if not (without_picture := [lead for lead in best if lead.id not in shown]):
                return route.path, [shown[lead.id] for lead in best]
            for lead in without_picture:
                leads.use(lead)
        elif wallet.left(Call.FREE) <= _CALLS_KEPT_BACK:
            return (), ()
        elif names := reader.names_across(routes):
            await reader.read_across(*names)
        elif not (wanted := reader.worth_reading(routes)):
            return (), ()
        elif wanted[0] in leads.names.people:
            await reader.read(wanted[:1])
        else:
            await reader.check(wanted)


def _is_plainly_stated(route: Route, leads: LeadGraph) -> bool:
    """Nothing will check it, so a surname alone or a guess about whom a file shows is not enough."""
    return all(
        key in leads.mentions(leads.between(*hop)[0]).likely or key not in leads.names.people
        for hop in pairwise(route.path)
        for key in hop
    )


def _view(
    a: Person, b: Person, leads: LeadGraph, path: Sequence[str], steps: Sequence[Lead], *, done: bool
) -> LeadPreview:
    people = [leads.names.people[key] for key in path]
    at_hand = [lead for lead in leads.leads.values() if not lead.thumbnail_width]
    samples = (
        lead
        for end in (a, b)
        for lead in islice(
            (each for each in at_hand if end.id in leads.mentions(each).likely), SAMPLES_PER_END
        )
    )
    return LeadPreview(
        person_a=PersonView.of(a),
        person_b=PersonView.of(b),
        complete=bool(path),
        people=tuple(map(PersonView.of, people)),
        steps=tuple(
            LeadStep(from_=one.name, to=other.name, from_id=one.id, to_id=other.id, lead=LeadView.of(lead))
            for (one, other), lead in zip(pairwise(people), steps, strict=True)
        ),
        samples=tuple(dict.fromkeys(map(LeadView.of, samples))),
        done=done,
    )
