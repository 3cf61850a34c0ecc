from dataclasses import replace

import pytest
from sqlalchemy import select

from app.budget import Budgets, Call
from app.common.shapes import Event, Shape
from app.errors import BadInput, JobOver
from app.evidence.graph import Chain, Edge
from app.evidence.people import Person
from app.evidence.photos import Proof, Standing
from app.evidence.queries import Query
from app.evidence.views import ChainView, PersonView
from app.leads.mentions import Lead
from app.leads.ports import Files
from app.search.events import Answer, NarrationEvent, Reach
from app.search.request import Options, SearchRequest
from app.store import Status, tables
from tests.store.databases import sqlite_only
from tests.store.samples import (
    ADA,
    BO,
    CY,
    DI,
    between,
    listing,
    new_job,
    new_search_store,
    photo,
    repost,
    running_job,
)


def answer(*photos):
    hops = (Edge(*(s.person for s in p.sightings[:2]), (Proof(p, p.sightings[:2]),)) for p in photos)
    return Answer(summary="Found.", chain=ChainView.of(Chain(tuple(hops))))


async def found_search(store, *photos, says="Looking."):
    job = await running_job(store)
    memory, journal = store.for_search(job, True), store.journal_for(job)
    kept = [await memory.keep(one) for one in photos]
    journal.emit(NarrationEvent(text=says))
    await journal.flush()
    return await store.jobs.end(job, Status.FOUND, result=answer(*kept))


async def leave_traces_of_cy(store):
    titled = listing("Ada Example and Cy Bridge")
    search = await found_search(store, photo(ADA, CY, listing=titled, query="Cy Bridge event"), photo(CY, BO))
    await found_search(store, photo(ADA, BO, query="Bo Sample Cy Bridge"), says="Trying Cy Bridge.")
    memory = await new_search_store(store)
    await memory.keep_answer(Query((ADA, CY)), "serper", [listing()], 100)
    await memory.keep_answer(Query((ADA, BO)), "serper", [titled], 100)
    await memory.keep_files(ADA.id, Files((Lead(titled, "M1", tags=(ADA.id, CY.id)),), None))
    await new_job(store, kind="reel", parent_id=search.id)
    await new_job(store, ends=(ADA, Person("Cy Bridge")))
    turn = {"message": "why Cy Bridge?", "reply": "Cy Bridge is in 2 photos."}
    await store.documents.put("conversation", "me", {"searchId": search.id, "turns": [turn]})
    await found_search(store, photo(BO, DI, listing=listing("Bo Sample at Cy Bridge's party")))
    await read_about_cy(memory)


async def read_about_cy(memory):
    lead = Lead(replace(listing(), notes=("Guests at Cy Bridge's party",)), "M2")
    await memory.keep_files("name:bo sample", Files((lead,), None))
    await memory.keep_files("name:cy bridge", Files((Lead(listing(), "M3"),), None))
    await memory.learn_non_people(["Cy Bridge Foundation"])
    await memory.learn({DI.id: replace(DI, description="sister of Cy Bridge")})


async def everything_in(store):
    return await store.db.read(
        lambda c: {
            t.name: sorted(map(repr, map(tuple, c.execute(select(t))))) for t in tables.metadata.sorted_tables
        }
    )


async def test_their_name_is_left_nowhere(store):
    await leave_traces_of_cy(store)

    removal = await store.forget(CY)

    # Their ids keep them out, and one of those is their name in lower case.
    text = str(await everything_in(store) | {"person_ids": None})
    assert "Ada Example" in text
    assert "cy bridge" not in text.lower()
    assert (len(removal.photo_ids), len(removal.job_ids), removal.documents) == (2, 3, 1)


async def test_reading_leads_does_not_bring_their_name_back(store):
    await store.forget(CY)

    await read_about_cy(await new_search_store(store))

    kept = await everything_in(store)
    assert "sister of [name removed]" in str(kept)
    assert "cy bridge" not in str(kept | {"person_ids": None}).lower()


@sqlite_only
async def test_their_name_is_not_left_in_the_files_either(store, tmp_path):
    await leave_traces_of_cy(store)

    await store.forget(CY)

    on_disk = b"".join(file.read_bytes() for file in tmp_path.glob("store.db*"))
    assert b"Ada Example" in on_disk
    assert b"Cy Bridge" not in on_disk


