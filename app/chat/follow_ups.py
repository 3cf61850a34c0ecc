"""Answers a message about an earlier search, such as "why X?", "without X" or "shorter"."""

from collections.abc import Callable
from functools import partial

from app.chains.views import FollowUp, NewSearch, SearchView
from app.chat import replies
from app.chat.constraints import Constraints, applied, are_same, combined, held_by, in_words
from app.chat.context import ChatContext
from app.chat.intents import FeatureIntent, FindChain, SearchAgain, Share, SupplyPhoto, Why
from app.chat.interpretations import choose_interpretation
from app.chat.mentions import Pair, bare_name, is_unchecked, mention, reference
from app.chat.replies import AskBack, Choice, PageLink, Reply
from app.chat.state import State, Topic
from app.chat.steering import ConstraintCheck, histories
from app.chat.why import explain, explain_chain, explain_hops, find_people
from app.errors import BadInput, Forbidden, Refusal
from app.evidence.people import UnresolvedName
from app.evidence.views import PersonView
from app.search.request import LONGEST_NAME, Goal, Options, is_an_address

_MAX_UNDONE = 50
_STARTING = {
    "any": "Looking for a chain",
    "shorter": "Looking for a chain with fewer hops",
    "stronger": "Looking for a chain whose weakest hop scores higher",
    "another": "Looking for a different chain",
}
_FILES = {
    "zip": (
        "Download the evidence pack",
        "It has a report, the hashes and the freely licensed pictures.",
    ),
    "graphml": (
        "Download the GraphML",
        "It is for Gephi or NetworkX. Each edge has its photo and score.",
    ),
    "csv": ("Download the CSV", "It has a row for each hop."),
    "json": ("Download the JSON", "It holds the search as the API gives it."),
}
_HOW_TO_SUPPLY = (
    "Say “Here is a photo of X and Y:”, and then the address of the picture, its Commons file or its article."
)
_WHICH_PHOTO = "Use the button under the photo, so that I know which one you mean."


