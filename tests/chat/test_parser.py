import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.chat.constraints import Constraint
from app.chat.intents import (
    ChangeEnd,
    Command,
    Explore,
    FindChain,
    Lift,
    ManyPeople,
    Relationship,
    SearchAgain,
    Share,
    Survey,
    Swap,
    Unclear,
    Why,
)
from tests.chat.reading import ADA_AND_BO, ODD_NAMES, read, resolver, wikidata

SENTENCES = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text(encoding="utf-8"))


def sentences(kind):
    return SENTENCES[kind].format(a="Ada Example", b="Bo Sample", c="Cy Third").splitlines()


def avoiding(*names):
    return tuple(Constraint(kind="avoid", value=name) for name in names)


async def people_in(message):
    """Whom it would search for, as Wikidata names them."""
    intent = await read(message, names := resolver())
    assert isinstance(intent, FindChain), intent
    assert not intent.stated
    return tuple(person.name for person in await names.resolve(intent.names))


@pytest.mark.parametrize("message", sentences("requests"))
async def test_two_people_mean_a_search_whatever_surrounds_them_in_a_few_calls(message):
    for typed in (message, message.lower()):
        assert await people_in(typed) == ADA_AND_BO
        assert len(wikidata.calls) <= 6


@pytest.mark.parametrize("message", sentences("others"))
async def test_a_message_that_may_ask_for_something_else_or_set_a_limit_is_no_plain_search(message):
    for typed in (message, message.lower()):
        intent = await read(typed)

        assert isinstance(intent, Unclear | Relationship | ManyPeople | Survey | Command) or intent.stated


@pytest.mark.parametrize("between", [",", "->", " vs. ", " > ", "/", " & ", " x ", " ", "\tto\u00a0"])
async def test_any_joint_will_do(between):
    assert await people_in(f"“Ada Example”{between}'Bo Sample' 🙏") == ADA_AND_BO


@pytest.mark.parametrize("name", ODD_NAMES)
async def test_a_name_is_kept_whole_though_it_holds_ordinary_words(name):
    for message in (f"{name} to Bo Sample", f"my grandma wonders how {name} and Bo Sample are linked"):
        assert await people_in(message) == await people_in(message.lower()) == (name, "Bo Sample")


@pytest.mark.parametrize("name", ["martin vale king", "martin vale kign", "Martin Vale Someoneelse"])
async def test_a_name_is_not_cut_short_at_another_persons(name):
    assert (await read(f"zuleika and {name}")).names == ("Zuleika", name)


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("Tom and Jerry → Bo, the Sample", ("Tom and Jerry", "Bo, the Sample")),
        ("en.wikipedia.org/wiki/Zuleika to Q2", ("en.wikipedia.org/wiki/Zuleika", "Q2")),
        ("Tom Watt (the actor) and Bo Sample (if you can)", ("Tom Watt (actor)", "Bo Sample")),
        ("Xqz Vvw (as typed) → Johnnie To (Q11)", ("Xqz Vvw (as typed)", "Johnnie To (Q11)")),
        ("Zuleika to former French President Bo Sample", ("Zuleika", "Bo Sample")),
        ("get to Bo Sample from Ada Example", ADA_AND_BO),
        ("link the film stars Ada Example and Bo Sample", ADA_AND_BO),
        ("zoë example to 宮崎 駿", ("zoë example", "宮崎 駿")),
    ],
)
async def test_names_are_passed_on_as_they_were_given(message, names):
    assert (await read(message)).names == names


async def test_evident_names_cost_no_call_beyond_the_three_that_resolve_them():
    await people_in("Would you kindly link Ada Example to Bo Sample for my pub quiz?")

    assert wikidata.calls == ["wbsearchentities", "wbsearchentities", "wbgetentities"]


async def test_any_number_of_people_is_read():
    intent = await read("how are ada example, bo sample, zuleika and cy third connected?")

    assert intent == Survey((*ADA_AND_BO, "Zuleika", "Cy Third"))


