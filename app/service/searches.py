"""Searches as callers meet them: what they send, what they get back, and starting or continuing one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field, computed_field

from app.budget import Budgets, Spent
from app.common.callers import Caller
from app.common.shapes import ADDED, Failure, Shape, as_asked
from app.errors import BadInput, Conflict, DailyCapReached
from app.evidence.chains import DISCLAIMER
from app.evidence.people import Person
from app.evidence.verdicts import headline
from app.evidence.views import ChainView, PersonView, PhotoView, Verdict, best_photos_first
from app.jobs import Ending, Handler, Run
from app.jobs.service import JobManager, JobService
from app.search.events import SearchEvent
from app.search.request import (
    MAX_AVOIDED,
    PHOTO_REFUSED,
    PHOTO_UNUSABLE,
    Between,
    EarlierChain,
    Goal,
    Name,
    Options,
    PhotoUrl,
    SearchRequest,
    Supply,
)
from app.search.results import Answer, Reach, StopReason
from app.service.people import People, are_one, require_not_avoided, require_passable, require_two_people
from app.service.photos import Photos
from app.service.status import Prices
from app.store import Job, StoredEvent
from app.store.jobs import SEARCH

DEMO_NOTICE = "This is a demo: the people, photos and scores are invented, and nothing is spent."
_ADD_A_SOURCE = (
    "This server searches only Wikimedia Commons, which has few photos of most pairs. "
    "To search the web too, get a key at serper.dev and set SAMEFRAME_SERPER_API_KEY. "
    "If SAMEFRAME_IMAGE_SOURCES is set, add serper to it."
)
_OUTCOMES = {
    "queued": "Searching",
    "running": "Searching",
    "failed": "The search failed",
    "cancelled": "Stopped",
}
_SOUGHT = {"any": "chain", "shorter": "shorter chain", "stronger": "stronger chain", "another": "other chain"}

SearchEnding = Literal["found", "not_found", "failed", "cancelled"]
SearchStatus = Literal["queued", "running", SearchEnding]
SEARCH_ENDINGS: tuple[SearchEnding, ...] = get_args(SearchEnding)


class NewSearch(Shape):
    model_config = ConfigDict(extra="forbid")

    person_a: Name
    """A name, a Wikidata id, or the address of a Wikipedia or Wikidata page."""
    person_b: Name
    options: Options = Options()
    photo_url: Annotated[PhotoUrl | None, ADDED] = None
    between: Annotated[Between | None, ADDED] = None


class FollowUp(Shape):
    """Goes on from a search that has ended, without paying again for what it learned."""

    model_config = ConfigDict(extra="forbid")

    goal: Goal | None = None
    """`shorter`, `stronger` and `another` need a chain to improve on. Null keeps going as before."""
    budgets: Budgets | None = None
    """Fresh budgets. Null repeats the earlier search's. Its `usd` is repeated too, unless these give one."""
    avoid: tuple[Name, ...] = Field(default=(), max_length=MAX_AVOIDED)
    """People to avoid, besides those that the earlier search avoided."""
    photo_url: Annotated[PhotoUrl | None, ADDED] = None
    between: Annotated[Between | None, ADDED] = None


class SupplyView(Shape):
    photo_url: str
    """Untrusted."""
    between: tuple[PersonView, ...]


