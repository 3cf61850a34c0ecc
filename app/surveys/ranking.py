"""What each lead and each query is worth to a survey. No I/O.

Worth is counted in companions: a sure edge between someone on the list and anyone else is worth 1.
"""

import heapq
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, filterfalse, islice
from typing import NamedTuple

from app.evidence.people import Person
from app.evidence.queries import Query, Suffix
from app.leads.mentions import Lead
from app.search.knowledge import Knowledge

DIRECT_PAIR = 600
GO_BETWEEN = 15
UNCHECKED_NAME = 0.4
"""What is left of a lead's chance while Wikidata has not said that the name has an article."""
HINTED_COMPANY, UNNAMED_COMPANY = 0.3, 0.08
"""The worth of a photo whose text names one person alone, if it hints at more and if it does not."""
FIRST_QUERY = 20
"""What the first query about someone is expected to bring."""
TOGETHER, PER_SHARED_COMPANION = 0.02, 0.02
"""The chance that two people have a usable photo together, and what each companion in common adds."""
FIRST_RESULT = 0.04
"""The chance that the first result for two people shows both, if its title does not say so."""
RECOGNITIONS_A_QUERY = 2
"""A query costs about as much as this many recognitions."""
LEAST_WORTH = 0.05
"""Nothing that is worth less, for the price of one recognition, is paid for."""
BY_DISTANCE = {2: 0.35, 3: 1, 4: 1.3}
"""On the map, an edge is worth more the further apart its two people were."""
NEWCOMER = 3
"""And most if it brings someone onto the map."""


class Choice(NamedTuple):
    worth: float
    """For the price of one recognition."""
    what: Lead | Query
    pairs: frozenset[frozenset[str]] = frozenset()
    """Those that it should prove."""


class _Hope(NamedTuple):
    """The chance that a lead proves a pair."""

    key: str
    other: str
    lead: Lead
    chance: float


