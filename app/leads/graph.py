"""Who is probably in a photo with whom, going by text and tags. No I/O.

Each node has a key. It is a person's id once the name or tag is known to be theirs. Until then it is the
tag, or `name:` followed by the folded name.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

from app.evidence.captions import KnownNames, ParsedText, parse, surname
from app.evidence.headlines import is_headline
from app.evidence.names import fold
from app.evidence.people import Person
from app.evidence.photos import Listing

# The chance that someone is in a photo, by how its text points to them. docs/search.md says where each
# number comes from.
NAMED = 0.9
PARTLY_NAMED = 0.3
ASKED_FOR = 0.4
UNCHECKED_TAG = 0.5
FIRST_RESULTS = 10
# The chance that a photo of two people can be downloaded and has both recognised.
CATALOGUE_WORKS, WEB_WORKS = 0.9, 0.65
THUMBNAIL_WORKS = 0.2
# A headline that names exactly two people is also what a composite or a piece of gossip has.
TWO_NAMES = 0.5
# A query for two people finds such a headline even if they never met.
ASKED_PAIR = 0.4
# One lead alone may be a mistake, and the leads that would join two sides most often are.
ONE_LEAD = 0.65
# Each photo that names someone and does not show them suggests that Rekognition does not know them.
AFTER_A_MISS = 0.5

MAX_PEOPLE = 12
"""A photo with more is a crowd or a collage, and a poor bet for any one pair."""
MIN_CHANCE = 0.1
LIKELY = 0.5
_FAIR_LEAD = 0.25
_NAME = "name:"


@dataclass(frozen=True)
class Lead:
    """A listing, with all that suggests who is in it."""

    listing: Listing
    file_id: str | None = None
    """Set if it is a file of the catalogue, such as `M123` on Commons."""
    tags: tuple[str, ...] = ()
    """The Wikidata ids of what it depicts, if they have been read. They need not be people."""
    thumbnail_width: int | None = None
    """Set while the listing's address is an original, which is never downloaded: the width to ask for."""
    subjects: tuple[Person, ...] = ()
    """Whom the source was asked about."""
    query: str = ""
    rank: int = 0

    @property
    def id(self) -> str:
        return self.file_id or self.listing.image_url

    @cached_property
    def texts(self) -> tuple[ParsedText, ...]:
        return tuple(parse(text, may_name_site=not self.file_id) for text in self.listing.texts)


@dataclass
class Mentions:
    """What one lead says about who is in its photo."""

    chances: dict[str, float] = field(default_factory=dict)
    """By key."""
    rivals: set[frozenset[str]] = field(default_factory=set)
    """Pairs of keys that are two readings of the same words, so that only one can be right."""
    has_other_names: bool = False
    """It has capitalised words that nothing accounts for."""
    names_nobody: bool = False

    @property
    def likely(self) -> list[str]:
        return [key for key, chance in self.chances.items() if chance > LIKELY]

    def pairs(self) -> Iterator[tuple[str, str, float]]:
        """In both orders, with the chance that both are there."""
        for (one, p), (other, q) in permutations(self.chances.items(), 2):
            rivals = self.rivals and frozenset((one, other)) in self.rivals
            if p * q >= MIN_CHANCE and not rivals and len(self.chances) <= MAX_PEOPLE:
                yield one, other, p * q


