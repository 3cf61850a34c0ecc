"""The chat's request and reply bodies, and its stock replies."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from pydantic import ConfigDict, Field, StringConstraints

from app.chains.views import SearchView
from app.chat.constraints import Constraints
from app.chat.intents import feature_intents
from app.chat.mentions import Pair
from app.chat.parser import LONGEST_MESSAGE
from app.common.shapes import Shape
from app.evidence.views import PersonView
from app.search.request import LONGEST_NAME
from app.wiring import ServerView

Id = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[\w-]+$")]

_MAX_EXAMPLES = 3
_HOW_TO_ASK = "Name two public figures and I will look for a chain of photos between them."
_FOLLOW_UPS = ("why X?", "without X", "shorter", "stronger", "another one", "swap", "keep going", "now to Z")
_WHAT_PHOTOS_SAY = (
    "Photos cannot tell me that. A chain shows only that each pair was recognised in one public picture: "
    "not that they spoke, knew each other or had any personal relationship."
)


class Message(Shape):
    model_config = ConfigDict(extra="forbid")

    message: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_MESSAGE)
    ]
    conversation_id: Id | None = None
    """Null starts a conversation. So does an unused id, which it keeps if that has 16 characters or more."""
    search_id: Id | None = None
    """The search that a follow-up is about. Null means the conversation's latest."""
    photo_id: Id | None = None
    """The photo that "this photo is wrong" or "put the photo back" is about."""


class Choice(Shape):
    """Something to click. To take it, send its `message`, `searchId` and `photoId`."""

    label: str
    description: str | None = None
    message: str
    search_id: str | None = None
    photo_id: str | None = None


class PageLink(Shape):
    label: str
    path: str
    """Of a page or a file on this server."""


class PreviewOrder(Shape):
    """The two people to ask `GET /api/leads` about. Nothing in its answer is verified."""

    a: str
    b: str


class HalfPair(Shape):
    """One end of a search. The next name that is sent alone becomes the other."""

    a: str | None = None
    b: str | None = None


class ConstraintView(Shape):
    """Something that the conversation's searches obey."""

    kind: str
    """Such as `avoid`."""
    label: str
    message: str
    """Send this to remove it."""


if TYPE_CHECKING:
    _FeatureFields = Shape
else:
    _FeatureFields = type("FeatureFields", (*(intent.reply_type for intent in feature_intents()), Shape), {})


class Offer(_FeatureFields):
    """A reply, apart from its search."""

    reply: str
    choices: tuple[Choice, ...] = ()
    preview: PreviewOrder | None = None
    """In demo mode, real names get this in place of a search."""
    waiting: HalfPair | None = None
    link: PageLink | None = None


class Reply(Offer):
    search: SearchView | None = None
    """Null unless one began."""


class ChatReply(Reply):
    conversation_id: str
    constraints: tuple[ConstraintView, ...] = ()
    """What the next search will obey."""


class AskBack(Exception):
    """Ends the handling of a message with a question. Nothing has been spent."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def constraint_views(constraints: Constraints) -> tuple[ConstraintView, ...]:
    return tuple(
        ConstraintView(kind=each.kind, label=each.label, message=f"Drop “{each.phrase}”")
        for each in constraints
    )


def lifting_choices(constraints: Constraints) -> tuple[Choice, ...]:
    return tuple(
        Choice(label=f"Drop “{view.label}”", message=view.message) for view in constraint_views(constraints)
    )


def ask_which(
    people: Sequence[PersonView], message: Callable[[PersonView], str], search_id: str | None
) -> Reply:
    choices = (
        Choice(
            label=person.name, description=person.description, message=message(person), search_id=search_id
        )
        for person in people
    )
    return Reply(reply="Who do you mean?", choices=tuple(choices))


def with_examples(text: str, server: ServerView) -> Reply:
    messages = (f"{a} → {b}" for a, b in server.examples[:_MAX_EXAMPLES])
    return Reply(reply=text, choices=tuple(Choice(label=message, message=message) for message in messages))


def help_reply(server: ServerView, opening: str = "") -> Reply:
    *most, last = (f"“{phrase}”" for phrase in (*_FOLLOW_UPS, *(each.phrase for each in feature_intents())))
    follow_ups = f"After a search you can say {', '.join(most)} or {last}. “Stop” ends one that is running."
    follow_ups += (
        " To steer one, add “via X”, “only free photos”, “between 2005 and 2015” or “for at most $0.10”."
    )
    follow_ups += " If you know a photo that it missed, say “I have a photo”."
    follow_ups += " For a whole list of people, say “many at once”."
    return with_examples(f"{opening} {_HOW_TO_ASK}\n{follow_ups}".lstrip(), server)


def how_to_steer() -> Reply:
    return Reply(
        reply="I did not understand all of that, so I have changed nothing. I can search with “only free "
        "photos”, in whole years such as “between 2005 and 2015” or “since 2010”, and “for at most $0.10”. "
        "“Any licence”, “any year” and “no budget” remove those."
    )


def many_at_once(people: Sequence[str] = (), to: str = "", *, unused: str = "") -> Reply:
    """`unused` names constraints, which the page does not take."""
    how = "I have filled in these names. Check them," if people else "Paste the names or choose a CSV file,"
    text = f"A list has a page of its own. {how} and set one budget for them all."
    if unused:
        text += f" The list will not be searched {unused}."
    path = _with_query("/batches", people="\n".join(people), to=to)
    return Reply(reply=text, link=PageLink(label="Link many people at once", path=path))


def history() -> Reply:
    text = "Your searches are listed on a page of their own, each as it stands now."
    return Reply(reply=text, link=PageLink(label="History", path="/history"))


def explore(name: str) -> Reply:
    text = "Explore draws who has been seen with whom in earlier searches, and offers that as GraphML."
    path = _with_query("/explore", name=name[:LONGEST_NAME])
    return Reply(reply=text, link=PageLink(label=f"Explore around {name}" if name else "Explore", path=path))


def _with_query(path: str, **query: str) -> str:
    return f"{path}?{urlencode({name: value for name, value in query.items() if value})}".removesuffix("?")


def no_search_yet(server: ServerView) -> Reply:
    return with_examples(f"There is no search to follow up yet. {_HOW_TO_ASK}", server)


def only_a_preview(server: ServerView) -> Reply:
    text = (
        "This is only a preview, and the demo cannot verify it, because it cannot recognise real people. "
        "To verify it, put AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in .env, restart, and name the two "
        "again. Here you can say “now to Z” or “swap”, or try the demo’s cast."
    )
    return with_examples(text, server)


def ask_before_spending(anyway: str, again: str, search_id: str | None = None) -> Reply:
    """`anyway` and `again` are the message with its names marked "as typed", and as it was."""
    choices = (
        Choice(label="Check the names again", description=again, message=again, search_id=search_id),
        Choice(
            label="Search anyway",
            description="With the names as typed. This may cost money.",
            message=anyway,
            search_id=search_id,
        ),
    )
    text = "Wikidata is not answering, so I cannot check the names. Nothing has been spent. What shall I do?"
    return Reply(reply=text, choices=choices)


def relationship_reply(pair: Pair | None) -> Reply:
    offer = [Choice(label="Look for photos that link them", message=" → ".join(pair))] if pair else []
    return Reply(reply=_WHAT_PHOTOS_SAY, choices=tuple(offer))
