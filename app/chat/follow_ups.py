"""Answers a message about an earlier search, such as "why X?", "without X" or "shorter"."""

from contextlib import suppress

from app.chains.views import FollowUp, NewSearch, SearchView
from app.chat import replies
from app.chat.constraints import Constraint, Constraints, applied, combined, held_by, in_words
from app.chat.conversations import State, Story, Topic
from app.chat.intents import Command, FeatureIntent, Intent, Lift, SearchAgain, Share, SupplyPhoto, Why
from app.chat.new_search import checked
from app.chat.replies import Choice, PageLink, Reply
from app.common.wording import count, score
from app.errors import Conflict, Forbidden, NotFound, Refusal
from app.evidence.verdicts import headline, remaining_hop
from app.evidence.views import ChainView, HopView, PersonView
from app.exports.formats import EVIDENCE_FORMATS
from app.names.spotting import bare_name, is_unchecked, names_part_of, reference
from app.search.request import Options, is_an_address
from app.surveys.service import Surveys

_MAX_UNDONE = 50
_MAX_COMPANIONS = 3
_STARTING = {
    None: "Going on from where that search left off",
    "any": "Looking for a chain",
    "shorter": "Looking for a chain with fewer hops",
    "stronger": "Looking for a chain whose weakest hop scores higher",
    "another": "Looking for a different chain",
}
_NEXT_STEPS = {"still_running": ("Stop",), "already_found": ("Shorter", "Stronger", "Another one")}
_HOW_TO_SUPPLY = (
    "Say “Here is a photo of X and Y:”, and then the address of the picture, its Commons file or its article."
)


async def answer(topic: Topic, intent: Intent, photo_id: str | None) -> Reply:
    match intent:
        case Command.STOP:
            return await _stop(topic)
        case Command.PUT_BACK:
            return await _put_back(topic, photo_id)
        case Lift():
            return _lift(topic.state, intent)
        case SupplyPhoto():
            return await _supply_photo(topic, intent)
    if topic.search:
        return await _about(topic, topic.search, intent, photo_id)
    return (replies.only_a_preview if topic.state.previewed else replies.no_search_yet)(topic.server)


async def _about(topic: Topic, search: SearchView, intent: Intent, photo_id: str | None) -> Reply:
    match intent:
        case Why(None):
            return Reply(reply=_why_this_result(search, topic.found))
        case Why(str() as name):
            return await _why(topic, search, name)
        case SearchAgain():
            return await _again(topic, search, intent)
        case Share(suffix):
            return _share(search if search.in_doubt else topic.found or search, suffix)
        case FeatureIntent():
            # "Make it upright" is about the reel that was last asked for, even on an earlier card.
            if topic.state.feature_search_id and not topic.by_button:
                await topic.load(topic.state.feature_search_id)
            text, fields = intent.answer(topic.found, search)
            if topic.found and any(value for _, value in fields):
                topic.state.feature_search_id = topic.found.id
            return Reply(reply=text, **dict(fields))
        case Command.TAKE_OUT:
            return await _take_out(topic, search, photo_id)
        case Command.CONFIRM if search.in_doubt or search.verdict == "in_doubt":
            return await _again(topic, search, SearchAgain(None))
    return _verify(search, topic.found)


async def _again(topic: Topic, search: SearchView, intent: SearchAgain) -> Reply:
    goal = intent.goal
    stated = await checked(topic, intent.stated, {None: "keep going", "any": ""}.get(goal, goal) or "")
    constraints = combined(topic.question.constraints, stated)
    # A new budget asks for no other chain, so the search goes on with the goal that it had.
    as_before = _of_the_chain(constraints) == _of_the_chain(held_by(search))
    goal = None if goal == "any" and as_before else goal
    try:
        if goal is None and as_before and search.verdict == "stands":
            raise Conflict("already_found", "That search found its chain.")
        began = await _continue(topic, search, FollowUp(goal=goal), constraints)
    except Conflict as conflict:
        # No search can begin, but what was asked of the next one still holds.
        topic.state.constrain(combined(topic.state.constraints, stated))
        noted = f" From the next search on, I will search {in_words(stated)}." if stated else ""
        labels = _NEXT_STEPS.get(conflict.code, ())
        choices = tuple(Choice(label=label, message=label, search_id=search.id) for label in labels)
        return Reply(reply=conflict.message + noted, choices=choices)
    words = in_words(held_by(began)).removesuffix(".")
    joint = "" if not words else " " if goal in ("any", "another") else ", "
    return Reply(reply=f"{_STARTING[goal]}{joint}{words}.", search=began)


