"""The one rule for whether an edge is sure or in doubt, whenever its photos were found.

Rekognition sometimes names a lookalike, and the checks sometimes miss a composite. Either mistake joins two
people who are otherwise far apart, so such edges gather on the shortest chains.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import get_args

from app.common.wording import score
from app.evidence.captions import other_names, surname, without_site
from app.evidence.people import Person, fold, name_words
from app.evidence.photos import Listing, Photo, Proof, Sighting, Standing
from app.evidence.queries import Suffix
from app.evidence.vetoes import is_retouched

# The least scores that let one photo prove a face which no text names: as it is, and if the two have a
# companion in common, as a lookalike and a stranger seldom do. Right matches crowd against 100, while wrong
# ones spread down to the threshold.
UNNAMED_FACE = 95.0, 89.0
AFTER_A_QUERY_FOR_ANOTHER = 98.0, 92.0
BESIDE_A_MISSING_NAME = math.inf, 92.0
"""Someone is named and not recognised, though there is an unrecognised face that may be theirs."""
_SUFFIX_WORDS = set(" ".join(get_args(Suffix)).split())

# A caption says where a photo was taken, or what is seen in it. A headline tells a story.
_IN_CAPTIONS = re.compile(
    r"""\b(?: (?:attend|greet|perform)(?:s|ed|ing)? | (?:arriv|pos)(?:e|es|ed|ing) | shak(?:e|es|ing)\ hands
            | pictured | photographed | photocall | backstage | onstage | on\ stage | red\ carpet | during
            | in\ front\ of | in\ a\ scene | photo\ of | from\ left | left\ to\ right | l\ r )\b""",
    re.VERBOSE,
)
# A bare year is no date, since a headline about an election has one too.
_PLACED_OR_DATED = re.compile(
    r"[(,] ?(?:left|right|cent(?:er|re))\b|(?:[(,]|\bc\.|\bcirca) ?(?:[\w ]{3,13} )?\d{4}\b"
)
# One person also hits back "at" another, and two are "at odds" or "in a feud".
_AT = re.compile(r"(?<!\bback )(?<!\bout )\bat (?!(?:odds|war|it|last|loggerheads|each)\b)(\w*)")
_IN_A_PLACE_OR_YEAR = re.compile(r"\b(?:in|outside) (?:the )?([A-Z]\w*|\d{4})")
_JOINERS = frozenset({"and", "with", "file", "jpg", "jpeg", "png"})
_WORDS_OF_A_STORY = 4


class Cause(StrEnum):
    MISNAMED = "misnamed"
    """The text names someone for whom no face is left, so a face that it does not name may be theirs."""
    LOOKALIKE = "lookalike"
    COMPOSITE = "composite"
    UNCHECKED = "unchecked"
    """It may be a composite, but a vision model's pass would settle that."""


@dataclass(frozen=True)
class Doubt:
    cause: Cause
    reason: str


def weigh(proofs: Iterable[Proof], have_companions: Callable[[], bool]) -> tuple[list[Proof], Doubt | None]:
    """An edge's photos, best first, and its doubt, which is None if it is sure.

    A photo that is enough by itself is better than one that is not, whatever their scores.
    `have_companions` says whether other photos join both people to a third.
    """
    have_companions = cache(have_companions)
    doubts = [(proof, _doubt_alone(proof, have_companions)) for proof in proofs]
    ranked = sorted(doubts, key=lambda d: (d[1] is not None, -d[0].confidence, d[0].photo.id))
    # The same lookalike is misnamed in every shot of an occasion, so such photos do not confirm each other.
    is_confirmed = len(ranked) > 1 and any(d and d.cause is not Cause.MISNAMED for _, d in ranked)
    return [proof for proof, _ in ranked], None if is_confirmed else ranked[0][1]


def may_be_pasted(photo: Photo) -> bool:
    """A story about two people who never met is illustrated by pasting their portraits together."""
    listing, people = photo.listing, [sighting.person for sighting in photo.sightings]
    if is_retouched(listing):
        return True
    if len(people) != 2 or not is_headline(listing.title, people):
        return False
    return not any(gives_an_occasion(note, people) for note in listing.notes)