async def test_results_that_rest_on_their_photos_go_and_others_stay(store):
    in_the_background = await found_search(store, photo(ADA, BO, CY))
    unrelated = await found_search(store, photo(ADA, DI), says="Trying Cy Bridge.")
    namesake = await found_search(store, photo(BO, Person("Cy Bridge", "Q77")))

    await store.forget(CY)

    assert await store.jobs.get(in_the_background.id) is None
    assert await store.jobs.get(unrelated.id) == unrelated
    assert await store.jobs.get(namesake.id) == namesake
    assert [person.id for person in await store.evidence.people_named("Cy Bridge")] == ["Q77"]
    assert await between(await new_search_store(store), ADA, BO) == set()


def chain(*hops):
    """Each hop is its photos, the best first. The first two people in a photo are the hop's."""
    edges = (
        Edge(*(s.person for s in hop[0].sightings[:2]), tuple(Proof(p, p.sightings[:2]) for p in hop))
        for hop in hops
    )
    return ChainView.of(Chain(tuple(edges)))


async def ended_with(store, photos, result):
    job = await running_job(store)
    for one in photos:
        await store.for_search(job, True).keep(one)
    return (await store.jobs.end(job, Status.FOUND if result.chain else Status.NOT_FOUND, result=result)).id


async def result_of(store, job_id):
    return Answer.model_validate((await store.jobs.get(job_id)).result)


async def test_a_result_loses_only_the_spare_photo_and_the_alternative_that_show_them(store):
    best, spare, *detour = photo(ADA, BO), photo(ADA, BO, CY), photo(ADA, CY), photo(CY, BO)
    clean = photo(ADA, DI), photo(DI, BO)
    alternatives = chain(*([p] for p in detour)), chain(*([p] for p in clean))
    before = Answer(summary="Found.", chain=chain([best, spare]), alternatives=alternatives)
    job_id = await ended_with(store, [best, spare, *detour, *clean], before)

    await store.forget(CY)

    assert await result_of(store, job_id) == Answer(
        summary="Found.", chain=chain([best]), alternatives=alternatives[1:]
    )


async def test_a_hop_whose_best_photo_shows_them_rests_on_its_next_photo_at_that_photos_score(store):
    best, spare = photo(ADA, BO, CY, confidence=99), photo(ADA, BO, confidence=91)
    job_id = await ended_with(
        store, [best, spare], Answer(summary="It scores 99.", chain=chain([best, spare]))
    )

    await store.forget(CY)

    after = await result_of(store, job_id)
    assert after.chain == chain([spare])
    assert ("91" in after.summary, "99" in after.summary) == (True, False)


async def test_an_unconfirmed_chain_through_them_goes_with_its_reason(store):
    photos = photo(ADA, CY), photo(CY, BO)
    doubt = {"unconfirmed_chain": chain(*([p] for p in photos)), "unconfirmed_reason": "One hop is weak."}
    job_id = await ended_with(store, photos, Answer(summary="None.", **doubt))

    await store.forget(CY)

    assert await result_of(store, job_id) == Answer(summary="None.")


async def test_a_search_that_only_reached_them_or_avoided_them_stays(store):
    reach = Reach(side="a", people=2, hops=1, best_known=(PersonView.of(CY), PersonView.of(DI)))
    reached = await ended_with(store, [], Answer(summary="A hop to Cy Bridge is in doubt.", reach=(reach,)))
    options = Options(avoid=("cy bridge", "Di Span"))
    request = SearchRequest(person_a=ADA, person_b=BO, options=options, avoided=(CY, DI))
    avoiding, _ = await store.jobs.create("search", "me", request, options.budgets)

    await store.forget(CY)

    after = await result_of(store, reached)
    assert (after.summary, after.reach[0].best_known) == (
        "A hop to [name removed] is in doubt.",
        (PersonView.of(DI),),
    )
    request = SearchRequest.model_validate((await store.jobs.get(avoiding.id)).request)
    assert (request.options.avoid, request.avoided) == (("Di Span",), (DI,))


