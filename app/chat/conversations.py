"""Stores conversations, so that a reload or a restart loses nothing."""

import asyncio
import hashlib
import re
import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from app.chat.replies import ConstraintView, Offer
from app.chat.state import State
from app.common.shapes import Shape
from app.errors import NotFound
from app.evidence.names import fold
from app.store.documents import Documents
from app.store.redaction import Traces, parts_of
from app.store.sql import Json

KEEP_SECONDS = 30 * 24 * 3600
MAX_TURNS = 50
_KIND = "conversation"
_MENTION = re.compile(r"(.+) \((Q[0-9]+)\)")
# A client's own id must be long enough that two clients do not choose the same one.
_SHORTEST_ID = 16

_locks = WeakValueDictionary[tuple[str, str], asyncio.Lock]()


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
        ours = hashlib.sha256(f"{self._owner} {key}".encode()).hexdigest()[:32] if key else None
        ours = ours or secrets.token_urlsafe(16)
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
        others = (
            each for each in turns if not turn.idempotency_key or each.idempotency_key != turn.idempotency_key
        )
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
    mentions = filter(None, map(_MENTION.fullmatch, texts))
    others = {*namesakes, *(fold(each[1]) for each in mentions if each[2] not in traces.ids)}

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
