"""Pieces that the readers of a message share."""

import re

FIND = (
    r"(?:(?:find|show|give|get|try|look for|search for|make it|is there|can it be|anything|any) )?"
    r"(?:me )?(?:an? |the |something )?"
)
CHAIN = r"(?:one|chain|way|route|path|link|connection)s?"
AVOIDING = (
    r"(?:without|w/o|avoid(?:ing)?|exclud(?:e|ing)|skipping|leav(?:e|ing) out|not (?:via|through)"
    r"|(?:don['’]?t|do not) (?:use|go through))(?: going through| using)?"
)
PRONOUNS = frozenset(
    {"they", "them", "he", "she", "him", "her", "it", "this", "that", "you", "these two", "each other"}
)


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)
