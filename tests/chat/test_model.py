"""A model reads what the parser cannot."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from app.demo import Demo
from app.errors import ServiceError
from tests.chat.stand_ins import Source
from tests.chat.talking import TOGETHER, Talk, ends
from tests.planner.fakes import ScriptedModel
from tests.product import client_for, open_app

A, B = TOGETHER.split(" to ")
ODD = f"Knit {A} and {B} into one yarn, fifty cents being my ceiling"
FIFTY_CENTS = {"kind": "usd", "value": "0.5"}


def link(*constraints, names=(A, B), intent="link"):
    return {"intent": intent, "names": list(names), "constraints": list(constraints)}


@asynccontextmanager
async def chat_with(answer, **settings):
    """The model's `prompts` are only those of the chat, since its searches are held."""
    model = ScriptedModel(answer)

    def with_the_model(adapters):
        source = Source(Demo(0).source)
        source.hold()
        return replace(adapters, planner_model=model, sources=(source,))

    async with open_app(with_the_model, **settings) as app, client_for(app, "203.0.113.7") as client:
        yield Talk(client), model, app.state.product


@pytest.mark.usefixtures("quick_stop")
async def test_its_reading_is_shown_obeyed_and_charged():
    async with chat_with(link(FIFTY_CENTS), public=True) as (talk, model, product):
        answer = await talk.say(f"{ODD}, only free photos")
        spending = await product.store.spending.recent(1)

    assert answer["reply"].startswith(f"I read that as “{A} → {B} for at most $0.50, with only free photos”.")
    assert (ends(answer["search"]), answer["search"]["options"]["budgets"]["usd"]) == ((A, B), 0.5)
    assert [(each.calls, each.usd) for each in spending if each.service == model.name] == [(1, 0.001)]


async def test_it_may_read_a_survey_which_then_spends_nothing_before_it_is_ordered():
    async with chat_with(link(intent="survey")) as (talk, _, _):
        answer = await talk.say(f"Knit {A} and {B} into one big web")

    assert answer["reply"].startswith(f"I read that as “survey {A}, {B}”. The stored photos")
    assert (answer["search"], answer["link"]) == (None, None)


async def test_an_answer_that_goes_beyond_the_message_or_the_contract_leaves_the_parsers_question():
    answers = [
        "Certainly! They are the best of friends.",
        ServiceError("scripted", "unavailable", "It is down."),
        link(FIFTY_CENTS) | {"reply": "They are the best of friends."},
        link(FIFTY_CENTS, intent="none"),
        link(FIFTY_CENTS, intent="dance"),
        link(FIFTY_CENTS, names=(A, "Kai Driftwobble")),
        link(FIFTY_CENTS, {"kind": "avoid", "value": "Kai Driftwobble"}),
        link(),
        *(link({"kind": "usd", "value": value}) for value in ("-1", "1e9", "99999999", "1, or more", "")),
        *(link({"kind": "taken", "value": value}) for value in ("2015-2005", "1066-", "then", "-")),
    ]
    async with chat_with(None, public=True, lookups_per_minute=1000) as (talk, model, _):
        for model.answer in answers:
            reply = await talk.say(ODD)

            assert (reply["search"], reply["constraints"]) == (None, []), model.answer
            assert reply["reply"].startswith("I have started nothing."), model.answer
        model.answer = link(FIFTY_CENTS)

        assert (await talk.say(f"{TOGETHER} for half a quid"))["search"] is None
    assert len(model.prompts) == len(answers) + 1


async def test_it_is_not_asked_about_what_is_understood_or_may_say_not_to_search_or_with_no_budget():
    async with chat_with(link(), public=True) as (talk, model, _):
        for message in ("help", A, "shoter", f"Don't knit {A} and {B}", "for at most $0", ODD):
            assert (await talk.say(message))["search"] is None

    assert model.prompts == []


async def test_a_visitors_share_of_the_cap_limits_it():
    settings = {"public": True, "mode": "live", "daily_spend_usd": 1, "visitor_share": 0.0115}
    async with chat_with(link(names=(), intent="history"), **settings) as (talk, model, _):
        replies = [(await talk.say("what did I do"))["reply"] for _ in range(3)]

    assert [reply.startswith("I read that as “history”.") for reply in replies] == [True, True, False]
    assert len(model.prompts) == 2
