"""Reads what was typed as a name, an id or an address, and decides which candidate it means. No I/O."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from urllib.parse import parse_qs, unquote

from rapidfuzz import fuzz

from app.errors import BadInput
from app.evidence.people import Person, UnresolvedName, fold
from app.search.request import LONGEST_NAME

MAX_SPELLINGS = 5
FAME_RATIO = 5
MAX_CHOICES = 7
NEAR = 70
VERY_NEAR = 88
# Wikidata holds many people of whom only a surname is known. They have fewer sitelinks than this.
WELL_KNOWN = 10

_ITEM = re.compile(
    r"(?:(?:https?://)?(?:www\.|m\.)?wikidata\.org/(?:wiki/(?:Special:\w+/)?|entity/|w/index\.php\?title=))?"
    r"(Q[0-9]{1,12})(?:/?|[?#&]\S*)",
    re.IGNORECASE,
)
_ARTICLE = re.compile(
    r"(?:https?://)?(?:([a-z-]{2,16})\.)?(?:m\.)?wikipedia\.org/"
    r"(?:(?:wiki|[a-z]{2}-[a-z]{2,4})/([^?#]+)|w/index\.php\?([^#]+)).*",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?://|www\.|\S*wiki(?:pedia|data)\.org", re.IGNORECASE)
_QUALIFIED = re.compile(r"(.+?) ?\(([^()]+)\)")
# Joiners are part of the spelling in Persian and Indic scripts.
_JOINERS = "\u200c\u200d"
_INVISIBLE = ("Cc", "Cf", "Cs")

WORDS = {
    name: frozenset(" ".join(phrase.split()) for phrase in text.split(","))
    for name, text in tomllib.loads(files("app.names").joinpath("words.toml").read_text("utf-8")).items()
}
_TITLES, _BEFORE_A_TITLE, _SHORT_NAMES = WORDS["titles"], WORDS["before_a_title"], WORDS["short_names"]
_LONGEST_PHRASE = 3
_NEVER_INITIALS = {"jr", "sr", "st", "mc", "ng"}
_VOWEL = re.compile("[aeiouy]")
_DOT_BEFORE_A_WORD = re.compile(r"\.(?=[^\W\d_]{3})")
_SPACED_INITIALS = re.compile(r"\b[^\W\d_](?:(?:\. ?| )[^\W\d_]\b)+\.? ?(?=[^\W\d_]{2})")


@dataclass(frozen=True)
class Item:
    text: str
    wikidata_id: str


@dataclass(frozen=True)
class Article:
    text: str
    language: str
    title: str


@dataclass(frozen=True)
class Name:
    text: str
    base: str
    """Without its qualifier: "Tom Watt" of "Tom Watt (actor)"."""
    qualifier: str = ""

    @property
    def words(self) -> list[str]:
        return self.base.split()


ParsedName = Item | Article | Name


def parse_name(typed: str) -> ParsedName:
    """Raises BadInput for what cannot be anybody's name."""
    # An address in another script takes up to nine characters a letter.
    if len(typed) > 10 * LONGEST_NAME or len(unquote(text := _tidy(typed))) > LONGEST_NAME:
        raise BadInput("name_too_long", f"A name may have at most {LONGEST_NAME} characters.")
    if not fold(text):
        raise BadInput("empty_name", "A name needs at least one letter.")
    if item := wikidata_id(text):
        return Item(text, item)
    if article := _read_article(text):
        return article
    if _ADDRESS.match(text):
        raise BadInput("bad_address", "An address must be that of a Wikipedia article or a Wikidata item.")
    if (qualified := _QUALIFIED.fullmatch(text)) and fold(qualified[1]):
        return Name(text, qualified[1], qualified[2])
    return Name(text, text)


def wikidata_id(text: str) -> str | None:
    """If that is what the text is, bare or as an address."""
    return found[1].upper() if (found := _ITEM.fullmatch(text)) else None


def _tidy(typed: str) -> str:
    visible = (c for c in typed if c.isspace() or c in _JOINERS or unicodedata.category(c) not in _INVISIBLE)
    return unicodedata.normalize("NFC", " ".join("".join(visible).split()))


