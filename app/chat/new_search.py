"""Answers a message that names people.

It starts a search if the names are clear. Otherwise it asks back or offers choices, and never guesses. In
demo mode, real names get a preview.
"""

from dataclasses import dataclass, replace

from app.chains.views import NewSearch
from app.chat import replies
from app.chat.commands import misspelt_command
from app.chat.constraints import Constraints, applied, combined, held_by, in_words, stating, turned_round
from app.chat.context import ChatContext
from app.chat.intents import AboutEnds, ChangeEnd, FindChain, SearchAgain, Swap
from app.chat.interpretations import Known, choose_interpretation, look_up
from app.chat.mentions import (
    as_typed,
    bare_name,
    is_as_typed,
    is_unchecked,
    mention,
    names_part_of,
    pairs_without_separator,
    reference,
    split_list,
)
from app.chat.replies import Choice, PreviewOrder, Reply
from app.chat.state import Question, Topic
from app.chat.steering import ConstraintCheck, marked_as_typed
from app.errors import ServiceError
from app.evidence.names import fold
from app.evidence.people import Person, UnresolvedName
from app.search.request import LONGEST_NAME, Options


@dataclass(frozen=True)
class _Names:
    """The mentions of one or two ends, and the constraints that the same message states."""

    ends: tuple[str, ...]
    stated: Constraints = ()

    def index_of(self, typed: str) -> int:
        names = [fold(reference(name)) for name in self.ends]
        return names.index(fold(typed)) if fold(typed) in names else 0

    def message_with(self, index: int, name: str) -> str:
        return _Names((*self.ends[:index], name, *self.ends[index + 1 :]), self.stated).message

    @property
    def message(self) -> str:
        return stating(" → ".join(self.ends), self.stated)