class FollowUpHandler:
    def __init__(self, context: ChatContext, topic: Topic, search: SearchView) -> None:
        self._context = context
        self._topic = topic
        self._state = topic.state
        self._search = search
        self._found = topic.found

    async def why(self, intent: Why) -> Reply:
        if intent.name is None:
            return Reply(reply=self._why_this_result())
        name = reference(intent.name)
        for search, history in await histories(self._context, self._topic):
            if len(people := find_people(search, history, name)) > 1:
                return replies.ask_which(people, lambda person: f"why {mention(person)}?", self._search.id)
            if people:
                lines = [explain(people[0], search, history)]
                if search is not self._search and self._search.ended:
                    newly_avoided = {p.id for p in self._search.avoided} - {p.id for p in search.avoided}
                    left_out = people[0].id in newly_avoided
                    latest = "left them out, as you asked, and found" if left_out else "found"
                    lines.append(f"That is from the last chain. The latest search {latest} no other.")
                return Reply(reply="\n".join(lines))
        return Reply(reply=f"Nobody called “{intent.name}” came up in this search.")

    def _why_this_result(self) -> str:
        search = self._search
        if error := search.error:
            return f"{error.message} {error.remedy}".strip()
        if search.chain:
            return explain_chain(search.chain)
        lines = [search.summary] if search.summary else []
        if lines and (constraints := held_by(search)):
            lines.append(f"It searched {in_words(constraints)}.")
        if self._found and self._found.chain:
            lines += ["The last chain that was found:", explain_hops(self._found.chain)]
        return "\n".join(lines) or "There is no chain to explain. Ask “why X?” about anyone who came up."

    def verify(self) -> Reply:
        if not (chain := self._found and self._found.chain):
            return Reply(reply="There is no chain to verify. Any that a search finds is verified already.")
        opening = chain.warning or "It is verified already: Rekognition recognised both people in every hop."
        return Reply(reply=f"{opening}\n{explain_hops(chain)}")

    def share(self, intent: Share) -> Reply:
        search = self._found or self._search
        if not intent.suffix:
            link = PageLink(label="Permanent page", path=f"/s/{search.id}")
            return Reply(reply="The result has a page to share. Its downloads are at the foot.", link=link)
        if not search.ended:
            return Reply(reply="The search is still running. Ask again once it has ended.")
        label, text = _FILES[intent.suffix]
        path = f"/api/searches/{search.id}/export.{intent.suffix}"
        return Reply(reply=text, link=PageLink(label=label, path=path))

    async def again(self, intent: SearchAgain) -> Reply:
        goal = intent.goal
        check = ConstraintCheck(
            self._context, self._topic, "" if goal == "any" else goal, search_id=self._search.id
        )
        constraints = combined(self._state.constraints, await check.checked(intent.stated))
        as_before = goal == "any" and are_same(constraints, held_by(self._search))
        if as_before and self._search.chain and not self._search.rejected_photo_ids:
            goals = ("Shorter", "Stronger", "Another one")
            choices = (Choice(label=each, message=each.lower(), search_id=self._search.id) for each in goals)
            return Reply(
                reply="That search found its chain. What shall I look for next?", choices=tuple(choices)
            )
        search = await self._continue(None if as_before else goal, constraints)
        if as_before:
            return Reply(reply="Going on from where that search left off.", search=search)
        words = in_words(held_by(search)).removesuffix(".")
        joint = "" if not words else " " if goal in ("any", "another") else ", "
        return Reply(reply=f"{_STARTING[goal]}{joint}{words}.", search=search)

    async def take_out(self, photo_id: str | None) -> Reply:
        if photo_id is None:
            return Reply(reply=_WHICH_PHOTO)
        rejection = await self._context.photos.reject(self._context.caller, photo_id)
        self._state.photos_taken_out = (*self._state.photos_taken_out, photo_id)[-_MAX_UNDONE:]
        done = f"That photo is out of the evidence{'' if rejection.for_everyone else ' for your searches'}."
        undo = Choice(
            label="Undo", message="Put the photo back", search_id=self._search.id, photo_id=photo_id
        )
        try:
            search = await self._continue("any", self._state.constraints)
        except Refusal as refusal:
            text = f"{done} I cannot look for another way just now. {refusal.message}"
            return Reply(reply=text, choices=(undo,))
        return Reply(reply=f"{done} Looking for another way.", search=search, choices=(undo,))

    def feature(self, intent: FeatureIntent) -> Reply:
        text, fields = intent.answer(self._found, self._search)
        return Reply(reply=text, **dict(fields))

    async def _continue(self, goal: Goal | None, constraints: Constraints) -> SearchView:
        # A better or a different chain is measured against the last one, whatever has failed since.
        improves = goal not in (None, "any") and self._search.ended
        parent = self._found if improves and self._found else self._search
        changed = not are_same(constraints, held_by(parent))
        search = await self._context.searches.follow_up(
            self._context.caller,
            parent.id,
            FollowUp(goal=goal),
            options=applied(parent.options, constraints) if changed else None,
            idempotency_key=self._context.idempotency_key,
        )
        self._state.turn_to(search)
        return search


async def put_back(context: ChatContext, state: State, photo_id: str | None) -> Reply:
    """That photo, or else the last one that this conversation took out and that is still out."""
    photos, caller = context.photos, context.caller
    for each in [photo_id] if photo_id else reversed(state.photos_taken_out):
        was_out = (await photos.rejection(caller, each)).rejected
        state.photos_taken_out = tuple(other for other in state.photos_taken_out if other != each)
        if was_out and (await photos.restore(caller, each)).rejected:
            return Reply(reply="The operator has taken that photo out for everyone, so it stays out.")
        if was_out:
            return Reply(reply="The photo is back in the evidence.")
    if photo_id:
        return Reply(reply="That photo is not marked wrong, so there is nothing to undo.")
    text = "There is nothing to undo: no photo that was marked wrong here is still out."
    choices = replies.lifting_choices(state.constraints)
    return Reply(reply=f"{text} You can drop a constraint:" if choices else text, choices=choices)


