"""Whom a title is taken to name, before and after the names in it are settled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.evidence.captions import parse
from app.evidence.people import Person
from app.evidence.photos import Listing
from app.leads.links import LeadGraph
from app.leads.mentions import Lead

ADA, BO = Person("Ada Example", "Q1"), Person("Bo Sample", "Q2", aliases=("Robert Sample", "Bo"))


def likely_names(text):
    return [guess.spelling for guess in parse(text).guesses if guess.chance >= 0.4]


def named_in(graph, title):
    return graph.names.read(Lead(Listing("web", "url", title=title))).likely


def graph_of(*titles, asked_about=(), known=(ADA, BO), notes=(), **more):
    graph = LeadGraph()
    graph.names.verify(known)
    leads = [
        Lead(Listing("web", f"url{n}", title=t, notes=notes), subjects=asked_about, **more)
        for n, t in enumerate(titles)
    ]
    graph.add(leads)
    return graph, *leads


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ada Example and Bo Sample at the Met Gala", ["Ada Example", "Bo Sample"]),
        ("Ada Example And Bo Sample Pose With Cy Bridge", ["Ada Example", "Bo Sample", "Cy Bridge"]),
        ("ADA EXAMPLE MEETS BO SAMPLE", ["Ada Example", "Bo Sample"]),
        ("Ada Example's lunch with Bo Sample’s coach", ["Ada Example", "Bo Sample"]),
        ("Ada_Example_and_Bo_Sample_2016", ["Ada Example", "Bo Sample"]),
        ("Prime Minister Ada Example greets Sir Bo Sample", ["Ada Example", "Bo Sample"]),
        (
            "Ada B. Example, J. K. Sample and Cy Bridge Jr.",
            ["Ada B. Example", "J. K. Sample", "Cy Bridge Jr."],
        ),
        ("Ludo van der Berg with Seán O'Néill", ["Ludo van der Berg", "Seán O'Néill"]),
        ("Ada Example-Sample in Santa Fe - Evening Lantern", ["Ada Example-Sample"]),
        ("Ada Example Awards and the Bo Sample Memorial Cup", []),
        ("Ada Example in 2016", ["Ada Example"]),
        ("Ada Example June 2016, with June Sample", ["Ada Example", "June Sample"]),
        ("20160312 Ada Example at the 2016 Lantern Ball", ["Ada Example"]),
        ("Ada Example (1), Bo Sample (2)", ["Ada Example", "Bo Sample"]),
        ("Ada-Example-and-Bo-Sample-2016", ["Ada Example", "Bo Sample"]),
        ("AdaMcExampleWithBobMacSample", ["Ada McExample", "Bob MacSample"]),
        ("Ada B Example", ["Ada B Example"]),
        ("President of Ruritania Ada Example", ["Ada Example"]),
        ("The Mayor of Strelsau and Bo Sample", ["Bo Sample"]),
        ("Lady Ada Example and UN Ambassador Bo Sample", ["Ada Example", "Bo Sample"]),
        ("Ada Example, San Lorenzo, with AC Strelsau", ["Ada Example"]),
        ("Ada Example as Molly Lantern", ["Ada Example"]),
        ("Ada Example playing for Dynamo Strelsau", ["Ada Example"]),
        ("Ada Example by Dot Lens", ["Ada Example"]),
        ("Ada Example, flanked by Bo Sample", ["Ada Example", "Bo Sample"]),
    ],
)
def test_names_are_found_as_the_web_writes_them(text, names):
    assert likely_names(text) == names


def test_three_words_are_more_likely_one_name_in_a_sentence_than_in_a_headline():
    graph, _ = graph_of("Ada Example")

    assert named_in(graph, "Cy Otto Bridge at a dinner") == ["name:cy otto bridge"]
    assert named_in(graph, "Cy Bridge Weeps At A Dinner") == []


def test_what_follows_a_dash_is_a_site_on_the_web_but_may_be_a_name_in_the_catalogue():
    title = "Ada Example 2016 - Cy Bridge"
    (web, _), (catalogue, _) = graph_of(title), graph_of(title, file_id="M1")

    assert not web.hops(ADA.id)
    assert list(catalogue.hops(ADA.id)) == ["name:cy bridge"]


def test_a_surname_of_several_words_is_whoever_was_asked_about():
    ludo = Person("Ludo van der Berg", "Q3")
    graph, lead = graph_of("Van der Berg with Ada Example", asked_about=(ludo,), known=(ADA, ludo))

    assert sorted(graph.mentions(lead).chances) == sorted(graph.mentions(lead).likely) == [ADA.id, ludo.id]


def test_a_name_inside_a_run_of_capitals_is_among_the_guesses():
    assert "Cy Bridge" in [guess.spelling for guess in parse("Brave Cy Bridge Teases Comeback").guesses]


@pytest.mark.parametrize(
    "title",
    [
        "ada example and bo sample",
        "Brave Ada Example Teases Bo Sample Comeback",
        "Example and Sample share a joke",
        "Ada B. Example with Robert Sample",
        "2016 Ada Example, joined by Bo Sample",
    ],
)
def test_people_who_are_known_are_recognised_in_any_wording(title):
    graph, lead = graph_of(title, asked_about=(ADA, BO))

    assert sorted(graph.mentions(lead).likely) == [ADA.id, BO.id]
    assert graph.between(ADA.id, BO.id) == [lead]


@pytest.mark.parametrize("ending", ["Robert...", "Robert Sam…", "Bo Sam ..."])
def test_a_name_that_is_cut_short_is_a_weaker_lead(ending):
    graph, whole, cut = graph_of("Ada Example and Bo Sample", f"Ada Example at dinner with {ending}")

    assert graph.between(ADA.id, BO.id) == [whole, cut]


@pytest.mark.parametrize(
    "title",
    [
        "Ada Example at the Bo Sample Theatre",
        "Ada Example and Bo Sample Jr.",
        "Ada Example and Bo",
        "Ada Example by Bo Sample",
        "Ada Example, photographed by Bo Sample",
    ],
)
def test_what_only_looks_like_a_known_name_is_no_lead(title):
    graph, _ = graph_of(title)

    assert BO.id not in graph.hops(ADA.id)


def test_a_photographer_does_not_join_the_people_whom_they_photographed():
    graph, _ = graph_of(
        "Ada Example", file_id="M1", notes=("Photographs by Bo Sample", "Ada Example in 2016")
    )

    assert not graph.hops(ADA.id)


def test_two_readings_of_the_same_words_are_not_two_people():
    graph, _ = graph_of("Cy Bridge Di")

    assert not graph.hops("name:cy bridge")


def test_wikidata_turns_a_guess_into_a_person_or_into_nothing():
    graph, _ = graph_of("Ada Example, Cy Bridge and Monte Carlo")
    before = graph.hops(ADA.id)["name:cy bridge"]

    graph.names.learn({"name:cy bridge": Person("Cy Bridge", "Q3"), "name:monte carlo": None})

    assert list(graph.hops(ADA.id)) == ["Q3"]
    assert named_in(graph, "Ada Example, Monte Carlo") == [ADA.id]
    assert before < 1


def test_someone_sighted_without_an_id_takes_over_the_leads_of_their_name():
    graph, lead = graph_of("Ada Example and Cy Bridge")
    graph.names.learn({"name:cy bridge": Person("Cy Bridge", "Q3")})
    sighted = Person("Cy Bridge", recognition_id="abc")

    graph.names.verify([sighted])

    assert graph.between(ADA.id, sighted.id) == [lead]
    assert "Q3" not in graph.hops(ADA.id)


def test_a_second_lead_makes_a_hop_likelier_and_a_used_one_counts_no_more():
    one, _ = graph_of("Ada Example and Bo Sample")
    two, *leads = graph_of("Ada Example and Bo Sample", "Bo Sample with Ada Example")
    assert two.hops(ADA.id)[BO.id] > one.hops(ADA.id)[BO.id]

    for lead in leads:
        two.use(lead)

    assert not two.hops(ADA.id)


@pytest.mark.parametrize(
    ("text", "has_company"),
    [
        ("Ada Example with friends", True),
        ("The royal Example family", True),
        ("Ada Example, joined by Sample", True),
        ("Ada Example: Career, Family, Awards", False),
        ("Friends: Ada Example", False),
    ],
)
def test_a_word_suggests_company_only_in_the_same_phrase_as_a_name(text, has_company):
    assert parse(text).suggests_company is has_company


@given(st.text(max_size=80) | st.text("AaBb .'’-_…|,1ǅİßﬁ\u0301", max_size=30))
def test_no_text_breaks_the_reading(text):
    graph, lead = graph_of(text, asked_about=(ADA,))

    assert all(0 < chance <= 1 for chance in graph.mentions(lead).chances.values())
    assert not any(set("|#<>[]{}") & set(guess.spelling) for guess in parse(text).guesses)
