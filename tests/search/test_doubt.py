"""Pictures that say that they are not real, and the rule of doubt, for fresh and stored photos alike."""

from dataclasses import replace

import pytest

from app.errors import PhotoSkipped
from app.evidence.people import Person
from app.evidence.photos import Listing
from tests.search.stage import ADA, BO, CY, DI, ED, FLO, route, shot
from tests.simulation.services import Pictures
from tests.store.samples import new_search_store, photo

GALA = f"{ADA} and {BO} at the gala"
UNREAL = {
    "title": {"title": f"Waxworks of {ADA} and {BO} at the museum"},
    "category": {"title": GALA, "tags": (), "notes": (ADA, BO, "AI-generated images of people")},
    "file": {"title": GALA, "source_type": "trainedAlgorithmicMedia"},
}


async def stored(stage, *names, scores=(99, 99), query="", all_recognised=True, **listing):
    """Put a photo in the store, as an earlier search would have."""
    people = [Person(name, stage.outside.person(name).id) for name in names]
    made = photo(*people, query=query, all_recognised=all_recognised)
    sightings = tuple(replace(s, confidence=score) for s, score in zip(made.sightings, scores, strict=True))
    described = {"title": " and ".join(names), "source_type": ""} | listing
    url = stage.outside.listing("paid", shot(*names)).image_url
    made = replace(made, sightings=sightings, listing=Listing("paid", url, **described))
    return await (await new_search_store(stage.store)).keep(made)


@pytest.mark.parametrize("said_by", UNREAL)
async def test_a_picture_that_says_that_it_is_not_real_is_vetoed_before_paying(stage, said_by):
    stage.sources = ("commons",) if said_by == "category" else ("paid",)
    stage.show(shot(ADA, BO, **UNREAL[said_by]))

    answer = await stage.search()

    assert (answer.chain, answer.unconfirmed_chain, stage.outside.bill["recognition"]) == (None, None, 0)
    [told] = stage.told("photo")
    assert told.verdict == "vetoed"
    assert ("generated" if said_by != "title" else "waxworks") in told.reason


async def test_a_statue_vetoes_a_photo_once_rekognition_has_taken_it_for_the_person(stage):
    stage.show(shot(ADA, BO, CY, title=f"{ADA} and {BO} unveil a statue of {CY}"))

    assert (await stage.search()).chain is None
    assert [event.verdict for event in stage.told("photo")] == ["vetoed"]


@pytest.mark.parametrize("said_by", ["category", "file"])
async def test_a_photo_stored_without_its_facts_gets_them_when_it_is_next_relied_on(stage, said_by):
    stage.sources = ("commons",)
    stage.show(shot(ADA, BO, title=GALA, tags=()))
    url = (await stage.search()).chain.hops[0].photo.image_url
    await stage.forget_what_files_said()
    real = stage.outside.shots[url]
    stage.outside.shots[url] = replace(real, copy_of=real, **UNREAL[said_by])
    stage.web.shots.clear()

    assert (await stage.search()).chain is None
    assert stage.told("photo")[-1].verdict == "vetoed"


async def test_it_gets_them_only_once(stage):
    stage.show(shot(ADA, BO, title=GALA))
    await stage.search()
    await stage.forget_what_files_said()

    for _ in range(2):
        assert route((await stage.search()).chain) == [ADA, BO]

    assert stage.outside.bill["quick"] == 2


@pytest.mark.parametrize(("title", "counts"), [(GALA, True), (UNREAL["title"]["title"], False)])
async def test_failing_that_it_is_judged_by_its_title(stage, title, counts):
    class Unreachable(Pictures):
        async def fetch(self, listing, on_start=None):
            raise PhotoSkipped("unavailable", "The host is busy.", temporary=True)

    stage.swapped["pictures"] = Unreachable(stage.outside)
    await stored(stage, ADA, BO, title=title, source_type=None)

    assert bool((await stage.search()).chain) == counts


