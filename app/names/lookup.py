"""Turns a caller's names into people, within their limits and without those who are forgotten."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from app.common.callers import Caller, ClientRateLimiter
from app.common.rate_limits import Requester, on_behalf_of
from app.errors import BadInput, Busy, ServiceError
from app.evidence.people import Person, UnresolvedName, fold
from app.names.resolver import NameResolver
from app.store import Store

# Most of a minute, for Wikimedia's rate limit to free a call, yet less than a proxy's usual timeout.
LONGEST_WAIT_SECONDS = 55.0
_LONGEST_BATCH_WAIT_SECONDS = 1800.0
_RETRY_SECONDS = 30


class People:
    def __init__(self, names: NameResolver, store: Store, lookups: ClientRateLimiter, *, demo: bool) -> None:
        self._names = names
        self._evidence = store.evidence
        self._lookups = lookups
        self._demo = demo

    async def suggest(self, caller: Caller, text: str) -> list[Person]:
        self.admit(caller)
        with on_behalf_of(Requester(caller.owner)):
            people = await self._names.suggest(text)
        forgotten = await self._evidence.forgotten(people)
        return [person for person in people if person not in forgotten]

    async def resolve(
        self,
        caller: Caller,
        typed: Sequence[str],
        *,
        as_typed: bool = False,
        seconds: float = LONGEST_WAIT_SECONDS,
    ) -> list[Person]:
        """One person for each name or id. Raises UnresolvedName, with choices, or other BadInput.

        Raises Busy if our own queue for Wikimedia holds the names for `seconds`.
        """
        self.admit(caller)
        return await self._resolve(caller, typed, as_typed, seconds)

    @asynccontextmanager
    async def asking(self, caller: Caller) -> AsyncIterator[NameResolver]:
        """For finding the names in a message or a file. It counts as one look-up, and may raise Busy."""
        self.admit(caller)
        async with _in_the_queue(caller, LONGEST_WAIT_SECONDS):
            yield self._names

    async def among(self, caller: Caller, texts: Sequence[str]) -> list[str]:
        """Those that are surely people. None is if Wikidata fails, since this only tips a choice."""
        with suppress(ServiceError, Busy):
            async with self.asking(caller) as names:
                return await names.people_among(texts)
        return []

    async def ends(self, caller: Caller, a: str, b: str, *, as_typed: bool) -> tuple[Person, Person]:
        """The two ends of a search. Only a failure counts as a look-up, since a search has its own limit."""
        self._lookups.check(caller.client)
        try:
            require_two_names(a, b)
            first, second = await self._resolve(caller, [a, b], as_typed, LONGEST_WAIT_SECONDS)
            require_two_people(first, second)
        except BadInput:
            self._lookups.take(caller.client)
            raise
        return first, second

    async def listed(self, caller: Caller, typed: Sequence[str], *, as_typed: bool) -> list[Person]:
        """`resolve` for a batch, which has its own limit and keeps nobody waiting."""
        return await self._resolve(caller, typed, as_typed, _LONGEST_BATCH_WAIT_SECONDS)

    async def to_avoid(self, caller: Caller, typed: Sequence[str], *, as_typed: bool) -> list[Person]:
        """Only someone sighted can be in a chain, so a name that the store holds means those people."""
        sighted = {text: await self.sighted(text) for text in typed}
        unseen = [text for text, people in sighted.items() if not people]
        resolved = await self.resolve(caller, unseen, as_typed=as_typed) if unseen else []
        return [*(person for people in sighted.values() for person in people), *resolved]

    async def named(self, caller: Caller, typed: Sequence[str], *, as_typed: bool) -> list[Person]:
        """`resolve`, but a result's name for someone who has no Wikidata id will do too."""
        references = []
        for text in typed:
            sighted = await self.sighted(text)
            references.append(sighted[0].id if len(sighted) == 1 and not sighted[0].wikidata_id else text)
        return await self.resolve(caller, references, as_typed=as_typed) if typed else []

    def admit(self, caller: Caller) -> None:
        caller.require_entry()
        self._lookups.take(caller.client)

    async def sighted(self, text: str) -> list[Person]:
        person = await self._evidence.person(text)
        return [person] if person else await self._evidence.people_named(text)

    async def _resolve(
        self, caller: Caller, typed: Sequence[str], as_typed: bool, seconds: float
    ) -> list[Person]:
        # Someone with no Wikidata id is known only to the store, by the id that results give them.
        stored = {text: await self._evidence.person(text) for text in typed if text.startswith("rek:")}
        rest = [text for text in typed if not stored.get(text)]
        try:
            async with _in_the_queue(caller, seconds):
                resolved = iter(await self._names.resolve(rest, as_typed=as_typed))
        except UnresolvedName as error:
            raise await self._explained(error) from None
        people = [stored.get(text) or next(resolved) for text in typed]
        await self._evidence.refuse_forgotten(people)
        return people

    async def _explained(self, error: UnresolvedName) -> UnresolvedName:
        forgotten = await self._evidence.forgotten(error.choices)
        choices = [person for person in error.choices if person not in forgotten]
        message = error.message
        if self._demo and error.code == "unknown_name":
            message = (
                f"“{error.typed}” is not in the demo's invented cast. "
                "For two real people, the chat gives an unverified preview."
            ) + (" Or did you mean one of these?" if choices else "")
        return UnresolvedName(error.code, message, typed=error.typed, choices=choices)


@asynccontextmanager
async def _in_the_queue(caller: Caller, seconds: float) -> AsyncIterator[None]:
    try:
        with on_behalf_of(Requester(caller.owner)):
            async with asyncio.timeout(seconds):
                yield
    except TimeoutError:
        message = (
            "The names could not be checked, because too many requests are waiting in this server's "
            "queue for Wikimedia. Try again in a minute. Setting SAMEFRAME_CONTACT allows more calls."
        )
        raise Busy("queue_full", message, _RETRY_SECONDS) from None


def require_two_names(a: str, b: str) -> None:
    if fold(a) and fold(a) == fold(b):
        raise BadInput("same_person", f"Both names are “{a}”. Name two different people.")


def require_two_people(a: Person, b: Person) -> None:
    if are_one(a, b):
        raise BadInput("same_person", f"Both names mean {a.name}. Name two different people.")


def require_not_avoided(
    ends: Sequence[Person], avoided: Sequence[Person], role: str = "one end of the chain"
) -> None:
    if end := next((end for end in ends for person in avoided if are_one(end, person)), None):
        raise BadInput("avoids_an_end", f"{end.name} is {role}, so cannot be avoided.")


def require_passable(via: Sequence[Person], ends: Sequence[Person], avoided: Sequence[Person]) -> None:
    for index, person in enumerate(via):
        reasons = {"is one end of it": ends, "is to be avoided": avoided, "is named twice": via[:index]}
        for reason, others in reasons.items():
            if any(are_one(person, other) for other in others):
                raise BadInput("bad_via", f"The chain cannot go via {person.name}, who {reason}.")


def are_one(a: Person, b: Person) -> bool:
    """By id, unless one of them is only a name as typed."""
    unresolved = a.id.startswith("name:") or b.id.startswith("name:")
    return a.id == b.id or (unresolved and bool(a.names & b.names))