def _read_article(text: str) -> Article | None:
    if not (address := _ARTICLE.fullmatch(text)):
        return None
    language = (address[1] or "www").lower()
    title = unquote(address[2]) if address[2] else parse_qs(address[3]).get("title", [""])[0]
    title = _tidy(title.replace("_", " ")).rstrip("/")
    # No title holds a bar, and the API would read it as two titles.
    if not title or "|" in title:
        return None
    return Article(text, "en" if language == "www" else language, title)


def without_titles(name: Name) -> list[Name]:
    """The name, and then what is left of it after each title at its start."""
    words, names = name.words, [name]
    while length := _opening_phrase(words):
        phrase, words = fold(" ".join(words[:length])), words[length:]
        if phrase not in _BEFORE_A_TITLE and fold(" ".join(words)):
            names.append(replace(name, base=" ".join(words)))
    return names


def is_a_title(text: str) -> bool:
    """Such as "former French President", or the words that lead up to one."""
    return without_titles(Name(text, f"{text} President Example"))[-1].base == "Example"


def respellings(name: Name) -> list[Name]:
    """Likeliest first. A title with one word after it leaves only a part of a name, so that is not one."""
    spaced = replace(name, base=_DOT_BEFORE_A_WORD.sub(". ", name.base))
    whole = [each for each in without_titles(spaced) if len(each.words) > 1]
    if not whole:
        return []
    spellings = [
        *(whole[1:] or whole),
        *(replace(name, base=base) for base in _other_initials(whole[-1].base)),
    ]
    return [spelling for spelling in dict.fromkeys(spellings) if spelling != name][:MAX_SPELLINGS]


def _opening_phrase(words: list[str]) -> int:
    """How many words at the start are a title or lead up to one. The last word never is."""
    for length in range(min(_LONGEST_PHRASE, len(words) - 1), 0, -1):
        phrase = fold(" ".join(words[:length]))
        before, _, last = phrase.rpartition(" ")
        hyphenated = length == 1 and before in _BEFORE_A_TITLE | _TITLES and last in _TITLES
        if hyphenated or phrase in _TITLES or phrase in _BEFORE_A_TITLE:
            return length
    return 0


def _other_initials(base: str) -> list[str]:
    """An index matches punctuation exactly, and labels have "R. K. Oduya", "R.K. Oduya" and "RK Oduya"."""
    joined = _SPACED_INITIALS.sub(lambda run: re.sub(r"\W", "", run[0]).upper() + " ", base)
    *given, surname = joined.split()
    in_one_case = joined == base and (base.isupper() or base.islower())
    initials = {word: word.rstrip(".").upper() for word in given if _are_initials(word, in_one_case)}

    def written(between: str) -> str:
        words = (between.join(initials[w]) + between.strip() if w in initials else w for w in given)
        return " ".join((*words, surname))

    return [each for each in map(written, (". ", ".", "")) if each.casefold() != base.casefold()]


def _are_initials(word: str, in_one_case: bool) -> bool:
    word = word.rstrip(".")
    if not (2 <= len(word) <= 4 and word.isascii() and word.isalpha()):
        return False
    if word.isupper() and not in_one_case:
        return True
    if word.lower() in _NEVER_INITIALS:
        return False
    return not _VOWEL.search(word.lower()) or (
        in_one_case and len(word) == 2 and word.lower() not in _SHORT_NAMES
    )


def choose(name: Name, candidates: Sequence[Person]) -> Person | None:
    """The one person who clearly bears the whole name. Raises UnresolvedName if several might be meant."""
    namesakes = [person for person in candidates if person.answers_to(name.base)]
    exact = namesakes
    if name.qualifier:
        exact = [person for person in candidates if person.answers_to(f"{name.base} {name.qualifier}")] or [
            person for person in namesakes if _is_described_as(person, name.qualifier)
        ]
    if not exact and not namesakes:
        return None
    ranked = by_fame(exact)
    if _has_a_winner(ranked):
        return ranked[0]
    problem = "More than one person is" if exact else f"Nobody described as “{name.qualifier}” is"
    raise _ambiguous(name, problem, ranked or by_fame(namesakes))


