from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.evidence.fingerprint import SIDE, Fingerprint
from app.evidence.graph import Graph
from app.evidence.identity import Identities
from app.evidence.people import Person, fold
from app.evidence.photos import Box, Listing, Photo, Sighting

JORDAN = Person("Michael Jordan", "Q1", imdb_id="nm1", aliases=("Air Jordan",))
OTHER_END = Person("Bo Sample", "Q2")


def photo_of(*people):
    sightings = tuple(Sighting(person, 99, Box(0, 0, 1, 1)) for person in people)
    fingerprint = Fingerprint(1, 1, bytes(SIDE * SIDE))
    return Photo("p", "", fingerprint, 1, 1, Listing("test", ""), "", datetime.now(UTC), sightings)


def who(ends, *records, facts=None):
    identities = Identities(ends)
    identities.meet(records)
    identities.learn(facts or {})
    return [sighting.person.id for sighting in identities.apply(photo_of(*records)).sightings]


@pytest.mark.parametrize(
    ("typed", "folded"),
    [
        ("  CÉLINE\u00a0 Dion ", "celine dion"),
        ("Søren Wałęsa", "soren walesa"),
        ("Conan O’Brien", "conan o brien"),
        ("Jean‑Luc  Pi\u00adcard, Jr.", "jean luc picard jr"),
        ("Strauß", "strauss"),
        ("Ｙｏｋｏ", "yoko"),
    ],
)
def test_case_spacing_and_accents_do_not_matter(typed, folded):
    assert fold(typed) == folded


def test_marks_that_spell_a_name_are_kept():
    assert fold("किरण") != fold("करण")
    assert fold("がく") != fold("かく")


@given(st.text(st.characters(codec="ascii")))
def test_plain_letters_fold_alike_with_or_without_an_accent_beside_them(text):
    assert fold(f"{text} é") == fold(f"{text} e")


@given(st.text())
def test_a_folded_name_has_single_spaces_and_no_punctuation(text):
    folded = fold(text)

    assert folded == " ".join(folded.split())
    assert not set(folded) & set("\"'<>|\\\x00")


@pytest.mark.parametrize(
    ("record", "is_the_end"),
    [
        (Person("Mike", "Q1", "r1"), True),
        (Person("Mike", None, "r1", imdb_id="nm1"), True),
        (Person("MICHAEL JORDAN", None, "r1"), True),
        (Person("Air Jordan", None, "r1"), True),
        (Person("Michael B. Jordan", None, "r1"), False),
        (Person("Jordan", None, "r1"), False),
        (Person("Michael Jordan", "Q9", "r1"), False),
        (Person("Michael Jordan", None, "r1", imdb_id="nm9"), False),
    ],
)
def test_an_end_matches_by_id_or_by_a_whole_name(record, is_the_end):
    assert (who([JORDAN, OTHER_END], record) == ["Q1"]) is is_the_end


def test_a_namesake_is_not_the_end_once_an_id_has_matched():
    assert who([JORDAN, OTHER_END], Person("Michael Jordan", None, "r9"), Person("MJ", "Q1", "r1")) == [
        "rek:r9",
        "Q1",
    ]


def test_two_namesakes_never_become_one_end():
    twins = Person("Michael Jordan", None, "r1"), Person("Michael Jordan", None, "r2")

    assert who([JORDAN, OTHER_END], *twins) == ["Q1", "rek:r2"]


def test_a_name_that_fits_both_ends_matches_neither():
    ends = [
        Person(f"George {middle} Bush", key, aliases=("George Bush",))
        for middle, key in (("W.", "Q1"), ("H. W.", "Q2"))
    ]

    assert who(ends, Person("George Bush", None, "r1")) == ["rek:r1"]


def test_a_merged_wikidata_id_is_followed():
    assert who([JORDAN, OTHER_END], Person("MJ", "Q7", "r1"), facts={"Q7": JORDAN}) == ["Q1"]


def test_one_person_twice_in_a_photo_makes_no_edge():
    graph = Graph(80)
    graph.put(photo_of(JORDAN, JORDAN))

    assert not graph.neighbours(JORDAN.id)


def test_a_third_person_in_the_photo_does_not_pad_the_chain():
    graph = Graph(80)
    graph.put(photo_of(JORDAN, OTHER_END, Person("Cy Bridge", "Q3")))

    assert [len(chain.hops) for chain in graph.chains("Q1", "Q2", 6, wanted=4)] == [1]