class SearchView(Shape):
    id: str
    status: SearchStatus
    person_a: PersonView
    person_b: PersonView
    chain: ChainView | None = None
    """Set if, and only if, the status is `found`. Its `verdict` says whether it still stands."""
    alternatives: tuple[ChainView, ...] = ()
    rejected_photo_ids: tuple[str, ...] = ()
    """Photos in these chains that have since been taken out of the evidence, by a person or by a check."""
    summary: str | None = None
    """Written when the search ended. Unless the `verdict` is `stands`, show `chain.warning` instead."""
    disclaimer: str = DISCLAIMER
    unconfirmed_chain: ChainView | None = None
    """With `not_found`: a chain that Rekognition verified, and that is still in doubt."""
    unconfirmed_reason: str | None = None
    reach: tuple[Reach, ...] = ()
    stop_reason: StopReason | None = None
    """Why no chain was found. Only after `budget` can more budget help."""
    spent_budgets: tuple[str, ...] = ()
    """The budgets that ran out, by their names in `options.budgets`, such as `freeCalls` or `usd`."""
    advice: str | None = None
    """For the operator alone: a setting that would let this server find more."""
    error: Failure | None = None
    spent: Spent
    options: Options
    avoided: tuple[PersonView, ...] = ()
    """The people whom `options.avoid` names."""
    via: tuple[PersonView, ...] = ()
    """The people whom `options.via` names."""
    supplied: SupplyView | None = None
    """The photo that this search was given. If that was not used, the search `failed`, and the error's code
    is `photo_refused` or `photo_unusable`."""
    goal: Goal
    parent_id: str | None
    """The search that this one goes on from. Null for the reader of a shared link."""
    mine: bool
    """Whether the caller may cancel, continue and delete it."""
    demo: bool
    notice: str | None
    """In demo mode, says that all of it is invented."""
    created_at: datetime
    ended_at: datetime | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict | None:
        """How `chain` stands now, since `status` never changes. Null without a chain."""
        return self.chain.verdict if self.chain else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> str:
        """The status and the verdict in a few words, for people."""
        if self.chain:
            return headline(self.chain)
        if self.in_doubt:
            return f"No {_SOUGHT[self.goal]} confirmed; one is in doubt"
        if self.status == "not_found":
            return f"No {_SOUGHT[self.goal]} found{' yet' if self.stop_reason == 'budget' else ''}"
        return "The supplied photo was not used" if self.photo_failed else _OUTCOMES[self.status]

    @property
    def photo_failed(self) -> bool:
        return self.error is not None and self.error.code in (PHOTO_REFUSED, PHOTO_UNUSABLE)

    @property
    def supplied_note(self) -> str | None:
        """What became of a photo that passed its checks."""
        if not self.supplied or self.status not in ("found", "not_found"):
            return None
        one, other = self.supplied.between
        passed = f"The supplied photo of {one.name} with {other.name} passed the checks"
        if not self.chain:
            return f"{passed}, and is kept as evidence."
        hops = ({hop.from_id, hop.to_id} for hop in self.chain.hops)
        is_used = {one.id, other.id} in hops or any(photo.supplied for photo in self.chain.photos)
        return f"{passed}." if is_used else f"{passed}, but this chain does not need it."

    @property
    def chains(self) -> tuple[ChainView, ...]:
        """The answer, and then its alternatives."""
        return (self.chain, *self.alternatives) if self.chain else ()

    @property
    def photos(self) -> tuple[PhotoView, ...]:
        """Every photo that it shows, those of an unconfirmed chain included."""
        chains = (self.unconfirmed_chain,) if self.unconfirmed_chain else self.chains
        return tuple(photo for chain in chains for photo in chain.photos)

    @property
    def in_doubt(self) -> bool:
        """Whether it has an unconfirmed chain that one more search might confirm."""
        return self.unconfirmed_chain is not None and self.unconfirmed_chain.verdict != "broken"

    @property
    def current_summary(self) -> str | None:
        """What to say of the search now: its failure, a warning about its chain, or its summary."""
        return self.error.message if self.error else (self.chain and self.chain.warning) or self.summary

    @property
    def ended(self) -> bool:
        return self.status in SEARCH_ENDINGS


class History(Shape):
    searches: tuple[SearchView, ...]
    """Newest first."""
    next: datetime | None
    """Pass it as `before` for the next page. Null on the last."""


class Searches(JobService[SearchView]):
    kind = SEARCH
    view_type = SearchView
    event_types = get_args(SearchEvent)

    def __init__(
        self,
        jobs: JobManager,
        search: Handler,
        people: People,
        photos: Photos,
        *,
        prices: Prices,
        demo: bool,
        commons_alone: bool,
    ) -> None:
        super().__init__(jobs)
        self._search = search
        self._people = people
        self._photos = photos
        self._prices = prices
        self._demo = demo
        self._commons_alone = commons_alone

    async def run(self, run: Run) -> Ending:
        ending = await self._search(run)
        answer = ending.result
        if not isinstance(answer, Answer) or not answer.chain:
            return ending
        ids = [photo.id for photo in best_photos_first((answer.chain, *answer.alternatives))]
        hashes = await self._photos.keep_with(run.job.id, ids)
        hashed = {
            "chain": answer.chain.with_picture_hashes(hashes),
            "alternatives": tuple(chain.with_picture_hashes(hashes) for chain in answer.alternatives),
        }
        return replace(ending, result=answer.model_copy(update=hashed))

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
        web_may_help = found_nothing and self._commons_alone and not request.options.free_only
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
