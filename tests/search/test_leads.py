import asyncio
from dataclasses import replace
from string import ascii_lowercase

import pytest
from sqlalchemy import select

from app.budget import FreeLedger, Wallet
from app.errors import ServiceError
from app.leads.ports import CLAIMS_BATCH, Article
from app.leads.preview import preview_leads
from app.search.ports import Recognition, Timings
from app.store import tables
from tests.search.stage import ADA, BO, CY, DI, ED, FLO, route, shot
from tests.simulation.services import Catalogue, Directory, Recogniser


def filed(*names, **more):
    """A file of the catalogue, in the category of each of these people."""
    return shot(*names, title="File", tags=(), notes=more.pop("notes", names), **more)


def tagged(*names, **more):
    """A file whose text names nobody."""
    return shot(*names, title="File", tags=more.pop("tags", names), **more)


@pytest.fixture
def stage(stage):
    stage.sources = ("commons", "paid")
    return stage


async def test_only_the_photos_along_the_leads_are_paid_for(stage):
    stage.show(filed(ADA, CY), filed(ADA, ED), filed(ADA), filed(CY, DI), filed(DI, BO), filed(BO))

    assert route((await stage.search()).chain) == [ADA, CY, DI, BO]
    assert stage.outside.bill["recognition"] == 3
    assert stage.outside.bill["query"] <= 1


async def test_no_query_is_bought_when_the_first_pages_offer_a_route(stage):
    stage.show(filed(ADA, CY), filed(CY, BO))

    assert route((await stage.search()).chain) == [ADA, CY, BO]
    assert (stage.outside.bill["query"], stage.outside.bill["recognition"]) == (0, 2)


@pytest.mark.parametrize(("unattended", "first"), [(False, "query"), (True, "photo")])
async def test_a_search_that_nobody_watches_reads_on_before_it_buys_a_query(stage, unattended, first):
    stage.sources = ("commons", "paid")
    stage.show(filed(ADA, CY), filed(CY, DI), filed(DI, BO))

    assert route((await stage.search(unattended=unattended)).chain) == [ADA, CY, DI, BO]
    assert next(event.name for event in stage.events if event.name in ("query", "photo")) == first


async def test_a_lead_is_never_an_edge(stage):
    stage.show(filed(ADA, CY, notes=(ADA, BO)))

    assert (await stage.search()).chain is None
    assert [{person.name for person in event.people} for event in stage.told("edge")] == [{ADA, CY}]


async def test_a_failed_photo_gives_way_to_another_and_then_to_another_route(stage):
    stage.sources = ("commons",)
    unclear = {"faces": ((CY, 99), (None, 0))}
    stage.show(filed(ADA, CY), filed(CY, BO, **unclear), filed(CY, BO, **unclear))
    stage.show(filed(ADA, DI), filed(DI, ED), filed(ED, BO))

    assert route((await stage.search()).chain) == [ADA, DI, ED, BO]
    assert (stage.outside.bill["query"], stage.outside.bill["recognition"]) == (0, 6)


async def test_a_paid_query_closes_the_gap_that_the_leads_leave(stage):
    stage.show(filed(ADA, CY), filed(CY, DI, faces=((CY, 99), (None, 0))), shot(CY, DI), filed(DI, BO))

    assert route((await stage.search()).chain) == [ADA, CY, DI, BO]
    assert stage.outside.queries[-1] == f"{CY} {DI} event"


async def test_someone_met_in_a_paid_photo_is_read_about(stage):
    stage.show(shot(ADA, CY), filed(CY, DI), filed(DI, ED), shot(ED, BO))

    assert route((await stage.search()).chain) == [ADA, CY, DI, ED, BO]
    assert f"has on {CY}" in stage.narration or f"has on {ED}" in stage.narration


async def test_names_that_are_not_people_are_left_out(stage):
    stage.sources = ("commons",)
    stage.show(filed(ADA, notes=(ADA, "Monte Carlo")), filed(BO, notes=(BO, "Monte Carlo")))

    assert (await stage.search()).chain is None
    assert not stage.told("route")
    assert "Monte Carlo" not in stage.narration


async def test_an_avoided_person_is_not_read_about(stage):
    stage.show(filed(ADA, CY), filed(CY, BO), filed(ADA, DI), filed(DI, ED), filed(ED, BO))

    assert route((await stage.search(avoid=[CY])).chain) == [ADA, DI, ED, BO]
    assert CY not in stage.narration


async def test_a_pair_beyond_the_first_pages_is_found(stage):
    stage.sources = ("commons",)
    stage.show(*(filed(name) for name in (ADA, BO) for _ in range(200)), filed(ADA, BO))

    assert route((await stage.search()).chain) == [ADA, BO]
    assert stage.outside.bill["free"] <= 6


