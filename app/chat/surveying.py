"""Answers a question about everyone around some people: from the store, and then by offering a survey."""

from functools import partial

from app.chains import stored
from app.chains.views import spelt_route
from app.chat.constraints import Constraint, applied, combined, for_any_pair, in_words, stating
from app.chat.conversations import Topic
from app.chat.intents import Survey
from app.chat.new_search import checked
from app.chat.parser import LONGEST_MESSAGE
from app.chat.replies import Choice, PageLink, Reply, with_query
from app.common.wording import count, list_names
from app.errors import BadInput
from app.evidence.graph import DISCLAIMER
from app.names.spotting import mention, reference
from app.search.request import Options, SearchRequest
from app.surveys.findings import Plan, in_store
from app.surveys.service import Surveys
from app.surveys.views import NewSurvey, SurveyOptions

_MOST_LINES = 8
_LEAST_USD, _USD_A_PERSON = 0.25, 0.05


async def answer(topic: Topic, intent: Survey) -> Reply:
    """It starts one only if the message is an order that states its price, as the button's is."""
    names, caller, is_priced = [*intent.names], topic.caller, any(c.kind == "usd" for c in intent.stated)

    def asked_with(index: int, meant: str) -> str:
        return Survey((*names[:index], meant, *names[index + 1 :]), intent.stated).message

    for index, name in enumerate(names):
        [meant] = await topic.who(name, partial(asked_with, index))
        names[index] = mention(meant)
    stated = await checked(topic, intent.stated, Survey(tuple(names)).message)
    usual = Constraint(kind="usd", value=f"{max(_LEAST_USD, _USD_A_PERSON * len(names)):.2f}")
    constraints = combined((usual,), combined(for_any_pair(topic.state.constraints), stated))
    if (options := applied(Options(), constraints)).via:
        raise BadInput("bad_via", "“Via” steers one chain. Ask for that chain, or leave it out.")
    ids, rules = [*dict.fromkeys(map(reference, names))], SurveyOptions.of(options)
    if intent.is_an_order and is_priced and caller.is_trusted:
        new = NewSurvey(people=ids, usd=options.budgets.usd, options=rules, callback_url=topic.callback_url)
        survey = await topic.product.service(Surveys).start(
            caller, new, idempotency_key=topic.idempotency_key
        )
        text = f"I have started a survey of {list_names(survey.people)}, {in_words(constraints)}."
        return Reply(reply=text, link=PageLink(label="Open the survey", path=f"/surveys/{survey.id}"))

    people = await topic.product.people.named(caller, ids, as_typed=False)
    avoided, _ = await topic.searches.steering(caller, options, people)
    lines, link = await _what_is_stored(topic, Plan(people=people, options=rules, avoided=avoided), options)
    order = stating(f"survey {', '.join(names)}", constraints)
    if not caller.is_trusted:
        return Reply(reply=f"{lines}\nOnly a token holder can pay for a survey that finds more.", link=link)
    if len(order) > LONGEST_MESSAGE:
        link = PageLink(label="Survey them", path=with_query("/surveys", people="\n".join(ids)))
        return Reply(reply=f"{lines}\nA survey of so many starts from a page of its own.", link=link)
    start = Choice(label="Start a survey", description=in_words(constraints), message=order)
    price = in_words(tuple(each for each in constraints if each.kind == "usd"))
    text = f"{lines}\nI have spent nothing. Shall I look for more, {price}?"
    return Reply(reply=text, choices=(start,), link=link)


async def _what_is_stored(topic: Topic, plan: Plan, options: Options) -> tuple[str, PageLink | None]:
    first, *others = plan.people
    path, lines = with_query("/explore", person=first.id), list[str]()
    if len(others) == 1:
        request = SearchRequest(person_a=first, person_b=others[0], options=options, avoided=plan.avoided)
        found = await stored.for_request(topic.product, topic.caller, request)
        opening = f"Stored photos give {'more than ' * found.truncated}{count(found.total, 'shortest chain')}"
        lines = [spelt_route(chain) for chain in found.chains if len(chain.hops) > 1]
        path = with_query("/chains", **{"from": first.id, "to": others[0].id})
    if not lines:
        findings = await in_store(topic.product.store, topic.caller.owner, plan)
        opening = "Stored photos show" if others else f"Stored photos show {first.name} with"
        lines = [f"{edge.start.name} with {edge.end.name}" for edge in findings.direct if not edge.doubt]
        for each in findings.go_betweens if others else findings.companions:
            if each.seen_with and each.person.id not in findings.listed:
                them = list_names([findings.listed[key] for key in each.seen_with])
                lines.append(f"{each.person.name} with {them}" if others else each.person.name)
    if not lines:
        return "The stored photos do not answer that yet. That does not mean that no photo does.", None
    more = f"And {len(lines) - _MOST_LINES} more. " if lines[_MOST_LINES:] else ""
    text = "\n".join((f"{opening}:", *lines[:_MOST_LINES], f"{more}Others may exist. {DISCLAIMER}"))
    return text, PageLink(label="See the photos", path=path)
