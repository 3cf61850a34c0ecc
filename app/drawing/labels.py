"""How a price and a photo's source are written, on the page, in the chat and in pictures."""

import re

from app.search.wording import service_name

_HOST = re.compile(r"https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:\\\s]+)", re.IGNORECASE)


def money(usd: float) -> str:
    return f"{round(usd * 100, 1):g}¢" if usd < 1 else f"${usd:.2f}"


def host_of(address: str | None) -> str | None:
    """None unless it is a web address."""
    found = _HOST.match(address or "")
    return found[1].lower() if found else None


def origin(source: str, page_url: str) -> str:
    """Where a photo was published. A search engine only points there."""
    host = host_of(page_url)
    return host if host and source != "commons" else service_name(source)
