"""Tells which photos are likeliest to be composites that the local checks missed, going by their titles.

A caption says where a photo was taken, or what is seen in it. A headline tells a story, and a story about two
people who never met is illustrated by pasting their portraits together.
"""

import re
from collections.abc import Sequence

from app.evidence.captions import surname, without_site
from app.evidence.people import Person, fold, name_words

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
