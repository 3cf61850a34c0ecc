"""The one rule for whether a photo is freely licensed."""

import re

_RESTRICTED = re.compile(
    r"\b(?:nc|nd)\b|\bno[nt] ?(?:for )?(?:commercial|free|public)|\bno ?deriv"
    r"|\bfair (?:use|dealing)|\ball rights reserved|\buse only"
)


def is_free(licence: str | None) -> bool:
    """Whether a licence, as a source states it, lets anyone republish and adapt the photo.

    Only Wikimedia Commons states licences, and it accepts none but free ones, under hundreds of labels.
    So a label is free unless it says itself that it is not. What a web search or a supplied page says of a
    licence must therefore never be put in a listing.
    """
    label = " ".join(re.findall(r"[^\W_]+", (licence or "").lower()))
    return bool(label) and not _RESTRICTED.search(label)
