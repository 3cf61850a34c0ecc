"""How likely it is that a hop rests on a lookalike.

This steers which chain is offered and when a query is spent to confirm a hop. It is never shown as a score.
"""

import math

from app.evidence.chains import Edge, Proof
from app.evidence.photos import Photo, Sighting
from app.search.titles import count_names

# Right matches crowd against 100 while wrong ones spread down to the threshold.
_ODDS_AT_100 = 0.004
_POINTS_PER_E_FOLD = 2.5
# A title with a name left over may be naming whoever this face really is.
_SPARE_NAME, _NO_SPARE_NAME = 4.0, 0.3


def trust(edge: Edge) -> float:
    """The chance that at least one of its photos shows both people."""
    return 1 - math.prod(1 - _proof_trust(proof) for proof in edge.proofs)


def _proof_trust(proof: Proof) -> float:
    return math.prod(1 / (1 + _lookalike_odds(face, proof.photo)) for face in proof.faces)


def _lookalike_odds(face: Sighting, photo: Photo) -> float:
    title = photo.listing.title
    # A stranger who happens to resemble the very person that we asked for is far rarer.
    if face.person.is_named_in(title) or face.person.is_named_in(photo.query):
        return 0
    accounted = sum(count_names(s.person.name) for s in photo.sightings if s.person.is_named_in(title))
    titled = _SPARE_NAME if count_names(title) > accounted else _NO_SPARE_NAME
    return _ODDS_AT_100 * math.exp((100 - face.confidence) / _POINTS_PER_E_FOLD) * titled