def _doubt_alone(proof: Proof, have_companions: Callable[[], bool]) -> Doubt | None:
    photo, pair = proof.photo, " with ".join(face.person.name for face in proof.faces)
    if unnamed := [face for face in proof.faces if not _is_expected(face.person, photo)]:
        weakest = min(unnamed, key=lambda face: face.confidence)
        if doubt := _doubt_of_face(weakest, photo, have_companions):
            return doubt
    if not may_be_pasted(photo):
        return None
    why = "it shows just the two under a headline"
    if is_retouched(photo.listing):
        why = "its own file says that a part was generated or added"
    reason = f"The only photo of {pair} may be pasted together: {why}"
    if not have_companions():
        return Doubt(Cause.COMPOSITE, f"{reason}, and they have no known companion in common.")
    if photo.standing is not Standing.PASSED:
        return Doubt(Cause.UNCHECKED, f"{reason}, and no vision model has checked it.")
    return None


def _doubt_of_face(face: Sighting, photo: Photo, have_companions: Callable[[], bool]) -> Doubt | None:
    reason = f"The match of {score(face.confidence)} for {face.person.name} may be a lookalike"
    sighted = tuple(sighting.person for sighting in photo.sightings)
    is_missing = _names_someone_else(photo.listing, sighted)
    asked_in_vain = not set(fold(photo.query).split()) <= name_words(sighted) | _SUFFIX_WORDS
    # Most results of a query for two people show only one of them, so that alone says less.
    is_missing |= asked_in_vain and not any(person.is_named_in(photo.query) for person in sighted)
    if is_missing and photo.all_recognised:
        because = "the photo's text or query names someone else, for whom no face is left"
        return Doubt(Cause.MISNAMED, f"{reason}: {because}.")
    alone, with_companions = (
        BESIDE_A_MISSING_NAME if is_missing else AFTER_A_QUERY_FOR_ANOTHER if asked_in_vain else UNNAMED_FACE
    )
    if face.confidence >= alone or (face.confidence >= with_companions and have_companions()):
        return None
    return Doubt(Cause.LOOKALIKE, f"{reason}: no text names them, and no other photo confirms it.")


def _is_expected(person: Person, photo: Photo) -> bool:
    """A stranger who happens to resemble the very person who is named, or was asked for, is very rare."""
    words = (word for text in photo.listing.texts for word in fold(text).split())
    return any(map(person.is_named_in, (photo.query, *photo.listing.texts))) or surname(person.name) in words


@lru_cache(maxsize=4096)
def _names_someone_else(listing: Listing, sighted: tuple[Person, ...]) -> bool:
    return any(other_names(text, sighted) for text in listing.texts)


def is_headline(title: str, pair: Sequence[Person]) -> bool:
    """Whether the title may be a story about the two, and says nothing of an occasion."""
    title = without_site(title)
    words = fold(title).split()
    names = name_words(pair)
    if gives_an_occasion(title, pair):
        return False
    story = [word for word in words if word not in names and word not in _JOINERS and word.isalpha()]
    named = sum(person.is_named_in(title) or surname(person.name) in words for person in pair)
    if not named:
        return len(story) >= _WORDS_OF_A_STORY
    # A story about one of them gives nobody a reason to paste the other in, but a cut title may name both.
    return bool(story) and (named == len(pair) or title.rstrip().endswith(("...", "…")))


def corroborates(title: str, pair: Sequence[Person]) -> bool:
    """Whether the title names both, and is not the headline that a composite would have too."""
    return all(person.is_named_in(title) for person in pair) and not is_headline(title, pair)


def gives_an_occasion(title: str, pair: Sequence[Person]) -> bool:
    """Whether it reads as a caption, which says who is with whom, where or when. A name is no place."""
    folded, names = fold(title), name_words(pair)
    before_with, has_with, _ = f" {folded}".partition(" with ")
    if _PLACED_OR_DATED.search(title) or (has_with and names.issuperset(before_with.split())):
        return True
    has_small_words = any(len(word) > 4 and word.islower() for word in title.split())
    is_title_case = not has_small_words and len(set(folded.split()) - names - _JOINERS) > _WORDS_OF_A_STORY
    places = _AT.findall(f"{folded} ")
    if not is_title_case:  # where every word has a capital, a capital does not mark a place
        places += _IN_A_PLACE_OR_YEAR.findall(title)
    # Captions are written as sentences. A story with capitals throughout is a headline, wherever it is set.
    if " At " in title and set(folded.partition(" at ")[0].split()) - names - _JOINERS:
        places = []
    return bool(_IN_CAPTIONS.search(folded)) or any(fold(place) not in names for place in places)
