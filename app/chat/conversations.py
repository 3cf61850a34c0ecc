"""What a conversation remembers, so that a reload or a restart loses nothing, and what a message is about."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Self
from weakref import WeakValueDictionary

from pydantic import ConfigDict

from app.chains.service import Searches
from app.chains.views import SearchView
from app.chat import replies
from app.chat.constraints import Constraints, for_any_pair, held_by, turned_round
from app.chat.replies import AskBack, ConstraintView, Offer, Reply, Rewording
from app.common.callers import Caller
from app.common.shapes import Shape
from app.errors import NotFound
from app.evidence.people import UnresolvedName, fold
from app.evidence.views import PersonView
from app.jobs.kinds import digest_of
from app.names.spotting import as_typed, bare_name, mention, names_part_of, reference
from app.search.events import EdgeEvent, QueryEvent
from app.store.documents import Documents
from app.store.redaction import Traces, parts_of
from app.store.sql import Json
from app.wiring import Product

_MAX_ANCESTORS = 10
KEEP_SECONDS = 30 * 24 * 3600
MAX_TURNS = 50
_KIND = "conversation"
# A client's own id must be long enough that two clients do not choose the same one.
_SHORTEST_ID = 16

_locks = WeakValueDictionary[tuple[str, str], asyncio.Lock]()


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
    """A new question that still lacks a name. Any search drops it."""
    previewed: bool = False
    """Whether `question` got only a preview."""
    search_id: str | None = None
    """The latest search between the question's ends."""
    chain_search_id: str | None = None
    """The latest of those that is known to have found a chain."""
    feature_search_id: str | None = None
    """The search that a feature last made something of, until the next one begins."""
    photos_taken_out: tuple[str, ...] = ()
    """What "undo" puts back, from the last to the first."""
    photo_of: tuple[tuple[str, ...], ...] = ()
    """The pair that the last message said a photo shows, if it gave no address."""

    @property
    def constraints(self) -> Constraints:
        """The chips that are on screen."""
        return (self.draft or self.question).constraints

    def constrain(self, constraints: Constraints) -> None:
        changed = (self.draft or self.question).model_copy(update={"constraints": constraints})
        if self.draft:
            self.draft = changed
        else:
            self.question = changed

    def turn_to(self, question: Question, search_id: str | None = None, *, previewed: bool = False) -> None:
        self.question, self.draft, self.previewed = question, None, previewed
        self.search_id = search_id
        self.chain_search_id = self.feature_search_id = None


class Turn(Offer):
    message: str
    search_id: str | None = None
    """The search that this turn began."""
    idempotency_key: str | None = None
    """The one that its message was sent with."""


class Transcript(Shape):
    id: str
    turns: tuple[Turn, ...] = ()
    """The latest 50, oldest first."""
    constraints: tuple[ConstraintView, ...] = ()
    """What the next search will obey."""


class Conversation(Shape):
    id: str
    turns: tuple[Turn, ...] = ()
    state: State


