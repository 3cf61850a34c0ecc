"""Answers "why X?" from a search's stored events: counts, scores and the planner's checked reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from app.chains.views import SearchView
from app.chat.mentions import names_part_of
from app.common.wording import count, score
from app.evidence.names import fold
from app.evidence.verdicts import headline
from app.evidence.views import ChainView, HopView, PersonView
from app.search.events import EdgeEvent, QueryEvent
from app.store import StoredEvent

_MAX_COMPANIONS = 3


@dataclass
class SearchHistory:
    """The edges and queries in a search's events."""

    edges: dict[frozenset[str], EdgeEvent] = field(default_factory=dict)
    queries: list[QueryEvent] = field(default_factory=list)

    @classmethod
    def of(cls, events: Iterable[StoredEvent]) -> Self:
        history = cls()
        for event in events:
            if event.name == QueryEvent.name:
                history.queries.append(QueryEvent.model_validate_json(event.json))
            elif event.name == EdgeEvent.name:
                edge = EdgeEvent.model_validate_json(event.json)
                history.edges[frozenset(person.id for person in edge.people)] = edge
        return history


def find_people(search: SearchView, history: SearchHistory, name: str) -> list[PersonView]:
    """Whom `name` may mean in this search. A part of a name will do, since the answer gives it in full."""
    met = [search.person_a, search.person_b, *search.avoided, *search.via]
    met += [person for chain in _chains(search) for person in chain.people]
    met += [person for edge in history.edges.values() for person in edge.people]
    met += [person for query in history.queries for person in query.people]
    people = list({person.id: person for person in met}.values())
    wanted = fold(name)
    exact = [person for person in people if wanted == fold(person.name) or name == person.id]
    return exact or [person for person in people if names_part_of(name, person.name)]


def explain(person: PersonView, search: SearchView, history: SearchHistory) -> str:
    lines = (
        _place_in_chain(person, search),
        _seen_with(person, history),
        _queries_for(person, history),
        _planner_reason(person, history),
    )
    return "\n".join(filter(None, lines))


def explain_chain(chain: ChainView) -> str:
    choice = "Of the chains that it has seen, the search prefers the shortest, then the strongest."
    return f"{choice} In this one:\n{explain_hops(chain)}\n{chain.warning or f'{headline(chain)}.'}"


def explain_hops(chain: ChainView) -> str:
    return "\n".join(f"{hop.from_} and {hop.to}: {_figures(hop)}." for hop in chain.hops)


def _chains(search: SearchView) -> list[ChainView]:
    return [search.chain, *search.alternatives] if search.chain else []


def _figures(hop: HopView) -> str:
    supplied = ", in a supplied photo" if hop.photo.supplied else ""
    return f"{count(hop.photo_count, 'photo')}, best score {score(hop.confidence)}{supplied}"


def _place_in_chain(person: PersonView, search: SearchView) -> str:
    if person.id in (search.person_a.id, search.person_b.id):
        return f"{person.name} is one of the two people you named."
    if person.id in {each.id for each in search.avoided}:
        return f"{person.name} was left out of this search, as you asked."
    if person.id in {each.id for each in search.via}:
        return f"You asked for a chain via {person.name}."
    for chain in _chains(search):
        links = [
            f"with {hop.to if hop.from_id == person.id else hop.from_} ({_figures(hop)})"
            for hop in chain.hops
            if person.id in (hop.from_id, hop.to_id)
        ]
        if links:
            where = "the chain" if chain is search.chain else "an alternative chain"
            return f"{person.name} is in {where}, recognised {' and '.join(links)}."
    return f"{person.name} came up in the search{', but is not in the chain' if search.chain else ''}."


def _seen_with(person: PersonView, history: SearchHistory) -> str:
    edges = [edge for ids, edge in history.edges.items() if person.id in ids and not edge.withdrawn]
    if not edges:
        return ""
    best = sorted(edges, key=lambda edge: edge.confidence, reverse=True)[:_MAX_COMPANIONS]
    names = "; ".join(other.name for edge in best for other in edge.people if other.id != person.id)
    seen = f"This search saw them with {count(len(edges), 'person', 'people')}"
    return f"{seen}{', including' if len(edges) > len(best) else ':'} {names.removesuffix('.')}."


def _queries_for(person: PersonView, history: SearchHistory) -> str:
    queries = [query for query in history.queries if any(each.id == person.id for each in query.people)]
    if not queries:
        return ""
    tried = f"{count(len(queries), 'query', 'queries')} named them, starting with “{queries[0].text}”."
    return f"{tried} What the search knew then: {queries[0].reason}"


def _planner_reason(person: PersonView, history: SearchHistory) -> str:
    picks = (query.planner_pick for query in history.queries if query.planner_pick)
    reason = next((pick.reason for pick in picks if pick.person_id == person.id), None)
    return f"Why the planner picked them: {reason}" if reason else ""
