"""The search as a kind of job: starting or continuing one, running it, and showing how it stands now."""

import math
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import get_args

from app.budget import Budgets
from app.chains.views import (
    FollowUp,
    History,
    NewSearch,
    SearchStatus,
    SearchView,
    SupplyView,
)
from app.common.callers import Caller
from app.common.rate_limits import Requester, on_behalf_of
from app.common.shapes import as_asked
from app.common.wording import DEMO_NOTICE
from app.errors import BadInput, Conflict, DailyCapReached
from app.evidence.people import Person
from app.evidence.views import PersonView, best_photos_first
from app.jobs.kinds import JobService
from app.jobs.running import Ending, Run
from app.names.lookup import are_one, require_not_avoided, require_passable, require_two_people
from app.search.events import SearchEvent
from app.search.request import (
    MAX_AVOIDED,
    PHOTO_REFUSED,
    PHOTO_UNUSABLE,
    EarlierChain,
    Goal,
    Options,
    SearchRequest,
    Supply,
)
from app.search.results import Answer
from app.search.run import run_search
from app.store import Job, Status, StoredEvent
from app.store.jobs import SEARCH
from app.wiring import Product

_ADD_A_SOURCE = (
    "This server searches only Wikimedia Commons, which has few photos of most pairs. "
    "To search the web too, get a key at serper.dev and set SAMEFRAME_SERPER_API_KEY. "
    "If SAMEFRAME_IMAGE_SOURCES is set, add serper to it."
)