class Conversations:
    """The stored conversations of one owner."""

    def __init__(self, documents: Documents, owner: str) -> None:
        self._documents = documents
        self._owner = owner

    async def get(self, conversation_id: str) -> Conversation:
        """It waits for a message that this process is answering, so that a reload sees its search."""
        async with self._lock(conversation_id):
            return await self._load(conversation_id)

    @asynccontextmanager
    async def open(self, conversation_id: str | None, key: str | None) -> AsyncIterator[Conversation]:
        """The conversation for one message at a time. One that does not exist is started."""
        # A repeat of a first message must come to the conversation that it started.
        ours = digest_of(f"{self._owner} {key}")[:32] if key else secrets.token_urlsafe(16)
        async with self._lock(conversation_id or ours):
            conversation = None
            if conversation_id:
                with suppress(NotFound):  # The id is another owner's.
                    conversation = await self._load_or_start(conversation_id)
            yield conversation or await self._load_or_start(ours)

    async def add_turn(self, conversation: Conversation, turn: Turn) -> None:
        """Stores the conversation's state too."""
        turns = conversation.turns
        # Another process may have answered a message since this one was read.
        with suppress(NotFound):
            turns = (await self._load(conversation.id)).turns
        key = turn.idempotency_key
        others = (each for each in turns if not key or each.idempotency_key != key)
        await self._save(conversation.model_copy(update={"turns": (*others, turn)[-MAX_TURNS:]}))

    def _lock(self, conversation_id: str) -> asyncio.Lock:
        return _locks.setdefault((self._owner, conversation_id), asyncio.Lock())

    async def _load(self, conversation_id: str) -> Conversation:
        document = await self._documents.get(_KIND, conversation_id, self._owner)
        if not document:
            raise NotFound("There is no such conversation.")
        return Conversation.model_validate(document.data)

    async def _load_or_start(self, conversation_id: str) -> Conversation:
        try:
            return await self._load(conversation_id)
        except NotFound:
            if len(conversation_id) < _SHORTEST_ID:
                raise
        # Stored at once, so that the id is known to be ours before anything is spent.
        conversation = Conversation(id=conversation_id, state=State())
        await self._save(conversation)
        return conversation

    async def _save(self, conversation: Conversation) -> None:
        await self._documents.put(
            _KIND, self._owner, conversation, id=conversation.id, keep_seconds=KEEP_SECONDS
        )


def without_person(conversation: Json, traces: Traces, namesakes: Collection[str]) -> Json | None:
    """A stored conversation without a forgotten person, or None if all of it was about them."""
    texts = (part for part in parts_of(conversation) if isinstance(part, str))
    pinned = (text for text in texts if reference(text) not in (bare_name(text), *traces.ids))
    others = {*namesakes, *(fold(bare_name(text)) for text in pinned)}

    def pruned(value: Json) -> Json:
        """Without the items and members that mention them. A pair goes whole if one of its ends does."""
        kept: Json = {}
        for key, member in value.items():
            if isinstance(member, list):
                kept[key] = [item for item in member if not traces.is_mentioned(item, others)]
            elif not traces.is_mentioned(member, others):
                kept[key] = member
            elif isinstance(member, dict) and not traces.is_mentioned([*map(member.get, "ab")], others):
                kept[key] = pruned(member)
        return kept

    turns = []
    for turn in conversation["turns"]:
        if not traces.is_mentioned(turn, others):
            turns.append(turn)
        elif turn.get("searchId") and turn["searchId"] not in traces.ids:
            # It began a search that stays. The message may have named them by a nickname or a surname.
            words = {"message": "[message removed]", "reply": traces.names.redact(turn["reply"], others)}
            turns.append(pruned(turn) | words)
    if conversation["turns"] and not turns:
        return None
    edited: Json = pruned(conversation | {"turns": []}) | {"turns": turns}
    if (state := edited.get("state")) and "question" not in state:
        state.pop("previewed", None)
    return edited


FORGET_IN_DOCUMENT = (_KIND, without_person)


@dataclass(frozen=True)
class Story:
    """A search, with the edges and queries in its events."""

    search: SearchView
    edges: list[EdgeEvent]
    queries: list[QueryEvent]

    def people_called(self, name: str) -> list[PersonView]:
        """A part of a name will do, since the answer gives it in full."""
        search = self.search
        met = [search.person_a, search.person_b, *search.avoided, *search.via]
        met += [p for chain in (*search.chains, search.unconfirmed_chain) if chain for p in chain.people]
        met += [person for edge in self.edges for person in edge.people]
        met += [person for query in self.queries for person in query.people]
        people = {person.id: person for person in met}.values()
        exact = [person for person in people if fold(name) == fold(person.name) or name == person.id]
        return exact or [person for person in people if names_part_of(name, person.name)]


