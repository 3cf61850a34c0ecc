from itertools import combinations

import pytest

from app.demo import Demo
from app.demo.world import CAST, SCENES
from app.evidence.people import UnresolvedName
from app.evidence.queries import Query
from app.names.resolver import NameResolver

demo = Demo(delay=0)
PEOPLE = [character.person for character in CAST.values()]


@pytest.fixture
def names():
    return NameResolver(demo.index, strict=True)


def test_no_id_can_be_a_real_wikidata_id():
    assert all(person.id.startswith("Q0") for person in PEOPLE)


def test_everyone_is_in_a_photo():
    assert all(any(scene.shows(person.id) for scene in SCENES) for person in PEOPLE)


async def test_names_resolve_without_accents_by_alias_and_by_id(names):
    people = await names.resolve(["zoe pamplemousse", "Otis Puddlejump", CAST["juniper_snow"].person.id])

    assert [person.description for person in people] == [
        "pastry architect",
        "tap dancer",
        "tea-tray toboggan racer",
    ]


async def test_the_namesakes_are_offered_as_choices(names):
    with pytest.raises(UnresolvedName) as refusal:
        await names.resolve(["Juniper Fizzlewick"])

    assert (refusal.value.code, len(refusal.value.choices)) == ("ambiguous_name", 2)


async def test_a_real_name_is_unknown_even_as_typed(names):
    with pytest.raises(UnresolvedName) as refusal:
        await names.resolve(["Marie Curie"], as_typed=True)

    assert refusal.value.code == "unknown_name"


async def test_a_pair_query_gives_at_most_five_listings_and_shared_photos_first():
    for a, b in combinations(PEOPLE, 2):
        listings = (await demo.source.search(Query((a, b)))).listings
        shared = [
            scene.listing for scene in SCENES if scene.listed and scene.shows(a.id) and scene.shows(b.id)
        ]

        assert 0 < len(listings) <= 5
        assert listings[: len(shared)] == shared
        assert listings == (await demo.source.search(Query((b, a)))).listings
