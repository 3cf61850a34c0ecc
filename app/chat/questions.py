"""Sentences about two people: how they are linked, which is a search, or what they are to each other."""

import re

from app.chat.intents import Pair, Relationship
from app.chat.patterns import PRONOUNS, pattern
from app.chat.splits import has_arrow, pairs_in, tidy
from app.evidence.names import fold

_LINKED = r"(?:linked|connected|joined)"
_PICTURED = r"(?:ever )?(?:been )?(?:photographed|pictured|seen|in (?:a|the same|one) (?:photo|picture))"
_LINKS = (
    pattern(rf"(?:how )?(?:is|are|was|can|could) (?P<a>.+?) (?:be )?{_LINKED} (?:to|with) (?P<b>.+)"),
    pattern(rf"how['’]?s (?P<a>.+?) {_LINKED} (?:to|with) (?P<b>.+)"),
    pattern(r"(?:how )?(?:does|do) (?!(?:i|you|we) )(?P<a>.+?) (?:connect|link) (?:to|with) (?P<b>.+)"),
    pattern(rf"how (?P<a>.+?) (?:is {_LINKED}|connects|links) (?:to|with) (?P<b>.+)"),
    pattern(r"how (?:far(?: away)?|close|many \w+(?: away)?) is (?P<a>.+?) (?:from|to) (?P<b>.+)"),
    pattern(r"how (?:far|many \w+) apart are (?P<both>.+)"),
    pattern(rf"(?:how )?(?:are|were|do|can|could) (?P<both>.+?) (?:be )?(?:{_LINKED}|connect|link)"),
    pattern(rf"how (?P<both>.+?) (?:are {_LINKED}|connect|link)"),
    pattern(rf"(?:has|was|is) (?P<a>.+?) {_PICTURED} with (?P<b>.+)"),
    pattern(rf"(?:have|were|are) (?P<both>.+?) {_PICTURED}(?: together)?"),
)

_BOND = (
    r"(?:(?:good |best |close )?friends?|married|dating|dated?|related|an? (?:couple|item)|in love|lovers"
    r"|rivals|colleagues|siblings|close|together|knows?|knew|meet|met|likes?|loves?|hates?|marry|work(?:ed)?"
    r"|enemies|collaborated?|get (?:on|along)|in a relationship|engaged|divorced|sleep(?:ing)?"
    r"|hav(?:e|ing) an affair|(?:boy|girl)friend|wife|husband|brothers?|sisters?|cousins?)"
)
_ASKING = r"(?:(?:how(?: well)?|when|where|why) )?(?:are|were|is|was|do|does|did|has|have)"
_REALLY = r"(?:ever |really |actually |still )?"
_BONDS = (
    pattern(r"how close (?:are|were) (?P<both>.+)"),
    pattern(
        rf"{_ASKING} (?P<both>.+?) {_REALLY}{_BOND}(?: (?:with |to )?(?:each other|one another|together))?"
    ),
    pattern(rf"{_ASKING} (?P<a>.+?) {_REALLY}(?:an? )?{_BOND}(?: with| to| of)? (?P<b>.+)"),
    pattern(rf"(?P<both>.+?)(?: are| were|['’]re) {_REALLY}{_BOND}"),
    pattern(r"(?P<both>.+?) (?:dating|know each other)"),
    pattern(r".*\b(?:relationship|friendship)\b(?: (?:between|of) (?P<both>.+)|.*)"),
)
_INFERENCE = pattern(r"^does (?:that|this|it) mean (?:that )?")


def pairs_asked_about(text: str) -> tuple[Pair, ...]:
    """The readings of "how is X linked to Y?" and its kin."""
    readings = (_pairs_of(found) for words in _LINKS if (found := words.fullmatch(text)))
    return next(filter(None, readings), ())


def relationship_in(text: str) -> Relationship | None:
    text = _INFERENCE.sub("", tidy(text))
    matches = [found for words in _BONDS if (found := words.fullmatch(text))]
    if not matches or has_arrow(text):
        return None
    return Relationship(next((pair for found in matches for pair in _pairs_of(found)), None))


def _pairs_of(found: re.Match[str]) -> tuple[Pair, ...]:
    parts = found.groupdict()
    pairs = ((tidy(parts["a"]), tidy(parts["b"])),) if "a" in parts else pairs_in(parts["both"] or "")
    return tuple(pair for pair in pairs if all(pair) and not PRONOUNS.intersection(map(fold, pair)))
