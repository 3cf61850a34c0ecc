import asyncio
from itertools import pairwise

from tests.search.stage import ADA, BO, CY, DI, ED, FLO, route, shot

LONG_WAY = [ADA, CY, DI, ED, FLO, BO]


async def test_a_known_chain_is_free_in_either_direction(stage):
    stage.show(shot(ADA, CY), shot(CY, BO))
    await stage.search()
    before = stage.outside.bill.copy()

    assert route((await stage.search(BO, ADA)).chain) == [BO, CY, ADA]
    assert stage.outside.bill == before


async def test_a_lead_is_followed_to_someone_whom_the_store_joins_to_the_far_end(stage, monkeypatch):
    monkeypatch.setattr("app.search.run.PHOTOS_AROUND_AN_END", 1)
    stage.show(*map(shot, LONG_WAY[1:], LONG_WAY[2:]))
    for pair in pairwise(LONG_WAY[1:]):
        await stage.search(*pair)
    stage.show(shot(ADA, "Gus Guest"), shot(ADA, "Hal Host"), shot(ADA, CY))
    stage.web.fame |= {"Gus Guest": 200, "Hal Host": 200}
    before = stage.outside.bill.copy()

    assert route((await stage.search()).chain) == LONG_WAY
    assert [(stage.outside.bill - before)[call] for call in ("query", "recognition")] == [1, 1]


async def test_every_pair_in_a_photo_is_kept(stage):
    stage.show(shot(ADA, BO, CY, DI))
    await stage.search()
    before = stage.paid

    assert route((await stage.search(CY, DI)).chain) == [CY, DI]
    assert stage.paid == before


async def test_without_reuse_it_is_all_paid_for_again(stage):
    stage.show(shot(ADA, BO))
    await stage.search()
    before = stage.paid

    assert (await stage.search(reuse=False)).chain
    assert stage.paid == 2 * before


async def test_a_repost_is_recognised_once_and_does_not_corroborate(stage):
    original = shot(ADA, BO, title="Two people")
    stage.show(original, shot(ADA, BO, title="Two people", copy_of=original))

    hop = (await stage.search()).chain.hops[0]

    assert stage.outside.bill["recognition"] == 1
    assert not hop.corroborated


async def test_two_searches_at_once_share_their_calls(stage):
    stage.show(shot(ADA, BO))
    stage.outside.delay = 0.05
    jobs = [await stage.submit(), await stage.submit(BO, ADA)]

    answers = await asyncio.gather(*map(stage.attempt, jobs))

    assert all(answer.chain for answer in answers)
    assert (stage.outside.bill["query"], stage.outside.bill["recognition"]) == (1, 1)


async def test_a_search_that_is_continued_repeats_nothing(stage):
    stage.show(*map(shot, LONG_WAY, LONG_WAY[1:]))
    first = await stage.search(budgets={"search_calls": 1}, reuse=False)
    assert (first.chain, first.stop_reason) == (None, "budget")

    assert route((await stage.search(after=first, reuse=False)).chain) == LONG_WAY
    assert len(set(stage.outside.queries)) == len(stage.outside.queries)
    assert stage.outside.bill["recognition"] == 5


async def test_an_interrupted_search_resumes_within_its_first_budget(stage):
    stage.show(*map(shot, LONG_WAY, LONG_WAY[1:]))
    stage.outside.delay = 0.02
    job = await stage.submit(budgets={"search_calls": 2}, reuse=False)
    doomed = asyncio.create_task(stage.attempt(job))
    while stage.outside.bill["query"] < 2:  # noqa: ASYNC110
        await asyncio.sleep(0.001)
    doomed.cancel()
    await asyncio.gather(doomed, return_exceptions=True)

    answer = await stage.attempt(job)

    assert "Picking up" in stage.narration
    assert stage.outside.bill["query"] == stage.job.spent.search_calls == 2
    assert sum(reach.people for reach in answer.reach) > 2, "the answer in flight was lost"


async def test_a_shorter_chain_can_be_asked_for(stage):
    stage.show(shot(ADA, CY), shot(CY, DI), shot(DI, BO))
    first = await stage.search()
    stage.show(shot(ADA, DI))

    assert route((await stage.search(goal="shorter", after=first)).chain) == [ADA, DI, BO]


async def test_nothing_is_spent_on_beating_a_single_hop(stage):
    stage.show(shot(ADA, BO), shot(ADA))
    first = await stage.search()
    before = stage.paid

    answer = await stage.search(goal="shorter", after=first)

    assert (answer.chain, answer.stop_reason, stage.paid) == (None, "exhausted", before)


async def test_a_stronger_chain_can_be_asked_for(stage):
    stage.show(shot(ADA, BO, score=88), shot(ADA, CY), shot(CY, DI), shot(DI, BO))
    first = await stage.search()

    assert route((await stage.search(goal="stronger", after=first)).chain) == [ADA, CY, DI, BO]


async def test_another_chain_differs_from_the_first(stage):
    stage.show(shot(ADA, CY), shot(CY, BO), shot(ADA, DI), shot(DI, ED), shot(ED, BO))
    first = await stage.search()

    second = await stage.search(goal="another", after=first)

    assert (route(first.chain), route(second.chain)) == ([ADA, CY, BO], [ADA, DI, ED, BO])
