"""The chat's entry point: parses a message, passes it to its handler, and stores the turn."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from typing import assert_never

from app.chat import replies
from app.chat.context import ChatContext
from app.chat.conversations import Conversation, Conversations, Transcript, Turn
from app.chat.follow_ups import FollowUpHandler, put_back, supply_photo
from app.chat.intents import (
    AboutPage,
    AboutSearch,
    ChangeEnd,
    CorrectPhoto,
    Explore,
    FeatureIntent,
    FindChain,
    Help,
    Intent,
    Lift,
    ManyAtOnce,
    Relationship,
    SearchAgain,
    Share,
    ShowHistory,
    StartOver,
    Stop,
    SupplyPhoto,
    Swap,
    UnreadSteering,
    Verify,
    Why,
)
from app.chat.mentions import reference
from app.chat.new_search import NewSearchHandler
from app.chat.parser import parse
from app.chat.replies import AskBack, ChatReply, Message, Offer, Reply
from app.chat.state import Topic, load_topic
from app.chat.steering import lift
from app.errors import BadInput, Conflict, NotFound, ServiceError


class Chat:
    def __init__(self, context: ChatContext, conversations: Conversations) -> None:
        self._context = context
        self._conversations = conversations

    async def answer(self, message: Message, idempotency_key: str | None = None) -> ChatReply:
        """Bad input and a failed service become replies. A limit or a ban raises Refusal."""
        self._context.caller.require_entry()
        async with self._conversations.open(message.conversation_id, idempotency_key) as conversation:
            sent_before = (turn for turn in conversation.turns if turn.idempotency_key == idempotency_key)
            if idempotency_key and (turn := next(sent_before, None)):
                reply = await self._repeat(turn, message)
            else:
                reply = await self._first_answer(message, conversation, idempotency_key)
        constraints = replies.constraint_views(conversation.state.constraints)
        return ChatReply(conversation_id=conversation.id, constraints=constraints, **dict(reply))

    async def transcript(self, conversation_id: str) -> Transcript:
        self._context.caller.require_entry()
        conversation = await self._conversations.get(conversation_id)
        state = (await load_topic(self._context, conversation.state)).state
        constraints = replies.constraint_views(state.constraints)
        return Transcript(id=conversation.id, turns=conversation.turns, constraints=constraints)

    async def _repeat(self, turn: Turn, message: Message) -> Reply:
        if turn.message != message.message:
            raise Conflict("idempotency_key_reused", "That Idempotency-Key was sent with another message.")
        search = turn.search_id and await self._context.searches.get(self._context.caller, turn.search_id)
        return Reply(search=search or None, **{name: getattr(turn, name) for name in Offer.model_fields})

    async def _first_answer(self, message: Message, conversation: Conversation, key: str | None) -> Reply:
        # The search has a key too, so that a crash before the turn is stored does not start a second.
        search_key = key and hashlib.sha256(f"chat {conversation.id} {key}".encode()).hexdigest()
        context = replace(self._context, idempotency_key=search_key)
        topic = await load_topic(context, conversation.state, message.search_id)
        intent = parse(message.message)
        # A button on a card is about that search, whatever name the chat was waiting for.
        if message.search_id:
            topic.state.draft = None
        photo_of, topic.state.photo_of = topic.state.photo_of, ()
        try:
            if isinstance(intent, SupplyPhoto):
                reply = await supply_photo(context, topic, intent, photo_of)
            elif isinstance(intent, Stop):
                reply = await self._stop(
                    [*(turn.search_id for turn in conversation.turns), topic.state.search_id]
                )
            else:
                reply = await _reply(context, topic, intent, message.photo_id)
        except AskBack as question:
            reply = question.reply
        except (BadInput, Conflict) as error:
            reply = Reply(reply=self._context.caller.advice(error.message))
        except ServiceError as error:
            remedy = self._context.caller.remedy(error.code, error.remedy)
            reply = Reply(reply=f"{error.message} {remedy}".strip())
        if (draft := topic.state.draft) and draft.lacks_one_end:
            reply = reply.model_copy(update={"waiting": replies.HalfPair(a=draft.a, b=draft.b)})
        offer = {name: getattr(reply, name) for name in Offer.model_fields}
        began = reply.search and reply.search.id
        turn = Turn(message=message.message, search_id=began, idempotency_key=key, **offer)
        await self._conversations.add_turn(conversation, turn)
        return reply

    async def _stop(self, search_ids: list[str | None]) -> Reply:
        searches, caller = self._context.searches, self._context.caller
        stopped = False
        for search_id in dict.fromkeys(filter(None, search_ids)):
            with suppress(NotFound):
                job = await searches.job(search_id)
                if not job.status.ended:
                    stopped |= (await searches.cancel(caller, search_id)).status == "cancelled"
        return Reply(reply="Stopped. Nothing more will be spent." if stopped else "No search is running.")


async def _reply(context: ChatContext, topic: Topic, intent: Intent, photo_id: str | None) -> Reply:
    server, state = context.server, topic.state
    new_search = NewSearchHandler(context, topic)
    match intent:
        case Help() | Stop() | SupplyPhoto():
            return replies.help_reply(server)
        case UnreadSteering():
            return replies.how_to_steer()
        case ManyAtOnce() | ShowHistory() | Explore():
            return _page_for(intent)
        case StartOver():
            state.forget_question()
            return replies.help_reply(server, "Starting afresh, with no constraints.")
        case Relationship(pair):
            return replies.relationship_reply(pair)
        case Lift():
            return lift(intent, state)
        case CorrectPhoto(wrong=False):
            return await put_back(context, state, photo_id)
        case FindChain() | ChangeEnd() | Swap():
            return await new_search.answer(intent)
        case SearchAgain("any", stated) if (stated and state.draft) or not (topic.search or state.previewed):
            return await new_search.answer(intent)
        case _:
            return await _follow_up(context, topic, intent, photo_id)


def _page_for(intent: AboutPage) -> Reply:
    match intent:
        case ManyAtOnce(people, to):
            return replies.many_at_once(list(map(reference, people)), reference(to))
        case ShowHistory():
            return replies.history()
        case Explore(name):
            return replies.explore(reference(name))


async def _follow_up(context: ChatContext, topic: Topic, intent: AboutSearch, photo_id: str | None) -> Reply:
    if topic.state.previewed:
        return replies.only_a_preview(context.server)
    if not topic.search:
        return replies.no_search_yet(context.server)
    topic.state.draft = None
    handler = FollowUpHandler(context, topic, topic.search)
    match intent:
        case Why():
            return await handler.why(intent)
        case SearchAgain():
            return await handler.again(intent)
        case CorrectPhoto():
            return await handler.take_out(photo_id)
        case Verify():
            return handler.verify()
        case Share():
            return handler.share(intent)
        case FeatureIntent():
            return handler.feature(intent)
        case _:
            assert_never(intent)