@pytest.mark.parametrize(
    "known",
    [
        {"title": f"{ADA} and {FLO} at the gala"},
        {"title": "Example and Far at the gala"},
        {"title": f"{ADA} at the gala", "query": f"{FLO} event"},
        {"title": "IMG 4471", "notes": (f"{ADA} greets {FLO} at the gala.",)},
        {"title": "IMG 4471", "notes": (ADA, f"{FLO} in 2016")},
    ],
    ids=["title", "surnames", "query", "description", "categories"],
)
async def test_a_stored_photo_with_a_misnamed_face_is_in_doubt_whatever_its_score(stage, known):
    await stored(stage, ADA, BO, scores=(99.9, 99.9), **known)

    answer = await stage.search()

    assert (answer.chain, route(answer.unconfirmed_chain)) == (None, [ADA, BO])
    assert f"for {BO} may be a lookalike" in answer.unconfirmed_reason
    assert stage.outside.queries[0].startswith(f"{ADA} {BO}")


@pytest.mark.parametrize(("asked_for", "found"), [(ADA, True), (f"{ADA} {FLO}", False)])
async def test_an_unnamed_face_needs_a_higher_score_if_the_query_was_for_another(stage, asked_for, found):
    await stored(stage, ADA, BO, scores=(99, 97), title="At the gala", query=f"{asked_for} event")

    assert bool((await stage.search()).chain) == found


async def test_two_shots_with_the_same_misnamed_face_do_not_confirm_each_other(stage):
    for _ in range(2):
        await stored(stage, ADA, BO, title=f"{ADA} and {FLO} at the gala")

    assert (await stage.search()).chain is None


async def test_a_second_photo_confirms_a_stored_one_and_is_the_one_shown(stage):
    await stored(stage, ADA, BO, title=f"{ADA} and {FLO} at the gala")
    stage.show(shot(ADA, BO, title=GALA, score=93))

    [hop] = (await stage.search()).chain.hops

    assert (hop.photo.title, hop.confidence, hop.photo_count, hop.doubt) == (GALA, 93, 2, None)


async def test_edges_in_doubt_do_not_hide_a_longer_sure_chain_in_the_store(stage):
    for number in range(6):
        await stored(stage, ADA, f"Guest Number{'s' * number}")
        await stored(stage, f"Guest Number{'s' * number}", BO, title=f"{FLO} and {BO}")
    for pair in ((ADA, CY), (CY, DI), (DI, ED), (ED, BO)):
        await stored(stage, *pair, scores=(90, 90))

    assert route((await stage.search()).chain) == [ADA, CY, DI, ED, BO]
    assert stage.paid == 0


@pytest.mark.parametrize("companion", [False, True])
@pytest.mark.parametrize(
    ("score", "title"), [(91, f"{ADA} at the gala"), (99.9, f"{ADA} and {FLO} at the gala")]
)
async def test_a_companion_in_common_vouches_for_a_face_that_no_text_names(stage, score, title, companion):
    await stored(stage, ADA, BO, scores=(99, score), title=title, all_recognised=False)
    for pair in ((ADA, CY), (CY, BO)) if companion else ():
        await stored(stage, *pair)

    assert route((await stage.search()).chain) == ([ADA, BO] if companion else None)


async def test_a_file_with_a_generated_part_needs_a_second_photo(stage):
    stage.show(shot(ADA, BO, title=GALA, source_type="compositeWithTrainedAlgorithmicMedia"))

    assert "a part was generated" in (await stage.search()).unconfirmed_reason


async def test_a_found_chain_is_in_doubt_once_only_a_doubtful_photo_is_left(stage):
    best = await stored(stage, ADA, BO, title=GALA)
    await stored(stage, ADA, BO, title=f"Why {ADA} will never forgive {BO}")
    chain = (await stage.search()).chain

    async def now():
        return (await stage.store.evidence.judge([chain], "tester", [], were_sure=True))[0]

    assert (await now()).warning is None
    await stage.store.evidence.reject(best.id, "tester")

    [hop] = (judged := await now()).hops
    assert "Another photo shows both, but it is in doubt" in judged.warning
    assert (judged.verdict, bool(hop.doubt), hop.corroborated) == ("in_doubt", True, False)