def _ambiguous(name: Name, problem: str, ranked: Sequence[Person]) -> UnresolvedName:
    message = f"{problem} called “{name.base}”. Choose the one you mean."
    return UnresolvedName("ambiguous_name", message, typed=name.text, choices=ranked[:MAX_CHOICES])


def may_be_a_surname(name: Name, candidates: Sequence[Person]) -> bool:
    """Whether a word that is somebody's whole name or alias may well be meant as another person's surname."""
    namesakes = by_fame(person for person in candidates if person.answers_to(name.base))
    if len(name.words) > 1 or name.qualifier or not namesakes:
        return False
    return _fame(namesakes[0]) < WELL_KNOWN or has_surname(namesakes[0], name.base)


def has_surname(person: Person, word: str) -> bool:
    """Any word but the first may be one: "Gabriel García Márquez", "Otis Puddlejump, Jr."."""
    return f" {fold(word)} " in f"{fold(person.name)} "


def require_no_rival(name: Name, candidates: Sequence[Person], others: Iterable[Person]) -> None:
    """Raises UnresolvedName unless one namesake is far better known than everyone with that surname."""
    namesakes = [person for person in candidates if person.answers_to(name.base)]
    ranked = by_fame([*(person for person in others if has_surname(person, name.base)), *namesakes])
    if ranked[0] not in namesakes or not _has_a_winner(ranked):
        raise _ambiguous(name, "More than one person is", ranked)


def similarity(typed: str, known: str) -> float:
    """0 to 100. It orders what is offered, and never decides who is meant."""
    a, b = fold(typed), fold(known)
    is_part = f" {a}" in f" {b}" or (" " in b and f" {b} " in f" {a} ")
    return max(fuzz.ratio(a, b), fuzz.token_sort_ratio(a, b), NEAR if is_part else 0)


def closeness(name: Name, person: Person) -> float:
    known = list(person.names)
    if len(name.words) == 1:
        # Whoever has the surname that was typed is as near as anyone, however long their name.
        known += fold(person.name).split()[1:]
    return max((similarity(name.base, each) for each in known), default=0)


def near_matches(spellings: Sequence[Name], candidates: Iterable[Person]) -> list[Person]:
    scores = {person: max(closeness(name, person) for name in spellings) for person in by_fame(candidates)}
    # Two bands of similarity, so that similar matches are ordered by fame and not by the name's length.
    near = [person for person, score in scores.items() if score >= NEAR]
    return sorted(near, key=lambda person: scores[person] < VERY_NEAR)[:MAX_CHOICES]


def prefixes(name: Name) -> list[str]:
    """Prefixes to search for if the name may have a typo, likeliest first."""
    base, words = name.base, name.words
    if len(words) == 1:
        parts = [base[: len(base) * 2 // 3], base[:3]]
    else:
        parts = [f"{words[0]} {words[1][0]}", words[-1], words[0], words[0][: max(3, len(words[0]) // 2)]]
    swapped = [base[:at] + base[at : at + 2][::-1] + base[at + 2 :] for at in (1, 0)]
    parts += [base[:2], *swapped, base[:1]]
    return [part for part in dict.fromkeys(parts) if fold(part) not in ("", fold(base))]


def _has_a_winner(ranked: Sequence[Person]) -> bool:
    return len(ranked) == 1 or (bool(ranked) and _fame(ranked[0]) >= max(1, FAME_RATIO * _fame(ranked[1])))


def _is_described_as(person: Person, qualifier: str) -> bool:
    wanted = set(fold(qualifier).split())
    return bool(wanted) and wanted <= set(fold(person.description or "").split())


def _fame(person: Person) -> int:
    return person.sitelinks or 0


def by_fame(people: Iterable[Person]) -> list[Person]:
    """Each person once, though a merged id may have brought them twice."""
    return sorted({person.id: person for person in people}.values(), key=_fame, reverse=True)