class Topic:
    """What one message is about, and who sent it.

    A button on an earlier card makes that search the topic. The state changes only if a search begins.
    """

    def __init__(
        self,
        product: Product,
        caller: Caller,
        conversation: Conversation,
        key: str = "",
        callback_url: str | None = None,
    ) -> None:
        self.product, self.caller, self.callback_url = product, caller, callback_url
        self.state, self.turns = conversation.state, conversation.turns
        self.server, self.searches = product.server, product.service(Searches)
        self._get = partial(self.searches.get, caller)
        self.idempotency_key = digest_of(f"chat {conversation.id} {key}") if key else None
        """For the search, so that a crash before the turn is stored does not start a second."""
        self.search: SearchView | None = None
        self.found: SearchView | None = None
        """The search that has the last chain, which may be `search` itself."""
        self.by_button = False
        self.wikidata_failed = False
        """Once it has failed this message, nobody should wait for it to fail again."""

    async def load(self, search_id: str | None = None) -> None:
        """Raises NotFound if `search_id` is given and there is no such search."""
        state, self.by_button = self.state, bool(search_id)
        self.search = await (self._get(search_id) if search_id else self._unless_deleted(state.search_id))
        # A conversation that begins on a search's own page takes over its ends and its constraints.
        if self.search and not state.question.a and not state.draft:
            state.question, state.search_id = Question.of(self.search), self.search.id
        found, earlier = self.search, state.chain_search_id if search_id in (None, state.search_id) else None
        for _ in range(_MAX_ANCESTORS):
            if found and not found.chain:
                found, earlier = await self._unless_deleted(earlier or found.parent_id), None
        self.found = found if found and found.chain else None

    @property
    def draft(self) -> Question | None:
        """A button is about its own search, whatever name the chat is waiting for."""
        return None if self.by_button else self.state.draft

    @property
    def question(self) -> Question:
        """The topic's ends, under the chips. Only chips about another pair's people give way to its own."""
        shown, chips = self.state.draft or self.state.question, self.state.constraints
        asked = Question.of(self.search) if self.search and self.by_button else self.state.question
        if (asked.a, asked.b) == (shown.b, shown.a) and asked.a:
            chips = turned_round(chips)
        elif (asked.a, asked.b) != (shown.a, shown.b):
            chips = (*(each for each in asked.constraints if each.names_people), *for_any_pair(chips))
        return Question(a=asked.a, b=asked.b, constraints=chips)

    def began(self, search: SearchView) -> None:
        self.state.turn_to(Question.of(search), search.id)
        self.state.chain_search_id = self.found.id if self.found and search.parent_id else None

    async def stories(self) -> list[Story]:
        """Of the search with the last chain, and then of the latest if it is another."""
        stories = []
        for search in {search.id: search for search in (self.found, self.search) if search}.values():
            events = await self.searches.past_events(self.caller, search.id)
            edges = (EdgeEvent.model_validate_json(e.json) for e in events if e.name == EdgeEvent.name)
            queries = [QueryEvent.model_validate_json(e.json) for e in events if e.name == QueryEvent.name]
            latest = {frozenset(person.id for person in edge.people): edge for edge in edges}
            stories.append(Story(search, list(latest.values()), queries))
        return stories

    async def who(self, name: str, message_with: Rewording, *, namesakes: bool = False) -> list[PersonView]:
        """One person, or with `namesakes` perhaps several. Part of a name will do for one who has come up."""
        called = (story.people_called(reference(name)) for story in await self.stories())
        if len(choices := next(filter(None, called), [])) == 1:
            return choices
        try:
            if not choices:
                look_up = self.product.people.to_avoid if namesakes else self.product.people.named
                return list(map(PersonView.of, await look_up(self.caller, [reference(name)], as_typed=False)))
        except UnresolvedName as error:
            if not (choices := list(map(PersonView.of, error.choices))):
                raise AskBack(Reply(reply=replies.name_problem(error))) from None
        raise replies.ask_which(choices, message_with)

    async def _unless_deleted(self, search_id: str | None) -> SearchView | None:
        with suppress(NotFound):
            return await self._get(search_id) if search_id else None
        return None
