"""Answers a message that names people.

It starts a search if the names are clear. Otherwise it asks back or offers choices, and never guesses. In
demo mode, real names get a preview.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from app.chains.previews import Previews
from app.chains.views import NewSearch
from app.chat import replies
from app.chat.constraints import (
    KINDS,
    Constraints,
    applied,
    combined,
    for_any_pair,
    held_by,
    in_words,
    stating,
    turned_round,
)
from app.chat.conversations import Question, Topic
from app.chat.intents import ChangeEnd, FindChain, SearchAgain, Swap
from app.chat.parser import misspelt_command
from app.chat.replies import AskBack, Choice, PreviewOrder, Reply
from app.errors import BadInput, ServiceError
from app.evidence.people import Person, UnresolvedName, fold
from app.names.spotting import (
    as_typed,
    bare_name,
    is_as_typed,
    is_unchecked,
    mention,
    names_part_of,
    reference,
)
from app.search.request import LONGEST_NAME, MAX_AVOIDED, Options


async def find_chain(topic: Topic, intent: FindChain) -> Reply:
    draft, chips = topic.draft, topic.state.constraints
    if len(intent.names) == 1 and draft and draft.lacks_one_end:
        (name,) = intent.names
        intent = FindChain((draft.a or name, draft.b or name), (*draft.unchecked, *intent.stated))
    # A new pair keeps the constraints that were not about particular people.
    kept = chips if draft else for_any_pair(chips)
    return await (_link if intent.names[1:] else _ask_for_another)(topic, intent, kept)


async def change_question(topic: Topic, intent: ChangeEnd | Swap | SearchAgain) -> Reply:
    draft = topic.draft
    known = draft if draft and (draft.lacks_one_end or isinstance(intent, SearchAgain)) else topic.question
    a, b, kept, stated = known.a, known.b, known.constraints, (*known.unchecked, *intent.stated)
    if isinstance(intent, Swap):
        a, b, kept = b, a, turned_round(kept)
    elif isinstance(intent, ChangeEnd):
        a, b = _changed_ends(known, intent)
    if a and b:
        return await _link(topic, FindChain((a, b), stated), kept)
    if isinstance(intent, ChangeEnd):
        return await _ask_for_another(topic, FindChain((intent.name,), stated), kept, side=intent.side)
    if not (a or b or stated):
        return replies.no_search_yet(topic.server)
    constraints = combined(kept, await checked(topic, stated))
    topic.state.draft = Question(a=a, b=b, constraints=constraints)
    noted = f"I will search {in_words(constraints)}. " if stated else ""
    ask = f"Who should I link {bare_name(name)} to?" if (name := a or b) else "Which two people?"
    return Reply(reply=noted + ask)


async def checked(topic: Topic, stated: Constraints, message: str = "") -> Constraints:
    """The constraints, with a known person in each that names one. Raises AskBack or BadInput.

    `message` is the rest of what was said, which a question's choices say again.
    """
    if len(stated) > MAX_AVOIDED:
        raise BadInput("invalid_input", f"A message may state {MAX_AVOIDED} constraints.")
    known = list(stated)

    def message_with(index: int, name: str) -> str:
        return stating(message, (*known[:index], known[index].about(name), *known[index + 1 :]))

    for index, each in enumerate(stated):
        if not each.names_people or is_as_typed(each.value):
            continue
        if not each.value:
            if topic.found and topic.found.chain and (between := topic.found.chain.people[1:-1]):
                raise replies.ask_which(between, partial(message_with, index))
            raise AskBack(Reply(reply=f"Name the person: “{each.phrase}…”."))
        # Namesakes can all be avoided, but a chain passes through only one of them.
        all_of_them = not KINDS[each.kind].ordered
        people = await topic.who(each.value, partial(message_with, index), namesakes=all_of_them)
        if any(map(is_unchecked, people)):
            raise replies.ask_before_spending(stating(message, _as_typed(stated)), stating(message, stated))
        if len(people) == 1:
            known[index] = each.about(mention(people[0]))
    return tuple(known)


async def _link(topic: Topic, pair: FindChain, kept: Constraints) -> Reply:
    a, b = map(reference, pair.names)
    if max(len(a), len(b)) > LONGEST_NAME:
        return Reply(reply=f"A name may have {LONGEST_NAME} characters.")
    try:
        ends = await _resolve(topic, [name for name in pair.names if not is_as_typed(name)])
        if topic.wikidata_failed:
            anyway = FindChain(tuple(map(as_typed, pair.names)), _as_typed(pair.stated))
            raise replies.ask_before_spending(anyway.message, pair.message)
        kept = tuple(each for each in kept if each.subject[1] not in {end.id for end in ends})
        constraints = combined(kept, await checked(topic, pair.stated, FindChain(pair.names).message))
        options = applied(Options(as_typed=any(map(is_as_typed, pair.names))), constraints)
        new = NewSearch(person_a=a, person_b=b, options=options, callback_url=topic.callback_url)
        search = await topic.searches.start(topic.caller, new, idempotency_key=topic.idempotency_key)
    except AskBack:
        # Its choices name the pair again, and must not lose the constraints.
        topic.state.draft = Question(constraints=kept)
        raise
    except UnresolvedName as error:
        topic.state.draft = Question(constraints=kept)
        if topic.server.demo and not await _meant_the_cast(topic, pair):
            return await _preview(topic, pair, kept)
        return _offer(topic, pair, error, kept)
    topic.began(search)
    people = " and ".join(
        f"{end.name} ({end.description})" if end.description else end.name
        for end in (search.person_a, search.person_b)
    )
    text = ", ".join(filter(None, (f"Looking for photos that link {people}", in_words(held_by(search)))))
    return Reply(reply=f"{text.removesuffix('.')}.", search=search)


async def _resolve(topic: Topic, names: Sequence[str]) -> list[Person]:
    """Empty if Wikidata has failed. Raises UnresolvedName."""
    if not names or topic.wikidata_failed:
        return []
    people = await topic.product.people.resolve(topic.caller, list(map(reference, names)))
    topic.wikidata_failed = any(map(is_unchecked, people))
    return [] if topic.wikidata_failed else people


async def _ask_for_another(topic: Topic, one: FindChain, kept: Constraints, side: str = "a") -> Reply:
    (name,) = one.names
    draft = Question(**{side: name}, constraints=kept, unchecked=one.stated)
    try:
        people = await _resolve(topic, [name])
    except UnresolvedName as error:
        is_a_slip = error.code == "unknown_name" and misspelt_command(name)
        if error.choices and not is_a_slip:
            return _which(one, error)
        if is_a_slip or not topic.server.demo or len(name.split()) not in (2, 3):
            where = "in the demo’s cast. Two real names get a preview" if topic.server.demo else "on Wikidata"
            unknown = replies.help_reply(topic.server, f"I know of nobody called “{name}” {where}.")
            raise AskBack(unknown, is_understood=False) from None
        # Wikidata is not asked yet: the preview needs the few calls that it allows.
        text = f"“{name}” is not in the demo’s cast. If that is a real person, who should I link them to?"
    else:
        text = f"Wikidata is not answering, so I cannot check “{name}”. Who should I link them to?"
        for person in people:
            text = f"Who should I link {person.name} to?"
            constraints = combined(kept, await checked(topic, one.stated, name))
            draft = Question(**{side: mention(person)}, constraints=constraints)
    topic.state.draft = draft
    return Reply(reply=text)


def _offer(topic: Topic, pair: FindChain, error: UnresolvedName, kept: Constraints) -> Reply:
    choices, demo = _which(pair, error).choices, topic.server.demo
    # The next name that is sent alone takes the place of the one that failed.
    other = {"b": pair.names[1]} if _has_failed(pair.names[0], error) else {"a": pair.names[0]}
    topic.state.draft = Question(**other, constraints=kept, unchecked=pair.stated)
    if demo and not choices:
        text = f"“{error.typed}” is not in the demo’s cast, and invented people are in no real photos."
        return replies.with_examples(f"{text} Name two of the cast, or two real people.", topic.server)
    if error.code == "unknown_name" and not demo:
        message = _message_with(pair, error, as_typed(error.typed))
        about = "Search for this spelling anyway"
        choices = (*choices, Choice(label=f"“{error.typed}”, as typed", description=about, message=message))
    return Reply(reply=replies.name_problem(error), choices=choices)


async def _meant_the_cast(topic: Topic, pair: FindChain) -> bool:
    """Whether either end is one of the demo's cast, or both nearly are."""
    unknown = []
    for name in pair.names:
        try:
            await _resolve(topic, [name])
        except UnresolvedName as error:
            unknown += [error] if error.code == "unknown_name" else []
    return len(unknown) < 2 or all(error.choices for error in unknown)


