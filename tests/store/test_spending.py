import asyncio

import pytest

from app.budget import Budgets, Call, Spent, Wallet
from app.errors import BudgetSpent, DailyCapReached, JobOver, ShareSpent
from app.search.events import NarrationEvent
from app.store import Status
from app.store.tables import visitor_days
from tests.store.samples import ADA, BO, photo, running_job


async def granted(claims, refusal):
    outcomes = await asyncio.gather(*claims, return_exceptions=True)
    assert all(isinstance(outcome, int | refusal) for outcome in outcomes), outcomes
    return sum(isinstance(outcome, int) for outcome in outcomes)


async def test_racing_claims_stop_at_the_budget(store):
    job = await running_job(store, budgets=Budgets(search_calls=7))
    ledger = store.spending.ledger(job)

    assert await granted([ledger.claim(Call.SEARCH, "google", 0.005) for _ in range(20)], BudgetSpent) == 7
    assert ledger.spent == (await store.jobs.get(job.id)).spent == Spent(search_calls=7, usd=0.035)


async def test_racing_claims_stop_at_the_dollar_budget_also_after_a_restart(store):
    job = await running_job(store, budgets=Budgets(usd=0.017))
    before = store.spending.ledger(job)
    assert await granted([before.claim(Call.SEARCH, "google", 0.005) for _ in range(9)], BudgetSpent) == 3

    after = store.spending.ledger(await store.jobs.begin(job.id))

    assert await granted([after.claim(Call.REKOGNITION, "aws", 0.001) for _ in range(9)], BudgetSpent) == 2
    with pytest.raises(BudgetSpent, match=r"budget of \$0.017"):
        await after.claim(Call.LLM, "gemini", 0.000001)
    await after.claim(Call.FREE, "commons", 0)
    spent = Spent(search_calls=3, rekognition_calls=2, free_calls=1, usd=0.017)
    assert (await store.jobs.get(job.id)).spent == spent
    assert await store.spending.today() == 0.017


async def test_a_wallet_says_what_it_can_afford_and_which_budget_ran_out(store):
    job = await running_job(store, budgets=Budgets(usd=0.009, llm_calls=0))
    wallet = Wallet(store.spending.ledger(job))
    wallet.prices = {Call.SEARCH: 0.005, Call.REKOGNITION: 0.001}

    await wallet.pay(Call.SEARCH, "google", 0.005, lambda: asyncio.sleep(0))

    assert wallet.usd_left == 0.004
    assert [wallet.left(call) for call in (Call.SEARCH, Call.REKOGNITION, Call.FREE)] == [0, 4, 120]
    assert wallet.spent_budgets([Call.SEARCH, Call.LLM]) == ("usd", "llmCalls")


async def test_a_call_that_does_not_fit_waits_for_those_that_may_cost_less_than_was_reserved(store):
    wallet = Wallet(store.spending.ledger(await running_job(store, budgets=Budgets(usd=0.1))))

    def ask():
        return wallet.pay(Call.LLM, "gemini", 0.06, lambda: asyncio.sleep(0.01, 1), price_of=lambda _: 0.01)

    assert await granted([ask() for _ in range(8)], BudgetSpent) == 5
    assert wallet.ledger.spent == Spent(llm_calls=5, usd=0.05)


async def test_a_claim_with_an_unknown_outcome_stays_charged_after_a_restart(store):
    job = await running_job(store, budgets=Budgets(rekognition_calls=2))
    before = store.spending.ledger(job)
    await before.claim(Call.REKOGNITION, "rekognition", 0.001)

    after = store.spending.ledger(await store.jobs.begin(job.id))

    assert after.spent == Spent(rekognition_calls=1, usd=0.001)
    with pytest.raises(JobOver):
        await before.claim(Call.REKOGNITION, "rekognition", 0.001)
    await after.claim(Call.REKOGNITION, "rekognition", 0.001)
    with pytest.raises(BudgetSpent, match="2 rekognition calls"):
        await after.claim(Call.REKOGNITION, "rekognition", 0.001)


async def test_two_hundred_racing_claims_spend_at_most_the_cap(connect):
    workers = [await connect(daily_cap_usd=1) for _ in range(2)]
    ledgers = [worker.spending.ledger(await running_job(worker)) for worker in workers for _ in range(10)]

    claims = [ledger.claim(Call.SEARCH, "google", 0.007) for ledger in ledgers for _ in range(10)]

    assert await granted(claims, DailyCapReached) == 142
    assert await workers[0].spending.today() == 0.994
    assert sum(ledger.spent.search_calls for ledger in ledgers) == 142


async def test_visitors_at_one_address_share_a_part_of_the_cap_and_token_holders_do_not(connect, clock):
    store = await connect(daily_cap_usd=1, visitor_share=0.2)

    async def bought(owner, client):
        ledger = store.spending.ledger(await running_job(store, owner, client=client))
        return await granted([ledger.claim(Call.SEARCH, "google", 0.03) for _ in range(10)], ShareSpent)

    assert await bought("visitor:one", "192.0.2.1") == 6
    assert await bought("visitor:with-a-new-cookie", "192.0.2.1") == 0
    assert await bought("visitor:other", "192.0.2.2") == 6
    assert await bought("token:service", "token:service") == 10
    assert await store.spending.today() == 0.66
    clock.advance(days=1)
    assert await bought("visitor:one", "192.0.2.1") == 6


