"""What is known of one person that bears on where to look. Each signal is 1 for the ordinary case."""

import math

from app.evidence.people import Person
from app.search.knowledge import Knowledge

WELL_KNOWN_SITELINKS = 25
FIRST_PICK, SECOND_PICK, PASSED_OVER = 1.5, 1.1, 0.8
AFTER_A_MISS = 0.9
# Each portrait or repeat in a row multiplies the odds that someone's photos are used up.
STALE_ODDS = 1.6


def renown(person: Person) -> float:
    return 1 + (WELL_KNOWN_SITELINKS / 2 if person.sitelinks is None else person.sitelinks)


def prominence(person: Person) -> float:
    """How widely photographed they are. It levels off at 2: the most famous keep to their own circle."""
    return 2 * renown(person) / (renown(person) + WELL_KNOWN_SITELINKS)


def unseen(knowledge: Knowledge, person: Person) -> float:
    """The chance that group photos of them are left. The obscure run out sooner."""
    return 1 / (1 + math.pow(STALE_ODDS, min(knowledge.stale[person.id] + 1, 40)) / renown(person))


def openness(knowledge: Knowledge, person: Person) -> float:
    """Under 1 for someone who is seen with the same few companions again and again."""
    companions = knowledge.graph.companions(person.id)
    return math.sqrt((1 + len(companions)) / (1 + sum(companions.values())))


def advice(knowledge: Knowledge, person: Person) -> float:
    if person.id not in knowledge.advice:
        return 1
    rank = knowledge.advice[person.id]
    return PASSED_OVER if rank is None else (FIRST_PICK, SECOND_PICK)[rank]


def promise(knowledge: Knowledge, person: Person) -> float:
    """How much one more query about them should bring."""
    misses = AFTER_A_MISS ** knowledge.tried[person.id]
    return unseen(knowledge, person) * openness(knowledge, person) * advice(knowledge, person) * misses