def _of_the_chain(constraints: Constraints) -> list[Constraint]:
    return sorted((each for each in constraints if each.kind != "usd"), key=lambda each: each.kind)


async def _continue(topic: Topic, search: SearchView, follow: FollowUp, under: Constraints) -> SearchView:
    # A better or a different chain is measured against the last one, whatever has failed since.
    improves = follow.goal not in (None, "any") and search.ended
    parent = topic.found if improves and topic.found else search
    options = applied(parent.options, under) if under != held_by(parent) else None
    follow = follow.model_copy(update={"callback_url": topic.callback_url})
    began = await topic.searches.follow_up(
        topic.caller, parent.id, follow, options=options, idempotency_key=topic.idempotency_key
    )
    topic.began(began)
    return began


def _share(search: SearchView, suffix: str | None) -> Reply:
    if not suffix:
        link = PageLink(label="Permanent page", path=f"/s/{search.id}")
        return Reply(reply="The result has a page to share. Its downloads are at the foot.", link=link)
    if not search.ended:
        return Reply(reply="The search is still running. Ask again once it has ended.")
    [format] = (each for each in EVIDENCE_FORMATS if each.extension == suffix)
    link = PageLink(label=f"Download: {format.label}", path=f"/api/searches/{search.id}/export.{suffix}")
    return Reply(reply=format.description, link=link)


def _verify(search: SearchView, found: SearchView | None) -> Reply:
    if search.in_doubt and search.unconfirmed_chain:
        text = f"It is not confirmed. {search.unconfirmed_reason}\n{_hops(search.unconfirmed_chain)}"
        confirm = Choice(label="Confirm with one more search", message="confirm it", search_id=search.id)
        return Reply(reply=text, choices=(confirm,))
    if not (chain := found and found.chain):
        return Reply(reply="There is no chain to verify. Any that a search finds is verified already.")
    opening = chain.warning or "It is verified already: Rekognition recognised both people in every hop."
    return Reply(reply=f"{opening}\n{_hops(chain)}")


async def _stop(topic: Topic) -> Reply:
    stopped = False
    searches = {*(turn.search_id for turn in topic.turns), topic.search.id if topic.search else None}
    surveys = {turn.link.path.partition("/surveys/")[2] for turn in topic.turns if turn.link}
    for kind, ids in ((topic.searches, searches), (topic.product.service(Surveys), surveys)):
        for job_id in filter(None, ids):
            with suppress(NotFound):
                if not (await kind.job(job_id)).status.ended:
                    stopped |= (await kind.cancel(topic.caller, job_id)).status == "cancelled"
    return Reply(reply="Stopped. Nothing more will be spent." if stopped else "No search is running.")


def _lift(state: State, intent: Lift) -> Reply:
    """It spends nothing: the user says when to search again."""
    if not (held := state.constraints):
        return Reply(reply="There are no constraints to remove.")
    lifted = list(held) if intent.which is None else []
    for stated in intent.which or ():
        meant = [each for each in held if each.kind == stated.kind]
        if stated.names_people and stated.value:
            exact = [each for each in meant if each.subject == stated.subject]
            meant = exact or [each for each in meant if names_part_of(bare_name(stated.value), each.value)]
        if len(meant) != 1:
            text = "Which do you mean?" if meant else "That is not one of the constraints. These are:"
            return Reply(reply=text, choices=replies.lifting_choices(tuple(meant) or held))
        lifted += meant
    state.constrain(tuple(each for each in held if each not in lifted))
    if state.draft or state.previewed or not state.question.a:
        return Reply(reply="Done.")
    again = Choice(label="Search again", message="search again", search_id=state.search_id)
    return Reply(reply="That applies from the next search.", choices=(again,))


