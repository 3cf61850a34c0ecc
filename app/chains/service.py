"""The search as a kind of job: starting or continuing one, running it, and showing how it stands now."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, get_args

from pydantic import Field

from app import features
from app.budget import Budgets
from app.chains.exports import search_export
from app.chains.views import SEARCHES, FollowUp, NewSearch, SearchView, SupplyView
from app.common.callers import Caller
from app.common.rate_limits import Requester, on_behalf_of
from app.errors import BadInput, Conflict, DailyCapReached
from app.evidence.people import Person, fold
from app.evidence.views import ChainView, PersonView, best_photos_first
from app.exports.formats import CSV, EVIDENCE_FORMATS, JSON, PACK, Export, Format
from app.jobs.kinds import JobKind
from app.jobs.manager import Prepared
from app.jobs.running import Ending, Run
from app.names.lookup import are_one, require_not_avoided, require_passable, require_two_people
from app.planner.plan import template_summary
from app.search.events import Answer, SearchEvent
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
from app.search.run import run_search
from app.store import Job, Status, StoredEvent
from app.store.chains import FEW_CHAINS
from app.store.jobs import SEARCH
from app.store.redaction import Traces
from app.wiring import Product

_ADD_A_SOURCE = (
    "This server searches only Wikimedia Commons, which has few photos of most pairs. "
    "To search the web too, get a key at serper.dev and set SAMEFRAME_SERPER_API_KEY. "
    "If SAMEFRAME_IMAGE_SOURCES is set, add serper to it."
)


class _Steered(FollowUp):
    """The chat's, whose options take the place of the earlier search's, so a constraint can be removed."""

    options: Options | None = Field(exclude=True)


class Searches(JobKind[NewSearch | FollowUp, SearchView]):
    name, plural, path = SEARCH, "searches", SEARCHES.path
    request_type = NewSearch
    view_type = SearchView
    event_types = get_args(SearchEvent)
    formats = EVIDENCE_FORMATS

    def __init__(self, product: Product) -> None:
        super().__init__(product.jobs)
        self._services = product.search_services
        self._people = product.people
        self._photos = product.photos
        self._prices = product.server.prices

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

    async def prepare(self, caller: Caller, new: NewSearch | FollowUp, source_id: str | None) -> Prepared:
        # Whoever supplies a photo learns who is in it. The operator could ask Rekognition anyway.
        if new.photo_url or new.between:
            caller.require_operator("supply a photo")
        if new.between and not new.photo_url:
            raise BadInput("invalid_input", "`between` names the people in a photo, so it needs `photoUrl`.")
        if isinstance(new, FollowUp):
            request = await self._continued(caller, await self.controlled(caller, source_id or ""), new)
        else:
            options = new.options.model_copy(update={"budgets": self._jobs.allowed(new.options.budgets)})
            a, b = await self._people.ends(caller, new.person_a, new.person_b, as_typed=options.as_typed)
            avoided, via = await self.steering(caller, options, (a, b))
            request = SearchRequest(person_a=a, person_b=b, options=options, avoided=avoided, via=via)
        request = await self._with_supply(caller, request, new)
        return Prepared(request, request.options.budgets, source_id, await self._least_usd(caller, request))

    async def steering(
        self, caller: Caller, options: Options, ends: Sequence[Person]
    ) -> tuple[list[Person], list[Person]]:
        """The people whom these options avoid, and those whom they go via. Raises BadInput."""
        avoided = await self._people.to_avoid(caller, options.avoid, as_typed=options.as_typed)
        require_not_avoided(ends, avoided)
        via = await self._people.named(caller, options.via, as_typed=options.as_typed)
        require_passable(via, ends, avoided)
        return avoided, via

    async def follow_up(
        self,
        caller: Caller,
        search_id: str,
        follow: FollowUp,
        *,
        options: Options | None = None,
        idempotency_key: str | None = None,
    ) -> SearchView:
        """A new search that knows all that this one learned. Raises Conflict while this one runs."""
        steered = _Steered(**dict(follow), options=options)
        return await self.start(caller, steered, search_id, idempotency_key=idempotency_key)

    async def _continued(self, caller: Caller, parent: Job, follow: FollowUp) -> SearchRequest:
        if not parent.status.ended:
            raise Conflict("still_running", "The search is still running. Wait for it, or cancel it.")
        before = SearchRequest.model_validate(parent.request)
        goal, earlier = _next_goal(parent, before, follow.goal)
        ends = (before.person_a, before.person_b)
        await self._store.evidence.refuse_forgotten(before.stops)
        options, avoided, via = before.options, [*before.avoided], [*before.via]
        budgets = parent.budgets
        if isinstance(follow, _Steered) and follow.options:
            options, budgets = follow.options, follow.options.budgets
            avoided, via = await self.steering(caller, options, ends)
        avoid = tuple(dict.fromkeys((*options.avoid, *follow.avoid)))
        if len(avoid) > MAX_AVOIDED:
            raise BadInput("invalid_input", f"A search can avoid at most {MAX_AVOIDED} people.")
        avoided += await self._people.to_avoid(caller, follow.avoid, as_typed=options.as_typed)
        require_not_avoided(ends, avoided)
        require_passable(via, ends, avoided)
        changes = {"avoid": avoid, "budgets": self._next_budgets(budgets, follow.budgets)}
        return SearchRequest(
            person_a=before.person_a,
            person_b=before.person_b,
            options=options.model_copy(update=changes),
            avoided=tuple(dict.fromkeys(avoided)),
            via=via,
            goal=goal,
            earlier=earlier,
            supply=before.supply if _is_photo_still_due(caller, parent) else None,
        )

    async def past_events(self, caller: Caller, search_id: str) -> Sequence[StoredEvent]:
        """Those stored so far. The ending's data is empty."""
        return await self._store.events.stored((await self.job(search_id)).id)

    def _next_budgets(self, before: Budgets, asked: Budgets | None) -> Budgets:
        if asked is None:
            return self._jobs.lowered(before)
        # Asking for more calls must not lift a limit in dollars without a word.
        usd = asked.usd if "usd" in asked.model_fields_set else before.usd
        return self._jobs.allowed(asked).model_copy(update={"usd": usd})

    async def _least_usd(self, caller: Caller, request: SearchRequest) -> float:
        """One query and one recognition, or nothing if the store holds the answer."""
        budgets, prices = request.options.budgets, self._prices
        if not budgets.allows_spending:
            return 0
        usd = prices.search_call * bool(budgets.search_calls)
        usd += prices.rekognition_call * bool(budgets.rekognition_calls)
        try:
            await self._store.spending.check(caller.owner, caller.client, usd)
        except DailyCapReached:
            return 0 if await self._is_stored(caller, request) else usd
        return usd

    async def _is_stored(self, caller: Caller, request: SearchRequest) -> bool:
        """Whether the store holds a chain that the request would accept."""
        if request.supply or not request.options.reuse:
            return False
        stored = partial(self._store.evidence.chains, request=request, owner=caller.owner, most=FEW_CHAINS)
        legs = [len(await stored(a, b)) for a, b in pairwise(request.stops)]
        return math.prod(legs) > (len(request.earlier) if request.goal == "another" else 0)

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
            **self.common_fields(caller, job),
            person_a=PersonView.of(request.person_a),
            person_b=PersonView.of(request.person_b),
            rejected_photo_ids=tuple(sorted(withdrawn)),
            advice=_ADD_A_SOURCE if web_may_help and caller.is_operator else None,
            options=request.options,
            avoided=tuple(map(PersonView.of, request.avoided)),
            via=tuple(map(PersonView.of, request.via)),
            supplied=supply
            and SupplyView(photo_url=supply.photo_url, between=tuple(map(PersonView.of, supply.between))),
            goal=request.goal,
            parent_id=job.parent_id if mine else None,
        )

    async def export(self, caller: Caller, job: Job, format: Format) -> Export:
        if format not in (JSON, CSV) and not job.status.ended:
            raise Conflict("still_running", "The search is still running. Export it once it has ended.")
        search = await self.view(caller, job)
        if format is PACK:
            # A pack is made to be passed on, and an id is a shared link.
            search = search.model_copy(update={"parent_id": None, "advice": None})
        return search_export(search)

    @classmethod
    def title(cls, job: Job) -> str:
        request = SearchRequest.model_validate(job.request)
        return f"{request.person_a.name} to {request.person_b.name}"

    @classmethod
    def forget(cls, job: Job, traces: Traces) -> Job | None:
        request = SearchRequest.model_validate(job.request)
        answer = _answer_without(Answer.model_validate(job.result), traces) if job.result else None
        if traces.is_about([request.stops, request.supply]) or (job.result and not answer):
            return None
        # The chains that a follow-up had to beat keep their lengths.
        earlier = tuple(
            chain.model_copy(
                update={"person_ids": tuple("" if i in traces.ids else i for i in chain.person_ids)}
            )
            for chain in request.earlier
        )
        changes = avoiding_others(request.options, request.avoided, traces) | {"earlier": earlier}
        return job.edited(request=request.model_copy(update=changes), result=answer)


