"""Has the planner pick whom to ask about next, among the best people whom Rekognition has sighted."""

from collections.abc import Sequence
from itertools import pairwise

from app.budget import Call, Wallet
from app.common.wording import count, list_names
from app.evidence.graph import Chain
from app.evidence.people import Person
from app.evidence.queries import Query
from app.planner import ModelPlanner
from app.planner.plan import Candidate, PlanTask
from app.search.events import PlannerPick, Side
from app.search.narration import ChosenQuery
from app.search.ranking import RankedQuery
from app.search.sides import SIDES, Sides, opposite

# Three for scene checks and one for the summary.
MODEL_CALLS_KEPT_BACK = 4
SHORTLIST = 4
# The top pick is always tried, so only those worth this share of the best query are offered. The fallback
# picks by face confidence, which says little about where a chain lies, so it only settles near ties.
WORTH_FOR_MODEL, NEAR_TIE = 0.6, 0.95
MAX_CONTEXT_URLS = 3


async def choose_query(
    sides: Sides, ranked: Sequence[RankedQuery], planner: ModelPlanner, wallet: Wallet
) -> ChosenQuery:
    """The best query that tries the planner's top pick. A model is not paid to choose among one."""
    side, people = _shortlist(sides, ranked, WORTH_FOR_MODEL)
    by_model = planner.has_model and wallet.left(Call.LLM) > MODEL_CALLS_KEPT_BACK and len(people) > 1
    if not by_model:
        side, people = _shortlist(sides, ranked, NEAR_TIE)
    if not people:
        return ChosenQuery(ranked[0].query)
    task = _task(sides, side, people, wallet)
    plan = await planner.plan(task, wallet if by_model else None)
    theirs = [each for each in ranked if plan.picks and plan.picks[0].id in _ids(each.query)]
    if not theirs or not sides.side_of(plan.picks[0].id):
        return ChosenQuery(ranked[0].query)
    proposed = [_ids(query) for query in plan.queries]
    near = (each for each in theirs if each.worth >= theirs[0].worth * NEAR_TIE)
    query = next((each for each in near if _ids(each.query) in proposed), theirs[0]).query
    # The plan's words may speak of a photo that was vetoed while the model was thinking.
    if not all(sides.known.graph.edge(one.id, other.id) for one, other in task.verified_pairs):
        return ChosenQuery(query)
    pick = PlannerPick(person_id=plan.picks[0].id, reason=plan.reason) if plan.by_model else None
    return ChosenQuery(query, plan.narration if plan.by_model else None, pick)


async def summarise(chain: Chain, planner: ModelPlanner, wallet: Wallet | None) -> str:
    """No model is asked about an answer from stored evidence, so that it stays free and immediate."""
    has_paid = wallet and wallet.ledger.spent.search_calls + wallet.ledger.spent.rekognition_calls > 0
    return await planner.summarise(chain, wallet if has_paid else None)


def _ids(query: Query) -> set[str]:
    return {person.id for person in query.people}


def _shortlist(sides: Sides, ranked: Sequence[RankedQuery], share: float) -> tuple[Side, list[Person]]:
    """The untried people of the best queries, on the side that has most of them."""
    good = (each.query for each in ranked if each.worth >= ranked[0].worth * share)
    untried = {p.id: p for query in good for p in query.people if not sides.known.times_asked(p.id)}
    reached = [person for person in untried.values() if len(sides.path_to(person.id)) > 1]
    lists = {side: [p for p in reached if sides.side_of(p.id) == side][:SHORTLIST] for side in SIDES}
    side = max(SIDES, key=lambda each: len(lists[each]))
    return side, lists[side]


def _task(sides: Sides, side: Side, people: Sequence[Person], wallet: Wallet) -> PlanTask:
    graph = sides.known.graph
    *path, _ = sides.path_to(people[0].id)
    frontier = graph.people[path[-1]]
    tried = (key for key, place in sides.side(side).items() if place.via and sides.known.times_asked(key))
    return PlanTask(
        origin=sides.ends[side],
        target=sides.ends[opposite(side)],
        frontier=frontier,
        hops_used=len(path) - 1,
        hop_limit=sides.hop_limit,
        threshold=sides.request.options.confidence_threshold,
        budgets=wallet.ledger.budgets,
        spent=wallet.ledger.spent,
        verified_edges=tuple(edge for hop in pairwise(path) if (edge := graph.edge(*hop))),
        failed=tuple(graph.people[key] for key in tried),
        candidates=tuple(_candidate(sides, person, frontier) for person in people),
    )


def _candidate(sides: Sides, person: Person, frontier: Person) -> Candidate:
    edge = sides.known.graph.edge(*sides.path_to(person.id)[-2:])
    assert edge is not None  # everyone on a side was reached by one
    pages = (proof.photo.listing.page_url for proof in edge.proofs)
    companions = count(len(sides.known.graph.neighbours(person.id)), "person", "people")
    seen_with = [edge.start]
    if frontier.id != edge.start.id and sides.known.graph.edge(frontier.id, person.id):
        seen_with.append(frontier)
    return Candidate(
        person=person,
        coappear_count=len(edge.proofs),
        best_confidence=edge.confidence,
        context_urls=tuple(filter(None, pages))[:MAX_CONTEXT_URLS],
        notes=f"Seen with {list_names(seen_with)}, and with {companions} in all",
        seen_with=tuple(seen_with),
    )
