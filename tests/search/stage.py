"""A small scripted web, and a way to run searches on it through the real store."""

from dataclasses import dataclass, field, replace

from sqlalchemy import text

from app.budget import Budgets, Wallet
from app.common.metrics import Metrics
from app.search.request import EarlierChain, Options, SearchRequest
from app.search.run import run_search
from app.store import Status
from tests.simulation.services import Outside
from tests.simulation.web import Shot

ADA, BO, CY, DI, ED, FLO = "Ada Example", "Bo Sample", "Cy Bridge", "Di Detour", "Ed Extra", "Flo Far"


def shot(*names, score=99.0, title=None, **more):
    faces = more.pop("faces", tuple((name, score) for name in names))
    return Shot(" and ".join(names) if title is None else title, faces, names, **more)


@dataclass
class ScriptedWeb:
    """A query gives the shots that hold most of its people."""

    shots: list[Shot] = field(default_factory=list)
    fame: dict[str, int] = field(default_factory=dict)

    def results(self, names, suffix, count):
        def held(shot):
            return sum(name in shot.present for name in names)

        return sorted(filter(held, self.shots), key=held, reverse=True)[:count]

    def shots_of(self, name):
        return [shot for shot in self.shots if name in shot.present]

    def sitelinks(self, name):
        return self.fame.get(name, 20)


class Stage:
    def __init__(self, store, web=None):
        self.store = store
        self.web = web or ScriptedWeb()
        self.outside = Outside(self.web)
        self.sources = ("paid",)
        self.swapped = {}
        self.events = []
        self.job = None

    def show(self, *shots):
        self.web.shots.extend(shots)

    def emit(self, event):
        self.events.append(event)

    def told(self, name):
        return [event for event in self.events if event.name == name]

    @property
    def narration(self):
        return " ".join(event.text for event in self.told("narration"))

    @property
    def paid(self):
        return self.outside.bill["query"] + self.outside.bill["recognition"]

    async def submit(
        self,
        a=ADA,
        b=BO,
        *,
        goal="any",
        after=None,
        avoid=(),
        via=(),
        budgets=None,
        unattended=False,
        **options,
    ):
        """`after` makes it a follow-up to the last search, whose answer it is."""
        chain = after and after.chain
        ids = chain and tuple(person.id for person in chain.people)
        earlier = (
            [EarlierChain(person_ids=ids, bottleneck_confidence=chain.bottleneck_confidence)] if chain else []
        )
        earlier += self.job.request["earlier"] if chain else []
        request = SearchRequest(
            person_a=self.outside.person(a),
            person_b=self.outside.person(b),
            options=Options(budgets=Budgets(**budgets or {}), **options),
            avoided=tuple(map(self.outside.person, avoid)),
            via=tuple(map(self.outside.person, via)),
            goal=goal,
            unattended=unattended,
            earlier=earlier,
        )
        parent = self.job.id if after else None
        self.job, _ = await self.store.jobs.create(
            "search", "tester", request, request.options.budgets, parent_id=parent
        )
        return self.job.id

    async def attempt(self, job_id):
        job = await self.store.jobs.begin(job_id)
        request = SearchRequest.model_validate(job.request)
        services = replace(self.outside.services(self.sources), **self.swapped)
        store = self.store.for_search(job, request.options.reuse, request.options.photo_filter)
        wallet = Wallet(self.store.spending.ledger(job), Metrics(self.store.service_states.note))
        answer = await run_search(request, services, store, wallet, self)
        self.job = await self.store.jobs.end(job, Status.FOUND if answer.chain else Status.NOT_FOUND)
        return answer

    async def forget_what_files_said(self):
        """Leave the photos as an earlier release stored them."""
        without = "UPDATE photos SET listing = json_remove(listing, '$.notes', '$.source_type')"
        await self.store.db.write(lambda connection: connection.execute(text(without)))

    async def search(self, *names, **options):
        return await self.attempt(await self.submit(*names, **options))


def route(chain):
    return chain and [person.name for person in chain.people]
