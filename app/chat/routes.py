"""The chat: its page and its two routes."""

from fastapi import APIRouter, Request, Response
from jinja2 import Environment

from app.chains.previews import Previews
from app.chains.service import Searches
from app.chat.constraints import held_by
from app.chat.context import ChatContext
from app.chat.conversations import Conversations, Transcript
from app.chat.intents import feature_intents
from app.chat.mentions import mention
from app.chat.parser import LONGEST_MESSAGE
from app.chat.replies import ChatReply, Message
from app.chat.service import Chat
from app.common.callers import ClientRateLimiter
from app.web.deps import CallerDep, IdempotencyKey, ProductDep
from app.web.openapi import PERSON_A, PERSON_B, example, problems
from app.web.rendering import PageDep, price_of
from app.wiring import Product

router = APIRouter(tags=["chat"])

_REAL_EXAMPLES = (
    ("Serena Williams", "Keanu Reeves"),
    ("Dolly Parton", "Lionel Messi"),
    ("Greta Thunberg", "Jackie Chan"),
)


def _message_limit(product: Product) -> ClientRateLimiter:
    """Every message is stored, even one that starts nothing."""
    return ClientRateLimiter(product.settings.lookups_per_minute, 60, "messages a minute")


def _chat(product: ProductDep, caller: CallerDep) -> Chat:
    context = ChatContext(
        caller,
        product.server,
        product.service(Searches),
        product.people,
        product.photos,
        product.service(Previews),
    )
    return Chat(context, Conversations(product.store.documents, caller.owner))


@router.post(
    "/api/chat", responses=problems(409, 503), openapi_extra=example(message=f"{PERSON_A} to {PERSON_B}")
)
async def send_message(
    body: Message, product: ProductDep, caller: CallerDep, key: IdempotencyKey = None
) -> ChatReply:
    """Say something, such as "Ada Example to Bo Sample", "why Cy?" or "shorter". It may start a search."""
    product.service(_message_limit).take(caller.client)
    return await _chat(product, caller).answer(body, key or None)


@router.get("/api/chat/{conversation_id}")
async def get_conversation(conversation_id: str, product: ProductDep, caller: CallerDep) -> Transcript:
    """One of the caller's own conversations. It is kept for 30 days after its last message."""
    return await _chat(product, caller).transcript(conversation_id)


@router.get("/", include_in_schema=False)
async def chat_page(page: PageDep, request: Request) -> Response:
    if not page.status.may_search:
        return page.render("sign-in.html")
    return page.render(
        "chat.html",
        resuming=bool(request.query_params.get("c")),
        examples=page.status.examples or _REAL_EXAMPLES,
        most_usd=price_of(page.status.limits.default_budgets, page.status.prices),
    )


def add_to_templates(templates: Environment) -> None:
    templates.filters.update(constraints=held_by, mention=mention)
    templates.globals.update(feature_intents=feature_intents(), longest_message=LONGEST_MESSAGE)
