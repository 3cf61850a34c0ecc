"""The chat's page and routes. A message is read, passed to its handler, and stored with its reply."""

from functools import partial

from fastapi import APIRouter, Request, Response
from jinja2 import Environment

from app.chat import follow_ups, intents, new_search, parser, replies, surveying
from app.chat.constraints import held_by, in_words
from app.chat.conversations import Conversations, Question, Topic, Transcript, Turn
from app.chat.intents import Command, Intent, feature_intents
from app.chat.model import read_by_model
from app.chat.parser import LONGEST_MESSAGE, misspelt_command
from app.chat.replies import AskBack, ChatReply, Choice, Message, Reply
from app.common.callers import ClientRateLimiter
from app.errors import BadInput, Conflict, ServiceError
from app.names.spotting import Sentence, mention
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.openapi import PERSON_A, PERSON_B, example, problems
from app.web.rendering import PageDep, price_of
from app.wiring import Product

router = APIRouter(tags=["chat"])


def _message_limit(product: Product) -> ClientRateLimiter:
    """Every message is stored, even one that starts nothing."""
    return ClientRateLimiter(product.settings.lookups_per_minute, 60, "messages a minute")


@router.post(
    "/api/chat", responses=problems(409, 503), openapi_extra=example(message=f"{PERSON_A} to {PERSON_B}")
)
async def send_message(
    body: Message, product: ProductDep, caller: CallerDep, key: IdempotencyKey = None
) -> ChatReply:
    """Say something, such as "Ada Example to Bo Sample", "why Cy?" or "shorter". It may start a search."""
    product.service(_message_limit).take(caller.client)
    caller.require_entry()
    if body.callback_url:
        await product.jobs.callbacks.check(caller, body.callback_url)
    conversations = Conversations(product.store.documents, caller.owner)
    async with conversations.open(body.conversation_id, key) as conversation:
        topic = Topic(product, caller, conversation, key or "", body.callback_url)
        if turn := next((turn for turn in conversation.turns if key and turn.idempotency_key == key), None):
            if turn.message != body.message:
                raise Conflict("idempotency_key_reused", "That Idempotency-Key came with another message.")
            search = await topic.searches.get(caller, turn.search_id) if turn.search_id else None
            reply = Reply(search=search, **dict(turn))
        else:
            await topic.load(body.search_id)
            reply = await _answer(topic, body)
            began = reply.search and reply.search.id
            turn = Turn(message=body.message, search_id=began, idempotency_key=key or None, **dict(reply))
            await conversations.add_turn(conversation, turn)
    constraints = replies.constraint_views(conversation.state.constraints)
    return ChatReply(conversation_id=conversation.id, constraints=constraints, **dict(reply))


@router.get("/api/chat/{conversation_id}")
async def get_conversation(conversation_id: str, product: ProductDep, caller: CallerDep) -> Transcript:
    """One of the caller's own conversations. It is kept for 30 days after its last message."""
    caller.require_entry()
    conversation = await Conversations(product.store.documents, caller.owner).get(conversation_id)
    await Topic(product, caller, conversation).load()
    constraints = replies.constraint_views(conversation.state.constraints)
    return Transcript(id=conversation.id, turns=conversation.turns, constraints=constraints)


@router.get("/", include_in_schema=False)
async def chat_page(page: PageDep, request: Request) -> Response:
    if not page.status.may_search:
        return page.render("sign-in.html")
    most_usd = price_of(page.status.limits.default_budgets, page.status.prices)
    return page.render("chat.html", resuming=bool(request.query_params.get("c")), most_usd=most_usd)


def add_to_templates(templates: Environment) -> None:
    templates.filters.update(constraints=held_by, mention=mention)
    templates.globals.update(feature_intents=feature_intents(), longest_message=LONGEST_MESSAGE)


async def _answer(topic: Topic, message: Message) -> Reply:
    state, chips, text = topic.state, topic.state.constraints, message.message
    intent = await parser.read(text, partial(_look_up, topic), has_made=bool(state.feature_search_id))
    before = after = ""
    if not isinstance(intent, intents.SupplyPhoto):
        state.photo_of = ()
    reply, is_understood = await _attempt(topic, intent, message)
    if not is_understood and (meant := misspelt_command(text)):
        reply = Reply(reply="Did you mean:", choices=(Choice(label=meant, message=meant),))
    elif not is_understood and (read := await read_by_model(topic, text, intent)):
        (reply, _), before = await _attempt(topic, read[0], message), f"I read that as “{read[1]}”. "
    # Whatever the message was, no chip goes in silence. A preview says so itself.
    held = {each.subject for each in state.constraints}
    if (dropped := tuple(each for each in chips if each.subject not in held)) and not reply.preview:
        after = f" I have dropped “{in_words(dropped)}”."
    draft = state.draft
    waiting = replies.HalfPair(a=draft.a, b=draft.b) if draft and draft.lacks_one_end else None
    return reply.model_copy(update={"reply": before + reply.reply + after, "waiting": waiting})


async def _look_up(topic: Topic, sentence: Sentence) -> None:
    try:
        async with topic.product.people.asking(topic.caller) as names:
            await sentence.look_up(names)
    except ServiceError:
        topic.wikidata_failed = True


async def _attempt(topic: Topic, intent: Intent, message: Message) -> tuple[Reply, bool]:
    """The reply, and whether the message was understood. A limit or a ban raises Refusal."""
    try:
        return await _reply(topic, intent, message.photo_id), True
    except AskBack as question:
        # The answer to a question about a card is about that card too.
        choices = [c.model_copy(update={"search_id": message.search_id}) for c in question.reply.choices]
        return question.reply.model_copy(update={"choices": tuple(choices)}), question.is_understood
    except (BadInput, Conflict) as error:
        return Reply(reply=topic.caller.advice(error.message)), True
    except ServiceError as error:
        return Reply(reply=f"{error.message} {topic.caller.remedy(error.code, error.remedy)}".strip()), True


async def _reply(topic: Topic, intent: Intent, photo_id: str | None) -> Reply:
    is_for_a_new_pair = not (topic.search or topic.state.previewed)
    match intent:
        case intents.Unclear():
            raise AskBack(replies.unclear(intent, topic.server, topic.wikidata_failed), is_understood=False)
        case Command.START_OVER:
            topic.state.turn_to(Question())
            return replies.with_examples("Starting afresh. Name two public figures.", topic.server)
        case intents.FindChain():
            return await new_search.find_chain(topic, intent)
        case intents.Survey():
            return await surveying.answer(topic, intent)
        case intents.ChangeEnd() | intents.Swap():
            return await new_search.change_question(topic, intent)
        case intents.SearchAgain("any" | None, stated) if is_for_a_new_pair or (stated and topic.draft):
            return await new_search.change_question(topic, intent)
    return replies.stock_reply(intent, topic.server) or await follow_ups.answer(topic, intent, photo_id)
