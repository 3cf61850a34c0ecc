"""The caller of a chat message, and the services that may be used to answer it."""

from dataclasses import dataclass

from app.chains.previews import Previews
from app.chains.service import Searches
from app.common.callers import Caller
from app.names.lookup import People
from app.photos.gallery import Photos
from app.wiring import ServerView


@dataclass(frozen=True)
class ChatContext:
    caller: Caller
    server: ServerView
    searches: Searches
    people: People
    photos: Photos
    leads: Previews
    idempotency_key: str | None = None
    """For the search that the message may start."""