async def _take_out(topic: Topic, search: SearchView, photo_id: str | None) -> Reply:
    if photo_id is None:
        return Reply(reply="Use the button under the photo, so that I know which one you mean.")
    rejection = await topic.product.photos.reject(topic.caller, photo_id)
    topic.state.photos_taken_out = (*topic.state.photos_taken_out, photo_id)[-_MAX_UNDONE:]
    done = f"That photo is out of the evidence{'' if rejection.for_everyone else ' for your searches'}."
    undo = Choice(label="Undo", message="Put the photo back", search_id=search.id, photo_id=photo_id)
    try:
        began = await _continue(topic, search, FollowUp(goal="any"), topic.question.constraints)
    except Refusal as refusal:
        text = f"{done} I cannot look for another way just now. {refusal.message}"
        return Reply(reply=text, choices=(undo,))
    return Reply(reply=f"{done} Looking for another way.", search=began, choices=(undo,))


async def _put_back(topic: Topic, photo_id: str | None) -> Reply:
    """That photo, or else the last one that this conversation took out and that is still out."""
    photos, caller, state = topic.product.photos, topic.caller, topic.state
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


async def _supply_photo(topic: Topic, intent: SupplyPhoto) -> Reply:
    awaited, topic.state.photo_of = next(iter(topic.state.photo_of), ()), ()
    try:
        topic.caller.require_operator("supply a photo")
    except Forbidden as refusal:
        return Reply(reply=refusal.message)
    question = topic.question
    ends = (question.a, question.b) if question.a and question.b else ()
    names = intent.names or (ends if intent.of_the_ends else awaited)
    if not intent.addresses:
        topic.state.photo_of = (names,)
        asking = "Send its address: that of the picture, its Commons file or its article."
        return Reply(reply=asking) if names else _how_to_supply(demo=topic.server.demo)
    address, *more = intent.addresses
    if more or not is_an_address(address):
        return Reply(reply="Send one photo at a time, by its whole web address, with no password in it.")
    if not names:
        label = " and ".join(map(bare_name, ends))
        them = (Choice(label=label, message=_offer(*ends, address)),) if ends else ()
        return Reply(reply=f"Which two people does it show? {_HOW_TO_SUPPLY}", choices=them)
    [one] = await topic.who(names[0], lambda name: _offer(name, names[1], address))
    [other] = await topic.who(names[1], lambda name: _offer(names[0], name, address))
    if is_unchecked(one) or is_unchecked(other):
        return Reply(reply="Wikidata is not answering, so I cannot check the names. Try again soon.")
    if topic.search:
        follow = FollowUp(photo_url=address, between=(one.id, other.id))
        search = await _continue(topic, topic.search, follow, question.constraints)
    else:
        options = applied(Options(), topic.state.constraints)
        new = NewSearch(
            person_a=one.id,
            person_b=other.id,
            options=options,
            photo_url=address,
            callback_url=topic.callback_url,
        )
        search = await topic.searches.start(topic.caller, new, idempotency_key=topic.idempotency_key)
        topic.began(search)
    then = f"I will look for a chain from {search.person_a.name} to {search.person_b.name}"
    text = f"Checking that photo for {one.name} and {other.name}. If it passes, {then.removesuffix('.')}."
    return Reply(reply=text, search=search)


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


