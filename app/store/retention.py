"""How long things are kept."""

from dataclasses import dataclass

DAY = 24 * 3600


@dataclass(frozen=True)
class Retention:
    """In days. Evidence, and jobs that ended well, stay until someone deletes them."""

    unsuccessful_jobs: float = 30
    events: float = 7
    """From a job's ending, which itself stays."""
    leads: float = 7
    directory: float = 30
    """What Wikidata said of an id is trusted for this long."""
    queries: float = 90
    """After this, a query may be paid for again: the web has moved on."""
    claims: float = 400
