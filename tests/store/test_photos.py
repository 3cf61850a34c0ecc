import asyncio
from dataclasses import replace

import pytest

from app.errors import NotFound
from app.evidence.photos import Standing
from tests.store.samples import ADA, BO, CY, again, between, ids, new_search_store, photo, repost, running_job


async def test_a_photo_comes_back_whole_by_address_bytes_look_and_id(store):
    original = photo(ADA, BO)
    assert await (await new_search_store(store)).keep(original) == original
    later = await new_search_store(store)

    assert await later.photo_at(original.listing.image_url) == original
    assert await later.photo_like(original.sha256, photo().fingerprint) == original
    assert await later.photo_like("other bytes", original.fingerprint) == original
    assert await store.evidence.photo(original.id) == original
    assert await later.photo_like("other bytes", photo().fingerprint) is None
    assert await later.own_photos() == []


async def test_an_adopted_photo_is_the_searchs_own_and_known_at_its_new_address(store):
    original = await (await new_search_store(store)).keep(photo(ADA, BO))
    later = await new_search_store(store)

    await later.adopt(original.id, "https://mirror.example/a.jpg")

    assert await later.own_photos() == [original]
    assert await later.photo_at("https://mirror.example/a.jpg") == original


async def test_searches_that_keep_one_picture_at_once_store_one_photo(store):
    original = photo(ADA, BO)
    memories = [await new_search_store(store) for _ in range(4)]
    copies = [original, again(original), repost(original), repost(original)]

    kept = await asyncio.gather(*(memory.keep(copy) for memory, copy in zip(memories, copies, strict=True)))

    assert len(ids(kept)) == 1
    assert await between(memories[0], ADA, BO) == ids(kept)


async def test_what_was_paid_for_is_kept_though_the_search_is_gone(store):
    job = await running_job(store)
    await store.jobs.delete(job.id)

    kept = await store.for_search(job, True).keep(photo(ADA, BO))

    assert await between(await new_search_store(store), ADA, BO) == {kept.id}


async def test_without_reuse_a_search_sees_its_ancestors_and_nobody_else(store):
    others = await (await new_search_store(store)).keep(photo(ADA, CY))
    grandparent = await running_job(store)
    inherited = await store.for_search(grandparent, False).keep(photo(ADA, BO))
    parent = await running_job(store, parent_id=grandparent.id)
    fresh = await new_search_store(store, reuse=False, parent_id=parent.id)

    assert await fresh.own_photos() == [inherited]
    assert await fresh.photo_at(inherited.listing.image_url) == inherited
    assert await fresh.photo_at(others.listing.image_url) is None
    assert await fresh.photo_like(others.sha256, others.fingerprint) is None
    assert await fresh.records_of(CY) == []
    assert await between(fresh, ADA, CY) == set()
    assert await fresh.around([ADA.id], threshold=80, limit=9) == []
    assert await between(await new_search_store(store), BO, CY) == {others.id, inherited.id}


@pytest.mark.parametrize("copy", [again, repost])
async def test_recognising_afresh_does_not_lose_a_veto(store, copy):
    first = await new_search_store(store)
    original = await first.keep(photo(ADA, BO))
    await first.set_standing(original.id, Standing.VETOED, "A poster.")
    fresh, found = await new_search_store(store, reuse=False), copy(original)

    kept = await fresh.keep(found)
    await fresh.set_standing(kept.id, Standing.PASSED, "")

    assert kept == replace(found, id=original.id if copy is again else found.id)
    assert (await first.photo_at(found.listing.image_url)).reason == "A poster."
    assert await between(first, ADA, BO) == set()


@pytest.mark.parametrize(
    ("verdicts", "kept"),
    [
        (["passed_locally"], "passed_locally"),
        (["passed_locally", "passed"], "passed"),
        (["passed", "passed_locally"], "passed"),
        (["passed_locally", "unchecked"], "passed_locally"),
        (["passed_locally", "vetoed", "passed"], "vetoed"),
    ],
)
async def test_the_local_models_pass_counts_until_a_vision_model_has_its_say(store, verdicts, kept):
    search = await new_search_store(store)
    stored = await search.keep(photo(ADA, BO))

    for verdict in verdicts:
        await search.set_standing(stored.id, Standing(verdict), "")

    assert (await store.evidence.photo(stored.id)).standing == kept
    assert await between(search, ADA, BO) == (set() if kept == "vetoed" else {stored.id})