class NewSearchHandler:
    def __init__(self, context: ChatContext, topic: Topic) -> None:
        self._context = context
        self._topic = topic
        self._state = topic.state
        self._wikidata_failed = False

    async def answer(self, intent: AboutEnds | SearchAgain) -> Reply:
        if isinstance(intent, FindChain):
            return await self._find(intent)
        draft, question = self._state.draft, self._state.question
        known = draft if draft and (draft.lacks_one_end or isinstance(intent, SearchAgain)) else question
        a, b = known.a, known.b
        intent = replace(intent, stated=(*known.unchecked, *intent.stated))
        if isinstance(intent, Swap):
            a, b = b, a
        elif isinstance(intent, ChangeEnd):
            if not (ends := _changed_ends(known, intent)):
                return Reply(
                    reply=f"“{intent.instead_of}” is not one of the ends. Say “now to Z” or “now from Z”."
                )
            a, b = ends
        if a and b:
            held = self._state.constraints
            kept = turned_round(held) if isinstance(intent, Swap) else held
            return await self._link(_Names((a, b), intent.stated), kept)
        if isinstance(intent, ChangeEnd):
            names = _Names((intent.name,), intent.stated)
            return await self._ask_for_another(names, self._state.constraints, side=intent.side)
        if not (a or b or intent.stated):
            return replies.no_search_yet(self._context.server)
        constraints = combined(self._state.constraints, await self._checked(_Names((), intent.stated)))
        self._state.draft = Question(a=a, b=b, constraints=constraints)
        noted = f"I will search {in_words(constraints)}. " if intent.stated else ""
        ask = f"Who should I link {bare_name(name)} to?" if (name := a or b) else "Which two people?"
        return Reply(reply=noted + ask)

    async def _find(self, intent: FindChain) -> Reply:
        ends = await choose_interpretation(intent, self._resolve)
        draft = self._state.draft
        if len(ends) == 1 and draft and draft.lacks_one_end:
            ends = (draft.a or ends[0], draft.b or ends[0])
            intent = replace(intent, stated=(*draft.unchecked, *intent.stated))
        # A new pair keeps the constraints that were not about particular people.
        kept = tuple(each for each in self._state.constraints if draft or not each.names_people)
        if len(ends) == 1:
            return await self._ask_for_another(_Names(ends, intent.stated), kept)
        return await self._link(_Names(ends, intent.stated), kept)

    async def _link(self, names: _Names, kept: Constraints) -> Reply:
        a, b = map(reference, names.ends)
        if max(len(a), len(b)) > LONGEST_NAME:
            return Reply(reply=f"A name may have {LONGEST_NAME} characters.")
        before = self._state.constraints
        try:
            ids = {person.id for person in await self._checked_ends(names)}
            kept = tuple(each for each in kept if not (each.names_people and reference(each.value) in ids))
            constraints = combined(kept, await self._checked(names))
            options = applied(Options(as_typed=any(map(is_as_typed, names.ends))), constraints)
            search = await self._context.searches.start(
                self._context.caller,
                NewSearch(person_a=a, person_b=b, options=options),
                idempotency_key=self._context.idempotency_key,
            )
        except replies.AskBack:
            # Its choices name the pair again, and must not lose the constraints.
            self._state.draft = Question(constraints=kept)
            raise
        except UnresolvedName as error:
            self._state.draft = Question(constraints=kept)
            if reply := await self._as_list(names, error):
                return reply
            if self._context.server.demo and not await self._meant_the_cast(names):
                return await self._preview(names, kept)
            return self._offer(names, error, kept)
        self._state.turn_to(search)
        ends = " and ".join(
            f"{end.name} ({end.description})" if end.description else end.name
            for end in (search.person_a, search.person_b)
        )
        now = held_by(search)
        text = f"Looking for photos that link {ends}{', ' if now else ''}{in_words(now).removesuffix('.')}."
        if dropped := tuple(each for each in before if each not in (*kept, *now)):
            text += f" I have dropped “{in_words(dropped)}”."
        return Reply(reply=text, search=search)

    async def _checked_ends(self, names: _Names) -> list[Person]:
        """Asks before spending if Wikidata is down. Raises UnresolvedName for an unknown, unmarked name."""
        ends = [reference(name) for name in names.ends if not is_as_typed(name)]
        people = []
        # Once Wikidata has failed this message, nobody should wait for it to fail again.
        if ends and not self._wikidata_failed:
            people = await self._context.people.resolve(self._context.caller, ends)
            self._wikidata_failed = any(map(is_unchecked, people))
        if self._wikidata_failed:
            anyway = _Names(tuple(map(as_typed, names.ends)), marked_as_typed(names.stated))
            raise replies.AskBack(replies.ask_before_spending(anyway.message, names.message))
        return people

    async def _checked(self, names: _Names) -> Constraints:
        check = ConstraintCheck(self._context, self._topic, " → ".join(names.ends), search_id=None)
        return await check.checked(names.stated)

    async def _resolve(self, typed: str) -> Person:
        if self._wikidata_failed:
            return Person(typed)
        [person] = await self._context.people.resolve(self._context.caller, [typed])
        self._wikidata_failed = is_unchecked(person)
        return person

    async def _ask_for_another(self, names: _Names, kept: Constraints, side: str = "a") -> Reply:
        (name,) = names.ends
        draft = Question(**{side: name}, constraints=kept, unchecked=names.stated)
        try:
            person = await self._resolve(reference(name))
        except UnresolvedName as error:
            if reply := await self._not_one_name(names, error):
                return reply
            # Wikidata is not asked yet: the preview needs the few calls that it allows.
            text = f"“{name}” is not in the demo’s cast. If that is a real person, who should I link them to?"
        else:
            if is_unchecked(person):
                text = f"Wikidata is not answering, so I cannot check “{name}”."
                text += " If that is a person, who should I link them to?"
            else:
                text = f"Who should I link {person.name} to?"
                constraints = combined(kept, await self._checked(names))
                draft = Question(**{side: mention(person)}, constraints=constraints)
        self._state.draft = draft
        return Reply(reply=text)

    async def _not_one_name(self, names: _Names, error: UnresolvedName) -> Reply | None:
        """None if it may be a real person, whom the demo does not know."""
        (name,) = names.ends
        if error.code == "unknown_name" and (
            meant := misspelt_command(name) or await self._as_two_names(name)
        ):
            choice = Choice(label=meant, message=stating(meant, names.stated))
            return Reply(reply="Did you mean:", choices=(choice,))
        if error.choices:
            return Reply(reply=_problem(error), choices=_choices(names, 0, error))
        server = self._context.server
        if server.demo and len(name.split()) in (2, 3):
            return None
        where = "in the demo’s cast. Two real names get a preview" if server.demo else "on Wikidata"
        return replies.help_reply(server, f"I know of nobody called “{name}” {where}.")

    async def _as_list(self, names: _Names, error: UnresolvedName) -> Reply | None:
        """For "Ada, Bo and Cy to Di", in which the end that nobody is called is several people."""
        index = names.index_of(error.typed)
        people, to = split_list(names.ends[index]), reference(names.ends[1 - index])
        if error.code != "unknown_name" or len(people) < 2 or any(" " not in name for name in people[:2]):
            return None
        if not await self._is_known(people[0]):
            return None
        return replies.many_at_once(list(map(reference, people)), to, unused=in_words(names.stated))

    async def _as_two_names(self, phrase: str) -> str | None:
        for a, b in pairs_without_separator(phrase):
            if await self._is_known(a) and await self._is_known(b) and not self._wikidata_failed:
                return f"{a} → {b}"
        return None

    async def _is_known(self, name: str) -> bool:
        return await look_up(name, self._resolve) > Known.NEARLY

    def _offer(self, names: _Names, error: UnresolvedName, kept: Constraints) -> Reply:
        index = names.index_of(error.typed)
        choices = _choices(names, index, error)
        # The next name that is sent alone takes the place of the one that failed.
        other = {"a": names.ends[0]} if index else {"b": names.ends[1]}
        self._state.draft = Question(**other, constraints=kept, unchecked=names.stated)
        if self._context.server.demo and not choices:
            text = f"“{error.typed}” is not in the demo’s cast, and invented people are in no real photos."
            return replies.with_examples(
                f"{text} Name two of the cast, or two real people.", self._context.server
            )
        if error.code == "unknown_name" and not self._context.server.demo:
            anyway = Choice(
                label=f"“{error.typed}”, as typed",
                description="Search for this spelling anyway",
                message=names.message_with(index, as_typed(error.typed)),
            )
            choices = (*choices, anyway)
        return Reply(reply=_problem(error), choices=choices)

    async def _meant_the_cast(self, names: _Names) -> bool:
        """Whether either end is one of the demo's cast, or both nearly are."""
        results = [await look_up(end, self._resolve) for end in names.ends]
        return max(results) > Known.NEARLY or min(results) is Known.NEARLY

    async def _preview(self, names: _Names, kept: Constraints) -> Reply:
        try:
            a, b = await self._context.leads.resolve(
                self._context.caller, [reference(end) for end in names.ends]
            )
        except UnresolvedName as error:
            choices = _choices(names, names.index_of(error.typed), error)
            if choices:
                return Reply(reply=_problem(error), choices=choices)
            return replies.with_examples(f"{_problem(error)} Or try the demo’s cast.", self._context.server)
        except ServiceError as error:
            text = f"Real names get a preview from Wikimedia, but that failed. {error.message}"
            remedy = self._context.caller.remedy(error.code, error.remedy)
            return replies.with_examples(f"{text} {remedy}", self._context.server)
        text = (
            f"The demo cannot recognise real people. Here is what the captions of real photos say of "
            f"{a.name} and {b.name}. None of it is verified."
        )
        if ignored := in_words((*kept, *names.stated)):
            text += f" A preview takes no constraints, so I have dropped “{ignored}”."
        self._state.turn_to_preview(Question(a=mention(a), b=mention(b)))
        return Reply(reply=text, preview=PreviewOrder(a=a.id, b=b.id))


def _changed_ends(known: Question, intent: ChangeEnd) -> tuple[str | None, str | None] | None:
    """None if the message names an end to replace, and that is not one of them."""
    a, b, side = known.a, known.b, intent.side
    if intent.instead_of:
        in_a, in_b = (names_part_of(intent.instead_of, bare_name(end or "")) for end in (a, b))
        if in_a == in_b:
            return None
        side = "a" if in_a else "b"
    elif known.lacks_one_end:
        a = b = a or b
    return (intent.name, b) if side == "a" else (a, intent.name)


def _problem(error: UnresolvedName) -> str:
    if error.code != "unknown_name":
        return error.message
    advice = "Did you mean:" if error.choices else "Check the spelling."
    return f"I know of nobody called “{error.typed}”. {advice}"


def _choices(names: _Names, index: int, error: UnresolvedName) -> tuple[Choice, ...]:
    return tuple(
        Choice(
            label=person.name,
            description=person.description or person.wikidata_id,
            message=names.message_with(index, mention(person)),
        )
        for person in error.choices
    )
