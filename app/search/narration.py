"""Tells what a search does and why, as events and plain sentences, from counts and scores alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, pairwise

from cachetools import TTLCache

from app.budget import Ledger, Spent
from app.common.retries import LONGEST_WAIT_SECONDS
from app.common.shapes import Journal
from app.common.wording import count, list_names, score, service_name
from app.errors import ServiceError
from app.evidence.graph import Chain, Edge
from app.evidence.people import Person
from app.evidence.photos import Listing, Photo, Standing
from app.evidence.queries import Query
from app.evidence.views import ChainView, PersonView, PhotoView
from app.leads.routing import Route
from app.search.events import (
    Answer,
    BudgetEvent,
    ChainEvent,
    EdgeEvent,
    NarrationEvent,
    PhotoEvent,
    PhotoOutcome,
    PlannerPick,
    QueryEvent,
    Reach,
    RouteEvent,
    Side,
    StopReason,
)
from app.search.knowledge import Knowledge
from app.search.request import SearchRequest
from app.search.sides import SIDES, Sides

# A crowd of 64 faces has 2,016 pairs. All are kept; only the first are told.
MAX_EDGES_TOLD = 28
NOTICEABLE_WAIT_SECONDS = 1.0
BEST_KNOWN = 5
# Photos titled with an end's name that do not show them. Stored ones count, which do not stop a search.
MISSES_WORTH_TELLING = 2
_NOT_EVERYONE = "It does not know everyone, and people can opt out."
_SOUGHT = {"any": "chain", "shorter": "shorter chain", "stronger": "stronger chain", "another": "other chain"}


@dataclass(frozen=True)
class ChosenQuery:
    query: Query
    narration: str | None = None
    pick: PlannerPick | None = None


class Narrator:
    def __init__(
        self, journal: Journal, known: Knowledge, ledger: Ledger, whole: Sides | None = None
    ) -> None:
        """`whole` has the two ends of a search. A survey has none."""
        self._journal = journal
        self._known = known
        self._whole = whole
        self._ledger = ledger
        self._edges_told: set[frozenset[str]] = set()
        self._doubts_told: set[frozenset[str]] = set()
        self._photos_told: set[str] = set()
        self._reading_told: set[str] = set()
        self._route_told: tuple[str, ...] = ()
        self._spent_told: Spent | None = None
        self._waits_told: TTLCache[str, bool] = TTLCache(maxsize=16, ttl=LONGEST_WAIT_SECONDS)

    def say(self, text: str) -> None:
        self._journal.emit(NarrationEvent(text=text))

    def waiting(self, error: ServiceError, seconds: float) -> None:
        """Explain a pause that is long enough to notice, once for all the calls that share it."""
        if seconds >= NOTICEABLE_WAIT_SECONDS and error.message not in self._waits_told:
            self._waits_told[error.message] = True
            self.say(f"{error.message} I will keep trying for about half a minute.")

    def budget(self) -> None:
        if self._ledger.spent != self._spent_told:
            self._spent_told = self._ledger.spent
            self._journal.emit(BudgetEvent(spent=self._ledger.spent, budgets=self._ledger.budgets))

    def opening(self, request: SearchRequest, *, resumed: bool) -> None:
        goal, a, b = request.goal, request.person_a, request.person_b
        sought = "another chain" if goal == "another" else f"a {_SOUGHT[goal]}"
        via = f" via {list_names(people)}" if (people := request.via) else ""
        looking = f"Looking for {sought} from {a.name} to {b.name}{via}."
        self.say("Picking up where I left off." if resumed else looking)

    def reading(self, catalogue: str, people: Sequence[Person]) -> None:
        if (names := list_names(people)) not in self._reading_told:
            self._reading_told.add(names)
            self.say(f"Reading what {service_name(catalogue)} has on {names}, for free.")

    def announce(self, chosen: ChosenQuery) -> None:
        first, *others = people = chosen.query.people
        sought = f"{list_names(people)} in one photo" if others else f"group photos of {first.name}"
        self.say(chosen.narration or f"Looking for {sought}.")

    def query(self, chosen: ChosenQuery, source: str, *, paid: bool) -> None:
        query = chosen.query
        for person in query.people:  # they may have been reached through stored evidence
            self._edges(pairwise(self._path_to(person.id)))
        self._journal.emit(
            QueryEvent(
                text=query.text,
                source=source,
                paid=paid,
                people=tuple(map(PersonView.of, query.people)),
                reason=" ".join(
                    _why_ask_about(self._known, person, self._path_to(person.id)) for person in query.people
                ),
                planner_pick=chosen.pick,
            )
        )

    def source_failed(self, error: ServiceError, others: Sequence[str]) -> None:
        self.say(f"{error.message} I am going on with {' and '.join(map(service_name, others))}.")

    def route(self, route: Route, photos: int, *, shorter: bool) -> None:
        """A route is told once, and only if Wikidata or Rekognition has said that all on it are people."""
        people = [person for key in route.path if (person := self._known.leads.names.people.get(key))]
        if route.path == self._route_told or len(people) < len(route.path):
            return
        self._route_told = route.path
        self._journal.emit(RouteEvent(people=tuple(map(PersonView.of, people))))
        kind = "shorter route" if shorter else "route"
        way = f"a {kind} through {list_names(people[1:-1])}" if people[2:] else "a photo of the two"
        self.say(f"Captions suggest {way}, which is not verified. Checking {count(photos, 'photo')}.")

    def doubt(self, hop: Edge) -> None:
        if (pair := frozenset((hop.start.id, hop.end.id))) not in self._doubts_told:
            self._doubts_told.add(pair)
            self.say(f"{_why_in_doubt(hop)} It needs a second photo.")

    def unused(self, listing: Listing, outcome: PhotoOutcome, reason: str) -> None:
        self._photo(listing, outcome, reason, None, reused=False)

    def photo(self, photo_id: str, *, reused: bool) -> None:
        if photo_id in self._photos_told:
            return
        self._photos_told.add(photo_id)
        photo = self._known.graph.photos[photo_id]
        if photo.standing is Standing.WITHHELD:  # even its title may name whoever was forgotten
            self.unused(Listing(photo.listing.source, ""), "skipped", "It is withheld.")
            return
        self._photo(photo.listing, *_outcome(photo, self._known.threshold), photo, reused=reused)
        reached_first = sorted(photo.verified(self._known.threshold), key=self._depth)
        self._edges(islice(combinations(reached_first, 2), MAX_EDGES_TOLD))

    def veto(self, before: Photo) -> None:
        photo = self._known.graph.photos[before.id]
        self._photo(photo.listing, "vetoed", photo.reason, photo, reused=False)
        for one, other in combinations(before.verified(self._known.threshold).values(), 2):
            ids = one.person.id, other.person.id
            if frozenset(ids) in self._edges_told and not self._known.graph.edge(*ids):
                self._edges_told.remove(frozenset(ids))
                self._journal.emit(
                    EdgeEvent(
                        people=(PersonView.of(one.person), PersonView.of(other.person)),
                        confidence=min(one.confidence, other.confidence),
                        photo_id=photo.id,
                        side=None,
                        withdrawn=True,
                    )
                )
        self.say("One photo is not a single real scene, so it does not count.")

    def hops(self, chain: Chain) -> None:
        self._edges((hop.start.id, hop.end.id) for hop in chain.hops)
        for hop in chain.hops:
            self.photo(hop.proofs[0].photo.id, reused=True)

    def chain(self, chain: ChainView) -> None:
        self._journal.emit(ChainEvent(chain=chain))

    def _path_to(self, person_id: str) -> list[str]:
        return self._whole.path_to(person_id) if self._whole else []

    def _depth(self, person_id: str) -> float:
        return len(self._path_to(person_id)) or float("inf")

    def _photo(
        self, listing: Listing, outcome: PhotoOutcome, reason: str, photo: Photo | None, *, reused: bool
    ) -> None:
        self._journal.emit(
            PhotoEvent(
                verdict=outcome,
                reason=reason,
                title=listing.title,
                page_url=listing.page_url,
                photo=PhotoView.of(photo, self._known.threshold) if photo else None,
                reused=reused,
            )
        )

    def _edges(self, pairs: Iterable[Sequence[str]]) -> None:
        for start, end in pairs:
            edge = self._known.graph.edge(start, end)
            if edge and frozenset((start, end)) not in self._edges_told:
                self._edges_told.add(frozenset((start, end)))
                self._journal.emit(
                    EdgeEvent(
                        people=(PersonView.of(edge.start), PersonView.of(edge.end)),
                        confidence=edge.confidence,
                        photo_id=edge.proofs[0].photo.id,
                        side=self._whole and self._whole.side_of(start),
                    )
                )


def _outcome(photo: Photo, threshold: float) -> tuple[PhotoOutcome, str]:
    if photo.standing is Standing.COMPOSITE:
        return "composite", photo.reason
    if not photo.counts:
        return "vetoed", photo.reason or "It was marked as wrong."
    people = [face.person for face in photo.verified(threshold).values()]
    if len(people) > 1:
        return "evidence", f"Rekognition found {list_names(people).removesuffix('.')}."
    if people:
        return "no_pair", f"Rekognition found only {people[0].name.removesuffix('.')}."
    return "no_pair", "Rekognition found nobody at the threshold."


def _why_ask_about(known: Knowledge, person: Person, path: Sequence[str]) -> str:
    if person in known.named:
        return f"{person.name} is one end of the search."
    if not (edge := known.graph.edge(*path[-2:]) if len(path) > 1 else None):
        return f"{person.name} has been recognised in a photo."
    facts = [
        f"{person.name} is in {count(len(edge.proofs), 'photo')} with {edge.start.name} "
        f"(best score {score(edge.confidence)})",
        f"has been seen with {count(len(known.graph.neighbours(person.id)), 'person', 'people')}",
    ]
    if person.sitelinks:
        facts.append(f"has a page on {count(person.sitelinks, 'wiki')}")
    return f"{', '.join(facts[:-1])} and {facts[-1]}."


def not_found(
    sides: Sides,
    *,
    without_pictures: Chain | None,
    unknown: Person | None,
    spent_budgets: Sequence[str],
    usd_limit: str,
    unusable: int,
    unseen: int,
    has_a_source: bool,
) -> Answer:
    """`unknown` is an end whom Rekognition does not know. `unseen` pictures failed for temporary reasons."""
    known = sides.known
    stop: StopReason = "unrecognised" if unknown else "budget" if spent_budgets else "exhausted"
    said = [
        _why_not_found(sides, unknown, spent_budgets, usd_limit, unseen),
        known.filtering.explanation(has_a_source=has_a_source),
    ]
    if not unknown:
        missed = (end for end in sides.ends.values() if known.leads.misses(end.id) >= MISSES_WORTH_TELLING)
        said += [f"{_not_recognised(end)}. {_NOT_EVERYONE}" for end in missed if not known.is_sighted(end)]
    doubtful, doubt = sides.unconfirmed_chain(), None
    if doubtful:
        doubt = " ".join(_why_in_doubt(hop) for hop in doubtful.hops if hop.doubt)
    elif doubtful := without_pictures:
        doubt = "One of its pictures has gone from the web, so nobody could check that it is one real scene."
    if doubtful:
        said.append("Rekognition did verify one chain, but it is still in doubt.")
    if unusable > len(known.graph.photos) + known.filtering.ruled_out:
        said.append(f"Most results ({unusable}) could not be downloaded or used.")
    if unseen:
        said.append(f"{count(unseen, 'picture')} could not be downloaded just now, so try again later.")
    return Answer(
        summary=" ".join(filter(None, said)),
        unconfirmed_chain=ChainView.of(doubtful, known.threshold) if doubtful else None,
        unconfirmed_reason=doubt,
        reach=tuple(reach_of(sides, side) for side in SIDES),
        stop_reason=stop,
        spent_budgets=tuple(spent_budgets),
    )


def _why_in_doubt(hop: Edge) -> str:
    return f"The hop from {hop.start.name} to {hop.end.name} is in doubt. {hop.doubt and hop.doubt.reason}"


def _why_not_found(sides: Sides, unknown: Person | None, spent: Sequence[str], usd: str, unseen: int) -> str:
    if unknown:
        return f"{_not_recognised(unknown)}, so I stopped spending. {_NOT_EVERYONE}"
    if sides.hop_limit < 1:
        return "They are already in one photo, and no chain is shorter than that."
    if spent:
        budgets = sides.request.options.budgets
        limits = {
            "searchCalls": count(budgets.search_calls, "paid query", "paid queries"),
            "rekognitionCalls": count(budgets.rekognition_calls, "recognition"),
            "freeCalls": count(budgets.free_calls, "free call"),
            "usd": usd,
        }
        where = f"within the budget of {' and '.join(limits[name] for name in spent)}"
    else:
        where = "in the photos that could be seen" if unseen else "and nothing is left to try"
    a, b = sides.ends.values()
    sought = f"No {_SOUGHT[sides.request.goal]} from {a.name} to {b.name}"
    return f"{sought} was found {where}. That does not mean that none exists."


def _not_recognised(person: Person) -> str:
    return f"Rekognition did not recognise {person.name} in any photo titled with that name"


def reach_of(sides: Sides, side: Side) -> Reach:
    places = sides.side(side)
    reached = (sides.known.graph.people[key] for key, place in places.items() if place.via)
    best = sorted(reached, key=lambda person: -(person.sitelinks or 0))
    return Reach(
        side=side,
        people=len(places) - 1,
        hops=max(place.depth for place in places.values()),
        best_known=tuple(map(PersonView.of, best[:BEST_KNOWN])),
    )
