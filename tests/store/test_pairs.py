import itertools
import random

from app.evidence.people import Person
from app.evidence.photos import Standing
from app.store import pairs
from tests.store.samples import ADA, BO, CY, DI, ED, between, ids, new_search_store, photo


def best_chain(photos, a, b, *, hops, threshold, avoid):
    """The length and bottleneck of the strongest shortest chain, worked out the slow and obvious way."""
    strength = {a.id: 100}
    for length in range(1, hops + 1):
        before = dict(strength)
        for one in photos:
            for (x, left), (y, right) in itertools.permutations(one.verified(threshold).items(), 2):
                if x in before and y not in before and y != avoid.id:
                    weakest = min(before[x], left.confidence, right.confidence)
                    strength[y] = max(strength.get(y, 0), weakest)
        if b.id in strength:
            return length, strength[b.id]
    return None


async def test_stored_chains_agree_with_a_plain_search(store):
    chance = random.Random(7)
    people = [Person(f"Person {n}", f"Q{n}") for n in range(1, 61)]
    memory = await new_search_store(store)
    kept = [
        await memory.keep(
            photo(*chance.sample(people, chance.choice([2, 2, 3])), confidence=chance.uniform(76, 100))
        )
        for _ in range(75)
    ]
    lengths = set()

    for _ in range(70):
        a, b, avoid = chance.sample(people, 3)
        limits = {"hops": chance.choice([2, 4, 6, 6]), "threshold": chance.choice([80, 80, 85])}
        found = await memory.between([a.id], [b.id], avoid=[avoid.id], **limits)

        expected, got = (best_chain(photos, a, b, avoid=avoid, **limits) for photos in (kept, found))
        assert got == expected
        assert bool(found) == bool(expected)
        lengths.add(expected and expected[0])
    assert lengths == {None, 1, 2, 3, 4, 5, 6}


async def test_a_hop_comes_with_its_best_few_photos(store):
    memory = await new_search_store(store)
    kept = [await memory.keep(photo(ADA, BO, confidence=90 + n)) for n in range(8)]

    assert await between(memory, ADA, BO) == ids(kept[-pairs.PHOTOS_PER_HOP :])


async def test_only_photos_that_count_make_edges(store):
    memory = await new_search_store(store)
    await memory.keep(photo(ADA, BO, confidence=79.9))
    await memory.keep(photo(ADA, BO, standing=Standing.COMPOSITE, reason="A seam."))
    await memory.keep(photo(ADA, ADA))
    await memory.set_standing((await memory.keep(photo(ADA, BO))).id, Standing.VETOED, "A poster.")

    assert await between(memory, ADA, BO, threshold=0) == set()
    assert await memory.around([ADA.id], threshold=0, limit=9) == []


async def test_surroundings_come_nearest_first_and_edges_before_second_photos(store):
    memory = await new_search_store(store)
    spare = await memory.keep(photo(ADA, BO, confidence=85))
    near = [await memory.keep(photo(ADA, other)) for other in (BO, CY)]
    far = [await memory.keep(photo(*pair)) for pair in ((CY, DI), (DI, ED))]

    async def around(limit):
        return ids(await memory.around([ADA.id], threshold=80, limit=limit))

    assert await around(2) == ids(near)
    assert await around(4) == ids(near + far)
    assert await around(50) == ids([*near, *far, spare])


async def test_a_famous_person_does_not_crowd_out_the_others_surroundings(store):
    memory = await new_search_store(store)
    for n in range(6):
        await memory.keep(photo(ADA, Person(f"Fan {n}", f"Q{n + 1}")))
    quiet = await memory.keep(photo(BO, CY))

    assert quiet.id in ids(await memory.around([ADA.id, BO.id], threshold=80, limit=4))
