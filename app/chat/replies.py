"""The chat's request and reply bodies, and its stock replies."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from pydantic import Field, StringConstraints

from app.chains.views import SearchView
from app.chat import intents
from app.chat.constraints import Constraints, in_words
from app.chat.intents import Command, FindChain, Intent, Unclear, feature_intents
from app.chat.parser import LONGEST_MESSAGE
from app.common.shapes import Shape
from app.evidence.people import Person, UnresolvedName
from app.evidence.views import PersonView
from app.jobs.views import NewJob
from app.names.spotting import bare_name, mention, reference
from app.search.request import LONGEST_NAME
from app.wiring import ServerView

Id = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[\w-]+$")]
Rewording = Callable[[str], str]
"""Gives a message again, with this mention in place of a name that was not clear."""

_MAX_EXAMPLES = 3
_WHICH = "Who do you mean?"
_HOW_TO_ASK = "Name two public figures and I will look for a chain of photos between them."
_FOLLOW_UPS = ("why X?", "without X", "shorter", "stronger", "another one", "swap", "keep going", "now to Z")
_HOW_TO_STEER = (
    "To steer a search, add “via X”, “only free photos”, “for at most $0.10”, or a period in whole years "
    "such as “between 2005 and 2015”."
)
_WHAT_PHOTOS_SAY = (
    "Photos cannot tell me that. A chain shows only that each pair was recognised in one public picture: "
    "not that they spoke, knew each other or had any personal relationship."
)


class Message(NewJob):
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

    def __init__(self, reply: Reply, *, is_understood: bool = True) -> None:
        """A message that is not understood may yet be a misspelt command, or one that a model can read."""
        self.reply, self.is_understood = reply, is_understood


def constraint_views(held: Constraints) -> tuple[ConstraintView, ...]:
    return tuple(ConstraintView(kind=c.kind, label=c.label, message=f"Drop “{c.phrase}”") for c in held)


def lifting_choices(constraints: Constraints) -> tuple[Choice, ...]:
    return tuple(Choice(label=f"Drop “{c.label}”", message=c.message) for c in constraint_views(constraints))


def ask_which(people: Sequence[Person | PersonView], message_with: Rewording, text: str = _WHICH) -> AskBack:
    choices = tuple(
        Choice(label=p.name, description=p.description or p.wikidata_id, message=message_with(mention(p)))
        for p in people
    )
    return AskBack(Reply(reply=text, choices=choices))


def name_problem(error: UnresolvedName) -> str:
    if error.code != "unknown_name":
        return error.message
    advice = "Did you mean:" if error.choices else "Check the spelling."
    return f"I know of nobody called “{error.typed}”. {advice}"


def with_examples(text: str, server: ServerView) -> Reply:
    messages = (f"{a} → {b}" for a, b in server.examples[:_MAX_EXAMPLES])
    return Reply(reply=text, choices=tuple(Choice(label=message, message=message) for message in messages))


def help_reply(server: ServerView, opening: str = "") -> Reply:
    *most, last = (f"“{phrase}”" for phrase in (*_FOLLOW_UPS, *(each.phrase for each in feature_intents())))
    follow_ups = f"After a search you can say {', '.join(most)} or {last}. “Stop” ends one that is running."
    more = "If you know a photo that it missed, say “I have a photo”. For a list, say “many at once”."
    return with_examples(f"{opening} {_HOW_TO_ASK}\n{follow_ups} {_HOW_TO_STEER} {more}".lstrip(), server)


def unclear(intent: Unclear, server: ServerView, wikidata_failed: bool) -> Reply:
    """A wrong search costs money, so it offers the likeliest one as a button."""
    why = " Wikidata is not answering, so I could not look for names." if wikidata_failed else ""
    text = f"I have started nothing.{why}"
    if intent.limit:
        text += f" I did not understand “{intent.limit}”, which may be a limit. {_HOW_TO_STEER}"
    elif not intent.names:
        return help_reply(server, text)
    elif not (intent.held_back or wikidata_failed):
        text += " I am not sure that you are asking for a chain of photos."
    label = f"{'Link' if intent.names[1:] else 'Go on with'} {' and '.join(map(bare_name, intent.names))}"
    about = "Without that limit" if intent.limit else in_words(intent.stated) or None
    search = Choice(label=label, description=about, message=FindChain(intent.names, intent.stated).message)
    return Reply(reply=text, choices=(search,) if intent.names else ())


def stock_reply(intent: Intent, server: ServerView) -> Reply | None:
    """To what the chat answers in words alone, or leaves to another page."""
    match intent:
        case intents.Relationship(names, stated):
            offer = Choice(label="Look for photos that link them", message=FindChain(names, stated).message)
            return Reply(reply=_WHAT_PHOTOS_SAY, choices=(offer,) if names else ())
        case intents.ManyPeople(names, stated, to):
            how = "I have filled in these names. Check them," if names else "Paste the names,"
            text = f"A list has a page of its own. {how} and set one budget for them all."
            text += f" The list will not be searched {in_words(stated)}." if stated else ""
            path = with_query("/batches", people="\n".join(map(reference, names)), to=reference(to))
            return Reply(reply=text, link=PageLink(label="Link many people at once", path=path))
        case intents.Explore(name):
            text = "Explore draws who has been seen with whom in earlier searches."
            label = f"Explore around {bare_name(name)}" if name else "Explore"
            path = with_query("/explore", name=reference(name)[:LONGEST_NAME])
            return Reply(reply=text, link=PageLink(label=label, path=path))
        case Command.HISTORY:
            text = "Your searches are listed on a page of their own, each as it stands now."
            return Reply(reply=text, link=PageLink(label="History", path="/history"))
    return help_reply(server) if intent is Command.HELP else None


def with_query(path: str, **query: str) -> str:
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


def ask_before_spending(anyway: str, again: str) -> AskBack:
    """`anyway` and `again` are the message with its names marked "as typed", and as it was."""
    choices = (
        Choice(label="Check the names again", description=again, message=again),
        Choice(label="Search anyway", description="As typed. This may cost money.", message=anyway),
    )
    text = "Wikidata is not answering, so I cannot check the names. Nothing has been spent. What shall I do?"
    return AskBack(Reply(reply=text, choices=choices))