async def _preview(topic: Topic, pair: FindChain, kept: Constraints) -> Reply:
    try:
        a, b = await topic.product.service(Previews).resolve(topic.caller, list(map(reference, pair.names)))
    except UnresolvedName as error:
        if error.choices:
            return _which(pair, error)
        text = f"{replies.name_problem(error)} Or try the demo’s cast."
        raise AskBack(replies.with_examples(text, topic.server), is_understood=False) from None
    except ServiceError as error:
        text = f"Real names get a preview from Wikimedia, but that failed. {error.message}"
        return replies.with_examples(f"{text} {topic.caller.remedy(error.code, error.remedy)}", topic.server)
    text = (
        f"The demo cannot recognise real people. Here is what the captions of real photos say of "
        f"{a.name} and {b.name}. None of it is verified."
    )
    if ignored := in_words((*kept, *pair.stated)):
        text += f" A preview takes no constraints, so I have dropped “{ignored}”."
    topic.state.turn_to(Question(a=mention(a), b=mention(b)), previewed=True)
    return Reply(reply=text, preview=PreviewOrder(a=a.id, b=b.id))


def _changed_ends(known: Question, intent: ChangeEnd) -> tuple[str | None, str | None]:
    a, b, side = known.a, known.b, intent.side
    if old := intent.instead_of:
        in_a, in_b = (names_part_of(old, bare_name(end or "")) for end in (a, b))
        if in_a == in_b:
            raise AskBack(Reply(reply=f"“{old}” is not one of the ends. Say “now to Z” or “now from Z”."))
        side = "a" if in_a else "b"
    elif known.lacks_one_end:
        a = b = a or b
    return (intent.name, b) if side == "a" else (a, intent.name)


def _as_typed(stated: Constraints) -> Constraints:
    return tuple(each.about(as_typed(each.value)) for each in stated)


def _message_with(intent: FindChain, error: UnresolvedName, name: str) -> str:
    """The request again, with `name` in place of the one that failed."""
    first, *rest = intent.names
    names = (first, name) if rest and not _has_failed(first, error) else (name, *rest)
    return replace(intent, names=names).message


def _has_failed(name: str, error: UnresolvedName) -> bool:
    return fold(reference(name)) == fold(error.typed)


def _which(intent: FindChain, error: UnresolvedName) -> Reply:
    message_with = partial(_message_with, intent, error)
    return replies.ask_which(error.choices, message_with, replies.name_problem(error)).reply