@pytest.mark.parametrize("free_calls", [0, 1, 2, 5, 9])
async def test_free_calls_keep_to_their_own_budget(stage, free_calls):
    people = [ADA, CY, DI, ED, BO]
    stage.show(*map(filed, people, people[1:]))

    await stage.search(budgets={"free_calls": free_calls, "search_calls": 0})

    assert stage.outside.bill["free"] <= free_calls


async def test_stored_leads_are_not_read_again(stage):
    stage.sources = ("commons",)
    stage.show(filed(ADA, CY), filed(CY, BO), filed(ADA, DI), filed(DI, BO))
    first = route((await stage.search()).chain)
    stage.outside.down["commons"] = ServiceError("commons", "down", "Down.")

    assert route((await stage.search(avoid=[first[1]])).chain) in ([ADA, CY, BO], [ADA, DI, BO])


async def test_a_catalogue_that_is_down_passes_the_search_to_the_paid_source(stage):
    stage.show(filed(ADA, BO))
    stage.outside.down["commons"] = ServiceError("commons", "down", "Down.")

    assert (await stage.search()).chain.hops[0].photo.source == "paid"
    assert "Down. I am going on with Paid." in stage.narration


async def test_a_paid_source_does_not_wait_for_a_slow_catalogue(stage):
    class Paced(Catalogue):
        async def mentioning(self, names, offset=0):
            await asyncio.Event().wait()

    stage.swapped["timings"] = Timings(wikimedia=0.01)
    stage.show(filed(ADA, BO))
    stage.swapped["catalogue"] = Paced(stage.outside)

    assert (await stage.search()).chain.hops[0].photo.source == "paid"


async def previews(stage, calls):
    ends = map(stage.outside.person, (ADA, BO))
    store = stage.store.for_search(await stage.store.jobs.get(await stage.submit()), True)
    looks = preview_leads(
        *ends, Catalogue(stage.outside), Directory(stage.outside), store, Wallet(FreeLedger(calls))
    )
    return [preview async for preview in looks]


async def test_a_preview_shows_samples_first_and_then_the_route(stage):
    stage.show(filed(ADA, CY), filed(CY, DI), filed(DI, BO))
    stage.show(filed(ADA, notes=(ADA, "Monte Carlo")), filed(BO, notes=(BO, "Monte Carlo")))

    first, last = await previews(stage, calls=20)

    assert (len(first.samples), first.done) == (4, False)
    assert [(step.from_, step.to) for step in last.steps] == [(ADA, CY), (CY, DI), (DI, BO)]
    assert (last.verified, last.complete, last.done, stage.paid) == (False, True, True, 0)


@pytest.mark.parametrize(
    "files",
    [
        pytest.param([shot(CY, DI, title=f"{CY} with {DI} 2016", tags=())], id="file name"),
        pytest.param([filed(CY, DI, notes=("Mayor Cy Bridge greets Di Detour",))], id="description"),
        pytest.param([filed(CY, DI, notes=(f"{CY} in 2016", DI))], id="categories"),
        pytest.param([tagged(CY, DI)], id="tags"),
        pytest.param([*(filed(name) for name in (CY, DI) for _ in range(300)), filed(CY, DI)], id="buried"),
    ],
)
async def test_a_preview_follows_the_leads_that_a_search_follows(stage, files):
    stage.sources = ("commons",)
    stage.show(filed(ADA, CY), filed(DI, BO), *files)

    *_, last = await previews(stage, calls=17)
    answer = await stage.search(reuse=False)

    assert route(last) == route(answer.chain) == [ADA, CY, DI, BO]


@pytest.mark.parametrize("calls", [0, 3, 7])
async def test_a_preview_keeps_to_its_calls(stage, calls):
    stage.show(filed(ADA, CY), filed(CY, DI), filed(DI, ED))

    *_, last = await previews(stage, calls)

    assert (last.complete, last.done) == (False, True)
    assert stage.outside.bill["free"] <= calls


async def test_spent_queries_are_blamed_on_the_budget_though_free_calls_are_left(stage):
    stage.show(shot(ADA, CY), shot(BO, DI))

    answer = await stage.search(budgets={"search_calls": 1})

    assert answer.stop_reason == "budget"