def avoiding_others(options: Options, avoided: Sequence[Person], traces: Traces) -> dict[str, object]:
    """A request's `options` and `avoided`, without a forgotten person."""
    others = traces.without(avoided)
    names = {fold(person.name) for person in others}
    theirs = traces.aliases - names
    avoid = tuple(n for n in options.avoid if not traces.is_mentioned(n, names) and fold(n) not in theirs)
    return {"options": options.model_copy(update={"avoid": avoid}), "avoided": others}


def _answer_without(answer: Answer, traces: Traces) -> Answer | None:
    """None if its chain cannot do without a forgotten person."""
    chain, unconfirmed = (each and traces.chain(each) for each in (answer.chain, answer.unconfirmed_chain))
    summary = answer.summary
    if answer.chain:
        if not chain:
            return None
        if [hop.confidence for hop in chain.hops] != [hop.confidence for hop in answer.chain.hops]:
            summary = template_summary(chain)
    changes = {
        "summary": summary,
        "chain": chain,
        "alternatives": tuple(filter(None, map(traces.chain, answer.alternatives))),
        "unconfirmed_chain": unconfirmed,
        "unconfirmed_reason": unconfirmed and answer.unconfirmed_reason,
        "reach": tuple(
            r.model_copy(update={"best_known": traces.without(r.best_known)}) for r in answer.reach
        ),
    }
    return answer.model_copy(update=changes)