CY, DI = avoiding("Cy"), "Di Fourth"
WAYS_TO_SAY = {
    SearchAgain("any", CY): """
        find a chain without Cy; what about without Cy?; how about one without Cy; Can you do it without Cy?
        is there a way without Cy; same thing but without Cy; and without Cy?; try it without Cy this time
        find a chain that doesn't go through Cy; a route that avoids Cy; I'd like one without Cy in it
        leave Cy out; take Cy out of the chain; what if we leave out Cy; I don't want Cy; anyone but Cy
        not Cy; no Cy please; remove Cy; now skip Cy; drop Cy; get rid of Cy; exclude Cy; why not without Cy
        can I get a chain without Cy; link them without using Cy; I want a path not via Cy; also avoid Cy
        is it possible without Cy?; ok, do it w/o Cy; show me a connection excluding Cy; without Cy too
    """,
    SearchAgain(
        "another", CY
    ): "find another chain without Cy; a different one, but not through Cy; without Cy, another one",
    FindChain(ADA_AND_BO, CY): """
        Ada Example → Bo Sample, but without Cy; Ada Example → Bo Sample (without Cy)
        without Cy, Ada Example → Bo Sample; avoiding Cy, find a chain from Ada Example → Bo Sample
        Ada Example without Cy → Bo Sample; how is Ada Example linked to Bo Sample without Cy?
    """,
    ChangeEnd(
        "b", DI, CY
    ): "without Cy, now to Di Fourth; Without Cy. Now to Di Fourth; link him to Di Fourth without Cy",
    ChangeEnd("b", DI): """
        link him to Di Fourth; Connect her with Di Fourth.; link them to Di Fourth please; him and Di Fourth
        link to Di Fourth; can you link her up with Di Fourth?; the other one is Di Fourth; and to Di Fourth
        I want to connect him to Di Fourth; what about her and Di Fourth; now link him with Di Fourth
        switch to Di Fourth; change it to Di Fourth; change the second person to Di Fourth
    """,
    FindChain((DI,)): """
        with Di Fourth; With Di Fourth, please; and Di Fourth; how about Di Fourth?; maybe Di Fourth
        let's go with Di Fourth; it's Di Fourth; try Di Fourth; I want Di Fourth; make it Di Fourth
        link Di Fourth to him; Di Fourth and
    """,
    ChangeEnd(
        "b", DI, instead_of="Bo"
    ): "Di Fourth instead of Bo; replace Bo with Di Fourth; swap Bo for Di Fourth",
    Swap(): """
        swap; Swap them!; swap the names around; reverse; reverse the order; flip it; switch sides
        the other way round; now try it the other way around; can you do it backwards?; vice versa
    """,
    Command.VERIFY: """
        verify it; Verify; can you verify this chain?; how do I verify it?; check it
        I want to verify it; prove it; is it verified?; are you sure?; double-check the photos
    """,
    Lift(CY): """
        Drop “without Cy”; remove the without Cy chip; forget about avoiding Cy; undo without Cy; allow Cy
        allow Cy again; put Cy back; bring back Cy; Cy is fine.; you can use Cy; with Cy again; include Cy
        stop avoiding Cy; don't exclude Cy
    """,
    Lift(None): "clear the filters; remove all constraints; no restrictions; allow everyone",
    Why("Cy"): "why did you avoid Cy?; why was Cy left out; why not Cy?",
    Share(): "share it; copy the link; export the result; get the picture card",
    Share("zip"): "export the evidence pack; evidence pack; give me a zip; save it as a ZIP file",
    Share("graphml"): "download the GraphML; export to Gephi; open it in Gephi; export the graph",
    Share("csv"): "download the csv; save it as a spreadsheet",
    Share("json"): "export as JSON",
    Command.HISTORY: "history; show my history; my earlier searches",
    Explore(): "explore",
    Explore("Ada Example"): "explore Ada Example; export the graph around Ada Example.",
    ManyPeople(("Ada", "Bo Sample", "Cy")): "Ada↵Bo Sample↵Cy; 1. Ada ↵ 2. Bo Sample ↵ 3. Cy",
    Command.STOP: "STOP.; no, stop; oops, never mind; that's enough",
    Command.HELP: "hello; ???; yes please; nice one; thanks again",
    Command.CONFIRM: "confirm it; please confirm that",
    SearchAgain(None): "keep going; yes keep going; try again; search again",
    SearchAgain("shorter"): "Shorter!; can it be even shorter pls",
    SearchAgain("stronger"): "find a stronger chain please",
    ChangeEnd("a", DI): "now from Di Fourth",
    Why(None): "why?; why did it fail?",
    Relationship(ADA_AND_BO): """
        are Ada Example and Bo Sample friends?; Is Ada Example married to Bo Sample?
        did Ada Example ever meet Bo Sample; what is the relationship between Ada Example and Bo Sample?
    """,
    Unclear(ADA_AND_BO, held_back=True): "I'm not ready to search for Ada Example and Bo Sample",
    Relationship(): "do they know each other?; why are they friends?",
    Command.START_OVER: "start over; new search; forget everything",
}


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        pytest.param(message.strip(), intent, id=message.strip())
        for intent, ways in WAYS_TO_SAY.items()
        for message in ways.strip().replace("\n", ";").split(";")
    ],
)
async def test_each_request_is_understood_in_its_usual_wordings(message, intent):
    assert await read(message) == intent


WORDS = (
    "allow drop out swap with ( ) to and , → -> vs Jr. why 's via @1 instead of "
    "without now from how is are linked friends make reel 20 ² second ? https:// Ada Bo explore"
)
MESSAGES = st.lists(st.sampled_from(WORDS.split()) | st.text(st.characters(), max_size=4), max_size=40)


@settings(max_examples=200)
@given(MESSAGES.map(" ".join))
async def test_any_message_gives_an_intent_with_no_empty_name(message):
    intent = await read(message)

    repr(intent).encode()
    if isinstance(intent, FindChain):
        assert len(intent.names) in (1, 2)
        assert all(map(str.strip, intent.names))


@pytest.mark.parametrize(
    "message",
    [
        "Ada Example\nBo Sample",
        "Ada Example\r\n\r\nBo Sample\n",
        "Ada Example ↵ Bo Sample",
        "1. Ada Example\n2. Bo Sample",
        "- Ada Example,\n- Bo Sample",
        "connect Ada Example\nand Bo Sample",
        "Ada Example →\nBo Sample",
        "Ada Example\nto Bo Sample",
        "Ada Example\nvs\nBo Sample",
        "Link\nAda Example\nto Bo Sample",
        "Hello\nAda Example to Bo Sample",
        "Ada Example\nBo Sample\nwithout Cy Bridge",
    ],
)
async def test_two_names_on_two_lines_are_a_pair(message):
    assert await read(message) == FindChain(ADA_AND_BO, avoiding("Cy Bridge") if "without" in message else ())