async def test_claims_are_read_a_few_at_a_time_and_never_for_the_sighted(stage):
    checked, described = [], []

    class Watched(Directory):
        async def people_titled(self, titles):
            checked.append(titles)
            return await super().people_titled(titles)

        async def articles(self, titles):
            return {title: Article(self.outside.person(title).id, 20) for title in titles}

        async def describe(self, wikidata_ids):
            described.extend(wikidata_ids)
            return await super().people(wikidata_ids)

    class Unranked(Recogniser):
        async def recognise(self, jpeg):
            seen = (await super().recognise(jpeg)).sightings
            return Recognition(tuple(replace(s, person=replace(s.person, sitelinks=None)) for s in seen))

    stage.swapped = {"directory": Watched(stage.outside), "recogniser": Unranked(stage.outside)}
    stage.show(*(filed(ADA, f"Guest Number{letter}") for letter in ascii_lowercase), shot(BO, CY, title=""))

    await stage.search()

    assert 1 < max(map(len, checked)) <= CLAIMS_BATCH
    assert stage.outside.person(CY).id in described
    assert not any(CY in batch for batch in checked)


async def test_tags_lead_where_no_text_does(stage):
    stage.sources = ("commons",)
    stage.show(tagged(ADA, CY, tags=(ADA, CY, "red carpet")), tagged(CY, BO, tags=(CY, BO, "red carpet")))

    assert route((await stage.search()).chain) == [ADA, CY, BO]
    assert stage.outside.bill["recognition"] == 2


async def test_one_request_finds_a_file_that_joins_the_two_sides(stage):
    stage.sources = ("commons",)
    portraits = (filed(name) for name in (CY, DI) for _ in range(300))
    stage.show(filed(ADA, CY), filed(DI, BO), *portraits, filed(CY, DI))

    assert route((await stage.search(budgets={"free_calls": 5})).chain) == [ADA, CY, DI, BO]


async def test_what_wikidata_said_of_a_name_is_remembered(stage):
    asked = []

    class Watched(Directory):
        async def people_titled(self, titles):
            asked.extend(titles)
            return await super().people_titled(titles)

    stage.swapped["directory"] = Watched(stage.outside)
    for one, other in ((ADA, BO), (DI, ED)):
        stage.show(*(filed(end, CY, notes=(end, CY, "Monte Carlo")) for end in (one, other)))
        assert (await stage.search(one, other)).chain

    assert asked.count("Monte Carlo") == asked.count(CY) == 1


async def test_a_file_in_subcategories_is_found_by_its_tags_without_reading_every_page(stage):
    stage.sources = ("commons",)
    stage.show(
        filed(ADA, CY), filed(DI, BO), *(tagged(name, notes=(name,)) for name in (CY, DI) for _ in range(400))
    )
    stage.show(tagged(CY, DI, notes=(f"{CY} in 2016", f"{DI} in 2016")))

    answer = await stage.search(budgets={"free_calls": 20})

    assert route(answer.chain) == [ADA, CY, DI, BO]


async def test_a_long_page_is_read_whole_and_only_the_route_is_recognised(stage):
    stage.sources = ("paid",)
    stage.show(*(shot(end) for end in (ADA, BO) for _ in range(40)), shot(ADA, CY), shot(CY, BO))

    assert route((await stage.search()).chain) == [ADA, CY, BO]
    assert (stage.outside.bill["query"], stage.outside.bill["recognition"]) == (1, 2)


async def test_a_route_is_announced_as_unverified_before_its_photos_are_checked(stage):
    stage.show(filed(ADA, CY), filed(CY, BO))

    await stage.search()

    (promised,) = stage.told("route")
    assert ([person.name for person in promised.people], promised.verified) == ([ADA, CY, BO], False)
    assert stage.events.index(promised) < stage.events.index(stage.told("photo")[0])


async def test_a_paid_query_names_nobody_who_is_only_a_lead(stage):
    stage.show(filed(ADA, CY, faces=((ADA, 99), (None, 0))), shot(CY, BO, faces=((None, 0), (BO, 99))))

    assert (await stage.search()).chain is None
    assert stage.outside.queries
    assert not [query for query in stage.outside.queries if CY in query]


async def test_stored_evidence_does_not_lead_the_long_way_round(stage):
    long_way = [ADA, DI, ED, FLO, "Gus Further"]
    stage.show(*map(shot, long_way, long_way[1:]))
    stage.sources = ("paid",)
    assert (await stage.search(ADA, long_way[-1])).chain
    stage.sources = ("commons", "paid")
    stage.show(filed(long_way[-1], BO), filed(ADA, CY), filed(CY, BO))

    assert route((await stage.search(reuse=True)).chain) == [ADA, CY, BO]


async def test_a_forgotten_person_is_in_no_route_and_in_no_stored_page(stage):
    stage.sources = ("commons",)
    stage.show(filed(ADA, CY), filed(CY, BO))
    await stage.store.forget(stage.outside.person(CY))

    assert (await stage.search()).chain is None
    assert CY not in stage.narration
    assert CY not in str(await stage.store.db.read(lambda c: c.execute(select(tables.leads)).all()))