def _is_photo_still_due(caller: Caller, search: Job) -> bool:
    """Whether the operator's own search stopped through no fault of the photo that it was given."""
    error = search.error
    is_at_fault = error and error.code in (PHOTO_REFUSED, PHOTO_UNUSABLE) and not error.retryable
    is_own = caller.is_operator and caller.owner == search.owner
    return is_own and search.status in ("failed", "cancelled") and not is_at_fault


def list_kinds() -> list[Any]:
    """The kinds of job that take a list of people. The history has them beside the searches."""
    return [kind for kind in features.kinds() if PACK in kind.formats and kind is not Searches]


def as_earlier(chain: ChainView) -> EarlierChain:
    ids = tuple(person.id for person in chain.people)
    return EarlierChain(person_ids=ids, bottleneck_confidence=chain.bottleneck_confidence)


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
        earlier = (as_earlier(chain), *earlier)
    if not earlier:
        raise Conflict("no_chain", "There is no chain to improve on yet. Keep going first.")
    if goal == "shorter" and len(earlier[0].person_ids) == 2:
        raise Conflict("already_best", "They are in one photo together, and no chain is shorter than that.")
    if goal == "stronger" and earlier[0].bottleneck_confidence >= 100:
        raise Conflict("already_best", "Every hop scores 100, and no chain is stronger than that.")
    return goal, earlier


KINDS = (Searches,)