async def test_what_a_visitor_did_not_spend_goes_back_to_their_share(connect):
    store = await connect(daily_cap_usd=1, visitor_share=0.2)
    job = await running_job(store, "visitor:one", client="192.0.2.1")
    ledger = store.spending.ledger(job)
    claim = await ledger.claim(Call.LLM, "gemini", 0.2)
    await store.jobs.delete(job.id)

    await ledger.settle(claim, 0.05)

    await store.spending.check(job.owner, job.client, 0.15)
    with pytest.raises(ShareSpent, match=r"at least \$0.160, .* \$0.2 for your network address"):
        await store.spending.check(job.owner, job.client, 0.16)


async def test_a_visitors_address_is_erased_after_a_day(connect, clock):
    store = await connect(daily_cap_usd=1)
    job = await running_job(store, "visitor:one", client="192.0.2.1")
    await store.spending.ledger(job).claim(Call.SEARCH, "google", 0.005)
    await store.jobs.end(job, Status.FOUND)
    clock.advance(days=1)

    await store.expire()

    assert (await store.jobs.get(job.id)).client is None
    assert await store.db.read(lambda connection: connection.execute(visitor_days.select()).all()) == []


async def test_the_cap_spares_free_calls_and_lifts_the_next_day(connect, clock):
    store = await connect(daily_cap_usd=0.005)
    job = await running_job(store)
    ledger = store.spending.ledger(job)
    await ledger.claim(Call.SEARCH, "google", 0.005)

    with pytest.raises(DailyCapReached):
        await ledger.claim(Call.LLM, "gemini", 0.0000001)
    await ledger.claim(Call.FREE, "commons", 0)
    clock.advance(days=1)
    await ledger.claim(Call.SEARCH, "google", 0.005)

    assert (await store.jobs.get(job.id)).spent == Spent(search_calls=2, free_calls=1, usd=0.01)
    assert [(o.service, o.calls, o.usd) for o in await store.spending.recent(2)] == [
        ("google", 1, 0.005),
        ("commons", 1, 0),
        ("google", 1, 0.005),
    ]


async def test_settling_and_refunding_give_back_what_was_not_spent_even_after_the_ending(store):
    job = await running_job(store)
    ledger = store.spending.ledger(job)
    cheap, refused = [await ledger.claim(Call.LLM, "gemini", 0.01) for _ in range(2)]
    await store.jobs.cancel(job.id)

    await ledger.settle(cheap, 0.002)
    await ledger.refund(refused)
    await ledger.refund(refused)

    assert ledger.spent == (await store.jobs.get(job.id)).spent == Spent(llm_calls=1, usd=0.002)
    assert await store.spending.today() == 0.002
    with pytest.raises(JobOver):
        await ledger.claim(Call.LLM, "gemini", 0.01)


async def test_a_claim_whose_caller_was_cancelled_is_taken_back(store):
    job = await running_job(store)
    claiming = asyncio.create_task(store.spending.ledger(job).claim(Call.SEARCH, "google", 0.005))
    await asyncio.sleep(0)

    claiming.cancel()
    await asyncio.wait([claiming])

    assert (await store.jobs.get(job.id)).spent == Spent()
    assert await store.spending.today() == 0


async def test_deleting_a_search_does_not_take_back_its_cost(store):
    job = await running_job(store)
    await store.spending.ledger(job).claim(Call.SEARCH, "google", 0.005)

    await store.jobs.delete(job.id)

    assert await store.spending.today() == 0.005
    assert [spend.calls for spend in await store.spending.recent(1)] == [1]


async def test_a_write_repeated_after_a_lost_commit_counts_once(store, monkeypatch):
    write = store.db.write

    async def twice(work, **options):
        await write(work, **options)
        return await write(work, **options)

    monkeypatch.setattr(store.db, "write", twice)
    job = await running_job(store)
    ledger, journal, memory = store.spending.ledger(job), store.journal_for(job), store.for_search(job, True)

    await ledger.settle(await ledger.claim(Call.LLM, "gemini", 0.01), 0.004)
    await ledger.refund(await ledger.claim(Call.SEARCH, "google", 0.005))
    await memory.keep(photo(ADA, BO))
    journal.emit(NarrationEvent(text="Once."))
    await journal.flush()
    await store.jobs.end(job, Status.FOUND)

    [stored] = await store.jobs.owned_by("me")
    assert stored.spent == Spent(llm_calls=1, usd=0.004)
    assert await store.spending.today() == 0.004
    assert [(e.seq, e.name) for e in await store.events.stored(job.id)] == [(1, "narration"), (2, "found")]
    assert len(await memory.own_photos()) == 1


async def test_a_stop_takes_back_a_claim_that_was_still_being_written(store):
    job = await running_job(store)
    claiming = asyncio.create_task(store.spending.ledger(job).claim(Call.SEARCH, "google", 0.005))
    await asyncio.sleep(0)

    claiming.cancel()
    await asyncio.gather(claiming, return_exceptions=True)

    assert (await store.jobs.get(job.id)).spent == Spent()
    assert await store.spending.today() == 0
