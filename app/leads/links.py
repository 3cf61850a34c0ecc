"""Who is probably in a photo with whom, going by the leads that have not been tried. No I/O."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from app.evidence.captions import surname
from app.leads.mentions import NAMED, Lead, Mentions, NameReader
from app.leads.odds import LeadKind, Odds, kind_of

# One lead alone may be a mistake, and the leads that would join two sides most often are.
ONE_LEAD = 0.65
# Each photo that names someone and does not show them suggests that Rekognition does not know them.
AFTER_A_MISS = 0.5
_FAIR_LEAD = 0.25


class LeadGraph:
    """It reads a lead again whenever a name in it is settled, and otherwise keeps what it worked out."""

    def __init__(self, passes: Callable[[Lead], float] = lambda _: 1) -> None:
        """`passes` gives the chance that a lead's photo passes the search's filters."""
        self._passes = passes
        self.names = NameReader()
        self.odds = Odds()
        self.leads: dict[str, Lead] = {}
        self._used: set[str] = set()
        self._misses: Counter[str] = Counter()
        self._with_word: defaultdict[str, list[str]] = defaultdict(list)
        self._mentions: dict[str, Mentions] = {}
        self._links: defaultdict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        self._chances: dict[str, dict[str, float]] = {}
        self._unread: set[str] = set()
        self._new: list[str] = []

    def add(self, leads: Iterable[Lead]) -> None:
        """A lead that is already here is replaced only by one that brings its tags or its description."""
        for lead in leads:
            old = self.leads.get(lead.id)
            if old and (old.tags or not lead.tags) and (old.listing.notes or not lead.listing.notes):
                continue
            self.leads[lead.id] = lead
            self._unread.add(lead.id)
            self._new.append(lead.id)
            if not self._passes(lead):
                self._used.add(lead.id)
            for word in _words(lead):
                self._with_word[word].append(lead.id)

    def take_new(self) -> list[Lead]:
        """Those that were added since this was last called."""
        new, self._new = self._new, []
        return [self.leads[id_] for id_ in dict.fromkeys(new)]

    def drop_if_alone(self, leads: Iterable[Lead]) -> None:
        """Most leads name no pair. Whoever reads about thousands of people cannot keep them all."""
        for lead in leads:
            if not any(self.mentions(lead).pairs()) and lead.id not in self._used:
                del self.leads[lead.id], self._mentions[lead.id]
                for ids in map(self._with_word.__getitem__, _words(lead)):
                    del ids[next(at for at in reversed(range(len(ids))) if ids[at] == lead.id)]

    def use(self, lead: Lead) -> None:
        """It is being looked at, so from now on the evidence speaks for it."""
        self._used.add(lead.id)
        for key in self.mentions(lead).chances:
            self._chances.pop(key, None)

    def note_miss(self, key: str) -> None:
        self._misses[key] += 1
        self._chances.pop(key, None)

    def misses(self, key: str) -> int:
        return self._misses[key]

    def after_misses(self, key: str) -> float:
        return 1 if key in self.names.verified else AFTER_A_MISS ** self._misses[key]

    def is_used(self, lead: Lead) -> bool:
        return lead.id in self._used

    def mentions(self, lead: Lead) -> Mentions:
        self._read_changes()
        return self._mentions[lead.id]

    def kind(self, lead: Lead) -> LeadKind:
        return kind_of(lead, [self.names.person(key) for key in self.mentions(lead).chances])

    def hops(self, key: str) -> Mapping[str, float]:
        """Everyone who shares an unused lead with `key`, with the chance that those leads prove the hop."""
        self._read_changes()
        if key not in self._chances:
            doubt = self.after_misses(key)
            chances = {other: self._chance(leads) for other, leads in self._links[key].items()}
            self._chances[key] = {other: chance * doubt for other, chance in chances.items() if chance}
        return self._chances[key]

    def unused_links(self, key: str) -> Iterator[tuple[str, list[tuple[Lead, float]]]]:
        """Everyone who shares unused leads with `key`, and the chance that each of those proves the pair."""
        self._read_changes()
        for other, chances in self._links[key].items():
            share = _corroboration(chances)
            if unused := [
                (self.leads[id_], c * share) for id_, c in chances.items() if id_ not in self._used
            ]:
                yield other, unused

    def count_companions(self, key: str) -> int:
        """How many people any lead, used or not, has shown them with."""
        self._read_changes()
        return len(self._links[key])

    def between(self, one: str, other: str) -> list[Lead]:
        """The unused leads, best first. With fewer people in a photo, their faces are likely larger."""
        self._read_changes()
        chances = self._links[one].get(other, {})
        leads = (self.leads[id_] for id_ in chances if id_ not in self._used)
        return sorted(
            leads,
            key=lambda lead: (
                -chances[lead.id],
                bool(lead.thumbnail_width),
                len(self._mentions[lead.id].chances),
            ),
        )

    def _chance(self, leads: Mapping[str, float]) -> float:
        unused = sorted((chance for id_, chance in leads.items() if id_ not in self._used), reverse=True)
        if not unused:
            return 0
        best, *spares = unused[:3]
        any_works = 1 - (1 - best) * math.prod(1 - chance for chance in spares if chance > _FAIR_LEAD)
        return math.sqrt(any_works * best) * _corroboration(leads)

    def _read_changes(self) -> None:
        while self.names.changed:
            words = self.names.changed.pop()
            self._unread |= set(self._with_word[words[-1]]).intersection(self._with_word[words[0]])
            self._chances.pop(words[0], None)
        if not self._unread:
            return
        unread, self._unread = sorted(filter(self.leads.__contains__, self._unread)), set()
        for id_ in unread:
            lead = self.leads[id_]
            old, new = self._mentions.get(id_, Mentions()), self.names.read(lead)
            self._mentions[id_] = new
            if old == new:
                continue
            for one, other, _ in old.pairs():
                del self._links[one][other][id_]
            if pairs := list(new.pairs()):
                works = self.odds.chance(self.kind(lead)) / NAMED**2 * self._passes(lead)
                for one, other, chance in pairs:
                    shared = self._links[other][one] = self._links[one].setdefault(other, {})
                    shared[id_] = chance * works
            for key in (*old.chances, *new.chances):
                self._chances.pop(key, None)


def _words(lead: Lead) -> set[str]:
    words = {word for text in lead.texts for word in text.words}
    return words.union(lead.tags, (surname(person.name) for person in lead.subjects))


def _corroboration(chances: Mapping[str, float]) -> float:
    return 1 if sum(chance > _FAIR_LEAD for chance in chances.values()) > 1 else ONE_LEAD
