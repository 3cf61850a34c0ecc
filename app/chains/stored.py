"""Every shortest chain that the store holds between two people. It never spends."""

from app.chains.views import MAX_CHAINS, StoredChains
from app.common.callers import Caller
from app.evidence.views import ChainView, PersonView
from app.names.lookup import require_two_people
from app.search.request import SearchRequest
from app.wiring import Product


async def between(product: Product, caller: Caller, a: str, b: str) -> StoredChains:
    """Each is a name or an id. Raises BadInput."""
    # Wikidata is not asked about an id that the store knows.
    first, second = [await product.store.evidence.person(text) for text in (a, b)]
    if not (first and second):
        first, second = await product.people.ends(caller, a, b, as_typed=False)
    require_two_people(first, second)
    return await for_request(product, caller, SearchRequest(person_a=first, person_b=second))


async def for_request(product: Product, caller: Caller, request: SearchRequest) -> StoredChains:
    product.people.admit(caller)
    ends = request.person_a, request.person_b
    found = await product.store.evidence.chains(*ends, request, caller.owner, MAX_CHAINS + 1)
    return StoredChains(
        person_a=PersonView.of(request.person_a),
        person_b=PersonView.of(request.person_b),
        chains=[ChainView.of(chain, request.threshold) for chain in found[:MAX_CHAINS]],
        total=min(len(found), MAX_CHAINS),
        truncated=len(found) > MAX_CHAINS,
        notice=product.server.notice,
    )
