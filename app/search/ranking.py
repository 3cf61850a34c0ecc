"""Chooses the next query, and the photos that are worth recognising, while no route joins the two sides.

Everything is valued by the chance that it leads to a chain. A new companion of someone on one side is worth
more the more people the other side may still turn out to know, so the smaller side is the one that grows.
The numbers were assumed, and then adjusted on simulated webs.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from app.evidence.queries import IMAGES_PER_PAID_QUERY, Query, Suffix
from app.leads.links import LeadGraph
from app.leads.mentions import FIRST_RESULTS, NAMED, Lead, Mentions
from app.search.events import Side
from app.search.sides import SIDES, Sides, opposite

BEAM = 8
"""The people on each side whose queries are scored."""
PER_HOP = 0.95
"""What each hop from their own end leaves of someone's worth."""
COMPANIONS_PER_SITELINK = 0.5
GROUP_SHARE = 0.35
"""Of the listings about someone whose group photos have not run out, the share that say so."""
MANY_GROUPS = 0.22
"""With a smaller share than this, their group photos are running out."""
RUN_OUT = 0.1
NOT_RUN_OUT = 0.4
"""What a query leaves of someone's unseen companions, if few or if many of its listings were groups."""
FULL_PAGE = 10
"""A page with fewer listings than this uses up less of someone's photos."""
MIN_COMPANIONS_A_PAGE = 3.5
NEIGHBOURS_SHARE = 0.7
"""What is left of the worth of a query for two neighbours, since many results show just the two."""
MEETS = 0.0001
"""The chance that a new companion is one given companion of the other side."""
TOGETHER = 0.02
"""The chance that two well-known people, one from each side, have a usable photo together."""
GAP = 0.25
"""The same, for two whose photo together could not be downloaded, or had a face that was not recognised."""
GAP_PAGES = 3
"""A gap counts for less only once a page is longer than this many full pages."""
ASKED_BEFORE = 0.1
"""What is left of a query that was asked in other words, or whose listings have lapsed."""
MIN_WORTH = 0.00002
BETTER_KNOWN = 1.3
"""How much more a query about someone must be worth, to recognise them so that it can be asked."""
PER_SHARED_COMPANION = 0.4
MAX_PHOTOS_AT_ONCE = 4
PHOTO_BAR = 0.01
"""A photo is recognised before the next query if it is worth this share of it, for each listing of a page
beyond five. So after a page of five every photo is, and after a page of a hundred hardly any."""
RECOGNITIONS_A_QUERY = 2
"""What is kept back for each query that is left."""
MISSES_OF_AN_END = 2
"""After so many photos that name an end and do not show them, the next query is for them alone."""
PHOTO_WORKS = 0.7
"""The chance that a photo can be downloaded and has its faces recognised."""
NAMED_PAIR, SUGGESTS_COMPANY = 0.3, 0.7
"""The chance of an unnamed companion, if a text names two people, or names one and hints at more."""
FIRST_RESULT_ODDS, PORTRAIT_ODDS = 3, 0.3
"""What multiplies the odds of a companion: being among the first results, and a text with one name alone."""
_WELL_KNOWN_SITELINKS = 25


@dataclass(frozen=True)
class RankedQuery:
    query: Query
    worth: float


@dataclass(frozen=True)
class Prospect:
    """Someone on a side, or one lead away from it."""

    key: str
    depth: int
    weight: float
    """The chance that the way to them holds, less a share for each hop."""
    via: str | None = None
    """Set if they are a lead away: whom that lead shows them with."""


@dataclass(frozen=True)
class Growth:
    queries: Sequence[RankedQuery]
    """Best first. One of them is to be asked."""
    leads: Sequence[Lead]
    """To be recognised: they may bring someone better to ask about, or someone whom no text names."""
    unchecked: Sequence[str]
    """If the leads rest on a name that may be no person's: that name, and others worth checking with it."""