class Searches(JobService[SearchView]):
    kind = SEARCH
    view_type = SearchView
    event_types = get_args(SearchEvent)

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._services = product.search_services
        self._people = product.people
        self._photos = product.photos
        self._prices = product.server.prices
        self._demo = product.settings.demo

    async def run(self, run: Run) -> Ending:
        request = SearchRequest.model_validate(run.job.request)
        store = self._store.for_search(run.job, request.options.reuse, request.options.photo_filter)
        with on_behalf_of(Requester(run.job.owner)), run.wallet.charging_extra_calls():
            answer = await run_search(request, self._services, store, run.wallet, run.journal)
        if not answer.chain:
            return Ending(Status.NOT_FOUND, answer)
        ids = [photo.id for photo in best_photos_first((answer.chain, *answer.alternatives))]
        hashes = await self._photos.keep_with(run.job.id, ids)
        hashed = {
            "chain": answer.chain.with_picture_hashes(hashes),
            "alternatives": tuple(chain.with_picture_hashes(hashes) for chain in answer.alternatives),
        }
        return Ending(Status.FOUND, answer.model_copy(update=hashed))

    async def start(
        self, caller: Caller, new: NewSearch, *, idempotency_key: str | None = None
    ) -> SearchView:
        """Raises BadInput or a Refusal before anything is spent."""
        _check_supply(caller, new)
        asked = as_asked(new)
        if job := await self._jobs.repeated(caller, idempotency_key, asked):
            return await self.view(caller, job)
        options = new.options.model_copy(update={"budgets": self._jobs.allowed(new.options.budgets)})
        await self._jobs.check(caller, least_usd=0)
        a, b = await self._people.ends(caller, new.person_a, new.person_b, as_typed=options.as_typed)
        avoided = await self._avoided(caller, options.avoid, (a, b), as_typed=options.as_typed)
        via = await self._people.named(caller, options.via, as_typed=options.as_typed)
        require_passable(via, (a, b), avoided)
        request = SearchRequest(person_a=a, person_b=b, options=options, avoided=avoided, via=via)
        request = await self._with_supply(caller, request, new)
        job = await self._jobs.submit(
            caller,
            SEARCH,
            request,
            options.budgets,
            idempotency_key=idempotency_key,
            asked=asked,
            least_usd=await self._least_usd(caller, request),
        )
        return await self.view(caller, job)

    async def follow_up(
        self,
        caller: Caller,
        search_id: str,
        follow: FollowUp,
        *,
        options: Options | None = None,
        idempotency_key: str | None = None,
    ) -> SearchView:
        """A new search that knows all that this one learned. Raises Conflict while this one runs.

        `options` take the place of the earlier search's, so a constraint can also be removed.
        """
        _check_supply(caller, follow)
        asked = f"{search_id} {as_asked(follow)}"
        if job := await self._jobs.repeated(caller, idempotency_key, asked):
            return await self.view(caller, job)
        parent = await self.controlled(caller, search_id)
        if not parent.status.ended:
            raise Conflict("still_running", "The search is still running. Wait for it, or cancel it.")
        before = SearchRequest.model_validate(parent.request)
        goal, earlier = _next_goal(parent, before, follow.goal)
        ends = (before.person_a, before.person_b)
        await self._store.evidence.refuse_forgotten(before.stops)
        if options:
            avoided = await self._avoided(caller, options.avoid, ends, as_typed=options.as_typed)
            via = await self._people.named(caller, options.via, as_typed=options.as_typed)
            before = before.model_copy(update={"options": options, "avoided": avoided, "via": tuple(via)})

        avoid = tuple(dict.fromkeys((*before.options.avoid, *follow.avoid)))
        if len(avoid) > MAX_AVOIDED:
            raise BadInput("invalid_input", f"A search can avoid at most {MAX_AVOIDED} people.")
        avoided = await self._avoided(caller, follow.avoid, ends, as_typed=before.options.as_typed)
        budgets = self._next_budgets(options.budgets if options else parent.budgets, follow.budgets)
        request = SearchRequest(
            person_a=before.person_a,
            person_b=before.person_b,
            options=before.options.model_copy(update={"avoid": avoid, "budgets": budgets}),
            avoided=tuple(dict.fromkeys((*before.avoided, *avoided))),
            via=before.via,
            goal=goal,
            earlier=earlier,
            supply=before.supply if _is_photo_still_due(caller, parent) else None,
        )
        require_passable(request.via, ends, request.avoided)
        request = await self._with_supply(caller, request, follow)
        job = await self._jobs.submit(
            caller,
            SEARCH,
            request,
            budgets,
            parent_id=parent.id,
            idempotency_key=idempotency_key,
            asked=asked,
            least_usd=await self._least_usd(caller, request),
        )
        return await self.view(caller, job)

    async def past_events(self, caller: Caller, search_id: str) -> Sequence[StoredEvent]:
        """Those stored so far. The ending's data is empty."""
        return await self._store.jobs.events((await self.job(search_id)).id)

    async def history(
        self,
        caller: Caller,
        *,
        limit: int = 20,
        before: datetime | None = None,
        statuses: Sequence[SearchStatus] = (),
    ) -> History:
        caller.require_entry()
        jobs = await self._store.jobs.owned_by(
            caller.owner, kind=SEARCH, statuses=statuses, before=before, limit=limit + 1
        )
        searches = [await self.view(caller, job) for job in jobs[:limit]]
        return History(searches=tuple(searches), next=searches[-1].created_at if len(jobs) > limit else None)

    def _next_budgets(self, before: Budgets, asked: Budgets | None) -> Budgets:
        if asked is None:
            return self._jobs.lowered(before)
        # Asking for more calls must not lift a limit in dollars without a word.
        usd = asked.usd if "usd" in asked.model_fields_set else before.usd
        return self._jobs.allowed(asked).model_copy(update={"usd": usd})

    async def _least_usd(self, caller: Caller, request: SearchRequest) -> float:
        """One query and one recognition, or nothing if the store holds the answer."""
        budgets, prices = request.options.budgets, self._prices
        usd = prices.search_call * bool(budgets.search_calls) + prices.rekognition_call * bool(
            budgets.rekognition_calls
        )
        try:
            await self._store.spending.check(caller.owner, caller.client, usd)
        except DailyCapReached:
            return 0 if await self._is_stored(caller, request) else usd
        return usd

    async def _is_stored(self, caller: Caller, request: SearchRequest) -> bool:
        """Whether the store holds a chain that the request would accept."""
        if request.supply or not request.options.reuse:
            return False
        hops, threshold, earlier = (
            request.options.hop_limit,
            request.options.confidence_threshold,
            request.earlier,
        )
        if request.goal == "shorter":
            hops = min(hops, len(earlier[0].person_ids) - 2)
        if request.goal == "stronger":
            threshold = max(threshold, math.nextafter(earlier[0].bottleneck_confidence, math.inf))
        legs = [
            await self._store.evidence.count_chains(
                a,
                b,
                caller.owner,
                hops=hops - len(request.via),
                threshold=threshold,
                avoid=(*request.avoided, *(stop for stop in request.stops if stop not in (a, b))),
                photo_filter=request.options.photo_filter,
            )
            for a, b in pairwise(request.stops)
        ]
        return math.prod(legs) > (len(earlier) if request.goal == "another" else 0)

    async def _with_supply(
        self, caller: Caller, request: SearchRequest, given: NewSearch | FollowUp
    ) -> SearchRequest:
        if not given.photo_url:
            return request
        pair = [request.person_a, request.person_b]
        for index, text in enumerate(given.between or ()):
            # A name that was ambiguous or unknown when the search began is not asked about again.
            meant = [stop for stop in request.stops if text == stop.id or stop.answers_to(text)]
            if len(meant) != 1:
                meant = [*await self._people.named(caller, [text], as_typed=request.options.as_typed)]
            pair[index] = meant[0]
        require_two_people(*pair)
        if avoided := [person for person in pair if any(are_one(person, each) for each in request.avoided)]:
            message = f"This search avoids {avoided[0].name}, so it cannot use a photo of them."
            raise BadInput("invalid_input", message)
        return request.model_copy(update={"supply": Supply(photo_url=given.photo_url, between=pair)})

    async def _avoided(
        self, caller: Caller, typed: Sequence[str], ends: Sequence[Person], *, as_typed: bool
    ) -> tuple[Person, ...]:
        people = await self._people.to_avoid(caller, typed, as_typed=as_typed)
        require_not_avoided(ends, people)
        return tuple(people)

    async def view(self, caller: Caller, job: Job) -> SearchView:
        request = SearchRequest.model_validate(job.request)
        answer = Answer.model_validate(job.result) if job.result else None
        found = (answer.chain, *answer.alternatives) if answer and answer.chain else ()
        shown = (answer.unconfirmed_chain,) if answer and answer.unconfirmed_chain else found
        chains = await self._store.evidence.judge(shown, job.owner, request.stops, were_sure=bool(found))
        withdrawn = {photo.id for chain in chains for photo in chain.photos if photo.withdrawn}
        first = next(iter(chains), None)
        judged = {"chain": first, "alternatives": chains[1:]} if found else {"unconfirmed_chain": first}
        mine, supply = caller.controls(job.owner), request.supply
        found_nothing = answer is not None and answer.stop_reason in ("budget", "exhausted")
        web_may_help = found_nothing and not self._services.sources and not request.options.free_only
        return SearchView(
            **dict(answer or ()) | judged,
            id=job.id,
            status=job.status.value,
            person_a=PersonView.of(request.person_a),
            person_b=PersonView.of(request.person_b),
            rejected_photo_ids=tuple(sorted(withdrawn)),
            advice=_ADD_A_SOURCE if web_may_help and caller.is_operator else None,
            error=caller.failure(job.error),
            spent=job.spent,
            options=request.options,
            avoided=tuple(map(PersonView.of, request.avoided)),
            via=tuple(map(PersonView.of, request.via)),
            supplied=supply
            and SupplyView(photo_url=supply.photo_url, between=tuple(map(PersonView.of, supply.between))),
            goal=request.goal,
            parent_id=job.parent_id if mine else None,
            mine=mine,
            demo=self._demo,
            notice=DEMO_NOTICE if self._demo else None,
            created_at=job.created_at,
            ended_at=job.ended_at,
        )


