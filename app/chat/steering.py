"""Checking the people whom a message's constraints name, and removing constraints."""

from collections.abc import Sequence

from app.chains.views import SearchView
from app.chat import replies
from app.chat.constraints import KINDS, Constraint, Constraints, in_words, stating
from app.chat.context import ChatContext
from app.chat.intents import Lift
from app.chat.mentions import (
    PRONOUNS,
    as_typed,
    bare_name,
    is_as_typed,
    is_unchecked,
    mention,
    names_part_of,
    reference,
    split_list,
)
from app.chat.replies import AskBack, Choice, Reply
from app.chat.state import State, Topic
from app.chat.why import SearchHistory, find_people
from app.errors import BadInput
from app.evidence.names import fold
from app.evidence.people import UnresolvedName
from app.evidence.views import PersonView
from app.search.request import LONGEST_NAME, MAX_AVOIDED

# "That is fine" removes nothing.
_PERSONAL_PRONOUNS = {"he", "she", "they", "him", "her", "them"}


class ConstraintCheck:
    """`message` is the rest of what was said, which a question's choices say again."""

    def __init__(self, context: ChatContext, topic: Topic, message: str, *, search_id: str | None) -> None:
        self._context = context
        self._topic = topic
        self._message = message
        self._search_id = search_id
        self._searches: list[tuple[SearchView, SearchHistory]] = []

    async def checked(self, stated: Constraints) -> Constraints:
        """The constraints, with one known person in each that names people. Raises AskBack or BadInput."""
        if not any(each.names_people for each in stated):
            return stated
        # Part of a name is enough for someone who has come up in the conversation's searches.
        self._searches = await histories(self._context, self._topic)
        singles = [one for each in stated for one in self._one_name_each(each)]
        if len(singles) > MAX_AVOIDED or any(len(reference(one.value)) > LONGEST_NAME for one in singles):
            limits = (
                f"A name may have {LONGEST_NAME} characters, and a message may name {MAX_AVOIDED} people."
            )
            raise BadInput("invalid_input", limits)
        for index, one in enumerate(singles):
            if one.names_people:
                singles[index] = await self._person(index, singles)
        return tuple(singles)

    def _one_name_each(self, stated: Constraint) -> Constraints:
        return (stated,) if self._met(stated.value) else one_name_each([stated])

    def _met(self, name: str) -> list[PersonView]:
        met = (find_people(search, history, reference(name)) for search, history in self._searches)
        return next(filter(None, met), [])

    async def _person(self, index: int, stated: Sequence[Constraint]) -> Constraint:
        name = stated[index].value
        if not name or fold(name) in PRONOUNS:
            chain = self._topic.found.chain if self._topic.found else None
            if not chain or len(chain.hops) < 2:
                raise AskBack(Reply(reply=f"Name the person: “{stated[index].phrase.removesuffix(name)}…”."))
            raise self._ask_which(chain.people[1:-1], index, stated)
        if len(met := self._met(name)) > 1:
            raise self._ask_which(met, index, stated)
        if is_as_typed(name) or (met and not is_unchecked(met[0])):
            return stated[index].model_copy(update={"value": mention(met[0]) if met else name})
        # Namesakes can all be avoided, but a chain passes through only one of them.
        directory = self._context.people
        look_up = directory.named if KINDS[stated[index].kind].ordered else directory.to_avoid
        try:
            people = await look_up(self._context.caller, [reference(name)], as_typed=False)
        except UnresolvedName as error:
            if error.choices:
                raise self._ask_which(list(map(PersonView.of, error.choices)), index, stated) from None
            raise AskBack(
                Reply(reply=f"I know of nobody called “{error.typed}”. Check the spelling.")
            ) from None
        if any(map(is_unchecked, people)):
            anyway = stating(self._message, marked_as_typed(stated))
            raise AskBack(
                replies.ask_before_spending(anyway, stating(self._message, tuple(stated)), self._search_id)
            )
        return stated[index]

    def _ask_which(self, people: Sequence[PersonView], index: int, stated: Sequence[Constraint]) -> AskBack:
        def message(person: PersonView) -> str:
            chosen = stated[index].model_copy(update={"value": mention(person)})
            return stating(self._message, (*stated[:index], chosen, *stated[index + 1 :]))

        return AskBack(replies.ask_which(people, message, self._search_id))


async def histories(context: ChatContext, topic: Topic) -> list[tuple[SearchView, SearchHistory]]:
    """The search with the last chain, and then the latest if it is another."""
    searches = {search.id: search for search in (topic.found, topic.search) if search}
    return [
        (search, SearchHistory.of(await context.searches.past_events(context.caller, search.id)))
        for search in searches.values()
    ]


def one_name_each(stated: Sequence[Constraint]) -> Constraints:
    return tuple(
        each.model_copy(update={"value": value})
        for each in stated
        for value in ((split_list(each.value) if each.names_people else None) or [each.value])
    )


def marked_as_typed(stated: Sequence[Constraint]) -> Constraints:
    return tuple(
        each.model_copy(update={"value": as_typed(each.value)}) if each.names_people else each
        for each in one_name_each(stated)
    )


def lift(intent: Lift, state: State) -> Reply:
    """It spends nothing: the user says when to search again."""
    held = state.constraints
    if not held:
        return Reply(reply="There are no constraints to remove.")
    lifted = list(held) if intent.which is None else []
    for stated in intent.which or ():
        for one in (stated,) if _meant(stated, held) else one_name_each([stated]):
            meant = _meant(one, held)
            if len(meant) != 1:
                text = "Which do you mean?" if meant else "That is not one of the constraints. These are:"
                return Reply(reply=text, choices=replies.lifting_choices(meant or held))
            lifted += meant
    state.constrain(tuple(each for each in held if each not in lifted))
    text = f"I have dropped “{in_words(tuple(dict.fromkeys(lifted)))}”."
    if state.draft or state.previewed or not state.question.a:
        return Reply(reply=text)
    again = Choice(label="Search again", message="search again", search_id=state.search_id)
    return Reply(reply=f"{text} That applies from the next search.", choices=(again,))


def _meant(stated: Constraint, held: Constraints) -> Constraints:
    of_kind = tuple(each for each in held if each.kind == stated.kind)
    if not stated.names_people or not stated.value or fold(stated.value) in _PERSONAL_PRONOUNS:
        return of_kind
    exact = tuple(each for each in of_kind if reference(each.value) == reference(stated.value))
    return exact or tuple(
        each for each in of_kind if names_part_of(bare_name(stated.value), bare_name(each.value))
    )
