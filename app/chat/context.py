"""The caller of a chat message, and the services that may be used to answer it."""

from dataclasses import dataclass

from app.common.callers import Caller
from app.service.leads import Leads
from app.service.people import People
from app.service.photos import Photos
from app.service.searches import Searches
from app.service.status import ServerView


@dataclass(frozen=True)
class ChatContext:
    caller: Caller
    server: ServerView
    searches: Searches
    people: People
    photos: Photos
    leads: Leads
    idempotency_key: str | None = None
    """For the search that the message may start."""