def _why_this_result(search: SearchView, found: SearchView | None) -> str:
    if error := search.error:
        return f"{error.message} {error.remedy}".strip()
    if chain := search.chain:
        choice = "Of the chains that it has seen, the search prefers the shortest, then the strongest."
        return f"{choice} In this one:\n{_hops(chain)}\n{chain.warning or f'{headline(chain)}.'}"
    lines = [search.summary] if search.summary else []
    if lines and (constraints := held_by(search)):
        lines.append(f"It searched {in_words(constraints)}.")
    if search.unconfirmed_chain:
        lines.append(f"The chain that is not confirmed: {search.unconfirmed_reason}")
        lines.append(_hops(search.unconfirmed_chain))
    elif found and found.chain:
        lines += ["The last chain that was found:", _hops(found.chain)]
    return "\n".join(lines) or "There is no chain to explain. Ask “why X?” about anyone who came up."


async def _why(topic: Topic, latest: SearchView, name: str) -> Reply:
    for story in await topic.stories():
        if len(people := story.people_called(reference(name))) > 1:
            raise replies.ask_which(people, lambda meant: f"why {meant}?")
        for person in people:
            text = explain(person, story)
            if story.search is not latest and latest.ended:
                newly_avoided = {p.id for p in latest.avoided} - {p.id for p in story.search.avoided}
                did = "left them out, as you asked, and found" if person.id in newly_avoided else "found"
                text += f"\nThat is from the last chain. The latest search {did} no other."
            return Reply(reply=text)
    return Reply(reply=f"Nobody called “{bare_name(name)}” came up in this search.")


def explain(person: PersonView, story: Story) -> str:
    """From counts, scores and the planner's checked reason."""
    lines = [_place_in_chain(person, story.search)]
    if edges := [e for e in story.edges if not e.withdrawn and any(p.id == person.id for p in e.people)]:
        best = sorted(edges, key=lambda edge: edge.confidence, reverse=True)[:_MAX_COMPANIONS]
        names = "; ".join(other.name for edge in best for other in edge.people if other.id != person.id)
        seen = f"This search saw them with {count(len(edges), 'person', 'people')}"
        lines.append(f"{seen}{', including' if len(edges) > len(best) else ':'} {names.removesuffix('.')}.")
    if queries := [query for query in story.queries if any(p.id == person.id for p in query.people)]:
        tried = f"{count(len(queries), 'query', 'queries')} named them, starting with “{queries[0].text}”."
        lines.append(f"{tried} What the search knew then: {queries[0].reason}")
    picks = (query.planner_pick for query in story.queries if query.planner_pick)
    if reason := next((pick.reason for pick in picks if pick.person_id == person.id), None):
        lines.append(f"Why the planner picked them: {reason}")
    return "\n".join(lines)


def _place_in_chain(person: PersonView, search: SearchView) -> str:
    if person.id in (search.person_a.id, search.person_b.id):
        return f"{person.name} is one of the two people you named."
    if person.id in {each.id for each in search.avoided}:
        return f"{person.name} was left out of this search, as you asked."
    if person.id in {each.id for each in search.via}:
        return f"You asked for a chain via {person.name}."
    for chain in filter(None, (*search.chains, search.unconfirmed_chain)):
        links = [
            f"with {hop.to if hop.from_id == person.id else hop.from_} ({_figures(hop)})"
            for hop in chain.hops
            if person.id in (hop.from_id, hop.to_id)
        ]
        if links:
            other = "an alternative chain" if search.chain else "the unconfirmed chain"
            where = "the chain" if chain is search.chain else other
            return f"{person.name} is in {where}, recognised {' and '.join(links)}."
    return f"{person.name} came up in the search{', but is not in the chain' if search.chain else ''}."


def _hops(chain: ChainView) -> str:
    return "\n".join(f"{hop.from_} and {hop.to}: {_figures(hop)}." for hop in chain.hops)


def _figures(found: HopView) -> str:
    if not (hop := remaining_hop(found)):
        return "no photo that still counts"
    notes = (", in a supplied photo" if hop.photo.supplied else "") + (", in doubt" if hop.doubt else "")
    return f"{count(hop.photo_count, 'photo')}, best score {score(hop.confidence)}{notes}"