async def supply_photo(
    context: ChatContext, topic: Topic, intent: SupplyPhoto, awaited: tuple[Pair, ...]
) -> Reply:
    """`awaited` holds the names of the message before, if that lacked only the address."""
    try:
        context.caller.require_operator("supply a photo")
    except Forbidden as refusal:
        return Reply(reply=refusal.message)
    state, question, address = topic.state, topic.state.question, intent.address
    ends = ((question.a, question.b),) if question.a and question.b else ()
    pairs = intent.pairs or (ends if intent.of_the_ends else awaited)
    if intent.has_more:
        return Reply(reply="Send one photo at a time.")
    if not address:
        state.photo_of = pairs
        asking = "Send its address: that of the picture, its Commons file or its article."
        return Reply(reply=asking) if pairs else _how_to_supply(demo=context.server.demo)
    if not is_an_address(address):
        return Reply(reply="A photo’s address must be a whole web address, with no password in it.")
    if not pairs:
        choices = (Choice(label=" and ".join(map(bare_name, p)), message=_offer(*p, address)) for p in ends)
        return Reply(reply=f"Which two people does it show? {_HOW_TO_SUPPLY}", choices=tuple(choices))

    a, b = await choose_interpretation(FindChain(pairs), partial(_in_photo, context, topic))
    one = await _in_photo(context, topic, reference(a), lambda p: _offer(mention(p), b, address))
    other = await _in_photo(context, topic, reference(b), lambda p: _offer(a, mention(p), address))
    caller, key, constraints = context.caller, context.idempotency_key, question.constraints
    if parent := topic.search:
        follow = FollowUp(photo_url=address, between=(one.id, other.id))
        changed = None if are_same(constraints, held_by(parent)) else applied(parent.options, constraints)
        search = await context.searches.follow_up(
            caller, parent.id, follow, options=changed, idempotency_key=key
        )
    else:
        options = applied(Options(), state.constraints)
        new = NewSearch(person_a=one.id, person_b=other.id, options=options, photo_url=address)
        search = await context.searches.start(caller, new, idempotency_key=key)
    state.turn_to(search)
    then = f"I will look for a chain from {search.person_a.name} to {search.person_b.name}"
    text = f"Checking that photo for {one.name} and {other.name}. If it passes, {then.removesuffix('.')}."
    return Reply(reply=text, search=search)


async def _in_photo(
    context: ChatContext, topic: Topic, name: str, message: Callable[[PersonView], str] | None = None
) -> PersonView:
    """Part of a name will do for someone who has come up. With `message`, it asks who is meant."""
    if len(name) > LONGEST_NAME:
        raise BadInput("invalid_input", f"A name may have {LONGEST_NAME} characters.")
    searches = await histories(context, topic)
    met = next(filter(None, (find_people(search, history, name) for search, history in searches)), [])
    if len(met) == 1:
        return met[0]
    try:
        if met:
            raise UnresolvedName("ambiguous_name", "Who do you mean?", typed=name)
        [person] = await context.people.named(context.caller, [name], as_typed=False)
    except UnresolvedName as error:
        if message and (people := met or list(map(PersonView.of, error.choices))):
            raise AskBack(replies.ask_which(people, message, topic.state.search_id)) from None
        raise
    if is_unchecked(person):
        raise AskBack(Reply(reply="Wikidata is not answering, so I cannot check the names. Try again soon."))
    return PersonView.of(person)


def _how_to_supply(*, demo: bool) -> Reply:
    text = f"{_HOW_TO_SUPPLY} It counts only if it passes the checks that every photo does."
    if not demo:
        return Reply(reply=text)
    from app.demo import Demo

    (a, b), address = Demo.supplied_example
    about = "An example, which the demo’s searches cannot find"
    example = Choice(label=f"A photo of {a} and {b}", description=about, message=_offer(a, b, address))
    return Reply(reply=text, choices=(example,))


def _offer(a: str, b: str, address: str) -> str:
    return f"Here is a photo of {a} and {b}: {address}"
