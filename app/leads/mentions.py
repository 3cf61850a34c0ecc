"""Reads who a lead's text and tags say is in its photo. No I/O.

Everyone has a key. It is a person's id once the name or tag is known to be theirs. Until then it is the
tag, or `name:` followed by the folded name.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from app.evidence.captions import KnownNames, ParsedText, parse, surname
from app.evidence.people import Person, fold
from app.evidence.photos import Listing

# The chance that someone is in a photo, by how its text points to them. These are assumed.
NAMED = 0.9
PARTLY_NAMED = 0.3
ASKED_FOR = 0.4
UNCHECKED_TAG = 0.5
FIRST_RESULTS = 10

MAX_PEOPLE = 12
"""A photo with more is a crowd or a collage, and a poor bet for any one pair."""
MIN_CHANCE = 0.1
LIKELY = 0.5
_NAME = "name:"


@dataclass(frozen=True, slots=True)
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

    @property
    def texts(self) -> tuple[ParsedText, ...]:
        return tuple(parse(text, may_name_site=not self.file_id) for text in self.listing.texts)


@dataclass(slots=True)
class Mentions:
    """What one lead says about who is in its photo."""

    chances: dict[str, float] = field(default_factory=dict)
    """By key."""
    rivals: tuple[frozenset[str], ...] = ()
    """Pairs of keys that are two readings of the same words, so that only one can be right."""
    has_other_names: bool = False
    """It has capitalised words that nothing accounts for."""
    names_nobody: bool = False
    suggests_company: bool = False

    @property
    def likely(self) -> list[str]:
        return [key for key, chance in self.chances.items() if chance > LIKELY]

    def pairs(self) -> Iterator[tuple[str, str, float]]:
        """With the chance that both are there."""
        for (one, p), (other, q) in combinations(self.chances.items(), 2):
            rivals = self.rivals and frozenset((one, other)) in self.rivals
            if p * q >= MIN_CHANCE and not rivals and len(self.chances) <= MAX_PEOPLE:
                yield one, other, p * q


class NameReader:
    """Knows whom each name and tag stands for, so far, and reads leads in that light."""

    def __init__(self) -> None:
        self.people: dict[str, Person] = {}
        self.verified: set[str] = set()
        """Those whom the user named or Rekognition has sighted. A name is theirs before it is another's."""
        self._names = KnownNames()
        self._surnames: defaultdict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}
        self._answers: dict[str, Person | None] = {}
        self._sitelinks: dict[str, int] = {}
        self.changed: list[Sequence[str]] = []
        """The words of each name or tag whose meaning has changed, for whoever keeps what was read."""

    def verify(self, people: Iterable[Person]) -> None:
        for person in people:
            self.people[person.id] = person
            if person.id not in self.verified:
                self.verified.add(person.id)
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
            self.changed.append(key.removeprefix(_NAME).split())

    def learn_sitelinks(self, counts: Mapping[str, int]) -> None:
        """For names that have an article, though it may not be about a person."""
        self._sitelinks |= counts

    def key_of(self, person: Person) -> str:
        return person.id if person.id in self.verified else self._names.ids.get(fold(person.name), person.id)

    def spelling(self, key: str) -> str | None:
        """How an unchecked name is written. None for a tag or a person."""
        return self._spellings.get(key)

    def sitelinks(self, key: str) -> int | None:
        person = self.people.get(key)
        if person and person.sitelinks is not None:
            return person.sitelinks
        # Rekognition gives some people no Wikidata id, though their name has been looked up.
        return self._sitelinks.get(_NAME + fold(person.name) if person else key)

    def person(self, key: str) -> Person:
        """For an unchecked name, someone who has only that name."""
        return self.people.get(key) or Person(self._spellings.get(key, key))

    def read(self, lead: Lead) -> Mentions:
        mentions, subjects = Mentions(), [self.key_of(person) for person in lead.subjects]
        for text in lead.texts:
            self._read_text(text, subjects, mentions)
            mentions.suggests_company |= text.suggests_company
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
                mentions.rivals += tuple(frozenset((key, k)) for k, at in guessed.items() if at & set(span))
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

    def _claim_names(self, person: Person) -> None:
        for name in person.whole_names:
            holder = self._names.ids.get(name)
            if holder is None or (person.id in self.verified and holder not in self.verified):
                self._names.add(name, person.id)
                self._surnames[surname(person.name)].discard(holder or "")
                self.changed.append(name.split())
        holders = self._surnames[surname(person.name)]
        holders.add(person.id)
        self.changed.append([person.id])
        if len(holders) <= 2:  # with more, the surname alone was unclear already
            self.changed.append([surname(person.name)])