class Ranking:
    """The ranking as it stands at one moment."""

    def __init__(self, sides: Sides, fame: Callable[[str], int]) -> None:
        self._sides = sides
        self._known = sides.known
        self._leads = self._known.leads
        self._fame = fame
        self._listed: Counter[tuple[str, bool]] = Counter()
        self._in_groups: Counter[tuple[str, bool]] = Counter()
        for lead in self._known.leads.leads.values():
            self._count(lead)
        self.prospects = {side: self._prospects(side) for side in SIDES}
        self._unseen_across = {
            opposite(side): 1
            + sum(p.weight / PER_HOP**p.depth * self._unseen(p.key) for p in prospects.values())
            for side, prospects in self.prospects.items()
        }

    def growth(self, queries_left: int, recognitions_left: int) -> Growth:
        queries = self._queries() if queries_left > 0 else []
        best = queries[0].worth if queries else 0
        better_known = self._better_known(queries) if queries_left > 0 else {}
        hops = [(prospect.via or "", prospect.key) for prospect in better_known]
        leads = self._known.allowed(self._known.best_leads(hops), recognitions_left)
        # Halved, because it takes a round and a recognition before they can be asked about.
        top = max(best, *(worth / 2 for worth in better_known.values())) if leads else best
        bar = top * PHOTO_BAR * (self._known.page_size - IMAGES_PER_PAID_QUERY)
        spare = recognitions_left - (RECOGNITIONS_A_QUERY * queries_left if queries else 0)
        photos = self._known.allowed(self._photos(bar), min(spare, MAX_PHOTOS_AT_ONCE))
        photos += self._tests_of_the_ends([*leads, *photos])
        unchecked = [key for _, key in hops if key not in self._leads.names.people]
        near = ((self._worth(s, p), p.key) for s in SIDES for p in self.prospects[s].values() if p.via)
        return Growth(
            queries=[] if photos or top > best else queries,
            leads=[*leads, *photos],
            unchecked=unchecked and [*unchecked, *(key for _, key in sorted(near, reverse=True))],
        )

    def beam(self, side: Side) -> list[Prospect]:
        """The best people on that side to ask about."""
        reached = (prospect for prospect in self.prospects[side].values() if not prospect.via)
        return sorted(reached, key=lambda prospect: -self._worth(side, prospect))[:BEAM]

    def _count(self, lead: Lead) -> None:
        mentions = self._leads.mentions(lead)
        for key in map(self._leads.names.key_of, lead.subjects):
            if mentions.chances.get(key) == NAMED:
                self._listed[key, bool(lead.file_id)] += 1
                self._in_groups[key, bool(lead.file_id)] += _names_company(mentions)

    def _prospects(self, side: Side) -> dict[str, Prospect]:
        sides, places = self._sides, self._sides.side(side)
        reached = {
            key: Prospect(key, place.depth, place.trust * PER_HOP**place.depth)
            for key, place in places.items()
            if place.depth < sides.hop_limit and sides.side_of(key) == side
        }
        near: dict[str, Prospect] = {}
        taken = {*places, *sides.side(opposite(side)), *sides.excluded}
        for here in (prospect for prospect in reached.values() if prospect.depth + 1 < sides.hop_limit):
            for key, chance in self._leads.hops(here.key).items():
                weight = here.weight * chance * PER_HOP
                if key not in taken and (key not in near or weight > near[key].weight):
                    near[key] = Prospect(key, here.depth + 1, weight, here.key)
        return reached | near

    def _group_share(self, key: str, *, in_catalogue: bool = False) -> float:
        return (self._in_groups[key, in_catalogue] + 0.5) / (self._listed[key, in_catalogue] + 2)

    def _unseen(self, key: str) -> float:
        """How many more companions a person's photos are likely to show."""
        companions = COMPANIONS_PER_SITELINK * self._fame(key)
        if not (times := self._known.times_asked(key)):
            return companions
        companions *= companions / (companions + self._in_groups[key, False])
        full = min(1, self._group_share(key) / MANY_GROUPS) ** 2
        pages = times * min(1, self._known.page_size / FULL_PAGE)
        return companions * math.pow(RUN_OUT + (NOT_RUN_OUT - RUN_OUT) * full, pages)

    def _page(self, people: int) -> float:
        """The most companions that one query shows for each of its people."""
        return max(MIN_COMPANIONS_A_PAGE, GROUP_SHARE * self._known.page_size) / people

    def _worth(self, side: Side, prospect: Prospect, people: int = 1) -> float:
        """Of their share in a query that names so many people."""
        unseen, page = self._unseen(prospect.key), self._page(people)
        return prospect.weight * unseen * page / (unseen + page) * MEETS * self._unseen_across[side]

    def _better_known(self, queries: Sequence[RankedQuery]) -> dict[Prospect, float]:
        """On each side, whoever is a lead away and would be much better to ask about than anyone reached."""
        leads, found = self._leads, {}
        next_up = {person.id for ranked in queries[:1] for person in ranked.query.people}
        for side, prospects in self.prospects.items():
            worths = {p: self._worth(side, p) for key, p in prospects.items() if key not in next_up}
            near = [
                p for p in worths if p.via and (p.key in leads.names.people or leads.names.sitelinks(p.key))
            ]
            rival = max((worth for p, worth in worths.items() if not p.via), default=0)
            bar = max(BETTER_KNOWN * rival, queries[0].worth / 4 if queries else 0, MIN_WORTH)
            if near and worths[best := max(near, key=worths.__getitem__)] > bar:
                found[best] = worths[best]
        return found

    def _tests_of_the_ends(self, chosen: Sequence[Lead]) -> list[Lead]:
        """Photos of an end who has not been sighted. If Rekognition does not know them, all is wasted."""
        found = []
        for end in self._sides.ends.values():
            if not self._known.is_sighted(end) and not any(
                end.id in self._leads.mentions(x).likely for x in chosen
            ):
                named = (x for x in self._leads.leads.values() if end.id in self._leads.mentions(x).likely)
                found += self._known.allowed(named, 2 if self._leads.misses(end.id) else 1)
        return found

    def _queries(self) -> list[RankedQuery]:
        if queries := self._queries_for_a_missed_end():
            return queries
        beams = {side: self.beam(side) for side in SIDES}
        options = [*self._across(beams["a"], beams["b"])]
        for side, beam in beams.items():
            options += (((x,), self._worth(side, x)) for x in beam)
            for x, y in combinations(beam, 2):
                if y.key in self._known.graph.neighbours(x.key):
                    worth = self._worth(side, x, 2) + self._worth(side, y, 2)
                    options.append(((x, y), NEIGHBOURS_SHARE * worth))
        ranked = (query for people, worth in options if (query := self._worded(people, worth)))
        return sorted((each for each in ranked if each.worth >= MIN_WORTH), key=lambda each: -each.worth)

    def _queries_for_a_missed_end(self) -> list[RankedQuery]:
        """Their own photos tell soonest whether Rekognition knows them at all."""
        missed = (
            (side, self.prospects[side][end.id])
            for side, end in self._sides.ends.items()
            if self._leads.misses(end.id) >= MISSES_OF_AN_END and not self._known.is_sighted(end)
        )
        return [query for side, end in missed if (query := self._worded((end,), self._worth(side, end)))]

    def _across(self, a: list[Prospect], b: list[Prospect]) -> Iterator[tuple[tuple[Prospect, ...], float]]:
        """One person from each side: it may also bring a photo of the two."""
        sides, (on_a, on_b) = self._sides, self.prospects.values()
        gaps = [
            (on_a[one], on_b[other])
            for pair in sorted(map(sorted, self._known.gaps))
            for one, other in (pair, pair[::-1])
            if one in on_a and other in on_b and not (on_a[one].via or on_b[other].via)
        ]
        # A long page about either of them would likely hold such a photo anyway.
        shortness = FULL_PAGE / max(FULL_PAGE, self._known.page_size)
        for x, y in dict.fromkeys((*gaps, *product(a, b))):
            if x.depth + y.depth < sides.hop_limit and y.key not in self._known.graph.neighbours(x.key):
                together = TOGETHER * self._prominence(x.key) * self._prominence(y.key) * shortness
                chance = GAP * min(1, GAP_PAGES * shortness) if (x, y) in gaps else together
                yield (x, y), chance * x.weight * y.weight + self._worth("a", x, 2) + self._worth("b", y, 2)

    def _prominence(self, key: str) -> float:
        """It levels off at 2, since the most famous keep to their own circle, and fades as photos run out."""
        fame = self._fame(key)
        unseen_share = self._unseen(key) / (COMPANIONS_PER_SITELINK * fame)
        return 2 * fame / (fame + _WELL_KNOWN_SITELINKS) * math.sqrt(unseen_share)

    def _worded(self, prospects: Sequence[Prospect], worth: float) -> RankedQuery | None:
        """With "event" first, which brings group photos where a plain pair of names brings portraits."""
        first, *others = (self._known.graph.people[prospect.key] for prospect in prospects)
        wordings: dict[Suffix, float] = {"event": 1}
        wordings |= {"": ASKED_BEFORE} if others else {"with celebrities": 1}
        for suffix, share in wordings.items():
            query = Query((first, others[0]) if others else (first,), suffix)
            if not self._known.has_asked(query):
                return RankedQuery(
                    query, worth * share * (ASKED_BEFORE if self._known.is_lapsed(query) else 1)
                )
        return None

    def _photos(self, bar: float) -> list[Lead]:
        """The unused leads that are worth this much, best first."""
        worths = {
            key: prospect.weight * MEETS * self._unseen_across[side]
            for side, prospects in self.prospects.items()
            for key, prospect in prospects.items()
            if key in self._leads.names.people
        }
        found = []
        for lead in self._leads.leads.values():
            chances = {} if self._leads.is_used(lead) else self._leads.mentions(lead).chances
            if shown := [key for key in chances if key in worths]:
                worth = sum(chances[key] * worths[key] * self._shows_a_stranger(lead, key) for key in shown)
                found.append((PHOTO_WORKS * worth / max(1, len(self._leads.mentions(lead).likely)), lead))
        return [lead for worth, lead in sorted(found, key=lambda each: -each[0]) if worth >= bar]

    def _shows_a_stranger(self, lead: Lead, key: str) -> float:
        """The chance that the photo shows them with someone whom the leads do not know of."""
        mentions = self._leads.mentions(lead)
        if sum(chance == NAMED for chance in mentions.chances.values()) > 1:
            return NAMED_PAIR
        if _names_company(mentions):
            return SUGGESTS_COMPANY
        share = self._group_share(key, in_catalogue=bool(lead.file_id))
        odds = share / (1.01 - share)
        if not lead.file_id and lead.rank < FIRST_RESULTS:
            odds *= FIRST_RESULT_ODDS
        if not (mentions.names_nobody or (mentions.has_other_names and not lead.file_id)):
            odds *= PORTRAIT_ODDS
        return odds / (1 + odds)


def weakest_hop(leads: LeadGraph, hops: Iterable[tuple[str, str]]) -> tuple[str, str]:
    """Two people who have companions in common are likelier to have really been in one photo."""

    def strength(hop: tuple[str, str]) -> float:
        one, other = map(leads.hops, hop)
        return one.get(hop[1], 0) * (1 + PER_SHARED_COMPANION * min(3, len(one.keys() & other.keys())))

    return min(hops, key=strength)


def _names_company(mentions: Mentions) -> bool:
    return mentions.suggests_company or sum(chance == NAMED for chance in mentions.chances.values()) > 1