@pytest.mark.parametrize(
    ("person", "title", "after"),
    [
        (CY, "CY  BRIDGE's party, with Cy_Bridge.jpg", "[name removed]'s party, with [name removed].jpg"),
        (CY, "Portrait BRIDGE, Cy (1990), by Bridge,Cy", "Portrait [name removed] (1990), by [name removed]"),
        (CY, "Bo Bridge, Cy Span and Bridge Cy", "Bo Bridge, Cy Span and Bridge Cy"),
        (CY, "On a bridge, Cy Bridge waves", "On a bridge, [name removed] waves"),
        (
            Person("Bo van der Sample Jr.", "Q7"),
            "van der Sample, Bo, Jr.; Sample Jr., Bo van der",
            "[name removed].; [name removed]",
        ),
        (CY, "Lucy Bridge on Cy Bridgeway", "Lucy Bridge on Cy Bridgeway"),
        (
            replace(CY, aliases=("Cyrus Bridge", "Bridge")),
            "Cyrus Bridge on a Bridge",
            "[name removed] on a Bridge",
        ),
        (
            Person("Zoë O'Neill", "Q7"),
            "Zoe\u0308 O’Neill, or Zoe O Neill",
            "[name removed], or [name removed]",
        ),
        (Person("Sting", "Q7"), "A sting for Sting", "A sting for [name removed]"),
        (Person("Ada", "Q7"), "Ada Example meets Ada", "Ada Example meets [name removed]"),
        (Person("Google", "Q7"), "Google", "[name removed]"),
        (Person("山田太郎", "Q7"), "山田太郎さんと", "[name removed]さんと"),
    ],
)
async def test_their_name_leaves_the_titles_of_other_photos_old_and_new(store, person, title, after):
    old, new = (photo(ADA, BO, listing=listing(title)) for _ in range(2))
    search = await found_search(store, old)

    await store.forget(person)
    kept = await (await new_search_store(store)).keep(new)

    assert (await result_of(store, search.id)).chain.hops[0].photo.title == after
    assert (await store.evidence.photo(old.id)).listing == replace(old.listing, title=after)
    assert kept.listing.title == (await store.evidence.photo(new.id)).listing.title == after


async def test_a_namesakes_photos_results_and_events_keep_the_name(store):
    theirs = photo(BO, Person("Cy Bridge", "Q77"), listing=listing("Cy Bridge wins"), query="Cy Bridge event")
    search = await found_search(store, theirs, says="Trying Cy Bridge.")
    events = await store.events.stored(search.id)

    await store.forget(CY)

    assert (await store.jobs.get(search.id), await store.events.stored(search.id)) == (search, events)
    assert (await store.evidence.photo(theirs.id)).listing.title == "Cy Bridge wins"


async def test_a_later_search_does_not_show_their_name_in_the_title_of_a_photo_that_it_passed_over(store):
    class Seen(Event):
        name = "photo"
        title: str

    await store.forget(CY)
    job = await running_job(store)
    journal = store.journal_for(job)

    journal.emit(Seen(title='Ada Example and "Cy Bridge"'))
    await journal.flush()

    assert [event.data for event in await store.events.stored(job.id)] == [
        {"title": 'Ada Example and "[name removed]"'}
    ]


async def test_what_was_made_from_a_search_is_edited_and_what_a_user_uploaded_is_not(store):
    class Text(Shape):
        text: str
        cited: dict = {}  # noqa: RUF012

    async def done(kind, request, result, parent_id=None):
        job, _ = await store.jobs.create(kind, "me", Text(text=request), Budgets(), parent_id=parent_id)
        return await store.jobs.end(await store.jobs.begin(job.id), Status.DONE, result=result)

    search = await found_search(store, photo(ADA, BO))
    page = Text(text="Cy Bridge saw the gala.", cited={"start": 18, "end": 22, "snippet": "gala"})
    reading, own = await done("annotation", "", page, search.id), await done("annotation", "", page)
    reel = await done("reel", "", Text(text="At Cy Bridge's party"), search.id)
    video = await done("video", reel.id, Text(text=""), search.id)
    await store.documents.put("reel_answer", "me", {}, content=b"Cy Bridge", job_id=reel.id)

    await store.forget(CY)

    assert (await store.jobs.get(reading.id)).result["text"] == "••••••••• saw the gala."
    assert (await store.jobs.get(reel.id)).result["text"] == "At [name removed]'s party"
    assert (await store.jobs.get(own.id), await store.jobs.get(video.id)) == (own, None)
    assert await store.documents.find("reel_answer", None) == []


async def test_a_dry_run_changes_nothing_and_says_what_the_real_one_does(store):
    await leave_traces_of_cy(store)
    before = await everything_in(store)

    foreseen = await store.forget(CY, dry_run=True)

    assert await everything_in(store) == before
    assert foreseen.titles == ("Ada Example to Bo Sample", "Ada Example to Cy Bridge")
    assert await store.forget(CY) == foreseen


@pytest.mark.parametrize("writes", [1, 2, 3, 4])
async def test_an_interrupted_run_is_finished_by_the_next_with_only_their_id(store, monkeypatch, writes):
    await leave_traces_of_cy(store)
    in_the_background = await found_search(store, photo(ADA, DI, Person("C. B.", recognition_id="cy3")))
    write, allowed = store.db.write, iter(range(writes))

    async def interrupted(work):
        if next(allowed, None) is None:
            raise InterruptedError
        return await write(work)

    with monkeypatch.context() as patch:
        patch.setattr(store.db, "write", interrupted)
        with pytest.raises(InterruptedError):
            await store.forget(CY)

    await store.forget(await store.evidence.already_forgotten(CY.id))

    assert "Cy Bridge" not in str(await everything_in(store))
    assert await store.jobs.get(in_the_background.id) is None


