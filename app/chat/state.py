"""What a conversation is about: its ends, its constraints and its last chain."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from pydantic import ConfigDict

from app.chains.views import SearchView
from app.chat.constraints import Constraints, held_by
from app.chat.context import ChatContext
from app.chat.mentions import Pair, as_typed, mention
from app.common.shapes import Shape
from app.errors import NotFound

_MAX_ANCESTORS = 10


class Question(Shape):
    """Two ends, as mentions, and what is asked of a chain between them."""

    a: str | None = None
    b: str | None = None
    constraints: Constraints = ()
    unchecked: Constraints = ()
    """More that were stated with a name that failed. They are checked once the ends are known."""

    @classmethod
    def of(cls, search: SearchView) -> Self:
        ends = (search.person_a, search.person_b)
        a, b = (mention(end) if end.wikidata_id else as_typed(end.name) for end in ends)
        return cls(a=a, b=b, constraints=held_by(search))

    @property
    def lacks_one_end(self) -> bool:
        return bool(self.a) != bool(self.b)


class State(Shape):
    """It is stored with the conversation, and the handlers change it as they answer."""

    model_config = ConfigDict(frozen=False)

    question: Question = Question()
    """What was last searched for or previewed, with any change to its constraints since."""
    draft: Question | None = None
    """A new question that still lacks a name. A follow-up to the earlier one drops it."""
    previewed: bool = False
    """Whether `question` got only a preview."""
    search_id: str | None = None
    """The latest search between the question's ends."""
    chain_search_id: str | None = None
    """The latest of those that is known to have found a chain."""
    photos_taken_out: tuple[str, ...] = ()
    """What "undo" puts back, from the last to the first."""
    photo_of: tuple[Pair, ...] = ()
    """Whom the last message said a photo shows, if it gave no address."""

    @property
    def constraints(self) -> Constraints:
        """Those that the next search will have."""
        return (self.draft or self.question).constraints

    def constrain(self, constraints: Constraints) -> None:
        changed = (self.draft or self.question).model_copy(update={"constraints": constraints})
        if self.draft:
            self.draft = changed
        else:
            self.question = changed

    def turn_to(self, search: SearchView) -> None:
        self.question, self.draft, self.previewed = Question.of(search), None, False
        self.search_id = search.id
        self.chain_search_id = self.chain_search_id if search.parent_id else None

    def turn_to_preview(self, question: Question) -> None:
        self.question, self.draft, self.previewed = question, None, True
        self.search_id = self.chain_search_id = None

    def forget_question(self) -> None:
        self.turn_to_preview(Question())
        self.previewed = False


@dataclass(frozen=True)
class Topic:
    """A conversation's state, with the searches that it names as they stand now."""

    state: State
    search: SearchView | None
    found: SearchView | None
    """The search that has the last chain, which may be `search` itself."""


async def load_topic(context: ChatContext, state: State, search_id: str | None = None) -> Topic:
    """With `search_id`, the conversation turns to that search. Raises NotFound if there is none."""
    if search_id and search_id != state.search_id:
        search = await context.searches.get(context.caller, search_id)
        before = state.question
        state.turn_to(search)
        state.chain_search_id = None
        # A button on an earlier card for the same two people obeys the chips that are shown now.
        if {before.a, before.b} == {state.question.a, state.question.b}:
            state.constrain(before.constraints)
        return await _topic(context, state, search)
    return await _topic(context, state, await _unless_deleted(context, state.search_id))


async def _topic(context: ChatContext, state: State, search: SearchView | None) -> Topic:
    if search and not state.question.a:
        state.question = Question.of(search)
    found = search
    for _ in range(_MAX_ANCESTORS):
        if not found or found.chain:
            break
        known = state.chain_search_id if found is search else None
        found = await _unless_deleted(context, known or found.parent_id)
    found = found if found and found.chain else None
    state.chain_search_id = found.id if found else None
    return Topic(state, search, found)


async def _unless_deleted(context: ChatContext, search_id: str | None) -> SearchView | None:
    with suppress(NotFound):
        return await context.searches.get(context.caller, search_id) if search_id else None
    return None