class Ranking:
    def __init__(self, known: Knowledge, fame: Callable[[str], int]) -> None:
        self._known = known
        self._leads = known.leads
        self._fame = fame
        self._listed = {person.id: person for person in known.named}
        self._yields: dict[str, float] = dict.fromkeys(self._listed, FIRST_QUERY)
        self._about_list: list[Lead] = []
        self._of_one: dict[float, list[Lead]] = {HINTED_COMPANY: [], UNNAMED_COMPANY: []}

    def note_leads(self, new: Iterable[Lead]) -> list[Lead]:
        """Returns those that did not come from asking about someone on the list."""
        others: list[Lead] = []
        for lead in new:
            is_about_list = any(person.id in self._listed for person in lead.subjects)
            (self._about_list if is_about_list else others).append(lead)
        return others

    def leads_around_list(self, most: int) -> list[Choice]:
        ties, hopes = self._ties(), list(self._first_results())
        for key in self._listed:
            hopes += (
                hope for hope in self._open_links(key) if hope.other not in self._listed or key < hope.other
            )
        choices = self._sum_up(hopes, lambda hope: self._worth(hope.key, hope.other, ties))
        return [*choices, *self._photos_of_one(most)]

    def queries_around_list(self, people: Collection[Person], most: int) -> Iterator[Choice]:
        """The best few queries for two of these people who have no sure edge, and the best few about one."""
        ties, circle = self._ties(), cache(self._circle)
        pairs = (pair for pair in combinations(people, 2) if self._known.times_asked(pair[0].id))
        for gain, query in self._best_queries(
            ((DIRECT_PAIR * self._together(*p, circle), p) for p in pairs), most
        ):
            yield Choice(_per_recognition(gain, 1), query)
        for person in heapq.nlargest(most, people, key=lambda person: self._yields[person.id]):
            # Once their name alone is used up, a second name brings a fresh page, and perhaps that pair.
            alone = self._best_queries([(0, (person,))], 1)
            for chance, query in alone or self._best_queries(self._partners(person, ties, circle), 1):
                gain = self._yields[person.id] + chance
                yield Choice(_per_recognition(gain, min(gain, 5)), query)

    def promise(self, key: str) -> float:
        """The worth of all that this person's unused leads may still prove."""
        ties, best = self._ties(), dict[str, float]()
        for _, other, _, chance in self._open_links(key):
            best[other] = max(best.get(other, 0), chance)
        return sum(chance * self._worth(key, other, ties) for other, chance in best.items())

    def note_yield(self, key: str, gain: float) -> None:
        """A query about them added this much promise. The next will likely add a little less."""
        self._yields[key] = 0.6 * min(self._yields[key], FIRST_QUERY) + 0.35 * gain

    def lead_on_the_map(self, key: str) -> Choice | None:
        """Their best lead to someone well known who is still far from them."""
        graph = self._known.graph
        near = {far for other in graph.neighbours(key) for far in graph.neighbours(other)}

        def worth(other: str) -> float:
            if other not in graph.people:
                return NEWCOMER * self.renown(other) ** 2
            distance = 2 if other in near else 4 if near.isdisjoint(graph.neighbours(other)) else 3
            return BY_DISTANCE[distance] * self.renown(other) ** 2

        def is_real(hope: _Hope) -> float:
            """The leads that promise most are the likeliest to be gossip, which seldom has a third name."""
            return hope.chance * max(1, len(self._leads.mentions(hope.lead).likely) - 1)

        choices = self._sum_up(self._open_links(key), lambda hope: is_real(hope) * worth(hope.other))
        return max(choices, key=lambda choice: choice.worth, default=None)

    def renown(self, key: str) -> float:
        """Wikidata's count of their articles, and how many people the leads and photos show them with."""
        return math.sqrt(self._fame(key) * (1 + self._leads.count_companions(key)))

    def _open_links(self, key: str) -> Iterator[_Hope]:
        """Their unused leads to people with whom they have no sure edge, each with its chance."""
        names, avoided = self._leads.names, self._known.avoided_ids
        for other, leads in self._leads.unused_links(key):
            if other not in avoided and not self._known.graph.is_sure(key, other):
                is_real = other in names.people or names.sitelinks(other) is not None
                doubt = self._leads.after_misses(other) * (1 if is_real else UNCHECKED_NAME)
                yield from (_Hope(key, other, lead, chance * doubt) for lead, chance in leads)

    def _first_results(self) -> Iterator[_Hope]:
        """The first results of a query for two people may show both, though their titles do not say so."""
        for query, lead_ids in self._known.first_results.items():
            key, other = query.people[0].id, query.people[-1].id
            if (
                key != other
                and {key, other} <= self._listed.keys()
                and not self._known.graph.is_sure(key, other)
            ):
                for rank, lead in enumerate(map(self._leads.leads.get, lead_ids)):
                    if lead and not self._leads.is_used(lead):
                        yield _Hope(key, other, lead, FIRST_RESULT / 3**rank)

    def _sum_up(self, hopes: Iterable[_Hope], worth: Callable[[_Hope], float]) -> Iterable[Choice]:
        """One photo may prove several pairs."""
        choices: dict[str, Choice] = {}
        for hope in hopes:
            lead, pair = hope.lead, (hope.key, hope.other)
            so_far = choices.get(lead.id) or Choice(0, self._known.put_down_to(lead, pair))
            total = so_far.worth + hope.chance * worth(hope)
            choices[lead.id] = Choice(total, so_far.what, so_far.pairs | {frozenset(pair)})
        return choices.values()

    def _ties(self) -> Mapping[str, Mapping[str, float]]:
        """For everyone, the chance of an edge with each person on the list."""
        ties: dict[str, dict[str, float]] = {}
        for key in self._listed if len(self._listed) > 1 else ():
            proven = dict.fromkeys(self._known.graph.neighbours(key), 1.0)
            for other, chance in {**self._leads.hops(key), **proven}.items():
                ties.setdefault(other, {})[key] = chance
        return ties

    def _worth(self, key: str, other: str, ties: Mapping[str, Mapping[str, float]]) -> float:
        if other in self._listed:
            return DIRECT_PAIR
        return 1 + GO_BETWEEN * max((c for k, c in ties.get(other, {}).items() if k != key), default=0)

    def _photos_of_one(self, most: int) -> Iterator[Choice]:
        """Most leads are of this kind, so each is weighed only once."""
        for lead in self._about_list:
            mentions = self._leads.mentions(lead)
            if len(mentions.chances) == 1 and next(iter(mentions.chances)) in self._listed:
                hints = mentions.names_nobody or mentions.suggests_company
                self._of_one[HINTED_COMPANY if hints else UNNAMED_COMPANY].append(lead)
        self._about_list.clear()
        for worth, leads in self._of_one.items():
            yield from (Choice(worth, lead) for lead in islice(filterfalse(self._leads.is_used, leads), most))

    def _circle(self, key: str) -> set[str]:
        return {*self._known.graph.neighbours(key), *self._leads.hops(key)}

    def _together(self, one: Person, other: Person, circle: Callable[[str], set[str]]) -> float:
        """The chance that a query for the two brings a photo that makes their edge sure."""
        if self._known.graph.is_sure(one.id, other.id):
            return 0
        if frozenset((one.id, other.id)) in self._known.gaps or self._known.graph.edge(one.id, other.id):
            return 0.3
        chance = TOGETHER + PER_SHARED_COMPANION * min(10, len(circle(one.id) & circle(other.id)))
        return chance * (0.2 if self._known.has_asked(Query((one, other), "event")) else 1)

    def _partners(
        self, person: Person, ties: Mapping[str, Mapping[str, float]], circle: Callable[[str], set[str]]
    ) -> Iterator[tuple[float, Sequence[Person]]]:
        """Each companion of the list whom a query could name beside them, and what their photo promises."""
        graph = self._known.graph
        for key in sorted(
            {other for listed in self._listed for other in graph.neighbours(listed)} - self._listed.keys()
        ):
            chance = self._together(person, graph.people[key], circle) * (1 + math.log(self._fame(key))) / 3
            yield chance * self._worth(person.id, key, ties), (person, graph.people[key])

    def _best_queries(
        self, options: Iterable[tuple[float, Sequence[Person]]], most: int
    ) -> list[tuple[float, Query]]:
        ranked = sorted(options, key=lambda option: -option[0])
        return list(islice(((gain, q) for gain, people in ranked if (q := self._unasked(*people))), most))

    def _unasked(self, *people: Person) -> Query | None:
        """With "event" first, which brings group photos where names alone bring portraits."""
        suffixes: tuple[Suffix, ...] = ("event", "" if len(people) == 2 else "with celebrities")
        queries = (
            Query((people[0], people[1]) if people[1:] else (people[0],), suffix) for suffix in suffixes
        )
        return next((q for q in queries if not (self._known.has_asked(q) or self._known.is_lapsed(q))), None)


def _per_recognition(gain: float, recognitions: float) -> float:
    return gain / (RECOGNITIONS_A_QUERY + recognitions)