class LeadGraph:
    """It reads a lead again whenever a name in it is settled, and otherwise keeps what it worked out."""

    def __init__(self, passes: Callable[[Lead], float] = lambda _: 1) -> None:
        """`passes` gives the chance that a lead's photo passes the search's filters."""
        self._passes = passes
        self.leads: dict[str, Lead] = {}
        self.people: dict[str, Person] = {}
        self._used: set[str] = set()
        self._misses: Counter[str] = Counter()
        self._verified: set[str] = set()
        self._names = KnownNames()
        self._surnames: defaultdict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}
        self._answers: dict[str, Person | None] = {}
        self._sitelinks: dict[str, int] = {}
        self._with_word: defaultdict[str, set[str]] = defaultdict(set)
        self._mentions: dict[str, Mentions] = {}
        self._links: defaultdict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        self._chances: dict[str, dict[str, float]] = {}
        self._unread: set[str] = set()

    def add(self, leads: Iterable[Lead]) -> None:
        """A lead that is already here is replaced only by one that brings its tags or its description."""
        for lead in leads:
            if (
                (old := self.leads.get(lead.id))
                and (old.tags or not lead.tags)
                and (old.listing.notes or not lead.listing.notes)
            ):
                continue
            self.leads[lead.id] = lead
            self._unread.add(lead.id)
            if not self._passes(lead):
                self._used.add(lead.id)
            words = {word for text in lead.texts for word in text.words}
            for word in words.union(lead.tags, (surname(person.name) for person in lead.subjects)):
                self._with_word[word].add(lead.id)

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

    def set_verified(self, people: Mapping[str, Person]) -> None:
        """The ends, and those whom Rekognition has sighted. A name is theirs before it is anyone else's."""
        new = [person for key, person in people.items() if key not in self._verified]
        self._verified = set(people)
        self.people |= people
        for person in new:
            self._chances.pop(person.id, None)
            self._claim_names(person)

    def learn(self, answers: Mapping[str, Person | None]) -> None:
        """Take in who each unchecked key is. None means nobody."""
        self._answers |= answers
        for key, person in answers.items():
            if person and self.key_of(person) not in self.people:
                self.people[person.id] = person
                self._claim_names(person)
            if person and key.startswith(_NAME) and key.removeprefix(_NAME) not in self._names.ids:
                self._names.add(key.removeprefix(_NAME), self.key_of(person))
            words = key.removeprefix(_NAME).split()
            self._unread |= self._with_word[words[0]] & self._with_word[words[-1]]

    def learn_sitelinks(self, counts: Mapping[str, int]) -> None:
        """For names that have an article, though it may not be about a person."""
        self._sitelinks |= counts

    def key_of(self, person: Person) -> str:
        return person.id if person.id in self._verified else self._names.ids.get(fold(person.name), person.id)

    def spelling(self, key: str) -> str | None:
        """How an unchecked name is written. None for a tag or a person."""
        return self._spellings.get(key)

    def sitelinks(self, key: str) -> int | None:
        person = self.people.get(key)
        if person and person.sitelinks is not None:
            return person.sitelinks
        # Rekognition gives some people no Wikidata id, though their name has been looked up.
        return self._sitelinks.get(_NAME + fold(person.name) if person else key)

    def is_used(self, lead: Lead) -> bool:
        return lead.id in self._used

    def mentions(self, lead: Lead) -> Mentions:
        self._read_changes()
        return self._mentions[lead.id]

    def named_in(self, title: str) -> list[str]:
        """The keys of those whom a title likely names. It need not be a lead's."""
        mentions = Mentions()
        self._read_text(parse(title), (), mentions)
        return mentions.likely

    def hops(self, key: str) -> Mapping[str, float]:
        """Everyone who shares an unused lead with `key`, with the chance that those leads prove the hop."""
        self._read_changes()
        if key not in self._chances:
            doubt = 1 if key in self._verified else AFTER_A_MISS ** self._misses[key]
            chances = {other: self._chance(leads) for other, leads in self._links[key].items()}
            self._chances[key] = {other: chance * doubt for other, chance in chances.items() if chance}
        return self._chances[key]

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
        corroborated = sum(chance > _FAIR_LEAD for chance in leads.values()) > 1
        return math.sqrt(any_works * best) * (1 if corroborated else ONE_LEAD)

    def _claim_names(self, person: Person) -> None:
        for name in person.whole_names:
            holder = self._names.ids.get(name)
            if holder is None or (person.id in self._verified and holder not in self._verified):
                self._names.add(name, person.id)
                self._surnames[surname(person.name)].discard(holder or "")
                self._unread |= self._with_word[name.split()[-1]]
        self._surnames[surname(person.name)].add(person.id)
        self._unread |= self._with_word[surname(person.name)] | self._with_word[person.id]

    def _read_changes(self) -> None:
        if not self._unread:
            return
        for id_ in sorted(self._unread):
            old, new = self._mentions.get(id_, Mentions()), self._read(self.leads[id_])
            self._mentions[id_] = new
            if old == new:
                continue
            for one, other, _ in old.pairs():
                del self._links[one][other][id_]
            works = self._works(self.leads[id_], new) * self._passes(self.leads[id_])
            for one, other, chance in new.pairs():
                self._links[one].setdefault(other, {})[id_] = chance * works
            for key in (*old.chances, *new.chances):
                self._chances.pop(key, None)
        self._unread.clear()

    def _read(self, lead: Lead) -> Mentions:
        mentions, subjects = Mentions(), [self.key_of(person) for person in lead.subjects]
        for text in lead.texts:
            self._read_text(text, subjects, mentions)
        for tag in lead.tags:
            if person := self.people.get(tag) or self._answers.get(tag):
                mentions.chances[self.key_of(person)] = NAMED
            elif tag not in self._answers:
                mentions.chances[tag] = UNCHECKED_TAG
        mentions.names_nobody = not mentions.chances
        # Further down a page of results, one that names others is mostly a photo of those others alone.
        is_about_them = mentions.names_nobody or (lead.rank < FIRST_RESULTS and len(subjects) == 1)
        if is_about_them and mentions.chances.keys().isdisjoint(subjects):
            mentions.chances |= {key: ASKED_FOR / len(subjects) for key in subjects}
        return mentions

    def _read_text(self, text: ParsedText, subjects: Collection[str], mentions: Mentions) -> None:
        def note(key: str, chance: float) -> None:
            mentions.chances[key] = max(mentions.chances.get(key, 0), chance)

        def note_partial(meant: set[str]) -> bool:
            """Part of a name counts if it can mean only one person, or only one who was asked about."""
            if is_clear := len(meant := meant.intersection(subjects) or meant) == 1:
                note(key := next(iter(meant)), NAMED if key in subjects else PARTLY_NAMED)
            return is_clear

        known: set[int] = set()
        for span, key in self._names.whole_in(text):
            known.update(span)
            note(key, NAMED)
        cut = text.cut
        if (
            cut
            and known.isdisjoint(cut)
            and note_partial(self._names.starting_with(text.words[cut.start : cut.stop]))
        ):
            known.update(cut)
        explained, guessed = set(known), dict[str, set[int]]()
        for start, end, spelling, chance in text.guesses:
            span, words = range(start, end), text.words[start:end]
            if not known.isdisjoint(span) or self._ends_name_of(subjects, words):
                continue
            explained.update(span if chance > PARTLY_NAMED else ())
            if person_id := self._names.ids.get(" ".join(word for word in words if len(word) > 1)):
                note(person_id, NAMED * chance)  # "Ada B. Example" is likely Ada Example
            elif (key := _NAME + " ".join(words)) not in self._answers:
                self._note_spelling(key, spelling)
                mentions.rivals.update(frozenset((key, k)) for k, at in guessed.items() if at & set(span))
                guessed[key] = set(span)
                note(key, NAMED * chance)
        for at in text.capitalised:
            if at not in explained and not note_partial(self._surnames.get(text.words[at], set())):
                mentions.has_other_names = True

    def _ends_name_of(self, subjects: Collection[str], words: Sequence[str]) -> bool:
        """Whether these words are a surname of several words, such as "Van der Berg"."""
        keys = self._surnames.get(words[-1], set()).intersection(subjects)
        return any(fold(self.people[key].name).endswith(" " + " ".join(words)) for key in keys)

    def _note_spelling(self, key: str, spelling: str) -> None:
        """Wikipedia's titles are exact, so a spelling that has kept its accents or small letters wins."""
        if key not in self._spellings or not (spelling.isascii() and spelling.istitle()):
            self._spellings[key] = spelling

    def _works(self, lead: Lead, mentions: Mentions) -> float:
        """The chance that the photo proves a pair, if its text is right about them."""
        if lead.file_id:
            return CATALOGUE_WORKS
        works = THUMBNAIL_WORKS if lead.listing.thumbnail else WEB_WORKS
        pair = [self.people.get(key) or Person(self._spellings.get(key, key)) for key in mentions.chances]
        if len(pair) != 2 or not is_headline(lead.listing.title, pair):
            return works
        repeats_query = {person.id for person in lead.subjects} == mentions.chances.keys()
        return works * TWO_NAMES * (ASKED_PAIR if repeats_query else 1)