async def test_a_withheld_photo_no_longer_counts_as_rejected(store):
    wrong = await (await new_search_store(store)).keep(photo(ADA, CY))
    await store.evidence.reject(wrong.id, None)
    assert await store.evidence.rejected([wrong.id]) == {wrong.id}

    await store.forget(CY)

    assert (await store.evidence.photo(wrong.id)).standing is Standing.WITHHELD
    assert await store.evidence.rejected([wrong.id]) == set()


async def test_a_photo_of_others_loses_only_the_query_that_named_them(store):
    photos = photo(ADA, BO, query='"Cy Bridge" event'), photo(BO, DI, query="Bo Sample event")
    search = await found_search(store, *photos)

    await store.forget(CY)

    hops = Answer.model_validate((await store.jobs.get(search.id)).result).chain.hops
    assert [hop.photo.query for hop in hops] == ["", "Bo Sample event"]
    assert [(await store.evidence.photo(one.id)).query for one in photos] == ["", "Bo Sample event"]


@pytest.mark.parametrize("reuse", [True, False])
async def test_they_are_kept_out_from_then_on(store, reuse):
    before = await (await new_search_store(store)).keep(photo(ADA, CY))
    await store.forget(CY)
    memory = await new_search_store(store, reuse=reuse)
    guises = [CY, Person("C. B.", recognition_id="cy3"), Person("Cy Bridge", recognition_id="new")]

    await memory.learn({CY.id: CY})
    await memory.keep_files(ADA.id, Files((Lead(listing(), "M1", tags=(ADA.id, CY.id)),), None))
    seen = [await memory.keep(photo(ADA, BO, guise)) for guise in guises]
    seen += [await memory.keep(repost(before)), await memory.photo_at(before.listing.image_url)]

    assert {(one.standing, one.sightings, one.listing.title) for one in seen} == {(Standing.WITHHELD, (), "")}
    assert await memory.known([CY.id]) == {CY.id: None}
    assert (await memory.files([ADA.id]))[ADA.id].leads == ()
    assert await memory.records_of(CY) == []
    assert (await memory.keep(photo(ADA, replace(CY, wikidata_id="Q77", recognition_id="x")))).counts
    for typed in (CY, Person("cy bridge")):
        with pytest.raises(BadInput, match="cannot be searched for"):
            await store.evidence.refuse_forgotten([ADA, typed])


@pytest.mark.parametrize("revealed_by", ["rekognition", "wikidata"])
async def test_a_record_that_turns_out_to_be_theirs_goes_too(store, revealed_by):
    memory = await new_search_store(store)
    stage_name = Person("The Span", recognition_id="span", imdb_id="nm3")
    earlier = await memory.keep(photo(ADA, stage_name))
    await store.forget(CY)

    if revealed_by == "rekognition":
        await memory.keep(photo(replace(stage_name, wikidata_id=CY.id)))
    else:
        await memory.learn({CY.id: replace(CY, imdb_id="nm3")})

    assert (await store.evidence.photo(earlier.id)).standing is Standing.WITHHELD
    assert await store.evidence.people_named("The Span") == []


async def test_a_running_search_cannot_bring_them_back(store):
    holder, reader = await running_job(store), await running_job(store)
    kept = [await store.for_search(holder, True).keep(photo(*pair)) for pair in ((ADA, CY), (CY, BO))]

    await store.forget(CY)
    ended = await store.jobs.end(reader, Status.FOUND, result=answer(*kept))

    assert (ended.status, ended.result, ended.error.code) == (Status.FAILED, None, "person_forgotten")
    assert (await store.jobs.get(holder.id)).error.code == "person_forgotten"
    with pytest.raises(JobOver):
        await store.spending.ledger(holder).claim(Call.SEARCH, "google", 0.005)


async def test_forgetting_twice_or_in_advance_is_harmless(store):
    await store.forget(CY)

    assert (await store.forget(CY)).photo_ids == ()
    assert await store.evidence.forgotten([ADA, CY]) == [CY]


async def test_their_name_also_leaves_the_keys_of_a_result(store):
    class Tally(Shape):
        seconds: dict[str, int]

    job = await running_job(store, kind="tally")
    await store.jobs.end(job, Status.DONE, result=Tally(seconds={"with Cy Bridge": 5}))

    await store.forget(CY)

    assert (await store.jobs.get(job.id)).result == {"seconds": {"with [name removed]": 5}}