def _check_supply(caller: Caller, given: NewSearch | FollowUp) -> None:
    """Whoever supplies a photo learns who is in it. The operator could ask Rekognition anyway."""
    if given.photo_url or given.between:
        caller.require_operator("supply a photo")
    if given.between and not given.photo_url:
        raise BadInput("invalid_input", "`between` names the people in a photo, so it needs `photoUrl`.")


def _is_photo_still_due(caller: Caller, search: Job) -> bool:
    """Whether the operator's own search stopped through no fault of the photo that it was given."""
    error = search.error
    is_at_fault = error and error.code in (PHOTO_REFUSED, PHOTO_UNUSABLE) and not error.retryable
    is_own = caller.is_operator and caller.owner == search.owner
    return is_own and search.status in ("failed", "cancelled") and not is_at_fault


def _next_goal(
    parent: Job, before: SearchRequest, goal: Goal | None
) -> tuple[Goal, tuple[EarlierChain, ...]]:
    """The goal, and the chains that it must beat or differ from."""
    chain = Answer.model_validate(parent.result).chain if parent.result else None
    goal = goal or ("any" if chain else before.goal)
    if goal == "any":
        return goal, ()
    earlier = before.earlier
    if chain:
        ids = tuple(person.id for person in chain.people)
        earlier = (EarlierChain(person_ids=ids, bottleneck_confidence=chain.bottleneck_confidence), *earlier)
    if not earlier:
        raise Conflict("no_chain", "There is no chain to improve on yet. Keep going first.")
    if goal == "shorter" and len(earlier[0].person_ids) == 2:
        raise Conflict("already_best", "They are in one photo together, and no chain is shorter than that.")
    if goal == "stronger" and earlier[0].bottleneck_confidence >= 100:
        raise Conflict("already_best", "Every hop scores 100, and no chain is stronger than that.")
    return goal, earlier


KINDS = (Searches,)