async def test_a_repost_never_passes_as_a_second_photo(store):
    original = await (await new_search_store(store)).keep(photo(ADA, BO))
    job = await running_job(store)
    fresh = store.for_search(job, False)

    copy = await fresh.keep(repost(original))

    assert (await fresh.keep(again(original))).id == copy.id
    assert ids(await fresh.own_photos()) == {copy.id}
    follow_up = await new_search_store(store, parent_id=job.id)
    assert ids(await follow_up.own_photos()) == await between(follow_up, ADA, BO) == {original.id}
    assert (await follow_up.photo_like(copy.sha256, copy.fingerprint)).id == original.id


async def test_a_lookalike_picture_of_other_people_is_its_own_photo(store):
    memory = await new_search_store(store)
    original = await memory.keep(photo(ADA, BO))

    other = await memory.keep(photo(ADA, CY, fingerprint=original.fingerprint))

    assert await between(memory, BO, CY) == {original.id, other.id}


async def test_an_owners_rejection_affects_only_their_searches_and_can_be_undone(store):
    mine, theirs = await new_search_store(store), await new_search_store(store, "someone else")
    wrong, *detour = [await mine.keep(photo(*pair)) for pair in ((ADA, BO), (ADA, CY), (CY, BO))]

    await store.evidence.reject(wrong.id, "me")

    assert await between(mine, ADA, BO) == ids(detour)
    assert await between(theirs, ADA, BO) == {wrong.id}
    assert await store.evidence.rejected(ids([wrong, *detour]), "me") == {wrong.id}
    assert await store.evidence.rejected([wrong.id], "someone else") == set()
    assert set((await store.evidence.neighbourhood([ADA.id], "me", limit=9)).photos) == ids(detour)
    assert [(p.id, count) for p, count in await store.evidence.pending_rejections()] == [(wrong.id, 1)]
    await store.evidence.restore(wrong.id, "someone else")
    assert (await store.evidence.photo(wrong.id, "me")).standing is Standing.REJECTED
    await store.evidence.restore(wrong.id, "me")
    assert await between(mine, ADA, BO) == {wrong.id}


async def test_the_operators_rejection_holds_for_all_until_the_operator_undoes_it(store):
    memory = await new_search_store(store)
    wrong = await memory.keep(photo(ADA, BO))
    await memory.set_standing(wrong.id, Standing.PASSED, "")
    await store.evidence.reject(wrong.id, "a visitor")

    await store.evidence.reject(wrong.id, None)
    await store.evidence.restore(wrong.id, "me")

    assert await between(memory, ADA, BO) == set()
    assert await store.evidence.pending_rejections() == []
    await store.evidence.restore(wrong.id, None)
    assert await between(memory, ADA, BO) == {wrong.id}
    assert (await store.evidence.photo(wrong.id, "a visitor")).standing is Standing.PASSED


@pytest.mark.parametrize("owner", ["me", None])
async def test_a_rejection_holds_without_reuse_and_for_reposts(store, owner):
    wrong = await (await new_search_store(store)).keep(photo(ADA, BO))
    await store.evidence.reject(wrong.id, owner)
    fresh = await new_search_store(store, reuse=False)

    assert (await fresh.photo_at(wrong.listing.image_url)).standing is Standing.REJECTED
    assert (await fresh.keep(repost(wrong))).standing is Standing.REJECTED
    assert [kept.standing for kept in await fresh.own_photos()] == [Standing.REJECTED]


async def test_rejecting_an_unknown_photo_says_so(store):
    with pytest.raises(NotFound, match="no such photo"):
        await store.evidence.reject("nothing", "me")
