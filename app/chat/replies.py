"""What the chat is sent, and what it sends back."""

from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from app.chat.parser import LONGEST_MESSAGE
from app.service.views import SearchView
from app.shapes import Shape

Id = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[\w-]+$")]


class Message(Shape):
    model_config = ConfigDict(extra="forbid")

    message: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_MESSAGE)
    ]
    conversation_id: Id | None = None
    """Null starts a conversation. So does one that has expired."""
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


class PreviewOrder(Shape):
    """The two people to ask `GET /api/leads` about. Nothing in its answer is verified."""

    a: str
    b: str


class ReelOrder(Shape):
    search_id: str
    seconds: int | None
    brief: str | None


class HalfPair(Shape):
    """One end of a search. The next name that is sent alone becomes the other."""

    a: str | None = None
    b: str | None = None

    def completed_by(self, name: str) -> tuple[str, str]:
        return self.a or name, self.b or name


class Offer(Shape):
    """A reply, apart from its search."""

    reply: str
    choices: tuple[Choice, ...] = ()
    preview: PreviewOrder | None = None
    """In demo mode, real names get this in place of a search."""
    reel: ReelOrder | None = None
    """The reel that was asked for. The chat does not start it."""
    waiting: HalfPair | None = None


class Reply(Offer):
    search: SearchView | None = None
    """Null unless one began."""


class ChatReply(Reply):
    conversation_id: str
